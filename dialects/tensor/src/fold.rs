//! The folds.

use purlin_interfaces::{Fold, Folded, Mixed, folded_index, queried_dim, require};
use purlin_ir::{Attr, Context, Ir, Op, Shape, Value};
use purlin_shaped::sizes::known;
use purlin_shaped::{conversion_types, fold_rank, fold_splat_source, is_whole};

use crate::RESHAPES;
use crate::ops::*;

type Constants<'a> = &'a [Option<Attr>];

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach_to::<dyn Fold>(&[Cast::DEF, Bitcast::DEF, Concat::DEF], &only_operand);
    ctx.attach_to::<dyn Fold>(&[ExpandShape::DEF, CollapseShape::DEF], &regroup);
    ctx.attach::<dyn Fold, Dim>(&dim);
    ctx.attach::<dyn Fold, Rank>(&fold_rank);
    ctx.attach::<dyn Fold, Extract>(&extract);
    ctx.attach::<dyn Fold, Insert>(&insert);
    ctx.attach::<dyn Fold, FromElements>(&from_elements);
    ctx.attach::<dyn Fold, Splat>(&splat);
    ctx.attach::<dyn Fold, Gather>(&fold_splat_source);
    ctx.attach::<dyn Fold, Reshape>(&reshape);
    ctx.attach::<dyn Fold, ExtractSlice>(&extract_slice);
    ctx.attach::<dyn Fold, InsertSlice>(&insert_slice);
    ctx.attach::<dyn Fold, Pad>(&pad);
}

/// The one operand, which the driver takes only if it has the result's type.
fn only_operand(ir: &Ir, op: Op, _: Constants) -> Option<Folded> {
    if let &[operand] = op.operands(ir) { Some(operand.into()) } else { None }
}

fn regroup(ir: &Ir, op: Op, constants: Constants) -> Option<Folded> {
    RESHAPES.fold(ir, op, constants[0])
}

fn dim(ir: &Ir, op: Op, constants: Constants) -> Option<Folded> {
    let (source, dim) = (op.operand(ir, 0), usize::try_from(constants[1]?.as_i64(ir)?).ok()?);
    let shape = source.ty(ir).ranked_shape(ir)?;
    if let Some(size) = known(*shape.get(dim)?) {
        return Some(folded_index(ir, size.into()));
    }
    let producer = source.defining_op(ir)?;
    let sizes = match producer.cast::<ExtractSlice>(ir) {
        Some(slice) => Some(slice.slice(ir).sizes).filter(|sizes| sizes.len() == shape.len())?,
        None => Mixed::join(shape, producer.cast::<Generate>(ir)?.dynamic_sizes(ir)),
    };
    Some(folded_index(ir, sizes[dim]))
}

fn extract(ir: &Ir, op: Op, constants: Constants) -> Option<Folded> {
    let (tensor, ty) = (op.operand(ir, 0), op.result(ir, 0).ty(ir));
    let scalar = |value| (ty.number_parts(ir).1 == 1).then(|| Attr::scalar(ir, ty, value).into());
    if let Some(value) = constants[0].and_then(|elements| elements.as_splat(ir)) {
        return scalar(value);
    }
    let is_same = |(a, b): (&Value, &Value)| a.constant_int(ir).is_some_and(|a| Some(a) == b.constant_int(ir));
    if let Some(insert) = tensor.defined_by::<Insert>(ir) {
        return insert.indices(ir).iter().zip(Extract(op).indices(ir)).all(is_same).then(|| insert.scalar(ir).into());
    }
    let indices: Shape = constants[1..].iter().map(|index| (*index)?.as_i64(ir)).collect::<Option<_>>()?;
    if let Some(listed) = tensor.defined_by::<FromElements>(ir) {
        let mut dims = indices.iter().zip(tensor.ty(ir).shape(ir));
        let position =
            dims.try_fold(0, |position, (&index, &size)| (0..size).contains(&index).then(|| position * size + index))?;
        return Some(listed.elements(ir)[position as usize].into());
    }
    let elements = constants[0].filter(|attr| !matches!(attr.data(ir), purlin_ir::AttrData::DenseResource { .. }))?;
    if let (part, 2) = ty.number_parts(ir) {
        let first = 2 * purlin_ir::row_major_position(tensor.ty(ir).shape(ir), &indices)? as usize;
        let numbers = elements.as_dense(ir)?;
        return Some(Attr::array(ir, [first, first + 1].map(|at| Attr::scalar(ir, part, numbers.get(at)))).into());
    }
    scalar(elements.element_at(ir, &indices)?)
}

fn insert(ir: &Ir, _: Op, constants: Constants) -> Option<Folded> {
    let (scalar, dest) = (constants[0]?, constants[1]?);
    (Attr::scalar(ir, scalar.ty(ir)?, dest.as_splat(ir)?) == scalar).then_some(dest.into())
}

fn from_elements(ir: &Ir, op: Op, constants: Constants) -> Option<Folded> {
    let ty = op.result(ir, 0).ty(ir);
    let elements: Vec<_> = constants.iter().map(|element| (*element)?.as_scalar(ir)).collect::<Option<_>>()?;
    require(ty.element(ir).bit_width(ir).is_some() && ty.number_parts(ir).1 == 1)?;
    Some(Attr::dense_from_scalars(ir, ty, elements).into())
}

fn splat(ir: &Ir, op: Op, constants: Constants) -> Option<Folded> {
    let ty = Some(op.result(ir, 0).ty(ir)).filter(|ty| ty.has_static_shape(ir))?;
    Some(Attr::splat(ir, ty, constants[0]?.as_scalar(ir)?).into())
}

fn reshape(ir: &Ir, op: Op, constants: Constants) -> Option<Folded> {
    fold_splat_source(ir, op, constants).or_else(|| {
        let ((from, to), source) = (conversion_types(ir, op), op.operand(ir, 0));
        let shape = from.ranked_shape(ir).filter(|_| from == to)?;
        let is_own_size = |(dim, size): (usize, &Value)| match size.constant_int(ir) {
            Some(size) => size == shape[dim],
            None => size.defined_by::<Dim>(ir).and_then(|query| queried_dim(ir, query.0)) == Some((source, dim)),
        };
        let sizes = Reshape(op).shape(ir).defined_by::<FromElements>(ir);
        (shape.len() <= 1 || sizes?.elements(ir).iter().enumerate().all(is_own_size)).then_some(source.into())
    })
}

fn extract_slice(ir: &Ir, op: Op, constants: Constants) -> Option<Folded> {
    fold_splat_source(ir, op, constants).or_else(|| {
        let ((from, to), op) = (conversion_types(ir, op), ExtractSlice(op));
        if from == to && is_whole(ir, &op.slice(ir), from.shape(ir)) {
            return Some(op.source(ir).into());
        }
        let insert = op.source(ir).defined_by::<InsertSlice>(ir)?;
        let slice = op.slice(ir);
        (insert.slice(ir) == slice && !slice.may_repeat(ir)).then(|| insert.source(ir).into())
    })
}

fn insert_slice(ir: &Ir, op: Op, _: Constants) -> Option<Folded> {
    let op = InsertSlice(op);
    let (source, dest, slice) = (op.source(ir), op.dest(ir), op.slice(ir));
    if source.ty(ir) == dest.ty(ir) && is_whole(ir, &slice, dest.ty(ir).shape(ir)) {
        return Some(source.into());
    }
    let puts_back =
        source.defined_by::<ExtractSlice>(ir).is_some_and(|part| part.source(ir) == dest && part.slice(ir) == slice);
    (puts_back || slice.sizes.iter().any(|size| size.constant(ir) == Some(0))).then_some(dest.into())
}

fn pad(ir: &Ir, op: Op, _: Constants) -> Option<Folded> {
    (op.result(ir, 0).ty(ir).has_static_shape(ir) && !Pad(op).nofold(ir)).then(|| op.operand(ir, 0).into())
}
