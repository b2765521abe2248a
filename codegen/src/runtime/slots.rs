//! Rust's side of the slots through which values pass. `emit/boundary.rs` has the layout.

use purlin_ir::{Context, DYNAMIC, Result, Shape, Type, bail, ensure, row_major_strides};

use super::Heap;
use crate::Array;
use crate::array::{kind_in, number_and_cell, span};
use crate::emit::layout::{numbers_of, room};

pub(crate) type Slot = u128;

pub(crate) fn slot_count(ctx: &Context, types: &[Type]) -> usize {
    types.iter().map(|&ty| if ty.is_memref(ctx) { 4 + 2 * room(ctx, ty) } else { numbers_of(ctx, ty).1 }).sum()
}

/// Shares out slots among the types.
pub(crate) fn split<'s>(ctx: &Context, types: &[Type], mut slots: &'s mut [Slot]) -> Vec<&'s mut [Slot]> {
    types.iter().map(|&ty| slots.split_off_mut(..slot_count(ctx, &[ty])).expect("there are enough")).collect()
}

/// A memref that native code has described, or is given.
pub(crate) struct Strided {
    base: *mut u8,
    element_size: usize,
    pub offset: i64,
    sizes: Shape,
    pub strides: Shape,
}

impl Strided {
    pub fn read(ctx: &Context, ty: Type, slots: &[Slot]) -> Self {
        let words = |first: usize| slots[first..][..slots[3] as u64 as usize].iter().map(|&word| word as i64).collect();
        Self {
            base: std::ptr::with_exposed_provenance_mut(slots[1] as usize),
            element_size: ty.element(ctx).byte_size(ctx).unwrap_or_default() as usize,
            offset: slots[2] as i64,
            sizes: words(4),
            strides: words(4 + room(ctx, ty)),
        }
    }

    fn write(&self, slots: &mut [Slot]) {
        let (base, room) = (self.base.expose_provenance() as Slot, (slots.len() - 4) / 2);
        slots[..4].copy_from_slice(&[base, base, self.offset as Slot, self.sizes.len() as Slot]);
        for dim in 0..room {
            slots[4 + dim] = *self.sizes.get(dim).unwrap_or(&1) as Slot;
            slots[4 + room + dim] = *self.strides.get(dim).unwrap_or(&0) as Slot;
        }
    }

    /// Visits the stretches with no gaps, in row-major order, each as its address and its length in bytes.
    fn for_each_run(&self, mut visit: impl FnMut(*mut u8, usize)) {
        let (mut outer, mut length) = (self.sizes.len(), 1);
        while outer > 0 && (self.strides[outer - 1] == length || self.sizes[outer - 1] == 1) {
            (outer, length) = (outer - 1, length * self.sizes[outer - 1]);
        }
        for run in 0..if self.sizes.contains(&0) { 0 } else { self.sizes[..outer].iter().product() } {
            let step = |(rest, at): (i64, i64), dim: usize| {
                (rest / self.sizes[dim], at + rest % self.sizes[dim] * self.strides[dim])
            };
            let (_, position) = (0..outer).rfold((run, self.offset), step);
            visit(
                self.base.wrapping_offset(position as isize * self.element_size as isize),
                length as usize * self.element_size,
            );
        }
    }

    /// # Safety
    ///
    /// The memref must be live, and `bytes` must be as many as it has.
    pub unsafe fn overwrite(&self, mut bytes: &[u8]) {
        self.for_each_run(|address, length| {
            let run = bytes.split_off(..length).expect("the sizes agree");
            // SAFETY: the run lies in the memref.
            unsafe { std::ptr::copy(run.as_ptr(), address, length) }
        });
    }
}

/// A copy of the value that native code has put in some slots.
///
/// # Safety
///
/// If it is a memref, that must be live.
pub(crate) unsafe fn take(ctx: &Context, ty: Type, slots: &[Slot]) -> Array<'static> {
    let (number, cell) = number_and_cell(ctx, ty);
    if !ty.is_memref(ctx) {
        let size = number.byte_size(ctx).unwrap_or_default() as usize;
        let bytes: Vec<u8> = slots.iter().flat_map(|slot| slot.to_le_bytes().into_iter().take(size)).collect();
        return Array::from_bytes(ctx, ty, &cell, &bytes);
    }
    let memref = Strided::read(ctx, ty, slots);
    let mut array = Array::zeros(kind_in(ctx, ty), &[&memref.sizes[..], &cell].concat());
    let mut rest = array.bytes_mut().unwrap_or_default();
    memref.for_each_run(|address, length| {
        // SAFETY: the run lies in the memref.
        let run = unsafe { std::slice::from_raw_parts(address, length) };
        rest.split_off_mut(..length).expect("the sizes agree").copy_from_slice(run)
    });
    array
}

/// Puts an array in the slots of a type. A memref is a copy on the heap, unless it may borrow and has the array's layout.
pub(crate) fn give(
    ctx: &Context,
    ty: Type,
    array: &Array,
    slots: &mut [Slot],
    heap: &mut Heap,
    may_borrow: bool,
) -> Result {
    let (sizes, (number, _)) = (Shape::from_slice(array.sizes_as(ctx, ty)?), number_and_cell(ctx, ty));
    if !ty.is_memref(ctx) {
        let (size, width) = (number.byte_size(ctx).unwrap_or_default() as usize, number.bit_width(ctx).unwrap_or(128));
        for (slot, bytes) in slots.iter_mut().zip(array.bytes().chunks(size)) {
            *slot = bytes.iter().rfold(0, |sum, &byte| sum << 8 | Slot::from(byte)) & Slot::MAX >> (128 - width);
        }
        return Ok(());
    }
    ensure!(sizes.len() <= room(ctx, ty), "native code has no unranked memrefs of rank {}", sizes.len());
    let dense = row_major_strides(&sizes);
    let (mut strides, offset) = ty.strides_and_offset(ctx).unwrap_or((dense.clone(), 0));
    // An open stride steps over all that lies inside it.
    for dim in (0..sizes.len()).rev() {
        if strides[dim] == DYNAMIC {
            let known = |stride: &i64| if *stride == DYNAMIC { 0 } else { *stride };
            strides[dim] = if ty.layout(ctx).is_none() {
                dense[dim]
            } else {
                span(&sizes, &strides.iter().map(known).collect::<Shape>(), 0).unwrap_or(1)
            };
        }
    }
    let (offset, element_size) =
        (if offset == DYNAMIC { 0 } else { offset }, ty.element(ctx).byte_size(ctx).unwrap_or_default() as usize);
    let mut memref = Strided { base: array.bytes().as_ptr().cast_mut(), element_size, offset, sizes, strides };
    if !(may_borrow && offset == 0 && memref.strides == dense) {
        let length =
            span(&memref.sizes, &memref.strides, offset).and_then(|span| element_size.checked_mul(span as usize));
        let Some(base) = length.map(|length| heap.allocate(length, 1)).filter(|base| !base.is_null()) else {
            bail!("cannot make a buffer of type {}", ty.display(ctx));
        };
        memref.base = base;
        // SAFETY: the block spans the memref, whose sizes are the array's.
        unsafe { memref.overwrite(array.bytes()) };
    }
    memref.write(slots);
    Ok(())
}
