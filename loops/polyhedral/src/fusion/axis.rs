//! The loops of a nest along which it can be fused with another.
//!
//! ```mlir
//! affine.for %i = 0 to 8 { affine.for %j = 0 to 4 { store %m[%i, %j] } }
//! affine.for %k = 0 to 4 { affine.for %l = 0 to 8 { load %m[%l, %k] } }
//! ```
//!
//! Here `%j` matches `%k`, once it has become the outermost loop of its nest.

use purlin_affine::{Access, AppliedMap, For, Roles};
use purlin_dataflow::Origin;
use purlin_ir::affine::{AffineExpr, AffineMap};
use purlin_ir::{Ir, Limit, Op, Point, Rewriter, Value, Values};

use super::Refusal;
use super::traffic::Traffic;
use crate::dependence::Wanted;
use crate::{Dependences, coalesce, perfect_nest};

/// The outer loops of a nest that are tried as the axis of a fusion. Past it, the inner ones are not.
const FUSION_AXES: Limit = Limit::new("fusion-axes", 6);

/// One loop of a perfect nest, or two adjacent ones that count as one.
#[derive(Clone)]
pub(super) struct Axis {
    /// The nest, from its outermost loop to the last of the axis.
    nest: Vec<For>,
    /// Where the axis starts in it.
    depth: usize,
    /// The iterations that are kept, if the later ones compute nothing that is read.
    cut: Option<u64>,
}

impl Axis {
    fn all_of(ir: &Ir, op: For) -> Vec<Self> {
        let mut nest = perfect_nest(ir, op);
        let plain = FUSION_AXES.take(nest.iter().take_while(|op| op.inits(ir).is_empty())).count();
        nest.truncate(plain.max(1));
        let single = (0..nest.len()).map(|depth| Self { nest: nest[..=depth].to_vec(), depth, cut: None });
        let double = (1..nest.len()).map(|last| Self { nest: nest[..=last].to_vec(), depth: last - 1, cut: None });
        let is_constant =
            |axis: &Self| axis.loops().iter().all(|op| op.constant_bounds(ir).is_some() && op.trip_count(ir) > Some(1));
        single.chain(double.filter(is_constant)).collect()
    }

    pub fn outermost(&self) -> For {
        self.nest[0]
    }

    fn loops(&self) -> &[For] {
        &self.nest[self.depth..]
    }

    fn constant_trips(&self, ir: &Ir) -> Option<u64> {
        let trips = |op: &For| op.constant_bounds(ir).and(op.trip_count(ir));
        self.loops().iter().try_fold(1u64, |all, op| all.checked_mul(trips(op)?)).filter(|&all| all < 1 << 40)
    }

    fn matches(&self, ir: &Ir, other: &Self) -> bool {
        match (self.constant_trips(ir), other.constant_trips(ir), self.loops(), other.loops()) {
            (Some(own), Some(others), ..) => own == others,
            (None, None, &[a], &[b]) => have_same_bounds(ir, a, b),
            _ => false,
        }
    }

    /// A number that grows with the iterations, and is equal for those of matching axes that run together.
    fn time(&self, ir: &Ir) -> AppliedMap {
        let variables: Values = self.loops().iter().map(|op| op.induction_variable(ir)).collect();
        let step = |time: AffineExpr, (dim, op): (usize, &For)| match op.constant_bounds(ir).zip(op.trip_count(ir)) {
            Some(((lower, _), trips)) => time * trips as i64 + (AffineExpr::dim(dim) - lower).floor_div(op.step(ir)),
            None => AffineExpr::dim(dim),
        };
        let time = self.loops().iter().enumerate().fold(0.into(), step);
        AppliedMap::new(&AffineMap::new(variables.len(), 0, [time]), &variables)
    }

    /// Whether its bounds are known outside its nest, and no dependence of an outer loop goes backwards along it.
    fn can_be_outermost(&self, ir: &Ir, dependences: &mut Dependences) -> bool {
        if self.depth == 0 {
            return true;
        }
        let outermost = self.outermost();
        let mut bounds = self.loops().iter().flat_map(|op| op.0.operands(ir));
        if bounds.any(|bound| bound.is_defined_inside(ir, outermost.0)) {
            return false;
        }
        let Some(shared) = dependences.shared_accesses(ir, outermost) else { return false };
        let goes_back = Wanted::BackAlong(self.loops());
        !self.nest[..self.depth].iter().any(|&carrier| dependences.any_carried(ir, &shared, carrier, goes_back))
    }

    /// Makes the axis one loop, around all others of its nest, and returns that.
    pub fn bring_outermost(self, rw: &mut Rewriter) -> For {
        let op = self.nest[self.depth];
        if self.loops().len() > 1 {
            coalesce(rw, self.loops());
        }
        if let Some((trips, (lower, _))) = self.cut.zip(op.constant_bounds(rw)) {
            op.set_upper(rw, &AppliedMap::constant(lower + trips as i64 * op.step(rw)));
        }
        if self.depth > 0 {
            let body: Vec<Op> = op.body(rw).ops(rw).filter(|nested| nested.next(rw).is_some()).collect();
            body.into_iter().for_each(|nested| rw.move_op(nested, Point::Before(op.0)));
            rw.move_op(op.0, Point::Before(self.nest[0].0));
            rw.move_op(self.nest[0].0, Point::Before(op.terminator(rw)));
        }
        op
    }
}

fn have_same_bounds(ir: &Ir, a: For, b: For) -> bool {
    let roles = &mut Roles::default();
    let mut bounds = |op: For| [op.lower(ir), op.upper(ir)].map(|bound| bound.composed(ir, roles).canonical(ir, roles));
    a.step(ir) == b.step(ir) && bounds(a) == bounds(b)
}

/// Builds the value that the variable of `first` has in the iteration that matches the current one of `second`.
pub(super) fn corresponding_variable(rw: &mut Rewriter, first: For, second: For) -> Value {
    let variable = second.induction_variable(rw);
    let Some(((own, _), (other, _))) = first.constant_bounds(rw).zip(second.constant_bounds(rw)) else {
        return variable;
    };
    let distance = AffineExpr::Dim(0) - other;
    let steps = [first.step(rw), second.step(rw)];
    let scaled = if steps[0] == steps[1] { distance } else { distance.floor_div(steps[1]) * steps[0] };
    purlin_affine::apply(rw, scaled + own, &[variable.into()]).materialize(rw)
}

/// The pairs of accesses, one from each loop, whose order may matter.
fn rival_accesses(ir: &Ir, dependences: &mut Dependences, [first, second]: [&Traffic; 2]) -> Vec<[Access; 2]> {
    let pairs = first.accesses.iter().flat_map(|a| second.accesses.iter().map(move |b| (a, b)));
    let rivals =
        pairs.filter(|(a, b)| (a.is_write || b.is_write) && dependences.origins.may_meet(ir, a.origin, b.origin));
    rivals.map(|(a, b)| [a.access, b.access]).collect()
}

/// The axes along which two loops can be fused, with as little change to their nests as can be.
pub(super) fn find_axes(
    ir: &Ir,
    dependences: &mut Dependences,
    loops: [For; 2],
    traffic: [&Traffic; 2],
) -> Result<[Axis; 2], Refusal> {
    let [firsts, seconds] = loops.map(|op| Axis::all_of(ir, op));
    let mut pairs: Vec<[&Axis; 2]> = seconds.iter().flat_map(|b| firsts.iter().map(move |a| [a, b])).collect();
    pairs.retain(|[a, b]| a.loops().len() + b.loops().len() < 4);
    pairs.sort_by_key(|[a, b]| (b.depth, a.depth + a.loops().len() + b.loops().len()));
    let rivals = rival_accesses(ir, dependences, traffic);
    let varies = |value: Value| loops.iter().any(|op| value.is_defined_inside(ir, op.0));
    let mut refusal = "no loop of one has as many iterations as a loop of the other";
    for [a, b] in pairs {
        let mut a = a.clone();
        // Loops that only read the same memory gain nothing from being reordered.
        let is_worthwhile = !rivals.is_empty() || (a.nest.len() == 1 && b.nest.len() == 1);
        if !is_worthwhile || !(a.matches(ir, b) || cut_to_match(ir, dependences, &mut a, b, traffic)) {
            continue;
        }
        let times = [a.time(ir), b.time(ir)];
        if rivals.iter().any(|&pair| dependences.may_collide_backwards(ir, pair, &varies, times.each_ref())) {
            refusal = "an iteration of the second may depend on a later one of the first";
        } else if [&a, b].iter().all(|axis| axis.can_be_outermost(ir, dependences)) {
            return Ok([a, b.clone()]);
        } else {
            refusal = "the loop that matches cannot become the outermost of its nest";
        }
    }
    Err(refusal)
}

/// Shortens a producer whose later iterations only write elements of its own buffers that nothing reads.
fn cut_to_match(ir: &Ir, dependences: &mut Dependences, axis: &mut Axis, other: &Axis, traffic: [&Traffic; 2]) -> bool {
    let Some((own, wanted)) = axis.constant_trips(ir).zip(other.constant_trips(ir)) else { return false };
    if own <= wanted
        || wanted < 2
        || axis.loops().len() > 1
        || !traffic[0].is_plain()
        || !axis.outermost().inits(ir).is_empty()
    {
        return false;
    }
    let times = [axis.time(ir), AppliedMap::constant(wanted as i64 - 1)];
    let is_unread = |store: &super::traffic::Touch| {
        let buffer = store.access.memref(ir);
        let is_harmless = |user: Op| match Access::touching(ir, user) {
            Some(access) if access.stored(ir).is_some() => access.stored(ir) != Some(buffer),
            Some(load) => {
                !dependences.may_collide_backwards(ir, [store.access, load], &|it| it != buffer, times.each_ref())
            }
            None => user.is::<purlin_memref::Dealloc>(ir),
        };
        store.origin == Origin::Allocation(buffer)
            && buffer.defining_op(ir).is_some()
            && buffer.users(ir).all(is_harmless)
    };
    let is_dead = traffic[0].accesses.iter().filter(|touch| touch.is_write).all(is_unread);
    axis.cut = is_dead.then_some(wanted);
    is_dead
}
