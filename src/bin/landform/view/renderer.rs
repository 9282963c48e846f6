//! Draws the sky, and the chunks straight from the stream's buffers.

use super::camera::Camera;
use super::panel::Settings;
use super::screen::{Screen, Style};
use super::terrain::Terrain;
use landform::glam::{DVec3, DVec4};
use landform::{DeviceChunk, wgpu};

/// Of a chunk, with the vertices that lie just outside it.
const HALF_CELLS: f64 = 16.0;
const RADIUS: f64 = 1.75 * (HALF_CELLS + 2.0);

pub struct Renderer {
    sky: wgpu::RenderPipeline,
    ground: wgpu::RenderPipeline,
    wires: Option<wgpu::RenderPipeline>,
}

impl Renderer {
    pub fn new(screen: &Screen) -> Self {
        let module = screen.device.create_shader_module(wgpu::include_wgsl!("terrain.wgsl"));
        let attributes = &wgpu::vertex_attr_array![3 => Float32x4];
        let place =
            wgpu::VertexBufferLayout { array_stride: 16, step_mode: wgpu::VertexStepMode::Instance, attributes };
        let buffers = &[Some(DeviceChunk::VERTEX_LAYOUT), Some(place)];
        let ground =
            |polygon_mode| screen.pipeline(&module, Style { name: "ground", buffers, is_solid: true, polygon_mode });
        Self {
            sky: screen.pipeline(&module, Style { name: "sky", ..Style::default() }),
            ground: ground(wgpu::PolygonMode::Fill),
            wires: screen
                .device
                .features()
                .contains(wgpu::Features::POLYGON_MODE_LINE)
                .then(|| ground(wgpu::PolygonMode::Line)),
        }
    }

    pub fn has_wireframe(&self) -> bool {
        self.wires.is_some()
    }

    pub fn draw(
        &self,
        screen: &Screen,
        pass: &mut wgpu::RenderPass,
        terrain: &Terrain,
        camera: &Camera,
        settings: &Settings,
    ) {
        // Subtracting the eye in f64 keeps far worlds steady. A round eye keeps the sums exact, so seams stay shut.
        let (grain, graph) = (terrain.voxel / 256.0, terrain.generator.graph());
        let (eye, aspect) = (
            (camera.eye / grain).round() * grain,
            f64::from(screen.settings.width) / f64::from(screen.settings.height),
        );
        let sea_level =
            graph.params().find(|(name, _)| *name == "sea_level").map_or(-1e30, |(_, value)| value[0] - eye.y);
        let [right, up, ahead] = camera.axes(aspect);
        let has_materials = graph.has_materials();
        let flags = DVec4::new(settings.tints_levels.into(), has_materials.into(), settings.is_wireframe.into(), 0.0);
        let view = [right.extend(terrain.voxel), up.extend(terrain.reach), ahead.extend(sea_level), flags];
        let view = screen.buffer(&view.map(|row| row.as_vec4().to_array()), wgpu::BufferUsages::UNIFORM);
        let start = |pass: &mut wgpu::RenderPass, pipeline| {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &screen.bind(pipeline, &[view.as_entire_binding()]), &[]);
        };
        start(pass, &self.sky);
        pass.draw(0..3, 0..1);

        let ball = |chunk: &DeviceChunk| {
            (chunk.origin - eye + DVec3::splat(HALF_CELLS * chunk.voxel)).extend(RADIUS * chunk.voxel)
        };
        let mut chunks: Vec<&DeviceChunk> =
            terrain.shown.meshes().filter(|chunk| camera.may_see(ball(chunk), aspect)).collect();
        chunks.sort_by(|a, b| ball(a).truncate().length().total_cmp(&ball(b).truncate().length()));
        let places: Vec<[f32; 4]> =
            chunks.iter().map(|chunk| (chunk.origin - eye).extend(chunk.voxel).as_vec4().into()).collect();
        let places = screen.buffer(&places, wgpu::BufferUsages::VERTEX);
        start(pass, self.wires.as_ref().filter(|_| settings.is_wireframe).unwrap_or(&self.ground));
        for (chunk, nth) in chunks.into_iter().zip(0..) {
            pass.set_vertex_buffer(1, places.slice(16 * nth..));
            chunk.draw(pass);
        }
    }
}
