//! Loads and stores. In memory a value is its numbers with no gaps, each in whole bytes.

use cranelift_codegen::ir::{self as cl, InstBuilder, Opcode, types};
use purlin_ir::{Result, Type, Value};

use super::layout::{WORD, numbers_of};
use super::memory::ACCESS;
use super::{Emitter, Parts};

impl Emitter<'_, '_> {
    /// The last index is added last, so that all the rest can leave the innermost loop.
    fn address(&mut self, memref: Value, indices: &[Value]) -> Result<cl::Value> {
        let (view, size) = (self.descriptor(memref)?, self.element_size(memref.ty(self.ir)).into());
        let mut address = self.advance(view.base.into(), view.offset, size);
        for (&index, &stride) in indices.iter().zip(&view.strides) {
            let step = self.advance(0.into(), stride, size);
            for term in self.terms(index) {
                let term = self.index(term)?;
                address = self.advance(address, term, step);
            }
        }
        Ok(self.made(address))
    }

    /// An index as a sum. Addresses wrap as indices do, so each term can be scaled by itself.
    fn terms(&self, mut index: Value) -> smallvec::SmallVec<[Value; 4]> {
        let mut terms = smallvec::SmallVec::<[Value; 4]>::new();
        while let Some(sum) = index.defined_by::<purlin_arith::AddI>(self.ir).filter(|_| terms.len() < 2) {
            terms.insert(0, sum.rhs(self.ir));
            index = sum.lhs(self.ir);
        }
        terms.insert(0, index);
        terms
    }

    pub(super) fn load(&mut self, memref: Value, indices: &[Value]) -> Result {
        let address = self.address(memref, indices)?;
        let parts = self.read(self.op.result(self.ir, 0).ty(self.ir), address);
        self.give(parts)
    }

    pub(super) fn store(&mut self, value: Value, memref: Value, indices: &[Value]) -> Result {
        let address = self.address(memref, indices)?;
        self.write(value, address)
    }

    /// The chunks in which a value is read and written, if it has a whole one.
    fn stored_chunk(&self, ty: Type) -> Option<cl::Type> {
        let (number, count) = numbers_of(self.ir, ty);
        let chunk = match number.bit_width(self.ir)? {
            1 | 8 | 16 => self.chunk_type(ty).and(Some(types::I32X4)),
            32 | 64 => self.chunk_type(ty),
            _ => None,
        };
        chunk.filter(|chunk| chunk.lane_count() as usize <= count)
    }

    /// Reads a value, and no byte beyond it. A last chunk that is not full is read with the end of the one before.
    pub(super) fn read(&mut self, ty: Type, address: cl::Value) -> Parts {
        if ty.is_memref(self.ir) {
            let words = 0..self.part_types(ty).unwrap_or_default().len() as i32;
            return words.map(|word| self.b.ins().load(WORD, ACCESS, address, 8 * word)).collect();
        }
        let (number, count) = numbers_of(self.ir, ty);
        let size = number.byte_size(self.ir).unwrap_or_default() as usize;
        let Some(chunk) = self.stored_chunk(ty) else {
            return (0..count).map(|lane| self.read_number(number, address, (lane * size) as i32)).collect();
        };
        let (lanes, mut parts) = (chunk.lane_count() as usize, Parts::new());
        for first in (0..count).step_by(lanes) {
            let start = first.min(count - lanes);
            let whole = self.read_chunk(chunk, number, address, (start * size) as i32);
            parts.push(self.shuffle([whole; 2], &Vec::from_iter(first - start..lanes)));
        }
        parts
    }

    fn read_chunk(&mut self, chunk: cl::Type, number: Type, address: cl::Value, at: i32) -> cl::Value {
        let size = number.byte_size(self.ir).unwrap_or_default() as u8;
        let Some(word) = narrow_lanes(size) else { return self.b.ins().load(chunk, ACCESS, address, at) };
        let together = self.b.ins().load(word.lane_type(), ACCESS, address, at);
        let sources = [self.b.ins().scalar_to_vector(word, together), self.zero(word)];
        let bytes: Vec<u8> =
            (0..16).map(|byte| if byte % 4 < size { byte / 4 * size + byte % 4 } else { 16 }).collect();
        let spread = self.shuffle_bytes(sources, &bytes, chunk);
        if number == Type::I1 { self.signed(spread, 1) } else { spread }
    }

    fn read_number(&mut self, ty: Type, address: cl::Value, at: i32) -> cl::Value {
        let (machine, width) = (self.lane_type(ty), ty.bit_width(self.ir).unwrap_or_default());
        if width.div_ceil(8) == machine.bytes() {
            let number = self.b.ins().load(machine, ACCESS, address, at);
            return self.wrapped(number, width);
        }
        let mut number = self.zero(machine);
        for position in 0..width.div_ceil(8) as i32 {
            let byte = self.b.ins().load(types::I8, ACCESS, address, at + position);
            let wide = self.b.ins().uextend(machine, byte);
            let placed = self.b.ins().ishl_imm(wide, i64::from(8 * position));
            number = self.b.ins().bor(number, placed);
        }
        self.wrapped(number, width)
    }

    pub(super) fn write(&mut self, value: Value, address: cl::Value) -> Result {
        if value.ty(self.ir).is_memref(self.ir) {
            for (part, word) in self.parts(value)?.into_iter().zip(0..) {
                self.b.ins().store(ACCESS, part, address, 8 * word);
            }
            return Ok(());
        }
        let (number, count) = numbers_of(self.ir, value.ty(self.ir));
        let size = number.byte_size(self.ir).unwrap_or_default() as usize;
        let Some(chunk) = self.stored_chunk(value.ty(self.ir)) else {
            for (position, lane) in self.lanes(value)?.into_iter().enumerate() {
                self.write_number(lane, size, address, (position * size) as i32);
            }
            return Ok(());
        };
        let (lanes, chunks) = (chunk.lane_count() as usize, self.chunks(value, chunk)?);
        for (position, first) in (0..count).step_by(lanes).enumerate() {
            let start = first.min(count - lanes);
            let taken = Vec::from_iter(start % lanes..start % lanes + lanes);
            let whole = self.shuffle([chunks[start / lanes], chunks[position]], &taken);
            self.write_chunk(whole, number, address, (start * size) as i32);
        }
        Ok(())
    }

    fn write_chunk(&mut self, mut chunk: cl::Value, number: Type, address: cl::Value, at: i32) {
        let size = number.byte_size(self.ir).unwrap_or_default() as u8;
        if let Some(word) = narrow_lanes(size) {
            let numbers = if number == Type::I1 { self.with(chunk, Opcode::Band, 1) } else { chunk };
            let bytes: Vec<u8> = (0..16).map(|byte| byte / size % 4 * 4 + byte % size).collect();
            let together = self.shuffle_bytes([numbers; 2], &bytes, word);
            chunk = self.b.ins().extractlane(together, 0);
        }
        self.b.ins().store(ACCESS, chunk, address, at);
    }

    fn write_number(&mut self, number: cl::Value, size: usize, address: cl::Value, at: i32) {
        if self.type_of(number).bytes() as usize == size {
            self.b.ins().store(ACCESS, number, address, at);
            return;
        }
        for position in 0..size as i32 {
            let lowered = self.b.ins().ushr_imm(number, i64::from(8 * position));
            let byte = self.b.ins().ireduce(types::I8, lowered);
            self.b.ins().store(ACCESS, byte, address, at + position);
        }
    }
}

/// For numbers of fewer bytes than their lanes: a chunk whose first lane holds four of them, as they lie in memory.
fn narrow_lanes(size: u8) -> Option<cl::Type> {
    match size {
        1 => Some(types::I32X4),
        2 => Some(types::I64X2),
        _ => None,
    }
}
