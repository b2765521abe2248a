//! Where in which buffer a tensor would be if every op on the way to it were in place.
//!
//! If one of those ops gets a new buffer after all, the tensor moves to memory that nothing before it shares. So two
//! places that are apart stay apart, and the analysis may use places before it has decided anything.

use purlin_interfaces::{CompareSlices, Mixed, MixedList, Slice, Syntactic};
use purlin_ir::Limit;
use purlin_ir::{DYNAMIC, Ir, Op, Type};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place(u32);

/// What tells a whole buffer from others.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Identity {
    /// It is no other buffer that is `Own`.
    Own,
    /// It is no other result of this loop.
    LoopResult(Op),
    /// It may be any buffer.
    Unknown,
}

enum Step {
    Root(Identity),
    Slice(Place, Box<Slice>),
    Reshape(Place),
}

struct Node {
    step: Step,
    root: Place,
    /// The tensor's type, which says which unit dimensions a slice dropped.
    ty: Type,
    depth: usize,
}

/// The slices and reshapes through which the in-place analysis knows where a tensor is. Past it, it may be anywhere
/// in its buffer.
const VIEW_DEPTH: Limit = Limit::new("view-depth", 16);

#[derive(Default)]
pub(crate) struct Places(Vec<Node>);

/// How the memory of one place relates to another's.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Overlap {
    /// The same elements at the same indices.
    Same,
    /// All of the first is in the second.
    Inside,
    /// No element in common.
    Apart,
    Unknown,
}

impl Places {
    fn node(&self, place: Place) -> &Node {
        &self.0[place.0 as usize]
    }

    fn push(&mut self, step: Step, ty: Type) -> Place {
        let new = Place(self.0.len() as u32);
        let (root, depth) = match step {
            Step::Root(_) => (new, 0),
            Step::Slice(parent, _) | Step::Reshape(parent) if !VIEW_DEPTH.allows(self.node(parent).depth + 1) => {
                return self.root(Identity::Unknown, ty);
            }
            Step::Slice(parent, _) | Step::Reshape(parent) => (self.node(parent).root, self.node(parent).depth + 1),
        };
        self.0.push(Node { step, root, ty, depth });
        new
    }

    pub fn root(&mut self, identity: Identity, ty: Type) -> Place {
        self.push(Step::Root(identity), ty)
    }

    pub fn slice(&mut self, ir: &Ir, parent: Place, slice: &Slice, ty: Type) -> Place {
        self.push(Step::Slice(parent, Box::new(slice.folded(ir))), ty)
    }

    /// A reshape of a reshape is one reshape, or none if the shape is back to what it was.
    pub fn reshape(&mut self, ir: &Ir, parent: Place, ty: Type) -> Place {
        let base = if let Step::Reshape(base) = self.node(parent).step { base } else { parent };
        let is_determined = ty.is_ranked(ir) && ty.shape(ir).iter().filter(|size| **size == DYNAMIC).count() < 2;
        if is_determined && self.node(base).ty == ty { base } else { self.push(Step::Reshape(base), ty) }
    }

    /// The steps from the root down to a place.
    fn path(&self, mut place: Place) -> SmallVec<[Place; 4]> {
        let mut path = SmallVec::new();
        while let Step::Slice(parent, _) | Step::Reshape(parent) = self.node(place).step {
            path.insert(0, std::mem::replace(&mut place, parent));
        }
        path
    }

    /// Each slice that is taken straight from a root: the root, the slice's place, and the slice.
    pub fn slices_of_roots(&self) -> impl Iterator<Item = (Place, Place, &Slice)> {
        self.0.iter().zip(0..).filter_map(|(node, at)| match &node.step {
            Step::Slice(parent, slice) if *parent == node.root => Some((node.root, Place(at), &**slice)),
            _ => None,
        })
    }

    /// The largest place below the root that holds this one, or else the root.
    pub fn first_step(&self, place: Place) -> Place {
        self.path(place).first().copied().unwrap_or(place)
    }

    /// Whether the elements of a place are in the order that they have in its root.
    pub fn ascends(&self, place: Place) -> bool {
        self.path(place).iter().all(|step| match &self.node(*step).step {
            Step::Slice(_, slice) => slice.strides.iter().all(|stride| matches!(stride, Mixed::Static(1..))),
            _ => true,
        })
    }

    /// With no `slices`, only constants count: the two places may be seen in different iterations of a loop.
    pub fn overlap(&self, ir: &Ir, a: Place, b: Place, slices: Option<&mut dyn CompareSlices>) -> Overlap {
        let roots = [a, b].map(|place| self.node(place).root);
        if roots[0] != roots[1] {
            return match roots.map(|root| &self.node(root).step) {
                [Step::Root(a), Step::Root(b)] if a == b && *a != Identity::Unknown => Overlap::Apart,
                _ => Overlap::Unknown,
            };
        }
        let only_constants = slices.is_none();
        let slices = match slices {
            Some(slices) => slices,
            None => &mut Syntactic,
        };
        let usable = |slice: &Slice| !only_constants || slice.values().next().is_none();
        let (left, right) = (self.path(a), self.path(b));
        let is_same_step = |(a, b): &(&Place, &Place)| {
            let same_shape = self.node(**a).ty.shape(ir) == self.node(**b).ty.shape(ir);
            match (&self.node(**a).step, &self.node(**b).step) {
                (Step::Slice(_, x), Step::Slice(_, y)) => {
                    same_shape && usable(x) && (a == b || slices.are_same(ir, x, y))
                }
                (Step::Reshape(_), Step::Reshape(_)) => a == b || same_shape && self.node(**a).ty.has_static_shape(ir),
                _ => false,
            }
        };
        let common = left.iter().zip(&right).take_while(is_same_step).count();
        let (left, right) = (&left[common..], &right[common..]);
        if right.iter().all(|step| matches!(self.node(*step).step, Step::Reshape(_))) {
            return if left.is_empty() && right.is_empty() { Overlap::Same } else { Overlap::Inside };
        }
        let (Some((ours, ours_exact)), Some((theirs, theirs_exact))) =
            (self.compose(ir, left), self.compose(ir, right))
        else {
            return Overlap::Unknown;
        };
        if slices.are_disjoint(ir, &ours, &theirs) {
            Overlap::Apart
        } else if theirs_exact && usable(&ours) && slices.are_same(ir, &ours, &theirs) {
            let same_indices = ours_exact && self.node(a).ty.shape(ir) == self.node(b).ty.shape(ir);
            if same_indices { Overlap::Same } else { Overlap::Inside }
        } else if theirs_exact && is_inside(ir, &ours, &theirs) {
            Overlap::Inside
        } else {
            Overlap::Unknown
        }
    }

    /// One slice that holds what a path of steps picks, and whether it holds nothing else.
    fn compose(&self, ir: &Ir, path: &[Place]) -> Option<(Slice, bool)> {
        let slice_at =
            |place: &Place| if let Step::Slice(_, slice) = &self.node(*place).step { Some(&**slice) } else { None };
        let mut whole = slice_at(path.first()?)?.clone();
        for step in &path[1..] {
            match slice_at(step).and_then(|inner| compose_slices(ir, &whole, inner)) {
                Some(composed) => whole = composed,
                None => return Some((whole, false)),
            }
        }
        Some((whole, true))
    }
}

/// The part `inner` of the part `outer`, if that needs no arithmetic on values.
pub fn compose_slices(ir: &Ir, outer: &Slice, inner: &Slice) -> Option<Slice> {
    if outer.sizes.len() != inner.sizes.len() || outer.strides.iter().any(|stride| stride.constant(ir) != Some(1)) {
        return None;
    }
    let add = |(&a, &b): (&Mixed, &Mixed)| match (a.constant(ir), b.constant(ir)) {
        (Some(a), Some(b)) => a.checked_add(b).map(Mixed::Static),
        (Some(0), _) => Some(b),
        (_, Some(0)) => Some(a),
        _ => None,
    };
    let offsets: MixedList = outer.offsets.iter().zip(&inner.offsets).map(add).collect::<Option<_>>()?;
    Some(Slice { offsets, ..inner.clone() })
}

fn is_inside(ir: &Ir, inner: &Slice, outer: &Slice) -> bool {
    let holds = |dim: usize| {
        let (inner, hull) = (inner.static_extent(ir, dim)?, outer.static_extent(ir, dim)?);
        Some(outer.strides[dim] == Mixed::Static(1) && hull.start <= inner.start && inner.end <= hull.end)
    };
    inner.sizes.len() == outer.sizes.len() && (0..inner.sizes.len()).all(|dim| holds(dim) == Some(true))
}
