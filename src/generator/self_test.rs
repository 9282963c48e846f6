//! Checks that an adapter gives the CPU's bits, before it is trusted with exact mode.
//!
//! WGSL lets a driver reorder sums, fuse products and flush tiny numbers. Exact mode's shaders are written to leave it
//! no such chance, and this test catches a driver that finds one anyway.

use super::backend::BackendImpl;
use super::cpu_backend::CpuBackend;
use super::gpu_backend::GpuBackend;
use super::map_nodes::MapStore;
use super::options::Options;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::graph::Graph;
use crate::stats::Meter;
use glam::DVec3;
use std::sync::Arc;

/// `sums` tempts a driver to reorder and to fuse. `built` has the operations that exact mode builds from simpler ones.
const GRAPH: &str = r#"
[nodes]
sums = "[(x + y) - x, x * y + z, x * y * z, x - floor(x)]"
built = "[x / y, sqrt(z), sin(x), simplex(p, size = 3)]"
"#;
const POINTS: i32 = 2048;

/// Tests a device that was opened for the default mode.
pub fn check_device(gpu: &Gpu) -> Result<()> {
    let options = Options::default();
    let maps = Arc::new(MapStore::new(&options, Meter::default()));
    let cpu = Arc::new(CpuBackend::new(&options, true, maps, Meter::default()));
    check(&GpuBackend::new(gpu.in_exact_mode(), cpu.clone()), &*cpu)
}

pub fn check(gpu: &dyn BackendImpl, cpu: &dyn BackendImpl) -> Result<()> {
    let graph = Graph::parse(GRAPH)?;
    let roots = [graph.node("sums")?, graph.node("built")?].concat();
    let points: Vec<DVec3> = (0..POINTS).map(test_point).collect();
    let on_gpu = gpu.sample(&graph, &roots, &points)?;
    let on_cpu = cpu.sample(&graph, &roots, &points)?;
    for (got, wanted) in on_gpu.into_iter().zip(on_cpu) {
        if got.to_bits() != wanted.to_bits() {
            return Err(Error::Unsupported(format!("it failed exact mode's self-test, with {got:e} for {wanted:e}")));
        }
    }
    Ok(())
}

/// The first half of the points have ordinary magnitudes. The rest spread out to the edges of underflow and overflow.
fn test_point(index: i32) -> DVec3 {
    let coordinate = |n: i32| {
        let exponent = if index < POINTS / 2 { n * 7 % 23 - 11 } else { n * 37 % 251 - 125 };
        libm::scalbn(libm::sin(n.into()), exponent)
    };
    DVec3::new(coordinate(3 * index), coordinate(3 * index + 1), coordinate(3 * index + 2))
}
