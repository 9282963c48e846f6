//! Maps of values that do not depend on y.

use super::frame::BATCH;
use super::{Interpreter, PlanInstance};
use crate::grid::MapGrid;
use crate::plan::Stage;
use crate::simd::*;

/// Strips are copied into the map this many at a time. One by one, their rows would fight for the same cache lines.
const STRIPS_IN_PATCH: usize = 16;
/// Packets of columns from one strip's first to the next's. The spare one spreads a row over the cache's sets.
const STRIP_STRIDE: usize = BATCH + 1;

/// Fills `pixels` with the plan's first output, row by row.
pub fn map(bound: &PlanInstance, grid: &MapGrid, pixels: &mut [f32]) {
    let mut interpreter = Interpreter::new(bound, [STRIPS_IN_PATCH, 1, BATCH], STRIPS_IN_PATCH * STRIP_STRIDE);
    for_each_patch(&mut [(&mut interpreter, 1)], grid, pixels, |machines, rows| {
        let interpreter = &mut *machines[0].0;
        with_lanes!(bound.target, l => {
            for strip in Strip::all(rows) {
                strip.select(interpreter, strip.packet * STRIP_STRIDE);
                interpreter.run(Stage::Column);
            }
            for (row, pixels) in rows.iter_mut().enumerate() {
                interpreter.sites.clear(None);
                interpreter.sites.push_run([0, 0, row, row], [1, 0, 0, STRIP_STRIDE as u32], STRIPS_IN_PATCH);
                let (whole, rest) = pixels.as_chunks_mut();
                for (pixels, output) in whole.iter_mut().zip(interpreter.outputs(0)) {
                    *pixels = l.packet(l.load(output)).0;
                }
                if !rest.is_empty() {
                    rest.copy_from_slice(&interpreter.output(0, whole.len()).0[..rest.len()]);
                }
            }
        });
    });
}

/// One packet's width of a patch. The row is the index on y and on z.
pub struct Strip {
    /// Its index on x.
    pub packet: usize,
    pub rows: usize,
}

impl Strip {
    pub fn all(patch: &[&mut [f32]]) -> impl Iterator<Item = Self> + use<> {
        let rows = patch.len();
        (0..patch[0].len().div_ceil(PACKET_LANES)).map(move |packet| Self { packet, rows })
    }

    /// Its columns are kept from this packet on.
    #[inline(always)]
    pub fn select(&self, interpreter: &mut Interpreter, first_column: usize) {
        interpreter.sites.clear(Some(Stage::Z));
        interpreter.sites.push_run([self.packet, 0, 0, first_column], [0, 1, 1, 1], self.rows);
    }

    /// With its columns kept from the first packet on.
    pub fn select_rows(&self, interpreter: &mut Interpreter, rows: impl Iterator<Item = usize>) {
        interpreter.sites.clear(Some(Stage::Z));
        rows.for_each(|row| interpreter.sites.push([self.packet, row, row], row));
    }
}

/// A machine, and the number of ends that its coordinates have.
type Machines<'a, 'b> = &'a mut [(&'b mut Interpreter, usize)];

/// Cuts a map into patches of up to a batch of rows. `fill` gets each one's rows, once its x and z stages have run.
pub fn for_each_patch(
    machines: Machines,
    grid: &MapGrid,
    pixels: &mut [f32],
    mut fill: impl FnMut(Machines, &mut [&mut [f32]]),
) {
    let width = grid.size[0];
    for (top, pixels) in (0..).step_by(BATCH).zip(pixels.chunks_mut(BATCH * width)) {
        enter_axis(machines, 2, pixels.len() / width, |row| {
            [to_double_float(grid.coordinate(1, top + row)); PACKET_LANES]
        });
        for left in (0..width).step_by(STRIPS_IN_PATCH * PACKET_LANES) {
            let columns = (width - left).min(STRIPS_IN_PATCH * PACKET_LANES);
            let xs = |packet| {
                std::array::from_fn(|lane| to_double_float(grid.coordinate(0, left + packet * PACKET_LANES + lane)))
            };
            enter_axis(machines, 0, columns.div_ceil(PACKET_LANES), xs);
            let mut rows: Vec<_> = pixels.chunks_mut(width).map(|row| &mut row[left..][..columns]).collect();
            fill(machines, &mut rows);
        }
    }
}

fn enter_axis(machines: Machines, axis: usize, packets: usize, lanes: impl Fn(usize) -> [[f32; 2]; PACKET_LANES]) {
    for (interpreter, ends) in machines {
        for packet in 0..packets {
            (0..*ends).for_each(|end| interpreter.set_coordinates(axis, end, packet, lanes(packet)));
        }
        interpreter.run_along(Stage::AXES[axis], packets);
    }
}
