//! The tables of f32 that a plan reads.
//!
//! An asset's table is part of the plan. A map node's changes with the params and the seed, so the plan only names it,
//! and it is *bound* together with them.

use crate::assets::{Image, Shared, Table};
use crate::program::{Inputs, MapOutput};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TableId {
    Asset(Shared<Table>),
    Map(MapTable),
}

impl From<&Shared<Table>> for TableId {
    fn from(table: &Shared<Table>) -> Self {
        Self::Asset(table.clone())
    }
}

/// One of the tables of a map node's output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MapTable {
    pub output: MapOutput,
    pub part: ImagePart,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImagePart {
    Pixels,
    PyramidBlocks,
    PyramidLevels,
}

impl ImagePart {
    pub fn of(self, image: &Image) -> &Shared<Table> {
        match self {
            Self::Pixels => &image.pixels,
            Self::PyramidBlocks => &image.pyramid().blocks,
            Self::PyramidLevels => &image.pyramid().levels,
        }
    }
}

/// The tables that some names stand for, with one choice of params and seed.
pub struct BoundTables(Vec<(MapTable, Shared<Table>)>);

impl BoundTables {
    /// A pyramid is built when it is first bound, so maps that are never bounded need none.
    pub fn new(names: &[MapTable], inputs: &Inputs) -> Self {
        Self(names.iter().map(|&name| (name, name.part.of(inputs.map(name.output)).clone())).collect())
    }

    pub fn find(&self, name: MapTable) -> Option<&Shared<Table>> {
        self.0.iter().find(|(bound, _)| *bound == name).map(|(_, table)| table)
    }

    /// Any table of the plan that these were bound for.
    pub fn get<'a>(&'a self, id: &'a TableId) -> &'a Table {
        match id {
            TableId::Asset(table) => table,
            TableId::Map(name) => self.find(*name).expect("all of a plan's tables are bound"),
        }
    }
}
