//! Choosing where a value is kept: in a buffer of its own, in one of several, or in one whose size a loop does not change.

use purlin_affine::apply;
use purlin_bufferization_ops::{AllocTensor, MaterializeInDestination, ToBuffer, ToTensor};
use purlin_interfaces::{LoopLike, Mixed, MixedList, Slice, reify_sizes, sizes_of};
use purlin_ir::affine::AffineExpr;
use purlin_ir::{Attr, DYNAMIC, Ir, Op, Point, Result, Rewriter, Shape, Type, Value, Values};
use purlin_linalg::{CopyElements, Structured};
use purlin_memref::{Alloc, Alloca, Allocation, CopyBuffer, Dealloc, SubView};
use purlin_tensor::{Empty, ExtractSlice, Pad};
use purlin_value_bounds::{Analysis, Quantity, Side};

use crate::build::*;
use crate::decompose::{check_fillable, fill_with_padding};

/// The op that copies a tensor into a buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CopyOp {
    /// `bufferization.materialize_in_destination`.
    #[default]
    Materialize,
    /// `memref.copy`.
    Memref,
    /// `linalg.copy`.
    Linalg,
}

/// What [`give_buffer`] builds.
#[derive(Clone, Copy, Debug, Default)]
pub struct NewBuffer {
    /// The memory space.
    pub memory_space: Option<Attr>,
    /// Whether it is on the stack.
    pub on_stack: bool,
    /// Whether it is freed at the end of the block.
    pub frees: bool,
    /// How its contents get there.
    pub copy: CopyOp,
}

impl NewBuffer {
    fn allocate(self, rw: &mut Rewriter, like: Value) -> Value {
        let (ty, open) = (like.ty(rw), like.ty(rw).dynamic_dims(rw).collect::<Vec<_>>());
        let sizes = if open.is_empty() {
            MixedList::new()
        } else {
            reify_sizes(rw, like).unwrap_or_else(|| sizes_of(rw, like))
        };
        let sizes: Values = open.into_iter().map(|dim| sizes[dim].materialize(rw)).collect();
        let ty = Type::memref(rw, ty.shape(rw), ty.element(rw), None, self.memory_space);
        let op = Allocation::build(rw, if self.on_stack { Alloca::DEF } else { Alloc::DEF }, ty, &sizes, &[]).0;
        if let Some(end) =
            std::iter::successors(Some(op), |op| op.next(rw)).last().filter(|_| self.frees && !self.on_stack)
        {
            rw.at(Point::Before(end), |rw| Dealloc::build(rw, op.result(rw, 0)));
        }
        op.result(rw, 0)
    }

    fn copy(self, rw: &mut Rewriter, tensor: Value, buffer: Value) {
        if self.copy == CopyOp::Materialize {
            let op = MaterializeInDestination::build(rw, None, tensor, buffer);
            return rw.set_attr(op.0, "writable", Attr::UNIT);
        }
        let (shape, element) = (tensor.ty(rw).shape(rw), tensor.ty(rw).element(rw));
        let ty = purlin_memref::types::strided(
            rw,
            Type::memref(rw, shape, element, None, None),
            shape,
            &vec![DYNAMIC; shape.len()],
            DYNAMIC,
        );
        let source = ToBuffer::build(rw, ty, tensor).0;
        rw.set_attr(source, "read_only", Attr::UNIT);
        match self.copy {
            CopyOp::Memref => _ = CopyBuffer::build(rw, source.result(rw, 0), buffer),
            _ => _ = CopyElements::of(rw, source.result(rw, 0), buffer),
        }
    }
}

fn as_tensor(rw: &mut Rewriter, ty: Type, buffer: Value, is_only_view: bool) -> Value {
    let op = ToTensor::build(rw, ty, buffer).0;
    ["restrict", "writable"].into_iter().for_each(|name| rw.set_attr(op, name, is_only_view.then_some(Attr::UNIT)));
    op.result(rw, 0)
}

/// Gives the one result of a pad, an `alloc_tensor`, a loop, or an op with a destination a new buffer, and returns that.
/// With `converts`, an insertion or a transfer then writes to the buffer itself.
pub fn give_buffer(rw: &mut Rewriter, op: Op, how: NewBuffer, converts: bool) -> Result<Value> {
    let is_tensor = |it: &Value| it.ty(rw).is_tensor(rw) && it.ty(rw).is_ranked(rw);
    refuse_unless(
        rw,
        op,
        op.results(rw).len() == 1 && op.results(rw).iter().all(is_tensor),
        "does not have one result that is a tensor",
    )?;
    let result = op.result(rw, 0);
    let inner = op.cast::<purlin_vector::Mask>(rw).and_then(|mask| mask.masked_op(rw)).unwrap_or(op);
    rw.before(op);
    if op.is::<Pad>(rw) || op.is::<AllocTensor>(rw) {
        op.cast(rw).map_or(Ok(()), |pad| check_fillable(rw, pad))?;
        let buffer = how.allocate(rw, result);
        if let Some(pad) = op.cast::<Pad>(rw) {
            if pad.low_sizes(rw).iter().chain(&pad.high_sizes(rw)).any(|it| it.constant(rw) != Some(0)) {
                fill_with_padding(rw, pad, buffer);
            }
            let part = Slice::dense(pad.low_sizes(rw), sizes_of(rw, op.operand(rw, 0)));
            let part = SubView::of(rw, buffer, &part).result(rw);
            how.copy(rw, op.operand(rw, 0), part);
        } else if let Some(contents) = AllocTensor(op).copy(rw) {
            how.copy(rw, contents, buffer);
        }
        let tensor = as_tensor(rw, result.ty(rw), buffer, true);
        rw.replace_op(op, &[tensor]);
        return Ok(buffer);
    }
    let carried = || Some(purlin_interfaces::carried_into(rw, result)?.init);
    let init = purlin_interfaces::tied_init(rw, inner.result(rw, 0)).or_else(carried);
    let init = init.ok_or_else(|| op.error(rw, "has no destination"))?;
    let old = init.value(rw);
    let buffer = how.allocate(rw, old);
    if !old.defining_op(rw).is_some_and(|it| it.is::<Empty>(rw)) {
        how.copy(rw, old, buffer);
    }
    let is_write = inner.is::<purlin_vector::TransferWrite>(rw);
    if converts && (is_write || op.is::<purlin_tensor::Insert>(rw)) {
        if is_write {
            let (transfer, mask) = (purlin_vector::Transfer(inner), (inner != op).then(|| op.operand(rw, 0)));
            let access = purlin_vector::Access { base: buffer, ..transfer.access(rw) };
            let new = transfer.rebuild(rw, Some(transfer.vector(rw)), transfer.vector(rw).ty(rw), &access);
            purlin_vector::Mask::apply(rw, new.0, mask);
        } else {
            purlin_memref::Store::build(rw, op.operand(rw, 0), buffer, &Values::from(&op.operands(rw)[2..]));
        }
        let tensor = as_tensor(rw, result.ty(rw), buffer, true);
        rw.replace_op(op, &[tensor]);
    } else {
        let tensor = as_tensor(rw, old.ty(rw), buffer, true);
        rw.set_use(init, tensor);
    }
    Ok(buffer)
}

/// Where a parallel op in `root` does not read an init, lets the producer of an input of the same layout write into
/// that init, in place of an empty tensor. The op then updates that input.
pub fn reuse_unread_inits(rw: &mut Rewriter, root: Op) {
    for op in
        root.walk(rw).filter_map(|op| op.cast::<Structured>(rw)).filter(|op| op.is_all_parallel(rw)).collect::<Vec<_>>()
    {
        for input in 0..op.num_inputs(rw) {
            _ = reuse_init(rw, op, input);
        }
    }
}

fn reuse_init(rw: &mut Rewriter, op: Structured, input: usize) -> Option<()> {
    let value = op.0.operand(rw, input);
    let chain = std::iter::successors(Some(value), |&it| Some(purlin_interfaces::tied_init(rw, it)?.value(rw)));
    let empty =
        chain.last()?.defining_op(rw).filter(|it| it.is::<Empty>(rw) && it.result(rw, 0).ty(rw) == value.ty(rw))?;
    let is_free = |&it: &usize| {
        !op.reads_operand(rw, it) && op.0.operand(rw, it).ty(rw) == value.ty(rw) && op.map(rw, it) == op.map(rw, input)
    };
    let position = (op.num_inputs(rw)..op.0.operands(rw).len()).find(is_free)?;
    let (init, block) = (op.0.operand(rw, position), empty.parent_block(rw)?);
    let is_earlier = |maker: Op| {
        maker.parent_block(rw) != Some(block)
            || std::iter::successors(maker.next(rw), |it| it.next(rw)).any(|it| it == empty)
    };
    let is_alone = empty.result(rw, 0).uses(rw).count() == 1 || value.ty(rw).has_static_shape(rw);
    purlin_interfaces::require(
        op.0.parent_block(rw) == Some(block)
            && init.defining_op(rw).is_none_or(is_earlier)
            && is_alone
            && op.map(rw, input).is_permutation(),
    )?;
    rw.replace_all_uses(empty.result(rw, 0), init);
    rw.set_operand(op.0, position, op.0.operand(rw, input));
    rw.set_operand(op.0, input, empty.result(rw, 0));
    let arguments = Values::from(op.body(rw).arguments(rw));
    let generic = purlin_linalg::generalize(rw, op);
    let arguments =
        if generic.0 == op.0 { arguments } else { Values::from(Structured(generic.0).body(rw).arguments(rw)) };
    rw.replace_all_uses(arguments[input], arguments[position]);
    Some(())
}

fn loops_around(ir: &Ir, op: Op) -> impl Iterator<Item = (Op, &'static dyn LoopLike)> {
    std::iter::successors(op.parent_op(ir), |op| op.parent_op(ir))
        .filter_map(|op| Some((op, op.model::<dyn LoopLike>(ir)?)))
}

/// Whether every use of a buffer can take one of another layout.
fn takes_any_layout(ir: &Ir, buffer: Value) -> bool {
    buffer.users(ir).all(|user| match user.cast::<SubView>(ir) {
        Some(view) => takes_any_layout(ir, view.result(ir)),
        None => {
            let is_access = ["memref.", "affine.", "vector.", "linalg."].iter().any(|it| user.name(ir).starts_with(it));
            (is_access || !user.is_registered(ir)) && !user.results(ir).iter().any(|it| it.ty(ir).is_memref(ir))
        }
    })
}

/// Replaces a buffer by one of another layout, except in `memref.dealloc`.
fn replace_buffer(rw: &mut Rewriter, old: Value, new: Value) {
    for operand in old.uses(rw).collect::<Vec<_>>() {
        let user = operand.user(rw);
        if let Some(view) = user.cast::<SubView>(rw) {
            let full = SubView::type_for(rw, new.ty(rw), &view.slice(rw));
            let ty = purlin_memref::types::without_dims(rw, full, &view.dropped_dims(rw));
            rw.before(user);
            let part = SubView::typed(rw, ty, new, &view.slice(rw)).result(rw);
            replace_buffer(rw, view.result(rw), part);
            rw.erase_op(user);
        } else if !user.is::<Dealloc>(rw) {
            rw.set_use(operand, new);
        }
    }
}

/// Gives the iterations of the loop that uses a buffer `count` copies of it to take in turn. Unless `is_scratch` says
/// so, each iteration must be seen to start by overwriting the buffer.
pub fn multiply_buffer(rw: &mut Rewriter, op: Alloc, count: i64, is_scratch: bool) -> Result<Alloc> {
    let (op, buffer, ty) = (Op::from(op), op.memref(rw), op.memref(rw).ty(rw));
    let users: Vec<Op> = buffer.users(rw).filter(|it| !it.is::<Dealloc>(rw)).collect();
    let holds_all = |&(around, _): &(Op, _)| {
        users.iter().all(|&it| loops_around(rw, it).any(|it| it.0 == around)) && !buffer.is_defined_inside(rw, around)
    };
    let found = users.first().and_then(|&it| loops_around(rw, it).find(holds_all));
    let (around, model) = found.ok_or_else(|| op.error(rw, "is not used in one loop alone"))?;
    let first = around.walk(rw).find(|it| users.contains(it)).filter(|it| it.parent_op(rw) == Some(around));
    let overwrites = first.is_some_and(|it| it.is::<CopyBuffer>(rw) && it.operand(rw, 0) != buffer);
    refuse_unless(rw, op, is_scratch || overwrites, "may carry values from one iteration to the next")?;
    refuse_unless(
        rw,
        op,
        ty.layout(rw).is_none() && takes_any_layout(rw, buffer),
        "has a layout, or a use that needs its own",
    )?;
    refuse_unless(rw, op, !ty.shape(rw).contains(&0), "has no elements")?;
    let inductions = model.inductions(rw, around);
    let ([induction], Some(start)) = (&inductions[..], around.region(rw, 0).ops(rw).next()) else {
        return Err(around.error(rw, "does not have one induction variable"));
    };
    let lower = induction.lower.ok_or_else(|| around.error(rw, "has no single lower bound"))?;
    refuse_unless(rw, around, induction.variable.ty(rw) == Type::INDEX, "does not count in indices")?;
    rw.before(op);
    let (shape, sizes): (Shape, _) = ([count].iter().chain(ty.shape(rw)).copied().collect(), Allocation(op).sizes(rw));
    let new = Alloc(Allocation(rw.clone_op(op, &mut Default::default())));
    rw.set_type(new.memref(rw), ty.with_shape(rw, &shape));
    rw.before(start);
    let [variable, first, step] = [0, 1, 2].map(AffineExpr::dim);
    let mut part = from_origin([1.into()].into_iter().chain(sizes).collect());
    part.offsets[0] = apply(
        rw,
        (variable - first).floor_div(step).modulo(count),
        &[induction.variable.into(), lower, induction.step],
    );
    part.offsets = purlin_shaped::offsets_past_the_end_as_values(rw, &part.offsets, new.memref(rw));
    let dropped: Vec<bool> = (0..shape.len()).map(|dim| dim == 0).collect();
    let ty = purlin_memref::types::without_dims(rw, SubView::type_for(rw, new.memref(rw).ty(rw), &part), &dropped);
    let view = SubView::typed(rw, ty, new.memref(rw), &part).result(rw);
    replace_buffer(rw, buffer, view);
    rw.replace_all_uses(buffer, new.memref(rw));
    rw.erase_op(op);
    Ok(new)
}

/// Replaces a `tensor.empty`, a `tensor.pad` or a `memref.alloca` by a slice of one whose own sizes do not depend on the
/// `depth` innermost loops around it. Returns the slice, or the op if it needs no change.
pub fn make_loop_independent(rw: &mut Rewriter, op: Op, depth: usize) -> Result<Op> {
    let loops: Vec<_> = loops_around(rw, op).take(depth).collect();
    refuse_unless(rw, op, loops.len() == depth, &format!("is not in {depth} loops"))?;
    let pad = op.cast::<Pad>(rw);
    let sizes = match pad {
        Some(pad) if pad.uniform_value(rw).is_some() => {
            pad.low_sizes(rw).into_iter().chain(pad.high_sizes(rw)).collect()
        }
        _ if op.is::<Empty>(rw) => Empty(op).sizes(rw),
        _ if op.is::<Alloca>(rw) && op.result(rw, 0).ty(rw).layout(rw).is_none() => Allocation(op).sizes(rw),
        _ => return Err(op.error(rw, "is no 'tensor.empty', uniform 'tensor.pad' or dense 'memref.alloca'")),
    };
    let (result, ty) = (op.result(rw, 0), op.result(rw, 0).ty(rw));
    let is_fixed = |value: Value| loops.last().is_none_or(|it| !value.is_defined_inside(rw, it.0));
    if sizes.iter().all(|size| size.as_value().is_none_or(is_fixed)) {
        return Ok(op);
    }
    let mut analysis = Analysis::local();
    let is_allowed = |(Quantity::Index(value) | Quantity::Size(value, _)): Quantity| is_fixed(value);
    let bounds: Option<Vec<_>> = sizes.iter().map(|&size| analysis.bound(rw, size, Side::Upper, is_allowed)).collect();
    let bounds = bounds.ok_or_else(|| op.error(rw, "has a size with no bound outside the loops"))?;
    let is_negative = |bound: &purlin_value_bounds::Term| bound.expr.as_const().is_some_and(|size| size < 0);
    refuse_unless(rw, op, !bounds.iter().any(is_negative), "has a size that is always negative")?;
    rw.before(op);
    let bound = |(size, term): (&Mixed, _)| {
        size.as_value().map_or(*size, |_| Mixed::from(purlin_affine::build_term(rw, term)).folded(rw))
    };
    let bounds: MixedList = sizes.iter().zip(&bounds).map(bound).collect();
    if op.is::<Alloca>(rw) {
        let (shape, dynamic) = Mixed::split(&bounds);
        let larger = rw.clone_op(op, &mut Default::default());
        rw.set_operand_group(larger, 0, &dynamic);
        rw.set_type(larger.result(rw, 0), ty.with_shape(rw, &shape));
        let view = SubView::of(rw, larger.result(rw, 0), &from_origin(sizes));
        if !takes_any_layout(rw, result) {
            rw.erase_op(view.0);
            rw.erase_op(larger);
            return Err(op.error(rw, "has a use that needs its layout"));
        }
        replace_buffer(rw, result, view.result(rw));
        rw.erase_op(op);
        return Ok(view.0);
    }
    let (larger, part) = match pad {
        Some(_) => {
            let (source, (low, high)) = (op.operand(rw, 0), bounds.split_at(ty.rank(rw)));
            let parts = source.ty(rw).shape(rw).iter().zip(low).zip(high);
            let padded = |size: i64, amount: &&Mixed| purlin_ir::dynamic_add(size, amount.or_dynamic());
            let shape: Shape = parts.map(|((&size, low), high)| [low, high].iter().fold(size, padded)).collect();
            let new = Pad::with_sizes(rw, ty.with_shape(rw, &shape), source, low, high);
            rw.set_attr(new.0, "nofold", op.attr(rw, "nofold"));
            rw.clone_region(op.region(rw, 0), new.0.region(rw, 0), None, &mut Default::default());
            let extents = reify_sizes(rw, result).expect("a pad knows its sizes");
            let starts = low.iter().zip(sizes).map(|(&new, old)| crate::index::sub(rw, new, old)).collect();
            (new.result(rw), Slice::dense(starts, extents))
        }
        None => (Empty::of(rw, &bounds, ty.element(rw)), from_origin(sizes)),
    };
    let slice = ExtractSlice::of(rw, larger, &part);
    let value = purlin_tensor::Cast::to(rw, ty, slice.result(rw));
    rw.replace_op(op, &[value]);
    Ok(slice.0)
}
