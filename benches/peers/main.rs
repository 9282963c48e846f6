//! Races landform against the same terrain written by hand on quick-noise and fast-surface-nets, on one thread.
//!
//! quick-noise picks its instruction set when it is compiled, so run
//! `RUSTFLAGS="-C target-cpu=native" cargo bench -p landform-peers`.
//! The two sides' noises differ, so worlds are compared by triangles a second.

#[cfg(target_arch = "x86_64")]
#[path = "../common/mod.rs"]
mod common;
#[cfg(target_arch = "x86_64")]
mod race;

fn main() {
    #[cfg(target_arch = "x86_64")]
    race::run();
    #[cfg(not(target_arch = "x86_64"))]
    println!("quick-noise builds only for x86-64");
}
