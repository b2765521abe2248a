//! The op declarations.

use purlin_interfaces::{Function, Side};
use purlin_ir::constraint::{ANY, TypeConstraint};
use purlin_ir::property::*;
use purlin_ir::text::function_syntax;
use purlin_ir::{Attr, Ir, NameValue, Op, Result, SymbolTables, Type, Value, bail, ensure, ops};

use crate::syntax::{self, ORDERING, VISIBILITY};

const TOKEN: TypeConstraint =
    TypeConstraint::new("!ml_program.token", |ctx, ty| ty.params(ctx, &syntax::TOKEN).is_some());

ops! {
    /// A named value that outlives calls.
    op Global "ml_program.global" () {
        properties: (sym_name: SymbolName, r#type: TypeAttr, is_mutable: Unit, value: AnyAttr?, sym_visibility: Str?);
        traits: SYMBOL;
        format: "custom<VISIBILITY>($sym_visibility) (`mutable` $is_mutable^)? $sym_name (`(` $value^ `)`)? `:` $type attr-dict";
        verify: |ir, op| {
            ensure!(Global(op).is_mutable(ir) || Global(op).value(ir).is_some(), "is not mutable, so it needs a value");
            Ok(())
        };
    }

    /// The value that a global has now.
    family Load () -> (result: ANY) {
        properties: (global: SymbolRef);
        format: "$global `:` type($result) attr-dict";
        verify_symbols: verify_access;
        name_values: name_after_global;
    } {
        /// Reads any global.
        GlobalLoad "ml_program.global_load";
        /// Reads a global that is not mutable.
        GlobalLoadConst "ml_program.global_load_const" { traits: PURE; }
    }

    /// Gives a mutable global a new value.
    op GlobalStore "ml_program.global_store" (value: ANY) {
        properties: (global: SymbolRef);
        format: "$global `=` $value `:` type($value) attr-dict";
        verify_symbols: verify_access;
    }

    /// Reads a global in a graph, after the accesses that gave its tokens.
    op GlobalLoadGraph "ml_program.global_load_graph" (after: [TOKEN]) -> (result: ANY, done: TOKEN) {
        properties: (global: SymbolRef);
        format: "$global custom<ORDERING>($after, type($after), type($done)) `:` type($result) attr-dict";
        verify_symbols: verify_access;
        name_values: |ir, op, name| op.results(ir).iter().zip(["result", "produceToken"]).for_each(|(&value, text)| name(value, text));
    }

    /// Writes a global in a graph, after the accesses that gave its tokens.
    op GlobalStoreGraph "ml_program.global_store_graph" (value: ANY, after: [TOKEN]) -> (done: TOKEN) {
        properties: (global: SymbolRef);
        format: "$global `=` $value custom<ORDERING>($after, type($after), type($done)) `:` type($value) attr-dict";
        verify_symbols: verify_access;
    }

    /// A token that waits for nothing.
    op Token "ml_program.token" () -> (token: TOKEN = _) {
        traits: PURE;
        format: "attr-dict";
        infer: |ir, _| Ok([Type::dialect(ir, &syntax::TOKEN, &[])][..].into());
    }

    /// A function, or with no body the declaration of one.
    family Program () {
        properties: (
            sym_name: SymbolName, function_type: FunctionType, sym_visibility: Str?, arg_attrs: Dictionaries?,
            res_attrs: Dictionaries?
        );
        regions: (body: any);
        traits: ISOLATED | SYMBOL;
        parse: function_syntax::parse;
        print: function_syntax::print;
        verify: function_syntax::verify;
    } {
        /// Its ops run in order.
        Func "ml_program.func";
        /// Its ops run in any order that their operands allow.
        Subgraph "ml_program.subgraph" { traits: GRAPH_REGIONS; }
    }

    /// Gives the results of a [`Program`].
    family Exit (values: [ANY]) {
        traits: PURE | RETURN_LIKE;
        format: "attr-dict ($values^ `:` type($values))?";
        verify: verify_exit;
    } {
        /// Leaves a function.
        Return "ml_program.return" { parents: &["ml_program.func"]; }
        /// Ends a graph.
        Output "ml_program.output" { parents: &["ml_program.subgraph"]; }
    }
}

purlin_ir::union_view! {
    /// A view of the ops that read or write a global.
    pub GlobalAccess = GlobalLoad | GlobalLoadConst | GlobalStore | GlobalLoadGraph | GlobalStoreGraph
}

impl GlobalAccess {
    /// The symbol reference.
    pub fn reference(self, ir: &Ir) -> Attr {
        self.0.properties(ir)[0].expect("a verified access names a global")
    }

    /// The symbol that the op names, in the nearest symbol table that has it.
    pub fn global(self, ir: &Ir, symbols: &mut SymbolTables) -> Option<Op> {
        self.0.ancestors(ir).find_map(|user| symbols.resolve(ir, user, self.reference(ir)))
    }

    /// The value that a store writes.
    pub fn stored(self, ir: &Ir) -> Option<Value> {
        (self.0.is::<GlobalStore>(ir) || self.0.is::<GlobalStoreGraph>(ir)).then(|| self.0.operand(ir, 0))
    }

    /// The value that is read or written.
    pub fn value(self, ir: &Ir) -> Value {
        self.stored(ir).unwrap_or_else(|| self.0.result(ir, 0))
    }
}

fn name_after_global(ir: &Ir, op: Op, name: NameValue) {
    if let Some([.., last]) = GlobalAccess(op).reference(ir).as_symbol_ref(ir) {
        name(op.result(ir, 0), last.as_str(ir));
    }
}

fn verify_access(ir: &Ir, op: Op, symbols: &mut SymbolTables) -> Result {
    let access = GlobalAccess(op);
    let name = || access.reference(ir).display(ir);
    let Some(global) = access.global(ir, symbols).and_then(|symbol| symbol.cast::<Global>(ir)) else {
        bail!("refers to {}, but there is no global of that name", name());
    };
    let (wanted, found) = (global.r#type(ir), access.value(ir).ty(ir));
    ensure!(found == wanted, "has type {}, but {} has type {}", found.display(ir), name(), wanted.display(ir));
    ensure!(global.is_mutable(ir) || access.stored(ir).is_none(), "writes to {}, which is not mutable", name());
    ensure!(
        !global.is_mutable(ir) || !op.is::<GlobalLoadConst>(ir),
        "takes {} for a constant, but it is mutable",
        name()
    );
    Ok(())
}

fn verify_exit(ir: &Ir, op: Op) -> Result {
    let Some(program) = Function::around(ir, op) else { return Ok(()) };
    let (wanted, found) = (program.types(ir, Side::Results), op.operand_types(ir));
    let name = program.name(ir);
    ensure!(found[..] == *wanted, "gives {}, but @{name} gives {}", ir.display_types(&found), ir.display_types(wanted));
    Ok(())
}
