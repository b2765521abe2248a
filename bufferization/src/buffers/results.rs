//! Takes buffers out of functions' results.

use purlin_interfaces::{Call, CallGraph, CallNode, Function, Mixed, Side};
use purlin_ir::pass::PassOptions;
use purlin_ir::{Attr, Ir, Op, Result, Rewriter, Type, Use, Value, Values, Visibility};
use purlin_memref::{Alloc, Cast};
use rustc_hash::FxHashSet;

use super::escape::{EscapeAnalysis, may_run};
use crate::dealloc::{Unmanaged, deallocate_within};
use crate::emit;
use crate::explain::give_reason;
use crate::lifecycle::{is_allocated, stored_by};
use purlin_dataflow::ViewFlow;

/// The functions whose signature may change, callees first: they have a body, and all their calls are known.
fn changeable(ir: &Ir, root: Op, changes_public: bool) -> Vec<CallNode> {
    let is_free = |function: Function| {
        function.body(ir).is_some() && (changes_public || function.op().visibility(ir) != Visibility::Public)
    };
    if !Function::all_in(ir, root).into_iter().any(is_free) {
        return Vec::new();
    }
    let calls = ir.analysis::<CallGraph>(root);
    let nodes = calls.bottom_up().into_iter().flatten().filter_map(|function| calls.node(function));
    nodes.filter(|node| is_free(node.function) && !node.address_taken).cloned().collect()
}

fn call_argument(ir: &Ir, call: Op, argument: usize) -> Result<Value> {
    Ok(call.operand(ir, call.require::<dyn Call>(ir)?.arguments(ir, call).start + argument))
}

/// Removes results from a function and its returns, and from its calls, where nothing may use them any more.
fn remove_results(rw: &mut Rewriter, node: &CallNode, is_removed: impl Fn(usize) -> bool) {
    fn kept<T: Copy>(all: &[T], is_removed: &impl Fn(usize) -> bool) -> Vec<T> {
        all.iter().enumerate().filter(|(position, _)| !is_removed(*position)).map(|(_, item)| *item).collect()
    }
    node.function.set_entries(rw, Side::Results, &kept(&node.function.entries(rw, Side::Results), &is_removed));
    for exit in node.function.returns(rw).collect::<Vec<_>>() {
        rw.set_operands(exit, &kept(exit.operands(rw), &is_removed));
    }
    for &call in &node.calls {
        rw.erase_results(call, &is_removed);
        rw.set_attr(call, Side::Results.attrs_property(), None);
    }
}

/// The argument that every return gives, perhaps through casts, as a result.
fn returned_argument(ir: &Ir, function: Function, result: usize) -> Option<usize> {
    let uncast = |value: Value| {
        std::iter::successors(Some(value), |value| Some(value.defined_by::<Cast>(ir)?.source(ir))).last()
    };
    let mut returned = function.returns(ir).map(|exit| uncast(exit.operand(ir, result)));
    let first = returned.next()??;
    let is_argument = function.arguments(ir).get(first.position(ir)) == Some(&first) && first.ty(ir).is_memref(ir);
    (is_argument && returned.all(|other| other == Some(first))).then(|| first.position(ir))
}

/// Removes each result of a private function that is always one of its arguments.
pub(crate) fn drop_equivalent_results(rw: &mut Rewriter, root: Op) -> Result {
    for node in changeable(rw, root, false) {
        let results = 0..node.function.types(rw, Side::Results).len();
        let arguments: Vec<Option<usize>> =
            results.map(|result| returned_argument(rw, node.function, result)).collect();
        for &call in &node.calls {
            rw.after(call);
            for (result, argument) in
                arguments.iter().enumerate().filter_map(|(result, argument)| Some((result, (*argument)?)))
            {
                let result = call.result(rw, result);
                let same = Cast::to(rw, result.ty(rw), call_argument(rw, call, argument)?);
                rw.replace_all_uses(result, same);
            }
        }
        if arguments.iter().any(Option::is_some) {
            remove_results(rw, &node, |result| arguments[result].is_some());
        }
    }
    Ok(())
}

/// The options of `--buffer-results-to-out-params`.
#[derive(Clone, Copy, PassOptions)]
pub(crate) struct OutParams {
    /// Mark the new arguments with bufferize.result.
    #[option(name = "add-result-attr")]
    marks: bool,
    /// Compute a static result straight in its argument.
    #[option(name = "hoist-static-allocs")]
    hoists_static: bool,
    /// Do so too where the sizes are arguments.
    #[option(name = "hoist-dynamic-allocs")]
    hoists_dynamic: bool,
    /// Change public functions too.
    #[option(name = "modify-public-functions")]
    changes_public: bool,
}

/// Turns each memref result into a last argument, which the caller allocates and the function fills.
///
/// Where deallocation has run, a function frees each result that it now copies, since its caller no longer can.
pub(crate) fn results_to_out_params(rw: &mut Rewriter, root: Op, choices: OutParams) -> Result {
    let returns_buffer = |node: &CallNode| node.function.types(rw, Side::Results).iter().any(|ty| ty.is_memref(rw));
    let nodes: Vec<CallNode> =
        changeable(rw, root, choices.changes_public).into_iter().filter(returns_buffer).collect();
    if nodes.is_empty() {
        return Ok(());
    }
    let escapes = EscapeAnalysis::new(rw, root);
    let is_deallocated = !escapes.await_deallocation(rw, root);
    // A leak elsewhere is no reason to add one where a caller has freed the result so far.
    let is_freed_by_caller = |node: &CallNode| {
        node.calls.iter().flat_map(|call| call.results(rw)).any(|&result| escapes.is_released(rw, result))
    };
    let must_free = |node: &&CallNode| is_deallocated && may_run(rw, node, root) || is_freed_by_caller(node);
    let to_free: Vec<Function> = nodes.iter().filter(must_free).map(|node| node.function).collect();
    let owned = owned_by_hand(rw, root, &escapes.flow, &to_free);
    for node in &nodes {
        let (results, arguments) = (node.function.entries(rw, Side::Results), node.function.arguments(rw).len());
        let is_buffer: Vec<bool> = results.iter().map(|(ty, _)| ty.is_memref(rw)).collect();
        for position in (0..results.len()).filter(|position| is_buffer[*position]) {
            result_to_out_param(rw, node, position, results[position], choices)?;
        }
        // A result that is now computed in its argument is the caller's already.
        let mut done: FxHashSet<Value> = node.function.arguments(rw)[arguments..].iter().copied().collect();
        for exit in node.function.returns(rw).collect::<Vec<_>>() {
            rw.before(exit);
            let positions = (0..results.len()).filter(|position| owned.contains(&(exit, *position)));
            let buffers: Values = positions.map(|at| exit.operand(rw, at)).filter(|it| done.insert(*it)).collect();
            for buffer in buffers {
                emit::free(rw, buffer);
                done.remove(&buffer);
            }
        }
        remove_results(rw, node, |result| is_buffer[result]);
    }
    if to_free.is_empty() || !owned.is_empty() {
        return Ok(());
    }
    deallocate_within(rw, root, &to_free.into_iter().map(Function::op).collect::<Vec<_>>())
}

/// Deallocation leaves alone a result that other paths free. Where there is one, the input is trusted to own all
/// results that it may have allocated, and these are their returns and positions.
fn owned_by_hand(ir: &Ir, root: Op, flow: &ViewFlow, functions: &[Function]) -> FxHashSet<(Op, usize)> {
    let unmanaged = if functions.is_empty() { Unmanaged::default() } else { Unmanaged::new(ir, root) };
    let operands = functions.iter().flat_map(|function| function.returns(ir)).flat_map(|exit| exit.operand_uses(ir));
    let returned: Vec<Use> = operands.filter(|operand| operand.value(ir).ty(ir).is_memref(ir)).collect();
    if !returned.iter().any(|operand| unmanaged.is_returned_by_hand(operand.value(ir))) {
        return FxHashSet::default();
    }
    let stored = flow.sources(root.walk(ir).flat_map(|op| stored_by(ir, op)).collect(), |_, _| true);
    let results = root.walk(ir).flat_map(|op| op.results(ir)).copied();
    let allocated = flow.derived(results.filter(|it| is_allocated(ir, *it) && !stored.contains(it)).collect());
    let owned = returned.into_iter().filter(|operand| allocated.contains(&operand.value(ir)));
    owned.map(|operand| (operand.user(ir), operand.position(ir))).collect()
}

/// Adds the argument for one result, to the function and to its calls.
fn result_to_out_param(
    rw: &mut Rewriter,
    node: &CallNode,
    position: usize,
    (ty, attrs): (Type, Attr),
    choices: OutParams,
) -> Result {
    let contiguous = emit::contiguous_type(rw, ty, ty.memory_space(rw));
    if !ty.is_ranked(rw) || !emit::always_fits(rw, contiguous, ty) {
        let message = format!("returns {}, which a caller cannot allocate", ty.display(rw));
        return Err(node.function.op().error(rw, message));
    }
    let mark = choices.marks.then(|| (rw.name("bufferize.result"), Attr::UNIT));
    let attrs = Attr::dictionary(rw, attrs.as_dictionary(rw).unwrap_or_default().iter().copied().chain(mark));
    let alignment = promised_alignment(rw, node.function, position);
    let sizes = add_out_param(rw, node.function, position, (ty, attrs), choices);
    node.calls.iter().try_for_each(|call| pass_out_param(rw, *call, position, contiguous, alignment, sizes.as_deref()))
}

/// The alignment that the allocations of a result have, on which its function and its callers may rely. 0 for none.
fn promised_alignment(ir: &Ir, function: Function, result: usize) -> u64 {
    let allocations = function.returns(ir).map(|exit| purlin_dataflow::view_root(ir, exit.operand(ir, result)));
    allocations.filter_map(|buffer| buffer.defined_by::<Alloc>(ir)?.alignment(ir)).max().unwrap_or(0) as u64
}

/// Returns the arguments that give the result's open sizes, if they are known.
fn add_out_param(
    rw: &mut Rewriter,
    function: Function,
    result: usize,
    entry: (Type, Attr),
    choices: OutParams,
) -> Option<Vec<usize>> {
    let mut arguments = function.entries(rw, Side::Arguments);
    arguments.push(entry);
    function.set_entries(rw, Side::Arguments, &arguments);
    let (body, exits) = (function.op().region(rw, 0).entry(rw), function.returns(rw).collect::<Vec<_>>());
    let (out, is_static) = (rw.add_argument(body, entry.0), entry.0.has_static_shape(rw));
    let mut sizes = is_static.then(Vec::new);
    for &exit in &exits {
        let value = exit.operand(rw, result);
        // An allocation that runs once, for the only return, cannot be live beside another use of the argument.
        let allocation = value
            .defined_by::<Alloc>(rw)
            .map(Op::from)
            .filter(|op| exits.len() == 1 && op.parent_block(rw) == Some(body));
        let arguments = |op: Op| {
            op.operands(rw)
                .iter()
                .map(|size| (size.argument_of(rw) == Some(body)).then(|| size.position(rw)))
                .collect::<Option<Vec<_>>>()
        };
        let hoists = if is_static { choices.hoists_static } else { choices.hoists_dynamic };
        match allocation.filter(|_| hoists).and_then(|op| Some((op, arguments(op)?))) {
            Some((allocation, arguments)) => {
                sizes = Some(arguments);
                rw.replace_op(allocation, &[out]);
            }
            None => {
                rw.before(exit);
                let copy = emit::copy(rw, value, out);
                give_reason(rw, copy, "the result was not computed in the caller's buffer");
            }
        }
    }
    sizes
}

fn pass_out_param(
    rw: &mut Rewriter,
    call: Op,
    result: usize,
    contiguous: Type,
    alignment: u64,
    size_arguments: Option<&[usize]>,
) -> Result {
    let Some(size_arguments) = size_arguments else {
        return Err(
            call.error(rw, format!("cannot allocate result #{result} for its callee, since the sizes are not known"))
        );
    };
    let sizes = size_arguments.iter().map(|argument| call_argument(rw, call, *argument)).collect::<Result<Values>>()?;
    let (mut sizes, result) = (sizes.into_iter().map(Mixed::Dynamic), call.result(rw, result));
    rw.before(call);
    let buffer =
        emit::allocate(rw, contiguous, alignment, |_, _| sizes.next().expect("a size for each open dimension"));
    let buffer = Cast::to(rw, result.ty(rw), buffer);
    rw.replace_all_uses(result, buffer);
    rw.set_operands(call, &call.operands(rw).iter().copied().chain([buffer]).collect::<Values>());
    rw.set_attr(call, Side::Arguments.attrs_property(), None);
    Ok(())
}
