//! Maps of values that do not depend on y.

use super::frame::BATCH;
use super::{Bound, Machine};
use crate::grid::MapGrid;
use crate::plan::Stage;
use crate::simd::*;

/// Strips are copied into the map this many at a time. One by one, their rows would fight for the same cache lines.
const STRIPS_TOGETHER: usize = 32;

/// One row of those strips. The spare packet spreads a strip over the cache's sets.
type Row = [Packet; STRIPS_TOGETHER + 1];

/// Fills `pixels` with the plan's first output, row by row.
pub fn map(bound: &Bound, grid: &MapGrid, pixels: &mut [f32]) {
    let mut machine = Machine::new(bound, [STRIPS_TOGETHER, 1, BATCH], BATCH);
    for_each_strip(&mut [(&mut machine, 1)], grid, pixels, |machines, strip, rows| {
        let machine = &mut *machines[0].0;
        strip.select(machine);
        machine.run(Stage::Column);
        with_lanes!(bound.target, l => {
            for (row, output) in rows.iter_mut().zip(machine.outputs(0)) {
                row[strip.packet] = l.packet(l.load(output));
            }
        });
    });
}

/// One packet's width of a map, up to a batch of rows long. The row is the index on y, on z and among the columns.
pub struct Strip {
    /// Its index on x, and in a [`Row`].
    pub packet: usize,
    pub rows: usize,
}

impl Strip {
    pub fn select(&self, machine: &mut Machine) {
        machine.sites.clear(Some(Stage::Z));
        machine.sites.push_run([self.packet, 0, 0, 0], [0, 1, 1, 1], self.rows);
    }

    pub fn select_rows(&self, machine: &mut Machine, rows: impl Iterator<Item = usize>) {
        machine.sites.clear(Some(Stage::Z));
        rows.for_each(|row| machine.sites.push([self.packet, row, row], row));
    }
}

/// A machine, and the number of ends that its coordinates have.
type Machines<'a, 'b> = &'a mut [(&'b mut Machine, usize)];

/// Has `fill` give each strip's rows, once its x and z stages have run.
pub fn for_each_strip(
    machines: Machines,
    grid: &MapGrid,
    pixels: &mut [f32],
    mut fill: impl FnMut(Machines, &Strip, &mut [Row]),
) {
    let (width, mut strips) = (grid.size[0], vec![[Packet::default(); _]; BATCH]);
    for (top, pixels) in (0..).step_by(BATCH).zip(pixels.chunks_mut(BATCH * width)) {
        let rows = pixels.len() / width;
        enter_axis(machines, 2, rows, |row| [wide(grid.coordinate(1, top + row)); PACKET]);
        for left in (0..width).step_by(STRIPS_TOGETHER * PACKET) {
            let columns = (width - left).min(STRIPS_TOGETHER * PACKET);
            let xs = |packet| std::array::from_fn(|lane| wide(grid.coordinate(0, left + packet * PACKET + lane)));
            enter_axis(machines, 0, columns.div_ceil(PACKET), xs);
            for packet in 0..columns.div_ceil(PACKET) {
                fill(machines, &Strip { packet, rows }, &mut strips[..rows]);
            }
            for (pixels, row) in pixels.chunks_mut(width).zip(&strips) {
                pixels[left..][..columns].copy_from_slice(&bytemuck::cast_slice(row)[..columns]);
            }
        }
    }
}

fn enter_axis(machines: Machines, axis: usize, packets: usize, lanes: impl Fn(usize) -> [[f32; 2]; PACKET]) {
    for (machine, ends) in machines {
        for packet in 0..packets {
            (0..*ends).for_each(|end| machine.set_coordinates(axis, end, packet, lanes(packet)));
        }
        machine.run_along(Stage::AXES[axis], packets);
    }
}
