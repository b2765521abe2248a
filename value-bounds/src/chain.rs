//! Comparisons that follow from one definition after another, however many there are.
//!
//! ```mlir
//! %b = affine.max affine_map<(d0, d1) -> (d0, d1 - 2)>(%a, %x)
//! %c = affine.max affine_map<(d0, d1) -> (d0, d1 - 7)>(%b, %y)
//! ```
//!
//! `c - a >= 0` follows from `b - a >= 0`, and that from `a - a >= 0`. The search never lets a goal gain terms, and
//! drops each that a sample refutes, so it takes time in proportion to the chain.

use purlin_ir::Limit;
use purlin_presburger::Linear;
use rustc_hash::FxHashSet;

use crate::graph::Graph;
use crate::known::without_constant;
use crate::steps::Subgoals;

/// The goals that one proof along a chain opens, for each definition in the chain. Past it, the question goes to exact
/// reasoning.
const GOALS_PER_LINK: Limit = Limit::new("goals-per-link", 8);

/// A goal, and the ways to show it that are left. The last way is the one being tried.
struct OpenGoal {
    goal: Linear,
    ways: Vec<Subgoals>,
}

impl Graph {
    /// Whether a form over atoms is found not to be negative.
    pub fn follows_by_chain(&mut self, goal: &Linear) -> bool {
        let links = goal.terms().iter().map(|(atom, _)| self.nodes[atom.0].depth as usize).sum::<usize>() + 4;
        let most_terms = goal.terms().len().max(2);
        let mut opened = FxHashSet::default();
        let mut stack = vec![OpenGoal { goal: Linear::default(), ways: vec![vec![goal.clone()]] }];
        loop {
            let top = stack.len() - 1;
            let Some(way) = stack[top].ways.last_mut() else {
                // Every way has failed, and so has the way that needed this goal.
                stack.pop();
                let Some(parent) = stack.last_mut() else { return false };
                parent.ways.pop();
                continue;
            };
            let Some(subgoal) = way.pop() else {
                if top == 0 {
                    return true;
                }
                let proven = stack.remove(top).goal;
                self.proven.insert(without_constant(&proven), proven.constant().clone());
                continue;
            };
            let exact = self.exact_of(&subgoal);
            let is_proven = self.proven.get(&without_constant(&exact)).is_some_and(|least| least <= exact.constant());
            if is_proven || self.is_evident(&subgoal) {
                continue;
            }
            let is_promising = exact.terms().len() <= most_terms && !self.is_seen_negative(&exact, &[]);
            if is_promising && GOALS_PER_LINK.allows(opened.len() / links) && opened.insert(exact.clone()) {
                let mut ways = self.ways_by_definition(&exact);
                ways.reverse();
                stack.push(OpenGoal { goal: exact, ways });
            } else {
                stack[top].ways.pop();
            }
        }
    }
}
