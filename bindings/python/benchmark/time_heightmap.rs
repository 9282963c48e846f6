//! The Rust side of `heightmap.py`. For each line of input, it makes one heightmap and prints the seconds that it took.

use landform::{Backend, Generator, Graph, MapGrid, Options};
use std::error::Error;
use std::time::Instant;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, graph, side] = &arguments[..] else { return Err("usage: time_heightmap GRAPH SIDE".into()) };
    let side = side.parse()?;
    let terrain = Generator::new(&Graph::load(graph)?, Options::default().backend(Backend::Cpu))?;

    for _ in std::io::stdin().lines() {
        let started = Instant::now();
        let map = terrain.heightmap(MapGrid::new(side, side))?;
        let seconds = started.elapsed().as_secs_f64();
        drop(map);
        println!("{seconds}");
    }
    Ok(())
}
