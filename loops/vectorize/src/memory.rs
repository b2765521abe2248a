//! Transfers on buffers that need not happen, or not in each iteration.

use purlin_dataflow::Aliases;
use purlin_interfaces::{CompareSlices, LoopLike, require};
use purlin_ir::{Ir, Op, Point, Rewriter, Value};
use purlin_value_bounds::{Analysis, Comparison};
use purlin_vector::{Mask, Transfer};

fn is_same_access(ir: &Ir, a: Transfer, b: Transfer) -> bool {
    a.base(ir) == b.base(ir)
        && a.indices(ir) == b.indices(ir)
        && a.vector(ir).ty(ir) == b.vector(ir).ty(ir)
        && a.permutation_map(ir) == b.permutation_map(ir)
}

/// Whether `other`, apart from the ops in its regions, may write what `op` accesses, or with `or_reads` read it.
fn interferes(ir: &Ir, aliases: &Aliases, op: Transfer, other: Op, or_reads: bool) -> bool {
    if let Some(other) = other.cast::<Transfer>(ir).filter(|other| other.base(ir) == op.base(ir)) {
        let slices = op.footprint(ir).zip(other.footprint(ir));
        return (or_reads || other.is_write(ir))
            && !slices.is_some_and(|(a, b)| Analysis::local().are_disjoint(ir, &a, &b));
    }
    let is_parameter = |value: Value| {
        let function = op.0.ancestors(ir).find(|it| it.has(ir, purlin_ir::Traits::ISOLATED));
        function.is_some_and(|it| it.region(ir, 0).entry(ir).arguments(ir).contains(&value))
    };
    let bases = other.cast::<Transfer>(ir).map(|other| [other.base(ir), op.base(ir)]);
    if ir.assume_no_overlap && bases.is_some_and(|bases| bases.into_iter().all(is_parameter)) {
        return false;
    }
    let is_transparent = other.def(ir).traits.contains(purlin_ir::Traits::RECURSIVE_EFFECTS);
    let access = if is_transparent { Default::default() } else { aliases.mod_ref(ir, other, op.base(ir)) };
    access.modifies || or_reads && access.reads
}

fn buffer_transfer(ir: &Ir, op: Op) -> Option<Transfer> {
    op.cast::<Transfer>(ir).filter(|it| it.base(ir).ty(ir).is_memref(ir) && Mask::around(ir, op).is_none())
}

/// Moves out of the loops in `root` each read of a buffer that does not change, and each read with the write that
/// puts its update back. A loop that may not run is left alone if `needs_one_trip`; otherwise the accesses must be
/// valid even then.
pub fn hoist_transfers(rw: &mut Rewriter, root: Op, needs_one_trip: bool) {
    loop {
        let loops: Vec<Op> = root.walk_post_order(rw).filter(|op| op.model::<dyn LoopLike>(rw).is_some()).collect();
        loops.into_iter().for_each(|op| purlin_passes::hoist_invariant_ops(rw, op));
        let aliases = Aliases::new(rw, root);
        let reads: Vec<Transfer> =
            root.walk(rw).filter_map(|op| buffer_transfer(rw, op)).filter(|op| !op.is_write(rw)).collect();
        if reads.into_iter().filter_map(|read| hoist(rw, &aliases, read, needs_one_trip)).count() == 0 {
            return;
        }
    }
}

fn hoist(rw: &mut Rewriter, aliases: &Aliases, read: Transfer, needs_one_trip: bool) -> Option<()> {
    let around = read.0.parent_op(rw).filter(|op| op.is::<purlin_scf::For>(rw) || op.is::<purlin_affine::For>(rw))?;
    let model = around.model::<dyn LoopLike>(rw)?;
    require(!read.0.operands(rw).iter().any(|it| it.is_defined_inside(rw, around)))?;
    if needs_one_trip {
        let induction = model.inductions(rw, around).into_iter().next()?;
        require(Analysis::local().proves(rw, induction.lower?, Comparison::Lt, induction.upper?))?;
    }
    let later = std::iter::successors(read.0.next(rw), |op| op.next(rw)).filter_map(|op| buffer_transfer(rw, op));
    let write = later.filter(|&op| op.is_write(rw) && is_same_access(rw, op, read)).last();
    let mut others = around.walk(rw).skip(1).filter(|&op| op != read.0 && Some(op) != write.map(|it| it.0));
    require(!others.any(|op| interferes(rw, aliases, read, op, write.is_some())))?;
    drop(others);
    let Some(write) = write else {
        rw.move_op(read.0, Point::Before(around));
        return Some(());
    };
    // A lane that is not stored would be read back as padding.
    require(read.mask(rw).is_none() && write.mask(rw).is_none())?;
    require(read.is_complete(rw) || is_lane_by_lane(rw, write.vector(rw), read.vector(rw), around))?;
    let start = read.vector(rw);
    require(model.add_carried(rw, around, start))?;
    let carried = model.carried(rw, around).pop()?;
    rw.move_op(read.0, Point::Before(around));
    rw.replace_uses_if(start, carried.argument, |_, it| it != carried.init);
    rw.set_use(carried.yielded?, write.vector(rw));
    rw.move_op(write.0, Point::after(rw, around));
    rw.set_operand(write.0, 0, carried.result?);
    Some(())
}

/// Whether each lane of `read` reaches only the same lane of `written`, so that those past the end do not matter.
fn is_lane_by_lane(ir: &Ir, written: Value, read: Value, around: Op) -> bool {
    let mut value = read;
    while value != written {
        let mut users = value.users(ir);
        let Some(user) = users.next().filter(|&user| users.all(|it| it == user) && user.parent_op(ir) == Some(around))
        else {
            return false;
        };
        let accumulates = user.is::<purlin_vector::Contract>(ir) && !user.operands(ir)[..2].contains(&value);
        if !(accumulates || user.def(ir).traits.contains(purlin_ir::Traits::ELEMENTWISE)) || user.results(ir).len() != 1
        {
            return false;
        }
        value = user.result(ir, 0);
    }
    true
}

/// In each block of `root`, gives a read of a buffer the vector that was just written there, and erases a write that
/// a later one covers.
pub fn forward_transfers(rw: &mut Rewriter, root: Op) {
    let aliases = Aliases::new(rw, root);
    let is_plain = |rw: &Rewriter, op: Transfer| op.is_complete(rw) && !op.is_masked(rw);
    for is_write in [false, true] {
        let transfers = root.walk(rw).filter_map(|op| buffer_transfer(rw, op));
        for op in transfers.filter(|&op| op.is_write(rw) == is_write).collect::<Vec<_>>() {
            // A read looks back for its write, and a write ahead for the one that covers it.
            let step = |it: &Op| if is_write { it.next(rw) } else { it.prev(rw) };
            let is_match = |it: Op| {
                buffer_transfer(rw, it).filter(|&it| it.is_write(rw) && is_plain(rw, it) && is_same_access(rw, it, op))
            };
            let blocks = |it: Op| it.walk(rw).any(|inner| interferes(rw, &aliases, op, inner, is_write));
            let found = std::iter::successors(step(&op.0), step).find(|&it| is_match(it).is_some() || blocks(it));
            match found.and_then(is_match) {
                Some(_) if is_write => rw.erase_op(op.0),
                Some(write) if is_plain(rw, op) => rw.replace_op(op.0, &[write.vector(rw)]),
                _ => {}
            }
        }
    }
}
