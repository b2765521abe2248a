//! Allocations, and every check on an access to one.

use purlin_ir::number::{ApInt, Float, Scalar};
use purlin_ir::{DYNAMIC, Diagnostic, Location, Op, Shape, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Datum, Machine, Run, Stop, View};

/// Where an allocation lives, which decides who may free or change it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The program must free it, or return it.
    Heap,
    /// It ends with its function or scope.
    Stack,
    /// It is somebody else's: a caller's, a global's, or a tensor's.
    Foreign,
    /// Likewise, and it must not be written.
    Constant,
}

/// What a run did to the heap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// How many buffers it allocated.
    pub allocations: u64,
    /// How many bytes it copied from buffer to buffer.
    pub bytes_copied: u64,
    /// The most bytes that were allocated at one time.
    pub peak_bytes: u64,
    /// The bytes that are allocated now.
    pub live_bytes: u64,
}

pub(crate) struct Allocation {
    cells: Vec<Datum>,
    pub place: Place,
    bytes: u64,
    pub made_at: Location,
    freed_at: Option<Location>,
    /// Whether tensors have taken it over, so that what it holds is nobody's business.
    pub is_given_up: bool,
    pub is_global: bool,
    /// Whether a tensor was made of it, which bufferization may turn back into this buffer.
    pub backs_tensor: bool,
}

#[derive(Default)]
pub(crate) struct Memory {
    pub allocations: Vec<Allocation>,
    /// The live stack allocations, oldest first.
    pub stack: Vec<usize>,
    pub globals: FxHashMap<Op, View>,
    live_elements: u64,
    pub stats: Stats,
    pub frame: Frame,
    /// Whether any op has allocated twice in one stack frame.
    pub stack_grows: bool,
}

/// The stack that the innermost call or `alloca_scope` has taken.
#[derive(Default)]
pub(crate) struct Frame {
    allocators: FxHashSet<Op>,
    /// The bytes that ops took when they ran again.
    repeated_bytes: u64,
}

/// The usual size of a thread's whole stack.
const STACK_BYTES: u64 = 8 << 20;

/// Allocating and freeing.
impl Machine<'_> {
    /// What the run has done to the heap so far.
    pub fn stats(&self) -> Stats {
        self.memory.stats
    }

    /// A new, uninitialised buffer of a memref type with these sizes. Strides that the type leaves open are row-major.
    pub fn allocate(&mut self, ty: Type, sizes: &[i64], place: Place) -> Run<View> {
        let ir = self.ir;
        let count = self.count(sizes)?;
        let (mut strides, offset) = ty.strides_and_offset(ir).unwrap_or((Shape::from_elem(DYNAMIC, sizes.len()), 0));
        let (mut span, offset) = (1i64, if offset == DYNAMIC { 0 } else { offset });
        // Fixed strides first, so that the open ones can step over all that those reach.
        let reach = |stride: i64, size: i64| stride.saturating_abs().saturating_mul((size - 1).max(0));
        for (stride, size) in strides.iter().zip(sizes).filter(|(stride, _)| **stride != DYNAMIC) {
            span = span.saturating_add(reach(*stride, *size));
        }
        for (stride, size) in strides.iter_mut().zip(sizes).rev().filter(|(stride, _)| **stride == DYNAMIC) {
            (*stride, span) = (span, span.saturating_mul((*size).max(1)));
        }
        let length = if count == 0 { 0 } else { self.count(&[span.saturating_add(offset.max(0))])? };
        self.memory.live_elements += length as u64;
        if self.memory.live_elements > self.budget.elements {
            return Err(self.too_large(format_args!("needs more than {} elements of memory", self.budget.elements)));
        }
        let (allocation, made_at) = (self.memory.allocations.len(), self.current.location(ir));
        let bytes = length as u64 * ty.element(ir).byte_size(ir).unwrap_or(8);
        let cells = vec![Datum::Undefined(made_at); length];
        self.memory.allocations.push(Allocation {
            cells,
            place,
            bytes,
            made_at,
            freed_at: None,
            is_given_up: false,
            is_global: false,
            backs_tensor: false,
        });
        let stats = &mut self.memory.stats;
        match place {
            Place::Heap => {
                (stats.allocations, stats.live_bytes) = (stats.allocations + 1, stats.live_bytes + bytes);
                stats.peak_bytes = stats.peak_bytes.max(stats.live_bytes);
            }
            Place::Stack => self.take_stack(allocation, bytes)?,
            Place::Foreign | Place::Constant => {}
        }
        Ok(View { allocation, reinterpreted: None, cells: None, offset, sizes: sizes.into(), strides })
    }

    fn take_stack(&mut self, allocation: usize, bytes: u64) -> Run {
        let memory = &mut self.memory;
        memory.stack.push(allocation);
        if !memory.frame.allocators.insert(self.current) {
            memory.stack_grows = true;
            memory.frame.repeated_bytes += bytes;
        }
        let fits = memory.frame.repeated_bytes <= STACK_BYTES;
        self.require(fits, format_args!("overflows the stack, which grows with each trip of a loop"))
    }

    /// A new buffer of a memref type that holds the elements of an array or of another buffer.
    pub fn buffer_of(&mut self, ty: Type, contents: &Datum, place: Place) -> Run<Datum> {
        let view =
            self.allocate(ty, contents.shape(), if place == Place::Constant { Place::Foreign } else { place })?;
        let (allocation, mut buffer) = (view.allocation, view.into());
        self.assign(contents, &mut buffer)?;
        self.memory.allocations[allocation].place = place;
        Ok(buffer)
    }

    /// Frees the allocation that a buffer is a view of. A caller's buffer may be freed too.
    pub fn free(&mut self, buffer: &Datum) -> Run {
        let number = self.view_of(buffer)?.allocation;
        let Allocation { place, freed_at, is_global, .. } = self.memory.allocations[number];
        if let Some(freed_at) = freed_at {
            return Err(self.with_note("is a double free", freed_at, "it was first freed here"));
        }

        self.require(
            matches!(place, Place::Heap | Place::Foreign) && !is_global,
            format_args!("frees memory that is not on the heap"),
        )?;
        self.release(number);
        Ok(())
    }

    pub(crate) fn release(&mut self, number: usize) {
        let allocation = &mut self.memory.allocations[number];
        allocation.freed_at = Some(self.current.location(self.ir));
        self.memory.live_elements -= std::mem::take(&mut allocation.cells).len() as u64;
        self.memory.stats.live_bytes -= if allocation.place == Place::Heap { allocation.bytes } else { 0 };
    }

    /// Whether a buffer's allocation has ended.
    pub(crate) fn is_freed(&self, view: &View) -> bool {
        self.memory.allocations[view.allocation].freed_at.is_some()
    }

    /// The heap buffers that are still allocated, and that neither `kept` nor a global leads to. A kept tensor may lead
    /// to any buffer that a tensor was made of.
    pub(crate) fn leaked(&self, kept: &[Datum]) -> impl Iterator<Item = &Allocation> {
        let buffers =
            |data: &[Datum]| data.iter().filter_map(Datum::as_view).map(|view| view.allocation).collect::<Vec<_>>();
        let (all, mut pending) = (&self.memory.allocations, buffers(kept));
        pending.extend(self.memory.globals.values().map(|global| global.allocation));
        if kept.iter().any(|datum| matches!(datum, Datum::Array(_))) {
            pending.extend((0..all.len()).filter(|number| all[*number].backs_tensor));
        }
        let mut is_reached = vec![false; all.len()];
        while let Some(number) = pending.pop() {
            if !std::mem::replace(&mut is_reached[number], true) {
                pending.extend(buffers(&all[number].cells));
            }
        }
        let lost = all.iter().zip(is_reached).filter(|(_, is_reached)| !is_reached);
        lost.map(|(it, _)| it).filter(|it| it.place == Place::Heap && it.freed_at.is_none())
    }

    /// An error for the first heap buffer that is still allocated, and that neither `kept` nor a global leads to.
    pub fn leak(&self, kept: &[Datum]) -> Option<Diagnostic> {
        let mut leaked = self.leaked(kept);
        let first = leaked.next()?;
        let others = match leaked.count() {
            0 => String::new(),
            count => format!(", and {count} more buffers leak"),
        };
        Some(Diagnostic::error(
            first.made_at,
            format!("this buffer of {} bytes is a leak: it is never freed{others}", first.bytes),
        ))
    }
}

/// Accesses.
impl Machine<'_> {
    /// The view that a datum is.
    pub fn view_of<'d>(&self, datum: &'d Datum) -> Run<&'d View> {
        datum.as_view().ok_or_else(|| self.not_a_number(datum))
    }

    fn with_note(&self, message: &str, location: Location, note: &str) -> Stop {
        Stop::Undefined(self.current.error(self.ir, message).with_note(location, note))
    }

    #[inline]
    pub(crate) fn cell(&mut self, number: usize, position: i64, writes: bool) -> Run<&mut Datum> {
        let allocation = &self.memory.allocations[number];
        if let Some(freed_at) = allocation.freed_at {
            return Err(self.with_note(
                "is a use after free",
                freed_at,
                "the buffer was freed, or its stack frame ended, here",
            ));
        }
        if !(0..allocation.cells.len() as i64).contains(&position) {
            return Err(self.with_note(
                "is out of bounds of its allocation",
                allocation.made_at,
                "which was made here",
            ));
        }
        self.require(!writes || allocation.place != Place::Constant, format_args!("writes to a constant"))?;
        self.note_access(number, position as usize, writes)?;
        Ok(&mut self.memory.allocations[number].cells[position as usize])
    }

    /// The element at a position of the allocation, counted in the view's elements.
    #[inline]
    pub(crate) fn load(&mut self, view: &View, position: i64) -> Run<Datum> {
        let Some((ty, start)) = view.reinterpreted else { return self.cell(view.allocation, position, false).cloned() };
        if view.cells.is_some() {
            return self.load_regrouped(view, ty, position);
        }
        let mut bytes = Vec::new();
        for at in self.byte_range(ty, start, position)? {
            match self.cell(view.allocation, at, false)? {
                Datum::Scalar(byte) => byte.write_le_bytes(&mut bytes),
                other => return Ok(other.clone()),
            }
        }
        Ok(Datum::Scalar(match ty.float_format(self.ir) {
            Some(format) => Scalar::Float(Float::from_le_bytes(format, &bytes)),
            None => Scalar::Int(ApInt::from_le_bytes(ty.bit_width(self.ir).unwrap_or_default(), &bytes)),
        }))
    }

    #[inline]
    pub(crate) fn store(&mut self, view: &View, position: i64, value: Datum) -> Run {
        let Some((ty, start)) = view.reinterpreted else {
            return self.cell(view.allocation, position, true).map(|cell| *cell = value);
        };
        if view.cells.is_some() {
            return self.store_regrouped(view, ty, position, &value);
        }
        let mut bytes = Vec::new();
        value.as_scalar().into_iter().for_each(|scalar| scalar.write_le_bytes(&mut bytes));
        for (number, at) in self.byte_range(ty, start, position)?.enumerate() {
            let byte = bytes.get(number).map(|byte| Scalar::Int(ApInt::new(8, (*byte).into())).into());
            *self.cell(view.allocation, at, true)? = byte.unwrap_or_else(|| value.clone());
        }
        Ok(())
    }

    fn byte_range(&self, ty: Type, start: i64, position: i64) -> Run<std::ops::Range<i64>> {
        let bits =
            ty.bit_width(self.ir).ok_or_else(|| self.unsupported("sees bytes as elements that are not numbers"))?;
        let size = i64::from(bits.div_ceil(8));
        let first = start.saturating_add(position.saturating_mul(size));
        Ok(first..first.saturating_add(size))
    }
}
