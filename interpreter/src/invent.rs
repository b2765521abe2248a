//! Makes up inputs, and the results of what is not known, from a seed.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use purlin_ir::number::{ApInt, Float, Scalar};
use purlin_ir::{DYNAMIC, Shape, Type};
use rustc_hash::FxBuildHasher;

use crate::{Datum, Machine, Place, Run};

pub(crate) fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// Makes up small values from a seed.
pub(crate) struct Inventor {
    state: u64,
    /// The size of every dimension that a type leaves open; random if `None`.
    pub size: Option<i64>,
    /// The values that an index may have.
    pub indices: Range<i64>,
    /// Whether integers may be at the ends of their range.
    pub takes_extremes: bool,
}

impl Inventor {
    pub fn new(seed: u64) -> Self {
        Self { state: seed, size: Some(4), indices: 0..5, takes_extremes: false }
    }

    /// SplitMix64, reduced to `0..bound`.
    pub fn below(&mut self, bound: u64) -> i64 {
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = [(30, 0xBF58_476D_1CE4_E5B9u64), (27, 0x94D0_49BB_1331_11EB), (31, 1)]
            .into_iter()
            .fold(self.state, |bits, (shift, factor)| (bits ^ bits >> shift).wrapping_mul(factor));
        (mixed % bound) as i64
    }

    fn index(&mut self) -> i64 {
        let Range { start, end } = self.indices;
        start + self.below(end.abs_diff(start))
    }

    fn integer(&mut self, width: u32) -> ApInt {
        match if self.takes_extremes { self.below(6) } else { 5 } {
            0 => ApInt::signed_min(width),
            1 => ApInt::signed_max(width),
            2 | 3 => ApInt::new(width, -1 - self.below(9)),
            _ => ApInt::new(width, self.below(4) + i64::from(width > 1)),
        }
    }
}

impl Machine<'_> {
    /// A value of a type. A tensor and a memref of one shape get the same elements from the same inventor.
    pub(crate) fn make_up(&mut self, inventor: &mut Inventor, ty: Type, place: Place) -> Run<Datum> {
        let ir = self.ir;
        if let Some(model) = ty.model::<dyn crate::MakeUp>(ir) {
            return model.make_up(&mut crate::Inputs { machine: self, inventor }, ty);
        }
        if let Some(format) = ty.float_format(ir) {
            return Ok(Scalar::Float(Float::from_f64(format, (inventor.below(33) - 12) as f64 / 4.0)).into());
        }
        if let Some(width) = ty.bit_width(ir) {
            self.spend_on_width(ty, 1)?;
            return Ok(match ty {
                Type::INDEX => Datum::index(inventor.index()),
                _ => Scalar::Int(inventor.integer(width)).into(),
            });
        }
        if let (part, 2) = ty.number_parts(ir) {
            return self.generate(&[2], |machine, _| machine.make_up(inventor, part, Place::Foreign));
        }
        if !ty.is_shaped(ir) {
            return Ok(Datum::Opaque(inventor.below(u64::MAX) as u64));
        }
        let open =
            |size: &i64| if *size == DYNAMIC { inventor.size.unwrap_or_else(|| 1 + inventor.below(6)) } else { *size };
        let shape: Shape = ty.ranked_shape(ir).unwrap_or(&[DYNAMIC]).iter().map(open).collect();
        let array = self.generate(&shape, |machine, _| machine.make_up(inventor, ty.element(ir), Place::Foreign))?;
        if ty.is_memref(ir) { self.buffer_of(ty, &array, place) } else { Ok(array) }
    }
}
