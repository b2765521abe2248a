//! Descriptors of memrefs, and the ops that only change those.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as cl, InstBuilder};
use purlin_interfaces::Mixed;
use purlin_ir::{DYNAMIC, Result, Value, ensure};
use purlin_memref::*;
use smallvec::SmallVec;

use super::layout::{UNRANKED_RANK, room};
use super::{Emitter, Parts};

/// A word that may be known while compiling.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Index {
    Static(i64),
    Dynamic(cl::Value),
}

impl From<i64> for Index {
    fn from(number: i64) -> Self {
        Index::Static(number)
    }
}

impl From<cl::Value> for Index {
    fn from(value: cl::Value) -> Self {
        Index::Dynamic(value)
    }
}

pub(super) type Indices = SmallVec<[Index; 4]>;

/// Where a memref's elements are. An unranked one has sizes of one and strides of zero beyond its rank.
#[derive(Clone)]
pub(super) struct Descriptor {
    pub allocation: cl::Value,
    pub base: cl::Value,
    pub offset: Index,
    pub rank: Index,
    pub sizes: Indices,
    pub strides: Indices,
}

impl Descriptor {
    /// The inverse of [`Emitter::words`].
    pub fn from_words(words: &[cl::Value]) -> Self {
        let (sizes, strides) = words[4..].split_at((words.len() - 4) / 2);
        let [sizes, strides] = [sizes, strides].map(|words| words.iter().map(|&word| word.into()).collect());
        Self { allocation: words[0], base: words[1], offset: words[2].into(), rank: words[3].into(), sizes, strides }
    }
}

impl Emitter<'_, '_> {
    pub(super) fn index(&mut self, index: impl Into<Mixed>) -> Result<Index> {
        Ok(match index.into().folded(self.ir) {
            Mixed::Static(number) => number.into(),
            Mixed::Dynamic(value) => self.one(value)?.into(),
        })
    }

    pub(super) fn indices(&mut self, list: &[Mixed]) -> Result<Indices> {
        list.iter().map(|&index| self.index(index)).collect()
    }

    pub(super) fn made(&mut self, index: Index) -> cl::Value {
        match index {
            Index::Static(number) => self.word(number),
            Index::Dynamic(value) => value,
        }
    }

    /// `start + count * step`.
    pub(super) fn advance(&mut self, start: Index, count: Index, step: Index) -> Index {
        use Index::{Dynamic, Static};
        let distance = match (count, step) {
            (Static(count), Static(step)) => Static(count.wrapping_mul(step)),
            (Static(1), other) | (other, Static(1)) => other,
            (Static(0), _) | (_, Static(0)) => Static(0),
            (Static(number), Dynamic(value)) | (Dynamic(value), Static(number)) => {
                self.b.ins().imul_imm(value, number).into()
            }
            (Dynamic(count), Dynamic(step)) => self.b.ins().imul(count, step).into(),
        };
        match (start, distance) {
            (Static(start), Static(distance)) => Static(start.wrapping_add(distance)),
            (Static(0), other) | (other, Static(0)) => other,
            (Static(number), Dynamic(value)) | (Dynamic(value), Static(number)) => {
                self.b.ins().iadd_imm(value, number).into()
            }
            (Dynamic(start), Dynamic(distance)) => self.b.ins().iadd(start, distance).into(),
        }
    }

    /// The strides of dimensions that lie densely in one another, from the stride of the innermost.
    pub(super) fn dense_strides(&mut self, sizes: &[Index], innermost: Index) -> Indices {
        let mut strides = Indices::from_elem(innermost, sizes.len());
        for dim in (1..sizes.len()).rev() {
            strides[dim - 1] = self.advance(0.into(), strides[dim], sizes[dim]);
        }
        strides
    }

    pub(super) fn descriptor(&mut self, memref: Value) -> Result<Descriptor> {
        let (ty, parts) = (memref.ty(self.ir), self.parts(memref)?);
        let Some((strides, offset)) = ty.strides_and_offset(self.ir) else { return Ok(Descriptor::from_words(&parts)) };
        let mut open = parts[2..].iter();
        let mut next = |&number: &i64| match number {
            DYNAMIC => Index::Dynamic(*open.next().expect("each open number has a part")),
            _ => Index::Static(number),
        };
        Ok(Descriptor {
            allocation: parts[0],
            base: parts[1],
            offset: next(&offset),
            rank: (strides.len() as i64).into(),
            sizes: ty.shape(self.ir).iter().map(&mut next).collect(),
            strides: strides.iter().map(&mut next).collect(),
        })
    }

    /// All of a descriptor, with room for so many dimensions.
    pub(super) fn words(&mut self, mut descriptor: Descriptor, room: usize) -> Parts {
        descriptor.sizes.resize(room, 1.into());
        descriptor.strides.resize(room, 0.into());
        let numbers =
            [descriptor.offset, descriptor.rank].into_iter().chain(descriptor.sizes).chain(descriptor.strides);
        [descriptor.allocation, descriptor.base].into_iter().chain(numbers.map(|number| self.made(number))).collect()
    }

    /// The parts of a memref of some type. What the type says is believed from here on, so it is tested.
    pub(super) fn described(&mut self, ty: purlin_ir::Type, descriptor: Descriptor, is_tested: bool) -> Result<Parts> {
        let ir = self.ir;
        let Some((strides, offset)) = ty.strides_and_offset(ir) else {
            ensure!(UNRANKED_RANK.allows(descriptor.sizes.len()), "gives an unranked memref too high a rank");
            return Ok(self.words(descriptor, room(ir, ty)));
        };
        let mut parts = Parts::from_slice(&[descriptor.allocation, descriptor.base]);
        ensure!(descriptor.sizes.len() >= strides.len(), "takes an unranked memref for one of too high a rank");
        let heads = [(strides.len() as i64, descriptor.rank), (offset, descriptor.offset)];
        let sizes = ty.shape(ir).iter().copied().zip(descriptor.sizes.clone());
        for (position, (claimed, number)) in
            heads.into_iter().chain(sizes).chain(strides.iter().copied().zip(descriptor.strides)).enumerate()
        {
            // The stride of a dimension with one element is never used.
            let is_idle = position.checked_sub(2 + strides.len()).is_some_and(|dim| ty.shape(ir)[dim] == 1);
            if claimed == DYNAMIC {
                parts.push(self.made(number));
            } else if is_tested && !is_idle && number != claimed.into() {
                let (claimed, number) = (self.word(claimed), self.made(number));
                self.require_equal(claimed, number, &format!("does not fit {}", ty.display(ir)));
            }
        }
        Ok(parts)
    }

    /// Returns whether the current op makes a view or asks about one.
    pub(super) fn view(&mut self) -> Result<bool> {
        let (ir, op) = (self.ir, self.op);
        let Some(&source) = op.operands(ir).first().filter(|source| source.ty(ir).is_memref(ir)) else {
            return Ok(false);
        };
        let mut view = self.descriptor(source)?;
        if let Some(dim) = op.cast::<Dim>(ir) {
            let size = self.size_at(&view, dim.index(ir))?;
            return self.give([size]).map(|()| true);
        } else if op.is::<Rank>(ir) {
            let rank = self.made(view.rank);
            return self.give([rank]).map(|()| true);
        } else if op.is::<ExtractAlignedPointerAsIndex>(ir) {
            return self.give([view.base]).map(|()| true);
        } else if op.is::<ExtractStridedMetadata>(ir) {
            let mut words = self.words(view, room(ir, source.ty(ir)));
            words.remove(3);
            return self.receive(op.results(ir), &words).map(|()| true);
        } else if op.is::<DistinctObjects>(ir) {
            let parts = self.passed(op.operands(ir))?;
            return self.receive(op.results(ir), &parts).map(|()| true);
        } else if let Some(subview) = op.cast::<SubView>(ir) {
            self.slice(&mut view, subview)?;
        } else if let Some(cast) = op.cast::<ReinterpretCast>(ir) {
            let layout = cast.layout(ir);
            view.offset = self.index(layout.offsets[0])?;
            (view.sizes, view.strides) = (self.indices(&layout.sizes)?, self.indices(&layout.strides)?);
        } else if let Some(expand) = op.cast::<ExpandShape>(ir) {
            let (sizes, mut strides) = (self.indices(&expand.result_sizes(ir))?, Indices::new());
            for (group, &stride) in expand.groups(ir).iter().zip(&view.strides) {
                strides.extend(self.dense_strides(&sizes[group.clone()], stride));
            }
            strides.resize(sizes.len(), 1.into());
            (view.sizes, view.strides) = (sizes, strides);
        } else if let Some(collapse) = op.cast::<CollapseShape>(ir) {
            self.collapse(&mut view, collapse);
        } else if let Some(transpose) = op.cast::<Transpose>(ir) {
            let order = transpose.permutation(ir).dim_positions().unwrap_or_default();
            [view.sizes, view.strides] =
                [&view.sizes, &view.strides].map(|old| order.iter().map(|&dim| old[dim]).collect());
        } else if let Some(bytes) = op.cast::<View>(ir) {
            let shift = self.one(bytes.byte_shift(ir))?;
            (view.base, view.offset) = (self.b.ins().iadd(view.base, shift), 0.into());
            view.sizes = self.indices(&Mixed::join(bytes.result(ir).ty(ir).shape(ir), bytes.sizes(ir)))?;
            view.strides = self.dense_strides(&view.sizes, 1.into());
        } else if !(op.is::<Cast>(ir) || op.is::<MemorySpaceCast>(ir) || op.is::<AssumeAlignment>(ir)) {
            return Ok(false);
        }
        if source.ty(ir).is_ranked(ir) || op.is::<ReinterpretCast>(ir) {
            view.rank = (view.sizes.len() as i64).into();
        }
        let parts = self.described(op.result(ir, 0).ty(ir), view, op.is::<Cast>(ir))?;
        self.give(parts).map(|()| true)
    }

    fn size_at(&mut self, view: &Descriptor, dim: Value) -> Result<cl::Value> {
        if let (Some(dim), Index::Static(_)) = (dim.constant_int(self.ir), view.rank)
            && let Some(&size) = view.sizes.get(dim as usize)
        {
            return Ok(self.made(size));
        }
        let (dim, rank, mut found) = (self.one(dim)?, self.made(view.rank), self.word(0));
        let exists = self.b.ins().icmp(IntCC::UnsignedLessThan, dim, rank);
        self.require(exists, "asks for a dimension that there is not");
        for (position, &size) in view.sizes.iter().enumerate() {
            let (is_wanted, size) = (self.b.ins().icmp_imm(IntCC::Equal, dim, position as i64), self.made(size));
            found = self.b.ins().select(is_wanted, size, found);
        }
        Ok(found)
    }

    fn slice(&mut self, view: &mut Descriptor, op: SubView) -> Result {
        let (slice, dropped) = (op.slice(self.ir), op.dropped_dims(self.ir));
        view.sizes.clear();
        for (dim, stride) in std::mem::take(&mut view.strides).into_iter().enumerate() {
            let (offset, step) = (self.index(slice.offsets[dim])?, self.index(slice.strides[dim])?);
            view.offset = self.advance(view.offset, offset, stride);
            if !dropped[dim] {
                view.sizes.push(self.index(slice.sizes[dim])?);
                view.strides.push(self.advance(0.into(), step, stride));
            }
        }
        Ok(())
    }

    /// A group's stride is that of its innermost dimension that has more than one element.
    fn collapse(&mut self, view: &mut Descriptor, op: CollapseShape) {
        let (sizes, strides) = (std::mem::take(&mut view.sizes), std::mem::take(&mut view.strides));
        for group in op.groups(self.ir).iter() {
            let (mut size, mut stride) = (sizes[group.start], strides[group.start]);
            for dim in group.clone().skip(1) {
                size = self.advance(0.into(), size, sizes[dim]);
                stride = match sizes[dim] {
                    Index::Static(1) => stride,
                    Index::Static(_) => strides[dim],
                    Index::Dynamic(own) => {
                        let is_unit = self.b.ins().icmp_imm(IntCC::Equal, own, 1);
                        let (outer, inner) = (self.made(stride), self.made(strides[dim]));
                        self.b.ins().select(is_unit, outer, inner).into()
                    }
                };
            }
            view.sizes.push(size);
            view.strides.push(stride);
        }
    }
}
