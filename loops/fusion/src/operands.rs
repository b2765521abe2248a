//! Rewrites that take operands off a `linalg.generic`.

use purlin_interfaces::{index_constant, is_effect_free, require, sizes_of};
use purlin_ir::{Attr, Context, Ir, Rewriter, Value, Values};
use purlin_linalg::{Fill, Generic, Structured};
use purlin_passes::PatternSet;
use purlin_tensor::{Cast, Empty, Extract};

use crate::nest::{Nest, bound_all_loops};

/// Adds the patterns that remove repeated and unread inputs, and results that nothing needs.
pub fn add_unused_operand_removal(patterns: &mut PatternSet, ctx: &Context) {
    patterns.add(ctx, drop_needless_inputs);
    patterns.add(ctx, drop_unused_results);
}

/// Adds the pattern that reads an input of which all iterations see one element inside the body.
pub fn add_scalar_inlining(patterns: &mut PatternSet, ctx: &Context) {
    patterns.add(ctx, inline_scalar_inputs);
}

pub(crate) fn drop_needless_inputs(rw: &mut Rewriter, op: Generic) -> Option<()> {
    let view = Structured(op.0);
    let inputs = view.inputs(rw);
    let is_suspect = |at: usize| !view.reads_operand(rw, at) || inputs[..at].contains(&inputs[at]);
    require(!view.is_on_buffers(rw) && (0..inputs.len()).any(is_suspect))?;
    let mut nest = Nest::of(rw, view);
    for (position, input) in nest.inputs.iter().enumerate() {
        let mut earlier = nest.inputs[..position].iter();
        if let Some(same) = earlier.find(|other| other.value == input.value && other.map == input.map) {
            rw.replace_all_uses(input.argument, same.argument);
        }
    }
    require(nest.drop_unread_inputs(rw))?;
    nest.replace(rw);
    Some(())
}

/// The ops of a body that depend on the init of one result, last first, if no other result needs them.
fn private_to_result(ir: &Ir, op: Structured, result: usize) -> Option<Vec<purlin_ir::Op>> {
    let mut tainted = rustc_hash::FxHashSet::from_iter([op.body(ir).argument(ir, op.num_inputs(ir) + result)]);
    let mut ops = Vec::new();
    for scalar in crate::nest::payload(ir, op) {
        if scalar.walk(ir).flat_map(|nested| nested.operands(ir)).any(|operand| tainted.contains(operand)) {
            require(is_effect_free(ir, scalar))?;
            tainted.extend(scalar.results(ir));
            ops.push(scalar);
        }
    }
    ops.reverse();
    let mut others = op.yielded(ir).iter().enumerate().filter(|(position, _)| *position != result);
    others.all(|(_, value)| !tainted.contains(value)).then_some(ops)
}

fn drop_unused_results(rw: &mut Rewriter, op: Generic) -> Option<()> {
    let view = Structured(op.0);
    require(op.0.results(rw).len() > 1 && !view.is_on_buffers(rw))?;
    let is_unused = |&at: &usize| op.0.result(rw, at).is_unused(rw);
    let (dead, dead_ops) =
        (0..op.0.results(rw).len()).filter(is_unused).find_map(|at| Some((at, private_to_result(rw, view, at)?)))?;
    let mut nest = Nest::of(rw, view);
    nest.inits.remove(dead);
    require(bound_all_loops(nest.operands().map(|operand| &operand.map), nest.iterators.len()))?;
    let mut yielded = Values::from_slice(view.yielded(rw));
    yielded.remove(dead);
    rw.set_operands(view.body(rw).last_op(rw)?, &yielded);
    dead_ops.into_iter().for_each(|scalar| rw.erase_op(scalar));
    let mut results = Values::from_slice(nest.build(rw).0.results(rw));
    results.insert(dead, view.inits(rw)[dead]);
    rw.replace_op(op.0, &results);
    Some(())
}

fn inline_scalar_inputs(rw: &mut Rewriter, op: Generic) -> Option<()> {
    require(!Structured(op.0).is_on_buffers(rw))?;
    let mut nest = Nest::of(rw, Structured(op.0));
    let is_scalar = |input: &mut crate::nest::Operand| input.map.results().iter().all(|at| at.as_const().is_some());
    let scalars: Vec<_> = nest.inputs.extract_if(.., is_scalar).collect();
    require(!scalars.is_empty())?;
    for scalar in scalars {
        rw.at_start(nest.body(rw));
        let mut element = scalar.value;
        if element.ty(rw).is_tensor(rw) {
            let subscripts = scalar.map.results().iter().filter_map(|subscript| subscript.as_const());
            let indices: Values = subscripts.map(|index| index_constant(rw, index)).collect();
            element = Extract::build(rw, element, &indices).result(rw);
        }
        rw.replace_all_uses(scalar.argument, element);
    }
    nest.replace(rw);
    Some(())
}

/// What all elements of a tensor are.
enum Uniform {
    Value(Value),
    Constant(Attr),
}

fn uniform_element(ir: &Ir, tensor: Value) -> Option<Uniform> {
    let element = tensor.ty(ir).element(ir);
    if let Some(value) = Fill::value_of(ir, tensor) {
        return Some(Uniform::Value(value));
    }
    if let Some(splat) = tensor.defined_by::<purlin_tensor::Splat>(ir) {
        return Some(Uniform::Value(splat.0.operand(ir, 0)));
    }
    require(!tensor.ty(ir).is_vector(ir) && (element.is_float(ir) || element.is_signless_int(ir)))?;
    Some(Uniform::Constant(Attr::scalar(ir, element, tensor.constant(ir)?.as_scalar_or_splat(ir)?)))
}

/// The element of an input that the body reads, if all are the same. A constant that has to stay for its size is as
/// good as its element.
fn uniform_input(ir: &Ir, op: Structured, position: usize) -> Option<Uniform> {
    let uniform = uniform_element(ir, op.0.operand(ir, position)).filter(|_| op.reads_operand(ir, position))?;
    let mut others = op.maps(ir);
    others.remove(position);
    (matches!(uniform, Uniform::Value(_)) || bound_all_loops(others.into_iter(), op.num_loops(ir))).then_some(uniform)
}

/// Lets the body use the scalar that an input is filled with. The input stays only if a loop needs its size.
pub(crate) fn inline_uniform_inputs(rw: &mut Rewriter, op: Structured) -> Option<()> {
    require(!op.is_on_buffers(rw) && (0..op.num_inputs(rw)).any(|at| uniform_input(rw, op, at).is_some()))?;
    let mut nest = Nest::of(rw, op);
    rw.before(op.0);
    for (position, input) in nest.inputs.iter().enumerate() {
        let scalar = match uniform_input(rw, op, position) {
            Some(Uniform::Value(value)) => value,
            Some(Uniform::Constant(attr)) => purlin_arith::Constant::of(rw, attr),
            None => continue,
        };
        rw.replace_all_uses(input.argument, scalar);
    }
    nest.drop_unread_inputs(rw);
    nest.replace(rw);
    Some(())
}

/// Builds a `tensor.empty` of the type and the sizes of a tensor.
pub(crate) fn empty_like(rw: &mut Rewriter, tensor: Value) -> Value {
    let ty = tensor.ty(rw);
    let sizes = sizes_of(rw, tensor);
    let open: Vec<usize> = ty.dynamic_dims(rw).collect();
    let dynamic: Values = open.into_iter().map(|dim| sizes[dim].materialize(rw)).collect();
    Empty::build(rw, ty, &dynamic).result(rw)
}

/// Whether the op overwrites every element of the init at `position` without reading one.
pub(crate) fn ignores_init(ir: &Ir, op: Structured, position: usize) -> bool {
    let map = op.map(ir, position);
    // With a loop that the map leaves out and that runs no iteration, the init would stay as it is.
    let others_run = || {
        let extents = op.static_extents(ir);
        (0..extents.len()).all(|dim| map.result_of_dim(dim).is_some() || extents[dim] > 0)
    };
    let is_covered =
        |(subscript, &size): (&purlin_ir::affine::AffineExpr, &i64)| subscript.as_dim().is_some() || size == 1;
    !op.reads_operand(ir, position)
        && map.is_projected_permutation(true)
        && map.results().iter().zip(op.0.operand(ir, position).ty(ir).shape(ir)).all(is_covered)
        && (map.is_permutation() || others_run())
}

/// Starts each result that `is_chosen` picks, and whose init does not matter, from a `tensor.empty`. Its old init may
/// then be fused away.
pub(crate) fn detach_inits(rw: &mut Rewriter, op: Structured, is_chosen: impl Fn(&Ir, Value) -> bool) -> Option<()> {
    require(!op.is_on_buffers(rw))?;
    let is_attached = |&position: &usize| {
        let init = op.0.operand(rw, position);
        let source = init.defined_by::<Cast>(rw).map_or(init, |cast| cast.source(rw));
        source.defined_by::<Empty>(rw).is_none() && is_chosen(rw, init) && ignores_init(rw, op, position)
    };
    let attached: Vec<usize> = (op.num_inputs(rw)..op.0.operands(rw).len()).filter(is_attached).collect();
    require(!attached.is_empty())?;
    rw.before(op.0);
    for position in attached {
        let empty = empty_like(rw, op.0.operand(rw, position));
        rw.set_operand(op.0, position, empty);
    }
    Some(())
}

/// Makes an input of each init that an elementwise op reads, so that its producer can be fused.
pub(crate) fn move_read_inits_to_inputs(rw: &mut Rewriter, op: Generic) -> Option<()> {
    let view = Structured(op.0);
    require(!view.is_on_buffers(rw) && view.is_all_parallel(rw) && is_effect_free(rw, op.0))?;
    let is_read = |at: usize| view.reads_operand(rw, at) && view.map(rw, at).is_permutation();
    require((view.num_inputs(rw)..op.0.operands(rw).len()).any(is_read))?;
    let mut nest = Nest::of(rw, view);
    rw.before(op.0);
    for position in 0..nest.inits.len() {
        let init = nest.inits[position].clone();
        if !init.argument.is_unused(rw) && init.map.is_permutation() {
            nest.inits[position].value = empty_like(rw, init.value);
            nest.inits[position].argument = rw.add_argument(nest.body(rw), init.argument.ty(rw));
            nest.inputs.push(init);
        }
    }
    nest.replace(rw);
    Some(())
}
