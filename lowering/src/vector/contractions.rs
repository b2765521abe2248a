//! Contractions and outer products.
//!
//! A contraction keeps one or two of its loops in vector lanes, and unrolls the others.

use purlin_arith::{ExtF, ExtSI, SIToFP};
use purlin_interfaces::require;
use purlin_ir::{Ir, Rewriter, Shape, Type, Value};
use purlin_vector::*;

use super::{assemble, masked, replace, unrollable};

/// What a contraction is lowered to. One that does not have the loops for a form gets the nearest that it can.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ContractionForm {
    /// A `vector.outerproduct` for each step of the reductions.
    #[default]
    OuterProduct,
    /// A `vector.reduction` of products for each element of the result.
    Dot,
    /// Elementwise multiply-adds along the last dimension of the result.
    Elementwise,
}

/// The loops that stay in lanes: a contracted one, or some of the accumulator's in their order there.
fn choose_lanes(ir: &Ir, op: Contract, dims: &[Vec<usize>; 3], form: ContractionForm) -> Vec<usize> {
    let ([lhs, rhs, acc], extents) = (dims, op.extents(ir));
    let contracted = || (0..extents.len()).rfind(|dim| lhs.contains(dim) && rhs.contains(dim) && !acc.contains(dim));
    let is_scalable = |dim: &usize| extents[*dim].1;
    let wants_dot = form == ContractionForm::Dot && !acc.iter().any(is_scalable)
        || contracted().is_some_and(|dim| is_scalable(&dim));
    let Some(&last) = acc.iter().find(|dim| is_scalable(dim)).or(acc.last()).filter(|_| !wants_dot) else {
        return contracted().into_iter().collect();
    };
    let sides = |dim: &usize| (lhs.contains(dim), rhs.contains(dim));
    let is_opposite = |dim: &&usize| sides(dim) == (!sides(&last).0, !sides(&last).1);
    let other = acc.iter().rfind(is_opposite).filter(|_| form == ContractionForm::OuterProduct);
    // An outer product cannot have only its first operand scalable.
    other.copied().into_iter().chain([last]).collect()
}

/// A factor with the elements of the accumulator.
fn promoted(rw: &mut Rewriter, factor: Value, element: Type) -> Value {
    let (from, ty) = (factor.ty(rw).element(rw), factor.ty(rw).with_element(rw, element));
    match (from.is_float(rw), element.is_float(rw)) {
        _ if from == element => factor,
        (true, _) => ExtF::build(rw, ty, factor).result(rw),
        (false, true) => SIToFP::build(rw, ty, factor).result(rw),
        (false, false) => ExtSI::build(rw, ty, factor).result(rw),
    }
}

/// `kind(acc, lhs * rhs)` on vectors of one type. A sum of floats is fused.
fn multiply_add(
    rw: &mut Rewriter,
    kind: CombiningKind,
    [lhs, rhs]: [Value; 2],
    acc: Value,
    mask: Option<Value>,
) -> Value {
    let combined = if kind == CombiningKind::Add && acc.ty(rw).element(rw).is_float(rw) {
        Fma::build(rw, lhs, rhs, acc).result(rw)
    } else {
        let product = CombiningKind::Mul.build(rw, lhs, rhs);
        kind.build(rw, acc, product)
    };
    masked(rw, mask, combined, acc)
}

/// A value that some loops index, transposed so that the loops in `lanes` come last.
struct Laid {
    value: Value,
    /// The loops of its leading dimensions.
    outer: Vec<usize>,
    order: Shape,
}

impl Laid {
    fn new(rw: &mut Rewriter, value: Value, dims: &[usize], lanes: &[usize]) -> Self {
        let outer: Vec<usize> = dims.iter().copied().filter(|dim| !lanes.contains(dim)).collect();
        let position = |dim: &usize| dims.iter().position(|own| own == dim).map(|position| position as i64);
        let order: Shape = outer.iter().chain(lanes).filter_map(position).collect();
        Self { value: Transpose::of(rw, value, &order), outer, order }
    }

    /// Its lanes at one iteration of the unrolled loops.
    fn at(&self, rw: &mut Rewriter, iteration: &[i64]) -> Value {
        let position: Shape = self.outer.iter().map(|&dim| iteration[dim]).collect();
        if self.value.ty(rw).is_vector(rw) { Extract::of(rw, self.value, &position) } else { self.value }
    }
}

/// Lowers a `vector.contract`.
pub fn lower_contraction(rw: &mut Rewriter, op: Contract, form: ContractionForm) -> Option<()> {
    let (dims, extents, kind, ty) =
        ([0, 1, 2].map(|operand| op.dims(rw, operand)), op.extents(rw), op.kind(rw), op.acc(rw).ty(rw));
    let (from, element) = (op.lhs(rw).ty(rw).element(rw), ty.element(rw));
    kind.op_for(rw, element).and(CombiningKind::Mul.op_for(rw, from))?;
    let is_widened = from != Type::INDEX && element != Type::INDEX && from.bit_width(rw) < element.bit_width(rw);
    require(
        from == element
            || (from.is_int(rw) && element.is_float(rw))
            || is_widened && from.is_float(rw) == element.is_float(rw),
    )?;
    let lanes = choose_lanes(rw, op, &dims, form);
    let is_dot = !dims[2].contains(&lanes[0]);
    let places: Vec<usize> = dims[2].iter().copied().filter(|dim| !lanes.contains(dim)).collect();
    let steps: Vec<usize> = (0..extents.len()).filter(|dim| !lanes.contains(dim) && !places.contains(dim)).collect();
    let counts = unrollable(places.iter().chain(&steps).map(|&dim| extents[dim]))?;
    let (place_counts, step_counts) = counts.split_at(places.len());

    let MaybeMasked { root, mask } = MaybeMasked::enter(rw, op.0);
    let factors = [0, 1].map(|side| {
        let factor = promoted(rw, op.0.operand(rw, side), element);
        Laid::new(rw, factor, &dims[side], &lanes)
    });
    let acc = Laid::new(rw, op.acc(rw), &dims[2], &lanes);
    let mask = mask.map(|mask| Laid::new(rw, mask, &(0..extents.len()).collect::<Vec<_>>(), &lanes));
    let first_side = usize::from(!dims[0].contains(&lanes[0]));
    let tile = |rw: &mut Rewriter, place: &[i64]| {
        let mut iteration = vec![0; extents.len()];
        places.iter().zip(place).for_each(|(&dim, &at)| iteration[dim] = at);
        let mut total = acc.at(rw, &iteration);
        for step in indices_of(step_counts) {
            steps.iter().zip(step).for_each(|(&dim, at)| iteration[dim] = at);
            let [first, second] = [first_side, 1 - first_side].map(|side| factors[side].at(rw, &iteration));
            let mask = mask.as_ref().map(|mask| mask.at(rw, &iteration));
            let is_outer = form == ContractionForm::OuterProduct && (lanes.len() == 2 || !second.ty(rw).is_vector(rw));
            let new = if is_dot {
                let products = CombiningKind::Mul.build(rw, first, second);
                Reduction::build(rw, products, Some(total), kind).0
            } else if is_outer {
                let product = OuterProduct::build(rw, first, second, Some(total));
                product.set_kind(rw, kind);
                product.0
            } else {
                let second = Broadcast::to(rw, total.ty(rw), second);
                total = multiply_add(rw, kind, [first, second], total, mask);
                continue;
            };
            total = Mask::apply(rw, new, mask).result(rw, 0);
        }
        total
    };
    let result = assemble(rw, acc.value.ty(rw), place_counts, tile);
    let result = Transpose::of(rw, result, &inverse(&acc.order));
    replace(rw, root, &[result])
}

/// Lowers a `vector.outerproduct` to a multiply-add for each row.
pub fn lower_outer_product(rw: &mut Rewriter, op: OuterProduct) -> Option<()> {
    let (lhs, rhs, acc, kind, ty) = (op.lhs(rw), op.rhs(rw), op.acc(rw), op.kind(rw), op.result(rw).ty(rw));
    if acc.is_some() { kind } else { CombiningKind::Mul }.op_for(rw, ty.element(rw))?;
    let counts = super::row_counts(rw, ty)?;
    let MaybeMasked { root, mask } = MaybeMasked::enter(rw, op.0);
    let row_type = part_type(rw, ty, counts.len());
    let result = assemble(rw, ty, &counts, |rw, row| {
        let factors = [Extract::of(rw, lhs, row), rhs].map(|factor| Broadcast::to(rw, row_type, factor));
        let Some(acc) = acc else { return CombiningKind::Mul.build(rw, factors[0], factors[1]) };
        let (acc, mask) = (Extract::of(rw, acc, row), mask.map(|mask| Extract::of(rw, mask, row)));
        multiply_add(rw, kind, factors, acc, mask)
    });
    replace(rw, root, &[result])
}
