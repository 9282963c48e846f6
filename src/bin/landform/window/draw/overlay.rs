//! Paints egui's triangles, with `overlay.wgsl`.
//!
//! `egui-wgpu` does the same job, but it is built on an older wgpu than the terrain's buffers are. egui measures in
//! *points*, which are physical pixels divided by the display's scale factor.

use super::pipeline::{Compositing, PipelineSpec, create_bind_group};
use super::screen::Screen;
use egui::epaint::{ImageDelta, Mesh, Primitive, Vertex};
use landform::wgpu;
use std::collections::HashMap;

/// The layout of egui's vertices: a position in points, texture coordinates and a colour.
const VERTEX_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4],
};
const TEXTURE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const BYTES_PER_TEXEL: u32 = 4;

pub struct OverlayRenderer {
    pipeline: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
    /// The textures that egui has asked for, such as its atlas of glyphs.
    textures: HashMap<egui::TextureId, wgpu::Texture>,
    /// The triangles of the frame that was last prepared.
    primitives: Vec<egui::ClippedPrimitive>,
    pixels_per_point: f32,
}

impl OverlayRenderer {
    pub fn new(screen: &Screen) -> Self {
        let module = screen.device.create_shader_module(wgpu::include_wgsl!("overlay.wgsl"));
        let pipeline = PipelineSpec {
            module: &module,
            name: "overlay",
            vertex_buffers: &[Some(VERTEX_LAYOUT)],
            compositing: Compositing::Blended,
            polygon_mode: wgpu::PolygonMode::Fill,
        };
        let bilinear = wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        };
        Self {
            pipeline: pipeline.create(screen),
            sampler: screen.device.create_sampler(&bilinear),
            textures: HashMap::new(),
            primitives: Vec::new(),
            pixels_per_point: 1.0,
        }
    }

    /// Applies a frame's changes to the textures, and turns its shapes into triangles for [`Self::draw`].
    pub fn prepare(&mut self, screen: &Screen, context: &egui::Context, mut output: egui::FullOutput) {
        for (id, deltas) in output.textures_delta.set.drain() {
            for delta in &deltas {
                self.update_texture(screen, id, delta);
            }
        }
        for id in output.textures_delta.free.drain() {
            self.textures.remove(&id);
        }
        self.primitives = context.tessellate(output.shapes, output.pixels_per_point);
        self.pixels_per_point = output.pixels_per_point;
    }

    /// Supplies a texture that egui does not manage.
    pub fn set_texture(&mut self, id: egui::TextureId, texture: wgpu::Texture) {
        self.textures.insert(id, texture);
    }

    /// Patches a texture if the delta has a position, and otherwise creates or replaces the whole of it.
    fn update_texture(&mut self, screen: &Screen, id: egui::TextureId, delta: &ImageDelta) {
        let egui::ImageData::Color(image) = &delta.image;
        let [width, height] = image.resolution().map(|side| side as u32);
        if delta.pos.is_none() {
            let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
            self.textures.insert(id, screen.create_texture([width, height], TEXTURE_FORMAT, usage));
        }
        let Some(texture) = self.textures.get(&id) else { return };
        let [x, y] = delta.pos.unwrap_or_default().map(|coordinate| coordinate as u32);
        screen.queue.write_texture(
            wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..texture.as_image_copy() },
            bytemuck::cast_slice(image.pixels()),
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(BYTES_PER_TEXEL * width), ..Default::default() },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
    }

    pub fn draw(&self, screen: &Screen, pass: &mut wgpu::RenderPass) {
        let [width, height] = screen.size();
        let size_in_pixels = egui::vec2(width as f32, height as f32);
        let size_in_points = size_in_pixels / self.pixels_per_point;
        // The second copy only pads the uniform to a `vec4f`.
        let size_buffer = screen.create_buffer(&[size_in_points; 2], wgpu::BufferUsages::UNIFORM);

        pass.set_pipeline(&self.pipeline);
        for egui::ClippedPrimitive { clip_rect, primitive } in &self.primitives {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let Some(texture) = self.textures.get(&mesh.texture_id) else { continue };
            if mesh.is_empty() {
                continue;
            }
            let texture_view = texture.create_view(&Default::default());
            let resources = [
                size_buffer.as_entire_binding(),
                wgpu::BindingResource::TextureView(&texture_view),
                wgpu::BindingResource::Sampler(&self.sampler),
            ];
            pass.set_bind_group(0, &create_bind_group(screen, &self.pipeline, &resources), &[]);
            self.set_scissor(pass, *clip_rect, size_in_pixels);
            draw_mesh(screen, pass, mesh);
        }
    }

    /// Clips to a rectangle in points. It is clamped to the screen, as wgpu requires.
    fn set_scissor(&self, pass: &mut wgpu::RenderPass, rect: egui::Rect, size_in_pixels: egui::Vec2) {
        let to_pixels = |corner: egui::Pos2| {
            let unclamped = (corner.to_vec2() * self.pixels_per_point).round();
            unclamped.clamp(egui::Vec2::ZERO, size_in_pixels)
        };
        let min = to_pixels(rect.min);
        let size = to_pixels(rect.max) - min;
        pass.set_scissor_rect(min.x as u32, min.y as u32, size.x as u32, size.y as u32);
    }
}

fn draw_mesh(screen: &Screen, pass: &mut wgpu::RenderPass, mesh: &Mesh) {
    let vertices = screen.create_buffer(&mesh.vertices, wgpu::BufferUsages::VERTEX);
    let indices = screen.create_buffer(&mesh.indices, wgpu::BufferUsages::INDEX);
    pass.set_vertex_buffer(0, vertices.slice(..));
    pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
    pass.draw_indexed(0..mesh.indices.len() as u32, 0, 0..1);
}
