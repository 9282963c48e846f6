//! Cuts a map into pieces that fit the interpreter, for the jobs that make heightmaps.
//!
//! A *patch* is a rectangle of up to 256 by 64 pixels, which share the results of the x and z stages. A *strip* is one
//! packet's width of a patch. It is one batch, with an entry for each row, and so forms a scanline along z.
//!
//! ```text
//!           strip 0     strip 1           strip 15
//!         +-----------+-----------+-----+-----------+  --> x
//! row 0   | 16 pixels |           | ... |           |
//!  ...    |           |           |     |           |
//! row 63  |           |           |     |           |
//!         +-----------+-----------+-----+-----------+
//! ```

use super::gather::{BATCH_SIZE, PacketIndices};
use super::inputs::{End, X, Z};
use super::interpreter::Interpreter;
use crate::grid::MapGrid;
use crate::plan::Stage;
use crate::simd::{PACKET_LANES, with_lanes};

/// A map takes the results of this many strips together. One strip's rows alone would fight for the same cache lines.
pub const STRIPS_PER_PATCH: usize = 16;
const PATCH_WIDTH: usize = STRIPS_PER_PATCH * PACKET_LANES;
const PATCH_HEIGHT: usize = BATCH_SIZE;

/// The axes of a [`MapGrid`].
const MAP_X: usize = 0;
const MAP_Z: usize = 1;

/// One packet's width of a patch. Each of its rows reads the packets of y and of z that have the row's number.
pub struct Strip {
    /// The strip's number within its patch, which is also its packet of x.
    pub index: usize,
    pub row_count: usize,
}

/// A rectangle of a map's pixels.
pub struct Patch {
    /// The index in the map of its first pixel.
    first_pixel: usize,
    map_width: usize,
    width: usize,
    height: usize,
}

impl Patch {
    /// Its strips, from left to right.
    pub fn strips(&self) -> impl Iterator<Item = Strip> {
        (0..self.width.div_ceil(PACKET_LANES)).map(|index| Strip { index, row_count: self.height })
    }

    /// Its part of each of its rows, given all the map's pixels.
    #[inline(always)]
    pub fn rows<'a>(&self, pixels: &'a mut [f32]) -> impl Iterator<Item = &'a mut [f32]> {
        let rows = pixels[self.first_pixel..].chunks_mut(self.map_width).take(self.height);
        rows.map(|row| &mut row[..self.width])
    }
}

impl Strip {
    /// Makes all the strip's rows the interpreter's batch. They use the column packets from `first_column` on.
    #[inline(always)]
    pub fn select(&self, interpreter: &mut Interpreter, first_column: usize) {
        let first = PacketIndices { x: self.index, y: 0, z: 0, column: first_column };
        let stride = PacketIndices { x: 0, y: 1, z: 1, column: 1 };
        interpreter.batch.clear(Some(Stage::Z));
        interpreter.batch.push_sequence(first, stride, self.row_count);
    }

    /// Makes some of the strip's rows the interpreter's batch. Each uses the column packet that has its number.
    pub fn select_rows(&self, interpreter: &mut Interpreter, rows: &[usize]) {
        interpreter.batch.clear(Some(Stage::Z));
        for &row in rows {
            interpreter.batch.push(PacketIndices { x: self.index, y: row, z: row, column: row });
        }
    }
}

/// An interpreter that a job runs over each patch.
pub struct PatchInterpreter {
    pub interpreter: Interpreter,
    /// The ends that its plan takes. For a plan of bounds, both are set to the pixel's own x and z.
    pub ends: &'static [End],
}

/// Calls `fill` with each patch of a map, once the interpreters have run their x and z stages for it.
pub fn for_each_patch<const N: usize>(
    mut interpreters: [PatchInterpreter; N],
    grid: &MapGrid,
    mut fill: impl FnMut([&mut Interpreter; N], &Patch),
) {
    let [map_width, map_height] = grid.size;
    for top in (0..map_height).step_by(PATCH_HEIGHT) {
        let height = (map_height - top).min(PATCH_HEIGHT);
        let z_of_row = |row, _lane| grid.coordinate(MAP_Z, top + row);
        run_axis(&mut interpreters, Z, height, z_of_row);

        for left in (0..map_width).step_by(PATCH_WIDTH) {
            let width = (map_width - left).min(PATCH_WIDTH);
            let x_of_strip = |strip, lane| grid.coordinate(MAP_X, left + strip * PACKET_LANES + lane);
            run_axis(&mut interpreters, X, width.div_ceil(PACKET_LANES), x_of_strip);

            let patch = Patch { first_pixel: top * map_width + left, map_width, width, height };
            fill(interpreters.each_mut().map(|each| &mut each.interpreter), &patch);
        }
    }
}

/// Sets the coordinates of the first packets on an axis, and runs that axis's stage.
///
/// `metres_of` takes a packet and a lane.
fn run_axis(
    interpreters: &mut [PatchInterpreter],
    axis: usize,
    packet_count: usize,
    metres_of: impl Fn(usize, usize) -> f64,
) {
    for PatchInterpreter { interpreter, ends } in interpreters {
        // This uses no vectors of its own. It wants the compiler's, in the best instruction set.
        with_lanes!(interpreter.target(), _lanes => {
            for packet in 0..packet_count {
                for &end in *ends {
                    interpreter.set_metres(axis, end, packet, |lane| metres_of(packet, lane));
                }
            }
        });
        interpreter.run_for_packets(Stage::AXES[axis], packet_count);
    }
}
