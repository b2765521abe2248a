//! Calls, and the graph that they form.

use std::ops::Range;

use petgraph::graph::{DiGraph, NodeIndex};
use purlin_ir::{Attr, Ir, Name, Op, SymbolTables, Traits, Value, Visibility};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Function;

/// What a call calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    /// The function that a symbol reference names.
    Symbol(Attr),
    /// The function that an operand holds.
    Value(Value),
}

/// An op that runs a function and has its results.
pub trait Call: Sync {
    /// What is called.
    fn callee(&self, ir: &Ir, op: Op) -> Callee;

    /// The positions of the operands that become the function's arguments. They are the op's last operands.
    fn arguments(&self, ir: &Ir, op: Op) -> Range<usize>;
}

crate::interface!(Call);

/// The function that `op` calls, if it is a call that names one.
pub fn called_function(ir: &Ir, op: Op, symbols: &mut SymbolTables) -> Option<Function> {
    match op.model::<dyn Call>(ir)?.callee(ir, op) {
        Callee::Symbol(reference) => Function::of(ir, symbols.resolve(ir, op, reference)?),
        Callee::Value(_) => None,
    }
}

/// Whether every reference to a symbol is inside `root`, so that it is dead if none is found there.
pub fn has_only_visible_uses(ir: &Ir, symbol: Op, root: Op) -> bool {
    match symbol.visibility(ir) {
        Visibility::Public => false,
        Visibility::Private => true,
        Visibility::Nested => {
            let mut tables = symbol.ancestors(ir).skip(1).take_while(|&table| root.contains(ir, table));
            tables.any(|table| {
                table.parent_op(ir).is_none()
                    || table.symbol_name(ir).is_none()
                    || table.visibility(ir) == Visibility::Private
            })
        }
    }
}

/// A function and what refers to it.
#[derive(Clone, Debug)]
pub struct CallNode {
    /// The function.
    pub function: Function,
    /// The calls that name it, in the order of the text.
    pub calls: Vec<Op>,
    /// Whether anything but a call refers to it, so that it may have callers that are not listed.
    pub address_taken: bool,
}

/// The functions in an op, and which of them call which by name.
#[derive(Debug, Default)]
pub struct CallGraph {
    graph: DiGraph<CallNode, ()>,
    nodes: FxHashMap<Op, NodeIndex>,
    callees: FxHashMap<Op, Function>,
}

impl purlin_ir::OpAnalysis for CallGraph {
    fn compute(ir: &Ir, root: Op) -> Self {
        Self::new(ir, root)
    }
}

impl CallGraph {
    /// The graph of the functions and calls in `root`, itself included. [`Ir::analysis`] keeps one.
    pub fn new(ir: &Ir, root: Op) -> Self {
        let (mut this, mut symbols) = (Self::default(), SymbolTables::default());
        let mut references = Vec::new();
        for op in root.walk(ir) {
            if let Some(function) = Function::of(ir, op) {
                this.nodes
                    .insert(op, this.graph.add_node(CallNode { function, calls: Vec::new(), address_taken: false }));
            }
            op.for_each_symbol_ref(ir, |reference| references.push((op, reference)));
        }
        // To resolve a name from a lone function indexes its whole module, so only names that may be of a node are.
        if !root.has(ir, Traits::SYMBOL_TABLE) {
            let names: FxHashSet<Name> = this.nodes.keys().filter_map(|function| function.symbol_name(ir)).collect();
            let leaf = |reference: Attr| reference.as_symbol_ref(ir)?.last().copied();
            references.retain(|&(_, reference)| leaf(reference).is_some_and(|name| names.contains(&name)));
        }
        for (user, reference) in references {
            let Some(&node) = symbols.resolve(ir, user, reference).and_then(|target| this.nodes.get(&target)) else {
                continue;
            };
            let is_call =
                user.model::<dyn Call>(ir).is_some_and(|call| call.callee(ir, user) == Callee::Symbol(reference));
            if !is_call || this.callees.insert(user, this.graph[node].function).is_some() {
                this.graph[node].address_taken = true;
                continue;
            }
            this.graph[node].calls.push(user);
            if let Some(&caller) = user.ancestors(ir).find_map(|op| this.nodes.get(&op)) {
                this.graph.add_edge(caller, node, ());
            }
        }
        this
    }

    /// The functions, in the order of the text.
    pub fn nodes(&self) -> impl Iterator<Item = &CallNode> {
        self.graph.node_weights()
    }

    /// What refers to a function of the graph.
    pub fn node(&self, function: Function) -> Option<&CallNode> {
        self.nodes.get(&function.op()).map(|node| &self.graph[*node])
    }

    /// The function of the graph that a call names.
    pub fn callee(&self, call: Op) -> Option<Function> {
        self.callees.get(&call).copied()
    }

    /// Whether a function is in a cycle of calls, given its group of [`CallGraph::bottom_up`].
    pub fn is_recursive(&self, group: &[Function]) -> bool {
        group.len() > 1
            || group.iter().map(|function| self.nodes[&function.op()]).any(|node| self.graph.contains_edge(node, node))
    }

    /// The groups of functions that call each other, each after the groups that it calls.
    pub fn bottom_up(&self) -> Vec<Vec<Function>> {
        // Unlike petgraph's Tarjan, its Kosaraju does not recurse on the length of a chain of calls.
        let components = petgraph::algo::kosaraju_scc(&self.graph).into_iter();
        components.map(|nodes| nodes.into_iter().map(|node| self.graph[node].function).collect()).collect()
    }
}
