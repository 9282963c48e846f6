//! Noise as `docs/noise.md` defines it. It shares its constants and seeds with the fast kernels, and no arithmetic.
//!
//! Space is cut into *cells*, in which the *lattice* of points repeats. A 2D position takes x and y of each vector
//! here, and leaves z at 0.

mod cellular;
mod fractal;
mod lattice;
mod phasor;

pub use cellular::cellular;
pub use fractal::fractal;
pub use phasor::phasor;
