//! The builtin dialect's ops.

use crate::constraint::ANY;
use crate::property::{Str, SymbolName};
use crate::{Block, Ir, Op, Result, Rewriter, ensure, ops};

ops! {
    /// A container of symbols, such as functions and globals.
    op Module "builtin.module" () {
        properties: (sym_name: SymbolName?, sym_visibility: Str?);
        regions: (body_region: block);
        traits: ISOLATED | NO_TERMINATOR | GRAPH_REGIONS | SYMBOL | SYMBOL_TABLE | AFFINE_SCOPE | NO_REGION_ARGUMENTS;
        format: "($sym_name^)? attr-dict-with-keyword $body_region";
        default_dialect: "builtin";
        verify: verify_module;
    }

    /// Stands for a conversion between types that a later step will provide or cancel.
    op UnrealizedConversionCast "builtin.unrealized_conversion_cast" (inputs: [ANY]) -> (outputs: [ANY]) {
        traits: PURE;
        format: "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict";
        verify: |ir, op| {
            ensure!(!op.results(ir).is_empty(), "needs at least one result");
            Ok(())
        };
    }
}

impl Module {
    /// Creates an empty module at the insertion point.
    pub fn create(rw: &mut Rewriter) -> Module {
        let module = Module::build(rw);
        rw.new_block(module.body_region(rw), &[]);
        module
    }

    /// The block that holds the module's ops.
    pub fn body(self, ir: &Ir) -> Block {
        self.body_region(ir).entry(ir)
    }
}

fn verify_module(ir: &Ir, op: Op) -> Result {
    for (name, _) in op.discardable_attrs(ir) {
        let name = name.as_str(ir);
        ensure!(name.contains('.'), "can only have attributes with a dialect's prefix, found '{name}'");
    }
    Ok(())
}
