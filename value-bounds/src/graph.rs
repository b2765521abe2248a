//! The facts found so far, as a graph with a node for each quantity and each nonlinear subexpression.
//!
//! A node is a `Var` in linear forms and a `Symbol` in affine expressions. Its facts hold whenever the program has
//! computed it. They may fail for a value in a branch that is not taken, so such a value is only ever one of a node's
//! `cases`, and is never linked by a plain fact.

use purlin_ir::affine::{AffineExpr, BinaryKind};
use purlin_ir::{DYNAMIC, Dominance, Ir, Limit, Op};
use purlin_presburger::{Int, Linear, Var};
use rustc_hash::FxHashMap;

use crate::describe::describe;
use crate::implication::Implication;
use crate::recurrence::Recurrence;
use crate::sample::Samples;
use crate::summary::Summary;
use crate::wrapping::{Conditional, OpenEquality, machine_range};
use crate::{Quantity, Term};

/// The values that a local analysis looks at. Past it, nothing is known of the others.
const LOCAL_NODES: Limit = Limit::new("local-bounds-values", 128);

/// A product, or a quotient rounded down, or a remainder by something that is not a constant.
pub(crate) type Operation = (BinaryKind, Linear, Linear);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Progress {
    #[default]
    New,
    Described,
    Summarized,
}

#[derive(Debug, Default)]
pub(crate) struct Node {
    pub quantity: Option<Quantity>,
    /// What it equals, as the model wrote it and as a linear form.
    pub equal: Option<(Option<AffineExpr>, Linear)>,
    /// Forms that mention the node and are not negative.
    pub rows: Vec<Linear>,
    /// If there are any, it equals one of these.
    pub cases: Vec<Linear>,
    /// For each case, what holds when it is the one; empty if nothing is known.
    pub case_facts: Vec<Vec<Implication>>,
    pub conditional: Option<Box<Conditional>>,
    pub operation: Option<Box<Operation>>,
    /// What a quantity's type can hold. It is kept out of the summary, so that no answer is a bound of the type alone.
    pub machine: Option<[i64; 2]>,
    /// The length of the longest chain of definitions that leads here.
    pub depth: u32,
    pub recurrence: Option<Box<Recurrence>>,
    pub summary: Summary,
    /// Whether a change to the IR has made its facts stale.
    pub is_forgotten: bool,
    progress: Progress,
}

impl Node {
    pub fn implications(&self) -> impl Iterator<Item = &Implication> {
        let halves = self.open_equality().into_iter().flat_map(|equality| &equality.halves);
        halves.chain(self.conditional.iter().flat_map(|conditional| &conditional.bounds))
    }

    pub fn open_equality(&self) -> Option<&OpenEquality> {
        self.conditional.as_ref()?.equality.as_ref()
    }

    /// The mathematical value of a sum or product that may wrap.
    pub fn unwrapped(&self) -> Option<&Linear> {
        self.open_equality().filter(|equality| equality.wraps).map(|equality| &equality.form)
    }

    pub fn has_facts(&self) -> bool {
        self.equal.is_some() || !self.rows.is_empty() || !self.cases.is_empty() || self.conditional.is_some()
    }
}

#[derive(Default)]
pub(crate) struct Graph {
    #[expect(clippy::vec_box, reason = "nodes are large, and copying them as the list grows would double the memory")]
    pub nodes: Vec<Box<Node>>,
    pub of_quantity: FxHashMap<Quantity, Var>,
    /// The first node of each operation on exact forms.
    pub of_operation: FxHashMap<Operation, Var>,
    pub samples: Samples,
    /// For forms with no constant, the least constant with which each is proven not to be negative.
    pub proven: FxHashMap<Linear, Int>,
    pub dominance: Dominance,
    /// Nodes whose facts were read from an op other than their own.
    pub readers: FxHashMap<Op, Vec<Var>>,
    /// Each node whose facts rest on another that they do not mention, after that one.
    pub hidden_edges: Vec<(Var, Var)>,
    /// Whether only the first few nodes get their facts.
    pub is_local: bool,
}

impl Graph {
    pub fn add_node(&mut self, node: Node) -> Var {
        let var = Var(self.nodes.len());
        self.nodes.push(Box::new(Node { summary: Summary::unknown(var), ..node }));
        var
    }

    pub fn add_cases(&mut self, cases: Vec<Linear>) -> Var {
        self.add_node(Node { cases, ..Node::default() })
    }

    /// A constant if the IR shows one, and otherwise the quantity's node.
    pub fn leaf(&mut self, ir: &Ir, quantity: Quantity) -> AffineExpr {
        let constant = match quantity {
            Quantity::Index(value) => value.constant_int(ir),
            Quantity::Size(value, dim) => {
                let is_scalable = value.ty(ir).scalable_dims(ir).get(dim) == Some(&true);
                value.ty(ir).shape(ir).get(dim).copied().filter(|&size| size != DYNAMIC && !is_scalable)
            }
        };
        if let Some(constant) = constant {
            return constant.into();
        }
        let var = self.of_quantity.get(&quantity).copied().unwrap_or_else(|| {
            let var = self.add_node(Node {
                quantity: Some(quantity),
                machine: Some(machine_range(ir, quantity)),
                ..Node::default()
            });
            self.of_quantity.insert(quantity, var);
            var
        });
        AffineExpr::symbol(var.0)
    }

    /// The term as an expression of nodes.
    pub fn expr_of(&mut self, ir: &Ir, term: &Term) -> AffineExpr {
        if let (AffineExpr::Symbol(0), &[only]) = (&term.expr, &term.inputs[..]) {
            return self.leaf(ir, only);
        }
        let leaves: Vec<_> = term.inputs.iter().map(|&input| self.leaf(ir, input)).collect();
        term.expr.replace_dims_and_symbols(&[], &leaves)
    }

    pub fn form_of_term(&mut self, ir: &Ir, term: &Term) -> Linear {
        let expr = self.expr_of(ir, term);
        self.linearize(&expr)
    }

    pub fn form_of(&mut self, ir: &Ir, quantity: Quantity) -> Linear {
        let leaf = self.leaf(ir, quantity);
        self.linearize(&leaf)
    }

    /// The linear form of an expression of nodes, with a new node for each part that is not linear.
    pub fn linearize(&mut self, expr: &AffineExpr) -> Linear {
        let Some((kind, lhs, rhs)) = expr.as_binary() else {
            return expr.as_symbol().map_or_else(|| expr.as_const().unwrap_or(0).into(), |node| Var(node).into());
        };
        let (left, right) = (self.linearize(lhs), self.linearize(rhs));
        match (kind, rhs.as_const()) {
            (BinaryKind::Add, _) => left + right,
            (BinaryKind::Mul, Some(factor)) => left * factor,
            (BinaryKind::Mod, Some(divisor @ 1..)) => {
                &left - self.operation(BinaryKind::FloorDiv, left.clone(), right) * divisor
            }
            (BinaryKind::CeilDiv, _) => -self.operation(BinaryKind::FloorDiv, -left, right),
            _ => self.operation(kind, left, right),
        }
    }

    fn operation(&mut self, kind: BinaryKind, lhs: Linear, rhs: Linear) -> Linear {
        self.add_node(Node { operation: Some(Box::new((kind, lhs, rhs))), ..Node::default() }).into()
    }

    /// The nodes that the facts of `var` mention.
    pub fn inputs(&self, var: Var) -> impl Iterator<Item = Var> {
        let node = &self.nodes[var.0];
        let operands = node.operation.as_deref().into_iter().flat_map(|(_, lhs, rhs)| [lhs, rhs]);
        let forms = node.equal.iter().map(|equal| &equal.1).chain(&node.rows).chain(&node.cases).chain(operands);
        let context = node.conditional.iter().flat_map(|conditional| &conditional.context);
        let implications = node.implications().chain(context).chain(node.case_facts.iter().flatten());
        forms
            .chain(implications.flat_map(Implication::forms))
            .flat_map(|form| form.terms().iter().map(|term| term.0))
            .filter(move |&input| input != var)
    }

    /// Gives every node that `form` depends on its facts and its summary.
    ///
    /// What a loop yields depends on its argument, so the argument is first taken to be unknown. What iterations add
    /// to it is then known, and if that says anything about the argument, the new nodes are summarized once more.
    pub fn explore(&mut self, ir: &Ir, form: &Linear) {
        if form.terms().iter().all(|(var, _)| self.nodes[var.0].progress != Progress::New) {
            return;
        }
        let (mut finished, mut arguments) = (Vec::new(), Vec::new());
        let mut pending: Vec<Var> = form.terms().iter().map(|term| term.0).collect();
        let mut examined = 0;
        while !pending.is_empty() {
            self.visit(ir, &mut pending, &mut finished, &mut arguments);
            for (_, recurrence) in &arguments[examined..] {
                pending.extend(self.form_of(ir, recurrence.yielded).terms().iter().map(|term| term.0));
            }
            examined = arguments.len();
        }
        let mut has_learned = false;
        for (argument, recurrence) in &arguments {
            has_learned |= self.solve_recurrence(ir, *argument, recurrence, true);
        }
        if has_learned {
            finished.iter().for_each(|&var| self.summarize(var));
        }
        self.samples.pending.append(&mut finished);
    }

    /// Summarizes each pending node after its inputs. An input that is still open, in a cycle, counts as unknown.
    fn visit(
        &mut self,
        ir: &Ir,
        pending: &mut Vec<Var>,
        finished: &mut Vec<Var>,
        arguments: &mut Vec<(Var, Recurrence)>,
    ) {
        let mut stack: Vec<_> = pending.drain(..).rev().map(|var| (var, false)).collect();
        while let Some((var, has_inputs)) = stack.pop() {
            if has_inputs {
                match self.nodes[var.0].recurrence.take() {
                    Some(recurrence) if self.nodes[var.0].quantity == Some(recurrence.argument) => {
                        arguments.push((var, *recurrence))
                    }
                    Some(recurrence) => {
                        // The facts of a loop's result may bring new nodes, so it is looked at again after those.
                        self.solve_recurrence(ir, var, &recurrence, false);
                        stack.push((var, true));
                        stack.extend(self.inputs(var).map(|input| (input, false)));
                        continue;
                    }
                    None => {}
                }
                self.nodes[var.0].depth = self.depth_of(var);
                self.summarize(var);
                self.nodes[var.0].progress = Progress::Summarized;
                finished.push(var);
            } else if self.nodes[var.0].progress == Progress::New {
                self.nodes[var.0].progress = Progress::Described;
                if !self.is_local || LOCAL_NODES.allows(var.0) {
                    describe(ir, self, var);
                }
                stack.push((var, true));
                self.inputs(var).for_each(|input| stack.push((input, false)));
                stack.extend(self.recurrence_inputs(ir, var).into_iter().map(|input| (input, false)));
            }
        }
    }

    /// One more than the greatest depth of a node's inputs.
    fn depth_of(&self, var: Var) -> u32 {
        self.inputs(var).map(|input| self.nodes[input.0].depth + 1).max().unwrap_or(0)
    }
}
