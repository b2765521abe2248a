//! The stock analyses of memory.

mod accesses;
mod alias;
mod dependence;
mod origin;
mod view_flow;

pub use accesses::{Accesses, LastWrite, NextAccess};
pub use alias::{Alias, Aliases, ModRef};
pub use dependence::{Dependence, dependence_graph};
pub use origin::{Origin, Origins, is_allocation, view_root};
pub use view_flow::{Link, ViewFlow, may_point, pointers};
