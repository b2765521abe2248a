//! Allocations and globals.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as cl, InstBuilder, MemFlags};
use cranelift_module::Linkage;
use purlin_func::Func;
use purlin_ir::{Ir, Op, Result, Type};
use purlin_memref::*;

use super::layout::WORD;
use super::views::{Descriptor, Index};
use super::{Emitter, Parts, STATUS, Site, global_symbol, internal};
use crate::Buffers;

/// Accesses have been tested or proved, and need no alignment.
pub(super) const ACCESS: MemFlags = MemFlags::new().with_notrap();

/// The largest `memref.alloca` that is part of the machine's frame.
const FRAME_BYTES: u64 = 4096;

pub(super) fn holds_memrefs(ir: &Ir, ty: Type) -> bool {
    ty.is_memref(ir) && ty.element(ir).is_memref(ir)
}

impl Emitter<'_, '_> {
    /// Whether an op is an `alloca` that is not part of the machine's frame, but is freed when the function returns.
    /// That is so too if it could outlive the function, since a late write would then damage the stack.
    pub(super) fn is_scoped(&self, op: Op) -> bool {
        let ir = self.ir;
        let Some(ty) = op.cast::<Alloca>(ir).map(|alloca| alloca.memref(ir).ty(ir)) else { return false };
        let is_small = ty.byte_size(ir).is_some_and(|size| (1..=FRAME_BYTES).contains(&size));
        let returns_memref = |function: Func| function.result_types(ir).iter().any(|ty| ty.is_memref(ir));
        let may_escape = self.unit.stores_memrefs || op.enclosing::<Func>(ir).is_some_and(returns_memref);
        !is_small || may_escape || !op.parent_block(ir).is_some_and(|block| block.is_entry(ir))
    }

    /// Returns whether the current op allocates, frees or accesses memory.
    pub(super) fn memory(&mut self) -> Result<bool> {
        let (ir, op) = (self.ir, self.op);
        if let Some(load) = op.cast::<Load>(ir) {
            self.load(load.memref(ir), load.indices(ir))?;
        } else if let Some(store) = op.cast::<Store>(ir) {
            self.store(store.value(ir), store.memref(ir), store.indices(ir))?;
        } else if let Some(allocation) = op.cast::<Allocation>(ir) {
            self.allocate(allocation)?;
        } else if op.is::<Dealloc>(ir) && self.stands_alone() {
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
        let size = crate::target::global_size(ir, global).map_err(|error| global.0.blame(ir, error))?;
        if !unit.globals.contains_key(&global.0) {
            let symbol = global_symbol(unit.emitted.globals.len());
            let linkage = if unit.setting.target.stands_alone { Linkage::Local } else { Linkage::Import };
            // A write to a constant is undefined, but must not crash.
            let is_writable = !global.constant(ir) || unit.setting.buffers == Buffers::Program;
            let id = unit.module.declare_data(&symbol, linkage, is_writable, false).map_err(internal)?;
            unit.globals.insert(global.0, id);
            unit.emitted.globals.push((global, id));
        }
        let symbol = unit.module.declare_data_in_func(unit.globals[&global.0], self.b.func);
        let mut parts = Parts::from_elem(self.b.ins().symbol_value(WORD, symbol), 2);
        // A type leaves a stride open if a size inside it is 0. There is no element to find then, so any will do.
        let strides = purlin_ir::row_major_strides(op.result(ir).ty(ir).shape(ir));
        parts.extend(strides.iter().filter(|&&stride| stride == purlin_ir::DYNAMIC).map(|_| self.word(0)));
        if self.unit.layout.has_limits {
            parts.push(self.b.ins().iadd_imm(parts[0], size as i64));
        }
        Ok(parts)
    }

    fn allocate(&mut self, op: Allocation) -> Result {
        let (ir, ty) = (self.ir, op.memref(self.ir).ty(self.ir));
        let sizes = self.indices(&op.sizes(ir))?;
        let address = if op.0.is::<Alloca>(ir) && !self.is_scoped(op.0) {
            self.stack_bytes(ty.byte_size(ir).unwrap_or_default() as usize)
        } else {
            self.heap_block(op, &sizes)?
        };
        let (rank, strides) = ((sizes.len() as i64).into(), self.dense_strides(&sizes));
        let descriptor =
            Descriptor { allocation: address, base: address, offset: 0.into(), rank, sizes, strides, limit: None };
        let parts = self.described(ty, descriptor, false)?;
        self.give(parts)
    }

    fn heap_block(&mut self, op: Allocation, sizes: &[Index]) -> Result<cl::Value> {
        let (ir, ty) = (self.ir, op.memref(self.ir).ty(self.ir));
        // Even an empty memref has a base of rank 0, and so one element.
        let (one, all) = (self.word(self.element_size(ty)), self.checked_product(self.element_size(ty), sizes));
        let bytes = self.b.ins().umax(all, one);
        let alignment = op.0.attr(ir, "alignment").and_then(|attr| attr.as_i64(ir)).unwrap_or(1);
        let (is_scoped, holds_memrefs) = (op.0.is::<Alloca>(ir), holds_memrefs(ir, ty));
        if self.stands_alone() {
            let address = self.c_allocate(bytes, alignment, self.frame.filter(|_| is_scoped))?;
            if holds_memrefs {
                let zero = self.zero(STATUS);
                self.call_out("memset", &[address, zero, bytes], WORD)?;
            }
            return Ok(address);
        }
        let [alignment, is_scoped, is_fresh] =
            [alignment, is_scoped.into(), holds_memrefs.into()].map(|it| self.word(it));
        let address = self.call_out("purlin_allocate", &[bytes, alignment, is_scoped, is_fresh], WORD)?;
        self.require_at(address, Site::OutOfMemory(op.0));
        Ok(address)
    }

    /// The product of a number and some sizes, or the largest word if that overflows.
    pub(super) fn checked_product(&mut self, first: i64, factors: &[Index]) -> cl::Value {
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
            element if element.is_memref(self.ir) => 8 * self.part_types(element).unwrap_or_default().len() as i64,
            element => element.byte_size(self.ir).unwrap_or_default() as i64,
        }
    }
}
