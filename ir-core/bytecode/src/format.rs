//! The numbers that the format gives a meaning.

use purlin_ir::number::FloatFormat;
use purlin_ir::property::Storage;
use purlin_ir::{OpDef, PropertyDef};

pub const MAGIC: &[u8; 4] = b"ML\xEFR";

/// What fills the gap before aligned data.
pub const PADDING: u8 = 0xCB;

/// Whether a file starts as MLIR bytecode does.
pub fn is_bytecode(file: &[u8]) -> bool {
    file.starts_with(MAGIC)
}

/// The first version that has each feature.
pub mod version {
    pub const DIALECT_VERSIONS: u64 = 1;
    pub const REGION_SECTIONS: u64 = 2;
    pub const USE_ORDERS: u64 = 3;
    pub const OPTIONAL_ARGUMENT_LOCATIONS: u64 = 4;
    pub const PROPERTIES: u64 = 5;
    pub const NATIVE_SEGMENT_SIZES: u64 = 6;
    pub const LATEST: u64 = 6;
}

pub mod section {
    pub const STRINGS: u8 = 0;
    pub const DIALECTS: u8 = 1;
    pub const ENTRIES: u8 = 2;
    pub const ENTRY_SIZES: u8 = 3;
    pub const OPS: u8 = 4;
    pub const RESOURCES: u8 = 5;
    pub const RESOURCE_SIZES: u8 = 6;
    pub const PROPERTIES: u8 = 8;
    pub const COUNT: usize = 9;
    /// Set in a section's first byte if an alignment follows its length.
    pub const IS_ALIGNED: u8 = 0x80;
}

/// The bits of the byte that says which parts an op has.
pub mod has {
    pub const ATTRS: u8 = 1;
    pub const RESULTS: u8 = 2;
    pub const OPERANDS: u8 = 4;
    pub const SUCCESSORS: u8 = 8;
    pub const REGIONS: u8 = 0x10;
    pub const USE_ORDERS: u8 = 0x20;
    pub const PROPERTIES: u8 = 0x40;
}

pub mod resource {
    pub const BLOB: u8 = 0;
    pub const BOOL: u8 = 1;
    pub const STRING: u8 = 2;
}

/// The first number of each builtin attribute.
pub mod attr {
    pub const ARRAY: u64 = 0;
    pub const DICTIONARY: u64 = 1;
    pub const STRING: u64 = 2;
    pub const TYPED_STRING: u64 = 3;
    pub const FLAT_SYMBOL_REF: u64 = 4;
    pub const SYMBOL_REF: u64 = 5;
    pub const TYPE: u64 = 6;
    pub const UNIT: u64 = 7;
    pub const INTEGER: u64 = 8;
    pub const FLOAT: u64 = 9;
    pub const CALL_SITE: u64 = 10;
    pub const FILE_POINT: u64 = 11;
    pub const FUSED: u64 = 12;
    pub const FUSED_WITH_METADATA: u64 = 13;
    pub const NAMED_LOCATION: u64 = 14;
    pub const UNKNOWN_LOCATION: u64 = 15;
    pub const DENSE_RESOURCE: u64 = 16;
    pub const DENSE_ARRAY: u64 = 17;
    pub const DENSE_NUMBERS: u64 = 18;
    pub const DENSE_STRINGS: u64 = 19;
    pub const SPARSE: u64 = 20;
    pub const DISTINCT: u64 = 21;
    pub const FILE_RANGE: u64 = 22;
}

/// The first number of each builtin type, but for the floats.
pub mod ty {
    pub const INTEGER: u64 = 0;
    pub const INDEX: u64 = 1;
    pub const FUNCTION: u64 = 2;
    pub const COMPLEX: u64 = 9;
    pub const MEMREF: u64 = 10;
    pub const MEMREF_IN_SPACE: u64 = 11;
    pub const NONE: u64 = 12;
    pub const TENSOR: u64 = 13;
    pub const ENCODED_TENSOR: u64 = 14;
    pub const TUPLE: u64 = 15;
    pub const UNRANKED_MEMREF: u64 = 16;
    pub const UNRANKED_MEMREF_IN_SPACE: u64 = 17;
    pub const UNRANKED_TENSOR: u64 = 18;
    pub const VECTOR: u64 = 19;
    pub const SCALABLE_VECTOR: u64 = 20;
}

/// The float types that have a number. The others are written as text.
pub const FLOATS: [(u64, FloatFormat); 6] = [
    (3, FloatFormat::BF16),
    (4, FloatFormat::F16),
    (5, FloatFormat::F32),
    (6, FloatFormat::F64),
    (7, FloatFormat::F80),
    (8, FloatFormat::F128),
];

/// How one property is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Encoding {
    /// The number of an attribute.
    Required,
    /// The number of an attribute, with a flag that says whether there is one.
    Optional,
    /// One byte.
    Flag,
    /// A list of numbers, which may be sparse.
    SegmentSizes,
}

/// The slots of an op's properties in the order of the file: attributes by name, then flags, then segment sizes.
pub fn property_layout(def: &OpDef, version: u64) -> Vec<(usize, Encoding)> {
    let encoding = |slot: usize, property: &PropertyDef| {
        if def.signature.segments_slot == Some(slot) {
            if version >= version::NATIVE_SEGMENT_SIZES { Encoding::SegmentSizes } else { Encoding::Required }
        } else if property.kind.storage == Storage::Flag {
            Encoding::Flag
        } else if property.optional || property.default.is_some() || property.kind.storage == Storage::OptionalAttribute
        {
            Encoding::Optional
        } else {
            Encoding::Required
        }
    };
    let properties = def.signature.properties;
    let mut layout: Vec<_> =
        properties.iter().enumerate().map(|(slot, property)| (slot, encoding(slot, property))).collect();
    layout.sort_by_key(|&(slot, encoding)| (encoding.max(Encoding::Optional), properties[slot].name));
    layout
}
