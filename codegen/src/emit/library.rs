//! The structured ops that the schedule leaves to the run time.

use cranelift_codegen::ir::{self as cl, InstBuilder};
use purlin_ir::{Result, Type, Value};
use purlin_linalg::Structured;

use super::layout::WORD;
use super::memory::ACCESS;
use super::views::{Index, Indices};
use super::{Emitter, STATUS};
use crate::schedule::{Library, LinearMap, fill_is_absorbed};

impl Emitter<'_, '_> {
    /// Returns whether the current op is one that the run time has a kernel for.
    pub(super) fn library(&mut self) -> Result<bool> {
        let (ir, op) = (self.ir, self.op);
        let Some(op) = op.cast::<Structured>(ir) else { return Ok(false) };
        let (Some(kind), &[target]) = (Library::of(ir, op), op.inits(ir)) else { return Ok(false) };
        match kind {
            Library::Contraction => self.contract(op)?,
            Library::Clear if fill_is_absorbed(ir, op.0) => {}
            Library::Clear => {
                let ([address, bytes], zero) = (self.bytes_of(target)?, self.zero(STATUS));
                self.call_out("memset", &[address, zero, bytes], WORD)?;
            }
            Library::Move => {
                let ([to, bytes], [from, _]) = (self.bytes_of(target)?, self.bytes_of(op.inputs(ir)[0])?);
                self.call_out("memmove", &[to, from, bytes], WORD)?;
            }
        }
        Ok(true)
    }

    /// The address and the length of a memref with no gaps.
    fn bytes_of(&mut self, memref: Value) -> Result<[cl::Value; 2]> {
        let (view, size) = (self.descriptor(memref)?, self.element_size(memref.ty(self.ir)).into());
        let address = self.advance(view.base.into(), view.offset, size);
        let [address, bytes] = [address, self.product(size, &view.sizes)].map(|word| self.made(word));
        self.spend(|e| e.b.ins().ushr_imm(bytes, 6));
        Ok([address, bytes])
    }

    /// Passes the three addresses, and each loop as its extent and its stride in each operand.
    fn contract(&mut self, op: Structured) -> Result {
        let ir = self.ir;
        let mut loops = Vec::new();
        for (memref, dim) in op.loop_sources(ir) {
            loops.push(Indices::from_elem(self.descriptor(memref)?.sizes[dim], 1));
        }
        self.spend(|e| {
            let products = e.checked_product(1, &loops.iter().map(|words| words[0]).collect::<Indices>());
            e.b.ins().ushr_imm(products, 5)
        });
        let mut arguments = Vec::new();
        for (position, &memref) in op.0.operands(ir).iter().enumerate() {
            let (view, map) =
                (self.descriptor(memref)?, LinearMap::of(op.map(ir, position)).expect("the op is linear"));
            let mut combined = |start: Index, factors: &[i64]| {
                factors
                    .iter()
                    .zip(&view.strides)
                    .fold(start, |sum, (&factor, &stride)| self.advance(sum, factor.into(), stride))
            };
            for (words, factors) in loops.iter_mut().zip(&map.steps) {
                words.push(combined(0.into(), factors));
            }
            let (offset, size) = (combined(view.offset, &map.start), self.element_size(memref.ty(ir)));
            let address = self.advance(view.base.into(), offset, size.into());
            arguments.push(self.made(address));
        }
        let table = self.stack_bytes(32 * loops.len());
        for (position, &word) in loops.iter().flatten().enumerate() {
            let word = self.made(word);
            self.b.ins().store(ACCESS, word, table, 8 * position as i32);
        }
        let overwrites = op.0.prev(ir).is_some_and(|previous| fill_is_absorbed(ir, previous));
        arguments.extend([table, self.word(loops.len() as i64), self.word(overwrites.into())]);
        let is_single = op.inits(ir)[0].ty(ir).element(ir) == Type::F32;
        self.call_out(if is_single { "purlin_contract_f32" } else { "purlin_contract_f64" }, &arguments, STATUS)
            .map(drop)
    }
}
