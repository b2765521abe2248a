//! `--arith-int-range-narrowing`: computing in the fewest bits that the ranges of the integers allow.

use purlin_interfaces::{IntRange, require};
use purlin_ir::number::{ApInt, IntOperation};
use purlin_ir::pass::{PassDef, PassOptions, from_fn};
use purlin_ir::{Ir, Op, OpState, Result, Rewriter, Type, Value, ensure};
use purlin_passes::{GreedyOptions, PatternSet, apply_patterns};

use crate::passes::Ranges;
use crate::*;

#[derive(PassOptions)]
struct NarrowingOptions {
    /// The widths that the target computes in.
    int_bitwidths_supported: Vec<u32>,
}

pub(crate) static INT_RANGE_NARROWING: PassDef = PassDef {
    name: "arith-int-range-narrowing",
    summary: "Compute integers in the narrowest supported width that their ranges fit",
    anchor: None,
    options: NarrowingOptions::DECLARED,
    build: |_, options| {
        let NarrowingOptions { int_bitwidths_supported: widths } = options.read()?;
        ensure!(!widths.contains(&0), "'int-bitwidths-supported' must be positive");
        from_fn(move |rw, root| narrow_integers(rw, root, &widths))
    },
};

/// The readings under which some integers keep their values in fewer bits.
#[derive(Clone, Copy)]
struct Fit {
    signed: bool,
    unsigned: bool,
}

impl Fit {
    fn of(range: &IntRange, width: u32) -> Self {
        let survives = |bound: &ApInt| bound.sext_or_trunc(width).sext_or_trunc(range.width()) == *bound;
        let unsigned = range.umax.zext_or_trunc(width).zext_or_trunc(range.width()) == range.umax;
        Self { signed: survives(&range.smin) && survives(&range.smax), unsigned }
    }

    fn and(self, other: Self) -> Self {
        Self { signed: self.signed && other.signed, unsigned: self.unsigned && other.unsigned }
    }
}

struct Narrowing {
    op: Op,
    width: u32,
    fit: Fit,
    /// For each operand, whether it may be negative.
    signs: [bool; 2],
}

/// Does each integer operation and comparison in `root` in the least of `widths` that gives the same result.
pub fn narrow_integers(rw: &mut Rewriter, root: Op, widths: &[u32]) -> Result {
    let ranges = Ranges::new(rw, root);
    let plan = |op| widths.iter().filter_map(|&width| plan(rw, &ranges, op, width)).min_by_key(|plan| plan.width);
    for narrowing in root.walk(rw).filter_map(plan).collect::<Vec<_>>() {
        narrow(rw, &narrowing);
        rw.count("ops narrowed", 1);
    }
    apply_patterns(rw, root, &PatternSet::default(), GreedyOptions { fold: false, ..GreedyOptions::default() })
        .map(drop)
}

fn plan(ir: &Ir, ranges: &Ranges, op: Op, width: u32) -> Option<Narrowing> {
    let is_binary = op.is::<Wrapping>(ir) || op.is::<Dividing>(ir) || op.is::<IntBinary>(ir);
    require(is_binary || op.is::<CmpI>(ir))?;
    let [lhs, rhs] = [ranges.of(op.operand(ir, 0))?, ranges.of(op.operand(ir, 1))?];
    require(width < lhs.width())?;
    let mut fit = Fit::of(lhs, width).and(Fit::of(rhs, width));
    let is_right = match op.def(ir).row::<IntOperation>() {
        Some(&operation) => {
            fit = fit.and(Fit::of(ranges.of(op.result(ir, 0))?, width));
            computes_the_same(operation, fit, [lhs, rhs], width)
        }
        // Filling with the sign keeps the unsigned order too.
        None => fit.signed || fit.unsigned && !CmpI(op).predicate(ir).comparison().is_signed(),
    };
    is_right.then(|| Narrowing { op, width, fit, signs: [lhs, rhs].map(|range| !range.is_non_negative()) })
}

/// An op that reads a sign bit needs operands that fit as signed, and one that does not needs them to fit as unsigned.
fn computes_the_same(operation: IntOperation, fit: Fit, [lhs, rhs]: [&IntRange; 2], width: u32) -> bool {
    use IntOperation::*;
    let is_shift_defined = rhs.umax.to_u64().is_some_and(|most| most < width.into());
    // Dividing the least narrow integer by -1 overflows, where the wide division does not.
    let may_overflow = lhs.smin == ApInt::signed_min(width).sext_or_trunc(lhs.width()) && !rhs.is_non_negative();
    match operation {
        Add | Sub | Mul | And | Or | Xor => fit.signed || fit.unsigned,
        Shl => (fit.signed || fit.unsigned) && is_shift_defined,
        MinS | MaxS => fit.signed,
        DivS | CeilDivS | FloorDivS | RemS => fit.signed && !may_overflow,
        ShrS => fit.signed && is_shift_defined,
        MinU | MaxU | DivU | CeilDivU | RemU => fit.unsigned,
        ShrU => fit.unsigned && is_shift_defined,
    }
}

fn narrow(rw: &mut Rewriter, &Narrowing { op, width, fit, signs }: &Narrowing) {
    rw.before(op);
    let wide = op.operand(rw, 0).ty(rw);
    let narrow = wide.with_element(rw, Type::int(rw, width));
    let mut state = OpState::like(rw, op);
    for (operand, may_be_negative) in state.operands.iter_mut().zip(signs) {
        *operand = truncate(rw, *operand, narrow, may_be_negative);
    }
    if op.is::<CmpI>(rw) {
        return rw.set_operands(op, &state.operands);
    }
    state.result_types[0] = narrow;
    let narrowed = rw.create(state);
    if let Some(wrapping) = narrowed.cast::<Wrapping>(rw) {
        let keeps = |flag, fits| if fits && wrapping.overflow_flags(rw).contains(flag) { flag } else { Overflow::NONE };
        wrapping.set_overflow_flags(rw, keeps(Overflow::NSW, fit.signed) | keeps(Overflow::NUW, fit.unsigned));
    }
    let extension = match (wide.element(rw) == Type::INDEX, fit.unsigned) {
        (true, true) => IndexCastUI::DEF,
        (true, false) => IndexCast::DEF,
        (false, true) => ExtUI::DEF,
        (false, false) => ExtSI::DEF,
    };
    let extended = Cast::build(rw, extension, wide, narrowed.result(rw, 0));
    rw.replace_op_with(op, extended);
}

fn truncate(rw: &mut Rewriter, value: Value, narrow: Type, may_be_negative: bool) -> Value {
    let extensions = [ExtSI::DEF, ExtUI::DEF, IndexCast::DEF, IndexCastUI::DEF];
    let extension = value.defining_op(rw).filter(|op| extensions.contains(&op.def(rw)));
    if let Some(source) = extension.map(|op| op.operand(rw, 0)).filter(|source| source.ty(rw) == narrow) {
        return source;
    }
    if value.ty(rw).element(rw) != Type::INDEX {
        let cast = TruncI::build(rw, narrow, value);
        return folded_if_constant(rw, cast.0);
    }
    let cast = Cast::build(rw, if may_be_negative { IndexCast::DEF } else { IndexCastUI::DEF }, narrow, value);
    folded_if_constant(rw, cast.0)
}

fn folded_if_constant(rw: &mut Rewriter, cast: Op) -> Value {
    if cast.operand(rw, 0).constant(rw).is_some() { purlin_interfaces::folded(rw, cast) } else { cast.result(rw, 0) }
}
