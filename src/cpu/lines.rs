//! Finds where upright lines cross a density's surface. Scattered objects stand at such *crossings*.
//!
//! There is one line in each cell of a grid on x and z, at any place within the cell. A line is sampled at whole
//! multiples of a *step*. A *tile* is 4 by 4 lines, which fill a packet, and a *segment* is 15 steps of a tile.
//!
//! 1. Interval subdivision rules out the segments that lie far from the surface. So time follows area, not volume.
//! 2. The others are sampled. Those at one height share their y stage, so noise runs along scanlines.
//! 3. Each step whose ends differ in sign is narrowed by bisection.
//!
//! A crossing depends only on its own line, and never on which other lines were searched.

use super::gather::{BATCH_SIZE, PacketIndices};
use super::inputs::{End, X, Y, Z};
use super::instance::PlanInstance;
use super::interpreter::Interpreter;
use crate::grid::{Aabb, Occupancy};
use crate::plan::Stage;
use crate::simd::{PACKET_LANES, to_double_float};
use glam::{DVec2, DVec3, I64Vec2, I64Vec3, Vec3Swizzles};
use std::array::from_fn;

const TILE_SIDE: i64 = 4;
const SAMPLES_PER_SEGMENT: usize = 16;
const STEPS_PER_SEGMENT: i64 = SAMPLES_PER_SEGMENT as i64 - 1;
/// The most segments in one search.
const MAX_SEGMENTS: usize = 1 << 20;
/// Bisection goes on until the surface is known to lie within this many metres.
const TOLERANCE: f64 = 1.0 / 64.0;

/// Some upright lines, and how they are sampled.
pub struct LineGrid<'a> {
    /// The side of a cell, in metres.
    pub cell_size: f64,
    /// The metres between the samples of a line.
    pub step: f64,
    /// The x and z of a cell's line.
    pub line_in: &'a dyn Fn(I64Vec2) -> DVec2,
    /// Whether crossings with the ground above them count too.
    pub finds_ceilings: bool,
}

pub struct Crossing {
    pub cell: I64Vec2,
    /// The index of the sample below it.
    pub step: i64,
    pub position: DVec3,
}

/// The search would have to sample more than its limit allows.
#[derive(Clone, Copy)]
pub struct TooManySamples;

/// A crossing that is known to lie between two heights.
struct Bracket {
    crossing: Crossing,
    heights: [f64; 2],
    densities: [f32; 2],
}

/// The interpreters with which one thread searches one density.
pub struct LineSearch {
    values: Interpreter,
    bounds: Interpreter,
}

impl LineSearch {
    pub fn new(values: &PlanInstance, box_bounds: &PlanInstance) -> Self {
        Self { values: Interpreter::for_scattered(values), bounds: Interpreter::for_scattered(box_bounds) }
    }

    /// All crossings within a box, and some beyond it, in no set order.
    pub fn crossings(&mut self, grid: &LineGrid, aabb: Aabb) -> Result<Vec<Crossing>, TooManySamples> {
        let mut segments = self.segments_near_surface(grid, aabb)?;
        segments.sort_unstable_by_key(|segment| [segment.y, segment.z, segment.x]);

        let mut brackets = Vec::new();
        for at_one_height in segments.chunk_by(|a, b| a.y == b.y) {
            self.set_heights(grid, at_one_height[0].y);
            for segments in at_one_height.chunks(BATCH_SIZE) {
                self.sample_segments(grid, segments, &mut brackets);
            }
        }
        for brackets in brackets.chunks_mut(Interpreter::BATCH_LANES) {
            self.bisect(brackets, grid.step);
        }
        Ok(brackets.into_iter().map(Bracket::interpolate).collect())
    }

    /// The indices of the segments that meet a box, and that bounds cannot rule out.
    fn segments_near_surface(&mut self, grid: &LineGrid, aabb: Aabb) -> Result<Vec<I64Vec3>, TooManySamples> {
        let tile_metres = TILE_SIDE as f64 * grid.cell_size;
        let size = DVec3::new(tile_metres, STEPS_PER_SEGMENT as f64 * grid.step, tile_metres);
        // Rounding may put a line a hair outside its cell.
        let margin = grid.cell_size / 64.0;
        let in_metres =
            |&[first, end]: &[I64Vec3; 2]| [first.as_dvec3() * size - margin, end.as_dvec3() * size + margin];

        let mut segments = Vec::new();
        let mut pending = vec![[(aabb.min / size).floor().as_i64vec3(), (aabb.max / size).floor().as_i64vec3() + 1]];
        while !pending.is_empty() {
            let boxes = pending.split_off(pending.len().saturating_sub(Interpreter::BATCH_LANES));
            let intervals = self.bounds.eval_intervals(boxes.iter().map(in_metres));
            for ([first, end], [min, max]) in boxes.into_iter().zip(intervals) {
                if Occupancy::of_interval(min, max) != Occupancy::Unknown {
                    continue;
                }
                if end - first == I64Vec3::ONE {
                    segments.push(first);
                    continue;
                }
                // Halve the side that is longest, beyond the one segment that cannot be split.
                let axis = ((end - first - 1).as_dvec3() * size).max_position();
                let middle = first[axis].midpoint(end[axis]);
                let mut halves = [[first, end]; 2];
                halves[0][1][axis] = middle;
                halves[1][0][axis] = middle;
                pending.extend(halves);
            }
            if segments.len() > MAX_SEGMENTS {
                return Err(TooManySamples);
            }
        }
        Ok(segments)
    }

    /// Runs the y stage for the samples of the segments at one height.
    fn set_heights(&mut self, grid: &LineGrid, segment_y: i64) {
        for sample in 0..SAMPLES_PER_SEGMENT {
            let y = (segment_y * STEPS_PER_SEGMENT + sample as i64) as f64 * grid.step;
            self.values.set_coordinates(Y, End::POINT, sample, [to_double_float(y); PACKET_LANES]);
        }
        self.values.run_for_packets(Stage::Y, SAMPLES_PER_SEGMENT);
    }

    /// Samples up to a batch of segments whose heights have been set, and adds a bracket for each crossing.
    fn sample_segments(&mut self, grid: &LineGrid, segments: &[I64Vec3], brackets: &mut Vec<Bracket>) {
        let cell_of = |segment: I64Vec3, lane: usize| {
            segment.xz() * TILE_SIDE + I64Vec2::new(lane as i64 % TILE_SIDE, lane as i64 / TILE_SIDE)
        };
        let tiles: Vec<[DVec2; PACKET_LANES]> =
            segments.iter().map(|&segment| from_fn(|lane| (grid.line_in)(cell_of(segment, lane)))).collect();
        self.enter_columns(&tiles);

        const SEGMENTS_PER_BATCH: usize = BATCH_SIZE / SAMPLES_PER_SEGMENT;
        const NEXT_SAMPLE: PacketIndices = PacketIndices { x: 0, y: 1, z: 0, column: 0 };
        for first_tile in (0..tiles.len()).step_by(SEGMENTS_PER_BATCH) {
            let batch = first_tile..tiles.len().min(first_tile + SEGMENTS_PER_BATCH);
            self.values.batch.clear(Some(Stage::Y));
            for tile in batch.clone() {
                let lowest = PacketIndices { y: 0, ..PacketIndices::splat(tile) };
                self.values.batch.push_sequence(lowest, NEXT_SAMPLE, SAMPLES_PER_SEGMENT);
            }
            self.values.run(Stage::Sample);

            for tile in batch {
                let first_entry = (tile - first_tile) * SAMPLES_PER_SEGMENT;
                let densities: [_; SAMPLES_PER_SEGMENT] =
                    from_fn(|sample| self.values.output(0, first_entry + sample).0);
                for (lane, sample) in crossed_steps(&densities, grid.finds_ceilings) {
                    let step = segments[tile].y * STEPS_PER_SEGMENT + sample as i64;
                    let line = tiles[tile][lane];
                    let position = DVec3::new(line.x, 0.0, line.y);
                    brackets.push(Bracket {
                        crossing: Crossing { cell: cell_of(segments[tile], lane), step, position },
                        heights: [step, step + 1].map(|step| step as f64 * grid.step),
                        densities: [sample, sample + 1].map(|sample| densities[sample][lane]),
                    });
                }
            }
        }
    }

    /// Runs the stages that do not read y, for up to a batch of packets of lines.
    fn enter_columns(&mut self, packets: &[[DVec2; PACKET_LANES]]) {
        for (packet, lines) in packets.iter().enumerate() {
            self.values.set_coordinates(X, End::POINT, packet, lines.map(|line| to_double_float(line.x)));
            self.values.set_coordinates(Z, End::POINT, packet, lines.map(|line| to_double_float(line.y)));
        }
        for stage in [Stage::X, Stage::Z, Stage::Column] {
            self.values.run_for_packets(stage, packets.len());
        }
    }

    /// Halves up to a batch of brackets, which start out `step` metres long, until they are within the tolerance.
    fn bisect(&mut self, brackets: &mut [Bracket], step: f64) {
        // The last bracket of a packet fills its spare lanes.
        fn lanes<T>(packet: &[Bracket], value_of: impl Fn(&Bracket) -> T) -> [T; PACKET_LANES] {
            from_fn(|lane| value_of(&packet[lane.min(packet.len() - 1)]))
        }
        let packets = brackets.chunks(PACKET_LANES);
        let lines: Vec<_> = packets.map(|packet| lanes(packet, |bracket| bracket.crossing.position.xz())).collect();
        self.enter_columns(&lines);

        let mut length = step;
        while length > TOLERANCE {
            for (index, packet) in brackets.chunks(PACKET_LANES).enumerate() {
                let middles = lanes(packet, |bracket| to_double_float(bracket.middle()));
                self.values.set_coordinates(Y, End::POINT, index, middles);
            }
            self.values.run_for_packets(Stage::Y, lines.len());
            self.values.run_for_packets(Stage::Sample, lines.len());
            for (lane, bracket) in brackets.iter_mut().enumerate() {
                bracket.halve(self.values.output_lane(0, lane));
            }
            length /= 2.0;
        }
    }
}

/// The lane and the lower sample of each step of a segment that the surface crosses.
fn crossed_steps(
    densities: &[[f32; PACKET_LANES]; SAMPLES_PER_SEGMENT],
    finds_ceilings: bool,
) -> impl Iterator<Item = (usize, usize)> + use<> {
    // For each line, a bit for each sample that is in the ground.
    let mut ground = [0u32; PACKET_LANES];
    for (sample, densities) in densities.iter().enumerate() {
        for (ground, &density) in ground.iter_mut().zip(densities) {
            *ground |= u32::from(density < 0.0) << sample;
        }
    }
    ground.into_iter().enumerate().flat_map(move |(lane, ground)| {
        let ground_above = ground >> 1;
        let crossed = if finds_ceilings { ground ^ ground_above } else { ground & !ground_above };
        let within_segment = crossed & ((1 << STEPS_PER_SEGMENT) - 1);
        crate::simd::set_bits(within_segment.into()).map(move |sample| (lane, sample))
    })
}

impl Bracket {
    fn middle(&self) -> f64 {
        self.heights[0].midpoint(self.heights[1])
    }

    /// Keeps the half that holds the surface, given the density in the middle.
    fn halve(&mut self, density: f32) {
        let end = usize::from((density < 0.0) != (self.densities[0] < 0.0));
        self.heights[end] = self.middle();
        self.densities[end] = density;
    }

    /// The crossing, at the height where a straight line between the two densities is 0.
    fn interpolate(self) -> Crossing {
        let [below, above] = self.densities.map(f64::from);
        let y = self.heights[0] + (self.heights[1] - self.heights[0]) * below / (below - above);
        Crossing { position: self.crossing.position.with_y(y), ..self.crossing }
    }
}
