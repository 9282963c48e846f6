//! Checks that a client's GPU and a server's CPU agree about the ground, to the bit, 10,000 km from the origin.

use landform::{Comparison, Graph, Options, Region, glam::DVec3};
use std::process::ExitCode;

fn main() -> landform::Result<ExitCode> {
    let graph = Graph::parse(include_str!("graphs/overhangs.toml"))?;
    let center = DVec3::new(1e7, 0.0, 0.0);
    let region = Region::new(center - 32.0, center + 32.0);
    let report = Comparison::new(region).run(&graph, Options::default().exact(true))?;
    println!("{report}");
    Ok(if report.ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
