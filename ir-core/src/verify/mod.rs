//! The verifier: one walk with no recursion, in the order that gives the errors that MLIR gives.

mod signature;
mod structure;

use std::any::{Any, TypeId};

use rustc_hash::FxHashMap;

pub(crate) use signature::{check_inputs, check_result_count, check_types};

use crate::{
    Attr, Block, Diagnostic, Dominance, Ir, Op, OpKind, Result, SideTable, SymbolTables, Traits, Visit, threads,
};

/// Analyses that last for one verification, for [`Hooks::verify_cached`](crate::Hooks::verify_cached).
#[derive(Default)]
pub struct Caches(FxHashMap<TypeId, Box<dyn Any>>);

impl Caches {
    /// The one `T` of this verification.
    pub fn get<T: Any + Default>(&mut self) -> &mut T {
        self.0.entry(TypeId::of::<T>()).or_insert_with(|| Box::<T>::default()).downcast_mut().expect("keyed by type")
    }
}

/// Checks an op and all that it holds, and returns the first error.
pub fn verify(ir: &Ir, root: Op) -> Result {
    verify_all(ir, root).map_err(|error| error.resolved(ir))
}

/// The checks of an op's dialect traits, and then its own.
#[inline]
pub(crate) fn check_own(ir: &Ir, op: Op) -> Result {
    let hooks = &op.def(ir).hooks;
    hooks.dialect_traits.unwrap_or_default().iter().try_for_each(|own| (own.verify)(ir, op))?;
    hooks.verify.map_or(Ok(()), |verify| verify(ir, op))
}

fn verify_all(ir: &Ir, root: Op) -> Result {
    let mut verifier = Verifier::default();
    verifier.enter(ir, root, true).map_err(|error| root.blame(ir, error))?;
    for block in root.blocks(ir) {
        let Some(shares) = threads::shares(ir, block) else {
            block.ops(ir).try_for_each(|op| verifier.nested(ir, op))?;
            continue;
        };
        let check = |ops: &[Op]| {
            let mut own = Verifier::default();
            ops.iter().try_for_each(|op| own.nested(ir, *op)).map(|()| (own.symbol_users, own.misplaced_use))
        };
        for outcome in threads::map(ir, &shares, check) {
            let (symbol_users, misplaced_use) = outcome?;
            verifier.symbol_users.extend(symbol_users);
            verifier.misplaced_use = verifier.misplaced_use.or(misplaced_use);
        }
    }
    verifier.exit(ir, root).map_err(|error| root.blame(ir, error))?;
    verifier.misplaced_use.map_or(Ok(()), Err)
}

/// Like [`verify`], but returns the first error of each function, and not only of the whole. It is empty if the IR is
/// valid, and otherwise starts with the error that `verify` gives.
pub fn verify_each_function(ir: &Ir, root: Op) -> Vec<Diagnostic> {
    let Err(first) = verify(ir, root) else { return Vec::new() };
    let mut errors = vec![first];
    let mut tables = vec![root];
    while let Some(table) = tables.pop() {
        if !table.has(ir, Traits::SYMBOL_TABLE) {
            continue;
        }
        let members = || table.regions(ir).iter().flat_map(|region| region.ops(ir));
        let (nested, others): (Vec<Op>, Vec<Op>) = members().partition(|op| op.has(ir, Traits::SYMBOL_TABLE));
        let outcomes: Vec<_> = others.iter().map(|&op| (op, verify(ir, op).err())).collect();
        // Checking a reference relies on its symbol being valid.
        let checks_symbols = nested.is_empty() && outcomes.iter().all(|(_, error)| error.is_none());
        let mut symbols = SymbolTables::default();
        for (function, error) in outcomes.into_iter().filter(|(op, _)| op.has(ir, Traits::ISOLATED)) {
            let mut bad_reference = || {
                function.walk(ir).find_map(|user| {
                    let error = user.def(ir).hooks.verify_symbols?(ir, user, &mut symbols).err()?;
                    Some(user.blame(ir, error))
                })
            };
            let error = if checks_symbols { bad_reference() } else { error };
            let is_new =
                |error: &Diagnostic| (error.location, &error.message) != (errors[0].location, &errors[0].message);
            errors.extend(error.filter(is_new));
        }
        tables.extend(nested.into_iter().rev());
    }
    errors
}

#[derive(Default)]
struct Verifier {
    caches: Caches,
    /// The outline of the latest op of each kind that fits its declaration. Most ops are like the one before.
    well_typed: SideTable<OpKind, Option<Box<signature::Outline>>>,
    dominance: Dominance,
    symbols: SymbolTables,
    /// Ops whose symbol references wait for the end of their table, and where each open table's ops start.
    symbol_users: Vec<Op>,
    open_tables: Vec<usize>,
    /// The ops around the current one, outermost first. An isolated one is `None`.
    open_ops: Vec<Option<(Block, Op)>>,
    /// Any other error is likely the cause of this one, and so comes first.
    misplaced_use: Option<Diagnostic>,
}

impl Verifier {
    /// Checks an op below the root, and all that it holds.
    fn nested(&mut self, ir: &Ir, top: Op) -> Result {
        top.visit(ir).try_for_each(|visit| match visit {
            Visit::Enter(op) => self.enter(ir, op, false).map_err(|error| op.blame(ir, error)),
            Visit::Exit(op) => {
                self.exit(ir, op).map_err(|error| op.blame(ir, error))?;
                if op.next(ir).is_none() { structure::check_block_end(ir, op) } else { Ok(()) }
            }
        })
    }

    fn enter(&mut self, ir: &Ir, op: Op, is_root: bool) -> Result {
        let (def, regions) = (op.def(ir), op.regions(ir));
        let hooks = &def.hooks;
        let is_known = self.well_typed[op.kind(ir)].as_ref().is_some_and(|earlier| earlier.matches(ir, op));
        if !is_known {
            check_inputs(ir, op)?;
            check_result_count(ir, op)?;
        }
        structure::check_traits(ir, op)?;
        if op.discardable_dictionary(ir) != Attr::EMPTY_DICTIONARY {
            op.verify_attrs(ir, crate::AttrHost::Op, op.discardable_attrs(ir))?;
        }
        if !is_known {
            signature::check_types(ir, op)?;
            if regions.is_empty() && hooks.infer.is_none() {
                self.well_typed[op.kind(ir)].get_or_insert_default().record(ir, op);
            }
        }
        check_own(ir, op)?;
        hooks.verify_cached.map_or(Ok(()), |verify| verify(ir, op, &mut self.caches))?;
        regions.iter().try_for_each(|region| structure::check_region(ir, op, *region))?;
        if !is_root && self.misplaced_use.is_none() {
            self.misplaced_use = structure::check_uses(ir, op, &self.open_ops, &mut self.dominance).err();
        }
        if !regions.is_empty() {
            self.open_ops.push(op.parent_block(ir).filter(|_| !op.has(ir, Traits::ISOLATED)).map(|block| (block, op)));
        }
        if hooks.verify_symbols.is_some() {
            self.symbol_users.push(op);
        }
        if def.traits.contains(Traits::SYMBOL_TABLE) {
            self.open_tables.push(self.symbol_users.len());
        }
        Ok(())
    }

    #[inline]
    fn exit(&mut self, ir: &Ir, op: Op) -> Result {
        let has_checks =
            || op.def(ir).hooks.verify_regions.is_some() || !ir.kind_info(op.kind(ir)).interface_verifiers.is_empty();
        if op.regions(ir).is_empty() && !op.has(ir, Traits::SYMBOL_TABLE) && !has_checks() {
            Ok(())
        } else {
            self.check_after_regions(ir, op)
        }
    }

    fn check_after_regions(&mut self, ir: &Ir, op: Op) -> Result {
        if !op.regions(ir).is_empty() {
            self.open_ops.pop();
        }
        if op.has(ir, Traits::SYMBOL_TABLE) {
            self.symbols.verify_table(ir, op)?;
            for user in self.symbol_users.drain(self.open_tables.pop().unwrap_or_default()..) {
                if let Some(verify) = user.def(ir).hooks.verify_symbols {
                    verify(ir, user, &mut self.symbols).map_err(|error| user.blame(ir, error))?;
                }
            }
        }
        structure::check_terminators(ir, op)?;
        op.def(ir).hooks.verify_regions.map_or(Ok(()), |verify| verify(ir, op))?;
        ir.kind_info(op.kind(ir)).interface_verifiers.iter().try_for_each(|verify| verify(ir, op))
    }
}
