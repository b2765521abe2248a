//! Accessors and builders beyond those that the declarations give.

use purlin_interfaces::{Mixed, MixedList, folded};
use purlin_ir::affine::AffineMap;
use purlin_ir::{Attr, Ir, Rewriter, Shape, Type, Value};

use crate::*;

purlin_ir::union_view! {
    /// A view of the ops that read or write one element for each lane that a mask sets.
    pub LaneAccess = MaskedLoad | ExpandLoad | MaskedStore | CompressStore | Gather | Scatter
}

impl LaneAccess {
    /// The memref or tensor.
    pub fn base(self, ir: &Ir) -> Value {
        self.0.operand(ir, 0)
    }

    /// Where in the base the access starts.
    pub fn indices(self, ir: &Ir) -> &[Value] {
        self.0.operand_group(ir, 1)
    }

    /// How far from the start each lane of a gather or a scatter lies.
    pub fn offsets(self, ir: &Ir) -> Option<Value> {
        (self.0.is::<Gather>(ir) || self.0.is::<Scatter>(ir)).then(|| self.0.operand_group(ir, 2)[0])
    }

    /// Which lanes take part.
    pub fn mask(self, ir: &Ir) -> Value {
        self.0.operand(ir, self.0.operands(ir).len() - 2)
    }

    /// The vector that is written, or that gives a read its other lanes.
    pub fn lanes(self, ir: &Ir) -> Value {
        self.0.operand(ir, self.0.operands(ir).len() - 1)
    }

    /// Whether the op writes.
    pub fn is_write(self, ir: &Ir) -> bool {
        self.0.is::<LaneStore>(ir) || self.0.is::<Scatter>(ir)
    }

    /// Whether the lanes that are set lie next to each other in memory.
    pub fn is_packed(self, ir: &Ir) -> bool {
        self.0.is::<ExpandLoad>(ir) || self.0.is::<CompressStore>(ir)
    }
}

impl Extract {
    /// The indices into the leading dimensions.
    pub fn position(self, ir: &Ir) -> MixedList {
        Mixed::join(self.static_position(ir), self.dynamic_position(ir))
    }

    /// Builds the part of a vector at a constant position, or what that folds to.
    pub fn of(rw: &mut Rewriter, source: Value, position: &[i64]) -> Value {
        Self::at(rw, source, &position.iter().map(|&index| index.into()).collect::<MixedList>())
    }

    /// Builds the part of a vector at a position, or what that folds to.
    pub fn at(rw: &mut Rewriter, source: Value, position: &[Mixed]) -> Value {
        let (statics, values) = Mixed::split(position);
        let extract = Self::build(rw, part_type(rw, source.ty(rw), position.len()), source, &values, &statics);
        folded(rw, extract)
    }
}

impl Insert {
    /// The indices into the leading dimensions.
    pub fn position(self, ir: &Ir) -> MixedList {
        Mixed::join(self.static_position(ir), self.dynamic_position(ir))
    }

    /// Builds `dest` with the part at a constant position replaced.
    pub fn of(rw: &mut Rewriter, value: Value, dest: Value, position: &[i64]) -> Value {
        if value.ty(rw) == dest.ty(rw) { value } else { Self::build(rw, value, dest, &[], position).result(rw) }
    }
}

impl Broadcast {
    /// A scalar or a vector as a value of a type that it can be broadcast to.
    pub fn to(rw: &mut Rewriter, ty: Type, source: Value) -> Value {
        if source.ty(rw) == ty {
            return source;
        }
        let broadcast = Self::build(rw, ty, source);
        folded(rw, broadcast)
    }
}

impl ShapeCast {
    /// A vector as one of another shape with as many elements.
    pub fn to(rw: &mut Rewriter, ty: Type, source: Value) -> Value {
        let cast = Self::build(rw, ty, source);
        folded(rw, cast)
    }
}

impl Transpose {
    /// A vector with its dimensions reordered.
    pub fn of(rw: &mut Rewriter, source: Value, permutation: &[i64]) -> Value {
        if permutation.is_sorted() {
            return source;
        }
        Self::build(rw, transposed_type(rw, source.ty(rw), permutation), source, permutation).result(rw)
    }

    /// Whether only dimensions of size one move, so that the elements keep their order.
    pub fn keeps_order(self, ir: &Ir) -> bool {
        let ty = self.source(ir).ty(ir);
        self.permutation(ir).iter().filter(|&&dim| dimension(ir, ty, dim as usize) != UNIT).is_sorted()
    }
}

impl ExtractStridedSlice {
    /// Builds a block of a vector, or what that folds to.
    pub fn of(rw: &mut Rewriter, source: Value, offsets: &[i64], sizes: &[i64]) -> Value {
        let whole = source.ty(rw);
        let kept = dimensions(rw, whole)
            .enumerate()
            .map(|(dim, (size, scalable))| (*sizes.get(dim).unwrap_or(&size), scalable));
        let ty = vector_of(rw, kept, whole.element(rw));
        let slice = Self::build(rw, ty, source, offsets.into(), sizes.into(), Shape::from_elem(1, sizes.len()));
        folded(rw, slice)
    }

    /// The offset in every dimension, including those that the op leaves out.
    pub fn start(self, ir: &Ir) -> Shape {
        let mut offsets = self.offsets(ir);
        offsets.resize(self.source(ir).ty(ir).rank(ir), 0);
        offsets
    }
}

impl InsertStridedSlice {
    /// Builds `dest` with a block replaced.
    pub fn of(rw: &mut Rewriter, value: Value, dest: Value, offsets: &[i64]) -> Value {
        let slice = Self::build(rw, value, dest, offsets.into(), Shape::from_elem(1, value.ty(rw).rank(rw)));
        folded(rw, slice)
    }

    /// The size of the block in every dimension of the destination.
    pub fn sizes(self, ir: &Ir) -> Shape {
        let part = self.value(ir).ty(ir).shape(ir);
        std::iter::repeat_n(1, self.dest(ir).ty(ir).rank(ir) - part.len()).chain(part.iter().copied()).collect()
    }
}

impl MultiReduction {
    /// For each dimension of the source, whether it is reduced.
    pub fn reduced(self, ir: &Ir) -> Vec<bool> {
        (0..self.source(ir).ty(ir).rank(ir) as i64).map(|dim| self.reduction_dims(ir).contains(&dim)).collect()
    }
}

impl Contract {
    /// Builds a contraction of `lhs`, `rhs` and the accumulator, given the loop that indexes each of their dimensions.
    pub fn of(rw: &mut Rewriter, kind: CombiningKind, operands: [Value; 3], dims: &[Vec<usize>; 3]) -> Self {
        let loops = dims.iter().flatten().max().map_or(0, |last| last + 1);
        let maps = dims.each_ref().map(|dims| Attr::map(rw, AffineMap::projection(loops, dims.iter().copied())));
        let role = |dim| if dims[2].contains(&dim) { IteratorType::Parallel } else { IteratorType::Reduction };
        let contract = Self::build(rw, operands[0], operands[1], operands[2], &maps, (0..loops).map(role).collect());
        contract.set_kind(rw, kind);
        contract
    }

    /// The map of an operand.
    pub fn map(self, ir: &Ir, operand: usize) -> &AffineMap {
        self.indexing_maps(ir)[operand].as_map(ir).expect("the property holds only maps")
    }

    /// The loop that indexes each dimension of an operand.
    pub fn dims(self, ir: &Ir, operand: usize) -> Vec<usize> {
        self.map(ir, operand).dim_positions().unwrap_or_default()
    }

    /// The extent of each loop.
    pub fn extents(self, ir: &Ir) -> Vec<Dimension> {
        let mut extents = vec![UNIT; self.map(ir, 0).num_dims()];
        for operand in 0..2 {
            for (dim, size) in
                self.dims(ir, operand).into_iter().zip(dimensions(ir, self.0.operand(ir, operand).ty(ir)))
            {
                extents[dim] = size;
            }
        }
        extents
    }
}
