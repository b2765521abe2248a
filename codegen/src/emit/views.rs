//! Descriptors of memrefs, and the ops that only change those.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as cl, InstBuilder};
use purlin_interfaces::Mixed;
use purlin_ir::{DYNAMIC, Result, Type, Value, ensure};
use purlin_memref::*;
use smallvec::SmallVec;

use super::layout::{UNRANKED_RANK, room};
use super::{CHECK, Emitter, Parts};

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
    /// The address at which the buffer ends. If there is none, it ends with the last of these elements.
    pub limit: Option<cl::Value>,
}

impl Descriptor {
    /// The inverse of [`Emitter::words`].
    pub fn from_words(words: &[cl::Value]) -> Self {
        let (sizes, strides) = words[4..].split_at((words.len() - 4) / 2);
        let [sizes, strides] = [sizes, strides].map(|words| words.iter().map(|&word| word.into()).collect());
        let (offset, rank) = (words[2].into(), words[3].into());
        Self { allocation: words[0], base: words[1], offset, rank, sizes, strides, limit: None }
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

    pub(super) fn product(&mut self, first: Index, factors: &[Index]) -> Index {
        factors.iter().fold(first, |product, &factor| self.advance(0.into(), product, factor))
    }

    /// The strides of a memref with no layout.
    pub(super) fn dense_strides(&mut self, sizes: &[Index]) -> Indices {
        (1..=sizes.len()).map(|inner| self.product(1.into(), &sizes[inner..])).collect()
    }

    /// The descriptor of a memref that the current op uses, and does not only pass on.
    pub(super) fn descriptor(&mut self, memref: Value) -> Result<Descriptor> {
        let (ty, mut parts) = (memref.ty(self.ir), self.parts(memref)?);
        let limit = if self.unit.layout.has_limits { parts.pop() } else { None };
        if self.unit.has_poison {
            self.require(parts[1], "uses a memref that is poison or uninitialised");
        }
        let Some((strides, offset)) = ty.strides_and_offset(self.ir) else {
            return Ok(Descriptor { limit, ..Descriptor::from_words(&parts) });
        };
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
            limit,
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

    /// The parts of a memref of some type. What the type says is believed from here on, so it may have to be tested.
    pub(super) fn described(&mut self, ty: Type, view: Descriptor, is_tested: bool) -> Result<Parts> {
        let ir = self.ir;
        let limit = self.unit.layout.has_limits.then(|| view.limit.unwrap_or_else(|| self.end_of(ty, &view)));
        let Some((strides, offset)) = ty.strides_and_offset(ir) else {
            ensure!(UNRANKED_RANK.allows(view.sizes.len()), "gives an unranked memref too high a rank");
            return Ok(self.words(view, room(ir, ty)).into_iter().chain(limit).collect());
        };
        ensure!(view.sizes.len() >= strides.len(), "takes an unranked memref for one of too high a rank");
        if is_tested {
            self.require_type(ty, &view, &strides, offset);
        }
        let mut parts = Parts::from_slice(&[view.allocation, view.base]);
        let sizes = ty.shape(ir).iter().zip(view.sizes);
        for (&claimed, number) in
            [(&offset, view.offset)].into_iter().chain(sizes).chain(strides.iter().zip(view.strides))
        {
            if claimed == DYNAMIC {
                parts.push(self.made(number));
            }
        }
        parts.extend(limit);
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
            let limit = view.limit;
            let mut words = self.words(view, room(ir, source.ty(ir)));
            words.remove(3);
            words.insert_many(2, limit);
            return self.receive(op.results(ir), &words).map(|()| true);
        } else if op.is::<DistinctObjects>(ir) {
            let parts = self.passed(op.operands(ir))?;
            return self.receive(op.results(ir), &parts).map(|()| true);
        } else if let Some(cast) = op.cast::<ReinterpretCast>(ir) {
            let layout = cast.layout(ir);
            view.offset = self.index(layout.offsets[0])?;
            (view.sizes, view.strides) = (self.indices(&layout.sizes)?, self.indices(&layout.strides)?);
            if op.attr(ir, CHECK).is_some() {
                self.require_inside(source.ty(ir), &view);
            }
        } else if let Some(transpose) = op.cast::<Transpose>(ir) {
            let order = transpose.permutation(ir).dim_positions().unwrap_or_default();
            [view.sizes, view.strides] =
                [&view.sizes, &view.strides].map(|old| order.iter().map(|&dim| old[dim]).collect());
        } else if let Some(bytes) = op.cast::<View>(ir) {
            ensure!(
                !super::memory::holds_memrefs(ir, bytes.result(ir).ty(ir)),
                "cannot make memrefs of bytes in native code"
            );
            let shift = self.one(bytes.byte_shift(ir))?;
            (view.base, view.offset) = (self.b.ins().iadd(view.base, shift), 0.into());
            view.sizes = self.indices(&Mixed::join(bytes.result(ir).ty(ir).shape(ir), bytes.sizes(ir)))?;
            view.strides = self.dense_strides(&view.sizes);
        } else if op.is::<purlin_vector::TypeCast>(ir) {
            view.sizes = op.result(ir, 0).ty(ir).shape(ir).iter().map(|&size| size.into()).collect();
            view.strides = self.dense_strides(&view.sizes);
        } else if !(op.is::<Cast>(ir) || op.is::<MemorySpaceCast>(ir) || op.is::<AssumeAlignment>(ir)) {
            return Ok(false);
        }
        if source.ty(ir).is_ranked(ir) || op.is::<ReinterpretCast>(ir) {
            view.rank = (view.sizes.len() as i64).into();
        }
        let parts = self.described(op.result(ir, 0).ty(ir), view, op.is::<Cast>(ir) || op.attr(ir, CHECK).is_some())?;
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
}
