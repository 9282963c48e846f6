//! No operation refuses awkward ground, and each keeps its promises there.

use super::{CELL, EROSION, OPERATIONS, grounds, job, run_on_cpu};
use crate::raster::{ErosionSettings, Job, Operation, Pin, Raster};

const SIZE: [usize; 2] = [70, 53];

fn hills_and_awkward_grounds() -> impl Iterator<Item = (&'static str, Raster)> {
    let thin = [[2, 2], [3, 200], [200, 2]].map(|size| ("thin", grounds::hills(size)));
    grounds::awkward(SIZE).into_iter().chain(thin).chain([("hills", grounds::hills(SIZE))])
}

/// The depth of the deepest hollow.
fn deepest_hollow(ground: &Raster) -> f32 {
    let levels = &run_on_cpu(job(Operation::Lakes { min_depth: 0.0 }, ground.clone()))[0];
    levels.values.iter().zip(&ground.values).map(|(level, height)| level - height).fold(0.0, f32::max)
}

#[test]
fn every_output_is_finite() {
    for (name, ground) in hills_and_awkward_grounds() {
        for operation in OPERATIONS {
            for output in run_on_cpu(job(operation, ground.clone())) {
                assert!(output.values.iter().all(|value| value.is_finite()), "{operation:?} on {name} ground");
            }
        }
    }
}

#[test]
fn eroded_ground_drains_everywhere() {
    for (name, ground) in hills_and_awkward_grounds() {
        for strength in [0.5, 1.0, 4.0] {
            let settings = ErosionSettings { strength, valley_size: Some(32.0 * CELL), ..EROSION };
            let eroded = &run_on_cpu(job(Operation::Erode(settings), ground.clone()))[0];
            assert_eq!(deepest_hollow(eroded), 0.0, "{name} ground at a strength of {strength}");
        }
    }
}

#[test]
fn erosion_stays_near_the_input_s_range_at_the_extremes_of_its_settings() {
    let extremes = [
        ErosionSettings { strength: 4.0, sediment: 4.0, talus_angle: 89.0, ..EROSION },
        ErosionSettings { strength: 1e-9, sediment: 0.0, talus_angle: 1.0, ..EROSION },
        ErosionSettings { valley_size: Some(1e9), sea_level: Some(-1e30), ..EROSION },
        ErosionSettings { valley_size: Some(1e-3), sea_level: Some(1e30), ..EROSION },
    ];
    for (name, ground) in hills_and_awkward_grounds() {
        let [least, greatest] = ground.range().map(f64::from);
        // To drain a plane, each of 32 steps cuts a river one float deeper for each sample that it passes.
        let floats_cut = 32 * (SIZE[0] + SIZE[1]);
        let tilt = (floats_cut as f64 * f64::from(f32::EPSILON) * greatest.abs()).max(1e-3);
        // Valleys are as steep as their input, so these two get valleys that are deeper than their bumps are high.
        let is_steep_at_every_sample = matches!(name, "checkers" | "white noise");
        let share_of_relief = if is_steep_at_every_sample { 1.5 } else { 0.5 };
        let margin = share_of_relief * (greatest - least) + tilt;
        for settings in extremes {
            for rain in [0.0, 1.0, 1e30] {
                let job = Job { rain: Pin::Uniform(rain), ..job(Operation::Erode(settings), ground.clone()) };
                let [lowest, highest] = run_on_cpu(job)[0].range().map(f64::from);
                let is_near = least - margin <= lowest && highest <= greatest + margin;
                assert!(is_near, "{name} ground goes from {lowest} to {highest}, with rain {rain} and {settings:?}");
            }
        }
    }
}

#[test]
fn less_rain_wears_less() {
    let wear_with = |rain| {
        let job = Job { rain: Pin::Uniform(rain), ..job(Operation::Erode(EROSION), grounds::hills([200, 150])) };
        run_on_cpu(job)[1].values.iter().sum::<f32>()
    };
    let wears = [0.1, 0.3, 1.0, 4.0].map(wear_with);
    assert!(wears.is_sorted(), "{wears:?}");

    // Dry ground has no rivers to fill its hollows, so the cuts that drain them wear it somewhat.
    assert!(wear_with(0.0) < wear_with(1.0) / 3.0);
}

#[test]
fn a_slump_keeps_the_volume_and_leaves_no_steep_slope() {
    let angle = 30.0;
    let size = [257, 200];
    let is_in_middle = |column: usize, row: usize| column.abs_diff(128).max(row.abs_diff(100)) < 12;
    let tower = Raster::from_fn(size, |column, row| if is_in_middle(column, row) { 2000.0 } else { 0.0 });
    let pit = Raster::from_fn(size, |column, row| if is_in_middle(column, row) { 0.0 } else { 500.0 });
    let cliff = Raster::from_fn(size, |column, row| if 3 * column + row > 450 { 400.0 } else { 0.0 });

    for (name, ground) in [("tower", tower), ("pit", pit), ("cliff", cliff)] {
        let settled = &run_on_cpu(job(Operation::Slump { angle }, ground.clone()))[0];
        let volume = |ground: &Raster| ground.values.iter().map(|&height| f64::from(height)).sum::<f64>();
        assert!((volume(settled) / volume(&ground) - 1.0).abs() < 1e-5, "the {name} changes its volume");

        let rises_across =
            Raster::from_fn(size, |column, row| (settled.at(column + 1, row) - settled.at(column, row)).abs());
        let steepest = (f64::from(rises_across.range()[1]) / CELL).atan().to_degrees();
        assert!(angle < steepest && steepest < angle + 5.0, "the {name} settles at {steepest}°");
    }
}

#[test]
fn a_slump_leaves_gentle_ground_as_it_is() {
    let hills = grounds::hills(SIZE);
    assert_eq!(run_on_cpu(job(Operation::Slump { angle: 60.0 }, hills.clone())), [hills]);
}
