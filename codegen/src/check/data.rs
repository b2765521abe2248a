//! Made-up arguments, weights and undefined data, which keep a network's numbers finite.

use std::hash::{BuildHasher, Hash};

use purlin_ir::number::{Float, FloatFormat};
use purlin_ir::{Attr, AttrData, DYNAMIC, Ir, Name, Op, Rewriter, Shape, Type};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Array;
use crate::array::{kind_in, number_and_cell};

/// The least and the greatest of some random floats. Integers are always 0 or 1, which suits indices and masks.
type Interval = [f64; 2];

/// By how much of itself a twin's float is off, unless its format is too coarse for that.
const NUDGE: f64 = 4e-6;

/// Rounding to a narrow float is slow, so only so many numbers are drawn. The rest are random runs of those.
const ROUNDED: usize = 1 << 12;

/// A vector may be a variance, so it is positive. A matrix keeps the size of what it multiplies.
fn weight_interval(shape: &[i64]) -> Interval {
    if shape.iter().filter(|&&size| size > 1).count() <= 1 {
        return [0.5, 1.0];
    }
    let terms = shape[1..].iter().map(|&size| size as f64).product::<f64>();
    let bound = (3.0 / if shape.len() == 2 { terms.max(shape[0] as f64) } else { terms }.max(1.0)).sqrt();
    [-bound, bound]
}

/// The least step from one that a format has, or [`NUDGE`] if that is more.
pub(super) fn nudge(format: FloatFormat) -> f64 {
    let mut steps = std::iter::successors(Some(NUDGE), |step| Some(step * 2.0)).take(20);
    steps.find(|step| Float::from_f64(format, 1.0 + step).to_f64() > 1.0).unwrap_or(1.0)
}

/// The numbers of a value of some type and shape.
fn numbers(
    ir: &Ir,
    ty: Type,
    shape: &[i64],
    [least, most]: Interval,
    seed: impl Hash,
    is_twin: bool,
) -> Array<'static> {
    let kind = kind_in(ir, ty);
    let mut array = Array::zeros(kind, shape);
    let (mut state, nudge) = (FxBuildHasher.hash_one(seed), kind.format.filter(|_| is_twin).map_or(0.0, nudge));
    let Some(bytes) = array.bytes_mut() else { return array };
    let is_narrow = kind.format.is_some_and(|format| !matches!(format, FloatFormat::F32 | FloatFormat::F64));
    let (fresh, rest) = bytes.split_at_mut(if is_narrow { bytes.len().min(ROUNDED * kind.size) } else { bytes.len() });
    let mut random = || {
        // Only the high bits of a linear congruential generator are random.
        state = state.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(0x1405_7B7E_F767_814F);
        state
    };
    for number in fresh.chunks_exact_mut(kind.size) {
        let state = random();
        let [position, offset] = [state >> 40, state >> 24 & 0xFFFF].map(|bits| f64::from(bits as u32));
        let float = (least + (most - least) * position / f64::from(1 << 24)) * (1.0 + nudge * (offset / 32768.0 - 1.0));
        match kind.format {
            Some(FloatFormat::F32) => number.copy_from_slice(&(float as f32).to_le_bytes()),
            Some(FloatFormat::F64) => number.copy_from_slice(&float.to_le_bytes()),
            Some(format) => {
                let bits = purlin_ir::number::Scalar::Float(Float::from_f64(format, float)).to_bits().to_u128();
                number.copy_from_slice(&bits.unwrap_or_default().to_le_bytes()[..kind.size]);
            }
            None => number[0] = (state >> 63) as u8,
        }
    }
    for run in rest.chunks_mut(ROUNDED / 64 * kind.size) {
        let start = (random() >> 40) as usize % (ROUNDED - ROUNDED / 64);
        run.copy_from_slice(&fresh[start * kind.size..][..run.len()]);
    }
    array
}

/// The kind of arguments that one trial has.
#[derive(Clone, Copy)]
pub(super) struct Inputs {
    /// Every size that a type leaves open.
    size: i64,
    floats: Interval,
}

impl Inputs {
    /// The later ones are for functions that fail on the earlier, or give only NaNs.
    pub const ALL: [Self; 4] = [
        Self { size: 19, floats: [-1.0, 1.0] },
        Self { size: 8, floats: [-1.0, 1.0] },
        Self { size: 4, floats: [0.1, 0.5] },
        Self { size: 1, floats: [0.1, 0.5] },
    ];

    /// `None` if they need more than `most_bytes`. A function with many arguments is taken to be given its weights.
    pub fn make_up(
        self,
        ir: &Ir,
        types: &[Type],
        seed: u64,
        is_twin: bool,
        mut most_bytes: usize,
    ) -> Option<Vec<Array<'static>>> {
        let mut arguments = Vec::new();
        for (position, &ty) in types.iter().enumerate() {
            let sizes =
                if ty.is_tensor(ir) || ty.is_memref(ir) { ty.ranked_shape(ir).unwrap_or(&[DYNAMIC]) } else { &[] };
            let mut shape: Shape = sizes.iter().map(|&size| if size == DYNAMIC { self.size } else { size }).collect();
            let floats = if types.len() > 4 { weight_interval(&shape) } else { self.floats };
            shape.extend(number_and_cell(ir, ty).1);
            let bytes = shape.iter().try_fold(kind_in(ir, ty).size, |bytes, &size| bytes.checked_mul(size as usize))?;
            most_bytes = most_bytes.checked_sub(bytes)?;
            arguments.push(numbers(ir, ty, &shape, floats, (seed, self.size, position), is_twin));
        }
        Some(arguments)
    }
}

/// A resource's name, and how many numbers of which type it stands for. A reshape changes none of that.
type Identity = (Name, Type, i64);

/// The constants whose data the original module leaves out.
pub(super) struct Weights {
    intervals: FxHashMap<Identity, Interval>,
    /// The size of all the module's constants and globals.
    pub bytes: usize,
}

fn identity(ir: &Ir, value: Attr) -> Option<(Identity, Type)> {
    let &AttrData::DenseResource { ty, resource } = value.data(ir) else { return None };
    let identity = (resource.name(ir), ty.element(ir), ty.element_count(ir)?);
    resource.data(ir).is_none().then_some((identity, ty))
}

impl Weights {
    pub fn of(ir: &Ir, module: Op) -> Self {
        let mut weights = Self { intervals: FxHashMap::default(), bytes: 0 };
        for op in module.walk(ir) {
            let global = op.cast::<purlin_memref::Global>(ir).map(|global| global.r#type(ir));
            let values = || op.properties(ir).iter().flatten();
            let ty = global.or_else(|| values().find_map(|value| value.ty(ir).filter(|ty| ty.is_tensor(ir))));
            let bytes = ty.map_or(0, |ty| ty.byte_size(ir).unwrap_or(u64::MAX));
            weights.bytes = weights.bytes.saturating_add(bytes as usize);
            for (identity, ty) in values().filter_map(|&value| identity(ir, value)) {
                // Elided constants all have one name. If one of a size must be positive, all are.
                let own = weight_interval(ty.shape(ir));
                weights
                    .intervals
                    .entry(identity)
                    .and_modify(|it| *it = if own[0] > 0.0 { own } else { *it })
                    .or_insert(own);
            }
        }
        weights
    }

    pub fn make_up(&self, ir: &Ir, value: Attr, seed: u64, is_twin: bool) -> Option<Array<'static>> {
        let (identity @ (name, _, count), ty) = identity(ir, value)?;
        let shape = [&[count][..], &number_and_cell(ir, ty).1].concat();
        Some(numbers(ir, ty, &shape, *self.intervals.get(&identity)?, (seed, name.as_str(ir), count), is_twin))
    }
}

/// Fills what is poison or uninitialised with one number, and in the twin with another, so that its uses show.
pub(super) fn define_undefined(rw: &mut Rewriter, module: Op, is_twin: bool) {
    let is_undefined = |op: &Op| {
        op.is::<purlin_ub::Poison>(rw)
            || op.is::<purlin_tensor::Empty>(rw)
            || op.is::<purlin_memref::Allocation>(rw)
            || op.cast::<purlin_bufferization_ops::AllocTensor>(rw).is_some_and(|op| op.copy(rw).is_none())
    };
    for op in module.walk(rw).filter(is_undefined).collect::<Vec<_>>() {
        let (undefined, ty) = (op.result(rw, 0), op.result(rw, 0).ty(rw));
        let element = ty.element(rw);
        let number = match element.bit_width(rw) {
            Some(_) if element.is_float(rw) => Attr::float(rw, element, if is_twin { f64::NAN } else { 0.75 }),
            Some(_) if element == Type::INDEX || element.is_signless_int(rw) => {
                Attr::int(rw, element, -i64::from(is_twin))
            }
            _ => continue,
        };
        rw.after(op);
        let mut defined = purlin_arith::Constant::of(rw, number);
        if ty.is_vector(rw) {
            defined = purlin_vector::Broadcast::to(rw, ty, defined);
        } else if ty.is_shaped(rw) && ty.is_ranked(rw) {
            let fill = purlin_linalg::Fill::of(rw, defined, undefined).0;
            defined = fill.results(rw).first().copied().unwrap_or(undefined);
        }
        if defined != undefined && defined.ty(rw) == ty {
            rw.replace_uses_if(undefined, defined, |ir, operand| Some(operand.user(ir)) != defined.defining_op(ir));
        }
    }
}
