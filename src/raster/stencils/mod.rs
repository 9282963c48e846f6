//! The stencils that several operations share. Those that only erosion uses are in `erosion/`.

mod arithmetic;
mod receivers;
mod slump;

pub use arithmetic::{Combine, Constant, Quotient, SortKeys, WholeWeights};
pub use receivers::{RandomReceivers, SteepestReceivers};
pub use slump::Slump;
