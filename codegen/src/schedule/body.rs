//! A structured op's body for several iterations at once. A value that is the same in all of them stays a number.

use purlin_arith::{AddF, AddI, MulF};
use purlin_interfaces::Mixed;
use purlin_ir::{DYNAMIC, Ir, Mapping, Op, OpState, Rewriter, Traits, Type, Value, Values};
use purlin_linalg::{Index, Structured};
use purlin_vector::{Broadcast, CombiningKind, Extract, ExtractStridedSlice, FromElements, Step};

use crate::Target;

/// Which iterations a copy of the body stands for.
#[derive(Clone)]
pub(super) struct Iteration {
    /// Each dimension's counter, in the first lane.
    pub counters: Vec<Mixed>,
    /// The dimension that counts up along the lanes, and how many lanes there are.
    pub across: Option<(usize, i64)>,
}

/// Whether all values of the body can be lanes.
pub(super) fn has_lanes(ir: &Ir, op: Structured) -> bool {
    let is_number = |value: &Value| value.ty(ir).bit_width(ir).is_some_and(|width| width <= 64);
    let is_plain = |inner: Op| {
        inner.results(ir).iter().all(is_number)
            && inner.operands(ir).iter().all(|it| is_number(it) || it.ty(ir).is_memref(ir))
    };
    op.body(ir).arguments(ir).iter().all(is_number) && op.body(ir).ops(ir).all(is_plain)
}

/// Roughly the instructions of one iteration.
pub(super) fn weight(ir: &Ir, op: Structured) -> i64 {
    op.body(ir).ops(ir).map(|op| if op.dialect(ir) == "math" { 16 } else { 1 }).sum()
}

/// Several chunks a trip hide the latency of each, as long as they fit in the registers.
pub(super) fn lanes_per_trip(ir: &Ir, op: Structured, moving_operands: usize, target: Target) -> i64 {
    let results = || op.body(ir).ops(ir).flat_map(|op| op.results(ir));
    let types = || op.body(ir).arguments(ir).iter().chain(results()).map(|value| value.ty(ir));
    let (has_narrow_numbers, weight) =
        (types().any(|ty| ty.is_float(ir) && ty.bit_width(ir) < Some(32)), weight(ir, op));
    let lanes = i64::from(target.vector_bits / 32);
    if has_narrow_numbers {
        4
    } else if weight > 96 {
        lanes
    } else if weight > 12 || moving_operands > 3 || types().any(|ty| ty == Type::F64) || lanes > 4 {
        2 * lanes
    } else {
        4 * lanes
    }
}

/// The elements that an operand must have for threads to pay; `None` if they never do.
pub(super) fn least_shared_size(ir: &Ir, op: Structured) -> Option<i64> {
    /// The instructions on single numbers that take as long as waking a thread a few times.
    const SHARED_WORK: i64 = 1 << 19;
    let (extents, written) = (op.static_extents(ir), op.map(ir, op.num_inputs(ir)).used_inputs());
    purlin_interfaces::require((0..extents.len()).any(|dim| written[dim] && extents[dim] != 1))?;
    let iterations = SHARED_WORK / (weight(ir, op) + op.0.operands(ir).len() as i64);
    if extents.contains(&DYNAMIC) {
        return Some(iterations);
    }
    (extents.iter().fold(1i64, |all, &extent| all.saturating_mul(extent)) >= iterations).then_some(0)
}

/// The product in a step of a sum of products, which need not be rounded by itself.
fn fusable_product(ir: &Ir, op: Structured, sum: Op) -> Option<(MulF, Value)> {
    let &[a, b] = sum.cast::<AddF>(ir)?.op().operands(ir) else { return None };
    let inits = &op.body(ir).arguments(ir)[op.num_inputs(ir)..];
    let (so_far, term) = if inits.contains(&a) { (a, b) } else { (b, a) };
    let is_reduced = op.map(ir, op.num_inputs(ir)).used_inputs().contains(&false);
    let is_step = is_reduced && inits.contains(&so_far) && [Type::F32, Type::F64].contains(&term.ty(ir));
    Some((term.defined_by::<MulF>(ir).filter(|product| is_step && product.op().parent_op(ir) == Some(op.0))?, so_far))
}

/// A number in every lane. A vector stays.
pub(super) fn spread(rw: &mut Rewriter, value: Value, lanes: i64) -> Value {
    let ty = value.ty(rw);
    if ty.is_vector(rw) { value } else { Broadcast::to(rw, Type::vector(rw, &[lanes], ty), value) }
}

/// A value in as many lanes as another.
pub(super) fn like(rw: &mut Rewriter, value: Value, other: Value) -> Value {
    if value.ty(rw) == other.ty(rw) { value } else { Broadcast::to(rw, other.ty(rw), value) }
}

/// All lanes combined: by halves while those are whole chunks, and then one by one.
pub(super) fn horizontal(rw: &mut Rewriter, kind: CombiningKind, mut vector: Value) -> Value {
    let mut lanes = vector.ty(rw).shape(rw)[0];
    while lanes % 8 == 0 {
        lanes /= 2;
        let [low, high] = [0, lanes].map(|start| ExtractStridedSlice::of(rw, vector, &[start], &[lanes]));
        vector = kind.build(rw, low, high);
    }
    let elements: Values = (0..lanes).map(|lane| Extract::of(rw, vector, &[lane])).collect();
    elements.into_iter().reduce(|so_far, element| kind.build(rw, so_far, element)).expect("a vector has a lane")
}

/// Builds the body, and returns what it yields.
pub(super) fn build(
    rw: &mut Rewriter,
    op: Structured,
    at: &Iteration,
    inputs: &[Option<Value>],
    inits: &[Value],
    has_fma: bool,
) -> Values {
    let (body, mut mapping) = (op.body(rw), Mapping::default());
    for (&argument, value) in
        body.arguments(rw).iter().zip(inputs.iter().copied().chain(inits.iter().copied().map(Some)))
    {
        mapping.insert(argument, value.unwrap_or(argument));
    }
    for inner in body.ops(rw).filter(|inner| inner.next(rw).is_some()).collect::<Vec<_>>() {
        rw.location = inner.location(rw);
        if let Some((product, so_far)) = fusable_product(rw, op, inner).filter(|_| has_fma) {
            let terms = mapping.values(&[product.lhs(rw), product.rhs(rw), so_far]);
            let widest = terms.iter().copied().find(|term| term.ty(rw).is_vector(rw)).unwrap_or(terms[0]);
            let [a, b, c] = [0, 1, 2].map(|position| like(rw, terms[position], widest));
            mapping.insert(inner.result(rw, 0), purlin_math::Fma::build(rw, a, b, c).0.result(rw, 0));
            continue;
        }
        let operands = mapping.values(inner.operands(rw));
        let varies = operands.iter().any(|operand| operand.ty(rw).is_vector(rw));
        let results = match (inner.cast::<Index>(rw), at.across) {
            (Some(index), _) => Values::from_elem(counter(rw, at, index.dim(rw) as usize), 1),
            (None, Some(across)) if varies => across_lanes(rw, inner, &operands, at, across),
            _ => copy_with(rw, inner, &operands, None),
        };
        mapping.insert_all(inner.results(rw), &results);
    }
    mapping.values(op.yielded(rw))
}

fn counter(rw: &mut Rewriter, at: &Iteration, dim: usize) -> Value {
    let first = at.counters[dim].materialize(rw);
    let Some((_, lanes)) = at.across.filter(|across| across.0 == dim) else { return first };
    let first = spread(rw, first, lanes);
    let steps = Step::build(rw, first.ty(rw)).result(rw);
    AddI::build(rw, first, steps).result(rw)
}

fn copy_with(rw: &mut Rewriter, op: Op, operands: &[Value], lanes: Option<i64>) -> Values {
    let mut state = OpState::like(rw, op);
    state.operands = operands.into();
    state.result_types =
        op.result_types(rw).iter().map(|&ty| lanes.map_or(ty, |lanes| Type::vector(rw, &[lanes], ty))).collect();
    let copy = rw.create(state);
    Values::from_slice(copy.results(rw))
}

fn across_lanes(rw: &mut Rewriter, op: Op, operands: &[Value], at: &Iteration, (dim, lanes): (usize, i64)) -> Values {
    if op.has(rw, Traits::ELEMENTWISE) {
        let operands: Values = operands.iter().map(|&operand| spread(rw, operand, lanes)).collect();
        return copy_with(rw, op, &operands, Some(lanes));
    }
    if op.is::<purlin_cf::Assert>(rw) {
        let all = horizontal(rw, CombiningKind::And, operands[0]);
        return copy_with(rw, op, &[all], None);
    }
    if is_row_load(rw, op, operands, dim) {
        let mut indices = Values::from_slice(&operands[1..operands.len() - 1]);
        indices.push(at.counters[dim].materialize(rw));
        let ty = Type::vector(rw, &[lanes], op.result(rw, 0).ty(rw));
        return Values::from_elem(purlin_vector::Load::build(rw, ty, operands[0], &indices).result(rw), 1);
    }
    let mut copies = Vec::new();
    for lane in 0..lanes {
        let own =
            |&operand: &Value| if operand.ty(rw).is_vector(rw) { Extract::of(rw, operand, &[lane]) } else { operand };
        let operands: Values = operands.iter().map(own).collect();
        copies.push(copy_with(rw, op, &operands, None));
    }
    let types = op.result_types(rw);
    let joined = |(position, ty): (usize, Type)| {
        let elements: Values = copies.iter().map(|results| results[position]).collect();
        FromElements::build(rw, Type::vector(rw, &[lanes], ty), &elements).result(rw)
    };
    types.into_iter().enumerate().map(joined).collect()
}

/// Whether an op looks up a row of a table, as an embedding does: only its last index moves, and by one.
fn is_row_load(ir: &Ir, op: Op, operands: &[Value], dim: usize) -> bool {
    let Some(load) = op.cast::<purlin_memref::Load>(ir) else { return false };
    let last = load.indices(ir).last().and_then(|index| index.defined_by::<Index>(ir));
    last.is_some_and(|index| index.dim(ir) as usize == dim)
        && operands[..operands.len() - 1].iter().all(|operand| !operand.ty(ir).is_vector(ir))
        && load.memref(ir).ty(ir).strides_and_offset(ir).is_some_and(|(strides, _)| strides.last() == Some(&1))
}
