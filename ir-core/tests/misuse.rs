//! A handle that is stale, or that is of another module, is caught with a message that says so.

use purlin_ir::{Context, Ir, Op};

/// An arena, and in it an op that uses a value.
fn module() -> (Ir, Op) {
    let mut ctx = Context::new();
    ctx.allow_unregistered_dialects = true;
    let mut ir = Ir::new(ctx);
    let module = ir.parse(r#"%x = "a.make"() : () -> i8  %y = "a.take"(%x) ({}) : (i8) -> i8"#).unwrap();
    let user = module.walk(&ir).last().unwrap();
    (ir, user)
}

#[test]
#[should_panic = "was erased"]
fn an_erased_op() {
    let (mut ir, op) = module();
    ir.rewriter().erase_op(op);
    op.name(&ir);
}

#[test]
#[should_panic = "was erased"]
fn a_result_of_an_erased_op() {
    let (mut ir, op) = module();
    let result = op.result(&ir, 0);
    ir.rewriter().erase_op(op);
    result.ty(&ir);
}

/// The modules are alike, so each index is valid in both.
#[cfg(debug_assertions)]
mod in_debug_builds {
    use super::module;

    #[test]
    #[should_panic = "was erased"]
    fn an_operand_of_an_erased_op() {
        let (mut ir, op) = module();
        let operand = op.operand_use(&ir, 0);
        ir.rewriter().erase_op(op);
        operand.value(&ir);
    }

    #[test]
    #[should_panic = "belongs to another `Ir`"]
    fn a_foreign_op() {
        let ((_, op), (other, _)) = (module(), module());
        op.name(&other);
    }

    #[test]
    #[should_panic = "belongs to another `Ir`"]
    fn a_foreign_region() {
        let ((ir, op), (other, _)) = (module(), module());
        op.region(&ir, 0).is_empty(&other);
    }

    #[test]
    #[should_panic = "belongs to another `Ir`"]
    fn a_foreign_value_as_an_operand() {
        let ((ir, op), (mut other, user)) = (module(), module());
        other.rewriter().set_operand(user, 0, op.operand(&ir, 0));
    }
}
