//! The op declarations.

use purlin_ir::constraint::{ANY, FUNCTION};
use purlin_ir::format::Custom;
use purlin_ir::property::{Dictionaries, FlatSymbolRef, FunctionType, Str, SymbolName, Unit};
use purlin_ir::text::function_syntax;
use purlin_ir::{Block, Ir, Name, Op, Result, Rewriter, SymbolTables, Type, bail, ensure, ops};

ops! {
    /// A function, or with no body the declaration of one.
    op Func "func.func" () {
        properties: (
            sym_name: SymbolName, function_type: FunctionType, sym_visibility: Str?,
            arg_attrs: Dictionaries?, res_attrs: Dictionaries?, no_inline: Unit
        );
        regions: (body: any);
        traits: ISOLATED | SYMBOL | AFFINE_SCOPE | ALLOCATION_SCOPE;
        default_dialect: "func";
        parse: function_syntax::parse;
        print: function_syntax::print;
        verify: function_syntax::verify;
    }

    /// Leaves the function with its results.
    op Return "func.return" (values: [ANY]) {
        traits: PURE | RETURN_LIKE;
        parents: &["func.func"];
        format: "attr-dict ($values^ `:` type($values))?";
        verify: verify_return;
    }

    /// Calls a function by name.
    op Call "func.call" (arguments: [ANY]) -> (results: [ANY]) {
        properties: (callee: FlatSymbolRef, arg_attrs: Dictionaries?, res_attrs: Dictionaries?, no_inline: Unit);
        format: "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, results)";
        verify_symbols: |ir, op, symbols| verify_call(ir, op, find_function(ir, op, Call(op).callee(ir), symbols)?, 0);
    }

    /// Calls a function that is a value.
    op CallIndirect "func.call_indirect" (callee: FUNCTION, arguments: [ANY]) -> (results: [ANY]) {
        properties: (arg_attrs: Dictionaries?, res_attrs: Dictionaries?);
        format: "$callee `(` $arguments `)` attr-dict `:` custom<CALLEE_TYPE>(type($callee), type($arguments), type($results))";
        verify: |ir, op| verify_call(ir, op, CallIndirect(op).callee(ir).ty(ir), 1);
    }

    /// A function as a value.
    op Constant "func.constant" () -> (result: ANY) {
        properties: (value: FlatSymbolRef);
        traits: CONSTANT;
        format: "attr-dict $value `:` type($result)";
        result_name: "f";
        verify_symbols: verify_constant;
    }
}

impl Func {
    /// Creates a public function whose body is an empty block with the arguments.
    pub fn create(rw: &mut Rewriter, name: Name, inputs: &[Type], results: &[Type]) -> Func {
        let function = Func::build(rw, name, Type::function(rw, inputs, results));
        rw.new_block(function.body(rw), inputs);
        function
    }

    /// The first block of the body; `None` for a declaration.
    pub fn entry(self, ir: &Ir) -> Option<Block> {
        self.body(ir).first_block(ir)
    }

    /// The types of the arguments.
    pub fn argument_types(self, ir: &Ir) -> &[Type] {
        self.function_type(ir).as_function(ir).unwrap_or_default().0
    }

    /// The types of the results.
    pub fn result_types(self, ir: &Ir) -> &[Type] {
        self.function_type(ir).as_function(ir).unwrap_or_default().1
    }

    /// The `func.return` ops of the body.
    pub fn returns(self, ir: &Ir) -> impl Iterator<Item = Return> {
        self.body(ir).blocks(ir).filter_map(|block| block.last_op(ir)?.cast(ir))
    }
}

/// The callee's type, which also gives those of the arguments and results.
static CALLEE_TYPE: Custom = Custom {
    parse: |p, draft, slots| {
        let (inputs, results) = p.signature()?;
        draft.push_type(slots[0], Type::function(p.ctx, &inputs, &results));
        inputs.into_iter().for_each(|ty| draft.push_type(slots[1], ty));
        results.into_iter().for_each(|ty| draft.push_type(slots[2], ty));
        Ok(())
    },
    print: |p, op, _| {
        let ty = CallIndirect(op).callee(p.ir).ty(p.ir);
        p.ty(ty);
    },
};

fn verify_return(ir: &Ir, op: Op) -> Result {
    let Some(function) = op.enclosing::<Func>(ir) else { return Ok(()) };
    let (wanted, found) = (function.result_types(ir), op.operand_types(ir));
    let name = function.sym_name(ir).as_str(ir);
    ensure!(
        found[..] == *wanted,
        "returns {}, but @{name} returns {}",
        ir.display_types(&found),
        ir.display_types(wanted)
    );
    Ok(())
}

/// The type of the function that `user` names.
fn find_function(ir: &Ir, user: Op, name: Name, symbols: &mut SymbolTables) -> Result<Type> {
    match symbols.lookup(ir, user, name).and_then(|symbol| symbol.cast::<Func>(ir)) {
        Some(function) => Ok(function.function_type(ir)),
        None => bail!("refers to @{}, but there is no function of that name", name.as_str(ir)),
    }
}

fn verify_call(ir: &Ir, op: Op, callee: Type, first_argument: usize) -> Result {
    let (arguments, results) = (ir.types_of(&op.operands(ir)[first_argument..]), op.result_types(ir));
    let found = || Type::function(ir, &arguments, &results).display(ir);
    let is_matching = callee.as_function(ir) == Some((&arguments, &results));
    ensure!(is_matching, "has type {}, but calls a function of type {}", found(), callee.display(ir));
    Ok(())
}

fn verify_constant(ir: &Ir, op: Op, symbols: &mut SymbolTables) -> Result {
    let (wanted, found) = (find_function(ir, op, Constant(op).value(ir), symbols)?, op.result(ir, 0).ty(ir));
    ensure!(found == wanted, "has type {}, but the function has type {}", found.display(ir), wanted.display(ir));
    Ok(())
}
