//! Blocks, branches and calls.

use cranelift_codegen::ir::{self as cl, BlockArg, InstBuilder};
use purlin_cf::{Assert, Br, CondBr, Switch, Target};
use purlin_func::{Call, CallIndirect, Func, Return};
use purlin_ir::{DominatorTree, Op, Result, bail};

use super::layout::WORD;
use super::{Emitter, STATUS};

impl Emitter<'_, '_> {
    /// The parts of the function's arguments.
    pub(super) fn arguments(&self) -> Vec<cl::Value> {
        self.b.current_block().map_or(Vec::new(), |start| self.b.block_params(start).to_vec())
    }

    pub(super) fn body(&mut self, function: Func) -> Result {
        let (ir, region) = (self.ir, function.body(self.ir));
        self.receive(region.arguments(ir), &self.arguments())?;
        let has_runtime = !self.stands_alone();
        if has_runtime && region.ops(ir).any(|op| op.is::<Call>(ir) || op.is::<CallIndirect>(ir)) {
            let has_room = self.call_out("purlin_has_stack", &[], STATUS)?;
            self.require(has_room, "is too many calls deep");
        }
        if region.ops(ir).any(|op| self.is_scoped(op)) {
            self.frame =
                Some(if has_runtime { self.call_out("purlin_open_frame", &[], WORD)? } else { self.c_open_frame() });
        }
        // In this order a value is defined before it is used, and blocks that nothing reaches are left out.
        let order: Vec<_> = DominatorTree::new(ir, region).reverse_post_order().collect();
        for &block in &order[1..] {
            let own = self.b.create_block();
            for &argument in block.arguments(ir) {
                let parts = self.part_types(argument.ty(ir))?.into_iter().map(|ty| self.b.append_block_param(own, ty));
                self.values.insert(argument, parts.collect());
            }
            self.blocks.insert(block, own);
        }
        for block in order {
            if let Some(&own) = self.blocks.get(&block) {
                self.b.switch_to_block(own);
            }
            let earlier = self.b.func.dfg.num_insts();
            for op in block.ops(ir) {
                self.op = op;
                if op.next(ir).is_none() {
                    self.spend(|e| e.word((e.b.func.dfg.num_insts() - earlier) as i64));
                }
                self.operation()?;
            }
        }
        Ok(())
    }

    fn edge(&mut self, target: &Target) -> Result<(cl::Block, Vec<BlockArg>)> {
        Ok((self.blocks[&target.block], self.passed(&target.arguments)?.into_iter().map(Into::into).collect()))
    }

    /// Returns whether the current op is one of control flow.
    pub(super) fn control(&mut self) -> Result<bool> {
        let (ir, op) = (self.ir, self.op);
        if op.is::<Br>(ir) {
            let (block, arguments) = self.edge(&Target::new(op.successors(ir)[0], op.operands(ir)))?;
            self.b.ins().jump(block, &arguments);
        } else if let Some(branch) = op.cast::<CondBr>(ir) {
            let (then, otherwise) = (self.edge(&branch.target(ir, true))?, self.edge(&branch.target(ir, false))?);
            let condition = self.one(branch.condition(ir))?;
            self.b.ins().brif(condition, then.0, &then.1, otherwise.0, &otherwise.1);
        } else if let Some(switch) = op.cast::<Switch>(ir) {
            self.switch(switch)?;
        } else if let Some(assert) = op.cast::<Assert>(ir) {
            let condition = self.one(assert.condition(ir))?;
            self.require(condition, format!("fails: {}", assert.msg(ir)));
        } else if op.is::<purlin_ub::Unreachable>(ir) {
            let (status, failure) = (self.site(super::Site::Failure(op, "is reached".into())), self.failure_block());
            self.b.ins().jump(failure, &[status.into()]);
        } else if op.is::<Return>(ir) {
            let results = [vec![self.zero(STATUS)], self.passed(op.operands(ir))?].concat();
            match self.frame {
                Some(frame) if self.stands_alone() => self.c_close_frame(frame)?,
                Some(frame) => _ = self.call_out("purlin_close_frame", &[frame], STATUS)?,
                None => {}
            }
            self.b.ins().return_(&results);
        } else if let Some(call) = op.cast::<Call>(ir) {
            let function = self.unit.symbols[&call.callee(ir)];
            if self.unit.part_runners.contains_key(&function) {
                return self.share(function).map(|()| true);
            }
            let (callee, arguments) = (self.function(function)?, self.passed(op.operands(ir))?);
            let call = self.b.ins().call(callee, &arguments);
            self.after_call(call, self.may_fail(function))?;
        } else if let Some(call) = op.cast::<CallIndirect>(ir) {
            let signature = self.unit.signature(ir, &ir.types_of(call.arguments(ir)), &op.result_types(ir))?;
            let (callee, arguments) = (self.one(call.callee(ir))?, self.passed(call.arguments(ir))?);
            self.require(callee, "calls poison");
            let signature = self.b.import_signature(signature);
            let call = self.b.ins().call_indirect(signature, callee, &arguments);
            self.after_call(call, true)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    pub(super) fn function(&mut self, function: Op) -> Result<cl::FuncRef> {
        let Some(&id) = self.unit.functions.get(&function) else { bail!("names something that is no 'func.func'") };
        Ok(self.callee(id))
    }

    /// The schedule marks the kernels that cannot fail, which spares their callers a block for each call.
    fn may_fail(&self, function: Op) -> bool {
        let tests_everywhere = self.unit.has_poison || self.unit.setting.steps_left.is_some();
        tests_everywhere || function.attr(self.ir, crate::schedule::INFALLIBLE).is_none()
    }

    fn after_call(&mut self, call: cl::Inst, may_fail: bool) -> Result {
        let results = self.b.inst_results(call).to_vec();
        if may_fail {
            self.forward(results[0]);
        }
        self.receive(self.op.results(self.ir), &results[1..])
    }

    /// A table or a search leads to a block for each case, which passes the case's arguments.
    fn switch(&mut self, op: Switch) -> Result {
        let (flag, mut table) = (self.one(op.flag(self.ir))?, cranelift_frontend::Switch::new());
        let mut landings = vec![(self.b.create_block(), op.default_target(self.ir))];
        for (value, target) in op.cases(self.ir) {
            let value = value.to_u128().unwrap_or_default();
            if !table.entries().contains_key(&value) {
                let landing = self.b.create_block();
                table.set_entry(value, landing);
                landings.push((landing, target));
            }
        }
        table.emit(&mut self.b, flag, landings[0].0);
        for (landing, target) in landings {
            self.b.switch_to_block(landing);
            let (block, arguments) = self.edge(&target)?;
            self.b.ins().jump(block, &arguments);
        }
        Ok(())
    }
}
