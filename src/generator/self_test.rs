//! Checks that an adapter gives the CPU's bits before exact work is trusted to it.

use super::engine::Engine;
use crate::error::{Error, Result};
use crate::graph::Graph;
use glam::DVec3;

/// Sums that a driver might reorder, products that it might fuse, and everything that exact mode builds itself.
const GRAPH: &str = r#"
[nodes]
sums = "[(x + y) - x, x * y + z, x * y * z, x - floor(x)]"
built = "[x / y, sqrt(z), sin(x), simplex(p, size = 3)]"
"#;
const POINTS: i32 = 2048;

pub fn check(gpu: &dyn Engine, cpu: &dyn Engine) -> Result<()> {
    let graph = Graph::parse(GRAPH)?;
    let roots = [graph.node("sums")?, graph.node("built")?].concat();
    // Half have ordinary sizes, and half lie near underflow and overflow.
    let coordinate = |n: i32| {
        libm::scalbn(libm::sin(n.into()), if n < 3 * POINTS / 2 { n * 7 % 23 - 11 } else { n * 37 % 251 - 125 })
    };
    let points: Vec<DVec3> = (0..POINTS).map(|n| DVec3::from([0, 1, 2].map(|axis| coordinate(3 * n + axis)))).collect();
    let (got, wanted) = (gpu.sample(&graph, &roots, &points)?, cpu.sample(&graph, &roots, &points)?);
    match got.iter().zip(&wanted).find(|(got, wanted)| got.to_bits() != wanted.to_bits()) {
        Some((got, wanted)) => {
            Err(Error::Unsupported(format!("it failed exact mode's self-test, with {got:e} for {wanted:e}")))
        }
        None => Ok(()),
    }
}
