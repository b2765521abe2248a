//! `--affine-expand-index-ops` and `--affine-expand-index-ops-as-affine`.

use std::cmp::Reverse;

use purlin_arith::{AddI, CmpI, CmpIPredicate, Constant, DivSI, FloorDivSI, MulI, Overflow, RemSI, Select, Wrapping};
use purlin_interfaces::{LoopLike, Mixed, MixedList, Motion, folded};
use purlin_ir::affine::AffineExpr;
use purlin_ir::pass::{Pass, PassDef};
use purlin_ir::{Context, Ir, Op, OpDef, Result, Rewriter, Value, Values};
use purlin_passes::{PatternSet, pattern_pass};

use purlin_affine::{DelinearizeIndex, Digit, LinearizeIndex, Role, Roles, apply};

pub(crate) static TO_ARITH: PassDef = PassDef {
    name: "affine-expand-index-ops",
    summary: "Lower affine.linearize_index and affine.delinearize_index to arith ops",
    anchor: None,
    options: &[],
    build: |ctx, _| expanding_with(ctx, expand_unless_pinned),
};

pub(crate) static TO_AFFINE: PassDef = PassDef {
    name: "affine-expand-index-ops-as-affine",
    summary: "Lower affine.linearize_index and affine.delinearize_index to affine.apply",
    anchor: None,
    options: &[],
    build: |ctx, _| expanding_with(ctx, |rw, op| has_symbolic_basis(rw, op).then(|| expand_to_applies(rw, op))),
};

fn expanding_with(ctx: &Context, expand: fn(&mut Rewriter, Op) -> Option<Values>) -> Result<Box<dyn Pass>> {
    let mut patterns = PatternSet::default();
    patterns.add_for(ctx, &[LinearizeIndex::DEF, DelinearizeIndex::DEF], move |rw, op| {
        let results = expand(rw, op)?;
        rw.replace_op(op, &results);
        Some(())
    });
    pattern_pass(patterns)
}

/// An affine op cannot take an index that `arith` ops compute from a loop variable, so it gets `affine.apply`.
fn expand_unless_pinned(rw: &mut Rewriter, op: Op) -> Option<Values> {
    let varies = op.results(rw).iter().any(|&result| Roles::default().own_role(rw, result) == Role::Dim);
    if varies && Motion::default().is_pinned(rw, op) {
        return has_symbolic_basis(rw, op).then(|| expand_to_applies(rw, op));
    }
    Some(expand_to_arith(rw, op))
}

fn digits_of(ir: &Ir, op: Op) -> Vec<Digit> {
    op.cast::<LinearizeIndex>(ir).map_or_else(|| DelinearizeIndex(op).digits(ir), |op| op.digits(ir)).to_vec()
}

/// An affine map cannot multiply or divide by a loop variable.
fn has_symbolic_basis(ir: &Ir, op: Op) -> bool {
    let sizes = inner_sizes(&digits_of(ir, op));
    sizes.iter().filter_map(|size| size.as_value()).all(|size| Roles::default().own_role(ir, size) != Role::Dim)
}

/// The sizes of all digits but the outermost.
fn inner_sizes(digits: &[Digit]) -> MixedList {
    digits.iter().skip(1).filter_map(|digit| digit.1).collect()
}

fn wrapping(rw: &mut Rewriter, def: &'static OpDef, lhs: Value, rhs: Value, flags: Overflow) -> Value {
    let op = Wrapping::build(rw, def, lhs, rhs);
    op.set_overflow_flags(rw, flags);
    folded(rw, op)
}

/// What a step of each digit but the last adds to the index.
fn build_strides(rw: &mut Rewriter, sizes: &[Mixed], flags: Overflow) -> Values {
    let (mut constant, mut dynamic) = (1i64, None);
    let mut stride = |size: &Mixed| {
        match *size {
            Mixed::Static(size) => constant = constant.wrapping_mul(size),
            Mixed::Dynamic(size) => {
                dynamic = Some(dynamic.map_or(size, |inner| wrapping(rw, MulI::DEF, inner, size, flags)))
            }
        }
        dynamic.filter(|_| constant == 1).unwrap_or_else(|| {
            let constant = Constant::index(rw, constant);
            dynamic.map_or(constant, |dynamic| wrapping(rw, MulI::DEF, dynamic, constant, flags))
        })
    };
    sizes.iter().rev().map(&mut stride).collect::<Values>().into_iter().rev().collect()
}

/// Builds the results of a `linearize_index` or a `delinearize_index` from `arith` ops.
pub fn expand_to_arith(rw: &mut Rewriter, op: Op) -> Values {
    let Some(op) = op.cast::<LinearizeIndex>(rw) else { return delinearize_with_arith(rw, DelinearizeIndex(op)) };
    let digits = op.digits(rw);
    let flags = if op.disjoint(rw) { Overflow::NSW | Overflow::NUW } else { Overflow::NSW };
    let strides = build_strides(rw, &inner_sizes(&digits), flags);
    let scale = |(at, &(digit, _)): (usize, &Digit)| {
        (digit, strides.get(at).map_or(digit, |&stride| wrapping(rw, MulI::DEF, digit, stride, Overflow::NSW)))
    };
    let mut terms: Vec<_> = digits.iter().enumerate().map(scale).collect();
    // Adding the terms of outer loops first leaves a partial sum that can be hoisted.
    let loops: Vec<_> = op.0.ancestors(rw).filter(|outer| outer.model::<dyn LoopLike>(rw).is_some()).collect();
    terms.sort_by_key(|(digit, _)| {
        Reverse(loops.iter().take_while(|&&outer| !digit.is_defined_inside(rw, outer)).count())
    });
    let terms = terms.into_iter().map(|(_, term)| term);
    Values::from_iter(terms.reduce(|sum, term| wrapping(rw, AddI::DEF, sum, term, Overflow::NSW)))
}

fn delinearize_with_arith(rw: &mut Rewriter, op: DelinearizeIndex) -> Values {
    let index = op.linear_index(rw);
    let strides = build_strides(rw, &inner_sizes(&op.digits(rw)), Overflow::NSW | Overflow::NUW);
    let Some(&outermost) = strides.first() else { return [index].into_iter().collect() };
    let zero = Constant::index(rw, 0);
    let mut results = Values::from_slice(&[FloorDivSI::build(rw, index, outermost).result(rw)]);
    for (at, &stride) in strides.iter().enumerate() {
        let remainder = RemSI::build(rw, index, stride).result(rw);
        let is_negative = CmpI::build(rw, remainder, zero, CmpIPredicate::Slt).result(rw);
        let corrected = wrapping(rw, AddI::DEF, remainder, stride, Overflow::NSW);
        let rest = Select::build(rw, is_negative, corrected, remainder).result(rw);
        results.push(strides.get(at + 1).map_or(rest, |&next| DivSI::build(rw, rest, next).result(rw)));
    }
    results
}

fn expand_to_applies(rw: &mut Rewriter, op: Op) -> Values {
    let digits = digits_of(rw, op);
    let s0 = AffineExpr::Symbol(0);
    let sizes = inner_sizes(&digits);
    let stride = |at: usize| {
        let factors = (0..sizes.len() - at).map(AffineExpr::symbol);
        apply(rw, factors.fold(1.into(), |product: AffineExpr, factor| product * factor), &sizes[at..])
    };
    let strides: MixedList = (0..digits.len()).map(stride).collect();
    if op.is::<LinearizeIndex>(rw) {
        let inputs: MixedList =
            digits.iter().zip(strides).flat_map(|(digit, stride)| [digit.0.into(), stride]).collect();
        let sum = (0..digits.len()).map(|at| AffineExpr::symbol(2 * at) * AffineExpr::symbol(2 * at + 1)).sum();
        return [apply(rw, sum, &inputs).materialize(rw)].into_iter().collect();
    }
    let mut rest = Mixed::Dynamic(op.operand(rw, 0));
    let split = |(at, &stride): (usize, &Mixed)| {
        let digit = apply(rw, AffineExpr::Dim(0).floor_div(&s0), &[rest, stride]).materialize(rw);
        if at + 1 < digits.len() {
            rest = apply(rw, AffineExpr::Dim(0).modulo(&s0), &[rest, stride]);
        }
        digit
    };
    strides.iter().enumerate().map(split).collect()
}
