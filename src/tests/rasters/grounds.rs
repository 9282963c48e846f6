//! Ground for the tests to work on.

use crate::raster::{Raster, Size};

/// Rolling hills, with a little roughness that makes many small hollows.
pub fn hills(size: Size) -> Raster {
    let roughness = white_noise(size);
    Raster::from_fn(size, |column, row| {
        let [x, z] = [column as f32, row as f32];
        let broad = libm::sinf(0.09 * x + libm::sinf(0.05 * z)) * libm::cosf(0.07 * z);
        let narrow = libm::sinf(0.31 * x - 0.2 * z) * libm::sinf(0.23 * z + 0.1 * x);
        60.0 * broad + 9.0 * narrow + 2.0 * roughness.at(column, row)
    })
}

/// Independent values from 0 to 1.
pub fn white_noise(size: Size) -> Raster {
    let mut rng = fastrand::Rng::with_seed(3);
    Raster { size, values: (0..size[0] * size[1]).map(|_| rng.f32()).collect() }
}

/// Named grounds that tend to break a simulation: ties, no slope, sheer slopes, and the extremes of f32.
pub fn awkward(size: Size) -> Vec<(&'static str, Raster)> {
    let from_hills = |change: fn(f32) -> f32| {
        let mut ground = hills(size);
        ground.update(change);
        ground
    };
    let from_middle = |column: usize, row: usize| column.abs_diff(size[0] / 2).max(row.abs_diff(size[1] / 2)) as f32;
    vec![
        ("zero", Raster::filled(size, 0.0)),
        ("plane", Raster::filled(size, 100.0)),
        ("ramp", Raster::from_fn(size, |column, _| column as f32)),
        ("cliff", Raster::from_fn(size, |column, row| if column > row { 3000.0 } else { 0.0 })),
        ("bowl", Raster::from_fn(size, from_middle)),
        ("checkers", Raster::from_fn(size, |column, row| ((column + row) % 2) as f32)),
        ("white noise", white_noise(size)),
        ("terraces", from_hills(|height| (height / 10.0).floor())),
        ("far up", from_hills(|height| height + 1e8)),
        ("huge", from_hills(|height| height * 4e36)),
        ("tiny", from_hills(|height| height * 1e-18)),
    ]
}
