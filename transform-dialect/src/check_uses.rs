//! Finds uses of invalidated handles without running the script.

use purlin_interfaces::{is_repetitive, region_reaches};
use purlin_ir::{Diagnostic, Ir, Op, Region, Severity, SymbolTables, Use, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::effects::is_consumed;
use crate::marks::check_marks;
use crate::ops::{Foreach, Sequence};
use crate::{HandleEffects, HandleKind, Lineage, Transform};

type Edges = FxHashMap<Value, Vec<Value>>;

/// How the payloads of a script's handles are related.
#[derive(Default)]
struct Relations {
    /// From a handle to those whose items are all among its own, or inside those.
    covered: Edges,
    /// From a handle to those that hold all of its items.
    wholes: Edges,
}

impl Relations {
    fn cover(&mut self, outer: Value, inner: Value) {
        self.covered.entry(outer).or_default().push(inner);
    }

    fn part_of(&mut self, part: Value, whole: Value) {
        self.cover(whole, part);
        self.wholes.entry(part).or_default().push(whole);
    }

    fn add(&mut self, ir: &Ir, op: Op) {
        let (operands, results) = (op.operands(ir), op.results(ir));
        if op.is::<Sequence>(ir) || op.is::<Foreach>(ir) {
            let body = op.region(ir, 0).entry(ir);
            let yielded = body.last_op(ir).map_or(&[][..], |last| last.operands(ir));
            let pairs = body.arguments(ir).iter().zip(operands).chain(yielded.iter().zip(results));
            for (&part, &whole) in pairs {
                self.part_of(part, whole);
                if op.is::<Sequence>(ir) {
                    self.part_of(whole, part);
                }
            }
        }
        let lineage = op.def(ir).row::<HandleEffects>().map_or(Lineage::Unknown, |effects| effects.lineage);
        let mut relate = |operand: Value, result: Value| match lineage {
            Lineage::Unknown => {}
            Lineage::Inside => self.cover(operand, result),
            Lineage::Around => self.cover(result, operand),
            Lineage::Part => self.part_of(result, operand),
            Lineage::Union => self.part_of(operand, result),
            Lineage::Same => [(operand, result), (result, operand)].into_iter().for_each(|(a, b)| self.part_of(a, b)),
        };
        match lineage {
            Lineage::Same => operands.iter().rev().zip(results.iter().rev()).for_each(|(&a, &b)| relate(a, b)),
            _ => operands.iter().for_each(|&operand| results.iter().for_each(|&result| relate(operand, result))),
        }
    }

    /// The handles that become invalid with `consumed`.
    fn invalidated_with(&self, consumed: Value) -> Vec<Value> {
        let (mut found, mut seen) = (vec![consumed], FxHashSet::from_iter([consumed]));
        for edges in [&self.covered, &self.wholes] {
            let mut next = 0;
            while let Some(&handle) = found.get(next) {
                found.extend(edges.get(&handle).into_iter().flatten().filter(|&&other| seen.insert(other)));
                next += 1;
            }
        }
        found
    }
}

/// Whether `handle` already has its items when `op` starts.
fn exists_at(ir: &Ir, handle: Value, op: Op) -> bool {
    let sibling = handle.parent_block(ir).and_then(|block| block.ancestor_of(ir, op));
    sibling.is_some_and(|sibling| handle.defining_op(ir).is_none_or(|maker| maker.is_before(ir, sibling)))
}

/// Whether `user` may start after `consumer` has, within one run of `scope`, which holds both.
fn may_follow(ir: &Ir, consumer: Op, user: Op, scope: Region) -> bool {
    if user != consumer && consumer.contains(ir, user) {
        return true;
    }
    for outer in consumer.ancestors(ir) {
        let Some(region) = outer.parent_region(ir) else { break };
        let follows = match region.ancestor_of(ir, user) {
            Some(sibling) => {
                sibling.parent_block(ir) != outer.parent_block(ir)
                    || outer.is_before(ir, sibling)
                    || (region != scope && is_repetitive(ir, region))
            }
            None => {
                let mut siblings = region.parent_op(ir).into_iter().flat_map(|parent| parent.regions(ir));
                siblings.any(|&other| other.ancestor_of(ir, user).is_some() && region_reaches(ir, region, other))
            }
        };
        if follows || region == scope {
            return follows;
        }
    }
    false
}

/// A warning for each operand in `root` that may be used after an op consumed it, or consumed a handle to its payload,
/// and for each argument that is marked as consumed and is not.
pub fn check_uses(ir: &Ir, root: Op) -> Vec<Diagnostic> {
    let mut relations = Relations::default();
    root.walk(ir).for_each(|op| relations.add(ir, op));
    let holds_payload = |handle: &Value| HandleKind::of(ir, handle.ty(ir)) != Some(HandleKind::Param);
    let mut consumers: FxHashMap<Use, Vec<Op>> = FxHashMap::default();
    let mut symbols = SymbolTables::default();
    for consumer in root.walk(ir).filter(|op| op.model::<dyn Transform>(ir).is_some()) {
        let consumed = consumer.operand_uses(ir).filter(|operand| is_consumed(ir, *operand, &mut symbols));
        let invalidated = consumed.flat_map(|operand| relations.invalidated_with(operand.value(ir)));
        for handle in invalidated.filter(holds_payload).filter(|&handle| exists_at(ir, handle, consumer)) {
            let Some(scope) = handle.parent_region(ir) else { continue };
            for late in handle.uses(ir).filter(|operand| may_follow(ir, consumer, operand.user(ir), scope)) {
                consumers.entry(late).or_default().push(consumer);
            }
        }
    }
    let warn = |operand: Use| {
        let message = format!("operand #{} may be used after it was invalidated", operand.position(ir));
        let warning = Diagnostic::new(Severity::Warning, operand.user(ir).location(ir), message)
            .with_note(operand.value(ir).location(ir), "the handle is made here");
        let note = |warning: Diagnostic, op: &Op| warning.with_note(op.location(ir), "its payload is consumed here");
        Some(consumers.get(&operand)?.iter().fold(warning, note))
    };
    root.walk(ir).flat_map(|op| op.operand_uses(ir)).filter_map(warn).chain(check_marks(ir, root)).collect()
}
