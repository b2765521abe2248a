//! Which executions of two accesses touch the same element.
//!
//! Accesses are compared by their subscripts if they use one memref value, and otherwise by where their buffers come
//! from. A question that is too hard is answered "may depend".

mod by_origin;
mod carried;
mod constraints;
mod expansions;

use std::cmp::Ordering;

pub(crate) use by_origin::ByOrigin;
pub(crate) use carried::Wanted;
pub use constraints::linear_form;
pub(crate) use constraints::{Constraints, Instance, spans_at_least};
use constraints::{common_owners, counters};
pub(crate) use expansions::Expansions;
use purlin_dataflow::{Origin, Origins, is_allocation};
use purlin_interfaces::{distinct_view_source, require};
use purlin_ir::{DYNAMIC, Ir, Limit, Op, Type, Value};
use purlin_presburger::{Budget, Linear, System};

use purlin_affine::{Access, AppliedMap, Role, Roles, scope_of};

/// Answers questions about dependences. What it remembers holds until a subscript or a memref changes.
///
/// By default, any two arguments of a function may overlap, and a dynamic stride may be 0.
#[derive(Default)]
pub struct Dependences {
    pub(crate) expansions: Expansions,
    pub(crate) origins: Origins,
}

/// The range of the later execution's loop variable minus the earlier one's. `None` is unbounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Distance {
    /// The least difference.
    pub min: Option<i64>,
    /// The greatest difference.
    pub max: Option<i64>,
}

impl Distance {
    /// How the earlier variable compares with the later one, if it always does so in one way. This is the entry of a
    /// direction vector: `<`, `=` or `>`, and `None` for `*`.
    pub fn direction(self) -> Option<Ordering> {
        match (self.min, self.max) {
            (Some(1..), _) => Some(Ordering::Less),
            (Some(0), Some(0)) => Some(Ordering::Equal),
            (_, Some(..0)) => Some(Ordering::Greater),
            _ => None,
        }
    }
}

/// A possible pair of executions of two accesses that touch one element, at least one of them to write it.
pub struct Dependence {
    system: System,
    differences: Vec<Linear>,
}

/// The variables of the affine loops around both ops in their scope, outermost first.
fn common_loops(ir: &Ir, a: Op, b: Op) -> impl Iterator<Item = Value> {
    common_owners(ir, a, b).flat_map(|owner| counters(ir, owner)).copied()
}

/// The number of affine loops around both ops in their scope. Each variable of an `affine.parallel` counts.
pub fn common_depth(ir: &Ir, a: Op, b: Op) -> usize {
    common_loops(ir, a, b).count()
}

/// An access, or all those that differ from it only in their constant offsets.
struct Footprint {
    access: Access,
    /// The least and greatest offset of each subscript, in place of the access's own.
    offsets: Option<Vec<(i64, i64)>>,
}

impl From<Access> for Footprint {
    fn from(access: Access) -> Self {
        Self { access, offsets: None }
    }
}

impl Footprint {
    /// The elements that one execution touches, as a form for each dimension.
    fn touched(&self, ir: &Ir, constraints: &mut Constraints, instance: &Instance) -> Vec<Linear> {
        let (place, vector) = (constraints.expansions.place(ir, self.access), self.access.vector_shape(ir));
        let rank = place.varying.len();
        let subscript = |dim: usize| {
            let own = place.offsets[dim];
            let (low, high) = self.offsets.as_ref().map_or((own, own), |offsets| offsets[dim]);
            let length = vector.iter().nth_back(rank - 1 - dim).map_or(1, |&length| length);
            let offset = any_between(&mut constraints.system, low, high.saturating_add(length - 1));
            constraints.expanded_form(ir, &place.varying[dim], instance) + offset
        };
        (0..rank).map(subscript).collect()
    }
}

fn any_between(system: &mut System, low: i64, high: i64) -> Linear {
    if low == high {
        return low.into();
    }
    let unknown = system.add_variable();
    system.require_at_most(low, unknown);
    system.require_at_most(unknown, high);
    unknown.into()
}

/// Whether other subscripts name other elements, given that dynamic strides and sizes see to that.
fn may_be_injective(ir: &Ir, memref: Type) -> bool {
    if memref.layout(ir).is_none() {
        return true;
    }
    let Some((strides, _)) = memref.strides_and_offset(ir) else { return false };
    let dims = strides.iter().zip(memref.shape(ir)).filter(|&(&stride, &size)| stride != DYNAMIC && size != 1);
    let mut dims: Vec<_> =
        dims.map(|(stride, &size)| (stride.unsigned_abs(), if size == DYNAMIC { 2 } else { size as u64 })).collect();
    dims.sort_unstable();
    // Each stride must step over all that the smaller ones reach.
    let step = |reach: u64, (stride, size): (u64, u64)| {
        (stride > reach).then(|| reach.saturating_add(stride.saturating_mul(size.saturating_sub(1))))
    };
    dims.into_iter().try_fold(0, step).is_some()
}

/// The memref that `buffer` is a view of, or itself, whose dynamic layout decides whether its elements are distinct.
/// `None` if the types and the views show that they are.
pub(crate) fn doubtful_layout(ir: &Ir, buffer: Value) -> Option<Value> {
    let is_proved = |ty: Type| {
        let Some((strides, _)) = ty.layout(ir).and_then(|_| ty.strides_and_offset(ir)) else {
            return ty.layout(ir).is_none() && ty.is_ranked(ir);
        };
        let dims = || strides.iter().zip(ty.shape(ir)).filter(|(_, size)| **size != 1);
        let longest = dims().map(|(stride, _)| stride.unsigned_abs()).max();
        dims().all(|(&stride, &size)| stride != DYNAMIC && (size != DYNAMIC || Some(stride.unsigned_abs()) == longest))
            && may_be_injective(ir, ty)
    };
    let mut doubtful = buffer;
    for view in FOLLOWED_VIEWS.take(std::iter::successors(Some(buffer), |&view| distinct_view_source(ir, view))) {
        require(!is_proved(view.ty(ir)))?;
        if view.ty(ir).is_ranked(ir) {
            doubtful = view;
        }
    }
    Some(doubtful)
}

/// The views that are followed to show that the elements of a memref are distinct. Past it, a test at run time decides.
const FOLLOWED_VIEWS: Limit = Limit::new("views-for-distinct-elements", 16);

impl Dependences {
    /// The default analysis, or with [`assume_no_overlap`](purlin_ir::Context::assume_no_overlap) one that takes the
    /// memref arguments and the globals to be distinct arrays, unless a call in `root` shows otherwise.
    pub fn new(ir: &Ir, root: Op) -> Self {
        Self { expansions: Expansions::default(), origins: Origins::new(ir, root) }
    }

    /// An analysis that takes all arguments and globals to be distinct arrays, for code that tests so at run time.
    pub fn assuming_apart() -> Self {
        Self { expansions: Expansions::default(), origins: Origins::assuming_apart() }
    }

    /// Forgets what it knows of subscripts and memrefs, after one has changed.
    pub fn forget(&mut self) {
        self.expansions = Expansions::default();
        self.origins.forget();
    }

    pub(crate) fn forget_subscripts(&mut self) {
        self.expansions = Expansions::default();
    }

    /// Whether other subscripts of a memref name other elements.
    pub(crate) fn is_injective(&self, ir: &Ir, buffer: Value) -> bool {
        may_be_injective(ir, buffer.ty(ir)) && (self.origins.trusts_callers() || doubtful_layout(ir, buffer).is_none())
    }

    /// The dependence of `target` on an earlier `source` that the common loop at `depth` carries: the loops outside it
    /// are in the same iteration. With a `depth` of [`common_depth`], all are, and `source` must come first in the
    /// text.
    pub fn find(&mut self, ir: &Ir, source: Access, target: Access, depth: usize) -> Option<Dependence> {
        let writes = source.stored(ir).or(target.stored(ir)).is_some();
        require(writes && self.origins.may_overlap(ir, source.memref(ir), target.memref(ir)))?;
        self.between(ir, [source.into(), target.into()], depth)
    }

    /// Whether two accesses may touch one element, where the values that `varies` accepts may differ between them.
    pub(crate) fn may_collide(&mut self, ir: &Ir, accesses: [Access; 2], varies: &dyn Fn(Value) -> bool) -> bool {
        self.collision(ir, accesses.map(Footprint::from), varies, &[], &[]).is_possible()
    }

    /// Whether two accesses may touch one element when the first of `times` is greater than the second.
    pub(crate) fn may_collide_backwards(
        &mut self,
        ir: &Ir,
        accesses: [Access; 2],
        varies: &dyn Fn(Value) -> bool,
        times: [&AppliedMap; 2],
    ) -> bool {
        self.collision(ir, accesses.map(Footprint::from), varies, &[], &[times]).is_possible()
    }

    /// Whether every execution of an access is proved to be inside the static shape of its memref.
    pub(crate) fn is_in_bounds(&mut self, ir: &Ir, access: Access) -> bool {
        let mut facts = Constraints::new(&mut self.expansions);
        let indices = Footprint::from(access).touched(ir, &mut facts, &Instance::ONLY);
        facts.assume_reached(ir, access.0, &Instance::ONLY);
        let holds = |form: Linear| facts.system.implies(&form, &mut Budget::default()) == Ok(true);
        let is_inside =
            |(index, &size): (Linear, &i64)| size > 0 && holds(Linear::from(size - 1) - index.clone()) && holds(index);
        indices.into_iter().zip(access.memref(ir).ty(ir).shape(ir)).all(is_inside)
    }

    /// Like [`find`](Self::find), for buffers that may overlap.
    fn between(&mut self, ir: &Ir, footprints: [Footprint; 2], depth: usize) -> Option<Dependence> {
        let [source, target] = footprints.each_ref().map(|footprint| footprint.access.0);
        let loops: Vec<Value> = common_loops(ir, source, target).collect();
        let carrier = loops.get(depth).and_then(|variable| variable.owner_op(ir));
        let varies = |value: Value| carrier.is_some_and(|carrier| value.is_defined_inside(ir, carrier));
        let mut found = self.collision(ir, footprints, &varies, &loops, &[]);
        for (position, difference) in found.differences.iter().enumerate().take(depth + 1) {
            match position == depth {
                true => found.system.require_less(0, difference),
                false => found.system.require_equal(0, difference),
            }
        }
        ((carrier.is_some() || precedes(ir, source, target)) && found.is_possible()).then_some(found)
    }

    /// The constraints under which two executions touch one element, and the difference of each of `loops`' variables.
    /// Values that `varies` accepts, and those of a region that only one access is in, may differ between the two.
    /// For each pair in `required`, the first execution's value of the one map exceeds the second's of the other.
    fn collision(
        &mut self,
        ir: &Ir,
        footprints: [Footprint; 2],
        varies: &dyn Fn(Value) -> bool,
        loops: &[Value],
        required: &[[&AppliedMap; 2]],
    ) -> Dependence {
        let [first, second] = footprints.each_ref().map(|footprint| footprint.access);
        let surrounds = |value: Value, access: Access| {
            value.parent_region(ir).is_some_and(|region| region.ancestor_of(ir, access.0).is_some())
        };
        // A symbol is fixed only for one run of its scope.
        let shares_scope = scope_of(ir, first.0) == scope_of(ir, second.0);
        let is_symbol = |value| Roles::default().own_role(ir, value) == Role::Symbol;
        let is_private = |value| match varies(value) {
            true => !(shares_scope && is_symbol(value)),
            false => !((surrounds(value, first) && surrounds(value, second)) || is_symbol(value)),
        };
        let [earlier, later] = [1, 2].map(|number| Instance { is_private: &is_private, number });
        let is_injective = self.is_injective(ir, first.memref(ir));
        let mut constraints = Constraints::new(&mut self.expansions);
        let a = footprints[0].touched(ir, &mut constraints, &earlier);
        let b = footprints[1].touched(ir, &mut constraints, &later);
        // A memref that is picked anew each time, unless it is allocated then, gives no meaning to equal subscripts.
        let buffer = first.memref(ir);
        if buffer == second.memref(ir) && is_injective && (!varies(buffer) || is_whole(ir, buffer)) {
            a.into_iter().zip(b).for_each(|(a, b)| constraints.system.require_equal(a, b));
        }
        // The loops outside the first that varies are in one iteration.
        let fixed = loops.partition_point(|&variable| !varies(variable));
        let difference = |&variable: &Value| {
            Linear::from(constraints.unknown(variable, &later)) - constraints.unknown(variable, &earlier)
        };
        let differences =
            vec![Linear::default(); fixed].into_iter().chain(loops[fixed..].iter().map(difference)).collect();
        for [larger, smaller] in required {
            let larger = constraints.forms(ir, larger, &earlier).remove(0);
            let smaller = constraints.forms(ir, smaller, &later).remove(0);
            constraints.system.require_less(smaller, larger);
        }
        constraints.assume_reached(ir, first.0, &earlier);
        constraints.assume_reached(ir, second.0, &later);
        Dependence { system: constraints.system, differences }
    }
}

/// Whether the values that `buffer` has are all the same view, or are apart.
fn is_whole(ir: &Ir, buffer: Value) -> bool {
    is_allocation(ir, buffer)
        || (matches!(Origin::of(ir, buffer), Origin::Global(_)) && purlin_dataflow::view_root(ir, buffer) == buffer)
}

impl Dependence {
    fn is_possible(&self) -> bool {
        self.system.is_empty(&mut Budget::default()) != Ok(true)
    }

    /// Whether the distance along the common loop at `depth` may be negative.
    pub fn may_go_back(&self, depth: usize) -> bool {
        self.system.implies(&self.differences[depth], &mut Budget::default()) != Ok(true)
    }

    /// The distance along each common loop, outermost first.
    pub fn distances(&self) -> Vec<Distance> {
        let maximum = |form: &Linear| self.system.maximum(form, &mut Budget::default()).ok()?.to_i64();
        let distance = |form: &Linear| Distance { min: maximum(&-form).and_then(i64::checked_neg), max: maximum(form) };
        self.differences.iter().map(distance).collect()
    }
}

/// Whether `a` may run before `b` within one iteration of the affine loops around both.
fn precedes(ir: &Ir, a: Op, b: Op) -> bool {
    let siblings = a.ancestors(ir).find_map(|outer| Some((outer, outer.parent_block(ir)?.ancestor_of(ir, b)?)));
    siblings.is_none_or(|(around_a, around_b)| {
        let is_affine = |op: Op| op.dialect(ir) == "affine";
        let scope = scope_of(ir, a).and_then(|scope| scope.parent_op(ir));
        let only_affine_loops = around_a.ancestors(ir).skip(1).take_while(|&op| Some(op) != scope).all(is_affine);
        !only_affine_loops || (around_a != around_b && around_a.is_before(ir, around_b))
    })
}
