//! Shrinks a buffer of which each iteration of a fused loop uses only its own part.
//!
//! ```mlir
//! %m = memref.alloc() : memref<1024xf32>      // Becomes memref<1xf32>.
//! affine.for %i = 0 to 1024 {
//!   affine.store %x, %m[%i]
//!   %y = affine.load %m[%i]
//! }
//! ```

use purlin_affine::{Access, For};
use purlin_interfaces::require;
use purlin_ir::affine::AffineExpr;
use purlin_ir::{Attr, Ir, Op, Rewriter, Shape, Type, Value};
use purlin_memref::{Allocation, Dealloc};
use rustc_hash::FxHashSet;

use super::FusionOptions;
use crate::dependence::Expansions;

pub(super) fn shrink_buffers(rw: &mut Rewriter, root: Op, fused: &FxHashSet<Value>, options: FusionOptions) {
    let allocations = root.walk(rw).filter(|op| op.is::<Allocation>(rw) && fused.contains(&op.result(rw, 0)));
    for allocation in allocations.collect::<Vec<_>>() {
        shrink(rw, allocation, options);
    }
}

fn shrink(rw: &mut Rewriter, allocation: Op, options: FusionOptions) -> Option<()> {
    let buffer = allocation.result(rw, 0);
    let ty = buffer.ty(rw);
    require(ty.has_static_shape(rw) && ty.layout(rw).is_none())?;
    let users = buffer.users(rw).filter(|user| !user.is::<Dealloc>(rw));
    let accesses: Vec<Access> = users.map(|user| Access::touching(rw, user)).collect::<Option<_>>()?;
    require(accesses.iter().all(|access| access.vector_shape(rw).is_empty() && access.stored(rw) != Some(buffer)))?;
    let private = private_dims(rw, allocation, &accesses)?;
    for access in accesses {
        let old = access.subscripts(rw);
        let subscript = |(dim, own): (usize, &AffineExpr)| if private.contains(&dim) { 0.into() } else { own.clone() };
        let new = old.with_results(old.map.results().iter().enumerate().map(subscript));
        access.set_subscripts(rw, &new.canonical(rw, &mut Default::default()));
    }
    let sizes = ty.shape(rw).iter().enumerate().map(|(dim, &size)| if private.contains(&dim) { 1 } else { size });
    let small = ty.with_shape(rw, &sizes.collect::<Shape>());
    let fits = small.byte_size(rw).is_some_and(|bytes| bytes <= options.local_buf_threshold.saturating_mul(1024));
    let fast =
        options.fast_mem_space.filter(|&space| fits && space > 0).map(|space| Attr::int(rw, Type::I64, space.into()));
    rw.set_type(buffer, Type::memref(rw, small.shape(rw), ty.element(rw), None, fast.or(ty.memory_space(rw))));
    rw.count("buffers shrunk", 1);
    Some(())
}

/// The dimensions that all accesses index by the variable of a loop around them all. The loops are taken from the
/// allocation inwards up to the first that has no such dimension, since that one may carry contents.
fn private_dims(ir: &Ir, allocation: Op, accesses: &[Access]) -> Option<Vec<usize>> {
    let mut expansions = Expansions::default();
    let places: Vec<_> = accesses.iter().map(|&access| expansions.place(ir, access)).collect();
    let home = allocation.parent_op(ir);
    let mut around: Vec<Op> = accesses.first()?.0.ancestors(ir).skip(1).take_while(|&op| Some(op) != home).collect();
    require(around.last()?.parent_block(ir) == allocation.parent_block(ir))?;
    let mut private = Vec::new();
    while let Some(op) = around.pop().and_then(|op| op.cast::<For>(ir)) {
        let is_counter = |&dim: &usize| {
            let (varying, offset) = (&places[0].varying[dim], places[0].offsets[dim]);
            varying.as_symbol().is_some_and(|symbol| expansions.value(symbol) == op.induction_variable(ir))
                && places.iter().all(|place| place.varying[dim] == *varying && place.offsets[dim] == offset)
        };
        match (0..places[0].varying.len()).find(is_counter) {
            Some(dim) => private.push(dim),
            None if op.trip_count(ir) == Some(1) => {}
            None => break,
        }
    }
    (!private.is_empty()).then_some(private)
}
