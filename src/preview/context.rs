//! What a view is handed to draw one panel, and what it hands back.

use super::canvas::{Canvas, Size};
use super::natural_box::{box_over_extent, image_extent, natural_box};
use super::settings::Preview;
use super::survey::Surveyor;
use crate::error::Result;
use crate::generator::{BackendImpl, Generator};
use crate::graph::Graph;
use crate::grid::{Aabb, Extent};
use crate::program::StepId;
use glam::DVec3;

/// The margin around a closed shape, as a fraction of its longest side.
const SHAPE_MARGIN: f64 = 0.08;

/// Everything that one panel is drawn from.
pub struct PanelContext<'a> {
    pub preview: &'a Preview,
    /// The generator, set to the panel's seed.
    pub generator: &'a Generator,
    pub backend: &'a dyn BackendImpl,
    /// The node to show, or `None` for the terrain.
    pub node: Option<StepId>,
    /// The seed and the node's name. Either may be missing.
    pub title: &'a str,
    pub size: Size,
}

/// A finished panel.
pub struct Panel {
    pub canvas: Canvas,
    /// Directions to the surface, if the panel shows none.
    pub warning: Option<String>,
}

/// The part of the world that a map or a slice shows.
pub struct Frame {
    pub aabb: Aabb,
    /// Whether the box is a piece of land that goes on past its sides.
    pub is_endless: bool,
}

impl PanelContext<'_> {
    pub fn graph(&self) -> &Graph {
        self.generator.graph()
    }

    pub fn node_or_density(&self) -> Result<StepId> {
        match self.node {
            Some(node) => Ok(node),
            None => self.graph().density(),
        }
    }

    /// Evaluates a root at each point, on the back end. A world's density and material have its edits.
    pub fn sample(&self, root: StepId, points: &[DVec3]) -> Result<Vec<f64>> {
        self.generator.sample_edited(self.backend, &[root], points)
    }

    /// The height of the water in metres, from the settings or else from the graph, if it is the same everywhere.
    pub fn sea_level(&self) -> Option<f64> {
        self.preview.sea_level.or_else(|| self.graph().sea_level())
    }

    /// Where the land of a step ends: at the graph's extent, or else at the edges of an image that it reads.
    pub fn land_extent(&self, root: StepId) -> Option<Extent> {
        self.graph().extent().or_else(|| image_extent(self.graph(), root))
    }

    /// The box that was asked for, or else that of the land's extent, around the surface of `density` if there is one.
    pub fn chosen_box(&self, density: Option<StepId>) -> Result<Option<Aabb>> {
        if let Some(aabb) = self.preview.requested_box() {
            return Ok(Some(aabb));
        }
        let extent = density.or(self.node).and_then(|root| self.land_extent(root));
        let Some(extent) = extent else { return Ok(None) };
        let Some(density) = density else { return Ok(Some(box_over_extent(&extent))) };
        // Leave a cell below the ground, and above both it and the sea.
        let mut aabb = self.generator.box_around_surface(&extent, density)?;
        aabb.min.y -= extent.cell;
        aabb.max.y = aabb.max.y.max(self.sea_level().unwrap_or(f64::MIN)) + extent.cell;
        Ok(Some(aabb))
    }

    /// The chosen box, or else one around the terrain's surface, or else the natural box of `root`.
    pub fn frame(&self, root: StepId) -> Result<Frame> {
        if let Some(aabb) = self.chosen_box(self.graph().density().ok())? {
            return Ok(Frame { aabb, is_endless: false });
        }
        let surface = match self.graph().density() {
            Ok(density) => Surveyor::new(self.generator, density)?.find_surface()?,
            Err(_) => None,
        };
        Ok(match surface {
            Some(land) if land.is_endless => Frame { aabb: land.aabb, is_endless: true },
            Some(shape) => {
                let margin = SHAPE_MARGIN * shape.aabb.size().max_element();
                Frame { aabb: shape.aabb.expanded(margin), is_endless: false }
            }
            None => Frame { aabb: natural_box(self.graph(), root), is_endless: false },
        })
    }
}
