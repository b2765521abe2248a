//! Keeping an analysis while the IR changes: it forgets the nodes that a change touched, and those that rest on them.

use purlin_ir::{Change, Ir, Op, Rewriter, Traits, Value};
use purlin_presburger::Var;
use rustc_hash::FxHashMap;

use crate::known::Known;
use crate::scopes::Scopes;
use crate::{Analysis, Guard};

/// The graph's edges backwards. They are only worked out once the IR changes.
#[derive(Default)]
pub(crate) struct Dependents {
    of_node: Vec<Vec<Var>>,
    /// The nodes of each value, under its op. An erased op cannot be asked for its values.
    of_op: FxHashMap<Op, Vec<Var>>,
    /// The depth of the scope that each guard opens, among the scopes that are indexed.
    scopes_of_guard: FxHashMap<Op, Vec<usize>>,
    indexed_scopes: usize,
}

impl Analysis {
    /// Changes the IR, and keeps all that the change leaves true.
    pub fn edit<T>(&mut self, rw: &mut Rewriter, change: impl FnOnce(&mut Rewriter) -> T) -> T {
        if self.revision != rw.revision() {
            self.reset(rw);
        }
        self.index_new_nodes(rw);
        let (mut listener, blocks) = (rw.listen(), rw.block_revision());
        let result = change(rw);
        let mut touched = Vec::new();
        let mut has_new_edges = false;
        while let Some(change) = rw.next_change(&mut listener) {
            match change {
                Change::Erased(op) => self.note_erased(op, &mut touched),
                Change::Inserted(op) | Change::Modified(op) if !op.is_erased(rw) => {
                    has_new_edges |= !op.successors(rw).is_empty();
                    self.note_changed(rw, op, matches!(change, Change::Inserted(_)), &mut touched);
                }
                _ => {}
            }
        }
        rw.stop_listening(listener);
        // Which block dominates which is behind too many facts to trace.
        if has_new_edges || rw.block_revision() != blocks {
            self.reset(rw);
        } else {
            self.forget(touched);
            self.revision = rw.revision();
        }
        result
    }

    fn index_new_nodes(&mut self, ir: &Ir) {
        let (graph, dependents) = (&mut self.graph, &mut self.dependents);
        let indexed = dependents.of_node.len();
        dependents.of_node.resize(graph.nodes.len(), Vec::new());
        for var in (indexed..graph.nodes.len()).map(Var) {
            graph.inputs(var).for_each(|input| dependents.of_node[input.0].push(var));
            if let Some(op) = graph.nodes[var.0].quantity.and_then(|quantity| quantity.value().owner_op(ir)) {
                dependents.of_op.entry(op).or_default().push(var);
            }
        }
        graph.hidden_edges.drain(..).for_each(|(input, var)| dependents.of_node[input.0].push(var));
        graph.readers.drain().for_each(|(op, readers)| dependents.of_op.entry(op).or_default().extend(readers));
        for (id, scope) in self.scopes.all.iter().enumerate().skip(dependents.indexed_scopes) {
            dependents.scopes_of_guard.entry(scope.guard).or_default().push(id);
        }
        dependents.indexed_scopes = self.scopes.all.len();
    }

    /// What an erased guard made sure of is withdrawn, and the scopes inside its own stay.
    fn note_erased(&mut self, op: Op, touched: &mut Vec<Var>) {
        touched.extend(self.dependents.of_op.remove(&op).unwrap_or_default());
        for id in self.dependents.scopes_of_guard.remove(&op).unwrap_or_default() {
            let depth = self.scopes.all[id].depth;
            if let Some(&(_, from)) = self.entered.get(depth - 1).filter(|(entered, _)| *entered == id) {
                let to = self.entered.get(depth).map_or(self.known.mark(), |(_, mark)| *mark);
                self.known.withdraw(from, to);
            }
        }
    }

    fn note_changed(&mut self, ir: &Ir, op: Op, has_moved: bool, touched: &mut Vec<Var>) {
        let mut touch = |op: Op| touched.extend(self.dependents.of_op.remove(&op).unwrap_or_default());
        // Nested ops may have read the op, or have moved with it.
        op.walk(ir).for_each(&mut touch);
        // The results of an op come from what its terminators pass.
        let parent = op.parent_op(ir).filter(|_| op.has(ir, Traits::TERMINATOR));
        parent.into_iter().for_each(&mut touch);
        // A constant or a static size is written into the facts of its users, and has no node of its own.
        let is_inlined = |value: &&Value| value.constant(ir).is_some() || value.ty(ir).is_shaped(ir);
        let values = op.results(ir).iter().chain(op.blocks(ir).flat_map(|block| block.arguments(ir)));
        let users: Vec<Op> = values.filter(is_inlined).flat_map(|value| value.users(ir)).collect();
        for &user in users.iter().filter(|_| !has_moved) {
            touch(user);
            user.parent_op(ir).filter(|_| user.has(ir, Traits::TERMINATOR)).into_iter().for_each(&mut touch);
        }

        let is_guard = |op: Op| op.model::<dyn Guard>(ir).is_some();
        let mut changed = [op].into_iter().chain(parent).chain(users.into_iter().filter(|_| !has_moved));
        let moves_places = has_moved && !op.regions(ir).is_empty();
        if moves_places || changed.any(|op| is_guard(op) || self.scopes.predicates.contains(&op)) {
            self.leave_all_scopes();
            self.scopes = Scopes::default();
            self.dependents.scopes_of_guard.clear();
            self.dependents.indexed_scopes = 0;
        } else if has_moved {
            self.scopes.before.remove(&op);
        }
    }

    fn leave_all_scopes(&mut self) {
        self.entered.clear();
        self.known = Known::default();
    }

    /// A forgotten node stays in the graph, but nothing leads to it any more.
    fn forget(&mut self, mut pending: Vec<Var>) {
        while let Some(var) = pending.pop() {
            pending.append(&mut self.dependents.of_node[var.0]);
            let node = &mut self.graph.nodes[var.0];
            node.is_forgotten = true;
            if let Some(quantity) = node.quantity.filter(|quantity| self.graph.of_quantity.get(quantity) == Some(&var))
            {
                self.graph.of_quantity.remove(&quantity);
            }
            if self.known.mentioned.contains(&var) {
                self.leave_all_scopes();
            }
        }
    }
}
