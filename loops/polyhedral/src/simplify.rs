//! `--affine-simplify-structures`.

use purlin_ir::affine::{AffineExpr, Constraint, FlatExpr, Flattener, IntegerSet};
use purlin_ir::pass::{PassDef, from_local_fn};
use purlin_ir::{Attr, Op, Rewriter};
use purlin_passes::PatternSet;
use purlin_presburger::{Budget, System, Var};

use crate::linear_form;
use purlin_affine::{Apply, For, If};

pub(crate) static PASS: PassDef = PassDef {
    name: "affine-simplify-structures",
    summary: "Simplify affine maps and sets, and the ops that hold them",
    anchor: Some("func.func"),
    options: &[],
    build: |ctx, _| {
        let mut patterns = PatternSet::default();
        patterns.add(ctx, purlin_affine::simplify_map);
        patterns.add(ctx, purlin_affine::inline_decided_branch);
        patterns.add(ctx, purlin_affine::remove_empty_else);
        from_local_fn(move |rw, root| {
            let mut ops: Vec<Op> = root.walk_post_order(rw).collect();
            ops.iter().for_each(|&op| simplify_attributes(rw, op));
            // Loops go first, so that one whose body then becomes empty stays, as in MLIR.
            let loops: Vec<Op> = ops.extract_if(.., |op| op.is::<For>(rw)).collect();
            purlin_passes::apply_patterns_to(rw, &loops, &patterns)?;
            ops.retain(|op| !op.is_erased(rw) && (op.is::<If>(rw) || op.is::<Apply>(rw)));
            purlin_passes::apply_patterns_to(rw, &ops, &patterns)
        })
    },
};

fn simplify_attributes(rw: &mut Rewriter, op: Op) {
    for (name, old) in op.attrs(rw) {
        let map = old.as_map(rw).map(|map| Attr::map(rw, map.simplify()));
        let new = map.or_else(|| Some(Attr::set(rw, simplify_set(old.as_set(rw)?))));
        if let Some(new) = new.filter(|&new| new != old) {
            let name = name.as_str(rw).to_owned();
            rw.set_attr(op, &name, new);
        }
    }
}

/// The canonical empty set if `set` has no points, and otherwise its equalities and then its inequalities, in lowest
/// terms and without those that a parallel one implies.
fn simplify_set(set: &IntegerSet) -> IntegerSet {
    let (dims, symbols) = (set.num_dims(), set.num_symbols());
    let mut system = System::new(set.num_inputs());
    for Constraint { expr, is_equality } in set.constraints() {
        let form = linear_form(&mut system, expr, &mut |_, input| Var(input.operand_index(dims)).into());
        if *is_equality { system.add_equality(form) } else { system.add_inequality(form) }
    }
    if system.is_empty(&mut Budget::default()) == Ok(true) {
        return IntegerSet::empty(dims, symbols);
    }
    let mut flattener = Flattener::new(dims, symbols);
    let mut rows: Vec<(FlatExpr, bool)> = Vec::new();
    for &Constraint { ref expr, is_equality } in set.constraints() {
        let Some(mut row) = flattener.flatten(expr) else { return set.clone() };
        let terms: AffineExpr = row.terms.iter().map(|&(column, factor)| AffineExpr::dim(column) * factor).sum();
        let Ok(common @ 1..) = i64::try_from(terms.largest_known_divisor()) else { continue };
        row.terms.iter_mut().for_each(|term| term.1 /= common);
        row.constant = row.constant.div_euclid(common);
        let mut inequalities = rows.iter_mut().filter(|(_, is_other_equality)| !is_equality && !is_other_equality);
        match inequalities.find(|(known, _)| known.terms == row.terms) {
            Some((known, _)) => known.constant = known.constant.min(row.constant),
            None => rows.push((row, is_equality)),
        }
    }
    rows.sort_by_key(|(_, is_equality)| !is_equality);
    let constraint = |(row, is_equality)| Constraint { expr: flattener.rebuild(&row), is_equality };
    IntegerSet::new(dims, symbols, rows.into_iter().map(constraint))
}
