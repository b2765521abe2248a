//! `--symbol-dce` and `--symbol-privatize`.

use purlin_interfaces::has_only_visible_uses;
use purlin_ir::pass::{PassDef, PassOptions, from_fn};
use purlin_ir::{Attr, Ir, Op, Result, Rewriter, SymbolTables, Traits, Visit, ensure};
use rustc_hash::FxHashSet;

/// `--symbol-dce`.
pub static SYMBOL_DCE: PassDef = PassDef {
    name: "symbol-dce",
    summary: "Erase the symbols that nothing visible refers to",
    anchor: None,
    options: &[],
    build: |_, _| from_fn(erase_dead_symbols),
};

#[derive(PassOptions)]
struct PrivatizeOptions {
    /// Names of the symbols to leave as they are.
    exclude: Vec<String>,
}

/// `--symbol-privatize`.
pub static SYMBOL_PRIVATIZE: PassDef = PassDef {
    name: "symbol-privatize",
    summary: "Make the top-level symbols private",
    anchor: None,
    options: PrivatizeOptions::DECLARED,
    build: |_, options| {
        let PrivatizeOptions { exclude: excluded } = options.read()?;
        from_fn(move |rw, root| {
            let is_picked =
                |op: &Op| op.symbol_name(rw).is_some_and(|name| excluded.iter().all(|other| other != name.as_str(rw)));
            for symbol in members(rw, root).filter(is_picked).collect::<Vec<_>>() {
                rw.set_attr(symbol, "sym_visibility", Attr::string(rw, "private"));
            }
            Ok(())
        })
    },
};

fn members(ir: &Ir, table: Op) -> impl Iterator<Item = Op> {
    table.blocks(ir).flat_map(|block| block.ops(ir))
}

/// Erases the symbols in the table `root`, at any depth, that cannot be reached from outside or from another op.
pub fn erase_dead_symbols(rw: &mut Rewriter, root: Op) -> Result {
    ensure!(root.has(rw, Traits::SYMBOL_TABLE), "is not a symbol table, so has no symbols to erase");
    let (mut tables, mut live, mut pending) = (SymbolTables::default(), FxHashSet::from_iter([root]), vec![root]);
    let mut candidates = Vec::new();
    while let Some(owner) = pending.pop() {
        let mut walk = owner.visit(rw);
        while let Some(visit) = walk.next() {
            let Visit::Enter(op) = visit else { continue };
            let is_member = op != owner
                && op.symbol_name(rw).is_some()
                && op.parent_op(rw).is_some_and(|table| table.has(rw, Traits::SYMBOL_TABLE));
            if is_member && has_only_visible_uses(rw, op, root) {
                candidates.push(op);
                walk.skip_regions();
                continue;
            }
            op.for_each_symbol_ref(rw, |reference| {
                // A nested symbol keeps the tables around it.
                let symbols = tables.resolve(rw, op, reference).into_iter().flat_map(|symbol| symbol.ancestors(rw));
                pending.extend(symbols.take_while(|&symbol| root.contains(rw, symbol) && live.insert(symbol)));
            });
        }
    }
    for symbol in candidates {
        if !live.contains(&symbol) && !symbol.is_erased(rw) {
            rw.erase_op(symbol);
            rw.count("symbols erased", 1);
        }
    }
    Ok(())
}
