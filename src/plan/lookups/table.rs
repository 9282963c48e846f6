//! Reads from a table of f32. Columns and rows are f32 too, as every value on a plan's tape is.

use crate::plan::kernel::Kernel;
use crate::plan::number::SingleFloat;
use crate::plan::tables::TableId;

/// One row of a table.
pub struct Row<'a> {
    table: TableId,
    index: SingleFloat<'a>,
}

impl<'a> Row<'a> {
    pub fn new(table: impl Into<TableId>, index: SingleFloat<'a>) -> Self {
        Self { table: table.into(), index }
    }

    /// The value in a column that is computed at run time.
    pub fn fetch(&self, column: SingleFloat<'a>) -> SingleFloat<'a> {
        SingleFloat::intrinsic(Kernel::Fetch(self.table.clone()), &[column, self.index])
    }

    /// The value in a fixed column.
    pub fn column(&self, column: usize) -> SingleFloat<'a> {
        self.fetch(self.index.number(column as f64))
    }

    /// A field of the struct that the row holds. `offset` is the field's offset in bytes.
    pub fn field(&self, offset: usize) -> SingleFloat<'a> {
        self.element(offset, 0)
    }

    /// One f32 of a field that is an array. `offset` is the field's offset in bytes.
    pub fn element(&self, offset: usize, index: usize) -> SingleFloat<'a> {
        self.column(offset / size_of::<f32>() + index)
    }
}
