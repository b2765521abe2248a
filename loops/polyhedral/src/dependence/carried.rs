//! Finding a dependence that a loop carries, without trying every pair of accesses.
//!
//! Only accesses whose buffers may overlap are paired. Those that differ only in constant offsets form a class, which
//! is first treated as one access whose offsets range over a box, and is halved only while that still seems to depend
//! on something.

use purlin_ir::Limit;
use std::rc::Rc;

use purlin_interfaces::{EffectKind, is_effect_free, own_effects, require};
use purlin_ir::Ir;
use purlin_ir::affine::AffineExpr;
use rustc_hash::FxHashMap;

use super::expansions::Place;
use super::{ByOrigin, Dependence, Dependences, Footprint, common_depth};
use purlin_affine::{Access, For};
use purlin_dataflow::Origin;

/// What asking the solver costs, where looking at a pair of classes costs one.
const SOLVER_COST: usize = 16;
/// The questions that the search for a carried dependence asks the solver, on top of 16 for each access. Past it,
/// there may be one.
const DEPENDENCE_QUESTIONS: Limit = Limit::new("dependence-questions", 4096);
/// More classes than this are worth sorting by their constant subscripts.
const FEW_CLASSES: usize = 8;

type Member = (Rc<Place>, Access);

/// The dependences that a search is for.
#[derive(Clone, Copy)]
pub(crate) enum Wanted<'a> {
    /// All.
    Any,
    /// Those whose distance may be negative along one of these loops, which are around all the accesses.
    BackAlong(&'a [For]),
}

/// The loads and stores in a loop that an iteration shares with others.
pub(crate) struct SharedAccesses(ByOrigin<Vec<Member>>);

impl Dependences {
    /// It is `None` if the loop may touch shared memory in another way.
    pub(crate) fn shared_accesses(&mut self, ir: &Ir, op: For) -> Option<SharedAccesses> {
        let mut shared: ByOrigin<Vec<Member>> = ByOrigin::new();
        for nested in op.region(ir).walk(ir) {
            match Access::touching(ir, nested) {
                Some(access) => match self.origins.origin(ir, access.memref(ir)) {
                    Origin::Allocation(buffer) if buffer.is_defined_inside(ir, op.0) => {}
                    _ => {
                        let member = (self.expansions.place(ir, access), access);
                        shared.group_of(ir, &mut self.origins, access.memref(ir)).push(member);
                    }
                },
                None if !nested.regions(ir).is_empty() && nested.dialect(ir) != "affine" => {
                    require(is_effect_free(ir, nested))?
                }
                None => require(own_effects(ir, nested)?.iter().all(|effect| effect.kind == EffectKind::Allocate))?,
            }
        }
        Some(SharedAccesses(shared))
    }

    /// Whether `carrier`, which is around all the accesses, may carry a dependence that is `wanted`.
    pub(crate) fn any_carried(
        &mut self,
        ir: &Ir,
        SharedAccesses(shared): &SharedAccesses,
        carrier: For,
        wanted: Wanted,
    ) -> bool {
        let accesses: usize = shared.groups.iter().map(|(_, members)| members.len()).sum();
        let work = SOLVER_COST * (DEPENDENCE_QUESTIONS.get() + 16 * accesses);
        let mut search = Search { ir, analysis: self, carrier, wanted, work };
        for (origin, members) in shared.groups.iter().filter(|(_, members)| writes(ir, members)) {
            if search.within(members) {
                return true;
            }
            for (other, others) in shared.near(&search.analysis.origins, *origin).filter(|(other, _)| other != origin) {
                if search.analysis.origins.may_meet(ir, *origin, *other) {
                    // Subscripts of two memrefs say nothing of each other, so a second iteration is all that it takes.
                    if matches!(wanted, Wanted::Any) && carrier.plain_trip_count(ir) > Some(1) {
                        return true;
                    }
                    let (own, others) = (classes(ir, members), classes(ir, others));
                    if search.among(&own, &others) || search.among(&others, &own) {
                        return true;
                    }
                }
            }
        }
        false
    }
}

fn writes(ir: &Ir, members: &[Member]) -> bool {
    members.iter().any(|(_, access)| access.stored(ir).is_some())
}

/// The members of each class, with offsets that are ascending and distinct.
fn classes(ir: &Ir, members: &[Member]) -> Vec<Vec<Member>> {
    let mut classes = group_by(members, |(place, access)| {
        (access.memref(ir), access.0.parent_block(ir), access.0.kind(ir), access.value_type(ir), &place.varying)
    });
    for class in &mut classes {
        class.sort_by(|a, b| a.0.offsets.cmp(&b.0.offsets));
        class.dedup_by(|a, b| a.0.offsets == b.0.offsets);
    }
    classes
}

fn group_by<'a, K: Eq + std::hash::Hash>(members: &'a [Member], key: impl Fn(&'a Member) -> K) -> Vec<Vec<Member>> {
    let (mut groups, mut positions) = (Vec::<Vec<Member>>::new(), FxHashMap::default());
    for member in members {
        let position = *positions.entry(key(member)).or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), Vec::new);
        groups[position].push(member.clone());
    }
    groups
}

/// Each method returns whether it found a dependence that is wanted, or ran out of work.
struct Search<'a> {
    ir: &'a Ir,
    analysis: &'a mut Dependences,
    carrier: For,
    wanted: Wanted<'a>,
    work: usize,
}

impl Search<'_> {
    /// Searches among the accesses of one origin.
    fn within(&mut self, members: &[Member]) -> bool {
        let (ir, first) = (self.ir, &members[0].0);
        let common: Vec<usize> = self.common_dims(members).collect();
        let has_one_offset = |dim: usize| members.iter().all(|(place, _)| place.offsets[dim] == first.offsets[dim]);
        // Where a loop's variable is a subscript of all accesses, each dependence has the distance 0 along that loop.
        let stays_put =
            |op: &For| common.iter().any(|&dim| self.is_counter(&first.varying[dim], *op) && has_one_offset(dim));
        if stays_put(&self.carrier) || matches!(self.wanted, Wanted::BackAlong(loops) if loops.iter().all(stays_put)) {
            return false;
        }
        let all = classes(ir, members);
        if all.len() <= FEW_CLASSES {
            return self.among(&all, &all);
        }
        let constant = || common.iter().filter(|&&dim| first.varying[dim].as_const().is_some());
        let rows = group_by(members, |(place, _)| constant().map(|&dim| place.offsets[dim]).collect::<Vec<_>>());
        rows.iter().map(|row| classes(ir, row)).any(|row| self.among(&row, &row))
    }

    /// The dimensions in which the subscripts of all `members` differ only by a constant, and each names one index.
    fn common_dims<'m>(&self, members: &'m [Member]) -> impl Iterator<Item = usize> + use<'m> {
        let (ir, (first, buffer)) = (self.ir, (&members[0].0, members[0].1.memref(self.ir)));
        let are_comparable = members.iter().all(|(_, access)| access.memref(ir) == buffer)
            && self.analysis.is_injective(ir, buffer)
            && !buffer.is_defined_inside(ir, self.carrier.0);
        let vector_rank = members.iter().map(|(_, access)| access.vector_shape(ir).len()).max().unwrap_or(0);
        let dims = if are_comparable { first.varying.len().saturating_sub(vector_rank) } else { 0 };
        (0..dims).filter(move |&dim| members.iter().all(|(place, _)| place.varying[dim] == first.varying[dim]))
    }

    fn is_counter(&self, subscript: &AffineExpr, op: For) -> bool {
        let value = subscript.as_symbol().map(|symbol| self.analysis.expansions.value(symbol));
        value == Some(op.induction_variable(self.ir))
    }

    /// A dependence that is wanted still is when it is widened.
    fn is_wanted(&self, found: &Dependence) -> bool {
        match self.wanted {
            Wanted::Any => true,
            Wanted::BackAlong(loops) => loops.iter().any(|op| found.may_go_back(common_depth(self.ir, op.0, op.0))),
        }
    }

    fn among(&mut self, sources: &[Vec<Member>], targets: &[Vec<Member>]) -> bool {
        let ir = self.ir;
        let stores: Vec<_> = targets.iter().filter(|class| writes(ir, &class[..1])).collect();
        sources.iter().any(|source| match writes(ir, &source[..1]) {
            true => targets.iter().any(|target| self.between(source, target)),
            false => stores.iter().any(|target| self.between(source, target)),
        })
    }

    /// Searches from one class, or a part of it, to another. Each level of the recursion halves one of them.
    fn between(&mut self, source: &[Member], target: &[Member]) -> bool {
        let (ir, footprints) = (self.ir, [source, target].map(enclosing_box));
        // With the counter as a subscript, a later iteration touches only what lies further on.
        let moves_on = self.common_dims(&[source[0].clone(), target[0].clone()]).any(|dim| {
            let [from, to] = footprints.each_ref().map(|footprint| footprint.offsets.as_ref().map(|all| all[dim]));
            self.is_counter(&source[0].0.varying[dim], self.carrier)
                && from.zip(to).is_some_and(|(from, to)| from.1 <= to.0)
        });
        let Some(left) = self.work.checked_sub(if moves_on { 1 } else { SOLVER_COST }) else {
            DEPENDENCE_QUESTIONS.hit();
            return true;
        };
        self.work = left;
        if moves_on {
            return false;
        }
        let depth = common_depth(ir, self.carrier.0, self.carrier.0);
        let found = self.analysis.between(ir, footprints, depth);
        match (source.len(), target.len()) {
            _ if !found.is_some_and(|found| self.is_wanted(&found)) => false,
            (1, 1) => true,
            (own, other) if own >= other => source.chunks(own.div_ceil(2)).any(|half| self.between(half, target)),
            (_, own) => target.chunks(own.div_ceil(2)).any(|half| self.between(source, half)),
        }
    }
}

fn enclosing_box(members: &[Member]) -> Footprint {
    let (first, access) = &members[0];
    let widen = |(low, high): (i64, i64), offset: i64| (low.min(offset), high.max(offset));
    let range =
        |(dim, &own): (usize, &i64)| members.iter().map(|(place, _)| place.offsets[dim]).fold((own, own), widen);
    Footprint { access: *access, offsets: Some(first.offsets.iter().enumerate().map(range).collect()) }
}
