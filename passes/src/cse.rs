//! `--cse`: replaces an op by an equal one that dominates it.

use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::HashTable;
use purlin_interfaces::{EffectKind, is_tied_to_region, is_trivially_dead, own_effects};
use purlin_ir::pass::{PassDef, per_function};
use purlin_ir::{Block, Dominance, Entity, Ir, Mapping, Op, Region, Rewriter, Traits, Value, Values, with_stack};
use rustc_hash::{FxBuildHasher, FxHasher};

/// `--cse`.
pub static CSE: PassDef = PassDef {
    name: "cse",
    summary: "Eliminate common subexpressions",
    anchor: None,
    options: &[],
    build: |_, _| {
        per_function(|rw, op| {
            eliminate_common_subexpressions(rw, op);
            Ok(())
        })
    },
};

/// Merges equal ops in `root` that have no effects, or that only read with no write between them.
pub fn eliminate_common_subexpressions(rw: &mut Rewriter, root: Op) {
    Cse::default().regions(rw, root);
}

/// The strongest thing that some ops do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Impact {
    None,
    Reads,
    Allocates,
    Writes,
}

#[derive(Clone, Copy)]
struct Known {
    hash: u64,
    op: Op,
}

#[derive(Default)]
struct Cse {
    /// The ops that dominate the current one, as a set and in the order of insertion.
    known: HashTable<Known>,
    inserted: Vec<Known>,
}

impl Cse {
    fn regions(&mut self, rw: &mut Rewriter, op: Op) -> Impact {
        if op.regions(rw).is_empty() {
            return Impact::None;
        }
        let mut fresh = op.might_have(rw, Traits::ISOLATED).then(Cse::default);
        let scope = fresh.as_mut().unwrap_or(self);
        let impacts =
            (0..op.regions(rw).len()).map(|position| with_stack(|| scope.region(rw, op.region(rw, position))));
        impacts.max().unwrap_or(Impact::None)
    }

    fn region(&mut self, rw: &mut Rewriter, region: Region) -> Impact {
        let outer = self.inserted.len();
        let mut impact = Impact::None;
        if let Some(block) = region.only_block(rw) {
            impact = self.block(rw, block);
        } else {
            // No block or branch changes here, so the trees that an earlier pass built serve, and stay for the next.
            let owner = region.parent_op(rw).expect("the walk came from the region's op");
            let mut dominance = rw.take_analysis::<Dominance>(owner);
            let tree = dominance.tree(rw, region);
            let mut path: Vec<(Block, usize)> = Vec::new();
            for block in tree.preorder() {
                while let Some((_, mark)) = path.pop_if(|(open, _)| !tree.dominates(*open, block)) {
                    self.forget(mark);
                }
                path.push((block, self.inserted.len()));
                impact = impact.max(self.block(rw, block));
            }
            rw.keep_analysis(owner, dominance);
        }
        self.forget(outer);
        impact
    }

    fn forget(&mut self, keep: usize) {
        for Known { hash, op } in self.inserted.drain(keep..) {
            if let Ok(entry) = self.known.find_entry(hash, |known| known.op == op) {
                entry.remove();
            }
        }
    }

    fn block(&mut self, rw: &mut Rewriter, block: Block) -> Impact {
        let (mut total, mut last_write, mut next) = (Impact::None, None, block.first_op(rw));
        let mut dead = Vec::new();
        while let Some(op) = next {
            next = op.next(rw);
            let nested = self.regions(rw, op);
            let impact =
                own_impact(rw, op).max(if op.has(rw, Traits::RECURSIVE_EFFECTS) { nested } else { Impact::None });
            total = total.max(impact);
            if impact == Impact::Writes {
                last_write = Some(op);
            } else if is_trivially_dead(rw, op) {
                dead.push(op);
            } else if impact <= Impact::Reads && is_candidate(rw, op) {
                // A read is the same only within one block, and after the same write.
                let hash = hash_op(rw, op, (impact == Impact::Reads).then_some((block, last_write)));
                match self.known.find(hash, |known| known.hash == hash && is_same(rw, known.op, op, impact, last_write))
                {
                    Some(known) => {
                        rw.replace_op_with(op, known.op);
                        rw.count("ops merged", 1);
                    }
                    None => {
                        self.known.insert_unique(hash, Known { hash, op }, |known| known.hash);
                        self.inserted.push(Known { hash, op });
                    }
                }
            }
        }
        dead.into_iter().for_each(|op| rw.erase_op(op));
        total
    }
}

fn own_impact(ir: &Ir, op: Op) -> Impact {
    let impact = |kind| match kind {
        EffectKind::Read => Impact::Reads,
        EffectKind::Allocate => Impact::Allocates,
        EffectKind::Write | EffectKind::Free => Impact::Writes,
    };
    own_effects(ir, op)
        .map_or(Some(Impact::Writes), |all| all.iter().map(|effect| impact(effect.kind)).max())
        .unwrap_or(Impact::None)
}

fn is_candidate(ir: &Ir, op: Op) -> bool {
    !op.results(ir).is_empty() && op.regions(ir).iter().all(|region| region.first_block(ir) == region.last_block(ir))
}

/// Values from outside the op count by identity, and those from inside not at all. Only two levels count, which
/// keeps deep nests linear.
fn hash_op(ir: &Ir, op: Op, memory: Option<(Block, Option<Op>)>) -> u64 {
    let mut hasher = FxBuildHasher.build_hasher();
    let head = |op: Op, inner: Option<Block>, hasher: &mut FxHasher| {
        (op.kind(ir), op.properties(ir), op.discardable_dictionary(ir)).hash(hasher);
        op.results(ir).iter().for_each(|result| result.ty(ir).hash(hasher));
        let outer = op.operands(ir).iter().filter(|value| inner.is_none() || value.parent_block(ir) != inner);
        match op.has(ir, Traits::COMMUTATIVE) {
            true => outer.fold(0, |sum: usize, value| sum.wrapping_add(value.index().wrapping_pow(2))).hash(hasher),
            false => outer.for_each(|value| value.hash(hasher)),
        }
    };
    memory.hash(&mut hasher);
    head(op, None, &mut hasher);
    op.blocks(ir).for_each(|block| block.ops(ir).for_each(|nested| head(nested, Some(block), &mut hasher)));
    hasher.finish()
}

fn is_same(ir: &Ir, earlier: Op, later: Op, impact: Impact, last_write: Option<Op>) -> bool {
    let sees_same_memory = || {
        earlier.parent_block(ir) == later.parent_block(ir)
            && last_write.is_none_or(|write| write.is_before(ir, earlier))
    };
    let means_the_same = || earlier.parent_region(ir) == later.parent_region(ir) || !is_tied_to_region(ir, later);
    (impact == Impact::None || sees_same_memory()) && means_the_same() && are_equivalent(ir, earlier, later)
}

/// Whether two ops differ only in the values that they define.
fn are_equivalent(ir: &Ir, a: Op, b: Op) -> bool {
    let mut mapping = Mapping::default();
    let same_types =
        |a: &[Value], b: &[Value]| a.iter().map(|value| value.ty(ir)).eq(b.iter().map(|value| value.ty(ir)));
    let (mut left, mut right) = (a.walk(ir), b.walk(ir));
    while let (Some(x), Some(y)) = (left.next(), right.next()) {
        let (mut ours, mut theirs) = (mapping.values(x.operands(ir)), Values::from_slice(y.operands(ir)));
        if x.has(ir, Traits::COMMUTATIVE) {
            ours.sort_unstable();
            theirs.sort_unstable();
        }
        let same_head = x.interned_name(ir) == y.interned_name(ir)
            && x.properties(ir) == y.properties(ir)
            && x.discardable_dictionary(ir) == y.discardable_dictionary(ir)
            && x.successors(ir) == y.successors(ir)
            && ours == theirs
            && same_types(x.results(ir), y.results(ir));
        let sizes = |op: Op| op.regions(ir).iter().map(|region| (region.blocks(ir).count(), region.ops(ir).count()));
        if !same_head || !sizes(x).eq(sizes(y)) {
            return false;
        }
        for (p, q) in x.blocks(ir).zip(y.blocks(ir)) {
            if !same_types(p.arguments(ir), q.arguments(ir)) {
                return false;
            }
            mapping.insert_all(p.arguments(ir), q.arguments(ir));
        }
        if x != a {
            mapping.insert_all(x.results(ir), y.results(ir));
        }
    }
    true
}
