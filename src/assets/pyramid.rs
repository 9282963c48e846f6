//! A min-max pyramid, which bounds an image's values over any box in a few reads.
//!
//! Each level cuts the image into *blocks* of pixels, twice as long on each axis as those of the level before, and
//! holds each block's min and max. At a coarse enough level, any box lies within two blocks on each axis.
//!
//! All levels share one table, whose shorter rows are padded with zeros. For an image of 16 by 8 pixels:
//!
//! ```text
//! level 0   min max  min max  min max  min max
//!           min max  min max  min max  min max
//! level 1   min max  min max   0   0    0   0
//! level 2   min max   0   0    0   0    0   0
//! ```

use super::{Shared, Table};
use bytemuck::{Pod, Zeroable};

/// Level n has blocks of `2^(FIRST_LEVEL + n)` pixels a side, and the last level has one block.
pub struct Pyramid {
    /// The levels, one under the other, and within each its layers. A block takes two columns: its min and its max.
    pub blocks: Shared<Table>,
    /// A row for each level: the index of its first row in `blocks`, and the number of rows in each of its layers.
    pub levels: Shared<Table>,
}

/// A row of [`Pyramid::levels`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LevelRows {
    first_row: f32,
    rows_per_layer: f32,
}

impl Pyramid {
    /// The base-2 logarithm of the side of the smallest blocks. Finer ones would cost more memory than they save work.
    pub const FIRST_LEVEL: u32 = 2;

    /// `size` is the number of columns, of rows in a layer, and of layers.
    pub fn new(pixels: &[f32], size: [usize; 3]) -> Self {
        let mut level = Level::downsample(size, 1 << Self::FIRST_LEVEL, |index| [pixels[index]; 2]);
        let mut blocks = Table { width: 2 * level.size[0], values: Vec::new() };
        let mut levels = Vec::new();
        loop {
            let [columns, rows_per_layer, _] = level.size;
            levels.push(LevelRows { first_row: blocks.rows() as f32, rows_per_layer: rows_per_layer as f32 });
            for row in level.ranges.chunks(columns) {
                let padded_length = blocks.values.len() + blocks.width;
                blocks.values.extend(row.as_flattened());
                blocks.values.resize(padded_length, 0.0);
            }
            if level.size == [1; 3] {
                break;
            }
            level = Level::downsample(level.size, 2, |index| level.ranges[index]);
        }
        blocks.values.shrink_to_fit();
        Self { blocks: Shared::new(blocks), levels: Table::shared(&levels) }
    }
}

/// One level, before it is copied into the table.
struct Level {
    /// The number of columns, rows and layers of blocks.
    size: [usize; 3],
    /// Each block's min and max. The column varies fastest, then the row.
    ranges: Vec<[f32; 2]>,
}

impl Level {
    /// Merges cubes of `factor` elements a side in a finer grid, whose min and max at an index `range_at` gives.
    fn downsample(fine_size: [usize; 3], factor: usize, range_at: impl Fn(usize) -> [f32; 2]) -> Self {
        let [fine_columns, fine_rows, fine_layers] = fine_size;
        let size = fine_size.map(|side| side.div_ceil(factor));
        let [columns, rows, layers] = size;
        let mut ranges = vec![[f32::MAX, f32::MIN]; columns * rows * layers];

        // The finer grid is read in the order of its memory, a row at a time through all its layers.
        for fine_row in 0..fine_rows * fine_layers {
            let row = fine_row % fine_rows / factor;
            let layer = fine_row / fine_rows / factor;
            let row_ranges = &mut ranges[(layer * rows + row) * columns..][..columns];
            for (column, [min, max]) in row_ranges.iter_mut().enumerate() {
                for fine_column in column * factor..fine_columns.min((column + 1) * factor) {
                    let [fine_min, fine_max] = range_at(fine_row * fine_columns + fine_column);
                    *min = min.min(fine_min);
                    *max = max.max(fine_max);
                }
            }
        }
        Self { size, ranges }
    }
}
