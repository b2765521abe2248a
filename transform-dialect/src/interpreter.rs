//! Runs scripts.

use purlin_interfaces::{Function, Side};
use purlin_ir::{Attr, Block, Change, Ir, Listener, MAX_NESTING, Op, Rewriter, SymbolTables, Value, with_stack};
use rustc_hash::FxHashSet;

use crate::effects::{is_consumed, modifies_payload};
use crate::handles::check_items;
use crate::mapping::HandleMapping;
use crate::{Entity, Failure, HandleKind, Outcome, Step, Transform, abort};

/// The items of several handles.
pub(crate) type Lists = Vec<Vec<Entity>>;

/// A script that is ready to run.
#[derive(Clone, Debug)]
pub struct Script {
    /// A named sequence, or an op such as `transform.sequence` that has no operands.
    pub entry: Op,
    /// Modules that define the sequences which the script only declares.
    pub libraries: Vec<Op>,
    /// What the entry's arguments after the first stand for.
    pub extra_arguments: Vec<Vec<Entity>>,
}

impl Script {
    /// A script that stands alone and takes only the payload.
    pub fn new(entry: Op) -> Self {
        Self { entry, libraries: Vec::new(), extra_arguments: Vec::new() }
    }

    /// Transforms `payload`, which is what the entry's first argument stands for.
    pub fn apply(&self, rw: &mut Rewriter, payload: Op) -> Outcome {
        let mut interpreter = Interpreter {
            root: payload,
            script: self.clone(),
            running: Vec::new(),
            is_matching: false,
            mapping: HandleMapping::default(),
            listener: rw.listen(),
            symbols: SymbolTables::default(),
        };
        let outcome = interpreter.start(rw).map_err(|failure| failure.blame(rw, self.entry));
        rw.stop_listening(interpreter.listener);
        outcome
    }
}

/// Decides whether a block goes on after a silenceable failure.
pub(crate) type OnSilenceable<'a> = &'a mut dyn FnMut(Failure) -> Outcome;

pub(crate) struct Interpreter {
    pub root: Op,
    script: Script,
    /// The steps that have started and not ended, outermost first.
    pub running: Vec<Op>,
    /// Whether a matcher is running, which may not change the payload.
    pub is_matching: bool,
    mapping: HandleMapping,
    listener: Listener,
    symbols: SymbolTables,
}

impl Interpreter {
    fn start(&mut self, rw: &mut Rewriter) -> Outcome {
        let Some(sequence) = Function::of(rw, self.script.entry) else { return self.run_op(rw, self.script.entry) };
        let body = self.body(rw, sequence)?;
        self.run_block(rw, body, self.top_level_arguments(), &mut Err).map(drop)
    }

    /// What the arguments of a region stand for when its op has no operands.
    pub fn top_level_arguments(&self) -> Lists {
        [vec![self.root.into()]].into_iter().chain(self.script.extra_arguments.clone()).collect()
    }

    /// Whether a step consumes its operand at a position. Parameters are never used up.
    pub fn is_consumed(&mut self, ir: &Ir, op: Op, position: usize) -> bool {
        HandleKind::of(ir, op.operand(ir, position).ty(ir)) != Some(HandleKind::Param)
            && is_consumed(ir, op.operand_use(ir, position), &mut self.symbols)
    }

    /// The body of the named sequence that `user` refers to.
    pub fn callee(&mut self, ir: &Ir, user: Op, name: Attr) -> Outcome<Block> {
        let symbol = self.symbols.resolve(ir, user, name).filter(|symbol| !symbol.is_erased(ir));
        match symbol.and_then(|symbol| Function::of(ir, symbol)) {
            Some(sequence) => self.body(ir, sequence),
            None => abort!("refers to {}, which is not a named sequence", name.display(ir)),
        }
    }

    fn body(&mut self, ir: &Ir, sequence: Function) -> Outcome<Block> {
        if let Some(body) = sequence.body(ir) {
            return Ok(body.entry(ir));
        }
        let name = sequence.name(ir);
        let symbols = self.script.libraries.iter().filter_map(|&it| self.symbols.lookup_in(ir, it, ir.name(name)));
        let mut definitions = symbols.filter_map(|it| Function::of(ir, it).and_then(|it| Some((it, it.body(ir)?))));
        let Some((definition, body)) = definitions.next() else { abort!("needs @{name}, which no library defines") };
        if definitions.next().is_some() {
            abort!("needs @{name}, which several libraries define");
        }
        if [Side::Arguments, Side::Results].iter().any(|&side| definition.types(ir, side) != sequence.types(ir, side)) {
            let error = sequence.op().error(ir, "has another signature than its definition");
            return Err(error.with_note(definition.op().location(ir), "it is defined here").into());
        }
        Ok(body.entry(ir))
    }

    /// Runs a block's steps, and returns what it yields.
    pub fn run_block(
        &mut self,
        rw: &mut Rewriter,
        block: Block,
        arguments: Lists,
        go_on: OnSilenceable,
    ) -> Outcome<Lists> {
        if arguments.len() != block.arguments(rw).len() {
            abort!("runs a body that takes {} handles with {}", block.arguments(rw).len(), arguments.len());
        }
        if self.running.iter().any(|running| running.parent_block(rw) == Some(block)) {
            abort!("runs a sequence that is already running, and sequences may not be recursive");
        }
        if self.running.len() > MAX_NESTING {
            abort!("is inside more than {MAX_NESTING} running sequences");
        }
        let yielded = with_stack(|| self.run_steps(rw, block, arguments, go_on));
        let handles = block.arguments(rw).iter().chain(block.ops(rw).flat_map(|op| op.results(rw)));
        handles.for_each(|&handle| self.mapping.unbind(handle));
        yielded
    }

    fn run_steps(&mut self, rw: &mut Rewriter, block: Block, arguments: Lists, go_on: OnSilenceable) -> Outcome<Lists> {
        block.arguments(rw).iter().zip(arguments).try_for_each(|(&handle, items)| self.bind(rw, handle, items))?;
        let Some(mut op) = block.first_op(rw) else { return Ok(Lists::new()) };
        while let Some(next) = op.next(rw) {
            match self.run_op(rw, op) {
                Err(failure) if failure.is_silenceable => go_on(failure)?,
                outcome => outcome?,
            }
            op = op.next(rw).unwrap_or(next);
        }
        self.operands(rw, op)
    }

    fn operands(&self, ir: &Ir, op: Op) -> Outcome<Lists> {
        (0..op.operands(ir).len()).map(|position| Ok(self.mapping.read(ir, op, position)?)).collect()
    }

    fn bind(&mut self, ir: &Ir, handle: Value, mut items: Vec<Entity>) -> Outcome {
        items.retain_mut(|item| self.mapping.current(ir, *item).map(|current| *item = current).is_some());
        check_items(ir, handle.ty(ir), &items).map_err(|error| error.or_at(handle.location(ir)))?;
        self.mapping.bind(ir, handle, items);
        Ok(())
    }

    fn run_op(&mut self, rw: &mut Rewriter, op: Op) -> Outcome {
        let Some(model) = op.model::<dyn Transform>(rw) else {
            return Err(op.error(rw, "is not a transform op, so a script cannot run it").into());
        };
        let mut results = vec![Vec::new(); op.results(rw).len()];
        self.running.push(op);
        let outcome = self.take_operands(rw, op, model).and_then(|operands| {
            let mut step = Step { rw, op, interpreter: self, operands, results: std::mem::take(&mut results) };
            let outcome = model.apply(&mut step);
            results = step.results;
            outcome
        });
        let tracking = self.follow_changes(rw, op);
        self.running.pop();
        let outcome = outcome.and(tracking).map_err(|failure| failure.blame(rw, op));
        if outcome.as_ref().err().is_none_or(|failure| failure.is_silenceable) {
            op.results(rw).iter().zip(results).try_for_each(|(&handle, items)| self.bind(rw, handle, items))?;
        }
        outcome
    }

    /// Reads the operands, and invalidates what the op consumes.
    fn take_operands(&mut self, ir: &Ir, op: Op, model: &dyn Transform) -> Outcome<Lists> {
        if self.is_matching && modifies_payload(ir, op) {
            abort!("changes the payload, which a matcher may not do");
        }
        let operands = self.operands(ir, op)?;
        let consumed: Vec<usize> = (0..operands.len()).filter(|&position| self.is_consumed(ir, op, position)).collect();
        let is_strict = !model.allows_repeats(ir, op);
        for &position in &consumed {
            self.mapping.consume(ir, op, position, &operands[position]);
            if is_strict {
                // A later operand must not have gone with it.
                (position + 1..operands.len()).try_for_each(|later| self.mapping.read(ir, op, later).map(drop))?;
            }
        }
        if is_strict {
            consumed.into_iter().try_for_each(|position| check_distinct(ir, op, position, &operands[position]))?;
        }
        Ok(operands)
    }

    fn follow_changes(&mut self, rw: &mut Rewriter, op: Op) -> Outcome {
        let changes = std::iter::from_fn(|| rw.next_change(&mut self.listener));
        let replacements: Vec<_> = changes.filter(|change| matches!(change, Change::Replaced { .. })).collect();
        let lost = self.mapping.follow(rw, &replacements);
        match lost.into_iter().find(|&(handle, _)| self.is_used_later(rw, handle)) {
            Some((handle, name)) if op.attr(rw, "transform.silence_tracking_failures").is_none() => {
                let error = op.error(rw, format!("replaced a '{}' by something of another kind", name.as_str(rw)));
                Err(Failure::silenceable(
                    error.with_note(handle.location(rw), "this handle held it, and is used later"),
                ))
            }
            _ => Ok(()),
        }
    }

    fn is_used_later(&self, ir: &Ir, handle: Value) -> bool {
        let has_run = |user: Op| {
            let mut running = self.running.iter().copied();
            running.any(|running| {
                let sibling = running.parent_block(ir).and_then(|block| block.ancestor_of(ir, user));
                user == running || sibling.is_some_and(|sibling| sibling.is_before(ir, running))
            })
        };
        !handle.users(ir).all(has_run)
    }
}

fn check_distinct(ir: &Ir, op: Op, position: usize, items: &[Entity]) -> Outcome {
    let mut seen = FxHashSet::default();
    let Some(repeated) = items.iter().find(|&&item| !seen.insert(item)).and_then(|item| item.location(ir)) else {
        return Ok(());
    };
    let error = op.error(ir, format!("consumes its operand #{position}, which holds one payload entity twice"));
    Err(Failure::silenceable(error.with_note(repeated, "this is the one")))
}
