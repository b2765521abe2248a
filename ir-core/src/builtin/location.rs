//! Where an op came from.

use smallvec::SmallVec;

use crate::{Attr, AttrData, Context, Entity, Name};

/// A place in a source file, or a `loc(...)` attribute.
///
/// A place stays a packed file number and byte offset until someone asks for its line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location(u64);

/// What a [`Location`] is. The variants and fields carry MLIR's names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum LocationData {
    Unknown,
    /// A single point has `end_line == line` and `end_column == column`.
    File {
        file: Name,
        line: u32,
        column: u32,
        end_line: u32,
        end_column: u32,
    },
    Named {
        name: Name,
        child: Location,
    },
    CallSite {
        callee: Location,
        caller: Location,
    },
    Fused {
        metadata: Option<Attr>,
        parts: SmallVec<[Location; 2]>,
    },
}

const OFFSET_BITS: u32 = 40;
const IS_ATTR: u64 = 1 << 63;

impl Location {
    /// `loc(unknown)`.
    pub const UNKNOWN: Location = Location(0);

    pub(crate) fn in_source(source: usize, offset: usize) -> Location {
        Location((source as u64 + 1) << OFFSET_BITS | offset as u64)
    }

    /// The source file's number and the byte offset, if the location is still packed.
    pub(crate) fn as_offset(self) -> Option<(usize, usize)> {
        let packed = self != Location::UNKNOWN && self.0 & IS_ATTR == 0;
        packed.then(|| ((self.0 >> OFFSET_BITS) as usize - 1, (self.0 & ((1 << OFFSET_BITS) - 1)) as usize))
    }

    /// Interns a location.
    pub fn new(ctx: &Context, data: LocationData) -> Location {
        match data {
            LocationData::Unknown => Location::UNKNOWN,
            data => Location(IS_ATTR | ctx.intern_attr(AttrData::Location(data)).index() as u64),
        }
    }

    /// One location for several. Unknown and repeated parts drop out, and fused parts with the same metadata unfold.
    pub fn fused(ctx: &Context, all: impl IntoIterator<Item = Location>, metadata: Option<Attr>) -> Location {
        let mut parts = SmallVec::<[Location; 2]>::new();
        for part in all.into_iter().filter(|part| *part != Location::UNKNOWN) {
            match part.as_offset().is_none().then(|| part.data(ctx)) {
                Some(LocationData::Fused { metadata: inner, parts: nested }) if inner == metadata => {
                    parts.extend(nested)
                }
                _ => parts.push(part),
            }
        }
        let mut seen = rustc_hash::FxHashSet::default();
        parts.retain(|part| seen.insert(*part));
        match (&parts[..], metadata) {
            ([], None) => Location::UNKNOWN,
            ([only], None) => *only,
            ([], Some(_)) => {
                Location::new(ctx, LocationData::Fused { metadata, parts: [Location::UNKNOWN][..].into() })
            }
            _ => Location::new(ctx, LocationData::Fused { metadata, parts }),
        }
    }

    /// What the location is. This is where a packed offset becomes a line and a column.
    pub fn data(self, ctx: &Context) -> LocationData {
        if let Some((source, offset)) = self.as_offset() {
            let source = &ctx.sources[source];
            let (line, column) = source.line_and_column(offset);
            return LocationData::File { file: source.name, line, column, end_line: line, end_column: column };
        }
        match (self != Location::UNKNOWN).then(|| Attr::at((self.0 & !IS_ATTR) as usize).data(ctx)) {
            Some(AttrData::Location(data)) => data.clone(),
            _ => LocationData::Unknown,
        }
    }

    /// The first part of the location that is a [`LocationData::File`]. For inlined code, that is in the callee.
    pub fn place_in_file(self, ctx: &Context) -> Option<LocationData> {
        let mut pending = vec![self];
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(location) = pending.pop() {
            match location.data(ctx) {
                place @ LocationData::File { .. } => return Some(place),
                _ if !seen.insert(location) => {}
                LocationData::Named { child, .. } => pending.push(child),
                LocationData::CallSite { callee, caller } => pending.extend([caller, callee]),
                LocationData::Fused { parts, .. } => pending.extend(parts.into_iter().rev()),
                LocationData::Unknown => {}
            }
        }
        None
    }

    /// The location as an attribute.
    pub fn to_attr(self, ctx: &Context) -> Attr {
        ctx.intern_attr(AttrData::Location(self.data(ctx)))
    }

    /// The location that an attribute holds.
    pub fn from_attr(ctx: &Context, attr: Attr) -> Option<Location> {
        match attr.data(ctx) {
            AttrData::Location(LocationData::Unknown) => Some(Location::UNKNOWN),
            AttrData::Location(_) => Some(Location(IS_ATTR | attr.index() as u64)),
            _ => None,
        }
    }
}
