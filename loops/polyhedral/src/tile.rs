//! `--affine-loop-tile`.

use purlin_interfaces::require;
use purlin_ir::affine::{AffineExpr, AffineMap, Constraint, IntegerSet};
use purlin_ir::pass::{PassDef, PassOptions, from_local_fn};
use purlin_ir::{Ir, Point, Rewriter, ensure};

use crate::Dependences;
use crate::dependence::Wanted;
use crate::tile_sizes::{FALLBACK_SIZE, sizes_for_cache};
use crate::versions::{Guard, Outcomes, branch_with_copy};
use purlin_affine::{AppliedMap, For, Roles};

#[derive(PassOptions)]
struct TileOptions {
    /// The tile size of every loop.
    tile_size: u32,
    /// The tile size of each loop of a nest, outermost first.
    tile_sizes: Vec<u32>,
    /// The cache to tile for when no size is given, in KiB.
    #[option(default = "512")]
    cache_size: u64,
    /// Give full tiles a nest of their own, with constant trip counts.
    separate: bool,
}

pub(crate) static PASS: PassDef = PassDef {
    name: "affine-loop-tile",
    summary: "Tile the outermost perfect nests of affine loops, where their dependences allow it",
    anchor: Some("func.func"),
    options: TileOptions::DECLARED,
    build: |_, options| {
        let TileOptions { tile_size: uniform, tile_sizes: listed, cache_size, separate } = options.read()?;
        ensure!(!listed.contains(&0), "'tile-sizes' must be positive");
        let cache = cache_size.saturating_mul(1024);
        from_local_fn(move |rw, root| {
            let outermost = root.region(rw, 0).ops(rw).filter_map(|op| op.cast(rw));
            let (mut dependences, mut outcomes) = (Dependences::assuming_apart(), Outcomes::default());
            let plan = |nest: Vec<For>| {
                require(dependences.can_tile(rw, &nest))?;
                let guard = if nest.len() > 1 { Guard::new(rw, nest[0].0, &[nest[0].0])? } else { Guard::default() };
                Some((nest, guard))
            };
            for (nest, guard) in outermost.map(|op| perfect_nest(rw, op)).filter_map(plan).collect::<Vec<_>>() {
                let sizes = match (uniform, &listed[..]) {
                    (0, []) => sizes_for_cache(rw, &nest, cache),
                    (0, _) => {
                        (0..nest.len()).map(|at| listed.get(at).map_or(FALLBACK_SIZE, |&size| size.into())).collect()
                    }
                    _ => vec![uniform.into(); nest.len()],
                };
                guard.protect(rw, &[nest[0].0], &mut outcomes);
                if let Some(tiled) = tile(rw, &nest, &sizes).filter(|_| separate) {
                    separate_full_tiles(rw, &tiled[nest.len()..]);
                }
            }
            Ok(())
        })
    },
};

/// `op`, and each loop that is all of the body of the one before.
pub fn perfect_nest(ir: &Ir, op: For) -> Vec<For> {
    let only_child = |outer: &For| {
        outer.body(ir).first_op(ir).filter(|first| first.next(ir) == Some(outer.terminator(ir)))?.cast(ir)
    };
    std::iter::successors(Some(op), only_child).collect()
}

impl Dependences {
    /// Whether a perfect nest is a box, carries no values, and has no dependence that goes backwards along any loop.
    pub fn can_tile(&mut self, ir: &Ir, nest: &[For]) -> bool {
        let is_box = |op: &For| {
            op.inits(ir).is_empty() && !op.0.operands(ir).iter().any(|bound| bound.is_defined_inside(ir, nest[0].0))
        };
        let is_box = nest.iter().all(is_box);
        // A single loop keeps its order.
        let [outermost, _, ..] = *nest else { return is_box };
        let Some(shared) = is_box.then(|| self.shared_accesses(ir, outermost)).flatten() else { return false };
        // What the innermost loop carries goes forwards along it, and stays put along the others.
        !(1..nest.len()).any(|inner| self.any_carried(ir, &shared, nest[inner - 1], Wanted::BackAlong(&nest[inner..])))
    }
}

/// Tiles a nest that [`Dependences::can_tile`]. Returns the loops over tiles and then those within a tile; `None` if a
/// step or a bound might overflow.
pub fn tile(rw: &mut Rewriter, nest: &[For], sizes: &[i64]) -> Option<Vec<For>> {
    require(nest.iter().all(|op| op.bounds_with_room(rw).is_some()))?;
    let spans: Vec<i64> =
        nest.iter().zip(sizes).map(|(op, &size)| op.step(rw).checked_mul(size)).collect::<Option<_>>()?;
    rw.before(nest[0].0);
    let mut loops = Vec::new();
    for (op, &span) in nest.iter().zip(&spans) {
        let over_tiles = For::over(rw, &op.lower(rw), &op.upper(rw), span, &[]);
        rw.point = Point::Before(over_tiles.terminator(rw));
        loops.push(over_tiles);
    }
    rw.move_op(nest[0].0, rw.point);
    for (at, &op) in nest.iter().enumerate() {
        let start = AppliedMap::new(&AffineMap::identity(1), &[loops[at].induction_variable(rw)]);
        let end_after = |span: i64| start.with_results([AffineExpr::Dim(0) + span]);
        let end = match op.trip_count(rw).filter(|&trips| trips < sizes[at] as u64) {
            Some(trips) => end_after(trips as i64 * op.step(rw)),
            None if op.runs_a_multiple_of(rw, sizes[at] as u64) => end_after(spans[at]),
            None => {
                let both = AppliedMap::concat([&op.upper(rw), &end_after(spans[at])]);
                let mut ends = both.map.results().to_vec();
                ends.rotate_right(1);
                both.with_results(ends)
            }
        };
        op.set_lower(rw, &start);
        op.set_upper(rw, &end);
    }
    loops.extend_from_slice(nest);
    Some(loops)
}

/// Branches between a copy of the loops within a tile, for full tiles, and the loops themselves for partial ones.
fn separate_full_tiles(rw: &mut Rewriter, within: &[For]) {
    let ends: Vec<_> = within.iter().map(|op| op.upper(rw)).collect();
    let slack =
        |end: &AppliedMap| end.with_results(end.map.results()[1..].iter().map(|limit| limit - &end.map.results()[0]));
    let roles = &mut Roles::default();
    let tested = AppliedMap::concat(&ends.iter().map(slack).collect::<Vec<_>>()).composed(rw, roles);
    if tested.map.num_results() == 0 {
        return;
    }
    let constraints = tested.map.results().iter().map(|expr| Constraint { expr: expr.clone(), is_equality: false });
    let condition = IntegerSet::new(tested.map.num_dims(), tested.map.num_symbols(), constraints);
    let copy = For(branch_with_copy(rw, &[within[0].0], &condition, &tested.operands, true)[0]);
    for (op, end) in perfect_nest(rw, copy).into_iter().zip(ends) {
        op.set_upper(rw, &end.with_results([end.map.results()[0].clone()]).canonical(rw, roles));
    }
}
