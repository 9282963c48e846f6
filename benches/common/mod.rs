//! What the benchmarks share.

use std::time::Instant;

/// The best of several runs, in milliseconds.
pub fn best<T>(runs: usize, mut job: impl FnMut() -> T) -> f64 {
    let mut best = f64::MAX;
    for _ in 0..runs {
        let started = Instant::now();
        // The result is dropped after the clock has stopped.
        let _result = std::hint::black_box(job());
        best = best.min(started.elapsed().as_secs_f64() * 1e3);
    }
    best
}

/// One of the graphs in `benches/graphs`. Each is a template's terrain without colours or objects, and is fixed.
pub fn example_text(name: &str) -> &'static str {
    match name {
        "alpine" => include_str!("../graphs/alpine.toml"),
        "hills" => include_str!("../graphs/hills.toml"),
        "overhangs" => include_str!("../graphs/overhangs.toml"),
        _ => panic!("there is no graph `{name}` for benchmarks"),
    }
}

pub fn headline_box() -> landform::Region {
    landform::Region::new([-256.0, -128.0, -256.0], [256.0, 128.0, 256.0])
}
