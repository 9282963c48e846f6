//! Draws the sky, and the chunks straight from the stream's buffers, with `terrain.wgsl`.
//!
//! Rendering is *camera-relative*: the eye is subtracted from each chunk's origin in f64, and the shader sees only the
//! difference. So the picture is as steady far from the world's origin as near it.

use super::pipeline::{Compositing, PipelineSpec, create_bind_group};
use super::screen::{DEPTH_FORMAT, Screen, begin_pass};
use crate::window::WHOLE_TEXTURE;
use crate::window::camera::{Camera, Frustum, ViewAxes};
use crate::window::terrain::Terrain;
use bytemuck::{Pod, Zeroable};
use landform::glam::DVec3;
use landform::{DeviceChunk, DrawList, wgpu};

/// The eye is snapped to a grid with this many positions to a voxel.
const EYE_POSITIONS_PER_VOXEL: f64 = 256.0;
/// The sea level for a graph that has none: too far down for any ray to reach.
const NO_SEA: f64 = -1e30;

/// A view of the terrain, and where in the window it goes.
pub struct Shot<'a> {
    pub terrain: &'a Terrain,
    pub camera: Camera,
    pub style: Style,
    pub rect: egui::Rect,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Style {
    pub is_wireframe: bool,
    /// Whether each level of detail is tinted with a hue of its own.
    pub tints_levels: bool,
    /// Whether the light is white and the air clear, so that colours can be read against a legend.
    pub is_neutral: bool,
}

impl Shot<'_> {
    /// The texture that holds the latest shot.
    pub const TEXTURE: egui::TextureId = egui::TextureId::User(0);

    /// Shows that texture throughout a painter's rectangle.
    pub fn paint(painter: &egui::Painter) {
        painter.image(Self::TEXTURE, painter.clip_rect(), WHOLE_TEXTURE, egui::Color32::WHITE);
    }
}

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
    is_neutral: f32,
    palette: [[u8; 4]; 256],
}

pub struct TerrainRenderer {
    sky: wgpu::RenderPipeline,
    /// For chunks that have only materials.
    plain_ground: GroundPipelines,
    /// For chunks that have surface values.
    colored_ground: GroundPipelines,
    picture: Option<Picture>,
}

/// The textures that the terrain is drawn into.
struct Picture {
    color: wgpu::Texture,
    depth: wgpu::Texture,
    /// What they show: the terrain's version, the camera and the style.
    shown: Option<(u64, Camera, Style)>,
}

impl Picture {
    fn new(screen: &Screen, size: [u32; 2]) -> Self {
        let target = wgpu::TextureUsages::RENDER_ATTACHMENT;
        Self {
            color: screen.create_texture(size, screen.color_format(), target | wgpu::TextureUsages::TEXTURE_BINDING),
            depth: screen.create_texture(size, DEPTH_FORMAT, target),
            shown: None,
        }
    }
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

    fn choose(&self, style: Style) -> &wgpu::RenderPipeline {
        self.wireframe.as_ref().filter(|_| style.is_wireframe).unwrap_or(&self.filled)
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
        let colored = PipelineSpec { name: "colored_ground", vertex_buffers: &layouts, ..plain };
        Self {
            sky: sky.create(screen),
            plain_ground: GroundPipelines::new(screen, plain),
            colored_ground: GroundPipelines::new(screen, colored),
            picture: None,
        }
    }

    /// Gives a texture of the shot. It is drawn again only if it would differ from the last.
    pub fn render(&mut self, screen: &Screen, shot: &Shot, pixels_per_point: f32) -> wgpu::Texture {
        let max_side = screen.device.limits().max_texture_dimension_2d;
        let pixels: [f32; 2] = (shot.rect.size() * pixels_per_point).round().into();
        let size = pixels.map(|side| (side as u32).clamp(1, max_side));
        let fitting = self.picture.take().filter(|picture| [picture.color.width(), picture.color.height()] == size);
        let mut picture = fitting.unwrap_or_else(|| Picture::new(screen, size));

        let wanted = Some((shot.terrain.version(), shot.camera, shot.style));
        if picture.shown != wanted {
            picture.shown = wanted;
            let color = picture.color.create_view(&Default::default());
            let depth = picture.depth.create_view(&Default::default());
            let mut encoder = screen.device.create_command_encoder(&Default::default());
            self.draw(screen, &mut begin_pass(&mut encoder, &color, &depth), shot);
            // The frame's own submission reports a lost device.
            _ = screen.queue.submit([encoder.finish()]);
        }
        self.picture.insert(picture).color.clone()
    }

    fn draw(&self, screen: &Screen, pass: &mut wgpu::RenderPass, shot: &Shot) {
        let &Shot { terrain, camera, style, rect } = shot;
        // With a snapped eye the shader's sums are exact, so two chunks agree on a shared vertex and no seam opens.
        let grid_spacing = terrain.voxel() / EYE_POSITIONS_PER_VOXEL;
        let eye = (camera.eye / grid_spacing).round() * grid_spacing;
        let axes = camera.axes(rect.aspect_ratio().into());
        let view = ViewUniform::new(terrain, style, eye, &axes);
        let view_buffer = screen.create_buffer(&[view], wgpu::BufferUsages::UNIFORM);
        let use_pipeline = |pass: &mut wgpu::RenderPass, pipeline| {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &create_bind_group(screen, pipeline, &[view_buffer.as_entire_binding()]), &[]);
        };

        // The sky is one triangle that covers the screen.
        use_pipeline(pass, &self.sky);
        pass.draw(0..3, 0..1);

        let chunks = visible_chunks(terrain, eye, &axes.frustum());
        // Old and new meshes can be shown together, and only one of their graphs may have colours.
        let (colored, plain): (Vec<_>, Vec<_>) = chunks.into_iter().partition(|chunk| chunk.surface_buffer().is_some());
        for (chunks, ground) in [(colored, &self.colored_ground), (plain, &self.plain_ground)] {
            if !chunks.is_empty() {
                use_pipeline(pass, ground.choose(style));
                DrawList::new(&screen.device, chunks, eye).draw(pass);
            }
        }
    }
}

impl ViewUniform {
    fn new(terrain: &Terrain, style: Style, eye: DVec3, axes: &ViewAxes) -> Self {
        let graph = terrain.generator().graph();
        let sea_level = graph.sea_level().map_or(NO_SEA, |level| level - eye.y);
        let sea_radius = graph.sea_radius().unwrap_or(0.0);
        let palette_entry = |material: usize| {
            let [red, green, blue] = graph.material_color(material as u8);
            [red, green, blue, u8::MAX]
        };
        Self {
            right: axes.right.as_vec3().into(),
            finest_voxel: terrain.voxel() as f32,
            up: axes.up.as_vec3().into(),
            view_distance: terrain.view_distance() as f32,
            forward: axes.forward.as_vec3().into(),
            sea_level: sea_level as f32,
            planet_up: eye.normalize_or(DVec3::Y).as_vec3().into(),
            sea_radius: sea_radius as f32,
            altitude: (eye.length() - sea_radius) as f32,
            tints_levels: style.tints_levels.into(),
            is_wireframe: style.is_wireframe.into(),
            is_neutral: style.is_neutral.into(),
            palette: std::array::from_fn(palette_entry),
        }
    }
}

/// The chunks that may be in view. The nearest come first, so that the depth test rejects what they hide.
fn visible_chunks<'a>(terrain: &'a Terrain, eye: DVec3, frustum: &Frustum) -> Vec<&'a DeviceChunk> {
    let mut meshes = terrain.meshes();
    meshes.retain(|mesh| frustum.may_contain_chunk(mesh.chunk.origin - eye, mesh.side));
    meshes.sort_by(|a, b| a.center().distance(eye).total_cmp(&b.center().distance(eye)));
    meshes.into_iter().map(|mesh| mesh.chunk).collect()
}
