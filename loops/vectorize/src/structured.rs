//! A structured op as one computation on vectors that have a dimension for each loop.

use purlin_affine::Apply;
use purlin_arith::{AddI, CeilDivSI, Constant, FloorDivSI, MulI, Select, SubI};
use purlin_interfaces::{Mixed, MixedList, can_run_unasked, size_of, sizes_of};
use purlin_ir::affine::{AffineExpr, AffineMap, BinaryKind};
use purlin_ir::{DYNAMIC, Ir, Limit, Mapping, Op, Rewriter, Shape, Traits, Type, Value, Values};
use purlin_linalg::{Index, IteratorKind, Structured, indexed_element, indexed_shape};
use purlin_value_bounds::{Analysis, Comparison, Quantity};
use purlin_vector::*;

use crate::{Refusal, Vectorization, ensure};

/// The positions that the window of a convolution is unrolled into. Past it, the op is not vectorized.
const WINDOW_POSITIONS: Limit = Limit::new("vectorized-window-positions", 1 << 12);

pub(super) fn is_lane_type(ir: &Ir, ty: Type) -> bool {
    ty == Type::INDEX || ty.is_int(ir) || ty.is_float(ir)
}

/// What a read gives in the lanes that nothing uses. An integer with a sign has no constants, and so gets poison.
pub(super) fn filler(rw: &mut Rewriter, ty: Type) -> Value {
    if ty.is_float(rw) {
        Constant::float(rw, ty, 0.0)
    } else if ty == Type::INDEX || ty.is_signless_int(rw) {
        Constant::int(rw, ty, 0)
    } else {
        purlin_interfaces::build_poison(rw, ty).expect("the vector dialect brings poison with it")
    }
}

fn loops_of(expr: &AffineExpr, count: usize) -> Vec<usize> {
    (0..count).filter(|&dim| expr.uses_dim(dim)).collect()
}

/// The loops that a map uses, in the order of its results.
fn used_loops(map: &AffineMap) -> Vec<usize> {
    map.results().iter().flat_map(|expr| loops_of(expr, map.num_dims())).collect()
}

/// Whether an index is a sum of loops with positive factors.
fn is_window(expr: &AffineExpr) -> bool {
    match expr.as_binary() {
        Some((BinaryKind::Add, lhs, rhs)) => is_window(lhs) && is_window(rhs),
        Some((BinaryKind::Mul, lhs, rhs)) => is_window(lhs) && rhs.as_const().is_some_and(|it| it > 0),
        Some(_) => false,
        None => expr.as_dim().is_some() || expr.as_const().is_some_and(|it| it >= 0),
    }
}

/// The positions in `order` of its entries, from the least entry to the greatest.
fn sorting(order: &[usize]) -> Shape {
    let mut positions: Shape = (0..order.len() as i64).collect();
    positions.sort_by_key(|&position| order[position as usize]);
    positions
}

fn transposed(rw: &mut Rewriter, value: Value, permutation: &[i64]) -> Value {
    if permutation.is_sorted() { value } else { Transpose::of(rw, value, permutation) }
}

pub(super) fn vectorize(rw: &mut Rewriter, op: Structured, how: Vectorization) -> Refusal {
    let extents = op.static_extents(rw);
    let shape = if how.sizes.is_empty() { extents.clone() } else { how.sizes.into() };
    check(rw, op, &extents, &shape, how.gathers)?;
    let (sources, mut analysis) = (op.loop_sources(rw), Analysis::local());
    let mut fits = |dim: usize| {
        let size = Quantity::Size(sources[dim].0, sources[dim].1);
        extents[dim] != DYNAMIC || how.fills_lanes || analysis.at(rw, op.0).proves(size, Comparison::Le, shape[dim])
    };
    let tiles: MixedList = (0..shape.len()).map(|dim| if fits(dim) { 0 } else { shape[dim] }.into()).collect();
    let mut op = op;
    if tiles.iter().any(|&size| size != Mixed::Static(0)) {
        let nest = purlin_tiling::tile_to_for(rw, op.0, &tiles, &[]);
        op = Structured(nest.map_err(|_| "it may be larger than the vectors, and cannot be tiled")?.tile.op);
    }
    rw.before(op.0);
    let promised = |(&extent, &size): (&i64, &i64)| Mixed::Static(if extent == DYNAMIC { size } else { extent });
    let extents = if how.fills_lanes { extents.iter().zip(&shape).map(promised).collect() } else { op.extents(rw) };
    let flattens = how.flattens && crate::flatten::is_depthwise_convolution(rw, op);
    let mut lanes = Lanes { op, shape, extents, values: Mapping::default(), reductions: Vec::new() };
    let results = lanes.build(rw);
    rw.replace_op(op.0, &results);
    if flattens {
        lanes
            .reductions
            .iter_mut()
            .for_each(|sum| *sum = crate::flatten::merge_kept_dimensions(rw, *sum).unwrap_or(*sum));
    }
    if how.contracts {
        lanes.reductions.into_iter().for_each(|sum| crate::contractions::form_contraction(rw, sum));
    }
    Ok(())
}

fn check(ir: &Ir, op: Structured, extents: &[i64], shape: &[i64], gathers: bool) -> Refusal {
    ensure(shape.len() == extents.len(), "it needs one vector size for each loop")?;
    ensure(!shape.contains(&DYNAMIC), "it has a dynamic extent and no vector sizes")?;
    ensure(!op.0.operands(ir).iter().any(|it| indexed_shape(ir, it.ty(ir)).contains(&0)), "it has no elements")?;
    let fits = |(&extent, &size): (&i64, &i64)| extent == DYNAMIC || extent <= size;
    ensure(extents.iter().zip(shape).all(fits), "a vector size is less than its loop's extent")?;
    ensure(shape.iter().try_fold(1i64, |count, &size| count.checked_mul(size)).is_some(), "it is too large")?;
    ensure(op.has_consistent_sizes(ir), "its operands' sizes contradict each other")?;
    ensure(op.check_iterations_apart(ir).is_ok(), "an init may overlap another operand")?;
    let iterators = op.iterators(ir);
    for (position, (map, operand)) in op.maps(ir).into_iter().zip(op.0.operands(ir)).enumerate() {
        let is_lanes = is_lane_type(ir, indexed_element(ir, operand.ty(ir)));
        ensure(is_lanes, "a vector cannot hold its elements")?;
        let mut used = used_loops(map);
        used.sort_unstable();
        ensure(used.windows(2).all(|pair| pair[0] != pair[1]), "an operand is indexed twice by one loop")?;
        let Some(init) = position.checked_sub(op.num_inputs(ir)) else {
            let mut windows = map.results().iter().filter(|expr| expr.as_dim().is_none() && expr.as_const().is_none());
            if let Some(window) = windows.next() {
                ensure(windows.next().is_none() && is_window(window), "its window has several dimensions")?;
                let loops = loops_of(window, shape.len());
                ensure(loops.iter().all(|&dim| extents[dim] == shape[dim]), "its window would need a mask")?;
                let count = loops.iter().map(|&dim| shape[dim] as usize).product();
                ensure(WINDOW_POSITIONS.allows(count), "its window is too large")?;
            }
            continue;
        };
        ensure(map.is_projected_permutation(true), "an init is not indexed by plain loops")?;
        let dropped = (0..shape.len()).filter(|dim| !used.contains(dim));
        let is_reduced = |dim: usize| iterators[dim] == IteratorKind::Reduction;
        ensure(
            !used.iter().any(|&dim| is_reduced(dim)) || dropped.clone().next().is_none(),
            "it writes along a reduction",
        )?;
        ensure(
            dropped.clone().all(|dim| shape[dim] == 1 && extents[dim] == 1) || combiner(ir, op, init).is_some(),
            "its reduction is of no known kind",
        )?;
    }
    for inner in op.body(ir).ops(ir).filter(|inner| inner.next(ir).is_some()) {
        let has_lanes = inner.operands(ir).iter().chain(inner.results(ir)).all(|it| is_lane_type(ir, it.ty(ir)));
        if inner.is::<purlin_tensor::Extract>(ir) {
            ensure(gathers || inner.operands(ir).len() <= 2, "it extracts from a tensor of several dimensions")?;
            ensure(is_lane_type(ir, inner.result(ir, 0).ty(ir)), "a vector cannot hold what it extracts")?;
            ensure(!inner.operand(ir, 0).is_defined_inside(ir, op.0), "it extracts from a tensor of its own")?;
        } else {
            let is_known = inner.def(ir).traits.contains(Traits::ELEMENTWISE)
                || inner.is::<Index>(ir)
                || inner.is::<Apply>(ir)
                || inner.is::<Constant>(ir);
            ensure(is_known && has_lanes, "its body has an op that is not elementwise")?;
        }
    }
    Ok(())
}

/// The kind of reduction into an init, and what each iteration adds.
fn combiner(ir: &Ir, op: Structured, init: usize) -> Option<(CombiningKind, Value)> {
    purlin_tiling::Combiner::of(ir, op, init).map(|it| (it.kind, it.contribution))
}

/// An op that is being vectorized.
struct Lanes {
    op: Structured,
    shape: Shape,
    extents: MixedList,
    /// For each value of the body, a vector of the whole shape, or a scalar if that is the same in every lane.
    values: Mapping,
    reductions: Vec<MultiReduction>,
}

impl Lanes {
    fn vector_type(&self, ir: &Ir, loops: &[usize], element: Type) -> Type {
        Type::vector(ir, &loops.iter().map(|&dim| self.shape[dim]).collect::<Shape>(), element)
    }

    fn all_loops(&self) -> Vec<usize> {
        (0..self.shape.len()).collect()
    }

    /// The mask of the lanes that are iterations, unless all are.
    fn mask(&self, rw: &mut Rewriter, loops: &[usize]) -> Option<Value> {
        let bounds: MixedList = loops.iter().map(|&dim| self.extents[dim]).collect();
        let ty = self.vector_type(rw, loops, Type::I1);
        partial_mask(rw, ty, &bounds)
    }

    fn whole(&self, rw: &mut Rewriter, value: Value) -> Value {
        let value = self.values.value(value);
        let ty = Type::vector(rw, &self.shape, value.ty(rw).element(rw));
        Broadcast::to(rw, ty, value)
    }

    /// Repeats a vector whose dimensions are `loops` along all the others.
    fn spread(&self, rw: &mut Rewriter, value: Value, loops: &[usize]) -> Value {
        let mut order: Vec<usize> = (0..self.shape.len()).filter(|dim| !loops.contains(dim)).collect();
        order.extend(loops);
        let ty = self.vector_type(rw, &order, value.ty(rw).element(rw));
        let repeated = Broadcast::to(rw, ty, value);
        transposed(rw, repeated, &sorting(&order))
    }

    /// Reads an operand as a vector whose dimensions are the loops that index it, or as a scalar if none does.
    fn read(&self, rw: &mut Rewriter, position: usize) -> (Value, Vec<usize>) {
        let (operand, map) = (self.op.0.operand(rw, position), self.op.map(rw, position).clone());
        let (ty, mut loops) = (operand.ty(rw), used_loops(&map));
        if !ty.is_tensor(rw) && !ty.is_memref(rw) {
            return (operand, loops);
        }
        let (element, last): (Type, Shape) = (ty.element(rw), self.shape.iter().map(|size| size - 1).collect());
        let starts: Values = map.results().iter().map(|it| Constant::index(rw, it.as_const().unwrap_or(0))).collect();
        let dims: Vec<usize> = (0..map.num_results()).filter(|&dim| map.results()[dim].as_const().is_none()).collect();
        let exprs: Vec<&AffineExpr> = dims.iter().map(|&dim| &map.results()[dim]).collect();
        let sizes: Shape = exprs.iter().map(|expr| expr.evaluate(&last, &[]).unwrap_or(0) + 1).collect();
        let bound = |(expr, &size): (&&AffineExpr, &i64)| expr.as_dim().map_or(size.into(), |dim| self.extents[dim]);
        let bounds: MixedList = exprs.iter().zip(&sizes).map(bound).collect();
        let mask = partial_mask(rw, Type::vector(rw, &sizes, Type::I1), &bounds);
        let (padding, order) = (filler(rw, element), AffineMap::projection(map.num_results(), dims));
        let vector = Type::vector(rw, &sizes, element);
        let read = TransferRead::of(rw, vector, operand, &starts, padding, &order, &vec![true; sizes.len()]);
        let mut value = Mask::apply(rw, read.0, mask).result(rw, 0);
        if loops.is_empty() {
            return (Extract::of(rw, value, &[]), loops);
        }
        if let Some(dim) = exprs.iter().position(|expr| expr.as_dim().is_none()) {
            let window = loops_of(exprs[dim], self.shape.len());
            let order: Shape =
                [dim].into_iter().chain((0..sizes.len()).filter(|&it| it != dim)).map(|it| it as i64).collect();
            let rows = transposed(rw, value, &order);
            loops = window.iter().copied().chain(exprs.iter().filter_map(|expr| expr.as_dim())).collect();
            value = Broadcast::to(rw, self.vector_type(rw, &loops, element), padding);
            for position in indices_of(&window.iter().map(|&dim| self.shape[dim]).collect::<Shape>()) {
                let mut point = vec![0; self.shape.len()];
                window.iter().zip(&position).for_each(|(&dim, &index)| point[dim] = index);
                let row = Extract::of(rw, rows, &[exprs[dim].evaluate(&point, &[]).unwrap_or(0)]);
                value = Insert::of(rw, row, value, &position);
            }
        }
        (value, loops)
    }

    fn build(&mut self, rw: &mut Rewriter) -> Values {
        let (op, first_init) = (self.op, self.op.num_inputs(rw));
        let (body, inits) = (op.body(rw), Values::from(op.inits(rw)));
        let reduces = |rw: &Rewriter, init: usize| {
            combiner(rw, op, init).filter(|_| used_loops(op.map(rw, first_init + init)).len() < op.num_loops(rw))
        };
        let reductions: Vec<_> = (0..inits.len()).map(|init| reduces(rw, init)).collect();
        for (position, argument) in body.arguments(rw).to_vec().into_iter().enumerate() {
            let is_accumulator = position.checked_sub(first_init).is_some_and(|init| reductions[init].is_some());
            if op.reads_operand(rw, position) && !is_accumulator {
                let (value, loops) = self.read(rw, position);
                let value = if loops.is_empty() { value } else { self.spread(rw, value, &loops) };
                self.values.insert(argument, value);
            }
        }
        let yielded = Values::from(op.yielded(rw));
        for inner in body.ops(rw).filter(|inner| inner.next(rw).is_some()).collect::<Vec<_>>() {
            let combines = |init: usize| reductions[init].is_some() && inner.results(rw).contains(&yielded[init]);
            if !(0..inits.len()).any(combines) {
                self.compute(rw, inner);
            }
        }
        let mut results = Values::new();
        for (init, &dest) in inits.iter().enumerate() {
            let loops = used_loops(op.map(rw, first_init + init));
            let mut kept = loops.clone();
            kept.sort_unstable();
            let ty = self.vector_type(rw, &kept, dest.ty(rw).element(rw));
            let value = if let Some((kind, contribution)) = reductions[init] {
                let start = self.read(rw, first_init + init).0;
                let start = transposed(rw, start, &sorting(&loops));
                let dropped: Shape =
                    (0..self.shape.len()).filter(|dim| !kept.contains(dim)).map(|it| it as i64).collect();
                let (source, mask) = (self.whole(rw, contribution), self.mask(rw, &self.all_loops()));
                let reduction = MultiReduction::build(rw, source, start, kind, &dropped);
                self.reductions.push(reduction);
                let reduced = Mask::apply(rw, reduction.0, mask).result(rw, 0);
                Broadcast::to(rw, ty, reduced)
            } else {
                let value = self.whole(rw, yielded[init]);
                ShapeCast::to(rw, ty, value)
            };
            let value = transposed(rw, value, &inverse(&sorting(&loops)));
            let map = op.map(rw, first_init + init);
            let order = AffineMap::projection(map.num_results(), loops.iter().filter_map(|&it| map.result_of_dim(it)));
            let (starts, mask) = (vec![Constant::index(rw, 0); order.num_dims()], self.mask(rw, &loops));
            let write = TransferWrite::of(rw, value, dest, &starts, &order, &vec![true; loops.len()]);
            results.extend_from_slice(Mask::apply(rw, write.0, mask).results(rw));
        }
        results
    }

    fn compute(&mut self, rw: &mut Rewriter, inner: Op) {
        let (operands, all) = (Values::from(inner.operands(rw)), self.all_loops());
        let varies = operands.iter().any(|&it| self.values.value(it).ty(rw).is_vector(rw));
        // An op that may trap must not see the lanes that are no iterations.
        let mask = if inner.is::<Index>(rw) || can_run_unasked(rw, inner) && !inner.is::<purlin_tensor::Extract>(rw) {
            None
        } else {
            self.mask(rw, &all)
        };
        let value = if let Some(index) = inner.cast::<Index>(rw) {
            let dim = index.dim(rw) as usize;
            if self.shape[dim] == 1 {
                return self.values.insert(inner.result(rw, 0), Constant::index(rw, 0));
            }
            let steps = Step::build(rw, self.vector_type(rw, &[dim], Type::INDEX)).result(rw);
            self.spread(rw, steps, &[dim])
        } else if !varies && mask.is_none() || all.is_empty() {
            rw.clone_op(inner, &mut self.values);
            return;
        } else if inner.is::<Apply>(rw) {
            let map = inner.attr(rw, "map").and_then(|it| it.as_map(rw)).expect("an affine.apply has a map").clone();
            let inputs: Values = operands.iter().map(|&it| self.whole(rw, it)).collect();
            self.expand(rw, &map.results()[0], map.num_dims(), &inputs)
        } else if inner.is::<purlin_tensor::Extract>(rw) {
            self.gather(rw, operands[0], &operands[1..], mask)
        } else {
            let mut mapping = Mapping::default();
            for &operand in &operands {
                let mut value = self.whole(rw, operand);
                if let Some(mask) = mask.filter(|_| !operand.ty(rw).is_float(rw)) {
                    let one = Constant::int(rw, operand.ty(rw), 1);
                    let ones = self.whole(rw, one);
                    value = Select::build(rw, mask, value, ones).result(rw);
                }
                mapping.insert(operand, value);
            }
            let new = rw.clone_op(inner, &mut mapping);
            for position in 0..new.results(rw).len() {
                let result = new.result(rw, position);
                rw.set_type(result, Type::vector(rw, &self.shape, result.ty(rw)));
                self.values.insert(inner.result(rw, position), result);
            }
            return;
        };
        self.values.insert(inner.result(rw, 0), value);
    }

    fn expand(&self, rw: &mut Rewriter, expr: &AffineExpr, num_dims: usize, inputs: &[Value]) -> Value {
        if let Some(variable) = expr.as_variable() {
            return inputs[variable.operand_index(num_dims)];
        }
        let Some((kind, lhs, rhs)) = expr.as_binary() else {
            let constant = Constant::index(rw, expr.as_const().unwrap_or(0));
            return self.whole(rw, constant);
        };
        let (lhs, rhs) = (self.expand(rw, lhs, num_dims, inputs), self.expand(rw, rhs, num_dims, inputs));
        match kind {
            BinaryKind::Add => AddI::build(rw, lhs, rhs).result(rw),
            BinaryKind::Mul => MulI::build(rw, lhs, rhs).result(rw),
            BinaryKind::CeilDiv => CeilDivSI::build(rw, lhs, rhs).result(rw),
            BinaryKind::FloorDiv => FloorDivSI::build(rw, lhs, rhs).result(rw),
            BinaryKind::Mod => {
                let quotient = FloorDivSI::build(rw, lhs, rhs).result(rw);
                let multiple = MulI::build(rw, quotient, rhs).result(rw);
                SubI::build(rw, lhs, multiple).result(rw)
            }
        }
    }

    /// Reads one element for each lane, wherever those lie.
    fn gather(&self, rw: &mut Rewriter, tensor: Value, indices: &[Value], mask: Option<Value>) -> Value {
        let origin = Constant::index(rw, 0);
        let mut offsets = self.whole(rw, indices.first().copied().unwrap_or(origin));
        for (dim, &index) in indices.iter().enumerate().skip(1) {
            let size = size_of(rw, tensor, dim).materialize(rw);
            let (size, index) = (self.whole(rw, size), self.whole(rw, index));
            let rows = MulI::build(rw, offsets, size).result(rw);
            offsets = AddI::build(rw, rows, index).result(rw);
        }
        let (yes, filler) = (Constant::bool(rw, true), filler(rw, tensor.ty(rw).element(rw)));
        let (mask, filler) = (mask.unwrap_or_else(|| self.whole(rw, yes)), self.whole(rw, filler));
        if indices.is_empty() {
            let element = purlin_tensor::Extract::build(rw, tensor, &[]).result(rw);
            return self.whole(rw, element);
        }
        Gather::build(rw, tensor, &vec![origin; indices.len()], offsets, mask, filler).result(rw)
    }
}

/// A mask with these bounds, unless it would be set everywhere.
fn partial_mask(rw: &mut Rewriter, ty: Type, bounds: &[Mixed]) -> Option<Value> {
    let is_full = bounds.iter().zip(ty.shape(rw)).all(|(bound, &size)| bound.constant(rw) == Some(size));
    (!is_full).then(|| build_mask(rw, ty, bounds))
}

/// Reads from the start of a tensor or a buffer, with `padding` past its end.
pub(super) fn read_padded(rw: &mut Rewriter, source: Value, shape: &[i64], padding: Value) -> Value {
    let within = |(size, &lanes): (&Mixed, &i64)| matches!(*size, Mixed::Static(size) if size >= lanes);
    let in_bounds: Vec<bool> = sizes_of(rw, source).iter().zip(shape).map(within).collect();
    let (starts, ty) = (vec![Constant::index(rw, 0); shape.len()], Type::vector(rw, shape, padding.ty(rw)));
    TransferRead::of(rw, ty, source, &starts, padding, &AffineMap::identity(shape.len()), &in_bounds).vector(rw)
}
