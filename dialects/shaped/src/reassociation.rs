//! How the dimensions of an expanded shape group into those of a collapsed one.

use std::ops::Range;

use purlin_ir::{Attr, Context, DYNAMIC, Shape, Type};
use smallvec::SmallVec;

use crate::sizes::{count_dynamic, product};

/// For each collapsed dimension, the expanded dimensions that make it. A shape of rank 0 has no groups.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reassociation(SmallVec<[Range<usize>; 4]>);

impl std::ops::Deref for Reassociation {
    type Target = [Range<usize>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Reassociation {
    /// Consecutive groups of these lengths.
    pub fn from_lengths(lengths: impl IntoIterator<Item = usize>) -> Self {
        let mut end = 0;
        let next_group = |length| {
            end += length;
            end - length..end
        };
        Self(lengths.into_iter().map(next_group).collect())
    }

    /// Reads `[[0, 1], [2]]`. It is `None` unless the groups are not empty and count up from 0.
    pub fn from_attr(ctx: &Context, attr: Attr) -> Option<Self> {
        let groups: SmallVec<[_; 4]> =
            attr.as_array(ctx)?.iter().map(|group| group.as_array(ctx)).collect::<Option<_>>()?;
        let counts_up = groups.iter().copied().flatten().zip(0..).all(|(dim, next)| dim.as_i64(ctx) == Some(next));
        let lengths = groups.iter().map(|group| group.len());
        (counts_up && lengths.clone().all(|length| length > 0)).then(|| Self::from_lengths(lengths))
    }

    /// The attribute that reshape ops store.
    pub fn to_attr(&self, ctx: &Context) -> Attr {
        let group =
            |dims: &Range<usize>| Attr::array(ctx, dims.clone().map(|dim| Attr::int(ctx, Type::I64, dim as i64)));
        Attr::array(ctx, self.iter().map(group))
    }

    /// The collapsed dimension that an expanded one belongs to.
    pub fn group_of(&self, expanded_dim: usize) -> Option<usize> {
        self.iter().position(|group| group.contains(&expanded_dim))
    }

    /// The collapsed form of `expanded`.
    pub fn collapse(&self, expanded: &[i64]) -> Shape {
        self.iter().map(|group| product(&expanded[group.clone()])).collect()
    }

    /// One collapse that does this one and then `next`.
    pub fn then(&self, next: &Self) -> Self {
        Self(next.iter().map(|group| self[group.start].start..self[group.end - 1].end).collect())
    }

    /// The collapse that gives `coarser` when done after this one, if each of these groups lies within one of its.
    pub(crate) fn remainder_of(&self, coarser: &Self) -> Option<Self> {
        let mut start = 0;
        let groups = coarser.iter().map(|group| {
            let end = self.iter().position(|finer| finer.end == group.end)? + 1;
            Some(std::mem::replace(&mut start, end)..end)
        });
        groups.collect::<Option<_>>().map(Self)
    }

    /// The grouping that collapses `source` to the lower-ranked `target`, if the sizes alone determine it. Unit
    /// dimensions that could go either way join the later group.
    pub fn infer(source: &[i64], target: &[i64]) -> Option<Self> {
        if source.len() <= target.len() {
            return None;
        }
        if target.is_empty() {
            return source.iter().all(|&size| size == 1 || size == DYNAMIC).then(Self::default);
        }
        let reversed = |shape: &[i64]| shape.iter().rev().copied().collect::<Shape>();
        let (earliest, latest) =
            (match_earliest(source, target)?, match_earliest(&reversed(source), &reversed(target))?);
        let agree = earliest.iter().zip(latest.iter().rev()).all(|(early, late)| {
            let other_end = source.len() - late.start;
            source[early.end.min(other_end)..early.end.max(other_end)].iter().all(|&size| size == 1)
        });
        agree.then_some(earliest)
    }

    /// The grouping that collapses `source` to `target` directly, when each collapses to one common shape by the
    /// grouping beside it.
    pub(crate) fn between((source, from): (&[i64], &Self), (target, to): (&[i64], &Self)) -> Option<Self> {
        if from.is_empty() {
            return Self::infer(source, target);
        }
        let mut lengths = Vec::new();
        for (from, to) in from.iter().zip(to.iter()) {
            let (source, target) = (&source[from.clone()], &target[to.clone()]);
            if count_dynamic(source) > 1 && count_dynamic(target) > 1 {
                return None;
            } else if source == target {
                lengths.extend(source.iter().map(|_| 1));
            } else {
                lengths.extend(Self::infer(source, target)?.iter().map(Range::len));
            }
        }
        Some(Self::from_lengths(lengths))
    }
}

/// Ends each group as early as it can. A dynamic group also takes the dimensions that the next group cannot use.
fn match_earliest(source: &[i64], target: &[i64]) -> Option<Reassociation> {
    let mut groups: SmallVec<[Range<usize>; 4]> = SmallVec::new();
    for (index, &size) in target.iter().enumerate() {
        let next = groups.last().map_or(0, |group| group.end);
        let last_start = if index > 0 && target[index - 1] == DYNAMIC && size != DYNAMIC { source.len() } else { next };
        let group = (next..=last_start).find_map(|start| {
            let first_end = if index + 1 == target.len() { source.len().max(start + 1) } else { start + 1 };
            (first_end..=source.len()).map(|end| start..end).find(|group| product(&source[group.clone()]) == size)
        })?;
        if let Some(previous) = groups.last_mut() {
            previous.end = group.start;
        }
        groups.push(group);
    }
    Some(Reassociation(groups))
}

#[cfg(test)]
mod tests {
    use super::*;

    const ANY: i64 = DYNAMIC;

    fn lengths(source: &[i64], target: &[i64]) -> Option<Vec<usize>> {
        Reassociation::infer(source, target).map(|groups| groups.iter().map(Range::len).collect())
    }

    #[test]
    fn sizes_determine_the_grouping() {
        assert_eq!(lengths(&[2, 3, 1, 5], &[6, 5]), Some(vec![2, 2]));
        assert_eq!(lengths(&[ANY, 7, 2, 4], &[ANY, 8]), Some(vec![2, 2]));
        assert_eq!(lengths(&[2, 3, 4], &[3, 8]), None);
    }

    #[test]
    fn an_ambiguous_grouping_is_refused() {
        assert_eq!(lengths(&[ANY, 4, ANY], &[ANY, ANY]), None);
        assert_eq!(lengths(&[ANY, 1, ANY], &[ANY, ANY]), Some(vec![1, 2]));
    }

    #[test]
    fn groupings_compose_and_divide() {
        let (fine, rest) = (Reassociation::from_lengths([2, 1, 2]), Reassociation::from_lengths([2, 1]));
        assert_eq!(fine.then(&rest), Reassociation::from_lengths([3, 2]));
        assert_eq!(fine.remainder_of(&fine.then(&rest)), Some(rest));
        assert_eq!(fine.remainder_of(&Reassociation::from_lengths([1, 4])), None);
    }
}
