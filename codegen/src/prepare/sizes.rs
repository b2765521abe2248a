//! Refuses types that are too large for native code, before any work is spent on them.

use purlin_ir::{DYNAMIC, Ir, Limit, Op, Result, Type, Value};

/// The lanes of a vector, in all its rows, whose ops native code writes out. Past it, an error.
const UNROLLED_LANES: Limit = Limit::new("native-unrolled-lanes", 1 << 16);

/// Each value that an op in `root` defines, with that op.
fn values(ir: &Ir, root: Op) -> impl Iterator<Item = (Op, Value)> {
    root.walk(ir).flat_map(move |op| {
        let arguments = op.blocks(ir).flat_map(move |block| block.arguments(ir));
        op.results(ir).iter().chain(arguments).map(move |&value| (op, value))
    })
}

pub(super) fn check(ir: &Ir, root: Op) -> Result {
    match values(ir, root).find(|(_, value)| is_too_large(ir, value.ty(ir))) {
        Some((op, value)) => {
            Err(op.error(ir, format!("has a {}, which is too large for native code", value.ty(ir).display(ir))))
        }
        None => Ok(()),
    }
}

/// The static sizes of a buffer are multiplied while compiling, even beside one that is open or 0.
fn is_too_large(ir: &Ir, ty: Type) -> bool {
    let Some(shape) = ty.ranked_shape(ir) else { return false };
    let mut sizes = shape.iter().filter(|&&size| size != DYNAMIC && size != 0);
    let count = sizes.try_fold(1i64, |count, &size| count.checked_mul(size));
    count.is_none_or(|count| ty.is_vector(ir) && !UNROLLED_LANES.allows(count as usize))
}
