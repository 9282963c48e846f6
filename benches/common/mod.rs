//! What the benchmarks share.

use std::time::Instant;

/// The best of several runs, in milliseconds.
pub fn best<T>(runs: usize, mut job: impl FnMut() -> T) -> f64 {
    let mut time = |_| {
        let (started, _made) = (Instant::now(), std::hint::black_box(job()));
        started.elapsed().as_secs_f64() * 1e3
    };
    (0..runs).map(&mut time).fold(f64::MAX, f64::min)
}

pub fn example_text(name: &str) -> &'static str {
    landform::Template::named(name).unwrap().text()
}

pub fn headline_box() -> landform::Region {
    landform::Region::new([-256.0, -128.0, -256.0], [256.0, 128.0, 256.0])
}
