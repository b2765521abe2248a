//! Padding and promotion: running an op on operands of a known size.

use purlin_arith::{Constant, MulI};
use purlin_bufferization_ops::MaterializeInDestination;
use purlin_interfaces::{Mixed, MixedList, folded, reify_sizes, size_of};
use purlin_ir::{Attr, DYNAMIC, Op, Result, Rewriter, Shape, Type, Value, Values};
use purlin_linalg::{CopyElements, Fill, Structured, indexed_element, indexed_shape};
use purlin_memref::{Alloc, Alloca, Allocation, Dealloc, SubView, View};
use purlin_tensor::{Empty, ExtractSlice};
use purlin_value_bounds::{Analysis, Quantity, Side};

use crate::build::*;
use crate::index;
use crate::neutral::{check_padding, zero_of};

/// How the result of a padded op gets back into its init.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CopyBack {
    /// By `bufferization.materialize_in_destination`.
    #[default]
    Materialize,
    /// By `linalg.copy`.
    Copy,
    /// It does not.
    None,
}

/// What [`pad()`] does.
#[derive(Clone, Debug, Default)]
pub struct Padding {
    /// The loops to pad, each with the number that its extent becomes a multiple of.
    pub loops: Vec<(usize, i64)>,
    /// The value for each operand. Past the end of the list, it is zero.
    pub values: Vec<Attr>,
    /// Which operands are copied even if they need no padding.
    pub nofold: Vec<bool>,
    /// For each operand, the order in which its padded copy has its dimensions, or nothing for the order that it has.
    /// With one that differs, the padded op is a `linalg.generic`.
    pub layouts: Vec<Vec<usize>>,
    /// Whether a dynamic extent stays dynamic, and is not padded to its bound.
    pub keeps_dynamic: bool,
    /// How the results get back.
    pub copy_back: CopyBack,
}

/// The ops that [`pad()`] builds.
#[derive(Clone, Debug)]
pub struct Padded {
    /// The op on padded operands.
    pub op: Structured,
    /// The pads.
    pub pads: Vec<Op>,
    /// The copies of the results.
    pub copies: Vec<Op>,
}

/// Pads the operands so that some loops have a static extent where they have a bound. It refuses to pad a reduction
/// with a value that would change it.
pub fn pad(rw: &mut Rewriter, op: Structured, how: &Padding) -> Result<Padded> {
    refuse_unless(rw, op.0, !op.is_on_buffers(rw), "is not on tensors")?;
    refuse_unless(rw, op.0, op.has_consistent_sizes(rw), "has operands whose sizes contradict each other")?;
    refuse_unless(rw, op.0, how.loops.iter().all(|it| it.1 > 0), "can only be padded to positive multiples")?;
    let (operands, extents) = (Values::from(op.0.operands(rw)), op.static_extents(rw));
    let element = |position: usize| indexed_element(rw, operands[position].ty(rw));
    let values: Vec<_> =
        (0..operands.len()).map(|it| how.values.get(it).copied().or_else(|| zero_of(rw, element(it)))).collect();
    let loops: Vec<(usize, i64)> = how.loops.iter().copied().filter(|it| it.0 < extents.len()).collect();
    let grows =
        |&(dim, multiple): &(usize, i64)| (extents[dim] == DYNAMIC || extents[dim] % multiple != 0).then_some(dim);
    let growing: Vec<usize> = loops.iter().filter_map(grows).collect();
    check_padding(rw, op, &growing, &values)?;
    // The size of each loop once it is padded, if that is static.
    let (mut bounds, mut analysis) = (extents.clone(), Analysis::local());
    let wants_bound = |axis: usize| growing.contains(&axis) && !how.keeps_dynamic;
    for (&operand, map) in operands.iter().zip(op.maps(rw)) {
        for (dim, expr) in map.results().iter().enumerate() {
            let is_plain = expr.as_dim().is_some() || !growing.iter().any(|&it| expr.uses_dim(it));
            refuse_unless(rw, op.0, is_plain, "has a padded loop in a compound index")?;
            if let Some(axis) = expr.as_dim().filter(|&it| wants_bound(it) && bounds[it] == DYNAMIC) {
                bounds[axis] =
                    analysis.constant_bound(rw, Quantity::Size(operand, dim), Side::Upper).unwrap_or(DYNAMIC);
            }
        }
    }
    refuse_unless(rw, op.0, bounds.iter().all(|&it| it >= 0 || it == DYNAMIC), "has a size that is always negative")?;
    let gets_static = loops.iter().all(|&(axis, multiple)| multiple > 1 || bounds[axis] != DYNAMIC);
    refuse_unless(rw, op.0, gets_static || how.keeps_dynamic, "has a loop with no constant bound to pad it to")?;
    refuse_unless(rw, op.0, !values.contains(&None), "has elements with no zero, and no value to pad them with")?;
    let layout = |position: usize| how.layouts.get(position).filter(|order| !order.is_sorted());
    let suits = |(position, operand): (usize, &Value)| {
        layout(position).is_none_or(|order| is_permutation(order, indexed_shape(rw, operand.ty(rw)).len()))
    };
    refuse_unless(
        rw,
        op.0,
        operands.iter().enumerate().all(suits),
        "needs a permutation of each operand's dimensions",
    )?;
    rw.before(op.0);
    let (mut padded, mut pads) = (operands.clone(), Vec::new());
    for (position, &operand) in operands.iter().enumerate() {
        let (map, mut shape) = (op.map(rw, position).clone(), Shape::from(indexed_shape(rw, operand.ty(rw))));
        let grown = |dim: usize| {
            loops.iter().copied().find(|it| map.results()[dim].as_dim() == Some(it.0) && growing.contains(&it.0))
        };
        let nofold = how.nofold.get(position) == Some(&true);
        if !operand.ty(rw).is_tensor(rw) || !nofold && (0..shape.len()).all(|dim| grown(dim).is_none()) {
            continue;
        }
        let padding = Constant::of(rw, values[position].expect("it was checked"));
        let mut high = MixedList::from_elem(0.into(), shape.len());
        for (dim, (axis, multiple)) in (0..shape.len()).filter_map(|dim| Some((dim, grown(dim)?))) {
            let size = size_of(rw, operand, dim);
            let tiles =
                index::ceil_div(rw, if bounds[axis] == DYNAMIC { size } else { bounds[axis].into() }, multiple.into());
            let total = index::mul(rw, tiles, multiple.into());
            (shape[dim], high[dim]) = (total.or_dynamic(), index::sub(rw, total, size));
        }
        let pad = pad_high(rw, &shape, operand, &high, padding);
        rw.set_attr(pad.0, "nofold", nofold.then_some(Attr::UNIT));
        padded[position] = pad.result(rw);
        pads.push(pad.0);
    }
    let inits = Values::from(op.inits(rw));
    let sizes: Vec<_> =
        (0..inits.len()).map(|it| reify_sizes(rw, op.0.result(rw, it)).expect("it has inits")).collect();
    let orders: Vec<_> = (0..operands.len()).map(layout).collect();
    let (new, computed) = on_transposed_operands(rw, op, &padded, &orders)?;
    let (mut copies, mut results) = (Vec::new(), Values::new());
    for (position, sizes) in sizes.into_iter().enumerate() {
        let ty = inits[position].ty(rw);
        let sizes = sizes.into_iter().zip(ty.shape(rw).to_vec());
        let sizes =
            sizes.map(|(size, own)| if own == DYNAMIC { size.materialize(rw).into() } else { own.into() }).collect();
        results.push(ExtractSlice::typed(rw, ty, computed[position], &from_origin(sizes)).result(rw));
    }
    for (result, &init) in results.iter_mut().zip(&inits) {
        let copy = match how.copy_back {
            CopyBack::Materialize => MaterializeInDestination::build(rw, Some(init.ty(rw)), *result, init).0,
            CopyBack::Copy => CopyElements::of(rw, *result, init).0,
            CopyBack::None => continue,
        };
        *result = copy.result(rw, 0);
        copies.push(copy);
    }
    rw.replace_op(op.0, &results);
    Ok(Padded { op: new, pads, copies })
}

fn is_permutation(order: &[usize], rank: usize) -> bool {
    order.len() == rank && (0..rank).all(|dim| order.contains(&dim))
}

/// A copy of an op that works on its new operands with their dimensions in other orders, and its results in the
/// original ones.
fn on_transposed_operands(
    rw: &mut Rewriter,
    op: Structured,
    operands: &[Value],
    orders: &[Option<&Vec<usize>>],
) -> Result<(Structured, Values)> {
    if orders.iter().all(Option::is_none) {
        let new = on_operands(rw, op, operands);
        return Ok((new, new.0.results(rw).into()));
    }
    let (mut transposed, mut maps) = (Values::from(operands), all_maps(rw, op));
    for (position, order) in orders.iter().enumerate().filter_map(|(position, order)| Some((position, (*order)?))) {
        let (operand, map) = (operands[position], &maps[position]);
        let sizes: MixedList = order.iter().map(|&dim| size_of(rw, operand, dim)).collect();
        let empty = Empty::of(rw, &sizes, operand.ty(rw).element(rw));
        transposed[position] = transpose(rw, operand, empty, order)?.result(rw, 0);
        maps[position] = map.with_results(order.iter().map(|&dim| map.results()[dim].clone()));
    }
    let new = with_body_of(rw, op, &transposed, maps, op.iterators(rw));
    let mut results = Values::from(new.0.results(rw));
    for (result, position) in results.iter_mut().zip(op.num_inputs(rw)..) {
        let Some(order) = orders[position] else { continue };
        let back: Vec<usize> = (0..order.len()).filter_map(|dim| order.iter().position(|&it| it == dim)).collect();
        *result = transpose(rw, *result, operands[position], &back)?.result(rw, 0);
    }
    Ok((new, results))
}

/// What [`promote`] does.
#[derive(Clone, Debug, Default)]
pub struct Promotion {
    /// The positions of the operands, or nothing for all that are subviews.
    pub operands: Vec<usize>,
    /// For each operand, whether the op runs on all of its buffer, which is then padded with zeros.
    pub full_tiles: Vec<bool>,
    /// Whether a buffer has the subview's size, and not that size's bound.
    pub exact_sizes: bool,
    /// Whether the buffers are on the stack.
    pub on_stack: bool,
    /// Their memory space.
    pub memory_space: Option<Attr>,
    /// Their alignment in bytes.
    pub alignment: Option<i64>,
}

/// Makes an op work on small dense copies of its operands that are subviews.
pub fn promote(rw: &mut Rewriter, op: Structured, how: &Promotion) -> Result {
    let is_chosen = |position: &usize| how.operands.is_empty() || how.operands.contains(position);
    let view = |position: usize| Some((position, op.0.operand(rw, position).defining_op(rw)?.cast::<SubView>(rw)?));
    let views: Vec<(usize, SubView)> = (0..op.0.operands(rw).len()).filter(is_chosen).filter_map(view).collect();
    refuse_unless(rw, op.0, op.is_on_buffers(rw) && !views.is_empty(), "has no subview to promote")?;
    op.check_iterations_apart(rw).map_err(|error| op.0.blame(rw, error))?;
    let has_size = views.iter().all(|it| it.1.result(rw).ty(rw).element(rw).byte_size(rw).is_some());
    refuse_unless(rw, op.0, has_size, "has elements of no known size")?;
    refuse_unless(
        rw,
        op.0,
        how.alignment.is_none_or(|it| it > 0 && it.count_ones() == 1),
        "needs a power of two as alignment",
    )?;
    let mut analysis = Analysis::local();
    let mut bound = |size: Mixed| {
        analysis.constant_bound(rw, size, Side::Upper).filter(|_| !how.exact_sizes).map_or(size, Mixed::Static)
    };
    let sizes: Vec<MixedList> =
        views.iter().map(|it| it.1.result_sizes(rw).into_iter().map(&mut bound).collect()).collect();
    let is_negative = |size: &Mixed| size.constant(rw).is_some_and(|size| size < 0);
    refuse_unless(rw, op.0, !sizes.iter().flatten().any(is_negative), "has a subview of negative size")?;
    let is_full = |position: usize| how.full_tiles.get(position) == Some(&true);
    // A loop that runs over a whole buffer must do so in every operand.
    let size_in = |position: usize, axis: usize| {
        let dim = op.map(rw, position).result_of_dim(axis)?;
        let promoted = views.iter().position(|it| it.0 == position && is_full(position));
        Some(
            promoted
                .map(|it| sizes[it][dim])
                .filter(|&it| it.constant(rw) != views[promoted.unwrap_or(0)].1.result_sizes(rw)[dim].constant(rw)),
        )
    };
    let count = op.0.operands(rw).len();
    let growing: Vec<usize> =
        (0..op.num_loops(rw)).filter(|&axis| (0..count).any(|it| size_in(it, axis).flatten().is_some())).collect();
    let agrees = |&axis: &usize| {
        let sizes: Vec<_> = (0..count).filter_map(|it| size_in(it, axis)).collect();
        sizes.iter().all(|it| *it == sizes[0])
    };
    refuse_unless(rw, op.0, growing.iter().all(agrees), "would have full tiles and partial ones along one loop")?;
    let zeros: Vec<_> = op.0.operands(rw).iter().map(|it| zero_of(rw, indexed_element(rw, it.ty(rw)))).collect();
    check_padding(rw, op, &growing, &zeros)?;
    rw.before(op.0);
    let buffers: Vec<[Value; 3]> =
        views.iter().zip(&sizes).map(|(it, sizes)| local_buffer(rw, it.1.result(rw), sizes, how)).collect();
    for (&(position, _), &[_, full, _]) in views.iter().zip(&buffers) {
        if let Some(zero) = zeros[position].filter(|_| is_full(position)) {
            let zero = Constant::of(rw, zero);
            Fill::of(rw, zero, full);
        }
    }
    for (&(position, view), &[_, full, partial]) in views.iter().zip(&buffers) {
        CopyElements::of(rw, view.result(rw), partial);
        rw.set_operand(op.0, position, if is_full(position) { full } else { partial });
    }
    rw.after(op.0);
    for (&(position, view), &[.., partial]) in views.iter().zip(&buffers) {
        if position >= op.num_inputs(rw) {
            CopyElements::of(rw, partial, view.result(rw));
        }
    }
    buffers.iter().filter(|_| !how.on_stack).for_each(|it| _ = Dealloc::build(rw, it[0]));
    Ok(())
}

/// New bytes, a view of them with these sizes, and the part of that which is as large as `like`.
fn local_buffer(rw: &mut Rewriter, like: Value, sizes: &[Mixed], how: &Promotion) -> [Value; 3] {
    let element = like.ty(rw).element(rw);
    let full: Values = sizes.iter().map(|size| size.materialize(rw)).collect();
    let partial: MixedList = (0..sizes.len()).map(|dim| size_of(rw, like, dim).materialize(rw).into()).collect();
    let width = element.byte_size(rw).unwrap_or(1) as i64;
    let known = sizes.iter().try_fold(width, |bytes, size| bytes.checked_mul(size.constant(rw)?));
    let dynamic = known.is_none().then(|| {
        let width = Constant::index(rw, width);
        full[1..].iter().chain([&width]).fold(full[0], |bytes, &size| {
            let product = MulI::build(rw, bytes, size);
            folded(rw, product)
        })
    });
    let ty = Type::memref(rw, &[known.unwrap_or(DYNAMIC)], Type::int(rw, 8), None, how.memory_space);
    let bytes =
        Allocation::build(rw, if how.on_stack { Alloca::DEF } else { Alloc::DEF }, ty, dynamic.as_slice(), &[]).0;
    rw.set_attr(bytes, "alignment", how.alignment.map(|it| Attr::int(rw, Type::I64, it)));
    let (ty, start) =
        (Type::memref(rw, &vec![DYNAMIC; full.len()], element, None, how.memory_space), Constant::index(rw, 0));
    let view = View::build(rw, ty, bytes.result(rw, 0), start, &full).result(rw);
    [bytes.result(rw, 0), view, SubView::of(rw, view, &from_origin(partial)).result(rw)]
}
