//! Elements of arrays and buffers alike, so that an op on either is written once.

use std::sync::Arc;

use purlin_ir::{DYNAMIC, Shape, Type, Value, compatible_sizes};

use crate::{Array, Datum, Machine, Run, View};

/// Calls `visit` with each index of a shape, row by row.
pub fn for_each_index(shape: &[i64], mut visit: impl FnMut(&[i64]) -> Run) -> Run {
    let mut index = Shape::from_elem(0, shape.len());
    while shape.iter().all(|size| *size > 0) {
        visit(&index)?;
        let Some(dim) = index.iter().zip(shape).rposition(|(at, size)| at + 1 < *size) else { break };
        index[dim] += 1;
        index[dim + 1..].fill(0);
    }
    Ok(())
}

impl Machine<'_> {
    /// The number of elements of a shape, which is charged to the budget.
    pub fn count(&mut self, shape: &[i64]) -> Run<usize> {
        self.require(
            shape.iter().all(|size| *size >= 0),
            format_args!("has the sizes {shape:?}, of which one is negative"),
        )?;
        let count = shape.iter().fold(1u64, |count, size| count.saturating_mul(*size as u64));
        if count > self.budget.elements {
            return Err(self.too_large(format_args!("needs more than {} elements of memory", self.budget.elements)));
        }
        self.afford(shape, 1).and_then(|()| self.spend(count)).map(|()| count as usize)
    }

    /// The shape of a type, with `sizes` for the ones that it leaves open.
    pub fn shape_with(&self, ty: Type, sizes: &[Value]) -> Run<Shape> {
        self.mixed(&purlin_interfaces::Mixed::join(ty.shape(self.ir), sizes))
    }

    /// Fails unless a shape is one that a type allows.
    pub fn require_shape(&self, shape: &[i64], ty: Type) -> Run {
        let fits = ty.ranked_shape(self.ir).is_none_or(|allowed| compatible_sizes(allowed, shape));
        if fits {
            Ok(())
        } else {
            Err(self.undefined(format_args!("has the sizes {shape:?}, which do not fit {}", ty.display(self.ir))))
        }
    }

    /// An array with one element everywhere.
    pub fn filled(&mut self, shape: &[i64], element: Datum) -> Run<Datum> {
        Ok(Array { elements: vec![element; self.count(shape)?], shape: shape.into() }.into())
    }

    /// An array whose elements `element` gives by index.
    pub fn generate(&mut self, shape: &[i64], mut element: impl FnMut(&mut Self, &[i64]) -> Run<Datum>) -> Run<Datum> {
        let mut elements = Vec::with_capacity(self.count(shape)?);
        for_each_index(shape, |index| element(self, index).map(|element| elements.push(element)))?;
        Ok(Array { shape: shape.into(), elements }.into())
    }

    /// The elements of an array or a buffer, as an array of another shape with as many.
    pub fn reshaped(&mut self, datum: Datum, shape: &[i64]) -> Run<Datum> {
        let Datum::Array(array) = self.contents(datum)? else {
            return Err(self.unsupported("reshapes something that has no shape"));
        };
        let count = self.count(shape)?;
        self.require(count == array.elements.len(), format_args!("turns the sizes {:?} into {shape:?}", array.shape))?;
        Ok(Array { shape: shape.into(), elements: Arc::unwrap_or_clone(array).elements }.into())
    }

    /// A buffer's elements as an array. Anything else stays what it is.
    pub fn contents(&mut self, datum: Datum) -> Run<Datum> {
        match &datum {
            Datum::Buffer(view) => self.generate(&view.sizes, |machine, index| machine.read(&datum, index)),
            _ => Ok(datum),
        }
    }

    #[inline]
    fn position(&self, shaped: &Datum, index: &[i64]) -> Run<i64> {
        let shape = shaped.shape();
        let is_inside = index.len() == shape.len() && index.iter().zip(shape).all(|(at, size)| (0..*size).contains(at));
        match shaped {
            Datum::Array(_) if is_inside => {
                Ok(index.iter().zip(shape).fold(0, |position, (at, size)| position * size + at))
            }
            Datum::Buffer(view) if is_inside => Ok(view.position(index)),
            Datum::Array(_) | Datum::Buffer(_) => {
                Err(self.undefined(format_args!("is out of bounds: index {index:?}, sizes {shape:?}")))
            }
            other => Err(self.not_a_number(other)),
        }
    }

    /// An element of an array or a buffer.
    #[inline]
    pub fn read(&mut self, shaped: &Datum, index: &[i64]) -> Run<Datum> {
        let position = self.position(shaped, index)?;
        match shaped {
            Datum::Array(array) => Ok(array.elements[position as usize].clone()),
            _ => self.load(self.view_of(shaped)?, position),
        }
    }

    /// Sets an element of an array or a buffer. An array that is shared is copied first.
    #[inline]
    pub fn write(&mut self, shaped: &mut Datum, index: &[i64], value: Datum) -> Run {
        let position = self.position(shaped, index)?;
        let Datum::Array(array) = shaped else { return self.store(self.view_of(shaped)?, position, value) };
        if Arc::strong_count(array) > 1 {
            self.spend(array.elements.len() as u64 / 4)?;
        }
        Arc::make_mut(array).elements[position as usize] = value;
        Ok(())
    }

    /// Sets each element of `to` to that of `from`, in order.
    pub fn assign(&mut self, from: &Datum, to: &mut Datum) -> Run {
        self.require(
            from.shape() == to.shape(),
            format_args!("copies the sizes {:?} to {:?}", from.shape(), to.shape()),
        )?;
        self.count(from.shape())?;
        for_each_index(from.shape(), |index| self.read(from, index).and_then(|element| self.write(to, index, element)))
    }

    /// [`Machine::assign`] between buffers of this element type, counted as a copy.
    pub fn copy(&mut self, from: &Datum, to: &mut Datum, element: Type) -> Run {
        self.assign(from, to)?;
        self.count_copy(from.shape(), element);
        Ok(())
    }

    pub(crate) fn count_copy(&mut self, shape: &[i64], element: Type) {
        let elements = shape.iter().product::<i64>() as u64;
        self.memory.stats.bytes_copied += elements * element.byte_size(self.ir).unwrap_or(8);
    }

    /// Fails unless a view has the sizes, strides and offset that a memref type promises.
    pub fn require_layout(&self, view: &View, ty: Type) -> Run {
        self.require_shape(&view.sizes, ty)?;
        let Some((mut strides, offset)) = ty.strides_and_offset(self.ir) else { return Ok(()) };
        if ty.layout(self.ir).is_none() {
            strides = purlin_ir::row_major_strides(&view.sizes);
        }
        // A dimension that has one index never uses its stride.
        let agrees = |dim: usize| strides[dim] == DYNAMIC || strides[dim] == view.strides[dim] || view.sizes[dim] == 1;
        let fits =
            view.sizes.contains(&0) || (offset == DYNAMIC || offset == view.offset) && (0..strides.len()).all(agrees);
        let actual = (&view.strides, view.offset);
        if fits {
            Ok(())
        } else {
            Err(self.undefined(format_args!(
                "has the strides and offset {actual:?}, which do not fit {}",
                ty.display(self.ir)
            )))
        }
    }
}
