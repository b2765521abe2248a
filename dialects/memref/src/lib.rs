//! The `memref` dialect: buffers, accesses to them, and views of them.
//!
//! ```
//! use purlin_ir::{Context, Ir};
//! use purlin_interfaces::{MixedList, Slice};
//! use purlin_memref::{Alloc, SubView};
//!
//! let mut ctx = Context::new();
//! purlin_memref::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse("%grid = memref.alloc() : memref<8x16xf32>")?;
//!
//! let grid: Alloc = module.walk(&ir).find_map(|op| op.cast(&ir)).unwrap();
//! let rw = &mut ir.rewriter();
//! rw.after(grid.op());
//! let [offsets, sizes] = [[2, 4], [3, 5]].map(|list| MixedList::from_iter(list.map(Into::into)));
//! let window = SubView::of(rw, grid.op().result(rw, 0), &Slice::dense(offsets, sizes));
//!
//! // The builder works out the view's layout.
//! assert_eq!(window.0.result(rw, 0).ty(rw).display(rw).to_string(), "memref<3x5xf32, strided<[16, 1], offset: 36>>");
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```

mod atomic;
mod bounds;
mod builders;
mod dma;
mod fold;
mod models;
mod ops;
mod patterns;
mod slots;
mod syntax;
pub mod types;
mod verify;
mod view_patterns;

pub use atomic::{AtomicRmwKind, combiner, kind_of_combiner};
pub use builders::{RESHAPES, given_size, uncast};
pub use dma::DmaParts;
pub use fold::constant_contents;
pub use ops::*;
pub use patterns::absorb_memref_casts;
use purlin_ir::Context;

/// Adds the dialect, and those that it builds on, to a context.
pub fn register(ctx: &mut Context) {
    if !ctx.register_dialect("memref") {
        return;
    }
    purlin_arith::register(ctx);
    ctx.register_ops(OPS);
    bounds::register(ctx);
    models::register(ctx);
    slots::register(ctx);
    fold::register(ctx);
    patterns::register(ctx);
    view_patterns::register(ctx);
}
