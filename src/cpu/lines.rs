//! Finds where upright lines cross a density's surface. Scattered objects stand at such *crossings*.
//!
//! There is one line in each cell of a grid on x and z, at any place within the cell. A line is sampled at whole
//! multiples of a *step*. A *tile* is 4 by 4 lines, which fill a packet, a *segment* is 15 steps of a tile,
//! and a *stack* is up to 16 segments on top of each other.
//!
//! 1. Interval subdivision rules out the stacks that lie far from the surface. So time follows area, not volume.
//! 2. The columns of the others are evaluated. Their measured ranges give tighter bounds, for each segment.
//! 3. The segments that are left are sampled. Those at one height share their y stage, so noise runs along scanlines.
//! 4. Each step whose ends differ in sign is a *bracket*. Regula falsi narrows most of them, and bisection the rest.
//!
//! A crossing depends only on its own line, and never on which other lines were searched.

use super::cull_blocks::lane_range;
use super::gather::{BATCH_SIZE, PacketIndices};
use super::inputs::{End, X, Y, Z, column_range_slot};
use super::instance::DensityInstances;
use super::interpreter::Interpreter;
use super::subdivide::CellRange;
use crate::grid::{Aabb, Occupancy};
use crate::plan::Stage;
use crate::simd::{PACKET_LANES, Packet, set_bits, to_double_float};
use glam::{DVec2, DVec3, I64Vec2, I64Vec3, Vec3Swizzles};
use std::array::from_fn;
use std::ops::Range;

const TILE_SIDE: i64 = 4;
const SAMPLES_PER_SEGMENT: usize = 16;
const STEPS_PER_SEGMENT: i64 = SAMPLES_PER_SEGMENT as i64 - 1;
/// Each segment of a stack is bounded in a lane of its own.
const SEGMENTS_PER_STACK: i64 = PACKET_LANES as i64;
/// The most stacks in one search.
const MAX_STACKS: usize = 1 << 17;
/// A bracket is narrowed until it is at most this many metres long.
const TOLERANCE: f64 = 1.0 / 64.0;
/// On a smooth density, two rounds of regula falsi come close to the surface, and a third lands just beyond it.
const REGULA_FALSI_ROUNDS: usize = 3;

/// Some upright lines, and how they are sampled.
pub struct LineGrid<'a> {
    /// The side of a cell, in metres.
    pub cell_size: f64,
    /// The cell from which tiles are counted. Where it is the search's lowest, the fewest lines are wasted.
    pub first_cell: I64Vec2,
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

/// A box of segments.
type SegmentRange = CellRange;
/// The x and z of each of a tile's lines.
type Tile = [DVec2; PACKET_LANES];

/// A segment that is to be sampled.
struct Segment {
    index: I64Vec3,
    /// The index of its tile among those whose columns have been evaluated.
    tile: usize,
}

impl LineGrid<'_> {
    /// The lowest and the highest corner of some segments, in metres.
    fn corners(&self, [first, end]: SegmentRange) -> [DVec3; 2] {
        // Rounding may put a line a hair outside its cell.
        let margin = self.cell_size / 64.0;
        let corner_of = |segment: I64Vec3| self.origin() + segment.as_dvec3() * self.segment_size();
        [corner_of(first) - margin, corner_of(end) + margin]
    }

    /// The lowest corner of the segment whose index is 0.
    fn origin(&self) -> DVec3 {
        DVec3::new(self.first_cell.x as f64, 0.0, self.first_cell.y as f64) * self.cell_size
    }

    fn segment_size(&self) -> DVec3 {
        let tile_metres = TILE_SIDE as f64 * self.cell_size;
        DVec3::new(tile_metres, STEPS_PER_SEGMENT as f64 * self.step, tile_metres)
    }

    /// The cell of one of a segment's lines.
    fn cell_of(&self, segment: I64Vec3, lane: usize) -> I64Vec2 {
        self.first_cell + segment.xz() * TILE_SIDE + I64Vec2::new(lane as i64 % TILE_SIDE, lane as i64 / TILE_SIDE)
    }
}

/// The interpreters with which one thread searches one density.
pub struct LineSearch {
    values: Interpreter,
    box_bounds: Interpreter,
    segment_bounds: Interpreter,
    column_range_outputs: Range<usize>,
}

impl LineSearch {
    pub fn new(density: &DensityInstances) -> Self {
        Self {
            values: Interpreter::for_scattered(&density.values),
            box_bounds: Interpreter::for_scattered(&density.box_bounds),
            segment_bounds: Interpreter::for_scattered(&density.block_bounds),
            column_range_outputs: density.column_range_outputs(),
        }
    }

    /// All crossings within a box, and some beyond it, in no set order.
    pub fn crossings(&mut self, grid: &LineGrid, aabb: Aabb) -> Result<Vec<Crossing>, TooManySamples> {
        let mut brackets = Vec::new();
        for stacks in self.stacks_near_surface(grid, aabb)?.chunks(BATCH_SIZE) {
            let tile_of = |&[first, _]: &SegmentRange| from_fn(|lane| (grid.line_in)(grid.cell_of(first, lane)));
            let tiles: Vec<Tile> = stacks.iter().map(tile_of).collect();
            self.enter_columns(&tiles);

            let mut segments = self.segments_near_surface(grid, stacks);
            segments.sort_by_key(|segment| segment.index.y);
            for at_one_height in segments.chunk_by(|a, b| a.index.y == b.index.y) {
                self.set_heights(grid, at_one_height[0].index.y);
                for segments in at_one_height.chunks(BATCH_SIZE / SAMPLES_PER_SEGMENT) {
                    self.sample_segments(grid, &tiles, segments, &mut brackets);
                }
            }
        }
        self.narrow(&mut brackets, REGULA_FALSI_ROUNDS, Bracket::false_position);
        let mut still_wide: Vec<Bracket> = brackets.extract_if(.., |bracket| bracket.is_wide()).collect();
        self.narrow(&mut still_wide, usize::MAX, Bracket::middle);
        Ok(brackets.into_iter().chain(still_wide).map(Bracket::into_crossing).collect())
    }

    /// The stacks that meet a box, and that bounds cannot rule out. They come from the bottom up.
    fn stacks_near_surface(&mut self, grid: &LineGrid, aabb: Aabb) -> Result<Vec<SegmentRange>, TooManySamples> {
        let index_at = |point: DVec3| ((point - grid.origin()) / grid.segment_size()).floor().as_i64vec3();
        let whole = [index_at(aabb.min), index_at(aabb.max) + 1];
        let max_stack = I64Vec3::new(1, SEGMENTS_PER_STACK, 1);
        let stacks = self.box_bounds.subdivide(whole, max_stack, MAX_STACKS, &|range| grid.corners(range));
        let mut stacks = stacks.ok_or(TooManySamples)?;
        stacks.sort_unstable_by_key(|[first, _]| [first.y, first.z, first.x]);
        Ok(stacks)
    }

    /// The segments that bounds cannot rule out, in up to a batch of stacks whose columns have just been evaluated.
    fn segments_near_surface(&mut self, grid: &LineGrid, stacks: &[SegmentRange]) -> Vec<Segment> {
        let bounds = &mut self.segment_bounds;
        for (tile, &[first, end]) in stacks.iter().enumerate() {
            // The lanes past a stack's last segment repeat it.
            let corners_in = |lane: usize| {
                let segment = first.with_y((first.y + lane as i64).min(end.y - 1));
                grid.corners([segment, segment + 1])
            };
            for end in End::BOTH {
                let corner_in = |lane: usize| corners_in(lane)[end.pick(0, 1)];
                for axis in [X, Z] {
                    bounds.set_coordinates(axis, end, tile, [to_double_float(corner_in(0)[axis]); PACKET_LANES]);
                }
                bounds.set_metres(Y, end, tile, |lane| corner_in(lane).y);
            }
            for (range, output) in self.column_range_outputs.clone().enumerate() {
                for (end, value) in End::BOTH.into_iter().zip(lane_range(self.values.output(output, tile))) {
                    *bounds.input(Stage::Column, column_range_slot(range, end), tile) = Packet::splat(value);
                }
            }
        }
        bounds.eval_scattered(stacks.len() * PACKET_LANES);

        let mut segments = Vec::new();
        for (tile, &[first, end]) in stacks.iter().enumerate() {
            for (lane, y) in (first.y..end.y).enumerate() {
                if bounds.occupancy(tile * PACKET_LANES + lane) == Occupancy::Unknown {
                    segments.push(Segment { index: first.with_y(y), tile });
                }
            }
        }
        segments
    }

    /// Runs the y stage for the samples of the segments at one height.
    fn set_heights(&mut self, grid: &LineGrid, segment_y: i64) {
        for sample in 0..SAMPLES_PER_SEGMENT {
            let y = (segment_y * STEPS_PER_SEGMENT + sample as i64) as f64 * grid.step;
            self.values.set_coordinates(Y, End::POINT, sample, [to_double_float(y); PACKET_LANES]);
        }
        self.values.run_for_packets(Stage::Y, SAMPLES_PER_SEGMENT);
    }

    /// Samples a batch of segments whose heights have been set, and adds a bracket for each crossing.
    fn sample_segments(&mut self, grid: &LineGrid, tiles: &[Tile], segments: &[Segment], brackets: &mut Vec<Bracket>) {
        const NEXT_SAMPLE: PacketIndices = PacketIndices { x: 0, y: 1, z: 0, column: 0 };
        self.values.batch.clear(Some(Stage::Y));
        for segment in segments {
            let lowest = PacketIndices { y: 0, ..PacketIndices::splat(segment.tile) };
            self.values.batch.push_sequence(lowest, NEXT_SAMPLE, SAMPLES_PER_SEGMENT);
        }
        self.values.run(Stage::Sample);

        for (first_entry, segment) in (0..).step_by(SAMPLES_PER_SEGMENT).zip(segments) {
            let densities =
                from_fn(|sample| self.values.output(DensityInstances::DENSITY_OUTPUT, first_entry + sample));
            for (lane, sample) in crossed_steps(densities, grid.finds_ceilings) {
                let step = segment.index.y * STEPS_PER_SEGMENT + sample as i64;
                let line = tiles[segment.tile][lane];
                let position = DVec3::new(line.x, 0.0, line.y);
                brackets.push(Bracket {
                    crossing: Crossing { cell: grid.cell_of(segment.index, lane), step, position },
                    heights: [step as f64 * grid.step, (step + 1) as f64 * grid.step],
                    densities: [densities[sample].0[lane], densities[sample + 1].0[lane]],
                });
            }
        }
    }

    /// Runs the stages that do not read y, for up to a batch of packets of lines.
    fn enter_columns(&mut self, packets: &[Tile]) {
        for (packet, lines) in packets.iter().enumerate() {
            self.values.set_metres(X, End::POINT, packet, |lane| lines[lane].x);
            self.values.set_metres(Z, End::POINT, packet, |lane| lines[lane].y);
        }
        for stage in [Stage::X, Stage::Z, Stage::Column] {
            self.values.run_for_packets(stage, packets.len());
        }
    }

    /// Cuts each wide bracket at the height that `probe` picks, until it is narrow or the rounds run out.
    fn narrow(&mut self, brackets: &mut [Bracket], max_rounds: usize, probe: impl Fn(&Bracket) -> f64) {
        for batch in brackets.chunks_mut(Interpreter::BATCH_LANES) {
            // The last bracket fills any spare lanes.
            let last = batch.len() - 1;
            let index_of = |packet: usize, lane: usize| (packet * PACKET_LANES + lane).min(last);
            let packet_count = batch.len().div_ceil(PACKET_LANES);
            let lines_in = |packet| from_fn(|lane| batch[index_of(packet, lane)].crossing.position.xz());
            self.enter_columns(&(0..packet_count).map(lines_in).collect::<Vec<Tile>>());

            for _ in 0..max_rounds {
                if !batch.iter().any(Bracket::is_wide) {
                    break;
                }
                let heights: Vec<f64> = batch.iter().map(&probe).collect();
                for packet in 0..packet_count {
                    self.values.set_metres(Y, End::POINT, packet, |lane| heights[index_of(packet, lane)]);
                }
                self.values.run_for_packets(Stage::Y, packet_count);
                self.values.run_for_packets(Stage::Sample, packet_count);
                for (lane, (bracket, height)) in batch.iter_mut().zip(heights).enumerate() {
                    // A narrow bracket stays as it is, or it would depend on the others in its batch.
                    if bracket.is_wide() {
                        bracket.cut(height, self.values.output_lane(DensityInstances::DENSITY_OUTPUT, lane));
                    }
                }
            }
        }
    }
}

/// The lane and the lower sample of each step of a segment that the surface crosses.
fn crossed_steps(
    densities: [&Packet; SAMPLES_PER_SEGMENT],
    finds_ceilings: bool,
) -> impl Iterator<Item = (usize, usize)> {
    // For each line, a bit for each sample that is in the ground.
    let mut ground = [0u32; PACKET_LANES];
    for (sample, Packet(densities)) in densities.into_iter().enumerate() {
        for (ground, &density) in ground.iter_mut().zip(densities) {
            *ground |= u32::from(density < 0.0) << sample;
        }
    }
    ground.into_iter().enumerate().flat_map(move |(lane, ground)| {
        let ground_above = ground >> 1;
        let crossed = if finds_ceilings { ground ^ ground_above } else { ground & !ground_above };
        let within_segment = crossed & ((1 << STEPS_PER_SEGMENT) - 1);
        set_bits(within_segment.into()).map(move |sample| (lane, sample))
    })
}

impl Bracket {
    fn is_wide(&self) -> bool {
        self.heights[1] - self.heights[0] > TOLERANCE
    }

    fn middle(&self) -> f64 {
        self.heights[0].midpoint(self.heights[1])
    }

    /// The height at which a straight line between the two densities is 0.
    fn interpolate(&self) -> f64 {
        let [below, above] = self.densities.map(f64::from);
        self.heights[0] + (self.heights[1] - self.heights[0]) * below / (below - above)
    }

    /// That height, but kept clear of both ends. From an end near the surface, it steps across and closes the bracket.
    fn false_position(&self) -> f64 {
        let clearance = 0.9 * TOLERANCE;
        self.interpolate().max(self.heights[0] + clearance).min(self.heights[1] - clearance)
    }

    /// Keeps the part that holds the surface, given the density at a height within.
    fn cut(&mut self, height: f64, density: f32) {
        let end = usize::from((density < 0.0) != (self.densities[0] < 0.0));
        self.heights[end] = height;
        self.densities[end] = density;
    }

    fn into_crossing(self) -> Crossing {
        Crossing { position: self.crossing.position.with_y(self.interpolate()), ..self.crossing }
    }
}
