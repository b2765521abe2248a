//! The layout that `pack` produces and `unpack` consumes.

use purlin_interfaces::{Mixed, MixedList};
use purlin_ir::affine::ceil_div;
use purlin_ir::{DYNAMIC, Ir, Op, Result, Shape, Value, ensure};
use purlin_shaped::sizes::{known, spell};
use purlin_shaped::verify as shaped;

use crate::ops::{Pack, Unpack};
use crate::verify::are_distinct_dims;

/// How a packed tensor lays out a plain one. Its dimensions are the plain ones, counted in tiles and permuted, and
/// then the tiles.
#[derive(Clone, Debug)]
pub struct Packing {
    /// The operand that has the plain layout.
    pub plain: Value,
    /// The operand that has the packed layout.
    pub packed: Value,
    /// The plain dimension behind each outer dimension.
    pub outer_dims: Vec<usize>,
    /// The plain dimension behind each tile dimension.
    pub tiled_dims: Vec<usize>,
    /// The size of each tile dimension.
    pub tiles: MixedList,
}

fn list<'a>(ir: &'a Ir, op: Op, name: &str) -> &'a [i64] {
    op.attr(ir, name).and_then(|attr| attr.as_int_array(ir)).unwrap_or_default()
}

fn tile_operands(ir: &Ir, op: Op) -> &[Value] {
    op.cast::<Pack>(ir).map_or_else(|| Unpack(op).inner_tiles(ir), |pack| pack.inner_tiles(ir))
}

impl Packing {
    /// The layout of a `pack` or an `unpack`.
    pub fn of(ir: &Ir, op: Op) -> Self {
        let plain_position = usize::from(op.is::<Unpack>(ir));
        let (plain, packed) = (op.operand(ir, plain_position), op.operand(ir, 1 - plain_position));
        let dims = |name| list(ir, op, name).iter().map(|&dim| dim as usize).collect::<Vec<_>>();
        let outer_dims = Some(dims("outer_dims_perm")).filter(|dims| !dims.is_empty());
        let outer_dims = outer_dims.unwrap_or_else(|| (0..plain.ty(ir).rank(ir)).collect());
        let tiles = Mixed::join(list(ir, op, "static_inner_tiles"), tile_operands(ir, op));
        Self { plain, packed, outer_dims, tiled_dims: dims("inner_dims_pos"), tiles }
    }

    /// The size of the tiles of a plain dimension, if it has any.
    pub fn tile_of(&self, dim: usize) -> Option<Mixed> {
        self.tiled_dims.iter().position(|&tiled| tiled == dim).map(|at| self.tiles[at])
    }

    /// The packed shape of a plain one.
    pub fn packed_shape(&self, plain: &[i64]) -> Shape {
        let outer = self.outer_dims.iter().map(|&dim| match self.tile_of(dim) {
            Some(Mixed::Static(tile)) => known(plain[dim]).and_then(|size| ceil_div(size, tile)).unwrap_or(DYNAMIC),
            Some(Mixed::Dynamic(_)) => DYNAMIC,
            None => plain[dim],
        });
        outer.chain(self.tiles.iter().map(|tile| tile.or_dynamic())).collect()
    }

    /// Whether some dimension is known not to be a whole number of tiles.
    pub fn has_partial_tiles(&self, ir: &Ir) -> bool {
        let (plain, packed) = (self.plain.ty(ir).shape(ir), self.packed.ty(ir).shape(ir));
        self.outer_dims.iter().zip(packed).any(|(&dim, &count)| {
            let divisor = self.tile_of(dim).and_then(|tile| tile.constant(ir).or(known(count)));
            known(plain[dim]).zip(divisor).is_some_and(|(size, by)| size.checked_rem(by).is_some_and(|rest| rest != 0))
        })
    }
}

pub(crate) fn verify(ir: &Ir, op: Op) -> Result {
    let (order, tiled) = (list(ir, op, "outer_dims_perm"), list(ir, op, "inner_dims_pos"));
    Mixed::verify_list("tile sizes", tiled.len(), list(ir, op, "static_inner_tiles"), tile_operands(ir, op))?;
    let packing = Packing::of(ir, op);
    let (plain, packed) = (packing.plain.ty(ir), packing.packed.ty(ir));
    let rank = plain.rank(ir);
    shaped::same_element(ir, plain, packed)?;
    ensure!(are_distinct_dims(tiled, rank), "needs distinct dimensions below {rank} to tile, found {tiled:?}");
    let is_permutation = order.is_empty() || (order.len() == rank && are_distinct_dims(order, rank));
    ensure!(is_permutation, "needs a permutation of {rank} outer dimensions, found {order:?}");
    ensure!(packing.tiles.iter().all(|tile| tile.constant(ir) != Some(0)), "needs tile sizes other than 0");
    let expected = packing.packed_shape(plain.shape(ir));
    ensure!(
        packed.rank(ir) == expected.len(),
        "needs a packed type of rank {}, found {}",
        expected.len(),
        packed.display(ir)
    );
    for (dim, (&wanted, &found)) in expected.iter().zip(packed.shape(ir)).enumerate() {
        let agree = wanted == found || (dim < rank && (wanted == DYNAMIC || found == DYNAMIC));
        ensure!(agree, "needs packed dimension {dim} to be {}, found {}", spell(wanted), spell(found));
    }
    match op.cast::<Pack>(ir).map(|pack| pack.padding_value(ir)) {
        Some(Some(padding)) => shaped::expected_type(ir, "a padding value", plain.element(ir), padding.ty(ir))?,
        Some(None) => ensure!(!packing.has_partial_tiles(ir), "needs a padding value, as its last tiles are partial"),
        None => {}
    }
    Ok(())
}
