//! Calls from native code to host functions, and to the interpreter.

use std::io::Write;

use purlin_interfaces::{Function, Side};
use purlin_interpreter::{Budget, Data, Datum, Machine, Place};
use purlin_ir::{Diagnostic, Ir, Op, Result, Type, ensure};
use rustc_hash::FxHashMap;

use super::Heap;
use super::slots::{self, Slot, Strided, slot_count};
use crate::Array;
use crate::emit::Site;

pub(crate) type HostFunction<'a> = dyn FnMut(&mut [Array]) -> Result<Vec<Array<'static>>> + 'a;

pub(crate) struct Host<'c> {
    pub ir: &'c Ir,
    pub sites: &'c [Site],
    pub functions: &'c mut dyn Functions,
    pub output: &'c mut dyn Write,
    /// Made when it is first needed.
    pub machine: Option<Machine<'c>>,
    pub error: Option<Diagnostic>,
}

/// Host functions by name, whatever they borrow.
pub(crate) trait Functions {
    fn call(&mut self, name: &str, arguments: &mut [Array]) -> Option<Result<Vec<Array<'static>>>>;
}

impl Functions for FxHashMap<String, Box<HostFunction<'_>>> {
    fn call(&mut self, name: &str, arguments: &mut [Array]) -> Option<Result<Vec<Array<'static>>>> {
        self.get_mut(name).map(|function| function(arguments))
    }
}

impl<'c> Host<'c> {
    /// Does what a site stands for, and returns the status.
    ///
    /// # Safety
    ///
    /// `slots` must hold the site's operands, and have room for its results.
    pub unsafe fn serve(&mut self, number: u32, slots: *mut Slot, heap: &mut Heap) -> u32 {
        let (ir, site) = (self.ir, &self.sites[number as usize - 1]);
        let (op, given, wanted) = match site {
            Site::External(function) => {
                (function.op(), function.types(ir, Side::Arguments).into(), function.types(ir, Side::Results).into())
            }
            Site::Interpreted(op) => (*op, op.operand_types(ir), op.result_types(ir)),
            _ => unreachable!("a test does not call back"),
        };
        // SAFETY: the caller's promise.
        let slots =
            unsafe { std::slice::from_raw_parts_mut(slots, slot_count(ir, &given).max(slot_count(ir, &wanted))) };
        let outcome = self.results(op, &given, &wanted, slots).and_then(|results| {
            ensure!(results.len() == wanted.len(), "needs {} results from the host function", wanted.len());
            let places = slots::split(ir, &wanted, slots).into_iter().zip(&wanted);
            places.zip(&results).try_for_each(|((place, &ty), result)| slots::give(ir, ty, result, place, heap, false))
        });
        self.error = outcome.err().map(|error| op.blame(ir, error));
        if self.error.is_some() { number } else { 0 }
    }

    fn results(&mut self, op: Op, given: &[Type], wanted: &[Type], slots: &mut [Slot]) -> Result<Vec<Array<'static>>> {
        let (ir, places) = (self.ir, slots::split(self.ir, given, slots));
        // SAFETY: a memref that native code passes on is live.
        let take = |(&ty, place): (&Type, &&mut [Slot])| unsafe { slots::take(ir, ty, place) };
        let mut arguments: Vec<Array> = given.iter().zip(&places).map(take).collect();
        let name = Function::of(ir, op).map(|function| function.name(ir));
        let Some(results) = name.and_then(|name| self.functions.call(name, &mut arguments)) else {
            return self.interpret(op, given, wanted, &arguments, &places);
        };
        for ((&ty, place), argument) in
            given.iter().zip(&places).zip(&arguments).filter(|((ty, _), _)| ty.is_memref(ir))
        {
            let before = take((&ty, place));
            ensure!(before.shape() == argument.shape() && before.kind == argument.kind, "has had an argument replaced");
            if before.bytes() != argument.bytes() {
                // SAFETY: the memref is live, and the array has its sizes.
                unsafe { Strided::read(ir, ty, place).overwrite(argument.bytes()) };
            }
        }
        results
    }

    fn interpret(
        &mut self,
        op: Op,
        given: &[Type],
        wanted: &[Type],
        arguments: &[Array],
        places: &[&mut [Slot]],
    ) -> Result<Vec<Array<'static>>> {
        let (ir, unlimited) = (self.ir, Budget { steps: u64::MAX, elements: u64::MAX });
        let machine =
            self.machine.get_or_insert_with(|| Machine::new(ir, op.ancestors(ir).last().unwrap_or(op), unlimited));
        let mut data = Data::new();
        for ((&ty, argument), place) in given.iter().zip(arguments).zip(places) {
            let contents = argument.to_datum(ir, ty)?;
            data.push(if ty.is_memref(ir) {
                buffer_like(machine, ty, &Strided::read(ir, ty, place), contents)?
            } else {
                contents
            });
        }
        let results = match Function::of(ir, op) {
            Some(function) => machine.call(function, data),
            None => machine.run_op(op, data),
        };
        let _ = self.output.write_all(machine.take_printed().as_bytes());
        let as_array = |(result, &ty)| Ok(Array::from_datum(ir, ty, &machine.contents(result)?));
        results?.into_iter().zip(wanted).map(as_array).collect()
    }
}

/// Printing a memref shows its layout, so the interpreter's copy gets the same where it can.
fn buffer_like(machine: &mut Machine, ty: Type, memref: &Strided, contents: Datum) -> Result<Datum> {
    let (ir, sizes) = (machine.ir, contents.shape());
    let laid_out = purlin_memref::types::strided(ir, ty, sizes, &memref.strides, memref.offset);
    let is_forward = crate::array::span(sizes, &memref.strides, memref.offset).is_some();
    Ok(if is_forward { machine.buffer_of(laid_out, &contents, Place::Foreign)? } else { contents })
}
