//! The application's side: its own device, and a small renderer.

use landform::glam::DVec3;
use landform::{DeviceChunk, DrawList, wgpu};
use std::error::Error;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

/// The width and the height of a frame, in pixels.
pub const SIDE: u32 = 384;

pub struct Camera {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pipeline: wgpu::RenderPipeline,
}

impl Camera {
    /// Opens a device that can draw a whole scene in one call, if the adapter can.
    pub fn open() -> Result<Self, Box<dyn Error>> {
        Self::open_with(wgpu::Features::INDIRECT_FIRST_INSTANCE, wgpu::Limits::default())
    }

    pub fn open_with(wanted_features: wgpu::Features, limits: wgpu::Limits) -> Result<Self, Box<dyn Error>> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
        let wanted = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wanted_features,
            required_limits: limits,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted))?;
        let module = &device.create_shader_module(wgpu::include_wgsl!("draw.wgsl"));
        let buffers = &[Some(DeviceChunk::VERTEX_LAYOUT), Some(DrawList::INSTANCE_LAYOUT)];
        let targets = &[Some(TextureFormat::Rgba8Unorm.into())];
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets,
            }),
            primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: TextureFormat::Depth32Float,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Greater),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Ok(Self { device, queue, pipeline })
    }

    fn texture(&self, format: TextureFormat, usage: TextureUsages) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
            texture_binding_view_dimension: None,
        })
    }

    /// A frame's RGBA pixels. The background is transparent.
    pub fn look_down<'a>(
        &self,
        eye: DVec3,
        chunks: impl Iterator<Item = &'a DeviceChunk>,
    ) -> Result<Vec<[u8; 4]>, Box<dyn Error>> {
        // A round eye keeps the shader's sums exact, so seams stay shut.
        let draws = DrawList::new(&self.device, chunks, (eye * 256.0).round() / 256.0);

        let frame = self.texture(TextureFormat::Rgba8Unorm, TextureUsages::COPY_SRC);
        let color = frame.create_view(&Default::default());
        let depth = self.texture(TextureFormat::Depth32Float, TextureUsages::empty()).create_view(&Default::default());
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &color,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &depth,
                depth_ops: Some(Default::default()),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        draws.draw(&mut pass);
        drop(pass);

        let buffer = &self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 4 * u64::from(SIDE * SIDE),
            usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIDE), ..Default::default() };
        encoder.copy_texture_to_buffer(
            frame.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout },
            frame.size(),
        );
        let (report, mapped) = std::sync::mpsc::channel();
        encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., move |result| _ = report.send(result));
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        mapped.recv()??;
        Ok(bytemuck::pod_collect_to_vec(&buffer.get_mapped_range(..)?))
    }
}
