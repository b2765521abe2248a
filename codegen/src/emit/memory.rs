//! Allocations, globals, loads and stores.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as cl, InstBuilder, MemFlags, types};
use cranelift_module::Linkage;
use purlin_ir::{Ir, Op, Result, Type, Value, bail};
use purlin_memref::*;

use super::layout::{WORD, chunk_type, numbers_of, part_types};
use super::views::{Descriptor, Index};
use super::{Emitter, Parts, STATUS, global_symbol, internal};

/// Accesses have been tested or proved, and need no alignment.
pub(super) const ACCESS: MemFlags = MemFlags::new().with_notrap();

/// The largest `memref.alloca` that is part of the machine's frame.
const FRAME_BYTES: u64 = 4096;

/// Whether an op is an `alloca` that the run time serves, and frees when the function returns.
pub(super) fn is_scoped(ir: &Ir, op: Op) -> bool {
    let Some(alloca) = op.cast::<Alloca>(ir) else { return false };
    let ty = alloca.memref(ir).ty(ir);
    let is_small = ty.layout(ir).is_none()
        && !ty.element(ir).is_memref(ir)
        && ty.byte_size(ir).is_some_and(|size| size <= FRAME_BYTES);
    !(is_small && op.parent_block(ir).is_some_and(|block| block.is_entry(ir)))
}

impl Emitter<'_, '_> {
    /// Returns whether the current op allocates, frees or accesses memory.
    pub(super) fn memory(&mut self) -> Result<bool> {
        let (ir, op) = (self.ir, self.op);
        if let Some(load) = op.cast::<Load>(ir) {
            self.load(load.memref(ir), load.indices(ir))?;
        } else if let Some(store) = op.cast::<Store>(ir) {
            self.store(store.value(ir), store.memref(ir), store.indices(ir))?;
        } else if let Some(allocation) = op.cast::<Allocation>(ir) {
            self.allocate(allocation)?;
        } else if op.is::<Dealloc>(ir) && self.unit.stands_alone {
            let allocation = self.one(op.operand(ir, 0))?;
            self.call_out("free", &[allocation], STATUS)?;
        } else if op.is::<Dealloc>(ir) {
            let allocation = self.one(op.operand(ir, 0))?;
            let was_live = self.call_out("purlin_free", &[allocation], STATUS)?;
            self.require(was_live, "frees something that is not a live allocation");
        } else if !op.is::<Prefetch>(ir) {
            return Ok(false);
        }
        Ok(true)
    }

    pub(super) fn global(&mut self, op: GetGlobal) -> Result<Parts> {
        let (ir, unit) = (self.ir, &mut *self.unit);
        let global = Global(unit.symbols[&op.name(ir)]);
        if !unit.globals.contains_key(&global.0) {
            let symbol = global_symbol(unit.emitted.globals.len());
            let linkage = if unit.stands_alone { Linkage::Local } else { Linkage::Import };
            let id = unit.module.declare_data(&symbol, linkage, !global.constant(ir), false).map_err(internal)?;
            unit.globals.insert(global.0, id);
            unit.emitted.globals.push((global, id));
        }
        let symbol = unit.module.declare_data_in_func(unit.globals[&global.0], self.b.func);
        Ok(Parts::from_elem(self.b.ins().symbol_value(WORD, symbol), 2))
    }

    fn allocate(&mut self, op: Allocation) -> Result {
        let (ir, ty) = (self.ir, op.memref(self.ir).ty(self.ir));
        let sizes = self.indices(&op.sizes(ir))?;
        let (mut strides, mut offset) = (self.dense_strides(&sizes, 1.into()), 0);
        let mut factors = sizes.clone();
        if ty.layout(ir).is_some() {
            let (own, start) = ty.strides_and_offset(ir).unwrap_or_default();
            let Some(span) = crate::array::span(ty.shape(ir), &own, start).filter(|_| ty.has_static_shape(ir)) else {
                bail!("native code allocates a memref with a layout only if that and its shape are static");
            };
            (strides, offset) = (own.into_iter().map(Index::from).collect(), start);
            factors = [span.into()].into_iter().collect();
        }
        let address = if op.0.is::<Alloca>(ir) && !is_scoped(ir, op.0) {
            self.stack_bytes(ty.byte_size(ir).unwrap_or_default() as usize)
        } else {
            let bytes = self.checked_product(self.element_size(ty), &factors);
            let alignment = op.0.attr(ir, "alignment").and_then(|attr| attr.as_i64(ir)).unwrap_or(1);
            let address = if self.unit.stands_alone {
                self.c_allocate(bytes, alignment, op.0.is::<Alloca>(ir))?
            } else {
                let function = if op.0.is::<Alloca>(ir) { "purlin_allocate_in_frame" } else { "purlin_allocate" };
                let arguments = [bytes, self.word(alignment)];
                self.call_out(function, &arguments, WORD)?
            };
            self.require(address, "runs out of memory");
            address
        };
        let rank = (sizes.len() as i64).into();
        let descriptor = Descriptor { allocation: address, base: address, offset: offset.into(), rank, sizes, strides };
        let parts = self.described(ty, descriptor, false)?;
        self.give(parts)
    }

    fn checked_product(&mut self, first: i64, factors: &[Index]) -> cl::Value {
        let known = factors.iter().fold(first as u64, |product, factor| match factor {
            Index::Static(factor) => product.saturating_mul(*factor as u64),
            Index::Dynamic(_) => product,
        });
        let mut product = self.word(known as i64);
        for factor in factors {
            if let Index::Dynamic(factor) = *factor {
                let is_size = self.b.ins().icmp_imm(IntCC::SignedGreaterThanOrEqual, factor, 0);
                self.require(is_size, "has a negative size");
                let (low, overflows) = self.b.ins().umul_overflow(product, factor);
                let most = self.word(-1);
                product = self.b.ins().select(overflows, most, low);
            }
        }
        product
    }

    /// A memref lies in another as its parts.
    pub(super) fn element_size(&self, memref: Type) -> i64 {
        match memref.element(self.ir) {
            element if element.is_memref(self.ir) => 8 * part_types(self.ir, element).unwrap_or_default().len() as i64,
            element => element.byte_size(self.ir).unwrap_or_default() as i64,
        }
    }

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

    /// The chunks in which a value lies in memory, if it does. Each `i1` there is a byte.
    fn stored_chunk(&self, ty: Type) -> Option<cl::Type> {
        chunk_type(self.ir, ty.element(self.ir)).filter(|_| ty.is_vector(self.ir) && ty.element(self.ir) != Type::I1)
    }

    /// Reads a value, and no byte beyond it.
    pub(super) fn read(&mut self, ty: Type, address: cl::Value) -> Parts {
        if ty.is_memref(self.ir) {
            let words = 0..part_types(self.ir, ty).unwrap_or_default().len() as i32;
            return words.map(|word| self.b.ins().load(WORD, ACCESS, address, 8 * word)).collect();
        }
        let (number, count) = numbers_of(self.ir, ty);
        let size = number.byte_size(self.ir).unwrap_or_default() as usize;
        let (chunk, mut parts) = (self.stored_chunk(ty), Parts::new());
        let step = chunk.map_or(1, |chunk| chunk.lane_count() as usize);
        for first in (0..count).step_by(step) {
            let lanes = first..count.min(first + step);
            parts.push(match chunk {
                Some(chunk) if lanes.len() == step => self.b.ins().load(chunk, ACCESS, address, (first * size) as i32),
                Some(chunk) => {
                    let lanes: Parts =
                        lanes.map(|lane| self.read_number(number, address, (lane * size) as i32)).collect();
                    self.pack(&lanes, chunk)
                }
                None => self.read_number(number, address, (first * size) as i32),
            });
        }
        parts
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
        let (size, mut whole) = (number.byte_size(self.ir).unwrap_or_default() as usize, 0);
        if let Some(chunk) = self.stored_chunk(value.ty(self.ir)) {
            for (position, chunk) in self.chunks(value, chunk)?.into_iter().take(count * size / 16).enumerate() {
                self.b.ins().store(ACCESS, chunk, address, 16 * position as i32);
                whole += 16 / size;
            }
        }
        let lanes = if whole < count { self.lanes(value)? } else { Parts::new() };
        for (position, lane) in lanes.into_iter().enumerate().skip(whole) {
            let at = (position * size) as i32;
            if self.type_of(lane).bytes() as usize == size {
                self.b.ins().store(ACCESS, lane, address, at);
                continue;
            }
            for position in 0..size as i32 {
                let lowered = self.b.ins().ushr_imm(lane, i64::from(8 * position));
                let byte = self.b.ins().ireduce(types::I8, lowered);
                self.b.ins().store(ACCESS, byte, address, at + position);
            }
        }
        Ok(())
    }
}
