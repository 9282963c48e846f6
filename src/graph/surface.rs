//! What a [`Graph`] says of its surface: colours, layers, water and scattered objects.

use super::Graph;
use super::lower::{Lowered, ScatterLayer, SurfaceSteps, WaterShape};
use crate::color::Palette;
use crate::grid::Aabb;
use crate::mesh::{Mesh, SurfaceValues};
use crate::program::{Expr, Function, Op, Tape};
use crate::reference::Evaluator;
use glam::DVec3;
use std::cell::RefCell;
use std::sync::Arc;

impl Graph {
    /// Whether meshes have [`SurfaceValues`]: whether there is a `[surface]`, or a colour in
    /// `[materials]`.
    pub fn has_surface_values(&self) -> bool {
        !self.lowered.surface.vertex_roots.is_empty()
    }

    /// Whether the graph chooses any colour, in `[surface]` or in `[materials]`. Only then do mesh files hold colours.
    pub fn has_colors(&self) -> bool {
        self.lowered.surface.color.is_some() || self.palette().has_chosen_colors()
    }

    /// A material's red, green and blue in sRGB: those that `[materials]` gives it, or else the default ones.
    pub fn material_color(&self, material: u8) -> [u8; 3] {
        self.palette().color(material)
    }

    /// Each vertex's red, green and blue in sRGB: from the mesh's surface values or, if it has none, by its material.
    pub fn vertex_colors(&self, mesh: &Mesh) -> impl ExactSizeIterator<Item = [u8; 3]> {
        mesh.vertices.iter().enumerate().map(|(index, vertex)| match mesh.surface.get(index) {
            Some(&SurfaceValues { color: [red, green, blue, _], .. }) => [red, green, blue],
            None => self.material_color(vertex.material as u8),
        })
    }

    /// The name and the number of each entry of `[materials]`, in the file's order.
    pub fn materials(&self) -> impl Iterator<Item = (&str, u8)> {
        self.definition.materials.named.iter().map(|(name, id)| (name.as_str(), *id))
    }

    /// The names of the nodes in `surface.layers`, in order.
    pub fn layers(&self) -> impl Iterator<Item = &str> {
        self.definition.surface.layers.iter().map(|key| key.name.as_str())
    }

    /// The names of the scatter layers, in the file's order.
    pub fn scatter_layers(&self) -> impl Iterator<Item = &str> {
        self.lowered.scatter.iter().map(|layer| layer.name.as_str())
    }

    /// The least metres between the objects of a scatter layer, or `None` if there is no layer of that name.
    pub fn scatter_spacing(&self, layer: &str) -> Option<f64> {
        self.scatter_layer(layer).map(|layer| layer.spacing)
    }

    pub(crate) fn scatter_layer(&self, name: &str) -> Option<&ScatterLayer> {
        self.lowered.scatter.iter().find(|layer| layer.name == name)
    }

    /// Whether there is a sea, or any other water.
    pub fn has_water(&self) -> bool {
        self.surface().water.is_some()
    }

    /// The height of the water, if that is the same everywhere: `surface.water`, or else a param named `sea_level`.
    pub fn sea_level(&self) -> Option<f64> {
        self.level_of_water(WaterShape::Plane)
    }

    /// The radius of a planet's sea, if the graph has a `surface.water_radius`.
    pub fn sea_radius(&self) -> Option<f64> {
        self.level_of_water(WaterShape::Sphere)
    }

    fn level_of_water(&self, shape: WaterShape) -> Option<f64> {
        let level = self.surface().water.filter(|water| water.shape == shape)?.level;
        Some(Evaluator::new(self.program(), &self.inputs, &[level]).evaluate(DVec3::ZERO).value(level))
    }

    pub(crate) fn surface(&self) -> &SurfaceSteps {
        &self.lowered.surface
    }

    pub(crate) fn palette(&self) -> &Palette {
        &self.definition.materials.palette
    }

    pub(crate) fn scatter(&self) -> &[ScatterLayer] {
        &self.lowered.scatter
    }

    /// A graph whose terrain is this one's water, with nothing on it.
    pub(crate) fn water_as_terrain(&self) -> Option<Self> {
        let lowered = Lowered {
            density: Some(self.surface().water?.density),
            height: None,
            material: None,
            surface: SurfaceSteps::default(),
            ..Lowered::clone(&self.lowered)
        };
        Some(Self { lowered: Arc::new(lowered), ..self.clone() })
    }

    /// A copy of the graph in which all is air outside a box, in metres.
    pub(crate) fn cut_to(&self, aabb: Aabb) -> Self {
        let mut lowered = Lowered::clone(&self.lowered);
        let Some(id) = lowered.density else { return self.clone() };
        let program = Arc::make_mut(&mut lowered.program);
        let tape = RefCell::new(Tape::after(std::mem::take(&mut program.steps)));

        let mut density = Expr { tape: &tape, id };
        for axis in 0..3 {
            let coordinate = Expr::new(&tape, Op::Intrinsic(Function::Coordinate(axis)), &[]);
            density = density.max((aabb.min[axis] - coordinate).max(coordinate - aabb.max[axis]));
        }
        lowered.density = Some(density.id);
        lowered.height = None;
        program.steps = tape.take().steps;
        Self { lowered: Arc::new(lowered), ..self.clone() }
    }
}
