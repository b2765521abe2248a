//! Passing values between native code and Rust.
//!
//! They go through an array of slots. A number, a complex number or a vector has one slot for each of its numbers. A
//! memref has one for each of: its allocation, its base, its offset, its rank, its sizes and its strides.

use cranelift_codegen::ir::{self as cl, InstBuilder};
use purlin_func::Func;
use purlin_interfaces::Function;
use purlin_ir::{Point, Result, Rewriter, Type, Value, Values, ensure};

use super::layout::{WORD, room};
use super::memory::ACCESS;
use super::views::Descriptor;
use super::{Emitter, Parts, STATUS, Site};
use crate::runtime::slot_count;

/// The bytes of a slot.
const SLOT: usize = size_of::<crate::runtime::Slot>();

/// Values that stand for a function's arguments and results, in code that has no ops of its own.
pub(super) type StandIns = [Values; 2];

pub(super) fn stand_ins(rw: &mut Rewriter, function: Func) -> StandIns {
    let sides = [function.argument_types(rw), function.result_types(rw)].map(<[Type]>::to_vec);
    rw.point = Point::Detached;
    sides.map(|types| types.into_iter().map(|ty| purlin_ub::Poison::build(rw, ty).result(rw)).collect())
}

impl Emitter<'_, '_> {
    fn put_in_slots(&mut self, values: &[Value], slots: cl::Value) -> Result {
        let mut numbers = Vec::new();
        for &value in values {
            let ty = value.ty(self.ir);
            numbers.extend(if ty.is_memref(self.ir) {
                let descriptor = self.descriptor(value)?;
                self.words(descriptor, room(self.ir, ty))
            } else {
                self.lanes(value)?
            });
        }
        for (position, number) in numbers.into_iter().enumerate() {
            self.b.ins().store(ACCESS, number, slots, (position * SLOT) as i32);
        }
        Ok(())
    }

    fn take_from_slots(&mut self, values: &[Value], slots: cl::Value) -> Result {
        let (ir, mut at) = (self.ir, (0..).step_by(SLOT));
        for &value in values {
            let ty = value.ty(ir);
            let machine = if ty.is_memref(ir) { WORD } else { self.lane_type(ty) };
            let mut parts: Parts = at
                .by_ref()
                .take(slot_count(ir, &[ty]))
                .map(|at| self.b.ins().load(machine, ACCESS, slots, at))
                .collect();
            if ty.is_memref(ir) {
                parts = self.described(ty, Descriptor::from_words(&parts), true)?;
            }
            self.values.insert(value, parts);
        }
        Ok(())
    }

    fn require_data(&self, types: &[Type]) -> Result {
        let is_data = |ty: &Type| {
            crate::array::number_and_cell(self.ir, *ty).0.bit_width(self.ir).is_some()
                && !ty.element(self.ir).is_memref(self.ir)
        };
        ensure!(
            types.iter().all(is_data),
            "cannot pass a function, or a memref of memrefs, between native code and Rust"
        );
        Ok(())
    }

    fn call_runtime(&mut self, site: Site, operands: &[Value], results: &[Value]) -> Result {
        let [given, taken] = [operands, results].map(|values| self.ir.types_of(values));
        self.require_data(&[&given[..], &taken].concat())?;
        self.spend(|e| e.word(crate::check::STEPS_PER_CALL_BACK as i64));
        let slots = self.stack_bytes(SLOT * slot_count(self.ir, &given).max(slot_count(self.ir, &taken)));
        self.put_in_slots(operands, slots)?;
        let site = self.site(site);
        let status = self.call_out("purlin_call_back", &[site, slots], STATUS)?;
        self.forward(status);
        self.take_from_slots(results, slots)
    }

    /// Leaves the current op to the interpreter, which is slow, and right for any type.
    pub(super) fn interpreted(&mut self) -> Result {
        let (ir, op) = (self.ir, self.op);
        let has_buffers = op.operands(ir).iter().chain(op.results(ir)).any(|value| value.ty(ir).is_memref(ir));
        let has_meaning = op.model::<dyn purlin_interpreter::Execute>(ir).is_some()
            || op.model::<dyn purlin_interfaces::ScalarFunction>(ir).is_some();
        let is_plain = !has_buffers && op.regions(ir).is_empty() && op.next(ir).is_some();
        ensure!(has_meaning && is_plain, "cannot be compiled to native code");
        ensure!(!self.stands_alone(), "needs the run time, which code that stands alone lacks");
        self.call_runtime(Site::Interpreted(op), op.operands(ir), op.results(ir))
    }

    /// The body of a function that is only declared.
    pub(super) fn external(&mut self, function: Func, [arguments, results]: &StandIns) -> Result {
        self.receive(arguments, &self.arguments())?;
        let site = Site::External(Function::of(self.ir, function.0).expect("it is a function"));
        self.call_runtime(site, arguments, results)?;
        let results = [vec![self.zero(STATUS)], self.passed(results)?].concat();
        self.b.ins().return_(&results);
        Ok(())
    }

    /// The function through which Rust calls a public one.
    pub(super) fn entry(&mut self, function: Func, [arguments, results]: &StandIns) -> Result {
        let (ir, slots) = (self.ir, self.arguments()[0]);
        self.require_data(&[function.argument_types(ir), function.result_types(ir)].concat())?;
        self.take_from_slots(arguments, slots)?;
        let (callee, arguments) = (self.function(function.0)?, self.passed(arguments)?);
        let call = self.b.ins().call(callee, &arguments);
        let returned = self.b.inst_results(call).to_vec();
        self.forward(returned[0]);
        self.receive(results, &returned[1..])?;
        self.put_in_slots(results, slots)?;
        self.b.ins().return_(&returned[..1]);
        Ok(())
    }
}
