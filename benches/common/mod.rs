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

pub fn example_text(name: &str) -> &'static str {
    landform::Template::named(name).unwrap().text()
}

pub fn headline_box() -> landform::Region {
    landform::Region::new([-256.0, -128.0, -256.0], [256.0, 128.0, 256.0])
}
