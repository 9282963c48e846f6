//! The one form in which an asset reaches the CPU and GPU back ends: a grid of f32.

use super::Shared;

/// Rows of f32, one after the other. Neither side is over 2^24, so a float can hold a row's or a column's index.
#[derive(Default)]
pub struct Table {
    /// The number of floats in a row.
    pub width: usize,
    pub values: Vec<f32>,
}

impl Table {
    /// A table with one row for each struct, whose fields must all be f32.
    pub fn from_rows<Row: bytemuck::Pod>(rows: &[Row]) -> Self {
        Self { width: size_of::<Row>() / size_of::<f32>(), values: bytemuck::cast_slice(rows).to_vec() }
    }

    /// The same, ready to be shared.
    pub fn shared<Row: bytemuck::Pod>(rows: &[Row]) -> Shared<Self> {
        Shared::new(Self::from_rows(rows))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.values.len() / self.width
    }
}
