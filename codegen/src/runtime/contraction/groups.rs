//! The loops of a contraction, several of which may count as one.

use std::ops::Range;

use smallvec::SmallVec;

/// A loop, as native code lays it out.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C)]
pub(crate) struct Axis {
    pub extent: usize,
    pub strides: [isize; 3],
}

/// Loops that are counted through as one index, outermost first. There is at least one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Group(pub SmallVec<[Axis; 4]>);

impl Group {
    /// The loops in the order in which they lie in an operand.
    pub fn new<'a>(axes: impl Iterator<Item = &'a Axis>, operand: usize) -> Self {
        let mut axes: SmallVec<[Axis; 4]> = axes.copied().collect();
        axes.sort_by_key(|axis| std::cmp::Reverse(axis.strides[operand].unsigned_abs()));
        if axes.is_empty() {
            axes.push(Axis { extent: 1, strides: [1; 3] });
        }
        Self(axes)
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|axis| axis.extent).product()
    }

    /// The length and the stride of the innermost stretch that is evenly spaced in an operand.
    pub fn run(&self, operand: usize) -> (usize, isize) {
        let (mut length, stride) = (1, self.0[self.0.len() - 1].strides[operand]);
        for axis in self.0.iter().rev() {
            if axis.strides[operand] != stride * length as isize {
                break;
            }
            length *= axis.extent;
        }
        (length, stride)
    }

    /// The one stride that the whole group has in an operand, if it has one.
    pub fn stride(&self, operand: usize) -> Option<isize> {
        let (length, stride) = self.run(operand);
        (length == self.len()).then_some(stride)
    }

    pub fn offset(&self, operand: usize, index: usize) -> isize {
        let step = |(rest, offset): (usize, isize), axis: &Axis| {
            (rest / axis.extent, offset + (rest % axis.extent) as isize * axis.strides[operand])
        };
        let (outermost, offset) = self.0[1..].iter().rfold((index, 0), step);
        offset + outermost as isize * self.0[0].strides[operand]
    }

    /// A range of the index as evenly spaced stretches: each one's offset and length.
    pub fn runs(&self, operand: usize, mut range: Range<usize>) -> Vec<(isize, usize)> {
        let (whole, _) = self.run(operand);
        let next = || {
            let (start, length) = (range.start, range.len().min(whole - range.start % whole));
            range.start += length;
            (length > 0).then(|| (self.offset(operand, start), length))
        };
        std::iter::from_fn(next).collect()
    }
}
