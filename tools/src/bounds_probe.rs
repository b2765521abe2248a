//! `--test-affine-reify-value-bounds`, which answers `test.reify_bound` and `test.compare`.

use purlin_interfaces::Function;
use purlin_ir::affine::{AffineExpr, AffineMap};
use purlin_ir::pass::{PassDef, PassOptions, from_fn};
use purlin_ir::{Diagnostic, Ir, Result, Rewriter, Severity, bail, ensure};
use purlin_value_bounds::{Analysis, Comparison, Quantity, Side, Term};

use crate::probes::{Compare, ReifyBound};

#[derive(PassOptions)]
struct ReifyOptions {
    /// Write bounds in terms of the function's arguments only.
    reify_to_func_args: bool,
    /// Build bounds from arith ops instead of affine.apply.
    use_arith_ops: bool,
}

pub static PASS: PassDef = PassDef {
    name: "test-affine-reify-value-bounds",
    summary: "Replace each test.reify_bound by its bound, and report the answer to each test.compare",
    anchor: Some("func.func"),
    options: ReifyOptions::DECLARED,
    build: |_, options| {
        let ReifyOptions { reify_to_func_args: to_arguments, use_arith_ops: uses_arith } = options.read()?;
        from_fn(move |rw, root| {
            // All questions come before any change, so that they share one analysis.
            let analysis = &mut Analysis::default();
            let mut bounds = Vec::new();
            for op in root.walk(rw).collect::<Vec<_>>() {
                if let Some(probe) = op.cast::<ReifyBound>(rw) {
                    bounds.push((op, bound(rw, analysis, probe, to_arguments).map_err(|error| op.blame(rw, error))?));
                } else if let Some(probe) = op.cast::<Compare>(rw) {
                    report_comparison(rw, analysis, probe).map_err(|error| op.blame(rw, error))?;
                }
            }
            // A bound may mention an earlier probe, so the later ones go first.
            for (op, term) in bounds.into_iter().rev() {
                rw.before(op);
                let value =
                    if uses_arith { purlin_arith::build_term(rw, &term) } else { purlin_affine::build_term(rw, &term) };
                rw.replace_op(op, &[value]);
            }
            Ok(())
        })
    },
};

/// An upper bound is open.
fn bound(ir: &Ir, analysis: &mut Analysis, probe: ReifyBound, to_arguments: bool) -> Result<Term> {
    let value = probe.var(ir);
    let subject = probe.dim(ir).map_or(Quantity::Index(value), |dim| Quantity::Size(value, dim as usize));
    let rank = value.ty(ir).rank(ir) as i64;
    ensure!(probe.dim(ir).is_none_or(|dim| (0..rank).contains(&dim)), "needs a 'dim' below {rank}");
    let side = match probe.r#type(ir) {
        "LB" => Side::Lower,
        "UB" => Side::Upper,
        "EQ" => Side::Exact,
        other => bail!("needs the type \"LB\", \"UB\" or \"EQ\", found \"{other}\""),
    };
    if probe.scalable(ir) {
        return scalable_bound(ir, analysis, probe, subject, side)
            .map_or_else(|| bail!("has no such bound that can be proven"), Ok);
    }
    let is_argument = |quantity: Quantity| {
        quantity.value().argument_of(ir).and_then(|block| Function::of(ir, block.parent_op(ir)?)).is_some()
    };
    let found = match probe.constant(ir) {
        true => analysis.at(ir, probe.0).constant_bound(subject, side).map(Term::from),
        false => analysis.at(ir, probe.0).bound(subject, side, |quantity| {
            if to_arguments { is_argument(quantity) } else { quantity.value() != value }
        }),
    };
    found.map_or_else(
        || bail!("has no such bound that can be proven"),
        |term| Ok(term.plus(i64::from(side == Side::Upper))),
    )
}

/// A closed bound in terms of `vector.vscale`, where that is at least as tight as a constant for each allowed scale.
fn scalable_bound(ir: &Ir, analysis: &mut Analysis, probe: ReifyBound, subject: Quantity, side: Side) -> Option<Term> {
    let constant = analysis.constant_bound(ir, subject, side);
    let is_scale = |quantity: Quantity| quantity.value().defined_by::<purlin_vector::VScale>(ir).is_some();
    let Some(mut scaled) = analysis.bound(ir, subject, side, is_scale) else { return constant.map(Term::from) };
    // Every `vector.vscale` has the same value.
    scaled.expr = scaled.expr.substitute(|_| AffineExpr::symbol(0));
    scaled.inputs.truncate(1);
    // Of the terms of a minimum, the constant one wins above, though a multiple of the scale may be less.
    if let (Some(limit), Side::Upper) = (scaled.expr.as_const(), side) {
        let scales = probe.0.ancestors(ir).find(|op| op.has(ir, purlin_ir::Traits::ISOLATED))?.walk(ir);
        let inputs: Vec<Quantity> = scales
            .filter(|op| op.is::<purlin_vector::VScale>(ir))
            .map(|op| Quantity::Index(op.result(ir, 0)))
            .collect();
        let multiples =
            (1..=(limit / probe.vscale_max(ir)?.max(1)).min(64)).map(|factor| AffineExpr::symbol(0) * factor);
        let mut terms = multiples
            .flat_map(|expr| inputs.iter().map(move |&scale| Term { expr: expr.clone(), inputs: vec![scale] }));
        scaled = terms.find(|term| analysis.proves(ir, subject, Comparison::Le, term.clone())).unwrap_or(scaled);
    }
    let at = |scale: i64| scaled.expr.evaluate_with(&mut |_| Some(scale));
    let ends = [at(probe.vscale_min(ir)?)?, at(probe.vscale_max(ir)?)?];
    let is_looser =
        |constant: &i64| ends.iter().any(|end| if side == Side::Lower { end < constant } else { end > constant });
    Some(constant.filter(is_looser).or((ends[0] == ends[1]).then_some(ends[0])).map_or(scaled, Term::from))
}

fn report_comparison(rw: &mut Rewriter, analysis: &mut Analysis, probe: Compare) -> Result {
    let plain = AffineMap::symbol_identity();
    let (left, right, operands) =
        (probe.lhs_map(rw).unwrap_or(&plain), probe.rhs_map(rw).unwrap_or(&plain), probe.var_operands(rw));
    let is_complete =
        left.num_inputs() + right.num_inputs() == operands.len() && left.num_results() == 1 && right.num_results() == 1;
    ensure!(is_complete, "needs maps with one result, and an operand for each of their inputs");
    let (lhs, rhs) =
        (Term::of_map(left, 0, &operands[..left.num_inputs()]), Term::of_map(right, 0, &operands[left.num_inputs()..]));
    let comparisons = [
        ("LT", Comparison::Lt),
        ("LE", Comparison::Le),
        ("EQ", Comparison::Eq),
        ("GE", Comparison::Ge),
        ("GT", Comparison::Gt),
    ];
    let Some(&(_, comparison)) = comparisons.iter().find(|(name, _)| *name == probe.cmp(rw)) else {
        bail!("needs one of \"LT\", \"LE\", \"EQ\", \"GE\" and \"GT\" as its 'cmp'");
    };
    let words = if probe.compose(rw) { ["different", "equal"] } else { ["false", "true"] };
    let location = probe.0.location(rw);
    let answer = analysis
        .at(rw, probe.0)
        .compare(lhs, comparison, rhs)
        .map(|holds| Diagnostic::new(Severity::Remark, location, words[usize::from(holds)]));
    rw.report(answer.unwrap_or_else(|| Diagnostic::error(location, "unknown")));
    Ok(())
}
