//! Checks routing and filling against plain scalar versions, which share no code or algorithm with the passes.

use super::{cpu_passes, grounds, open_gpu};
use crate::constants::OUTLET;
use crate::raster::{Passes, Raster, route};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Ground whose heights are whole numbers, as a fill takes them.
struct Ground {
    columns: usize,
    heights: Vec<u32>,
}

impl Ground {
    /// Rounds a raster's heights to `steps` values. The fewer there are, the more ties.
    fn new(raster: &Raster, steps: f32) -> Self {
        let [least, greatest] = raster.range();
        let round = |height: &f32| 1_000_000 + ((height - least) / (greatest - least) * steps) as u32;
        Self { columns: raster.size[0], heights: raster.values.iter().map(round).collect() }
    }

    fn samples(&self) -> std::ops::Range<usize> {
        0..self.heights.len()
    }

    /// Each neighbour of a sample, with its distance in cells.
    fn neighbours(&self, sample: usize) -> Vec<(usize, f64)> {
        let mut neighbours = Vec::new();
        for row_step in [-1, 0, 1] {
            for column_step in [-1, 0, 1] {
                let column = (sample % self.columns).wrapping_add_signed(column_step);
                let row = (sample / self.columns).wrapping_add_signed(row_step);
                let distance = (column_step as f64).hypot(row_step as f64);
                if distance > 0.0 && column < self.columns && row < self.heights.len() / self.columns {
                    neighbours.push((row * self.columns + column, distance));
                }
            }
        }
        neighbours
    }

    fn is_on_edge(&self, sample: usize) -> bool {
        self.neighbours(sample).len() < 8
    }

    /// Fills the hollows by Priority-Flood (Barnes, Lehman and Mulla, 2014): the water rises from the edges inwards.
    fn filled(&self) -> Vec<u32> {
        let mut levels = vec![None; self.heights.len()];
        let edges = self.samples().filter(|&sample| self.is_on_edge(sample));
        let mut shore: BinaryHeap<_> = edges.map(|sample| (Reverse(self.heights[sample]), sample)).collect();
        while let Some((Reverse(level), sample)) = shore.pop() {
            if levels[sample].is_none() {
                levels[sample] = Some(level);
                for (neighbour, _) in self.neighbours(sample) {
                    shore.push((Reverse(level.max(self.heights[neighbour])), neighbour));
                }
            }
        }
        levels.into_iter().flatten().collect()
    }
}

/// What a back end makes of some ground.
struct Routed {
    receivers: Vec<u32>,
    areas: Vec<f32>,
    filled: Vec<u32>,
    /// The ground, filled and cut so that each sample is at least 1 above its receiver.
    filled_with_tilt: Vec<u32>,
    cut_with_tilt: Vec<u32>,
}

impl Routed {
    fn new<P: Passes>(passes: &P, ground: &Ground) -> Self {
        let size = [ground.columns, ground.heights.len() / ground.columns];
        let upload = |values| passes.upload(Raster { size, values });
        let heights = || upload(bytemuck::cast_slice(&ground.heights).to_vec());
        let tilts = passes.upload(Raster::filled(size, f32::from_bits(1)));
        let download = |field| passes.download([field]).map(|[raster]| raster.values).unwrap();

        let routes = route(passes, &upload(ground.heights.iter().map(|&height| height as f32).collect()));
        Self {
            areas: download(passes.accumulate(&routes, None, 1.0)),
            filled: bytemuck::cast_vec(download(passes.fill(&routes, heights(), None))),
            filled_with_tilt: bytemuck::cast_vec(download(passes.fill(&routes, heights(), Some(&tilts)))),
            cut_with_tilt: bytemuck::cast_vec(download(passes.cut(&routes, heights(), &tilts))),
            receivers: bytemuck::cast_vec(download(P::into_receivers(routes))),
        }
    }

    /// A sample, and all that its water passes on the way to an outlet.
    fn course(&self, sample: usize) -> impl Iterator<Item = usize> {
        let next = |&sample: &usize| (self.receivers[sample] != OUTLET).then_some(self.receivers[sample] as usize);
        std::iter::successors(Some(sample), next).take(self.receivers.len())
    }

    fn check(&self, ground: &Ground) {
        assert!(self.filled == ground.filled(), "the lakes differ from Priority-Flood's");
        self.check_receivers(ground);

        let mut areas = vec![0.0; ground.heights.len()];
        let mut filled = ground.heights.clone();
        let mut cut = ground.heights.clone();
        for spring in ground.samples() {
            assert!(ground.is_on_edge(self.course(spring).last().unwrap()), "sample {spring} does not drain");
            for (steps, sample) in (0..).zip(self.course(spring)) {
                areas[sample] += 1.0;
                filled[spring] = filled[spring].max(ground.heights[sample] + steps);
                cut[sample] = cut[sample].min(ground.heights[spring] - steps);
            }
        }
        assert!(self.areas == areas, "the areas differ");
        assert!(self.filled_with_tilt == filled, "the tilted fills differ");
        assert!(self.cut_with_tilt == cut, "the cuts differ");
    }

    fn check_receivers(&self, ground: &Ground) {
        for sample in ground.samples() {
            assert_eq!(self.receivers[sample] == OUTLET, ground.is_on_edge(sample));
            let Some(receiver) = self.course(sample).nth(1) else { continue };
            let neighbours = ground.neighbours(sample);
            let to_receiver = neighbours.iter().find(|(neighbour, _)| *neighbour == receiver).expect("a neighbour");

            // Only on its way across a hollow, or out of one, may water leave the steepest way.
            let is_by_hollow = neighbours.iter().any(|&(neighbour, _)| self.filled[neighbour] == self.filled[sample]);
            let slope = |&(neighbour, distance): &(usize, f64)| {
                (f64::from(ground.heights[sample]) - f64::from(ground.heights[neighbour])) / distance
            };
            let steepest = neighbours.iter().map(slope).fold(0.0, f64::max);
            assert!(is_by_hollow || slope(to_receiver) >= steepest * 0.999_999, "sample {sample} takes a gentler way");
        }
    }
}

fn test_grounds() -> Vec<Ground> {
    vec![
        // This is large enough for the CPU to cut it into bands, which rivers cross.
        Ground::new(&grounds::hills([300, 500]), 1e6),
        Ground::new(&grounds::hills([90, 61]), 12.0),
        Ground::new(&grounds::white_noise([64, 77]), 1e6),
        Ground::new(&grounds::white_noise([50, 41]), 3.0),
        Ground::new(&grounds::white_noise([3, 40]), 100.0),
    ]
}

#[test]
fn the_cpu_routes_and_fills_as_a_plain_version_does() {
    for ground in test_grounds() {
        Routed::new(&cpu_passes(), &ground).check(&ground);
    }
}

#[test]
fn the_gpu_routes_and_fills_as_a_plain_version_does() {
    let gpu = open_gpu();
    for ground in test_grounds() {
        gpu.with_passes(|passes| Ok(Routed::new(passes, &ground))).unwrap().check(&ground);
    }
}
