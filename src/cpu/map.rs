//! Maps of values that do not depend on y.

use super::frame::BATCH;
use super::{Bound, Machine};
use crate::grid::MapGrid;
use crate::plan::Stage;
use crate::simd::{PACKET, wide};

/// Fills `pixels` with the plan's first output, row by row.
pub fn map(bound: &Bound, grid: &MapGrid, pixels: &mut [f32]) {
    let mut machine = Machine::new(bound, [BATCH, 1, BATCH], BATCH);
    for_each_strip(&mut [(&mut machine, 1)], grid, |machines, strip| {
        let machine = &mut *machines[0].0;
        strip.select(machine);
        machine.run(Stage::Column);
        (0..strip.rows).for_each(|row| strip.write(row, &machine.output(0, row).0, pixels));
    });
}

/// One packet's width of a map, up to a batch of rows long. The row is the index on z and among the columns.
pub struct Strip {
    /// Its index on x.
    pub packet: usize,
    pub rows: usize,
    first_pixel: usize,
    width: usize,
    map_width: usize,
}

impl Strip {
    pub fn select(&self, machine: &mut Machine) {
        self.select_rows(machine, 0..self.rows);
        machine.sites.is_strip = true;
    }

    /// Each row also has a packet of its own on y.
    pub fn select_rows(&self, machine: &mut Machine, rows: impl Iterator<Item = usize>) {
        machine.sites.clear();
        rows.for_each(|row| machine.sites.push([self.packet, row, row], row));
    }

    #[inline]
    pub fn write(&self, row: usize, lanes: &[f32; PACKET], pixels: &mut [f32]) {
        let pixels = &mut pixels[self.first_pixel + row * self.map_width..][..self.width];
        match <&mut [f32; PACKET]>::try_from(&mut *pixels) {
            Ok(whole) => *whole = *lanes,
            Err(_) => pixels.copy_from_slice(&lanes[..self.width]),
        }
    }
}

/// Visits each strip once its x and z stages have run. Each machine comes with the number of ends that it takes.
pub fn for_each_strip(
    machines: &mut [(&mut Machine, usize)],
    grid: &MapGrid,
    mut visit: impl FnMut(&mut [(&mut Machine, usize)], &Strip),
) {
    let [width, height] = grid.size;
    let prepare =
        |machines: &mut [(&mut Machine, usize)], axis, packets, lanes: &dyn Fn(usize) -> [[f32; 2]; PACKET]| {
            for (machine, ends) in machines {
                for packet in 0..packets {
                    (0..*ends).for_each(|end| machine.set_coordinates(axis, end, packet, lanes(packet)));
                }
                machine.sites.is_strip = false;
                machine.run_along(Stage::AXES[axis], packets);
            }
        };
    for top in (0..height).step_by(BATCH) {
        let rows = BATCH.min(height - top);
        prepare(machines, 2, rows, &|row| [wide(grid.coordinate(1, top + row)); PACKET]);
        for left in (0..width).step_by(Machine::LANES) {
            let packets = BATCH.min((width - left).div_ceil(PACKET));
            let column = |packet: usize| left + packet * PACKET;
            prepare(machines, 0, packets, &|packet| {
                std::array::from_fn(|lane| wide(grid.coordinate(0, column(packet) + lane)))
            });
            for packet in 0..packets {
                let (first_pixel, strip_width) = (top * width + column(packet), PACKET.min(width - column(packet)));
                visit(machines, &Strip { packet, rows, first_pixel, width: strip_width, map_width: width });
            }
        }
    }
}
