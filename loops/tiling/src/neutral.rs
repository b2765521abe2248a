//! What a reduction combines, and whether iterations on padding leave its result alone.

use purlin_arith::{
    AddF, AddI, Constant, ExtF, ExtSI, ExtUI, FastMath, IndexCast, MulF, MulI, SIToFP, SubF, SubI, TruncF, TruncI,
    UIToFP,
};
use purlin_interfaces::can_run_unasked;
use purlin_ir::number::{Float, FloatFormat, Rounding};
use purlin_ir::{Attr, Ir, Limit, Op, Result, Rewriter, Type, Value};
use purlin_linalg::{IteratorKind, Structured};
use purlin_vector::CombiningKind;

/// The ops, one after the other, through which a padding of zero is followed. Past it, the padding is not neutral.
const ZERO_PADDING_DEPTH: Limit = Limit::new("zero-padding-depth", 6);

/// The one op by which the iterations of a structured op accumulate into an init.
#[derive(Clone, Copy, Debug)]
pub struct Combiner {
    /// The op.
    pub op: Op,
    /// What it computes.
    pub kind: CombiningKind,
    /// Its operand that is not the accumulator.
    pub contribution: Value,
}

impl Combiner {
    /// The combiner of an init, by its position among the inits. Nothing else sees the accumulator or its update.
    pub fn of(ir: &Ir, structured: Structured, init: usize) -> Option<Self> {
        let (total, update) =
            (structured.body(ir).arguments(ir)[structured.num_inputs(ir) + init], structured.yielded(ir)[init]);
        let op = update.defining_op(ir).filter(|_| total.uses(ir).count() == 1 && update.uses(ir).count() == 1)?;
        let kind = CombiningKind::of(ir, op)?;
        let position = op.operands(ir).iter().position(|&operand| operand == total)?;
        Some(Self { op, kind, contribution: op.operand(ir, 1 - position) })
    }

    /// Builds the value that partial results start from.
    pub(super) fn start(self, rw: &mut Rewriter) -> Value {
        let ty = self.contribution.ty(rw);
        let flags = self
            .op
            .attr(rw, "fastmath")
            .and_then(|it| <FastMath as purlin_ir::property::Property>::read(rw, it))
            .unwrap_or(FastMath::NONE);
        // The neutral value of an extremum would be poison under flags that rule it out.
        let sign = match self.kind {
            CombiningKind::MaximumF | CombiningKind::MaxNumF => Some(-1.0),
            CombiningKind::MinimumF | CombiningKind::MinNumF => Some(1.0),
            _ => None,
        };
        if let Some(sign) = sign.filter(|_| flags.contains(FastMath::NINF) || flags.contains(FastMath::NNAN)) {
            let bound = if flags.contains(FastMath::NINF) { greatest_finite(rw, ty) } else { f64::INFINITY };
            return Constant::float(rw, ty, sign * bound);
        }
        let neutral = self.kind.neutral(rw, ty).filter(|_| self.kind != CombiningKind::Add);
        Constant::of(rw, neutral.unwrap_or_else(|| zero_of(rw, ty).expect("a combiner works on numbers")))
    }

    /// Builds the same op on other operands.
    pub(super) fn apply(self, rw: &mut Rewriter, lhs: Value, rhs: Value) -> Value {
        let copy = rw.clone_op(self.op, &mut Default::default());
        rw.set_operands(copy, &[lhs, rhs]);
        copy.result(rw, 0)
    }
}

fn greatest_finite(ir: &Ir, ty: Type) -> f64 {
    let greatest = Float::from_f64(FloatFormat::F64, f64::MAX);
    ty.float_format(ir).map_or(greatest, |format| greatest.convert(format, Rounding::TowardZero)).to_f64()
}

/// The zero of an integer, an index or a float.
pub fn zero_of(ir: &Ir, ty: Type) -> Option<Attr> {
    Attr::splat_of(ir, ty, 0).filter(|&zero| Constant::can_hold(ir, zero))
}

fn is_zero_attr(ir: &Ir, value: Attr, ty: Type) -> bool {
    Some(value) == zero_of(ir, ty) || Some(value) == CombiningKind::Add.neutral(ir, ty)
}

fn is_zero(ir: &Ir, value: Value, known: &dyn Fn(Value) -> Option<Attr>, depth: usize) -> bool {
    if let Some(constant) = known(value) {
        return is_zero_attr(ir, constant, value.ty(ir));
    }
    let Some(op) = value.defining_op(ir).filter(|_| ZERO_PADDING_DEPTH.allows(depth)) else { return false };
    let mut zeros = op.operands(ir).iter().map(|&operand| is_zero(ir, operand, known, depth + 1));
    // A float times zero is not zero if it is infinite.
    let keeps_zeros = [
        AddF::DEF,
        AddI::DEF,
        SubF::DEF,
        SubI::DEF,
        MulF::DEF,
        ExtF::DEF,
        ExtSI::DEF,
        ExtUI::DEF,
        TruncF::DEF,
        TruncI::DEF,
        SIToFP::DEF,
        UIToFP::DEF,
        IndexCast::DEF,
    ];
    if op.is::<MulI>(ir) { zeros.any(|it| it) } else { keeps_zeros.contains(&op.def(ir)) && zeros.all(|it| it) }
}

/// Checks that an op gives the same results if these loops run on, into operands that are padded with `padding`.
pub(super) fn check_padding(ir: &Ir, op: Structured, loops: &[usize], padding: &[Option<Attr>]) -> Result {
    let (body, iterators) = (op.body(ir), op.iterators(ir));
    if !loops.is_empty() && body.ops(ir).any(|inner| inner.next(ir).is_some() && !can_run_unasked(ir, inner)) {
        return Err(op.0.error(ir, "has an op in its body that may trap on padding"));
    }
    for &dim in loops.iter().filter(|&&dim| iterators[dim] == IteratorKind::Reduction) {
        let known = |value: Value| match body.arguments(ir)[..op.num_inputs(ir)].iter().position(|&it| it == value) {
            Some(input) => padding[input].filter(|_| op.map(ir, input).result_of_dim(dim).is_some()),
            None => value.constant(ir),
        };
        let is_neutral = |it: Combiner| {
            let (neutral, ty) = (it.kind.neutral(ir, it.contribution.ty(ir)), it.contribution.ty(ir));
            neutral.is_some_and(|neutral| {
                known(it.contribution) == Some(neutral)
                    || is_zero_attr(ir, neutral, ty) && is_zero(ir, it.contribution, &known, 1)
            })
        };
        if !(0..op.inits(ir).len()).all(|init| Combiner::of(ir, op, init).is_some_and(is_neutral)) {
            return Err(op.0.error(ir, format!("reduces along loop #{dim}, for which the padding is not neutral")));
        }
    }
    Ok(())
}
