//! Finding a dependence that a loop carries, without trying every pair of accesses.
//!
//! Accesses that differ only in constant offsets form a class. A class is first treated as one access whose offsets
//! range over a box, and is halved only while that still seems to depend on something.

use purlin_interfaces::{EffectKind, is_effect_free, own_effects};
use purlin_ir::affine::AffineExpr;
use purlin_ir::{Ir, Op};
use rustc_hash::FxHashMap;

use crate::dependence::{Footprint, is_allocation, underlying};
use crate::expansions::Expansions;
use crate::ops::{For, Prefetch};
use crate::{Access, Dependence, common_depth};

/// The accesses of a class with their offsets, which are ascending and distinct.
type Class = Vec<(Vec<i64>, Access)>;

/// The loads and stores in a loop that an iteration shares with others.
pub(super) struct SharedAccesses<'a> {
    expansions: &'a mut Expansions,
    classes: Vec<Class>,
}

impl<'a> SharedAccesses<'a> {
    /// It is `None` if the loop touches shared memory in another way, apart from the ops that `is_harmless` accepts.
    pub fn of(ir: &Ir, expansions: &'a mut Expansions, op: For, is_harmless: impl Fn(Op) -> bool) -> Option<Self> {
        let is_private = |buffer| {
            let buffer = underlying(ir, buffer);
            is_allocation(ir, buffer) && buffer.is_defined_inside(ir, op.0)
        };
        let (mut classes, mut positions) = (Vec::<Class>::new(), FxHashMap::default());
        for nested in op.region(ir).walk(ir).filter(|&nested| !is_harmless(nested)) {
            match nested.cast::<Access>(ir).filter(|_| !nested.is::<Prefetch>(ir)) {
                Some(access) if is_private(access.memref(ir)) => {}
                Some(access) => {
                    let (place, ty) = (
                        expansions.place(ir, access),
                        access.stored(ir).or(access.loaded(ir)).map(|value| value.ty(ir)),
                    );
                    let key = (access.memref(ir), nested.parent_block(ir), nested.kind(ir), ty, place.varying);
                    let position = *positions.entry(key).or_insert(classes.len());
                    classes.resize_with(classes.len().max(position + 1), Class::new);
                    classes[position].push((place.offsets, access));
                }
                None if !nested.regions(ir).is_empty() && nested.dialect(ir) != "affine" => {
                    is_effect_free(ir, nested).then_some(())?
                }
                None if own_effects(ir, nested)?.iter().all(|effect| effect.kind == EffectKind::Allocate) => {}
                None => return None,
            }
        }
        for class in &mut classes {
            class.sort_by(|a, b| a.0.cmp(&b.0));
            class.dedup_by(|a, b| a.0 == b.0);
        }
        Some(Self { expansions, classes })
    }

    /// Whether `carrier`, which is around all the accesses, may carry a dependence that `matters`. A dependence that
    /// matters must still do so when it is widened.
    pub fn any_carried(&mut self, ir: &Ir, carrier: For, matters: impl Fn(&Dependence) -> bool) -> bool {
        let depth = common_depth(ir, carrier.terminator(ir), carrier.terminator(ir)) - 1;
        let classes = &self.classes;
        classes.iter().flat_map(|source| classes.iter().map(move |target| [&source[..], &target[..]])).any(|pair| {
            let mut pending = vec![pair];
            while let Some([source, target]) = pending.pop() {
                let footprints = [source, target].map(enclosing_box);
                if moves_apart(ir, self.expansions, &footprints, carrier) {
                    continue;
                }
                let found = Dependence::between(ir, self.expansions, footprints, depth);
                match (source.len(), target.len()) {
                    _ if !found.is_some_and(|found| matters(&found)) => {}
                    (1, 1) => return true,
                    (own, other) if own >= other => {
                        pending.extend(source.chunks(own.div_ceil(2)).map(|half| [half, target]))
                    }
                    (_, own) => pending.extend(target.chunks(own.div_ceil(2)).map(|half| [source, half])),
                }
            }
            false
        })
    }
}

/// The usual reasons for independence, which need no solver: neither side writes, or some subscript is the carrier's
/// variable on both sides, and the source's offset is not ahead of the target's.
fn moves_apart(ir: &Ir, expansions: &mut Expansions, [source, target]: &[Footprint; 2], carrier: For) -> bool {
    let (buffer, (Some(ahead), Some(behind))) = (source.access.memref(ir), (&source.offsets, &target.offsets)) else {
        return false;
    };
    if source.access.stored(ir).or(target.access.stored(ir)).is_none() {
        return true;
    }
    if buffer != target.access.memref(ir)
        || buffer.ty(ir).layout(ir).is_some()
        || buffer.is_defined_inside(ir, carrier.0)
    {
        return false;
    }
    let [first, second] = [source, target].map(|side| expansions.place(ir, side.access).varying);
    let is_variable = |expr: &AffineExpr| {
        expr.as_symbol().is_some_and(|symbol| expansions.value(symbol) == carrier.induction_variable(ir))
    };
    (0..first.len()).any(|dim| first[dim] == second[dim] && is_variable(&first[dim]) && ahead[dim].1 <= behind[dim].0)
}

fn enclosing_box(accesses: &[(Vec<i64>, Access)]) -> Footprint {
    let (first, access) = &accesses[0];
    let widen = |(low, high): (i64, i64), offset: i64| (low.min(offset), high.max(offset));
    let offsets =
        (0..first.len()).map(|dim| accesses.iter().map(|member| member.0[dim]).fold((first[dim], first[dim]), widen));
    Footprint { access: *access, offsets: Some(offsets.collect()) }
}
