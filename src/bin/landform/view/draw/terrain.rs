//! Draws the sky, and the chunks straight from the stream's buffers, with `terrain.wgsl`.
//!
//! Rendering is *camera-relative*: the eye is subtracted from each chunk's origin in f64, and the shader sees only the
//! difference. So the picture is as steady far from the world's origin as near it.

use super::pipeline::{Compositing, PipelineSpec, create_bind_group};
use super::screen::Screen;
use crate::view::camera::{Camera, Frustum, ViewAxes};
use crate::view::settings::Settings;
use crate::view::terrain::Terrain;
use bytemuck::{Pod, Zeroable};
use landform::glam::DVec3;
use landform::{DeviceChunk, DrawList, wgpu};

/// Half the side of a chunk of the default size.
const CHUNK_HALF_SIDE_IN_VOXELS: f64 = 16.0;
/// The radius of a sphere around a chunk and the vertices that lie just outside it. 1.75 is √3, rounded up.
const CHUNK_RADIUS_IN_VOXELS: f64 = 1.75 * (CHUNK_HALF_SIDE_IN_VOXELS + 2.0);
/// The eye is snapped to a grid with this many positions to a voxel.
const EYE_POSITIONS_PER_VOXEL: f64 = 256.0;
/// The sea level for a graph that has none: too far down for any ray to reach.
const NO_SEA: f64 = -1e30;

/// The `View` of `terrain.wgsl`, which describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ViewUniform {
    right: [f32; 3],
    finest_voxel: f32,
    up: [f32; 3],
    view_distance: f32,
    forward: [f32; 3],
    sea_level: f32,
    planet_up: [f32; 3],
    sea_radius: f32,
    altitude: f32,
    tints_levels: f32,
    is_wireframe: f32,
    padding: f32,
    palette: [[u8; 4]; 256],
}

pub struct TerrainRenderer {
    sky: wgpu::RenderPipeline,
    /// For chunks that have only materials.
    plain_ground: GroundPipelines,
    /// For chunks that have surface values.
    coloured_ground: GroundPipelines,
}

struct GroundPipelines {
    filled: wgpu::RenderPipeline,
    /// The same with lines in place of filled triangles, if the device has that feature.
    wireframe: Option<wgpu::RenderPipeline>,
}

impl GroundPipelines {
    fn new(screen: &Screen, filled: PipelineSpec) -> Self {
        let wireframe = PipelineSpec { polygon_mode: wgpu::PolygonMode::Line, ..filled };
        let supports_wireframe = screen.device.features().contains(wgpu::Features::POLYGON_MODE_LINE);
        Self { filled: filled.create(screen), wireframe: supports_wireframe.then(|| wireframe.create(screen)) }
    }

    fn choose(&self, settings: &Settings) -> &wgpu::RenderPipeline {
        self.wireframe.as_ref().filter(|_| settings.is_wireframe).unwrap_or(&self.filled)
    }
}

impl TerrainRenderer {
    pub fn new(screen: &Screen) -> Self {
        let module = screen.device.create_shader_module(wgpu::include_wgsl!("terrain.wgsl"));
        let sky = PipelineSpec {
            module: &module,
            name: "sky",
            vertex_buffers: &[],
            compositing: Compositing::Blended,
            polygon_mode: wgpu::PolygonMode::Fill,
        };
        let layouts = [DeviceChunk::VERTEX_LAYOUT, DrawList::INSTANCE_LAYOUT, DeviceChunk::SURFACE_LAYOUT].map(Some);
        let plain = PipelineSpec {
            module: &module,
            name: "plain_ground",
            vertex_buffers: &layouts[..2],
            compositing: Compositing::Opaque,
            polygon_mode: wgpu::PolygonMode::Fill,
        };
        let coloured = PipelineSpec { name: "coloured_ground", vertex_buffers: &layouts, ..plain };
        Self {
            sky: sky.create(screen),
            plain_ground: GroundPipelines::new(screen, plain),
            coloured_ground: GroundPipelines::new(screen, coloured),
        }
    }

    pub fn supports_wireframe(&self) -> bool {
        self.plain_ground.wireframe.is_some()
    }

    pub fn draw(
        &self,
        screen: &Screen,
        pass: &mut wgpu::RenderPass,
        terrain: &Terrain,
        camera: &Camera,
        settings: &Settings,
    ) {
        // With a snapped eye the shader's sums are exact, so two chunks agree on a shared vertex and no seam opens.
        let grid_spacing = terrain.voxel / EYE_POSITIONS_PER_VOXEL;
        let eye = (camera.eye / grid_spacing).round() * grid_spacing;
        let [width, height] = screen.size().map(f64::from);
        let axes = camera.axes(width / height);
        let view = ViewUniform::new(terrain, settings, eye, &axes);
        let view_buffer = screen.create_buffer(&[view], wgpu::BufferUsages::UNIFORM);
        let use_pipeline = |pass: &mut wgpu::RenderPass, pipeline| {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &create_bind_group(screen, pipeline, &[view_buffer.as_entire_binding()]), &[]);
        };

        // The sky is one triangle that covers the screen.
        use_pipeline(pass, &self.sky);
        pass.draw(0..3, 0..1);

        let chunks = visible_chunks(terrain, eye, &axes.frustum());
        // The graph cannot tell, since one that was just loaded may not be the scene's yet.
        let is_coloured = chunks.first().is_some_and(|chunk| chunk.surface_buffer().is_some());
        let ground = if is_coloured { &self.coloured_ground } else { &self.plain_ground };
        use_pipeline(pass, ground.choose(settings));
        DrawList::new(&screen.device, chunks, eye).draw(pass);
    }
}

impl ViewUniform {
    fn new(terrain: &Terrain, settings: &Settings, eye: DVec3, axes: &ViewAxes) -> Self {
        let graph = terrain.generator().graph();
        let sea_level = graph.sea_level().map_or(NO_SEA, |level| level - eye.y);
        let sea_radius = graph.sea_radius().unwrap_or(0.0);
        let palette_entry = |material: usize| {
            let [red, green, blue] = graph.material_color(material as u8);
            [red, green, blue, u8::MAX]
        };
        Self {
            right: axes.right.as_vec3().into(),
            finest_voxel: terrain.voxel as f32,
            up: axes.up.as_vec3().into(),
            view_distance: terrain.view_distance as f32,
            forward: axes.forward.as_vec3().into(),
            sea_level: sea_level as f32,
            planet_up: eye.normalize_or(DVec3::Y).as_vec3().into(),
            sea_radius: sea_radius as f32,
            altitude: (eye.length() - sea_radius) as f32,
            tints_levels: settings.tints_levels.into(),
            is_wireframe: settings.is_wireframe.into(),
            padding: 0.0,
            palette: std::array::from_fn(palette_entry),
        }
    }
}

/// The chunks that may be in view. The nearest come first, so that the depth test rejects what they hide.
fn visible_chunks<'a>(terrain: &'a Terrain, eye: DVec3, frustum: &Frustum) -> Vec<&'a DeviceChunk> {
    let center = |chunk: &DeviceChunk| chunk.origin - eye + DVec3::splat(CHUNK_HALF_SIDE_IN_VOXELS * chunk.voxel);
    let mut chunks: Vec<&DeviceChunk> = terrain
        .meshes()
        .filter(|chunk| frustum.may_contain_sphere(center(chunk), CHUNK_RADIUS_IN_VOXELS * chunk.voxel))
        .collect();
    chunks.sort_by(|a, b| center(a).length().total_cmp(&center(b).length()));
    chunks
}
