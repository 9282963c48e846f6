//! The 3d view: the density's surface in sunlight, drawn by ray marching with no mesh.
//!
//! The panel is cut into square *patches*, which are rendered in parallel. Each phase takes all the rays of a patch at
//! once, so that the back end evaluates many points in each call:
//!
//! 1. [`camera`] casts the rays, and [`march`] finds where they meet the surface, guided by the density's [`terms`].
//!    In a world, those that pass near [`edits`] are checked by exact rays.
//! 2. [`rasterize`] draws the scattered [`objects`] in front of it, and [`hits`] estimates the ground's normals.
//! 3. [`occlusion`] works out soft shadows and ambient occlusion, [`sparse`]ly, and [`albedo`] the ground's colour.
//! 4. [`shade`] puts those together with the [`water`], and the sun, sky and haze of [`light`].
//!
//! With supersampling, [`patch`] then averages the rays of each pixel.

mod albedo;
mod camera;
mod edits;
mod hits;
mod light;
mod march;
mod objects;
mod occlusion;
mod patch;
mod rasterize;
mod ray;
mod scout;
mod shade;
mod sparse;
mod terms;
mod water;

use super::context::{Panel, PanelContext};
use super::palette;
use super::survey::{Surface, Surveyor};
use super::value_range::ValueRange;
use crate::error::Result;
use crate::grid::{Aabb, indices_between};
use crate::program::StepId;
use camera::{Camera, compass_direction};
use glam::{DVec3, IVec3};
use light::Light;
use objects::VisibleObjects;
use terms::Terms;

/// The sun's compass bearing and elevation, in degrees.
const DEFAULT_SUN: [f64; 2] = [245.0, 27.0];
/// Half the side of the cube around the origin that is shown if there is no surface and no box, in metres.
const EMPTY_SCENE_HALF_SIDE: f64 = 256.0;
/// The cells along each axis of the grid on which a painted node's range is measured.
const PAINT_GRID_CELLS: IVec3 = IVec3::new(64, 8, 64);

/// Everything that the patches of a panel share.
struct RenderScene<'a> {
    context: &'a PanelContext<'a>,
    /// The step whose surface is drawn: the terrain's density, or a node that stands in for it.
    density: StepId,
    surveyor: Surveyor<'a>,
    terms: Terms,
    /// The part of the surface that the camera frames.
    surface: Surface,
    paint: Option<Paint>,
    camera: Camera,
    /// The rays along each side of a pixel.
    supersampling: usize,
    light: Light,
    objects: VisibleObjects,
}

/// A node whose values colour the ground.
#[derive(Clone, Copy)]
struct Paint {
    node: StepId,
    range: ValueRange,
}

pub fn draw(context: &PanelContext) -> Result<Panel> {
    let preview = context.preview;
    let Subject { density, painted_node } = Subject::choose(context)?;

    // Find the surface, and frame it. A chosen box is a *cutaway*: nothing outside it is drawn.
    let surveyor = Surveyor::new(context.generator, density)?;
    let cutaway = context.chosen_box(Some(density))?;
    let found = match cutaway {
        Some(cutaway) => surveyor.find_within(cutaway)?,
        None => surveyor.find_surface()?,
    };
    let surface = surface_to_frame(found, cutaway);
    let supersampling = preview.supersampling.unwrap_or(1) as usize;
    let camera = Camera::framing(context, &surveyor, surface, cutaway, supersampling)?;

    // Render it.
    let paint = match painted_node {
        Some(node) => Some(Paint { node, range: measure_range(context, node, surface.aabb)? }),
        None => None,
    };
    let [bearing, elevation] = preview.sun.unwrap_or(DEFAULT_SUN);
    let light = Light { to_sun: compass_direction(bearing, elevation), haze: camera.haze_start..camera.far };
    let terms = Terms::of(context.graph(), density);
    // Objects would hide a node that is being looked at.
    let objects = match context.node {
        Some(_) => VisibleObjects::default(),
        None => VisibleObjects::gather(context.generator, &camera, light.to_sun)?,
    };
    let scene =
        RenderScene { context, density, surveyor, terms, surface, paint, camera, supersampling, light, objects };
    let patch::Rendering { mut canvas, shows_surface } = scene.render()?;

    canvas.draw_title(context.title);
    if let Some(Paint { range, .. }) = paint {
        canvas.draw_legend(range, "", &|value| palette::viridis(value, range));
    }

    let mut warning = None;
    if !shows_surface || found.is_none() {
        // Directions start from an empty cutaway, or else from the eye.
        let Camera { eye, scene_radius, .. } = scene.camera;
        let start = match cutaway {
            Some(cutaway) if found.is_none() => cutaway,
            _ => Aabb::from_corners(eye, eye).expanded(scene_radius / 16.0),
        };
        warning = Some(scene.surveyor.directions_to_surface("the view", start)?);
    }
    Ok(Panel { canvas, warning })
}

/// The steps that a panel shows.
struct Subject {
    /// The step whose surface is drawn.
    density: StepId,
    /// The step whose values colour that surface.
    painted_node: Option<StepId>,
}

impl Subject {
    /// A node that depends on y and crosses 0 is drawn as a solid. Any other is painted on the terrain, except for the
    /// graph's outputs, which the terrain shows anyway.
    fn choose(context: &PanelContext) -> Result<Self> {
        let graph = context.graph();
        let is_output = |node: StepId| {
            ["density", "height", "material"].iter().any(|name| graph.float_node(name).is_ok_and(|id| id == node))
        };
        let node = context.node.filter(|&node| !is_output(node));
        if let Some(node) = node
            && graph.depends_on_y(node)
            && Surveyor::new(context.generator, node)?.find_surface()?.is_some()
        {
            return Ok(Self { density: node, painted_node: None });
        }
        Ok(Self { density: graph.density()?, painted_node: node })
    }
}

/// What the camera frames, from the surface that was found and the box that was asked for.
fn surface_to_frame(found: Option<Surface>, cutaway: Option<Aabb>) -> Surface {
    let aabb = match (found, cutaway) {
        (Some(found), None) => return found,
        // The ground under the surface shows on the cutaway's sides, down to its bottom.
        (Some(found), Some(cutaway)) => Aabb::from_corners(found.aabb.min.with_y(cutaway.min.y), found.aabb.max),
        (None, Some(cutaway)) => cutaway,
        (None, None) => Aabb::from_corners(DVec3::ZERO, DVec3::ZERO).expanded(EMPTY_SCENE_HALF_SIDE),
    };
    Surface { aabb, nearest: aabb.center(), is_endless: false }
}

/// The range of a node's values on a coarse grid over a box.
fn measure_range(context: &PanelContext, node: StepId, aabb: Aabb) -> Result<ValueRange> {
    let point_at = |index: IVec3| aabb.min + aabb.size() * index.as_dvec3() / PAINT_GRID_CELLS.as_dvec3();
    let points: Vec<DVec3> = indices_between([IVec3::ZERO, PAINT_GRID_CELLS + 1]).map(point_at).collect();
    let mut range = ValueRange { min: f64::MAX, max: f64::MIN };
    for value in context.sample(node, &points)? {
        range.min = range.min.min(value);
        range.max = range.max.max(value);
    }
    Ok(range)
}
