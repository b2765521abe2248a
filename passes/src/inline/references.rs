//! Counting the references to each function, to know its last call.

use purlin_interfaces::{Function, has_only_visible_uses};
use purlin_ir::{Ir, Op, SymbolTables};
use rustc_hash::FxHashMap;

/// How often each symbol is referred to, kept up to date as code is simplified, copied and erased.
pub(super) struct References {
    root: Op,
    pub symbols: SymbolTables,
    counts: FxHashMap<Op, isize>,
}

impl References {
    pub fn new(ir: &Ir, root: Op) -> Self {
        let mut this = Self { root, symbols: SymbolTables::default(), counts: FxHashMap::default() };
        this.count(ir, root.walk(ir), 1);
        this
    }

    pub fn count(&mut self, ir: &Ir, ops: impl IntoIterator<Item = Op>, change: isize) {
        for op in ops {
            op.for_each_symbol_ref(ir, |reference| {
                if let Some(symbol) = self.symbols.resolve(ir, op, reference) {
                    *self.counts.entry(symbol).or_default() += change;
                }
            });
        }
    }

    /// Whether exactly this many references exist, in the IR and outside it.
    pub fn are_exactly(&self, ir: &Ir, function: Function, count: isize) -> bool {
        self.counts.get(&function.op()).copied().unwrap_or(0) == count
            && has_only_visible_uses(ir, function.op(), self.root)
    }
}
