//! The ops' verifiers.

use purlin_interfaces::{EffectKind, Function, Mixed, Side, function_syntax, own_effects};
use purlin_ir::{Attr, AttrHost, DYNAMIC, Ir, Op, Region, Result, SymbolTables, Traits, Type, Value, bail, ensure};
use rustc_hash::FxHashSet;

use crate::PatternGroup;
use crate::effects::{CONSUMED, PAYLOAD, READONLY, consumes, is_consumed, is_marked, is_transform_op};
use crate::handles::{HandleKind, param_element};
use crate::ops::*;
use crate::syntax::param_operand;

/// Checks that a transform op says what it does to each of its handles.
pub fn effects(ir: &Ir, op: Op) -> Result {
    let Some(effects) = own_effects(ir, op) else { bail!("is a transform op, so it must state its effects") };
    let stated: FxHashSet<_> = effects.iter().filter_map(|effect| effect.value).collect();
    let with = |kind| effects.iter().filter(|it| it.kind == kind).filter_map(|it| it.value).collect::<FxHashSet<_>>();
    let (allocated, freed) = (with(EffectKind::Allocate), with(EffectKind::Free));
    let modifies = effects.iter().any(|effect| effect.kind == EffectKind::Write && effect.resource == PAYLOAD);
    for (position, operand) in op.operands(ir).iter().enumerate() {
        ensure!(stated.contains(operand), "must state an effect on its operand #{position}");
        ensure!(!allocated.contains(operand), "cannot allocate its operand #{position}");
        ensure!(
            modifies || !freed.contains(operand),
            "consumes its operand #{position}, so it must modify the payload"
        );
    }
    match op.results(ir).iter().position(|result| !allocated.contains(result)) {
        Some(position) => bail!("must state that it allocates its result #{position}"),
        None => Ok(()),
    }
}

/// Checks that two lists of handles have one length and hold the same kinds of thing.
fn same_kinds(ir: &Ir, (what, found): (&str, &[Type]), (other, wanted): (&str, &[Type])) -> Result {
    let kinds = |types: &[Type]| types.iter().map(|&ty| HandleKind::of(ir, ty)).collect::<Vec<_>>();
    if kinds(found) != kinds(wanted) {
        bail!(
            "needs {what} {} to be the same kinds of handle as {other} {}",
            ir.display_types(found),
            ir.display_types(wanted)
        );
    }
    Ok(())
}

fn terminator(ir: &Ir, region: Region) -> Result<Op> {
    match region.entry(ir).last_op(ir).filter(|last| last.is::<Yield>(ir)) {
        Some(last) => Ok(last),
        None => bail!("needs a body that ends in 'transform.yield'"),
    }
}

fn yields_results(ir: &Ir, op: Op, region: Region) -> Result {
    let (found, wanted) = (terminator(ir, region)?.operand_types(ir), op.result_types(ir));
    ensure!(
        found == wanted,
        "needs a body that yields {}, found {}",
        ir.display_types(&wanted),
        ir.display_types(&found)
    );
    Ok(())
}

/// Checks the arguments of an op that can start a script. Inside another, its operands must give them.
pub fn root_arguments(ir: &Ir, op: Op) -> Result {
    ensure!(!op.regions(ir).is_empty(), "needs at least one region");
    let is_nested = op.parent_op(ir).is_some_and(|parent| {
        parent.ancestors(ir).any(|outer| outer.is::<Sequence>(ir) || outer.is::<Alternatives>(ir))
    });
    for region in op.regions(ir) {
        let types = ir.types_of(region.arguments(ir));
        let kinds: Option<Vec<_>> = types.iter().map(|&ty| HandleKind::of(ir, ty)).collect();
        ensure!(
            kinds.is_some_and(|kinds| kinds.first() == Some(&HandleKind::Op)),
            "needs a body that takes handles, the first to ops"
        );
        if let Some(root) = op.operands(ir).first() {
            ensure!(root.ty(ir) == types[0], "needs a body whose first argument is a {}", root.ty(ir).display(ir));
        }
        ensure!(
            !is_nested || op.operands(ir).len() == types.len(),
            "needs an operand for each argument, as it is inside a script"
        );
    }
    Ok(())
}

pub fn sequence_arguments(ir: &Ir, op: Op) -> Result {
    ensure!(Sequence(op).root(ir).is_some() || op.operands(ir).is_empty(), "can have extra operands only after a root");
    terminator(ir, op.region(ir, 0))?;
    root_arguments(ir, op)
}

fn consumed_once(ir: &Ir, handle: Value, blamed: Op, what: &str) -> Result {
    let mut consumers = handle.users(ir).filter(|&user| consumes(ir, user, handle));
    let (Some(one), Some(another)) = (consumers.next(), consumers.next()) else { return Ok(()) };
    let error = blamed.error(ir, format!("has {what} {} consumed more than once", handle.position(ir)));
    Err(error.with_note(one.location(ir), "it is consumed here").with_note(another.location(ir), "and here"))
}

fn steps(ir: &Ir, region: Region) -> Result {
    match region.ops(ir).find(|&child| !is_transform_op(ir, child)) {
        Some(child) => bail!("can hold only transform ops, found '{}'", child.name(ir)),
        None => Ok(()),
    }
}

pub fn sequence(ir: &Ir, op: Op) -> Result {
    let body = op.region(ir, 0);
    body.arguments(ir).iter().try_for_each(|&argument| consumed_once(ir, argument, op, "argument"))?;
    steps(ir, body)?;
    for child in body.ops(ir) {
        child.results(ir).iter().try_for_each(|&result| consumed_once(ir, result, child, "result"))?;
    }
    yields_results(ir, op, body)
}

pub fn alternatives(ir: &Ir, op: Op) -> Result {
    op.regions(ir).iter().try_for_each(|&region| yields_results(ir, op, region))
}

pub fn foreach(ir: &Ir, op: Op) -> Result {
    let body = op.region(ir, 0);
    same_kinds(ir, ("its body's arguments", &ir.types_of(body.arguments(ir))), ("its targets", &op.operand_types(ir)))?;
    same_kinds(ir, ("what it yields", &terminator(ir, body)?.operand_types(ir)), ("its results", &op.result_types(ir)))
}

pub fn named_sequence_place(ir: &Ir, op: Op) -> Result {
    function_syntax::verify_signature(ir, op)?;
    let is_allowed = op.parent_op(ir).is_none_or(|parent| parent.attr(ir, "transform.with_named_sequence").is_some());
    ensure!(is_allowed, "must be in a module that has the attribute 'transform.with_named_sequence'");
    ensure!(
        !op.ancestors(ir).any(|outer| outer != op && is_transform_op(ir, outer)),
        "cannot be inside a transform op"
    );
    NamedSequence(op).body(ir).first_block(ir).map_or(Ok(()), |_| terminator(ir, op.region(ir, 0)).map(drop))
}

/// Checks the marks on the arguments. Each needs one if the sequence `is_called` or has no body.
fn marks(ir: &Ir, sequence: Function, is_called: bool) -> Result {
    for position in 0..sequence.types(ir, Side::Arguments).len() {
        let argument = sequence.arguments(ir).get(position);
        let problem = match [READONLY, CONSUMED].map(|mark| is_marked(ir, sequence, position, mark)) {
            [true, true] => "is marked both 'transform.readonly' and 'transform.consumed'",
            [false, false] if is_called || argument.is_none() => {
                "must be marked 'transform.readonly' or 'transform.consumed'"
            }
            [true, false] if argument.is_some_and(|&argument| is_consumed(ir, argument)) => {
                "is marked 'transform.readonly', but is consumed"
            }
            _ => continue,
        };
        bail!("needs marks that suit @{}, whose argument {position} {problem}", sequence.name(ir));
    }
    Ok(())
}

pub fn named_sequence(ir: &Ir, op: Op) -> Result {
    let Some(sequence) = Function::of(ir, op) else { return Ok(()) };
    if let Some(body) = sequence.body(ir) {
        let (last, wanted) = (terminator(ir, body)?, sequence.types(ir, Side::Results));
        if *last.operand_types(ir) != *wanted {
            return Err(
                last.error(ir, format!("needs operands of the sequence's result types, {}", ir.display_types(wanted)))
            );
        }
    }
    marks(ir, sequence, false)
}

/// Checks that running `callee` does not lead back to the include `op`.
fn no_recursion(ir: &Ir, op: Op, callee: Op, symbols: &mut SymbolTables) -> Result {
    let (mut pending, mut seen) = (vec![callee], FxHashSet::from_iter([callee]));
    while let Some(sequence) = pending.pop() {
        for include in sequence.walk(ir).filter_map(|nested| nested.cast::<Include>(ir)) {
            ensure!(include.0 != op, "leads back to itself, and named sequences may not be recursive");
            pending.extend(symbols.resolve(ir, include.0, include.target(ir)).filter(|&next| seen.insert(next)));
        }
    }
    Ok(())
}

fn callee(ir: &Ir, op: Op, symbols: &mut SymbolTables, name: Attr) -> Result<Function> {
    let sequence = symbols.resolve(ir, op, name).filter(|symbol| symbol.is::<NamedSequence>(ir));
    let Some(sequence) = sequence.and_then(|sequence| Function::of(ir, sequence)) else {
        bail!("refers to {}, which is not a named sequence", name.display(ir));
    };
    Ok(sequence)
}

pub fn include(ir: &Ir, op: Op, symbols: &mut SymbolTables) -> Result {
    let callee = callee(ir, op, symbols, Include(op).target(ir))?;
    let wanted = callee.types(ir, Side::Arguments);
    ensure!(*op.operand_types(ir) == *wanted, "needs operands of types {}", ir.display_types(wanted));
    same_kinds(ir, ("its results", &op.result_types(ir)), ("the sequence's", callee.types(ir, Side::Results)))?;
    no_recursion(ir, op, callee.op(), symbols)?;
    marks(ir, callee, true)
}

/// A sequence that takes the op's operands and consumes none.
fn matcher(ir: &Ir, op: Op, symbols: &mut SymbolTables, name: Attr) -> Result<Function> {
    let matcher = callee(ir, op, symbols, name)?;
    same_kinds(
        ir,
        ("its operands", &op.operand_types(ir)),
        ("the matcher's arguments", matcher.types(ir, Side::Arguments)),
    )?;
    let consumed = (0..op.operands(ir).len()).find(|&position| is_marked(ir, matcher, position, CONSUMED));
    consumed.map_or(Ok(matcher), |position| bail!("needs a matcher that does not consume argument {position}"))
}

pub fn foreach_match(ir: &Ir, op: Op, symbols: &mut SymbolTables) -> Result {
    let (matchers, actions) = (ForeachMatch(op).matchers(ir), ForeachMatch(op).actions(ir));
    ensure!(
        !matchers.is_empty() && matchers.len() == actions.len(),
        "needs an action for each matcher, and at least one"
    );
    for (&name, &action) in matchers.iter().zip(actions) {
        let (action, matcher) = (callee(ir, op, symbols, action)?, matcher(ir, op, symbols, name)?);
        marks(ir, matcher, true)?;
        marks(ir, action, true)?;
        same_kinds(
            ir,
            ("the matcher's results", matcher.types(ir, Side::Results)),
            ("the action's arguments", action.types(ir, Side::Arguments)),
        )?;
        same_kinds(
            ir,
            ("its extra results", &op.result_types(ir)[1..]),
            ("the action's", action.types(ir, Side::Results)),
        )?;
    }
    Ok(())
}

pub fn collect_matching(ir: &Ir, op: Op, symbols: &mut SymbolTables) -> Result {
    let matcher = matcher(ir, op, symbols, CollectMatching(op).matcher(ir))?;
    ensure!(is_marked(ir, matcher, 0, READONLY), "needs a matcher whose argument is marked '{READONLY}'");
    same_kinds(ir, ("its results", &op.result_types(ir)), ("the matcher's", matcher.types(ir, Side::Results)))
}

pub fn positive(name: &str, value: i64) -> Result {
    ensure!(value > 0, "needs a positive '{name}', found {value}");
    Ok(())
}

pub fn positions(ir: &Ir, op: Op) -> Result {
    let (op, listed) = (Positions(op), Positions(op).raw_position_list(ir));
    ensure!(
        op.is_all(ir) == listed.is_empty() && !(op.is_all(ir) && op.is_inverted(ir)),
        "needs either 'all' or some positions"
    );
    ensure!((1..listed.len()).all(|at| !listed[..at].contains(&listed[at])), "lists a position twice");
    Ok(())
}

pub fn split_handle(ir: &Ir, op: Op) -> Result {
    let results = op.result_types(ir);
    let overflow = SplitHandle(op).overflow_result(ir);
    ensure!(
        overflow.is_none_or(|at| (0..results.len() as i64).contains(&at)),
        "has an 'overflow_result' that is no result"
    );
    same_kinds(ir, ("its results", &results), ("its operand", &vec![op.operand(ir, 0).ty(ir); results.len()]))
}

pub fn num_associations(ir: &Ir, op: Op) -> Result {
    let ty = op.result(ir, 0).ty(ir);
    ensure!(
        param_element(ir, ty).is_none_or(|element| element == Type::I64),
        "gives an i64, which a {} cannot hold",
        ty.display(ir)
    );
    Ok(())
}

pub fn apply_patterns(ir: &Ir, op: Op) -> Result {
    match op.region(ir, 0).ops(ir).find(|child| child.model::<dyn PatternGroup>(ir).is_none()) {
        Some(child) => bail!("can hold only ops that name patterns, found '{}'", child.name(ir)),
        None => Ok(()),
    }
}

pub fn pass_options(ir: &Ir, op: Op) -> Result {
    let op = ApplyRegisteredPass(op);
    let values = op.options(ir).as_dictionary(ir).unwrap_or_default().iter().map(|(_, value)| value);
    let items = values.flat_map(|value| value.as_array(ir).unwrap_or(std::slice::from_ref(value)));
    let mut used: Vec<_> = items.filter_map(|&item| param_operand(ir, item)).collect();
    used.sort_unstable();
    let count = op.dynamic_options(ir).len();
    ensure!(
        used.iter().copied().eq(0..count as i64),
        "needs options that use each of its {count} parameters once, found {used:?}"
    );
    Ok(())
}

/// Checks that the static entries of `order` could be part of a permutation.
pub fn permutation(order: &[i64]) -> Result {
    let is_fresh = |at: usize| (0..order.len() as i64).contains(&order[at]) && !order[..at].contains(&order[at]);
    ensure!((0..order.len()).all(|at| order[at] == DYNAMIC || is_fresh(at)), "needs a permutation, found {order:?}");
    Ok(())
}

fn loop_results(wanted: usize, found: &[Value]) -> Result {
    ensure!(wanted == found.len(), "makes {wanted} loops, but has {} results for them", found.len());
    Ok(())
}

pub fn tile_using_for(ir: &Ir, op: Op) -> Result {
    let (op, sizes) = (TileUsingFor(op), TileUsingFor(op).static_sizes(ir));
    Mixed::verify_list("tile sizes", op.scalable_sizes(ir).len(), sizes, op.dynamic_sizes(ir))?;
    loop_results(sizes.iter().filter(|&&size| size != 0).count(), op.loops(ir))
}

pub fn tile_using_forall(ir: &Ir, op: Op) -> Result {
    let op = TileUsingForall(op);
    let (threads, sizes) = (op.static_num_threads(ir), op.static_tile_sizes(ir));
    Mixed::verify_list("thread counts", threads.len(), threads, op.num_threads(ir))?;
    Mixed::verify_list("tile sizes", sizes.len(), sizes, op.tile_sizes(ir))?;
    let given = [
        [!threads.is_empty(), op.packed_num_threads(ir).is_some()],
        [!sizes.is_empty(), op.packed_tile_sizes(ir).is_some()],
    ];
    ensure!(given.as_flattened().contains(&true), "needs either 'num_threads' or 'tile_sizes'");
    ensure!(!given.contains(&[true; 2]), "needs its sizes either as a list or in one handle");
    Ok(())
}

pub fn fuse(ir: &Ir, op: Op) -> Result {
    let op = Fuse(op);
    let (sizes, order) = (op.static_tile_sizes(ir), op.static_tile_interchange(ir));
    Mixed::verify_list("tile sizes", sizes.len(), sizes, op.tile_sizes(ir))?;
    Mixed::verify_list("loop positions", order.len(), order, op.tile_interchange(ir))?;
    permutation(order)?;
    loop_results(if op.use_forall(ir) { 1 } else { sizes.iter().filter(|&&size| size != 0).count() }, op.loops(ir))
}

pub fn one_shot_bufferize(ir: &Ir, op: Op) -> Result {
    let op = OneShotBufferize(op);
    ensure!(
        ["memref.copy", "linalg.copy"].contains(&op.memcpy_op(ir)),
        "can copy only with 'memref.copy' or 'linalg.copy'"
    );
    let reports = op.print_conflicts(ir) || op.dump_alias_sets(ir);
    ensure!(!reports || op.test_analysis_only(ir), "needs 'test_analysis_only' to print conflicts or alias sets");
    Ok(())
}

/// Checks a `transform.*` attribute of any op.
pub fn mark(ir: &Ir, op: Op, host: AttrHost, name: &str, value: Attr) -> Result {
    match name {
        _ if host != AttrHost::Op => {}
        "with_named_sequence" => {
            ensure!(op.has(ir, Traits::SYMBOL_TABLE), "is no symbol table, so it cannot hold named sequences")
        }
        "target_tag" => ensure!(value.as_str(ir).is_some(), "needs a string for 'transform.target_tag'"),
        "silence_tracking_failures" | "consumed" | "readonly" => {
            ensure!(value == Attr::UNIT, "needs no value for 'transform.{name}'")
        }
        _ => bail!("has the unknown attribute 'transform.{name}'"),
    }
    Ok(())
}
