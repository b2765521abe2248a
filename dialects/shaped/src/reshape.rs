//! The folds and patterns of `expand_shape` and `collapse_shape`, which are the same on tensors and on memrefs.

use purlin_interfaces::{Folded, Mixed, MixedList, require};
use purlin_ir::{Attr, Ir, Op, OpDef, OpState, Rewriter, Type, Value};

use crate::sizes::count_dynamic;
use crate::{Reassociation, conversion_types, has_identity_layout};

/// One dialect's reshape ops. An expansion's properties are its reassociation and its static output shape.
#[derive(Clone, Copy)]
pub struct Reshapes {
    /// Its `expand_shape`.
    pub expand: &'static OpDef,
    /// Its `collapse_shape`.
    pub collapse: &'static OpDef,
    /// Gives a value a type that differs only in what it knows.
    pub cast: fn(&mut Rewriter, Type, Value) -> Value,
    /// Multiplies two indices.
    pub multiply: fn(&mut Rewriter, Value, Value) -> Value,
}

/// The reassociation of a verified reshape.
pub fn groups_of(ir: &Ir, op: Op) -> Reassociation {
    op.properties(ir)[0].and_then(|attr| Reassociation::from_attr(ir, attr)).unwrap_or_default()
}

/// The sizes of an expansion's result.
pub fn output_sizes(ir: &Ir, expand: Op) -> MixedList {
    let constants = expand.properties(ir)[1].and_then(|attr| attr.as_int_array(ir));
    let listed = Mixed::join(constants.unwrap_or_default(), &expand.operands(ir)[1..]);
    // Like MLIR's, the verifier for tensors lets a listed constant contradict the type, which then counts.
    let size = |(listed, &typed): (Mixed, &i64)| match listed {
        Mixed::Static(_) if typed != purlin_ir::DYNAMIC => Mixed::Static(typed),
        _ => listed,
    };
    listed.into_iter().zip(expand.result(ir, 0).ty(ir).shape(ir)).map(size).collect()
}

/// Whether sizes are known once their product is. Two dynamic sizes could be split in another way, and beside a size
/// of 0 even one could be anything.
fn follow_from_product(sizes: &[i64]) -> bool {
    count_dynamic(sizes) == 0 || sizes.len() == 1 || (count_dynamic(sizes) == 1 && !sizes.contains(&0))
}

impl Reshapes {
    /// Builds an expansion.
    pub fn build_expand(
        &self,
        rw: &mut Rewriter,
        ty: Type,
        source: Value,
        groups: &Reassociation,
        sizes: &[Mixed],
    ) -> Value {
        let (constants, values) = Mixed::split(sizes);
        let mut state = Self::state(rw, self.expand, ty, source, groups);
        state.properties[1] = Some(Attr::int_array(rw, Type::I64, &constants));
        state.add_operands(&values);
        rw.create(state).result(rw, 0)
    }

    /// Builds a collapse.
    pub fn build_collapse(&self, rw: &mut Rewriter, ty: Type, source: Value, groups: &Reassociation) -> Value {
        rw.create(Self::state(rw, self.collapse, ty, source, groups)).result(rw, 0)
    }

    fn state(ir: &Ir, def: &'static OpDef, ty: Type, source: Value, groups: &Reassociation) -> OpState {
        let mut state = OpState::new(def);
        state.result_types.push(ty);
        state.add_operands(&[source]);
        state.properties[0] = Some(groups.to_attr(ir));
        state
    }

    fn producer(&self, ir: &Ir, op: Op) -> Option<Op> {
        op.operand(ir, 0).defining_op(ir).filter(|inner| [self.expand, self.collapse].contains(&inner.def(ir)))
    }

    /// Folds a reshape that changes nothing, reshapes a constant, or undoes another.
    pub fn fold(&self, ir: &Ir, op: Op, source: Option<Attr>) -> Option<Folded> {
        let (from, to) = conversion_types(ir, op);
        if from == to {
            return Some(op.operand(ir, 0).into());
        }
        if let Some(elements) = source.filter(|attr| attr.as_dense(ir).is_some() && to.has_static_shape(ir)) {
            return elements.reshaped(ir, to).map(Folded::Attr);
        }
        let inner =
            self.producer(ir, op).filter(|inner| inner.def(ir) != op.def(ir) && inner.operand(ir, 0).ty(ir) == to)?;
        let (groups, shape) = (groups_of(ir, op), to.shape(ir));
        let splits_alike = || groups.iter().all(|group| follow_from_product(&shape[group.clone()]));
        let is_inverse = groups == groups_of(ir, inner) && (op.def(ir) == self.collapse || splits_alike());
        (follow_from_product(shape) || is_inverse).then(|| inner.operand(ir, 0).into())
    }

    /// Turns a reshape of a reshape into one op.
    pub fn compose(&self, rw: &mut Rewriter, op: Op) -> Option<()> {
        let inner = self.producer(rw, op)?;
        let (source, to) = (inner.operand(rw, 0), op.result(rw, 0).ty(rw));
        require([source.ty(rw), op.operand(rw, 0).ty(rw), to].iter().all(|&ty| has_identity_layout(rw, ty)))?;
        let (first, second) = (groups_of(rw, inner), groups_of(rw, op));
        let (from_shape, to_shape) = (source.ty(rw).shape(rw), to.shape(rw));
        let order = from_shape.len().cmp(&to_shape.len());
        let expands = [inner, op].map(|reshape| reshape.def(rw) == self.expand);
        let groups = match (expands, order.is_gt()) {
            ([false, false], _) => first.then(&second),
            ([true, true], _) if first.is_empty() => first,
            ([true, true], _) => second.then(&first),
            ([true, false], _) if source.ty(rw) == to => return None,
            ([true, false], true) => first.remainder_of(&second)?,
            ([true, false], false) => second.remainder_of(&first)?,
            ([false, true], _) if order.is_eq() => return None,
            ([false, true], _) if from_shape.contains(&0) || to_shape.contains(&0) => return None,
            ([false, true], true) => Reassociation::between((from_shape, &first), (to_shape, &second))?,
            ([false, true], false) => Reassociation::between((to_shape, &second), (from_shape, &first))?,
        };
        let (wide, narrow) = if order.is_gt() { (from_shape, to_shape) } else { (to_shape, from_shape) };
        require(order.is_eq() || *groups.collapse(wide) == *narrow)?;
        let new = match order {
            std::cmp::Ordering::Greater => self.build_collapse(rw, to, source, &groups),
            std::cmp::Ordering::Equal => (self.cast)(rw, to, source),
            std::cmp::Ordering::Less => {
                let sizes = if expands[1] { output_sizes(rw, op) } else { self.collapsed_sizes(rw, inner, op) };
                self.build_expand(rw, to, source, &groups, &sizes)
            }
        };
        rw.replace_op(op, &[new]);
        Some(())
    }

    /// The sizes of the result of a collapse of an expansion.
    fn collapsed_sizes(&self, rw: &mut Rewriter, expand: Op, collapse: Op) -> MixedList {
        let (sizes, groups) = (output_sizes(rw, expand), groups_of(rw, collapse));
        let product = |group: &std::ops::Range<usize>| {
            let (mut constants, mut values) = Mixed::split(&sizes[group.clone()]);
            constants.retain(|size| *size != purlin_ir::DYNAMIC);
            let constant = Mixed::Static(crate::sizes::product(&constants));
            let Some(dynamic) = values.drain(..).reduce(|lhs, rhs| (self.multiply)(rw, lhs, rhs)) else {
                return constant;
            };
            if constant == Mixed::Static(1) {
                return dynamic.into();
            }
            let constant = constant.materialize(rw);
            (self.multiply)(rw, dynamic, constant).into()
        };
        groups.iter().map(product).collect()
    }
}
