//! Which executions of two accesses touch the same element.
//!
//! Accesses are compared by their subscripts if they use one memref value, and otherwise by where their buffers come
//! from; see [`Overlap`]. A question that is too hard is answered "may depend".

use std::cmp::Ordering;

use purlin_interfaces::{EffectKind, own_effects, view_source};
use purlin_ir::{Ir, Op, Traits, Value};
use purlin_presburger::{Budget, Linear, System};

use crate::constraints::{Constraints, Instance, LoopVariable, enclosing_loops};
use crate::expansions::Expansions;
use crate::{Access, Role, Roles};

/// What is known of whether two memrefs share memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    /// They do not.
    Never,
    /// Only if a caller passes one buffer twice, or passes a global. Like MLIR's, the dependence analysis takes it that
    /// callers do not: affine loops are written for arrays that are distinct.
    OnlyThroughCaller,
    /// They may.
    Possible,
}

/// The memref that `buffer` is a view of, through any number of views.
pub(crate) fn underlying(ir: &Ir, buffer: Value) -> Value {
    std::iter::successors(Some(buffer), |&view| view_source(ir, view))
        .take(purlin_ir::MAX_NESTING)
        .last()
        .unwrap_or(buffer)
}

pub(crate) fn is_allocation(ir: &Ir, buffer: Value) -> bool {
    let effects = buffer.defining_op(ir).and_then(|op| own_effects(ir, op));
    effects.is_some_and(|all| {
        !all.is_empty() && all.iter().all(|effect| effect.kind == EffectKind::Allocate && effect.value == Some(buffer))
    })
}

/// Whether `buffer` is an allocation that no other value can come to refer to: it is only accessed, or returned.
fn is_confined(ir: &Ir, buffer: Value) -> bool {
    let only_accesses = |user: Op| {
        let is_stored = user.operands(ir).len() > 1 && user.operand(ir, 1).ty(ir).element(ir) == buffer.ty(ir);
        let returns = user.has(ir, Traits::RETURN_LIKE)
            && user.parent_op(ir).is_some_and(|parent| parent.has(ir, Traits::ISOLATED));
        let makes_alias = user.result_types(ir).iter().any(|ty| ty.is_memref(ir) || ty.is_tensor(ir));
        returns || (!is_stored && !makes_alias && own_effects(ir, user).is_some_and(|effects| !effects.is_empty()))
    };
    is_allocation(ir, buffer) && buffer.users(ir).all(only_accesses)
}

impl Overlap {
    /// Compares the origins of two memrefs.
    pub fn of(ir: &Ir, a: Value, b: Value) -> Self {
        let (a, b) = (underlying(ir, a), underlying(ir, b));
        let global = |buffer: Value| buffer.defined_by::<purlin_memref::GetGlobal>(ir).map(|access| access.name(ir));
        let is_argument = |buffer: Value| {
            buffer.argument_of(ir).is_some_and(|block| {
                block.is_entry(ir) && block.parent_op(ir).is_some_and(|op| op.has(ir, Traits::ISOLATED))
            })
        };
        let is_original = |buffer| is_argument(buffer) || global(buffer).is_some() || is_allocation(ir, buffer);
        match global(a).zip(global(b)) {
            _ if a == b => Self::Possible,
            _ if !is_original(a) || !is_original(b) => {
                if is_confined(ir, a) || is_confined(ir, b) {
                    Self::Never
                } else {
                    Self::Possible
                }
            }
            Some((one, other)) if one == other => Self::Possible,
            None if !is_allocation(ir, a) && !is_allocation(ir, b) => Self::OnlyThroughCaller,
            _ => Self::Never,
        }
    }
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

fn common_loops(ir: &Ir, a: Op, b: Op) -> Vec<LoopVariable> {
    let mut loops = enclosing_loops(ir, a);
    loops.retain(|variable| variable.owner.contains(ir, b));
    loops
}

/// The number of affine loops around both ops in their scope. Each variable of an `affine.parallel` counts.
pub fn common_depth(ir: &Ir, a: Op, b: Op) -> usize {
    common_loops(ir, a, b).len()
}

/// An access, or all those that differ from it only in their constant offsets.
pub(crate) struct Footprint {
    pub access: Access,
    /// The least and greatest offset of each subscript, in place of the access's own.
    pub offsets: Option<Vec<(i64, i64)>>,
}

impl From<Access> for Footprint {
    fn from(access: Access) -> Self {
        Self { access, offsets: None }
    }
}

/// The elements that one execution touches, as a form for each dimension.
fn touched(ir: &Ir, constraints: &mut Constraints, region: &Footprint, instance: &Instance) -> Vec<Linear> {
    let (access, place) = (region.access, constraints.expansions.place(ir, region.access));
    constraints.assume_reached(ir, access.0, instance);
    let subscript = |dim: usize| {
        let (low, high) =
            region.offsets.as_ref().map_or((place.offsets[dim], place.offsets[dim]), |offsets| offsets[dim]);
        constraints.expanded_form(ir, &place.varying[dim], instance) + any_between(&mut constraints.system, low, high)
    };
    let mut subscripts: Vec<_> = (0..place.varying.len()).map(subscript).collect();
    let element = access.memref(ir).ty(ir).element(ir);
    let vector = access.stored(ir).or(access.loaded(ir)).map(|value| value.ty(ir)).filter(|&ty| ty != element);
    for (subscript, &length) in subscripts.iter_mut().rev().zip(vector.map_or(&[][..], |ty| ty.shape(ir)).iter().rev())
    {
        *subscript = &*subscript + any_between(&mut constraints.system, 0, length - 1);
    }
    subscripts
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

/// The constraints under which two executions touch one element, and the difference of each of `loops`' variables.
/// Values that `varies` accepts, and those of a region that only one access is in, may differ between the two.
pub(crate) fn collision(
    ir: &Ir,
    expansions: &mut Expansions,
    regions: [Footprint; 2],
    varies: &dyn Fn(Value) -> bool,
    loops: &[LoopVariable],
) -> Dependence {
    let (first, second) = (regions[0].access, regions[1].access);
    let surrounds_both = |value: Value| {
        value
            .parent_region(ir)
            .is_some_and(|region| [first, second].iter().all(|access| region.ancestor_of(ir, access.0).is_some()))
    };
    let is_private =
        |value| (varies(value) || !surrounds_both(value)) && Roles::default().own_role(ir, value) != Role::Symbol;
    let is_private =
        |value| is_private(value) || (varies(value) && crate::scope_of(ir, first.0) != crate::scope_of(ir, second.0));
    let [earlier, later] = [1, 2].map(|number| Instance { is_private: &is_private, number });
    let mut constraints = Constraints::new(expansions);
    let (a, b) =
        (touched(ir, &mut constraints, &regions[0], &earlier), touched(ir, &mut constraints, &regions[1], &later));
    let buffer = first.memref(ir);
    // A view that is made anew each time, or a layout that is not injective, gives no meaning to equal subscripts.
    let has_plain_layout = buffer.ty(ir).layout(ir).is_none()
        || buffer.ty(ir).strides_and_offset(ir).is_some_and(|layout| !layout.0.contains(&0));
    if buffer == second.memref(ir) && has_plain_layout && !(varies(buffer) && view_source(ir, buffer).is_some()) {
        a.into_iter().zip(b).for_each(|(a, b)| constraints.system.require_equal(a, b));
    }
    let difference = |variable: &LoopVariable| {
        Linear::from(constraints.unknown(variable.value, &later)) - constraints.unknown(variable.value, &earlier)
    };
    let differences = loops.iter().map(difference).collect();
    Dependence { system: constraints.system, differences }
}

impl Dependence {
    /// The dependence of `target` on an earlier `source` that the common loop at `depth` carries: the loops outside it
    /// are in the same iteration. With a `depth` of [`common_depth`], all are, and `source` must come first in the
    /// text.
    pub fn find(ir: &Ir, source: Access, target: Access, depth: usize) -> Option<Self> {
        Self::between(ir, &mut Expansions::default(), [source.into(), target.into()], depth)
    }

    pub(crate) fn between(ir: &Ir, expansions: &mut Expansions, regions: [Footprint; 2], depth: usize) -> Option<Self> {
        let (source, target) = (regions[0].access, regions[1].access);
        let writes = source.stored(ir).or(target.stored(ir)).is_some();
        if !writes || Overlap::of(ir, source.memref(ir), target.memref(ir)) != Overlap::Possible {
            return None;
        }
        let loops = common_loops(ir, source.0, target.0);
        let carrier = loops.get(depth).map(|variable| variable.owner);
        let varies = |value: Value| carrier.is_some_and(|carrier| value.is_defined_inside(ir, carrier));
        let mut found = collision(ir, expansions, regions, &varies, &loops);
        for (position, difference) in found.differences.iter().enumerate().take(depth + 1) {
            match position == depth {
                true => found.system.require_less(0, difference),
                false => found.system.require_equal(0, difference),
            }
        }
        ((carrier.is_some() || precedes(ir, source.0, target.0)) && found.is_possible()).then_some(found)
    }

    pub(crate) fn is_possible(&self) -> bool {
        self.system.is_empty(&mut Budget::default()) != Ok(true)
    }

    /// Whether the distance along the common loop at `depth` may be negative.
    pub fn may_go_back(&self, depth: usize) -> bool {
        self.system.implies(&self.differences[depth], &mut Budget::default()) != Ok(true)
    }

    /// The distance along each common loop, outermost first.
    pub fn distances(&self) -> Vec<Distance> {
        let maximum = |form: &Linear| self.system.maximum(form, &mut Budget::default()).ok()?.to_i64();
        self.differences
            .iter()
            .map(|form| Distance { min: maximum(&-form).and_then(i64::checked_neg), max: maximum(form) })
            .collect()
    }
}

/// Whether `a` may run before `b` within one iteration of the affine loops around both.
fn precedes(ir: &Ir, a: Op, b: Op) -> bool {
    let siblings = a.ancestors(ir).find_map(|outer| Some((outer, outer.parent_block(ir)?.ancestor_of(ir, b)?)));
    siblings.is_none_or(|(around_a, around_b)| {
        let is_affine = |op: Op| op.dialect(ir) == "affine";
        let scope = crate::scope_of(ir, a).and_then(|scope| scope.parent_op(ir));
        let only_affine_loops = around_a.ancestors(ir).skip(1).take_while(|&op| Some(op) != scope).all(is_affine);
        !only_affine_loops || (around_a != around_b && around_a.is_before(ir, around_b))
    })
}
