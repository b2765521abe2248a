//! What the decisions mean for pairs of tensors.

use purlin_ir::{Ir, Use, Value};
use rustc_hash::FxHashSet;

use crate::Analysis;
use crate::decide::{Decisions, Facts};

impl Analysis {
    /// The decisions of the function that a tensor is in, if the analysis has seen it.
    fn around(&self, ir: &Ir, tensor: Value) -> Option<(&Decisions, Facts)> {
        let decisions =
            tensor.owner_op(ir)?.ancestors(ir).filter_map(|op| Some(&self.scopes[*self.scope_of.get(&op)?].1));
        decisions.into_iter().find_map(|decisions| Some((decisions, *decisions.tensors.get(&tensor)?)))
    }

    /// Whether an operand's op uses its buffer as it is.
    pub fn is_in_place(&self, ir: &Ir, operand: Use) -> bool {
        let decisions = self.around(ir, operand.value(ir));
        decisions.is_none_or(|(decisions, _)| decisions.out_of_place.iter().all(|moved| moved.operand != operand))
    }

    /// Whether two tensors of one function may share memory, where that matters to what either holds. A value that a
    /// loop carries owns its buffer, and so counts as apart from the init that it took over.
    #[doc(alias = "areAliasingBufferizedValues")]
    pub fn may_alias(&self, ir: &Ir, a: Value, b: Value) -> bool {
        match (self.around(ir, a), self.around(ir, b)) {
            (Some((first, a)), Some((second, b))) if std::ptr::eq(first, second) => {
                a.class == b.class || a.same_as == b.same_as
            }
            _ => true,
        }
    }

    /// Whether two tensors are certainly the same buffer, with the same indices.
    #[doc(alias = "areEquivalentBufferizedValues")]
    pub fn are_equivalent(&self, ir: &Ir, a: Value, b: Value) -> bool {
        let [a, b] = [a, b].map(|tensor| self.around(ir, tensor).map_or(tensor, |(_, facts)| facts.same_as));
        a == b
    }

    /// Whether a tensor's buffer may be written to: it is no constant, and no argument that the caller keeps.
    pub fn is_writable(&self, ir: &Ir, tensor: Value) -> bool {
        self.around(ir, tensor).is_some_and(|(_, facts)| !facts.is_read_only)
    }

    /// The tensors whose definitions last wrote what `tensor` holds: it is followed back through views, choices and loops
    /// to the results of writes, to new buffers and to arguments.
    #[doc(alias = "findDefinitions")]
    pub fn last_writes(&self, ir: &Ir, tensor: Value) -> Vec<Value> {
        let passed_on = self.around(ir, tensor).map_or(&[][..], |(decisions, _)| &decisions.passed_on);
        let (mut found, mut pending, mut seen) = (Vec::new(), vec![tensor], FxHashSet::from_iter([tensor]));
        while let Some(value) = pending.pop() {
            let [start, end] =
                [false, true].map(|past| passed_on.partition_point(|(it, _)| *it < value || past && *it == value));
            found.extend((start == end).then_some(value));
            pending.extend(
                passed_on[start..end].iter().rev().map(|(_, source)| *source).filter(|source| seen.insert(*source)),
            );
        }
        found
    }
}
