//! The passes that use integer ranges: `--int-range-optimizations` and `--arith-unsigned-when-equivalent`.

use purlin_dataflow::{IntRanges, Solved, SparseForward};
use purlin_interfaces::{InferIntRange, IntRange, materialize, require};
use purlin_ir::pass::{PassDef, from_fn};
use purlin_ir::{Ir, Op, OpDef, OpState, Point, Result, Rewriter, Traits, Value, Values};
use purlin_passes::{GreedyOptions, PatternSet, apply_patterns};

use crate::*;

pub(crate) static INT_RANGE_OPTIMIZATIONS: PassDef = PassDef {
    name: "int-range-optimizations",
    summary: "Replace the integers and comparisons that their ranges decide",
    anchor: None,
    options: &[],
    build: |_, _| from_fn(optimize_with_ranges),
};

pub(crate) static UNSIGNED_WHEN_EQUIVALENT: PassDef = PassDef {
    name: "arith-unsigned-when-equivalent",
    summary: "Use unsigned ops where no operand can be negative",
    anchor: None,
    options: &[],
    build: |_, _| {
        from_fn(|rw, root| {
            use_unsigned_ops(rw, root);
            Ok(())
        })
    },
};

pub(crate) struct Ranges(std::sync::Arc<Solved<IntRanges>>);

impl Ranges {
    pub fn new(ir: &Ir, root: Op) -> Self {
        Self(ir.analysis(root))
    }

    pub fn of(&self, value: Value) -> Option<&IntRange> {
        self.0.fact(value)?.as_ref()
    }
}

/// Replaces each value in `root` whose range is one constant and each remainder that changes nothing, and then folds.
pub fn optimize_with_ranges(rw: &mut Rewriter, root: Op) -> Result {
    let ranges = Ranges::new(rw, root);
    let ops: Vec<Op> = root.walk(rw).filter(|&op| ranges.0.may_run(op) && !op.has(rw, Traits::CONSTANT)).collect();
    let mut needless = Vec::new();
    for &op in &ops {
        if let Some(model) = op.model::<dyn InferIntRange>(rw) {
            model.annotate(rw, op, &|value| ranges.of(value).cloned());
        }
        needless.extend(is_needless_remainder(rw, op, &ranges).map(|()| op));
    }
    for op in ops {
        let defined: Values =
            op.results(rw).iter().chain(op.blocks(rw).flat_map(|block| block.arguments(rw))).copied().collect();
        for value in defined {
            let fact = ranges.0.fact(value).filter(|_| !value.is_unused(rw));
            let Some(attr) = fact.and_then(|fact| IntRanges.constant(rw, value, fact)) else { continue };
            rw.point = value.argument_of(rw).map_or(Point::Before(op), |block| Point::start(rw, block));
            rw.location = value.location(rw);
            if let Some(constant) = materialize(rw, Some(op), attr, value.ty(rw)) {
                rw.replace_all_uses(value, constant);
                rw.count("values replaced", 1);
            }
        }
    }
    needless.into_iter().for_each(|op| rw.replace_op(op, &[op.operand(rw, 0)]));
    apply_patterns(rw, root, &PatternSet::default(), GreedyOptions::for_cleanup()).map(drop)
}

/// A remainder of something that is not negative, and is below its constant divisor.
fn is_needless_remainder(ir: &Ir, op: Op, ranges: &Ranges) -> Option<()> {
    require(op.is::<RemSI>(ir) || op.is::<RemUI>(ir))?;
    let (dividend, divisor) = (ranges.of(op.operand(ir, 0))?, ranges.of(op.operand(ir, 1))?.as_constant()?);
    let [low, high] = dividend.bounds(op.is::<RemSI>(ir));
    require(divisor.is_positive() && !low.is_negative() && high.ucmp(divisor).is_lt())
}

/// Each signed op and the unsigned one that does the same to operands that are not negative.
const UNSIGNED_TWINS: [(&OpDef, &OpDef); 7] = [
    (DivSI::DEF, DivUI::DEF),
    (CeilDivSI::DEF, CeilDivUI::DEF),
    (FloorDivSI::DEF, DivUI::DEF),
    (RemSI::DEF, RemUI::DEF),
    (MinSI::DEF, MinUI::DEF),
    (MaxSI::DEF, MaxUI::DEF),
    (ExtSI::DEF, ExtUI::DEF),
];

/// Makes the signed ops and comparisons in `root` unsigned where no operand can be negative.
pub fn use_unsigned_ops(rw: &mut Rewriter, root: Op) {
    let ranges = Ranges::new(rw, root);
    let is_non_negative =
        |op: &Op| op.operands(rw).iter().all(|&operand| ranges.of(operand).is_some_and(IntRange::is_non_negative));
    for op in root.walk(rw).filter(is_non_negative).collect::<Vec<_>>() {
        if let Some(compare) = op.cast::<CmpI>(rw) {
            compare.set_predicate(rw, compare.predicate(rw).comparison().to_unsigned().into());
        } else if let Some((_, twin)) = UNSIGNED_TWINS.iter().find(|(signed, _)| *signed == op.def(rw)) {
            let mut state = OpState::new(twin);
            (state.operands, state.result_types) = (op.operands(rw).into(), op.result_types(rw));
            op.attrs(rw).into_iter().for_each(|(name, value)| state.set_attr(rw, name.as_str(rw), value));
            rw.before(op);
            let unsigned = rw.create(state);
            rw.replace_op_with(op, unsigned);
        }
    }
}
