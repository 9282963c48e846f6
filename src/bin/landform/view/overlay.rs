//! Paints egui's triangles. `egui-wgpu` would do it, but it is built on an older wgpu than the terrain's buffers are.

use super::screen::{Screen, Style};
use egui::epaint::{ImageDelta, Primitive, Vertex};
use landform::wgpu;
use std::collections::HashMap;

pub struct Overlay {
    pipeline: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
    textures: HashMap<egui::TextureId, wgpu::Texture>,
    primitives: Vec<egui::ClippedPrimitive>,
    pixels_per_point: f32,
}

impl Overlay {
    pub fn new(screen: &Screen) -> Self {
        let module = screen.device.create_shader_module(wgpu::include_wgsl!("overlay.wgsl"));
        let attributes = &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4];
        let layout = wgpu::VertexBufferLayout {
            array_stride: size_of::<Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes,
        };
        let smooth = wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        };
        Self {
            pipeline: screen.pipeline(&module, Style { name: "overlay", buffers: &[Some(layout)], ..Style::default() }),
            sampler: screen.device.create_sampler(&smooth),
            textures: HashMap::new(),
            primitives: Vec::new(),
            pixels_per_point: 1.0,
        }
    }

    pub fn prepare(&mut self, screen: &Screen, context: &egui::Context, mut output: egui::FullOutput) {
        for (id, changes) in output.textures_delta.set.drain() {
            changes.iter().for_each(|change| self.upload(screen, id, change));
        }
        output.textures_delta.free.drain().for_each(|id| _ = self.textures.remove(&id));
        (self.primitives, self.pixels_per_point) =
            (context.tessellate(output.shapes, output.pixels_per_point), output.pixels_per_point);
    }

    fn upload(&mut self, screen: &Screen, id: egui::TextureId, change: &ImageDelta) {
        let egui::ImageData::Color(image) = &change.image;
        let ([width, height], [x, y]) =
            (image.resolution().map(|side| side as u32), change.pos.unwrap_or_default().map(|along| along as u32));
        if change.pos.is_none() {
            let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
            self.textures.insert(id, screen.texture([width, height], wgpu::TextureFormat::Rgba8Unorm, usage));
        }
        let Some(texture) = self.textures.get(&id) else { return };
        screen.queue.write_texture(
            wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..texture.as_image_copy() },
            bytemuck::cast_slice(image.pixels()),
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
    }

    pub fn draw(&self, screen: &Screen, pass: &mut wgpu::RenderPass) {
        let pixels = egui::vec2(screen.settings.width as f32, screen.settings.height as f32);
        let points = screen.buffer(&[pixels / self.pixels_per_point; 2], wgpu::BufferUsages::UNIFORM);
        pass.set_pipeline(&self.pipeline);
        for egui::ClippedPrimitive { clip_rect, primitive } in &self.primitives {
            let [min, max] = [clip_rect.min, clip_rect.max]
                .map(|corner| (corner.to_vec2() * self.pixels_per_point).round().clamp(egui::Vec2::ZERO, pixels));
            if let Primitive::Mesh(mesh) = primitive
                && let Some(texture) = self.textures.get(&mesh.texture_id)
                && !mesh.is_empty()
            {
                let view = texture.create_view(&Default::default());
                let resources = [
                    points.as_entire_binding(),
                    wgpu::BindingResource::TextureView(&view),
                    wgpu::BindingResource::Sampler(&self.sampler),
                ];
                pass.set_bind_group(0, &screen.bind(&self.pipeline, &resources), &[]);
                pass.set_scissor_rect(min.x as u32, min.y as u32, (max.x - min.x) as u32, (max.y - min.y) as u32);
                pass.set_vertex_buffer(0, screen.buffer(&mesh.vertices, wgpu::BufferUsages::VERTEX).slice(..));
                pass.set_index_buffer(
                    screen.buffer(&mesh.indices, wgpu::BufferUsages::INDEX).slice(..),
                    wgpu::IndexFormat::Uint32,
                );
                pass.draw_indexed(0..mesh.indices.len() as u32, 0, 0..1);
            }
        }
    }
}
