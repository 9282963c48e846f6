//! The window, and the device that draws in it.

use crate::console::{Failure, Outcome};
use landform::wgpu;
use std::sync::{Arc, OnceLock};
use wgpu::util::DeviceExt;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

pub struct Screen {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    surface: wgpu::Surface<'static>,
    pub settings: wgpu::SurfaceConfiguration,
    /// Nothing until the surface is set up for the window's size.
    depth: Option<wgpu::TextureView>,
    /// The device's first. Without a handler wgpu would panic.
    failure: Arc<OnceLock<String>>,
    pub window: Arc<Window>,
}

/// How a pipeline differs from the others.
#[derive(Default)]
pub struct Style<'a> {
    /// The entry points are this, with `_corner` and `_pixel`.
    pub name: &'a str,
    pub buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    pub is_solid: bool,
    pub polygon_mode: wgpu::PolygonMode,
}

fn failed(cause: impl std::fmt::Display) -> Failure {
    Failure::Running(format!("cannot draw in a window: {cause}; `landform preview` needs no window and no GPU"))
}

impl Screen {
    pub fn open(events: &ActiveEventLoop, title: &str, size: [u32; 2], adapter: Option<&str>) -> Outcome<Self> {
        let attributes =
            Window::default_attributes().with_title(title).with_inner_size(winit::dpi::LogicalSize::<u32>::from(size));
        let window = Arc::new(events.create_window(attributes).map_err(failed)?);
        let mut wanted =
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(events.owned_display_handle()));
        wanted.flags = wgpu::InstanceFlags::empty().with_env();
        let instance = wgpu::Instance::new(wanted);
        let surface = instance.create_surface(window.clone()).map_err(failed)?;
        let adapter = choose(&instance, &surface, adapter)?;
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: adapter.features() & wgpu::Features::POLYGON_MODE_LINE,
            required_limits: adapter.limits(),
            ..Default::default()
        });
        let (device, queue) = pollster::block_on(request).map_err(failed)?;
        let failure = Arc::new(OnceLock::new());
        let first = failure.clone();
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = first.set(error.to_string())));
        let mut settings =
            surface.get_default_config(&adapter, 1, 1).ok_or_else(|| failed("the adapter cannot show it"))?;
        // The shaders write sRGB themselves, as egui expects.
        let plain = surface
            .get_capabilities(&adapter)
            .formats
            .into_iter()
            .find(|format| *format == settings.format.remove_srgb_suffix());
        (settings.format, settings.present_mode) = (plain.unwrap_or(settings.format), wgpu::PresentMode::AutoVsync);
        Ok(Self { device, queue, surface, settings, depth: None, failure, window })
    }

    pub fn buffer<T: bytemuck::Pod>(&self, items: &[T], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(items),
            usage,
        })
    }

    pub fn texture(
        &self,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        })
    }

    pub fn pipeline(&self, module: &wgpu::ShaderModule, style: Style) -> wgpu::RenderPipeline {
        let [corner, pixel] = ["corner", "pixel"].map(|stage| format!("{}_{stage}", style.name));
        let blend = (!style.is_solid).then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let targets = &[Some(wgpu::ColorTargetState { blend, ..self.settings.format.into() })];
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(style.name),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(&corner),
                compilation_options: Default::default(),
                buffers: style.buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(&pixel),
                compilation_options: Default::default(),
                targets,
            }),
            primitive: wgpu::PrimitiveState {
                cull_mode: style.is_solid.then_some(wgpu::Face::Back),
                polygon_mode: style.polygon_mode,
                ..Default::default()
            },
            // Depth runs from 1 at the eye down to 0, which keeps it precise.
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(style.is_solid),
                depth_compare: Some(if style.is_solid {
                    wgpu::CompareFunction::Greater
                } else {
                    wgpu::CompareFunction::Always
                }),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }

    pub fn bind(&self, pipeline: &wgpu::RenderPipeline, resources: &[wgpu::BindingResource]) -> wgpu::BindGroup {
        let entries =
            resources.iter().cloned().zip(0..).map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource });
        let (layout, entries) = (&pipeline.get_bind_group_layout(0), &entries.collect::<Vec<_>>());
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }

    /// Shows one frame, unless the window is hidden or changing.
    pub fn draw(&mut self, record: impl FnOnce(&Self, &mut wgpu::RenderPass)) -> Outcome {
        let size: [u32; 2] = self.window.inner_size().into();
        if size.contains(&0) {
            return Ok(());
        }
        if self.depth.is_none() || size != [self.settings.width, self.settings.height] {
            [self.settings.width, self.settings.height] = size;
            self.surface.configure(&self.device, &self.settings);
            self.depth = Some(
                self.texture(size, DEPTH, wgpu::TextureUsages::RENDER_ATTACHMENT).create_view(&Default::default()),
            );
        }
        use wgpu::CurrentSurfaceTexture::*;
        match (self.surface.get_current_texture(), &self.depth) {
            (Success(frame) | Suboptimal(frame), Some(depth)) => {
                let (view, mut encoder) = (
                    &frame.texture.create_view(&Default::default()),
                    self.device.create_command_encoder(&Default::default()),
                );
                let colour = wgpu::RenderPassColorAttachment {
                    view,
                    depth_slice: None,
                    resolve_target: None,
                    ops: Default::default(),
                };
                let depth = wgpu::RenderPassDepthStencilAttachment {
                    view: depth,
                    depth_ops: Some(Default::default()),
                    stencil_ops: None,
                };
                let pass = wgpu::RenderPassDescriptor {
                    color_attachments: &[Some(colour)],
                    depth_stencil_attachment: Some(depth),
                    ..Default::default()
                };
                record(self, &mut encoder.begin_render_pass(&pass));
                self.queue.submit([encoder.finish()]).ok_or_else(|| failed("the device was lost"))?;
                self.queue.present(frame);
            }
            (Timeout | Occluded, _) => {}
            (Outdated, _) => {
                self.depth = None;
                self.window.request_redraw();
            }
            _ => _ = self.failure.set("the window or the device was lost".into()),
        }
        self.failure.get().map_or(Ok(()), |cause| Err(failed(cause)))
    }
}

/// `wanted` is an index in `landform adapters`, or part of a name.
fn choose(instance: &wgpu::Instance, surface: &wgpu::Surface, wanted: Option<&str>) -> Outcome<wgpu::Adapter> {
    let Some(wanted) = wanted.map(|text| text.trim().to_lowercase()) else {
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let best =
            wgpu::RequestAdapterOptions { power_preference, compatible_surface: Some(surface), ..Default::default() };
        return pollster::block_on(instance.request_adapter(&best)).map_err(|_| failed("no adapter was found"));
    };
    let indexed = wanted.parse().ok().and_then(|index| landform::adapters().into_iter().nth(index));
    let fits = |adapter: &wgpu::Adapter| match (adapter.get_info(), &indexed) {
        (info, Some(indexed)) => info.name == indexed.name && info.backend.to_string() == indexed.api,
        (info, None) => info.name.to_lowercase().contains(&wanted),
    };
    let all = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    all.into_iter()
        .find(|adapter| fits(adapter) && adapter.is_surface_supported(surface))
        .ok_or_else(|| failed(format!("no adapter matches `{wanted}`")))
}
