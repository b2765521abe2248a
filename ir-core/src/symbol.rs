//! Named ops, the tables that hold them, and references to them.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::{Attr, AttrData, Context, Diagnostic, Ir, Name, Op, Result, Rewriter, Traits, Type, TypeData, with_stack};

/// Who may refer to a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    /// Anyone, also code that is not in the IR.
    Public,
    /// Only ops in the symbol's own table.
    Private,
    /// Any op in the IR.
    Nested,
}

impl Op {
    /// The name that the op has in its symbol table.
    pub fn symbol_name(self, ir: &Ir) -> Option<Name> {
        self.attr(ir, "sym_name")?.as_name(ir)
    }

    /// Who may refer to this symbol.
    pub fn visibility(self, ir: &Ir) -> Visibility {
        match self.attr(ir, "sym_visibility").and_then(|attr| attr.as_str(ir)) {
            Some("private") => Visibility::Private,
            Some("nested") => Visibility::Nested,
            _ => Visibility::Public,
        }
    }

    /// The nearest symbol table around this op.
    pub fn symbol_scope(self, ir: &Ir) -> Option<Op> {
        self.ancestors(ir).skip(1).find(|op| op.has(ir, Traits::SYMBOL_TABLE))
    }

    /// The ops that may be symbols of this table. For one search, this is cheaper than the index of [`SymbolTables`].
    pub fn members(self, ir: &Ir) -> impl Iterator<Item = Op> {
        let of_other_parts = if self.parent_op(ir).is_none() { &ir.declarations[..] } else { &[] };
        self.blocks(ir).flat_map(|block| block.ops(ir)).chain(of_other_parts.iter().copied())
    }

    /// Calls `visit` with each symbol reference in this op's own properties and attributes, and the types that they hold.
    pub fn for_each_symbol_ref(self, ir: &Ir, mut visit: impl FnMut(Attr)) {
        let discardable = self.discardable_attrs(ir).iter().map(|(_, value)| *value);
        for attr in self.properties(ir).iter().flatten().copied().chain(discardable) {
            attr.for_each_symbol_ref(ir, &mut visit);
        }
    }
}

impl Attr {
    #[inline]
    fn for_each_symbol_ref(self, ctx: &Context, visit: &mut dyn FnMut(Attr)) {
        match self.data(ctx) {
            AttrData::SymbolRef(_) => visit(self),
            AttrData::Array(items) | AttrData::Dialect { params: items, .. } => {
                refs_in(ctx, items.iter().copied(), visit)
            }
            AttrData::Dictionary(entries) => refs_in(ctx, entries.iter().map(|(_, value)| *value), visit),
            AttrData::Distinct { value, .. } => refs_in(ctx, [*value], visit),
            AttrData::Type(ty) => ty.for_each_symbol_ref(ctx, visit),
            _ => {}
        }
    }
}

impl Type {
    fn for_each_symbol_ref(self, ctx: &Context, visit: &mut dyn FnMut(Attr)) {
        let mut in_types =
            |types: &[Type]| with_stack(|| types.iter().for_each(|ty| ty.for_each_symbol_ref(ctx, visit)));
        match self.data(ctx) {
            TypeData::Tuple(types) => in_types(types),
            TypeData::Function { inputs, results } => {
                in_types(inputs);
                in_types(results);
            }
            TypeData::Dialect { params, .. } => refs_in(ctx, params.iter().copied(), visit),
            _ if self.is_shaped(ctx) => {
                in_types(&[self.element(ctx)]);
                refs_in(ctx, self.encoding(ctx).or(self.memory_space(ctx)), visit);
            }
            _ => {}
        }
    }
}

fn refs_in(ctx: &Context, parts: impl IntoIterator<Item = Attr>, visit: &mut dyn FnMut(Attr)) {
    with_stack(|| parts.into_iter().for_each(|part| part.for_each_symbol_ref(ctx, visit)));
}

/// Finds symbols by name. Each table is indexed on first use, and sees later changes only through this object.
#[derive(Debug, Default)]
pub struct SymbolTables {
    tables: FxHashMap<Op, FxHashMap<Name, Op>>,
    /// The next suffix to try for each name that has been taken.
    suffixes: FxHashMap<Name, u64>,
}

impl SymbolTables {
    fn index(&mut self, ir: &Ir, table: Op) -> &mut FxHashMap<Name, Op> {
        self.tables.entry(table).or_insert_with(|| symbols(ir, table).collect())
    }

    /// The symbol of this name directly in `table`.
    pub fn lookup_in(&mut self, ir: &Ir, table: Op, name: Name) -> Option<Op> {
        self.index(ir, table).get(&name).copied().filter(|op| !op.is_erased(ir))
    }

    /// The symbol that `@name` means at `user`.
    pub fn lookup(&mut self, ir: &Ir, user: Op, name: Name) -> Option<Op> {
        self.lookup_in(ir, user.symbol_scope(ir)?, name)
    }

    /// The symbol that a reference such as `@outer::@inner` means at `user`.
    pub fn resolve(&mut self, ir: &Ir, user: Op, reference: Attr) -> Option<Op> {
        reference.as_symbol_ref(ir)?.iter().try_fold(user.symbol_scope(ir)?, |table, &name| {
            if table.has(ir, Traits::SYMBOL_TABLE) { self.lookup_in(ir, table, name) } else { None }
        })
    }

    /// Records a symbol that was just put in a table, renamed to `name_0` or so if its name is taken. Returns its name.
    pub fn insert(&mut self, rw: &mut Rewriter, symbol: Op) -> Name {
        let wanted = symbol.symbol_name(rw).expect("a symbol has a name");
        let table = symbol.parent_op(rw).expect("the symbol is in a table");
        self.tables.entry(table).or_insert_with(|| symbols(rw, table).filter(|(_, op)| *op != symbol).collect());
        let mut name = wanted;
        while self.lookup_in(rw, table, name).is_some_and(|other| other != symbol) {
            let suffix = self.suffixes.entry(wanted).or_default();
            name = rw.name(&[wanted.as_str(rw), "_", itoa::Buffer::new().format(*suffix)].concat());
            *suffix += 1;
        }
        if name != wanted {
            rw.set_attr(symbol, "sym_name", rw.intern_attr(AttrData::String { value: name, ty: None }));
        }
        self.index(rw, table).insert(name, symbol);
        name
    }

    /// Indexes a table, and fails if two of its symbols have one name.
    pub(crate) fn verify_table(&mut self, ir: &Ir, table: Op) -> Result {
        let mut index = FxHashMap::<Name, Op>::default();
        for (name, op) in symbols(ir, table) {
            match index.entry(name) {
                Entry::Vacant(entry) => _ = entry.insert(op),
                Entry::Occupied(first) => {
                    let error =
                        Diagnostic::error(op.location(ir), format!("symbol @{} is defined twice", name.as_str(ir)));
                    return Err(error.with_note(first.get().location(ir), "first defined here"));
                }
            }
        }
        self.tables.insert(table, index);
        Ok(())
    }
}

fn symbols(ir: &Ir, table: Op) -> impl Iterator<Item = (Name, Op)> {
    table.members(ir).filter_map(|op| Some((op.symbol_name(ir)?, op)))
}
