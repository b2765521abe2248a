//! `--convert-linalg-to-loops` and `--convert-linalg-to-affine-loops`.

use purlin_affine::{self as affine, AppliedMap};
use purlin_arith::Constant;
use purlin_interfaces::{Mixed, require};
use purlin_ir::affine::AffineMap;
use purlin_ir::pass::{Pass, PassDef};
use purlin_ir::{Context, Mapping, Op, Point, Result, Rewriter, Value, Values};
use purlin_linalg::{Index, Structured};
use purlin_memref as memref;
use purlin_passes::{PatternSet, pattern_pass};

/// The dialect that loops and accesses are built in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopKind {
    /// `scf.for`, `memref.load` and `memref.store`.
    Scf,
    /// `affine.for`, `affine.load` and `affine.store`.
    Affine,
    /// Like `Scf`, but each run of parallel loops is one `scf.parallel`.
    Parallel,
}

pub(crate) static CONVERT_LINALG_TO_LOOPS: PassDef = PassDef {
    name: "convert-linalg-to-loops",
    summary: "Lower structured ops on buffers to scf.for loops",
    anchor: None,
    options: &[],
    build: |ctx, _| lowering_to(ctx, LoopKind::Scf),
};

pub(crate) static CONVERT_LINALG_TO_AFFINE_LOOPS: PassDef = PassDef {
    name: "convert-linalg-to-affine-loops",
    summary: "Lower structured ops on buffers to affine.for loops",
    anchor: None,
    options: &[],
    build: |ctx, _| lowering_to(ctx, LoopKind::Affine),
};

pub(crate) static CONVERT_LINALG_TO_PARALLEL_LOOPS: PassDef = PassDef {
    name: "convert-linalg-to-parallel-loops",
    summary: "Lower structured ops on buffers to scf.parallel and scf.for loops",
    anchor: None,
    options: &[],
    build: |ctx, _| lowering_to(ctx, LoopKind::Parallel),
};

fn lowering_to(ctx: &Context, kind: LoopKind) -> Result<Box<dyn Pass>> {
    let mut patterns = PatternSet::default();
    patterns.add(ctx, move |rw, op: Structured| structured_to_loops(rw, op, kind).map(drop));
    patterns.add(ctx, |rw, op: affine::Apply| affine::simplify_map(rw, *op));
    pattern_pass(patterns)
}

/// Replaces a structured op on buffers by a nest of loops, and returns them, outermost first. It is `None` for an op on
/// tensors, and for affine loops whose extents would not be valid symbols.
pub fn structured_to_loops(rw: &mut Rewriter, op: Structured, kind: LoopKind) -> Option<Vec<Op>> {
    require(op.is_on_buffers(rw))?;
    let scope = affine::scope_of(rw, op.0);
    let is_symbol = |&(buffer, dim): &(Value, usize)| match memref::given_size(rw, buffer, dim) {
        Some(Mixed::Dynamic(size)) => affine::Roles::default().role(rw, size, scope) == affine::Role::Symbol,
        Some(Mixed::Static(_)) => true,
        None => affine::is_top_level(rw, buffer, scope),
    };
    require(kind != LoopKind::Affine || op.loop_sources(rw).iter().all(is_symbol))?;
    rw.before(op.0);
    let extents = op.extents(rw);
    let ranges: Vec<_> = extents
        .iter()
        .filter(|_| kind != LoopKind::Affine)
        .map(|extent| [Constant::index(rw, 0), extent.materialize(rw), Constant::index(rw, 1)])
        .collect();
    let (mut loops, mut variables) = (Vec::new(), Values::new());
    let kind = if kind == LoopKind::Parallel && op.check_iterations_apart(rw).is_err() { LoopKind::Scf } else { kind };
    let is_parallel = independent_loops(rw, op);
    while let Some(&extent) = extents.get(variables.len()) {
        let at = variables.len();
        let new = match kind {
            LoopKind::Parallel if is_parallel[at] => {
                let run = &ranges[at..at + is_parallel[at..].iter().take_while(|&&is_parallel| is_parallel).count()];
                let [lower, upper, steps]: [Values; 3] =
                    [0, 1, 2].map(|part| run.iter().map(|range| range[part]).collect());
                purlin_scf::Parallel::create(rw, [&lower, &upper, &steps], |_, _| {}).0
            }
            LoopKind::Scf | LoopKind::Parallel => {
                purlin_scf::For::create(rw, ranges[at], &[], |_, _, _| Values::new()).0
            }
            LoopKind::Affine => {
                let upper = AppliedMap::of_mixed(&AffineMap::symbol_identity(), &[extent]);
                affine::For::over(rw, &AppliedMap::constant(0), &upper, 1, &[]).0
            }
        };
        let body = new.region(rw, 0).entry(rw);
        rw.point = Point::start(rw, body);
        variables.extend_from_slice(body.arguments(rw));
        loops.push(new);
    }
    build_iteration(rw, op, &variables, kind);
    rw.erase_op(op.0);
    Some(loops)
}

/// The loops that are called parallel, and whose iterations do write different elements of every init.
fn independent_loops(ir: &purlin_ir::Ir, op: Structured) -> Vec<bool> {
    let (maps, kinds) = (op.maps(ir), op.iterators(ir));
    let separates = |dim| maps[op.num_inputs(ir)..].iter().all(|map| map.result_of_dim(dim).is_some());
    kinds
        .iter()
        .enumerate()
        .map(|(dim, kind)| *kind == purlin_linalg::IteratorKind::Parallel && separates(dim))
        .collect()
}

fn subscripts(rw: &mut Rewriter, map: &AffineMap, variables: &[Value]) -> Values {
    let inputs: Vec<Mixed> = variables.iter().map(|&variable| variable.into()).collect();
    map.results().iter().map(|result| affine::apply(rw, result.clone(), &inputs).materialize(rw)).collect()
}

/// Loads the elements that the body reads, runs it, and stores what it yields.
fn build_iteration(rw: &mut Rewriter, op: Structured, variables: &[Value], kind: LoopKind) {
    let (maps, body): (Vec<AffineMap>, _) = (op.maps(rw).into_iter().cloned().collect(), op.body(rw));
    let mut mapping = Mapping::default();
    for (position, map) in maps.iter().enumerate() {
        let mut element = op.0.operand(rw, position);
        if element.ty(rw).is_memref(rw) && op.reads_operand(rw, position) {
            let indices = subscripts(rw, map, variables);
            element = match kind {
                LoopKind::Scf | LoopKind::Parallel => memref::Load::build(rw, element, &indices).result(rw),
                LoopKind::Affine => {
                    affine::Load::build(rw, element, &indices, &AffineMap::identity(indices.len())).result(rw)
                }
            };
        }
        mapping.insert(body.argument(rw, position), element);
    }
    for nested in body.ops(rw).filter(|nested| nested.next(rw).is_some()).collect::<Vec<_>>() {
        match nested.cast::<Index>(rw) {
            Some(index) => mapping.insert(index.result(rw), variables[index.dim(rw) as usize]),
            None => _ = rw.clone_op(nested, &mut mapping),
        }
    }
    for (value, position) in mapping.values(op.yielded(rw)).into_iter().zip(op.num_inputs(rw)..) {
        let (buffer, indices) = (op.0.operand(rw, position), subscripts(rw, &maps[position], variables));
        match kind {
            LoopKind::Scf | LoopKind::Parallel => _ = memref::Store::build(rw, value, buffer, &indices),
            LoopKind::Affine => {
                _ = affine::Store::build(rw, value, buffer, &indices, &AffineMap::identity(indices.len()))
            }
        }
    }
}
