//! The analysis on ops of its own, with no dialect.

use purlin_in_place::{Analysis, BufferRoles, OperandRole, Options, Summaries};
use purlin_ir::constraint::TENSOR;
use purlin_ir::{Context, Ir, Use};

purlin_ir::ops! {
    /// Makes a tensor.
    op New "toy.new" () -> (tensor: TENSOR) {}
    /// Changes the elements at odd positions.
    op WriteOdd "toy.write_odd" (tensor: TENSOR) -> (updated: TENSOR) {}
    /// Reads the elements at even positions.
    op ReadEven "toy.read_even" (tensor: TENSOR) {}
    /// Reads all elements.
    op ReadAll "toy.read_all" (tensor: TENSOR) {}
}

struct Roles;

impl BufferRoles for Roles {
    fn operand_role(&self, ir: &Ir, _: &Summaries, operand: Use) -> OperandRole {
        match operand.user(ir).cast::<WriteOdd>(ir) {
            Some(write) => OperandRole::destination(write.updated(ir), true),
            None => OperandRole::read(),
        }
    }

    fn is_no_conflict(&self, ir: &Ir, read: Use, write: Use) -> bool {
        read.user(ir).is::<ReadEven>(ir) && write.user(ir).is::<WriteOdd>(ir)
    }
}

/// The copies that it takes if `reader` needs a tensor after it has been written.
fn copies_before(reader: &str) -> usize {
    let mut ctx = Context::new();
    ctx.register_dialect("toy");
    ctx.register_ops(OPS);
    ctx.attach_to::<dyn BufferRoles>(OPS, &Roles);
    let mut ir = Ir::new(ctx);
    let text = format!(
        r#"%old = "toy.new"() : () -> tensor<4xf32>
           %new = "toy.write_odd"(%old) : (tensor<4xf32>) -> tensor<4xf32>
           "{reader}"(%old) : (tensor<4xf32>) -> ()
           "toy.read_all"(%new) : (tensor<4xf32>) -> ()"#
    );
    let module = ir.parse(&text).unwrap();
    Analysis::new(&ir, module, &Options::default()).unwrap().out_of_place().filter(|it| it.needs_copy).count()
}

#[test]
fn a_later_read_of_the_old_value_forces_a_copy() {
    assert_eq!(copies_before("toy.read_all"), 1);
}

#[test]
fn a_model_can_excuse_a_read_that_the_write_does_not_touch() {
    assert_eq!(copies_before("toy.read_even"), 0);
}
