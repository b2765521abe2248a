//! Tiled layouts: packing an op's operands, and lowering packs and unpacks.

use purlin_affine::apply;
use purlin_arith::Constant;
use purlin_interfaces::{Mixed, MixedList, size_of, sizes_of};
use purlin_ir::affine::AffineExpr;
use purlin_ir::{Attr, DYNAMIC, Ir, Op, Result, Rewriter, Shape, Value, Values};
use purlin_linalg::{CopyElements, Pack, Packing, Structured, Unpack, indexed_element};
use purlin_shaped::Reassociation;
use purlin_tensor::{Cast, Empty, ExtractSlice, InsertSlice};

use crate::build::*;
use crate::neutral::{check_padding, zero_of};

/// For each dimension of the plain tensor in turn, its outer dimension in the packed one and then its tile, and how
/// those are grouped.
fn strips(packing: &Packing) -> (Vec<usize>, Reassociation) {
    let all: Vec<usize> = packing.outer_dims.iter().chain(&packing.tiled_dims).copied().collect();
    let mut order: Vec<usize> = (0..all.len()).collect();
    order.sort_by_key(|&position| all[position]);
    (
        order,
        Reassociation::from_lengths(
            (0..packing.outer_dims.len()).map(|dim| 1 + usize::from(packing.tile_of(dim).is_some())),
        ),
    )
}

/// Whether the packed tensor is one tile that has all the dimensions in order.
fn is_one_tile(ir: &Ir, packing: &Packing) -> bool {
    let rank = packing.outer_dims.len();
    packing.tiled_dims.iter().copied().eq(0..packing.tiled_dims.len())
        && packing.packed.ty(ir).shape(ir)[..rank].iter().all(|&it| it == 1)
}

/// The ops that take the place of a pack.
#[derive(Clone, Copy, Debug)]
pub struct LoweredPack {
    /// The `tensor.pad`.
    pub pad: Op,
    /// The `tensor.expand_shape`, unless an insertion does.
    pub expand: Option<Op>,
    /// The `linalg.transpose`, unless an insertion does.
    pub transpose: Option<Op>,
}

/// Rewrites a pack as a pad, a reshape and a transposition. With `inserts`, a single tile is padded and inserted.
pub fn lower_pack(rw: &mut Rewriter, op: Pack, inserts: bool) -> Result<LoweredPack> {
    let packing = Packing::of(rw, op.0);
    let (source, dest, (order, groups)) = (packing.plain, packing.packed, strips(&packing));
    let zero = zero_of(rw, source.ty(rw).element(rw));
    refuse_unless(rw, op.0, op.padding_value(rw).is_some() || zero.is_some(), "has elements with no zero")?;
    rw.before(op.0);
    let mut high = MixedList::from_elem(0.into(), groups.len());
    for (&dim, &tile) in packing.tiled_dims.iter().zip(&packing.tiles) {
        let (size, tiles) = (size_of(rw, source, dim), size_of(rw, dest, order[groups[dim].start]));
        high[dim] = apply(rw, AffineExpr::Dim(0) * AffineExpr::Symbol(0) - AffineExpr::Dim(1), &[tiles, size, tile]);
    }
    let shape: Shape = order.iter().map(|&dim| dest.ty(rw).shape(rw)[dim]).collect();
    let padding = op.padding_value(rw).unwrap_or_else(|| Constant::of(rw, zero.expect("it was checked")));
    let plain = groups.collapse(&shape);
    let known: Shape = plain
        .iter()
        .zip(source.ty(rw).shape(rw))
        .zip(&high)
        .map(|((&size, &own), high)| match high {
            Mixed::Static(high) if own != DYNAMIC => own + high,
            _ => size,
        })
        .collect();
    let pad = pad_high(rw, &known, source, &high, padding);
    let padded = Cast::to(rw, source.ty(rw).with_shape(rw, &plain), pad.result(rw));
    if inserts && is_one_tile(rw, &packing) && (packing.tiles.len() == groups.len() || groups.len() == 1) {
        let whole = from_origin(sizes_of(rw, dest));
        let inserted = InsertSlice::of(rw, padded, dest, &whole);
        rw.replace_op_with(op.0, inserted);
        return Ok(LoweredPack { pad: pad.0, expand: None, transpose: None });
    }
    let size = |(position, &dim): (usize, &usize)| match groups[groups.group_of(position).unwrap_or(0)].len() {
        1 if shape[position] == DYNAMIC => {
            purlin_tensor::Dim::of(rw, padded, groups.group_of(position).unwrap_or(0)).into()
        }
        _ => size_of(rw, dest, dim),
    };
    let sizes: MixedList = order.iter().enumerate().map(size).collect();
    let expanded = expand(rw, padded, &sizes, &groups);
    let back: Vec<usize> = (0..order.len()).filter_map(|dim| order.iter().position(|&it| it == dim)).collect();
    let transpose = transpose(rw, expanded, dest, &back)?;
    rw.replace_op_with(op.0, transpose);
    Ok(LoweredPack { pad: pad.0, expand: expanded.defining_op(rw), transpose: Some(transpose) })
}

/// The ops that take the place of an unpack. All but the slice are missing if that does alone.
#[derive(Clone, Copy, Debug, Default)]
pub struct LoweredUnpack {
    /// The `tensor.empty`.
    pub empty: Option<Op>,
    /// The `linalg.transpose`.
    pub transpose: Option<Op>,
    /// The `tensor.collapse_shape`.
    pub collapse: Option<Op>,
    /// The `tensor.extract_slice`.
    pub slice: Option<Op>,
    /// The `linalg.copy` into the destination.
    pub copy: Option<Op>,
}

/// Rewrites an unpack as a transposition, a reshape and a slice. With `extracts`, a single tile is only sliced.
pub fn lower_unpack(rw: &mut Rewriter, op: Unpack, extracts: bool) -> Result<LoweredUnpack> {
    let packing = Packing::of(rw, op.0);
    let (source, dest, (order, groups)) = (packing.packed, packing.plain, strips(&packing));
    rw.before(op.0);
    if extracts && is_one_tile(rw, &packing) && packing.tiles.len() == groups.len() {
        let mut sizes = MixedList::from_elem(1.into(), groups.len());
        sizes.extend(sizes_of(rw, dest));
        let slice = ExtractSlice::typed(rw, dest.ty(rw), source, &from_origin(sizes));
        rw.replace_op_with(op.0, slice);
        return Ok(LoweredUnpack { slice: Some(slice.0), ..Default::default() });
    }
    let sizes = sizes_of(rw, source);
    let empty = Empty::of(rw, &order.iter().map(|&dim| sizes[dim]).collect::<MixedList>(), dest.ty(rw).element(rw));
    let transpose = transpose(rw, source, empty, &order)?;
    let (collapsed, part) = (collapse(rw, transpose.result(rw, 0), &groups), from_origin(sizes_of(rw, dest)));
    let slice = ExtractSlice::typed(rw, dest.ty(rw), collapsed, &part);
    let copy = CopyElements::of(rw, slice.result(rw), dest).0;
    rw.replace_op_with(op.0, copy);
    let (empty, collapse) = (empty.defining_op(rw), collapsed.defining_op(rw));
    Ok(LoweredUnpack { empty, transpose: Some(transpose), collapse, slice: Some(slice.0), copy: Some(copy) })
}

/// The order of the outer dimensions, which may be empty, and the tiles of some dimensions.
struct Layout {
    outer: Shape,
    dims: Shape,
    tiles: MixedList,
}

impl Layout {
    fn pack(&self, rw: &mut Rewriter, source: Value, padding: impl FnOnce(&mut Rewriter) -> Option<Value>) -> Pack {
        let mut sizes = sizes_of(rw, source);
        for (&dim, &tile) in self.dims.iter().zip(&self.tiles) {
            sizes[dim as usize] =
                apply(rw, AffineExpr::symbol(0).ceil_div(AffineExpr::symbol(1)), &[sizes[dim as usize], tile]);
        }
        if !self.outer.is_empty() {
            sizes = self.outer.iter().map(|&dim| sizes[dim as usize]).collect();
        }
        sizes.extend_from_slice(&self.tiles);
        let (dest, padding) = (Empty::of(rw, &sizes, source.ty(rw).element(rw)), padding(rw));
        let (statics, tiles) = Mixed::split(&self.tiles);
        let op = Pack::build(rw, source, dest, padding, &tiles, &self.dims, &statics);
        self.set_outer(rw, op.0);
        op
    }

    fn unpack(&self, rw: &mut Rewriter, source: Value, dest: Value) -> Unpack {
        let (statics, tiles) = Mixed::split(&self.tiles);
        let op = Unpack::build(rw, source, dest, &tiles, &self.dims, &statics);
        self.set_outer(rw, op.0);
        op
    }

    fn set_outer(&self, rw: &mut Rewriter, op: Op) {
        rw.set_attr(
            op,
            "outer_dims_perm",
            (!self.outer.is_empty()).then(|| Attr::int_array(rw, purlin_ir::Type::I64, &self.outer)),
        );
    }
}

/// Lays the operands out in tiles, and adds a loop within the tile for each size that is not 0. It refuses to pad a
/// reduction that zeros would change.
pub fn pack(rw: &mut Rewriter, op: Structured, sizes: &[Mixed]) -> Result<Structured> {
    let (mut iterators, mut maps, extents) = (op.iterators(rw), all_maps(rw, op), op.static_extents(rw));
    refuse_unless(rw, op.0, sizes.len() == iterators.len(), "needs one packed size for each loop")?;
    refuse_unless(rw, op.0, !op.is_on_buffers(rw), "is not on tensors")?;
    refuse_unless(
        rw,
        op.0,
        sizes.iter().all(|it| it.constant(rw).is_none_or(|it| it >= 0)),
        "cannot have tiles of negative size",
    )?;
    refuse_unless(rw, op.0, op.has_consistent_sizes(rw), "has operands whose sizes contradict each other")?;
    check_available(rw, op.0, sizes)?;
    let packed: Vec<usize> = (0..sizes.len()).filter(|&axis| sizes[axis].constant(rw) != Some(0)).collect();
    let reads_index = op.index_ops(rw).any(|it| packed.contains(&(it.dim(rw) as usize)));
    refuse_unless(rw, op.0, !reads_index, "reads the index of a packed loop")?;
    let mut layouts: Vec<Layout> =
        maps.iter().map(|_| Layout { outer: Shape::new(), dims: Shape::new(), tiles: MixedList::new() }).collect();
    for &axis in &packed {
        for (map, layout) in maps.iter_mut().zip(&mut layouts) {
            let dim = map.result_of_dim(axis);
            let uses = map.results().iter().filter(|expr| expr.uses_dim(axis)).count();
            refuse_unless(
                rw,
                op.0,
                uses == usize::from(dim.is_some()),
                "has a packed loop in a compound index, or twice",
            )?;
            let results = map.results().iter().cloned().chain(dim.map(|_| AffineExpr::dim(iterators.len())));
            *map = purlin_ir::affine::AffineMap::new(iterators.len() + 1, 0, results);
            layout.dims.extend(dim.map(|it| it as i64));
            layout.tiles.extend(dim.map(|_| sizes[axis]));
        }
        iterators.push(iterators[axis]);
    }
    let divides =
        |size: i64, tile: Mixed, ir: &Ir| size != DYNAMIC && tile.constant(ir).is_some_and(|tile| size % tile == 0);
    let growing: Vec<usize> = packed.into_iter().filter(|&axis| !divides(extents[axis], sizes[axis], rw)).collect();
    let plain = Values::from(op.0.operands(rw));
    let zeros: Vec<_> = plain.iter().map(|it| zero_of(rw, indexed_element(rw, it.ty(rw)))).collect();
    check_padding(rw, op, &growing, &zeros)?;
    rw.before(op.0);
    let tiles: Vec<(Mixed, Mixed)> = sizes.iter().map(|&size| (size, at_least_one(rw, size))).collect();
    for tile in layouts.iter_mut().flat_map(|layout| &mut layout.tiles) {
        *tile = tiles.iter().find(|(given, _)| given == tile).map_or(*tile, |&(_, positive)| positive);
    }
    let mut operands = plain.clone();
    for ((operand, layout), zero) in operands.iter_mut().zip(&layouts).zip(zeros).filter(|it| !it.0.1.dims.is_empty()) {
        let shape = operand.ty(rw).shape(rw);
        let is_exact = !shape.contains(&DYNAMIC)
            && layout.dims.iter().zip(&layout.tiles).all(|(&dim, &tile)| divides(shape[dim as usize], tile, rw));
        *operand =
            layout.pack(rw, *operand, |rw| zero.filter(|_| !is_exact).map(|zero| Constant::of(rw, zero))).result(rw);
    }
    let (new, first_init) = (with_body_of(rw, op, &operands, maps, iterators), op.num_inputs(rw));
    let mut results = Values::from(new.0.results(rw));
    for ((result, layout), &init) in results.iter_mut().zip(&layouts[first_init..]).zip(&plain[first_init..]) {
        if !layout.dims.is_empty() {
            *result = layout.unpack(rw, *result, init).result(rw);
        }
    }
    rw.replace_op(op.0, &results);
    Ok(new)
}

/// Reorders the outer and the inner dimensions of one packed operand of `op`, and of the unpack of its result if it is
/// an init. An empty order leaves those dimensions alone.
pub fn transpose_pack(
    rw: &mut Rewriter,
    op: Structured,
    pack: Pack,
    [outer, inner]: [&[usize]; 2],
) -> Result<(Structured, Pack, Option<Unpack>)> {
    let (packing, packed) = (Packing::of(rw, pack.0), pack.result(rw));
    let position = op.0.operands(rw).iter().position(|&it| it == packed).filter(|_| packed.uses(rw).count() == 1);
    let position = position.ok_or_else(|| op.0.error(rw, "is not the only user of the pack"))?;
    let [rank, tiled] = [packing.outer_dims.len(), packing.tiles.len()];
    let order = |given: &[usize], count: usize| -> Result<Vec<usize>> {
        refuse_unless(
            rw,
            pack.0,
            given.is_empty() || given.len() == count && (0..count).all(|it| given.contains(&it)),
            "has no such order of dimensions",
        )?;
        Ok(if given.is_empty() { (0..count).collect() } else { given.to_vec() })
    };
    let (outer, inner) = (order(outer, rank)?, order(inner, tiled)?);
    let result = position.checked_sub(op.num_inputs(rw)).map(|init| op.0.result(rw, init));
    let users: Vec<Op> = result.iter().flat_map(|it| it.users(rw)).collect();
    let is_inverse = |it: &Unpack| {
        let other = Packing::of(rw, it.0);
        Some(other.packed) == result
            && (&other.outer_dims, &other.tiled_dims) == (&packing.outer_dims, &packing.tiled_dims)
    };
    let unpack = users.first().and_then(|it| it.cast::<Unpack>(rw)).filter(is_inverse);
    refuse_unless(
        rw,
        op.0,
        users.len() == usize::from(unpack.is_some()),
        "has a packed result that is not just unpacked",
    )?;
    let layout = Layout {
        outer: outer.iter().map(|&it| packing.outer_dims[it] as i64).collect(),
        dims: inner.iter().map(|&it| packing.tiled_dims[it] as i64).collect(),
        tiles: inner.iter().map(|&it| packing.tiles[it]).collect(),
    };
    rw.before(pack.0);
    let new_pack = layout.pack(rw, packing.plain, |rw| pack.padding_value(rw));
    let (mut maps, mut operands) = (all_maps(rw, op), Values::from(op.0.operands(rw)));
    let dims = outer.iter().copied().chain(inner.iter().map(|it| it + rank));
    maps[position] = maps[position].with_results(dims.map(|dim| maps[position].results()[dim].clone()));
    operands[position] = new_pack.result(rw);
    rw.before(op.0);
    let new = with_body_of(rw, op, &operands, maps, op.iterators(rw));
    let new_unpack = unpack.map(|old| {
        rw.before(old.0);
        let new = layout.unpack(rw, new.0.result(rw, position - op.num_inputs(rw)), old.dest(rw));
        rw.replace_op_with(old.0, new);
        new
    });
    for (old, new) in op.0.results(rw).to_vec().into_iter().zip(new.0.results(rw).to_vec()) {
        rw.replace_all_uses(old, new);
    }
    rw.erase_op(op.0);
    rw.erase_op(pack.0);
    Ok((new, new_pack, new_unpack))
}
