//! Chooses a seed's *range*: the values that its files' lowest and highest code stand for.
//!
//! By default the range is the extremes of all the seed's tiles, which must be known before the first pixel is written.
//! They are found by branch and bound, so that few pixels are evaluated twice:
//!
//! 1. A coarse grid of pixels gives first extremes.
//! 2. The map is cut into *sections*, which threads take in parallel.
//! 3. Interval arithmetic bounds the squares of a section. A square whose bounds lie within the extremes so far is
//!    dropped, and the others are quartered, as in a quadtree.
//! 4. The pixels of the smallest squares that remain are the *candidates*, and are evaluated.
//!
//! A map that cannot be bounded is evaluated in full, section by section.

use super::encoding::Encoding;
use super::extremes::Extremes;
use super::job::Job;
use super::settings::MapKind;
use crate::cpu::Interpreter;
use crate::error::Result;
use crate::generator::{Backend, BackendImpl, Generator};
use crate::grid::MapGrid;
use crate::program::StepId;
use crate::sync::lock;
use glam::DVec3;
use rayon::prelude::*;
use std::sync::Mutex;

/// The pixels along a side of a section.
const SECTION_SIDE: usize = 256;
/// The pixels along a side of the largest square that is bounded.
const MAX_SQUARE_SIDE: usize = SECTION_SIDE / 8;
/// The pixels along a side of the smallest square that is bounded.
const MIN_SQUARE_SIDE: usize = 4;
/// The most samples along a side of the coarse grid.
const MAX_COARSE_SAMPLES: usize = 256;
/// The fewest pixels from one sample of the coarse grid to the next.
const MIN_COARSE_STEP: usize = 4 * MIN_SQUARE_SIDE;
/// A candidate is taken to cost as much as this many pixels of a full pass, in which neighbours share work.
const CANDIDATE_COST: usize = 4;

/// A pixel's column and row.
type Pixel = [usize; 2];

/// The range for the seed that `generator` is set to, or `None` for floats that have no natural or chosen range.
pub fn choose(job: &Job, generator: &Generator) -> Result<Option<[f64; 2]>> {
    if let Some(range) = job.encoding.fixed_range().or(job.content.range) {
        return Ok(Some(range));
    }
    match job.content.kind {
        MapKind::Slope => Ok(Some([0.0, 90.0])),
        MapKind::Hillshade => Ok(Some([0.0, 1.0])),
        _ if job.encoding == Encoding::Float => Ok(None),
        _ => Ok(Some(measure(job, generator)?)),
    }
}

/// The range that just holds all of a seed's tiles.
fn measure(job: &Job, generator: &Generator) -> Result<[f64; 2]> {
    let node = job.content.node.as_ref().map(|name| generator.graph().float_node(name)).transpose()?;
    let grid = job.whole_grid();
    let extremes = generator.with_fallback(|backend| Search { generator, backend, node }.extremes(&grid))?;
    let low = f64::from(extremes.min);
    let high = f64::from(extremes.max);
    if high > low {
        Ok([low, high])
    } else {
        // A flat map still needs a range that is not empty, even where adding 1 is lost to rounding.
        Ok([low, (low + 1.0).max(low.next_up())])
    }
}

/// A search for the extremes of a map.
struct Search<'a> {
    generator: &'a Generator,
    backend: &'a dyn BackendImpl,
    /// The node that takes the place of the height.
    node: Option<StepId>,
}

/// One thread's means of bounding the map's values.
struct Bounder {
    root: StepId,
    interpreter: Interpreter,
}

impl Search<'_> {
    fn extremes(&self, grid: &MapGrid) -> Result<Extremes> {
        let mut bounds_plan = None;
        let mut first_extremes = Extremes::EMPTY;
        if let Some(root) = self.boundable_root() {
            bounds_plan = Some((root, self.generator.density_on_cpu(&[root])?));
            first_extremes = self.extremes_at(root, &coarse_points(grid))?;
        }
        let new_bounder = || {
            let (root, instances) = bounds_plan.as_ref()?;
            Some(Bounder { root: *root, interpreter: Interpreter::for_scattered(&instances.box_bounds) })
        };

        let found = Mutex::new(first_extremes);
        let [across, down] = grid.size.map(|side| side.div_ceil(SECTION_SIDE));
        (0..across * down).into_par_iter().try_for_each_init(new_bounder, |bounder, index| -> Result<()> {
            let section = section_at(grid, [index % across, index / across]);
            let so_far = *lock(&found);
            if let Some(extremes) = self.search_section(&section, bounder.as_mut(), so_far)? {
                let mut found = lock(&found);
                *found = found.union(extremes);
            }
            Ok(())
        })?;
        Ok(*lock(&found))
    }

    /// The step that gives the map's values, if bounds on it hold for the pixels.
    fn boundable_root(&self) -> Option<StepId> {
        // Bounds hold for the fast back ends' arithmetic, and not for a surface that has to be searched for.
        if self.generator.backend() == Backend::Reference {
            return None;
        }
        let graph = self.generator.graph();
        self.node.or(graph.height()).filter(|&root| self.generator.is_mapped_by_column(root))
    }

    /// The extremes of those of a section's pixels that may lie beyond `so_far`, or `None` if there are none.
    fn search_section(
        &self,
        section: &MapGrid,
        bounder: Option<&mut Bounder>,
        so_far: Extremes,
    ) -> Result<Option<Extremes>> {
        if let Some(Bounder { root, interpreter }) = bounder {
            let squares = candidate_squares(interpreter, section, so_far);
            if squares.is_empty() {
                return Ok(None);
            }
            let candidate_count = squares.len() * MIN_SQUARE_SIDE * MIN_SQUARE_SIDE;
            if CANDIDATE_COST * candidate_count < section.pixels() {
                let candidates = squares.into_iter().flat_map(|corner| subdivide(section, corner, MIN_SQUARE_SIDE, 1));
                let points: Vec<DVec3> = candidates.map(|pixel| point_at(section, pixel)).collect();
                return Ok(Some(self.extremes_at(*root, &points)?));
            }
        }
        let mut values = vec![0.0; section.pixels()];
        self.generator.fill_map(self.backend, self.node, section, &mut values)?;
        Ok(Some(Extremes::of(&values)))
    }

    fn extremes_at(&self, root: StepId, points: &[DVec3]) -> Result<Extremes> {
        let samples = self.backend.sample(self.generator.graph(), &[root], points)?;
        let values: Vec<f32> = samples.into_iter().map(|sample| sample as f32).collect();
        Ok(Extremes::of(&values))
    }
}

/// The points of the coarse grid. Their extremes let most squares be dropped at once.
fn coarse_points(grid: &MapGrid) -> Vec<DVec3> {
    let [width, height] = grid.size;
    let [column_step, row_step] = grid.size.map(|side| side.div_ceil(MAX_COARSE_SAMPLES).max(MIN_COARSE_STEP));
    let mut points = Vec::new();
    for row in (0..height).step_by(row_step) {
        for column in (0..width).step_by(column_step) {
            points.push(point_at(grid, [column, row]));
        }
    }
    points
}

/// The section in a column and a row of sections. Those at the grid's far edges may be cut short.
fn section_at(grid: &MapGrid, position: [usize; 2]) -> MapGrid {
    let first = position.map(|index| index * SECTION_SIDE);
    let size = [0, 1].map(|axis| SECTION_SIDE.min(grid.size[axis] - first[axis]));
    grid.window(first.map(|index| index as i64), size)
}

/// The smallest squares whose values may lie beyond `so_far`. A square is known by its corner, its first pixel.
fn candidate_squares(interpreter: &mut Interpreter, section: &MapGrid, so_far: Extremes) -> Vec<Pixel> {
    let mut side = MAX_SQUARE_SIDE;
    let mut squares: Vec<Pixel> = subdivide(section, [0, 0], SECTION_SIDE, side).collect();
    loop {
        let boxes = squares.iter().map(|&first| {
            let last = first.map(|index| index + side - 1);
            [point_at(section, first), point_at(section, last)]
        });
        let bounds = interpreter.eval_intervals(boxes);

        let mut survivors = Vec::new();
        for (&corner, [min, max]) in squares.iter().zip(bounds) {
            if min < so_far.min || max > so_far.max {
                survivors.push(corner);
            }
        }
        if side == MIN_SQUARE_SIDE {
            return survivors;
        }
        squares = survivors.into_iter().flat_map(|corner| subdivide(section, corner, side, side / 2)).collect();
        side /= 2;
    }
}

/// Cuts a square into parts of `part_side` pixels a side, and gives those of their corners that lie in the section.
fn subdivide(section: &MapGrid, corner: Pixel, side: usize, part_side: usize) -> impl Iterator<Item = Pixel> {
    let along = move |axis: usize| (corner[axis]..section.size[axis].min(corner[axis] + side)).step_by(part_side);
    along(1).flat_map(move |row| along(0).map(move |column| [column, row]))
}

/// A pixel's point in the world. Its y is 0, since a root that can be bounded does not read y.
fn point_at(grid: &MapGrid, [column, row]: Pixel) -> DVec3 {
    DVec3::new(grid.coordinate(0, column), 0.0, grid.coordinate(1, row))
}
