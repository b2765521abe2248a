//! `--scf-parallel-loop-fusion`: adjacent `scf.parallel` loops with the same bounds become one.

use purlin_dataflow::Origins;
use purlin_interfaces::{EffectKind, is_effect_free, own_effects, require};
use purlin_ir::pass::{PassDef, from_local_fn};
use purlin_ir::{Ir, Limit, Op, Point, Rewriter, Value, Values};
use purlin_memref::{Load, Store};
use purlin_scf::{Parallel, Reduce};

/// The effects in a fused `scf.parallel`. Past it, the loops stay apart.
const FUSED_EFFECTS: Limit = Limit::new("fused-effects", 128);
/// The ops, one after the other, of a subscript that fusing `scf.parallel` compares. Past it, the loops stay apart.
const COMPARED_SUBSCRIPT_DEPTH: Limit = Limit::new("compared-subscript-depth", 4);

pub(crate) static PASS: PassDef = PassDef {
    name: "scf-parallel-loop-fusion",
    summary: "Fuse adjacent scf.parallel loops whose iterations need only each other's own elements",
    anchor: None,
    options: &[],
    build: |_, _| {
        from_local_fn(|rw, root| {
            let origins = &mut Origins::new(rw, root);
            for second in root.walk_post_order(rw).filter_map(|op| op.cast::<Parallel>(rw)).collect::<Vec<_>>() {
                if let Some(first) = partner(rw, second, origins) {
                    fuse(rw, first, second);
                }
            }
            Ok(())
        })
    },
};

/// An effect on known memory.
struct Touch {
    op: Op,
    buffer: Value,
    is_write: bool,
}

/// The effects of a loop, if they are all on known memory.
fn touches(ir: &Ir, op: Parallel) -> Option<Vec<Touch>> {
    let mut found = Vec::new();
    for nested in op.region(ir).walk(ir) {
        for effect in own_effects(ir, nested)?.into_iter().filter(|effect| effect.kind != EffectKind::Allocate) {
            found.push(Touch { op: nested, buffer: effect.value?, is_write: effect.kind != EffectKind::Read });
        }
    }
    FUSED_EFFECTS.allows(2 * found.len()).then_some(found)
}

/// The loop just before `second` that can join it.
fn partner(ir: &Ir, second: Parallel, origins: &mut Origins) -> Option<Parallel> {
    let mut earlier = std::iter::successors(second.0.prev(ir), |op| op.prev(ir));
    let first: Parallel = earlier.find(|&op| op.is::<Parallel>(ir) || !is_effect_free(ir, op))?.cast(ir)?;
    let bounds = |op: Parallel| [op.lower_bounds(ir), op.upper_bounds(ir), op.steps(ir)];
    require(bounds(first) == bounds(second))?;
    let block = second.0.parent_block(ir)?;
    let mut users = first.0.results(ir).iter().flat_map(|result| result.users(ir));
    require(users.all(|user| block.ancestor_of(ir, user).is_none_or(|user| second.0.is_before(ir, user))))?;
    let (ours, theirs) = (touches(ir, first)?, touches(ir, second)?);
    let mut is_harmless = |a: &Touch, b: &Touch| {
        !(a.is_write || b.is_write)
            || !origins.may_overlap(ir, a.buffer, b.buffer)
            || stay_in_iteration(ir, [first, second], [a, b])
    };
    ours.iter().all(|a| theirs.iter().all(|b| is_harmless(a, b))).then_some(first)
}

/// Two accesses with the same subscripts meet only within one iteration, if no two iterations have the same ones.
fn stay_in_iteration(ir: &Ir, loops: [Parallel; 2], touches: [&Touch; 2]) -> bool {
    let indices =
        |op: Op| op.cast::<Load>(ir).map(|it| it.indices(ir)).or_else(|| Some(op.cast::<Store>(ir)?.indices(ir)));
    let [Some(a), Some(b)] = touches.map(|touch| indices(touch.op)) else { return false };
    let buffer = touches[0].buffer;
    // A store that every iteration makes goes to an element of its own, or the loop would race with itself.
    let is_own_element =
        (0..2).any(|side| touches[side].is_write && touches[side].op.parent_op(ir) == Some(loops[side].0));
    let names_all_variables =
        || buffer.ty(ir).layout(ir).is_none() && loops[0].induction_variables(ir).iter().all(|it| a.contains(it));
    buffer == touches[1].buffer
        && a.iter().zip(b).all(|(&a, &b)| are_same_index(ir, loops, [a, b], 1))
        && (is_own_element || names_all_variables())
}

fn are_same_index(ir: &Ir, loops: [Parallel; 2], [a, b]: [Value; 2], depth: usize) -> bool {
    if a == b {
        return true;
    }
    let (Some(left), Some(right)) = (a.defining_op(ir), b.defining_op(ir)) else {
        let are_variables =
            a.argument_of(ir) == Some(loops[0].body(ir)) && b.argument_of(ir) == Some(loops[1].body(ir));
        return are_variables && a.position(ir) == b.position(ir);
    };
    let operands = || left.operands(ir).iter().zip(right.operands(ir));
    COMPARED_SUBSCRIPT_DEPTH.allows(depth)
        && (left.def(ir), left.properties(ir), left.result_types(ir))
            == (right.def(ir), right.properties(ir), right.result_types(ir))
        && (left.operands(ir).len(), a.position(ir)) == (right.operands(ir).len(), b.position(ir))
        && left.regions(ir).is_empty()
        && is_effect_free(ir, left)
        && operands().all(|(&a, &b)| are_same_index(ir, loops, [a, b], depth + 1))
}

/// Moves the body and the reductions of `first` into `second`.
fn fuse(rw: &mut Rewriter, first: Parallel, second: Parallel) {
    let ends = [second, first].map(|op| op.terminator(rw).0);
    let variables = Values::from_slice(second.induction_variables(rw));
    rw.inline_block(first.body(rw), Point::start(rw, second.body(rw)), &variables);
    let added = rw.add_results(second.0, &first.0.result_types(rw)).to_vec();
    if !added.is_empty() {
        second.set_inits(rw, &[second.inits(rw), first.inits(rw)].concat());
        let values: Values = ends.iter().flat_map(|end| end.operands(rw)).copied().collect();
        let regions: Vec<_> = ends.iter().flat_map(|end| end.regions(rw)).copied().collect();
        rw.before(ends[0]);
        let mut state = Reduce::state(rw, &values);
        state.regions = regions.iter().map(|_| rw.new_region()).collect();
        let reduce = rw.create(state);
        for (position, region) in regions.into_iter().enumerate() {
            rw.move_blocks(region, reduce.region(rw, position), None);
        }
        rw.erase_op(ends[0]);
    }
    rw.erase_op(ends[1]);
    rw.replace_op(first.0, &added);
    rw.count("loops fused", 1);
}
