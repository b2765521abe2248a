//! How a value of each type is held in machine values, which are called its parts.
//!
//! | Type | Parts |
//! |---|---|
//! | Integer | The narrowest machine integer that holds it, extended with zeros |
//! | `f32`, `f64` | Itself. Any other float is the integer of its bits |
//! | Complex | Two numbers |
//! | Vector | Chunks that fill a register, the last with unused lanes, or one part for each lane. A narrow number has a lane of 32 bits, and a chunk of `i1` is a mask |
//! | Memref | The allocation, the base address, and whichever of offset, sizes and strides its type leaves open |
//! | Unranked memref | The allocation, the base, the offset, the rank, and room for sizes and for strides |
//!
//! In a module that reinterprets buffers, each memref has one more part: the address at which its buffer ends.
//! A scalable vector has a scale of one, as in the interpreter.

use cranelift_codegen::ir::{self as cl, types};
use purlin_ir::{Context, DYNAMIC, Limit, Result, Type, TypeData, bail};
use smallvec::{SmallVec, smallvec};

pub(crate) type PartTypes = SmallVec<[cl::Type; 4]>;

/// The type of an address and of an index.
pub(crate) const WORD: cl::Type = types::I64;

/// The rank of a memref that native code holds as an unranked one. Past it, an error.
pub(crate) const UNRANKED_RANK: Limit = Limit::new("native-unranked-rank", 8);

/// The lanes of a vector in native code, where one of a type that no register holds several of counts 16 times. Past it, an error.
const VECTOR_LANES: Limit = Limit::new("native-vector-lanes", 1 << 14);

/// The machine type of an integer or a float.
pub(crate) fn number_type(ctx: &Context, ty: Type) -> Option<cl::Type> {
    Some(match (ty, ty.bit_width(ctx)?) {
        (Type::F32, _) => types::F32,
        (Type::F64, _) => types::F64,
        (_, 1..=8) => types::I8,
        (_, 9..=16) => types::I16,
        (_, 17..=32) => types::I32,
        (_, 33..=64) => types::I64,
        (_, 65..=128) => types::I128,
        _ => return None,
    })
}

/// The type of the numbers that a number, a complex number or a vector is made of, and how many there are.
pub(crate) fn numbers_of(ctx: &Context, ty: Type) -> (Type, usize) {
    let (number, parts) = ty.element(ctx).number_parts(ctx);
    let lanes = if ty.is_vector(ctx) { ty.element_count(ctx).unwrap_or(i64::MAX) as usize } else { 1 };
    (number, lanes.saturating_mul(parts))
}

/// How many sizes and strides a descriptor has room for.
pub(crate) fn room(ctx: &Context, memref: Type) -> usize {
    memref.ranked_shape(ctx).map_or(UNRANKED_RANK.get(), <[i64]>::len)
}

/// The choices that the parts of a module's values depend on.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    /// The size of the widest chunk.
    pub vector_bits: u32,
    /// Whether memrefs know where their buffers end.
    pub has_limits: bool,
}

impl Layout {
    /// The chunks in which a type is computed, if it is a vector that has any. Only those of 128 bits have unused lanes.
    pub fn chunk_type(self, ctx: &Context, ty: Type) -> Option<cl::Type> {
        let (number, count) = numbers_of(ctx, ty);
        let lane = match number.bit_width(ctx).filter(|_| ty.is_vector(ctx))? {
            1 => types::I32,
            2..32 => return Some(types::I32X4),
            32 | 64 => number_type(ctx, number)?,
            _ => return None,
        };
        let dividing = 1u64 << (count as u64 * u64::from(lane.bits())).trailing_zeros().min(32);
        lane.by(dividing.clamp(128, self.vector_bits.into()) as u32 / lane.bits())
    }

    /// The parts in which a value goes to a block or a function. The error is that native code cannot hold the type.
    pub fn part_types(self, ctx: &Context, ty: Type) -> Result<PartTypes> {
        if ty.is_memref(ctx) {
            purlin_ir::with_stack(|| self.part_types(ctx, ty.element(ctx)))?;
            let addresses = 2 + usize::from(self.has_limits);
            if !ty.is_ranked(ctx) {
                return Ok(smallvec![WORD; addresses + 2 + 2 * room(ctx, ty)]);
            }
            let Some((strides, offset)) = ty.strides_and_offset(ctx) else {
                bail!("native code needs a strided layout, which {} lacks; try --normalize-memrefs", ty.display(ctx));
            };
            let open = ty.shape(ctx).iter().chain(&strides).chain([&offset]).filter(|&&number| number == DYNAMIC);
            return Ok(smallvec![WORD; addresses + open.count()]);
        }
        if let TypeData::Function { .. } = ty.data(ctx) {
            return Ok(smallvec![WORD]);
        }
        let (number, count) = numbers_of(ctx, ty);
        let lanes = if self.chunk_type(ctx, ty).is_some() { count } else { count.saturating_mul(16) };
        let Some(machine) = number_type(ctx, number).filter(|_| !ty.is_tensor(ctx) && VECTOR_LANES.allows(lanes))
        else {
            bail!("native code has no values of type {}", ty.display(ctx));
        };
        Ok(match self.chunk_type(ctx, ty) {
            Some(chunk) => smallvec![chunk; count.div_ceil(chunk.lane_count() as usize)],
            None => smallvec![machine; count],
        })
    }
}
