//! The stock analyses of memory.

mod accesses;
mod alias;
mod dependence;
mod view_flow;

pub use accesses::{Accesses, LastWrite, NextAccess};
pub use alias::{Alias, Aliases, ModRef};
pub use dependence::{Dependence, dependence_graph};
pub use view_flow::ViewFlow;
