//! Models of [`Bufferizable`]: those that follow from other interfaces, and the stock dialects'.

mod arith;
mod bufferization;
mod control;
mod destination;
mod elements;
mod function;
#[cfg(feature = "linalg")]
mod linalg;
#[cfg(feature = "ml-program")]
mod ml_program;
#[cfg(feature = "tensor")]
mod rearranging;
mod scf;
#[cfg(feature = "tensor")]
mod tensor;
#[cfg(feature = "tensor")]
mod tensor_slices;
#[cfg(feature = "vector")]
mod vector;

pub use control::{BranchModel, RegionBranchModel, YieldModel};
pub use destination::DestinationModel;
pub use elements::ELEMENTWISE_MODEL;
pub use function::{CallModel, FunctionModel, ReturnModel};

use purlin_ir::{Context, Op, Result, Rewriter};

use crate::{BufferRoles, Bufferizable, Buffers};

/// The model of an op that only reads its tensor operands, and whose tensor results have buffers of their own.
pub struct Reader(pub fn(&mut Rewriter, &mut Buffers, Op) -> Result);

impl BufferRoles for Reader {}

impl Bufferizable for Reader {
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        self.0(rw, buffers, op)
    }
}

pub(crate) fn register(ctx: &mut Context) {
    arith::register(ctx);
    bufferization::register(ctx);
    scf::register(ctx);
    ctx.attach_to::<dyn Bufferizable>(
        &[purlin_cf::Br::DEF, purlin_cf::CondBr::DEF, purlin_cf::Switch::DEF],
        &BranchModel,
    );
    #[cfg(feature = "func")]
    {
        purlin_func::register(ctx);
        ctx.attach::<dyn Bufferizable, purlin_func::Func>(&FunctionModel);
        ctx.attach::<dyn Bufferizable, purlin_func::Return>(&ReturnModel);
        ctx.attach::<dyn Bufferizable, purlin_func::Call>(&CallModel);
    }
    #[cfg(feature = "affine")]
    {
        purlin_affine::register(ctx);
        ctx.attach_to::<dyn Bufferizable>(&[purlin_affine::For::DEF, purlin_affine::If::DEF], &RegionBranchModel);
        ctx.attach::<dyn Bufferizable, purlin_affine::Yield>(&YieldModel);
    }
    #[cfg(feature = "linalg")]
    linalg::register(ctx);
    #[cfg(feature = "tensor")]
    tensor::register(ctx);
    #[cfg(feature = "vector")]
    vector::register(ctx);
    #[cfg(feature = "ml-program")]
    ml_program::register(ctx);
    #[cfg(feature = "tm-tensor")]
    {
        use purlin_tm_tensor::Kernel;
        purlin_tm_tensor::register(ctx);
        ctx.attach::<dyn Bufferizable, Kernel>(&DestinationModel {
            reads: |ir, operand| Kernel(operand.user(ir)).reads(ir, operand.position(ir)),
            elementwise: |_, _| false,
        });
    }
    elements::register(ctx);
}
