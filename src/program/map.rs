//! *Map nodes*: the operations of a program that see a whole map at once, such as erosion.
//!
//! A map node is not a step. It samples some steps, its *pins*, on the grid of the program's *extent*, and makes one or
//! more images of them, its *outputs*. A step then reads an output, as it would read a texture.
//!
//! The images depend on the params and the seed, so a program only numbers them. They come with its
//! [`Inputs`](super::Inputs).

use super::{Filter, StepId};
use crate::assets::{GradeTable, Roads, Shared};

/// The uniform steps that hold an extent's values. Each pair is for x and z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ExtentSteps {
    pub min: [StepId; 2],
    pub max: [StepId; 2],
    pub cell: StepId,
    /// The number of samples.
    pub size: [StepId; 2],
}

impl ExtentSteps {
    pub fn all(&self) -> Vec<StepId> {
        [&self.min[..], &self.max, &[self.cell], &self.size].concat()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct MapNode {
    pub kind: MapKind,
    pub pins: MapPins,
    /// The index of the user's node that first asked for it.
    pub node: u32,
}

/// The steps that a map node samples. None depends on y. One that the node has no use for is a constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapPins {
    pub input: StepId,
    pub hardness: StepId,
    pub rain: StepId,
}

impl MapPins {
    pub fn all(&self) -> [StepId; 3] {
        [self.input, self.hardness, self.rain]
    }
}

/// What a map node does, with the uniform steps of its settings. `raster::Operation` has the same cases, with values
/// in place of steps, and lists their outputs.
#[derive(Clone, Debug, PartialEq)]
pub enum MapKind {
    Erode(ErosionSteps),
    Slump {
        angle: StepId,
    },
    Flow,
    Lakes {
        min_depth: StepId,
    },
    Rivers {
        min_area: StepId,
        width: StepId,
    },
    Blur {
        radius: StepId,
    },
    Bake,
    Autolevel,
    DistanceToMask,
    Occlusion {
        radius: StepId,
    },
    /// This one is no raster operation, and needs no extent. It samples its pin along the roads, and its outputs are
    /// the tables of [`Roads::grade`].
    Grade {
        roads: Shared<Roads>,
        smoothing: StepId,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ErosionSteps {
    pub strength: StepId,
    pub valley_size: Option<StepId>,
    pub talus_angle: StepId,
    pub sediment: StepId,
    pub sea_level: Option<StepId>,
    pub seed: StepId,
}

/// One output of one map node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MapOutput {
    /// An index into [`Program::maps`](super::Program::maps).
    pub map: usize,
    /// An index among that node's outputs.
    pub index: usize,
}

impl MapOutput {
    /// One of the outputs of a map node that grades roads.
    pub fn of_grade(map: usize, table: GradeTable) -> Self {
        Self { map, index: table as usize }
    }
}

/// A map node's output, and how it is read. A position beyond its samples is moved to the nearest edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MapSampler {
    pub output: MapOutput,
    pub filter: Filter,
}
