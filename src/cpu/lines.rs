//! Finds where upright lines cross a density's surface. Scattered objects stand at such *crossings*.
//!
//! There is one line in each cell of a grid on x and z, at any place within the cell. A line is sampled at whole
//! multiples of a *step*. A *tile* is 4 by 4 lines, which fill a packet, a *segment* is 15 steps of a tile,
//! and a *stack* is up to 16 segments on top of each other.
//!
//! 1. Interval subdivision rules out the stacks that lie far from the surface. So time follows area, not volume.
//! 2. The columns of the others are evaluated. Their measured ranges give tighter bounds, which rule out whole
//!    segments and then single steps.
//! 3. The steps that are left are sampled. The segments at one height share their y stage.
//! 4. Each step whose ends differ in sign is narrowed by bisection.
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

/// A box of segments.
type SegmentRange = CellRange;
/// The x and z of each of a tile's lines.
type Tile = [DVec2; PACKET_LANES];

/// A segment that is to be sampled.
struct Segment {
    index: I64Vec3,
    /// The index of its tile among those whose columns have been evaluated.
    tile: usize,
    /// The samples that it needs, counted from its lowest.
    samples: Range<usize>,
}

/// Equal slices of one tile, on top of each other. Each is bounded in a lane of its own.
struct Slices {
    /// The index of the tile among those whose columns have been evaluated.
    tile: usize,
    /// The segment at whose bottom they start.
    first_segment: I64Vec3,
    steps_per_slice: i64,
    count: usize,
}

impl LineGrid<'_> {
    /// The lowest and the highest corner of some segments, in metres.
    fn corners(&self, [first, end]: SegmentRange) -> [DVec3; 2] {
        // Rounding may put a line a hair outside its cell.
        let margin = self.cell_size / 64.0;
        [first.as_dvec3() * self.segment_size() - margin, end.as_dvec3() * self.segment_size() + margin]
    }

    fn segment_size(&self) -> DVec3 {
        let tile_metres = TILE_SIDE as f64 * self.cell_size;
        DVec3::new(tile_metres, STEPS_PER_SEGMENT as f64 * self.step, tile_metres)
    }
}

/// The cell of one of a segment's lines.
fn cell_of(segment: I64Vec3, lane: usize) -> I64Vec2 {
    segment.xz() * TILE_SIDE + I64Vec2::new(lane as i64 % TILE_SIDE, lane as i64 / TILE_SIDE)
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
            let tile_of = |&[first, _]: &SegmentRange| from_fn(|lane| (grid.line_in)(cell_of(first, lane)));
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
        for brackets in brackets.chunks_mut(Interpreter::BATCH_LANES) {
            self.bisect(brackets, grid.step);
        }
        Ok(brackets.into_iter().map(Bracket::interpolate).collect())
    }

    /// The stacks that meet a box, and that bounds cannot rule out. They come from the bottom up.
    fn stacks_near_surface(&mut self, grid: &LineGrid, aabb: Aabb) -> Result<Vec<SegmentRange>, TooManySamples> {
        let index_at = |point: DVec3| (point / grid.segment_size()).floor().as_i64vec3();
        let whole = [index_at(aabb.min), index_at(aabb.max) + 1];
        let max_stack = I64Vec3::new(1, SEGMENTS_PER_STACK, 1);
        let stacks = self.box_bounds.subdivide(whole, max_stack, MAX_STACKS, &|range| grid.corners(range));
        let mut stacks = stacks.ok_or(TooManySamples)?;
        stacks.sort_unstable_by_key(|[first, _]| [first.y, first.z, first.x]);
        Ok(stacks)
    }

    /// The segments that bounds cannot rule out, in up to a batch of stacks whose columns have just been evaluated.
    fn segments_near_surface(&mut self, grid: &LineGrid, stacks: &[SegmentRange]) -> Vec<Segment> {
        let segments_of = |(tile, &[first, end]): (usize, &SegmentRange)| Slices {
            tile,
            first_segment: first,
            steps_per_slice: STEPS_PER_SEGMENT,
            count: (end.y - first.y) as usize,
        };
        let segments_by_stack: Vec<Slices> = stacks.iter().enumerate().map(segments_of).collect();

        let mut steps_by_segment = Vec::new();
        for (stack, near) in segments_by_stack.iter().zip(self.slices_near_surface(grid, &segments_by_stack)) {
            steps_by_segment.extend(set_bits(near).map(|segment| Slices {
                tile: stack.tile,
                first_segment: stack.first_segment + I64Vec3::Y * segment as i64,
                steps_per_slice: 1,
                count: STEPS_PER_SEGMENT as usize,
            }));
        }

        let mut segments = Vec::new();
        for batch in steps_by_segment.chunks(BATCH_SIZE) {
            for (steps, near) in batch.iter().zip(self.slices_near_surface(grid, batch)) {
                if let Some(last_step) = near.checked_ilog2() {
                    // A step needs the sample at each of its ends.
                    let samples = near.trailing_zeros() as usize..last_step as usize + 2;
                    segments.push(Segment { index: steps.first_segment, tile: steps.tile, samples });
                }
            }
        }
        segments
    }

    /// For each of up to a batch of sets of slices, a mask of those that bounds cannot rule out.
    fn slices_near_surface(&mut self, grid: &LineGrid, batch: &[Slices]) -> Vec<u64> {
        let bounds = &mut self.segment_bounds;
        for (packet, slices) in batch.iter().enumerate() {
            let [min, max] = grid.corners([slices.first_segment, slices.first_segment + 1]);
            let lowest_step = slices.first_segment.y * STEPS_PER_SEGMENT;
            for end in End::BOTH {
                for axis in [X, Z] {
                    let coordinate = to_double_float(end.pick(min, max)[axis]);
                    bounds.set_coordinates(axis, end, packet, [coordinate; PACKET_LANES]);
                }
                let step_of = |lane: usize| lowest_step + (lane as i64 + end.pick(0, 1)) * slices.steps_per_slice;
                let heights = from_fn(|lane| to_double_float(step_of(lane) as f64 * grid.step));
                bounds.set_coordinates(Y, end, packet, heights);
            }
            for (range, output) in self.column_range_outputs.clone().enumerate() {
                for (end, value) in End::BOTH.into_iter().zip(lane_range(self.values.output(output, slices.tile))) {
                    *bounds.input(Stage::Column, column_range_slot(range, end), packet) = Packet::splat(value);
                }
            }
        }
        bounds.eval_scattered(batch.len() * PACKET_LANES);

        let mask_of = |(packet, slices): (usize, &Slices)| {
            let is_near = |lane: &usize| bounds.occupancy(packet * PACKET_LANES + lane) == Occupancy::Unknown;
            (0..slices.count).filter(is_near).fold(0, |mask, lane| mask | 1 << lane)
        };
        batch.iter().enumerate().map(mask_of).collect()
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
            let lowest = PacketIndices { y: segment.samples.start, ..PacketIndices::splat(segment.tile) };
            self.values.batch.push_sequence(lowest, NEXT_SAMPLE, segment.samples.len());
        }
        self.values.run(Stage::Sample);

        let mut outputs = (0..).map(|entry| self.values.output(DensityInstances::DENSITY_OUTPUT, entry).0);
        let mut densities = Vec::with_capacity(SAMPLES_PER_SEGMENT);
        for segment in segments {
            densities.clear();
            densities.extend(outputs.by_ref().take(segment.samples.len()));
            for (lane, sample) in crossed_steps(&densities, grid.finds_ceilings) {
                let step = segment.index.y * STEPS_PER_SEGMENT + (segment.samples.start + sample) as i64;
                let line = tiles[segment.tile][lane];
                let position = DVec3::new(line.x, 0.0, line.y);
                brackets.push(Bracket {
                    crossing: Crossing { cell: cell_of(segment.index, lane), step, position },
                    heights: [step, step + 1].map(|step| step as f64 * grid.step),
                    densities: [sample, sample + 1].map(|sample| densities[sample][lane]),
                });
            }
        }
    }

    /// Runs the stages that do not read y, for up to a batch of packets of lines.
    fn enter_columns(&mut self, packets: &[Tile]) {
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
        #[inline(always)]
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
                bracket.halve(self.values.output_lane(DensityInstances::DENSITY_OUTPUT, lane));
            }
            length /= 2.0;
        }
    }
}

/// The lane and the lower sample of each step that the surface crosses, given a tile's densities from the bottom up.
fn crossed_steps(
    densities: &[[f32; PACKET_LANES]],
    finds_ceilings: bool,
) -> impl Iterator<Item = (usize, usize)> + use<> {
    // For each line, a bit for each sample that is in the ground.
    let mut ground = [0u32; PACKET_LANES];
    for (sample, densities) in densities.iter().enumerate() {
        for (ground, &density) in ground.iter_mut().zip(densities) {
            *ground |= u32::from(density < 0.0) << sample;
        }
    }
    let step_mask = (1 << (densities.len() - 1)) - 1;
    ground.into_iter().enumerate().flat_map(move |(lane, ground)| {
        let ground_above = ground >> 1;
        let crossed = if finds_ceilings { ground ^ ground_above } else { ground & !ground_above };
        set_bits((crossed & step_mask).into()).map(move |sample| (lane, sample))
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
