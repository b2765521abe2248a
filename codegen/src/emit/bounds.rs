//! The tests of views that no op can express: that one is what its type says, and that it stays in its buffer.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as cl, InstBuilder, types};
use purlin_ir::{DYNAMIC, Type};

use super::Emitter;
use super::views::{Descriptor, Index};

impl Emitter<'_, '_> {
    /// Whether either `excuse` holds or two words are equal.
    fn or_equal(&mut self, excuse: cl::Value, a: Index, b: Index) -> cl::Value {
        let (a, b) = (self.made(a), self.made(b));
        let are_equal = self.b.ins().icmp(IntCC::Equal, a, b);
        self.b.ins().bor(excuse, are_equal)
    }

    fn is_empty(&mut self, view: &Descriptor) -> cl::Value {
        let no = self.zero(types::I8);
        view.sizes.iter().fold(no, |so_far, &size| self.or_equal(so_far, size, 0.into()))
    }

    /// An empty view may have any layout, and a dimension with one index any stride.
    pub(super) fn require_type(&mut self, ty: Type, view: &Descriptor, strides: &[i64], offset: i64) {
        let (shape, complaint) = (ty.shape(self.ir), format!("does not fit {}", ty.display(self.ir)));
        let differs = |&(claimed, actual): &(Index, Index)| claimed != DYNAMIC.into() && claimed != actual;
        let sizes = shape.iter().map(|&size| size.into()).zip(view.sizes.iter().copied());
        for (claimed, actual) in [((shape.len() as i64).into(), view.rank)].into_iter().chain(sizes).filter(differs) {
            let no = self.zero(types::I8);
            let agree = self.or_equal(no, claimed, actual);
            self.require(agree, &complaint);
        }
        let strides = match ty.layout(self.ir) {
            Some(_) => strides.iter().map(|&stride| stride.into()).collect(),
            None => self.dense_strides(&view.sizes[..shape.len()]),
        };
        let layout = strides.into_iter().zip(view.strides.iter().copied()).chain([(offset.into(), view.offset)]);
        for (dim, (claimed, actual)) in layout.enumerate().filter(|(_, pair)| differs(pair)) {
            let mut excuse = self.is_empty(view);
            if dim < shape.len() {
                excuse = self.or_equal(excuse, view.sizes[dim], 1.into());
            }
            let agree = self.or_equal(excuse, claimed, actual);
            self.require(agree, &complaint);
        }
    }

    /// The address after the last element of a view that is known to fit in its buffer.
    pub(super) fn end_of(&mut self, ty: Type, view: &Descriptor) -> cl::Value {
        let (mut count, zero) = (self.advance(view.offset, 1.into(), 1.into()), self.word(0));
        for (&size, &stride) in view.sizes.iter().zip(&view.strides) {
            let (steps, stride) = (self.advance(size, (-1).into(), 1.into()), self.made(stride));
            let forward = self.b.ins().smax(stride, zero);
            count = self.advance(count, steps, forward.into());
        }
        let end = self.advance(view.base.into(), count, self.element_size(ty).into());
        let (is_empty, end) = (self.is_empty(view), self.made(end));
        self.b.ins().select(is_empty, view.base, end)
    }

    /// All elements must lie between the base and the limit. No step is taken that is longer than that, so nothing wraps.
    pub(super) fn require_inside(&mut self, ty: Type, view: &Descriptor) {
        let bytes = self.b.ins().isub(view.limit.expect("the module has limits"), view.base);
        let (size, zero, offset) = (self.word(self.element_size(ty).max(1)), self.word(0), self.made(view.offset));
        let room = self.b.ins().udiv(bytes, size);
        let mut fits = self.b.ins().icmp(IntCC::UnsignedLessThan, offset, room);
        let mut ends = [offset; 2];
        for (&size, &stride) in view.sizes.iter().zip(&view.strides) {
            let (size, stride) = (self.made(size), self.made(stride));
            let is_size = self.b.ins().icmp_imm(IntCC::SignedGreaterThanOrEqual, size, 0);
            self.require(is_size, "has a negative size");
            let (steps, length) = (self.b.ins().iadd_imm(size, -1), self.b.ins().iabs(stride));
            let (distance, overflows) = self.b.ins().umul_overflow(steps, length);
            let distance = self.b.ins().select(overflows, room, distance);
            let is_short = self.b.ins().icmp(IntCC::UnsignedLessThan, distance, room);
            fits = self.b.ins().band(fits, is_short);
            let reach = self.b.ins().imul(steps, stride);
            let (down, up) = (self.b.ins().smin(reach, zero), self.b.ins().smax(reach, zero));
            ends = [self.b.ins().iadd(ends[0], down), self.b.ins().iadd(ends[1], up)];
        }
        for end in ends {
            let is_inside = self.b.ins().icmp(IntCC::UnsignedLessThan, end, room);
            fits = self.b.ins().band(fits, is_inside);
        }
        let is_empty = self.is_empty(view);
        let is_safe = self.b.ins().bor(fits, is_empty);
        self.require(is_safe, "is out of bounds of its buffer");
    }
}
