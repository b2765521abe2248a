//! Ops with which a test file questions an analysis.

use purlin_interfaces::{InferIntRange, IntRange, MemoryEffects};
use purlin_interpreter::{Data, Datum, Execute, Machine, Run};
use purlin_ir::constraint::{INDEX, INT_LIKE, TypeConstraint, same};
use purlin_ir::property::{AnyAttr, Int64, Map, Str, Unit};
use purlin_ir::{Attr, Context, Ir, Op, ParametricDef, Rewriter, Signedness, Type, TypeData, Value};
use purlin_transform::{CONSUMES_FIRST, HANDLE, Holds, OP_HANDLE, Outcome, Step, Transform, register_handle_type};

/// Handle types that scripts in MLIR's tests use.
static PROBE_OP_TYPE: ParametricDef = ParametricDef::plain("transform.test_dialect_op");
static PROBE_PARAM_TYPE: ParametricDef = ParametricDef::plain("transform.test_dialect_param");

const INDEX_OR_SHAPED: TypeConstraint =
    TypeConstraint::new("an index or a shaped value", |ctx, ty| ty == purlin_ir::Type::INDEX || ty.is_shaped(ctx));

purlin_ir::ops! {
    /// Asks for a bound of an index, or of one size of a shaped value.
    op ReifyBound "test.reify_bound" (var: INDEX_OR_SHAPED) -> (result: INDEX = _) {
        properties: (dim: Int64?, r#type: Str = "EQ", constant: Unit, scalable: Unit, vscale_min: Int64?, vscale_max: Int64?);
        traits: PURE;
        verify: |ir, op| {
            let (ty, dim) = (ReifyBound(op).var(ir).ty(ir), ReifyBound(op).dim(ir));
            let is_suitable = dim.map_or(!ty.is_shaped(ir), |_| ty.is_shaped(ir));
            purlin_ir::ensure!(is_suitable, "needs a 'dim' of a shaped value, and none for an index");
            let (probe, is_scalable) = (ReifyBound(op), ReifyBound(op).scalable(ir));
            let has_range = [probe.vscale_min(ir), probe.vscale_max(ir)].iter().all(|end| end.is_some() == is_scalable);
            purlin_ir::ensure!(has_range, "needs 'vscale_min' and 'vscale_max' exactly if it is 'scalable'");
            Ok(())
        };
    }

    /// Asks whether two indices, or two affine maps of indices, compare in some way.
    op Compare "test.compare" (var_operands: [INDEX]) {
        properties: (cmp: Str = "EQ", lhs_map: Map?, rhs_map: Map?, compose: Unit);
    }

    /// A value of which only its ranges are known.
    op WithBounds "test.with_bounds" () -> (result: INT_LIKE) {
        properties: (umin: AnyAttr, umax: AnyAttr, smin: AnyAttr, smax: AnyAttr);
        traits: NO_EFFECTS;
        format: "attr-dict `:` type($result)";
    }

    /// Its operand, with the ranges that the analysis found written on it.
    op ReflectBounds "test.reflect_bounds" (value: INT_LIKE = same(result)) -> (result: INT_LIKE = same(value)) {
        properties: (umin: AnyAttr?, umax: AnyAttr?, smin: AnyAttr?, smax: AnyAttr?);
        format: "attr-dict $value `:` type($result)";
    }

    /// Consumes a handle, and does nothing else.
    op ConsumeOperand "transform.test_consume_operand" (operand: HANDLE, second_operand: OP_HANDLE?) {
        properties: (allow_repeated_handles: Unit);
        format: "$operand (`,` $second_operand^)? attr-dict `:` type($operand) (`,` type($second_operand)^)?";
    }
}

pub fn register(ctx: &mut Context) {
    ctx.register_ops(OPS);
    ctx.attach::<dyn Execute, ReifyBound>(&run_reify_bound);
    ctx.attach::<dyn Execute, WithBounds>(&run_with_bounds);
    ctx.attach_to::<dyn Execute>(&[ReflectBounds::DEF, Compare::DEF], &run_unchanged);
    register_handle_type(ctx, &PROBE_OP_TYPE, Holds::Ops(|ir, _, op| op.dialect(ir) == "test"));
    register_handle_type(ctx, &PROBE_PARAM_TYPE, Holds::Params(|ir, _, param| param.ty(ir) == Some(Type::I32)));
    ctx.attach::<dyn MemoryEffects, ConsumeOperand>(&CONSUMES_FIRST);
    ctx.attach::<dyn Transform, ConsumeOperand>(&Consumption);
    ctx.attach::<dyn InferIntRange, WithBounds>(&stated_range);
    ctx.attach::<dyn InferIntRange, ReflectBounds>(&Reflection);
}

fn stated_range(ir: &Ir, op: Op, _: &[Option<IntRange>]) -> Option<IntRange> {
    let width = IntRange::width_of(ir, op.result(ir, 0).ty(ir))?;
    let bound = |name| op.attr(ir, name)?.as_int(ir).filter(|bound| bound.width() == width).cloned();
    Some(IntRange { umin: bound("umin")?, umax: bound("umax")?, smin: bound("smin")?, smax: bound("smax")? })
}

struct Consumption;

impl Transform for Consumption {
    fn apply(&self, _: &mut Step) -> Outcome {
        Ok(())
    }

    fn allows_repeats(&self, ir: &Ir, op: Op) -> bool {
        ConsumeOperand(op).allow_repeated_handles(ir)
    }
}

struct Reflection;

impl InferIntRange for Reflection {
    fn result_range(&self, _: &Ir, _: Op, _: usize, operands: &[Option<IntRange>]) -> Option<IntRange> {
        operands[0].clone()
    }

    fn annotate(&self, rw: &mut Rewriter, op: Op, range_of: &dyn Fn(Value) -> Option<IntRange>) {
        let Some(IntRange { umin, umax, smin, smax }) = range_of(op.operand(rw, 0)) else { return };
        let is_index = op.result(rw, 0).ty(rw).element(rw) == Type::INDEX;
        for (name, bound) in [("umin", umin), ("umax", umax), ("smin", smin), ("smax", smax)] {
            let signedness = if name.starts_with('s') { Signedness::Signed } else { Signedness::Unsigned };
            let ty = if is_index {
                Type::INDEX
            } else {
                rw.intern_type(TypeData::Integer { width: bound.width(), signedness })
            };
            rw.set_attr(op, name, Attr::scalar(rw, ty, bound.into()));
        }
    }
}

/// The value or the size that the op asks about.
fn run_reify_bound(m: &mut Machine, op: Op) -> Run<Data> {
    if ReifyBound(op).r#type(m.ir) != "EQ" {
        return Err(m.unsupported("asks for a bound, which has no one value"));
    }
    if ReifyBound(op).vscale_min(m.ir).zip(ReifyBound(op).vscale_max(m.ir)).is_some_and(|(min, max)| min > 1 || max < 1)
    {
        return Err(m.unsupported("promises another scale than the interpreter's, which is one"));
    }
    let asked = m.get(op.operand(m.ir, 0));
    let size = |dim: i64| asked.shape().get(dim as usize).map_or(m.poison(), |size| Datum::index(*size));
    Ok([ReifyBound(op).dim(m.ir).map_or(asked.clone(), size)].into_iter().collect())
}

/// The first of the stated bounds that lies within all four.
fn run_with_bounds(m: &mut Machine, op: Op) -> Run<Data> {
    let (range, ty) = (stated_range(m.ir, op, &[]), op.result(m.ir, 0).ty(m.ir));
    let member = range.and_then(|IntRange { umin, umax, smin, smax }| {
        let is_inside = |value: &&_| {
            umin.ucmp(value).is_le() && umax.ucmp(value).is_ge() && smin.scmp(value).is_le() && smax.scmp(value).is_ge()
        };
        [&umax, &smin, &umin, &smax].into_iter().find(is_inside).cloned()
    });
    let element = Datum::Scalar(member.ok_or_else(|| m.undefined("promises bounds that no number has"))?.into());
    Ok([if ty.is_shaped(m.ir) { m.filled(ty.shape(m.ir), element)? } else { element }].into_iter().collect())
}

fn run_unchanged(m: &mut Machine, op: Op) -> Run<Data> {
    Ok(m.take_operands(op))
}
