//! A structured op's body for several iterations at once. A value that is the same in all of them stays a number.

use purlin_arith::AddI;
use purlin_interfaces::Mixed;
use purlin_ir::{Ir, Mapping, Op, OpState, Rewriter, Traits, Type, Value, Values};
use purlin_linalg::{Index, Structured};
use purlin_vector::{Broadcast, CombiningKind, Extract, ExtractStridedSlice, FromElements, Step};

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

/// Several chunks a trip hide the latency of each, as long as they fit in the registers.
pub(super) fn lanes_per_trip(ir: &Ir, op: Structured, moving_operands: usize) -> i64 {
    let ops = || op.body(ir).ops(ir);
    let types =
        || op.body(ir).arguments(ir).iter().chain(ops().flat_map(|op| op.results(ir))).map(|value| value.ty(ir));
    let has_narrow_numbers = types().any(|ty| !matches!(ty.bit_width(ir), Some(1 | 32 | 64)));
    let weight: usize = ops().map(|op| if op.dialect(ir) == "math" { 16 } else { 1 }).sum();
    if has_narrow_numbers || weight > 96 {
        4
    } else if weight > 12 || moving_operands > 3 || types().any(|ty| ty == Type::F64) {
        8
    } else {
        16
    }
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
) -> Values {
    let (body, mut mapping) = (op.body(rw), Mapping::default());
    for (&argument, value) in
        body.arguments(rw).iter().zip(inputs.iter().copied().chain(inits.iter().copied().map(Some)))
    {
        mapping.insert(argument, value.unwrap_or(argument));
    }
    for inner in body.ops(rw).filter(|inner| inner.next(rw).is_some()).collect::<Vec<_>>() {
        rw.location = inner.location(rw);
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
