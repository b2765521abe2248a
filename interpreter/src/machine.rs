//! The machine: control flow and calls, and the budget that ends a runaway program.

use purlin_interfaces::{Branch, Call, Callee, Function, ScalarFunction, Side};
use purlin_ir::Limit;
use purlin_ir::number::Scalar;
use purlin_ir::{Attr, Block, Ir, Op, Region, SideTable, SymbolTables, Traits, Type, Use, Value};
use rustc_hash::FxHashMap;

use crate::foreign::World;
use crate::memory::Memory;
use crate::race::Races;
use crate::{Data, Datum, Run};

/// What an op means. Any `fn(&mut Machine, Op) -> Run<Data>` is a model.
pub trait Execute: Sync {
    /// Runs the op, and returns its results. A terminator with no successors is read by its parent, and is not run.
    fn execute(&self, machine: &mut Machine, op: Op) -> Run<Data>;
}

purlin_interfaces::interface!(Execute);

impl<F: Fn(&mut Machine, Op) -> Run<Data> + Sync> Execute for F {
    fn execute(&self, machine: &mut Machine, op: Op) -> Run<Data> {
        self(machine, op)
    }
}

/// The most that a run may use.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// Ops that run, and elements that are made or moved.
    pub steps: u64,
    /// Elements in all live buffers, and in any one tensor.
    pub elements: u64,
}

/// How control left a region.
pub struct Exit {
    /// The terminator.
    pub op: Op,
    /// Its operands.
    pub operands: Data,
}

/// The calls and regions that the interpreter is inside at once. Past it, the run is over budget.
const RUN_DEPTH: Limit = Limit::new("run-depth", 8192);

/// Runs the functions of one module.
pub struct Machine<'a> {
    /// The IR that runs.
    pub ir: &'a Ir,
    /// The op that is running, which errors point at.
    pub(crate) current: Op,
    pub(crate) values: SideTable<Value, Datum>,
    pub(crate) budget: Budget,
    pub(crate) steps: u64,
    depth: usize,
    /// How many calls of each function are open.
    pub(crate) open_calls: FxHashMap<Op, u32>,
    pub(crate) last_uses: FxHashMap<Use, bool>,
    /// Of the shaped values in each region that `last_uses` has asked about.
    pub(crate) liveness: FxHashMap<Region, purlin_dataflow::BlockLiveness>,
    pub(crate) symbols: SymbolTables,
    pub(crate) memory: Memory,
    pub(crate) races: Races,
    pub(crate) world: World<'a>,
    /// `None` while the function runs.
    pub(crate) host_functions: FxHashMap<String, Option<Box<crate::host::HostFunction<'a>>>>,
    pub(crate) watcher: Option<&'a mut dyn FnMut(Observation)>,
}

/// What [`Machine::watch`] reports.
#[derive(Clone, Copy, Debug)]
pub enum Observation<'d> {
    /// Control enters a block.
    Block(Block),
    /// A result or a block argument gets a datum.
    Value(Value, &'d Datum),
}

/// Running.
impl<'a> Machine<'a> {
    /// A machine for the ops in `root`.
    pub fn new(ir: &'a Ir, root: Op, budget: Budget) -> Self {
        let (values, open_calls, last_uses, liveness, symbols, memory, races, world) = Default::default();
        Self {
            ir,
            current: root,
            values,
            budget,
            steps: 0,
            depth: 0,
            open_calls,
            last_uses,
            liveness,
            symbols,
            memory,
            races,
            world,
            host_functions: FxHashMap::default(),
            watcher: None,
        }
    }

    /// Forgets all memory and output, for a new run.
    pub fn restart(&mut self, budget: Budget) {
        (self.memory, self.races, self.world, self.open_calls) = Default::default();
        (self.budget, self.steps, self.depth) = (budget, 0, 0);
    }

    /// Reports each block that runs and each value that is defined, for testing an analysis against real runs.
    pub fn watch(&mut self, watcher: &'a mut dyn FnMut(Observation)) {
        self.watcher = Some(watcher);
    }

    /// The steps taken so far.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Takes steps from the budget.
    #[inline]
    pub fn spend(&mut self, steps: u64) -> Run {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > self.budget.steps {
            return Err(self.over_budget(format_args!("is still running after {} steps", self.budget.steps)));
        }
        Ok(())
    }

    /// Fails at once if the iterations of a nest with these trip counts could not all be paid for.
    pub fn afford(&self, trips: &[i64], steps_each: u64) -> Run {
        let steps = trips.iter().fold(steps_each, |steps, trips| steps.saturating_mul((*trips).max(0) as u64));
        if self.steps.saturating_add(steps) > self.budget.steps {
            return Err(
                self.too_large(format_args!("needs more than the {} steps that are allowed", self.budget.steps))
            );
        }
        Ok(())
    }

    /// Calls a function. One with no body is a call to the world outside. If the run stops, the machine leaves all
    /// that the call had entered, and can be called again.
    pub fn call(&mut self, function: Function, arguments: Data) -> Run<Data> {
        let (depth, loops) = (self.depth, self.races.mark());
        let outcome = purlin_ir::on_large_stack(|| self.enter(function, arguments));
        self.depth = depth;
        self.races.unwind_to(loops);
        outcome
    }

    fn enter(&mut self, function: Function, arguments: Data) -> Run<Data> {
        let ir = self.ir;
        let Some(body) = function.body(ir) else { return self.call_external(function, arguments) };
        let open = self.open_calls.entry(function.op()).or_default();
        *open += 1;
        // Each value has one slot, so a call that re-enters a function puts the outer call's values aside.
        let mut outer = Vec::new();
        if *open > 1 {
            let arguments = |op: Op| op.blocks(ir).flat_map(|block| block.arguments(ir));
            let defined = function.op().walk(ir).flat_map(|op| op.results(ir).iter().chain(arguments(op)));
            outer.extend(defined.map(|&value| (value, std::mem::take(&mut self.values[value]))));
        }
        let exit = self.in_stack_frame(|machine| {
            machine.spend(outer.len() as u64 / 8)?;
            machine.run_region(body, arguments)
        });
        outer.into_iter().for_each(|(value, datum)| self.values[value] = datum);
        self.open_calls.entry(function.op()).and_modify(|open| *open -= 1);
        let exit = exit?;
        if exit.op.has(ir, Traits::RETURN_LIKE) {
            return Ok(exit.operands);
        }
        // An unknown terminator may return anything, as an unknown call may.
        self.current = exit.op;
        self.observe(exit.op.interned_name(ir), true, &exit.operands, function.types(ir, Side::Results))
    }

    /// Runs a region, and gives the operands of the terminator that leaves it. An empty region gives none.
    pub fn run_body(&mut self, region: Region, arguments: Data) -> Run<Data> {
        if region.is_empty(self.ir) { Ok(Data::new()) } else { Ok(self.run_region(region, arguments)?.operands) }
    }

    /// Runs a region from its entry block until control leaves it.
    pub fn run_region(&mut self, region: Region, mut arguments: Data) -> Run<Exit> {
        let (ir, around) = (self.ir, self.current);
        let mut block = region.first_block(ir).ok_or_else(|| self.unsupported("has an empty region"))?;
        self.depth += 1;
        if !RUN_DEPTH.allows(self.depth) {
            return Err(self.over_budget(format_args!("is more than {} calls and regions deep", RUN_DEPTH.get())));
        }
        loop {
            let last = self.run_block(block, arguments)?;
            if last.successors(ir).is_empty() {
                let is_known =
                    last.is_registered(ir) || region.parent_op(ir).is_some_and(|op| Function::of(ir, op).is_some());
                if let Some(model) = last.model::<dyn Execute>(ir) {
                    model.execute(self, last)?;
                } else if !is_known {
                    return Err(self.unsupported("is an unknown terminator"));
                }
                let exit = Exit { op: last, operands: self.take_operands(last) };
                (self.current, self.depth) = (around, self.depth - 1);
                return Ok(exit);
            }
            (block, arguments) = self.branch(last)?;
        }
    }

    /// Runs all but the last op, and returns that.
    fn run_block(&mut self, block: Block, arguments: Data) -> Run<Op> {
        let ir = self.ir;
        self.watcher.iter_mut().for_each(|watcher| watcher(Observation::Block(block)));
        block.arguments(ir).iter().zip(arguments).for_each(|(argument, datum)| self.set(*argument, datum));
        let mut op = block.first_op(ir).ok_or_else(|| self.unsupported("has an empty block"))?;
        loop {
            self.current = op;
            self.spend(1)?;
            let Some(next) = op.next(ir) else { return Ok(op) };
            let results = self.execute(op)?;
            op.results(ir).iter().zip(results).for_each(|(result, datum)| self.set(*result, datum));
            op = next;
        }
    }

    /// Runs one op that has no regions, on these operands.
    pub fn run_op(&mut self, op: Op, operands: Data) -> Run<Data> {
        op.operands(self.ir).iter().zip(operands).for_each(|(operand, datum)| self.set(*operand, datum));
        self.current = op;
        self.execute(op)
    }

    fn execute(&mut self, op: Op) -> Run<Data> {
        let ir = self.ir;
        if let Some(model) = op.model::<dyn Execute>(ir) {
            model.execute(self, op)
        } else if let Some(function) = op.model::<dyn ScalarFunction>(ir) {
            self.apply(op, function)
        } else if let Some(value) = op.constant(ir) {
            self.constant(value, op.result(ir, 0).ty(ir)).map(Data::from)
        } else if let Some(call) = op.model::<dyn Call>(ir) {
            self.run_call(op, call)
        } else if op.is_registered(ir) || !op.regions(ir).is_empty() {
            Err(self.unsupported("has no model of the Execute interface"))
        } else {
            let operands = self.take_operands(op);
            self.observe(op.interned_name(ir), false, &operands, &op.result_types(ir))
        }
    }

    fn run_call(&mut self, op: Op, call: &dyn Call) -> Run<Data> {
        let ir = self.ir;
        let callee = match call.callee(ir, op) {
            Callee::Symbol(reference) => self.symbols.resolve(ir, op, reference),
            Callee::Value(value) => self.get(value).as_function(),
        };
        let callee = callee.and_then(|callee| Function::of(ir, callee));
        let callee = callee.ok_or_else(|| self.unsupported("calls an unknown function"))?;
        let arguments = call.arguments(ir, op).map(|position| self.take(op.operand_use(ir, position))).collect();
        self.enter(callee, arguments).map_err(|stop| stop.called_from(ir, op))
    }

    fn branch(&mut self, op: Op) -> Run<(Block, Data)> {
        let ir = self.ir;
        let model =
            op.model::<dyn Branch>(ir).ok_or_else(|| self.unsupported("has no model of the Branch interface"))?;
        let known = |value: Value| match self.get(value).as_scalar()? {
            Scalar::Int(bit) if value.ty(ir) == Type::I1 => Some(Attr::bool(!bit.is_zero())),
            scalar => Some(Attr::scalar(ir, value.ty(ir), scalar.clone())),
        };
        let taken = model.taken(ir, op, &known).or((op.successors(ir).len() == 1).then_some(0));
        let taken = taken.ok_or_else(|| self.not_a_number(self.get(op.operand(ir, 0))))?;
        let arguments =
            model.forwarded(ir, op, taken).map(|position| self.take(op.operand_use(ir, position))).collect();
        Ok((op.successors(ir)[taken], arguments))
    }

    /// Runs `body`, and then ends the stack allocations that it made and gives their space back.
    pub fn in_stack_frame<T>(&mut self, body: impl FnOnce(&mut Self) -> Run<T>) -> Run<T> {
        let outer = std::mem::take(&mut self.memory.frame);
        let result = self.in_allocation_scope(body);
        self.memory.frame = outer;
        result
    }

    /// Runs `body`, and then ends the stack allocations that it made. As in lowered code, their space stays taken.
    pub(crate) fn in_allocation_scope<T>(&mut self, body: impl FnOnce(&mut Self) -> Run<T>) -> Run<T> {
        let mark = self.memory.stack.len();
        let result = body(self);
        for allocation in self.memory.stack.split_off(mark) {
            self.release(allocation);
        }
        result
    }
}
