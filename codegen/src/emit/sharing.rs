//! Calls of kernels that several threads work on.
//!
//! Such a kernel's last two arguments are the number of a part and how many parts there are. The IR calls it for one part
//! of one. Here the other arguments go into slots, and the run time calls a function that reads them for each part.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use purlin_func::Func;
use purlin_ir::{Op, Result};

use super::layout::WORD;
use super::memory::ACCESS;
use super::{Emitter, STATUS};
use crate::schedule::SHARED;

/// The bytes of a slot, in which any part of a value fits.
const SLOT: usize = 16;

impl Emitter<'_, '_> {
    /// The function that takes the slots, a part and the number of parts.
    pub(super) fn part_runner(&mut self, kernel: Func) -> Result {
        let (given, callee) = (self.arguments(), self.function(kernel.0)?);
        let wanted = self.unit.signature(self.ir, kernel.argument_types(self.ir), &[])?.params;
        let mut arguments = Vec::new();
        for (position, parameter) in wanted[..wanted.len() - 2].iter().enumerate() {
            arguments.push(self.b.ins().load(parameter.value_type, ACCESS, given[0], (position * SLOT) as i32));
        }
        arguments.extend(&given[1..]);
        let call = self.b.ins().call(callee, &arguments);
        let status = self.b.inst_results(call)[0];
        self.b.ins().return_(&[status]);
        Ok(())
    }

    /// The current op, which calls `kernel`. Threads pay if a memref has as many elements as the kernel's mark says.
    pub(super) fn share(&mut self, kernel: Op) -> Result {
        let (ir, operands) = (self.ir, self.op.operands(self.ir));
        let arguments = self.passed(&operands[..operands.len() - 2])?;
        let slots = self.stack_bytes(SLOT * arguments.len());
        for (position, argument) in arguments.into_iter().enumerate() {
            self.b.ins().store(ACCESS, argument, slots, (position * SLOT) as i32);
        }
        let mut most = self.word(0);
        for &memref in operands.iter().filter(|operand| operand.ty(ir).is_memref(ir)) {
            let sizes = self.descriptor(memref)?.sizes;
            let count = self.product(1.into(), &sizes);
            let count = self.made(count);
            most = self.b.ins().umax(most, count);
        }
        let least = kernel.attr(ir, SHARED).and_then(|least| least.as_i64(ir)).unwrap_or_default();
        let is_large = self.b.ins().icmp_imm(IntCC::UnsignedGreaterThanOrEqual, most, least);
        let runner = self.callee(self.unit.part_runners[&kernel]);
        let arguments = [self.b.ins().func_addr(WORD, runner), slots, self.b.ins().uextend(WORD, is_large)];
        let status = self.call_out("purlin_share", &arguments, STATUS)?;
        self.forward(status);
        Ok(())
    }
}
