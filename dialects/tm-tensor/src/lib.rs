//! torch-mlir's `tm_tensor` dialect: the scans, sorts, scatters and attention that its linalg output holds.
//!
//! Each op writes into its `outs`, as a linalg op does. On buffers, [`lower_to_loops`] replaces it by `scf` loops.
//!
//! ```
//! use purlin_ir::{Context, Ir};
//!
//! let mut ctx = Context::new();
//! purlin_tm_tensor::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse(
//!     "%row = memref.alloc() : memref<8xi32>
//!      tm_tensor.sort dimension(0) outs(%row : memref<8xi32>) {
//!      ^bb0(%a: i32, %b: i32):
//!        %in_order = arith.cmpi sle, %a, %b : i32
//!        tm_tensor.yield %in_order : i1
//!      }",
//! )?;
//!
//! purlin_tm_tensor::lower_to_loops(&mut ir.rewriter(), module);
//! purlin_ir::verify(&ir, module)?;
//! assert!(module.walk(&ir).all(|op| op.dialect(&ir) != "tm_tensor"));
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```

mod loops;
mod ops;
mod verify;

use std::ops::Range;

pub use loops::lower_to_loops;
pub use ops::*;
use purlin_interfaces::{DestinationStyle, Effect, EffectKind, Effects, MemoryEffects, Mixed, ReifyShape, size_of};
use purlin_ir::pass::{PassDef, from_local_fn};
use purlin_ir::{Context, Ir, Op, Rewriter};

static TO_LOOPS: PassDef = PassDef {
    name: "tm-tensor-to-loops",
    summary: "Lower tm_tensor ops on buffers to scf loops",
    anchor: None,
    options: &[],
    build: |_, _| {
        from_local_fn(|rw, root| {
            lower_to_loops(rw, root);
            Ok(())
        })
    },
};

/// Adds the dialect, its pass, and the dialects that the pass builds, to a context.
pub fn register(ctx: &mut Context) {
    if !ctx.register_dialect("tm_tensor") {
        return;
    }
    purlin_math::register(ctx);
    purlin_memref::register(ctx);
    purlin_scf::register(ctx);
    ctx.register_ops(OPS);
    ctx.attach::<dyn DestinationStyle, Kernel>(&KernelModel);
    ctx.attach::<dyn ReifyShape, Kernel>(&KernelModel);
    ctx.attach::<dyn MemoryEffects, Kernel>(&KernelModel);
    ctx.register_pass(&TO_LOOPS);
}

struct KernelModel;

impl DestinationStyle for KernelModel {
    fn inits(&self, ir: &Ir, op: Op) -> Range<usize> {
        op.operand_range(ir, 1)
    }
}

impl ReifyShape for KernelModel {
    fn reify_dim(&self, rw: &mut Rewriter, op: Op, result: usize, dim: usize) -> Option<Mixed> {
        Some(size_of(rw, Kernel(op).outputs(rw)[result], dim))
    }
}

impl MemoryEffects for KernelModel {
    fn effects(&self, ir: &Ir, op: Op) -> Effects {
        let reads = op.operands(ir).iter().map(|&operand| (EffectKind::Read, operand));
        let writes = Kernel(op).outputs(ir).iter().map(|&output| (EffectKind::Write, output));
        let on_buffers = reads.chain(writes).filter(|(_, value)| value.ty(ir).is_memref(ir));
        on_buffers.map(|(kind, buffer)| Effect::new(kind, buffer)).collect()
    }
}
