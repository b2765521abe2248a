//! Finds the named op that a `linalg.generic` spells out.

use purlin_interfaces::{MixedList, require};
use purlin_ir::affine::AffineMap;
use purlin_ir::number::ApInt;
use purlin_ir::{Attr, Ir, Op, OpDef, Rewriter, Traits, Type, Value, Values};
use purlin_linalg::{Broadcast, CopyElements, Fill, Generic, IteratorKind, Structured, Transpose, build_named};
use purlin_tensor::Empty;

use crate::nest::{Nest, payload};

/// The named ops that are tried, each with the op that its body ends in, or else any.
const CANDIDATES: &[(&str, &str)] = &[
    ("linalg.exp", "math.exp"),
    ("linalg.add", "arith.add"),
    ("linalg.sub", "arith.sub"),
    ("linalg.mul", "arith.mul"),
    ("linalg.div", "arith.div"),
    ("linalg.matmul", "arith.add"),
    ("linalg.batch_matmul", "arith.add"),
];

/// Replaces a generic op by the named op with the same loops, maps and body, if there is one.
pub fn specialize(rw: &mut Rewriter, op: Generic) -> Option<Structured> {
    let op = Structured(op.0);
    let [init] = *op.inits(rw) else { return None };
    rw.before(op.0);
    let Some(last) = payload(rw, op).last() else { return specialize_move(rw, op, init) };
    let last = last.name(rw).to_owned();
    let inputs = Values::from_slice(op.inputs(rw));
    require(inputs.len() == if last.starts_with("math") { 1 } else { 2 })?;
    if op.map(rw, 0).results().iter().any(|index| index.as_binary().is_some()) {
        return specialize_windowed(rw, op, &inputs);
    }
    let swapped: Values = inputs.iter().rev().copied().collect();
    let names = CANDIDATES.iter().filter(|(_, ending)| last.starts_with(ending));
    let defs: Vec<_> = names.filter_map(|(name, _)| rw.op_defs().find(|def| def.name == *name)).collect();
    let plain =
        defs.iter().find_map(|def| [&inputs, &swapped].iter().find_map(|inputs| try_named(rw, op, def, inputs, &[])));
    plain.or_else(|| {
        // A product of matrices can take them transposed.
        require(op.maps(rw).iter().all(|map| map.num_results() + 1 == map.num_dims()))?;
        let maps = [("indexing_maps", op.0.attr(rw, "indexing_maps")?)];
        defs.iter().filter(|def| def.name.ends_with("matmul")).find_map(|def| try_named(rw, op, def, &inputs, &maps))
    })
}

/// An op that slides windows over its first input may be a convolution or a pooling.
fn specialize_windowed(rw: &mut Rewriter, op: Structured, inputs: &[Value]) -> Option<Structured> {
    let iterators = op.iterators(rw);
    // In each window, a stride multiplies the parallel loop, and a dilation the reduction.
    let factors = |kind: IteratorKind| {
        let one_step: Vec<i64> = iterators.iter().map(|&own| i64::from(own == kind)).collect();
        let windows = op.map(rw, 0).results().iter().filter(|index| index.as_binary().is_some());
        let factors: Vec<i64> = windows.map(|index| index.evaluate(&one_step, &[])).collect::<Option<_>>()?;
        let ty = Type::tensor(rw, &[factors.len() as i64], Type::I64);
        Some(Attr::dense_from_scalars(rw, ty, factors.into_iter().map(|it| ApInt::from_u64(64, it as u64).into())))
    };
    let steps = [("strides", factors(IteratorKind::Parallel)?), ("dilations", factors(IteratorKind::Reduction)?)];
    let is_windowed =
        |def: &&OpDef| def.name.starts_with("linalg.") && (def.name.contains("conv_") || def.name.contains("pooling_"));
    let defs: Vec<_> = rw.op_defs().filter(is_windowed).collect();
    defs.into_iter().find_map(|def| {
        let has_steps = def.signature.properties.iter().any(|property| property.name == "strides");
        try_named(rw, op, def, inputs, if has_steps { &steps } else { &[] })
    })
}

/// An op whose body only yields an input is a fill, a copy, a transposition or a broadcast.
fn specialize_move(rw: &mut Rewriter, op: Structured, init: Value) -> Option<Structured> {
    if let ([], &[value]) = (op.inputs(rw), op.yielded(rw)) {
        require(op.is_all_parallel(rw) && op.map(rw, 0).is_permutation() && !value.is_defined_inside(rw, op.0))?;
        let fill = build_named(rw, Fill::DEF, &[value], init, &[]).ok()?;
        return keep_if(rw, op, fill, purlin_ir::verify(rw, fill.0).is_ok());
    }
    let [input] = *op.inputs(rw) else { return None };
    let to_loops = Some(op.map(rw, 1)).filter(|map| map.is_permutation())?.inverse_permutation()?;
    let read = op.map(rw, 0).compose(&to_loops);
    let dims = read.dim_positions()?;
    require(op.yielded(rw) == [op.body(rw).argument(rw, 0)] && op.is_all_parallel(rw))?;
    let rank = init.ty(rw).rank(rw);
    let list =
        |numbers: Vec<i64>| <purlin_ir::property::I64Array as purlin_ir::property::Property>::write(rw, &numbers);
    let (def, property) = if !input.ty(rw).is_shaped(rw) {
        (Fill::DEF, None)
    } else if read.is_identity() {
        (CopyElements::DEF, None)
    } else if read.is_permutation() {
        let sources = (0..rank).filter_map(|dim| read.result_of_dim(dim)).map(|source| source as i64);
        (Transpose::DEF, Some(("permutation", list(sources.collect()))))
    } else {
        require(dims.is_sorted_by(|a, b| a < b))?;
        let added = (0..rank).filter(|dim| !dims.contains(dim)).map(|dim| dim as i64);
        (Broadcast::DEF, Some(("dimensions", list(added.collect()))))
    };
    let named = build_named(rw, def, &[input], init, property.as_slice()).ok()?;
    keep_if(rw, op, named, purlin_ir::verify(rw, named.0).is_ok())
}

fn try_named(
    rw: &mut Rewriter,
    op: Structured,
    def: &'static OpDef,
    inputs: &[Value],
    properties: &[(&str, Attr)],
) -> Option<Structured> {
    let named = build_named(rw, def, inputs, op.inits(rw)[0], properties).ok()?;
    let is_same = purlin_ir::verify(rw, named.0).is_ok() && computes_the_same(rw, op, named);
    keep_if(rw, op, named, is_same)
}

fn keep_if(rw: &mut Rewriter, old: Structured, named: Structured, is_right: bool) -> Option<Structured> {
    if is_right {
        rw.replace_op_with(old.0, named.0);
    } else {
        rw.erase_op(named.0);
    }
    is_right.then_some(named)
}

fn computes_the_same(ir: &Ir, a: Structured, b: Structured) -> bool {
    a.iterators(ir) == b.iterators(ir)
        && a.maps(ir).last() == b.maps(ir).last()
        // The window of a pooling gives extents, though the body does not read it.
        && b.maps(ir).iter().all(|map| a.maps(ir).contains(map))
        && payload(ir, a).count() == payload(ir, b).count()
        && are_equal(ir, [a, b], [a.yielded(ir)[0], b.yielded(ir)[0]])
}

/// Whether a value of each body is the same expression of the same elements. The named body is small.
fn are_equal(ir: &Ir, ops: [Structured; 2], values: [Value; 2]) -> bool {
    let element = |side: usize| {
        let (op, position) = (ops[side], values[side].position(ir));
        let is_init = position >= op.num_inputs(ir);
        (values[side].argument_of(ir) == Some(op.body(ir)))
            .then(|| (op.0.operand(ir, position), op.map(ir, position), is_init))
    };
    let [Some(a), Some(b)]: [Option<Op>; 2] = values.map(|value| value.defining_op(ir)) else {
        return element(0).is_some() && element(0) == element(1);
    };
    let in_order = |order: &mut dyn Iterator<Item = &Value>| {
        a.operands(ir).iter().zip(order).all(|(&left, &right)| are_equal(ir, ops, [left, right]))
    };
    a.def(ir) == b.def(ir)
        && a.properties(ir) == b.properties(ir)
        && a.result_types(ir) == b.result_types(ir)
        && (in_order(&mut b.operands(ir).iter())
            || a.has(ir, Traits::COMMUTATIVE) && in_order(&mut b.operands(ir).iter().rev()))
}

/// Gives each input of an elementwise op the shape of its result, by a transposition and a broadcast.
pub(crate) fn unfold_maps(rw: &mut Rewriter, op: Generic) -> Option<Generic> {
    let op = Structured(op.0);
    let is_static = |operand: &Value| operand.ty(rw).is_tensor(rw) && operand.ty(rw).has_static_shape(rw);
    require(op.0.operands(rw).iter().all(is_static) && op.is_all_parallel(rw) && op.num_inputs(rw) > 1)?;
    let mut nest = Nest::of(rw, op);
    require(nest.inits.iter().all(|init| init.map.is_identity()))?;
    require(nest.inputs.iter().all(|input| input.map.is_projected_permutation(false)))?;
    require(nest.inputs.iter().any(|input| !input.map.is_identity()))?;
    let extents = op.static_extents(rw);
    rw.before(op.0);
    for input in &mut nest.inputs {
        let mut loops = input.map.dim_positions()?;
        let unsorted = loops.clone();
        loops.sort_unstable();
        if loops != unsorted {
            let read =
                AffineMap::projection(loops.len(), unsorted.iter().filter_map(|dim| loops.binary_search(dim).ok()));
            input.value = moved(rw, input.value, read, loops.iter().map(|&dim| extents[dim]));
        }
        if loops.len() < extents.len() {
            input.value = moved(rw, input.value, AffineMap::projection(extents.len(), loops), extents.iter().copied());
        }
        input.map = AffineMap::identity(extents.len());
    }
    Some(Generic(nest.replace(rw).0))
}

/// Builds the named op that reads a tensor through a map, into one of this shape.
fn moved(rw: &mut Rewriter, tensor: Value, read: AffineMap, shape: impl Iterator<Item = i64>) -> Value {
    let sizes: MixedList = shape.map(Into::into).collect();
    let element = tensor.ty(rw).element(rw);
    let init = Empty::of(rw, &sizes, element);
    let maps = vec![read, AffineMap::identity(sizes.len())];
    let generic = Generic::of(rw, &[tensor], &[init], maps, vec![IteratorKind::Parallel; sizes.len()]);
    rw.build_block(generic.body(rw), &[element; 2], |rw, elements| _ = purlin_linalg::Yield::build(rw, &elements[..1]));
    let point = rw.point;
    let named = specialize(rw, generic).map_or(generic.0, |named| named.0);
    rw.point = point;
    named.result(rw, 0)
}
