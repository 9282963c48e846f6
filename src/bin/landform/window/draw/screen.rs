//! The window, its surface and depth buffer, and the device that draws in it.

use crate::console::{Failure, Outcome};
use landform::wgpu::{self, CurrentSurfaceTexture};
use std::fmt::Display;
use std::sync::{Arc, OnceLock};
use wgpu::util::DeviceExt;
use winit::dpi::LogicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

pub struct Screen {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// The depth buffer, which is made whenever the surface is configured. `None` means that this is yet to be done.
    depth: Option<wgpu::TextureView>,
    /// The first error of the device or the surface. It closes the window at the end of a frame.
    first_error: Arc<OnceLock<String>>,
    pub window: Arc<Window>,
}

impl Screen {
    /// Opens a window of a size in logical pixels. `adapter_flag` is the value of `--adapter`.
    pub fn open(
        event_loop: &ActiveEventLoop,
        title: &str,
        size: [u32; 2],
        adapter_flag: Option<&str>,
    ) -> Outcome<Self> {
        let attributes = Window::default_attributes().with_title(title).with_inner_size(LogicalSize::<u32>::from(size));
        let window = Arc::new(event_loop.create_window(attributes).map_err(cannot_draw)?);

        let display = Box::new(event_loop.owned_display_handle());
        let instance = create_instance(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface = instance.create_surface(window.clone()).map_err(cannot_draw)?;
        let adapter = match adapter_flag {
            Some(text) => find_adapter(&instance, &surface, text)?,
            None => fastest_adapter(&instance, Some(&surface))?,
        };
        let (device, queue) = request_device(&adapter)?;

        // Without a handler, wgpu would panic at an error.
        let first_error = Arc::new(OnceLock::new());
        let handler_error = first_error.clone();
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            _ = handler_error.set(error.to_string());
        }));

        let config = surface_config(&surface, &adapter)?;
        Ok(Self { device, queue, surface, config, depth: None, first_error, window })
    }

    /// The surface's width and height, in physical pixels.
    pub fn size(&self) -> [u32; 2] {
        [self.config.width, self.config.height]
    }

    pub fn color_format(&self) -> wgpu::TextureFormat {
        self.config.format
    }

    pub fn create_buffer<T: bytemuck::Pod>(&self, items: &[T], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let contents = bytemuck::cast_slice(items);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    }

    pub fn create_texture(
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

    /// Shows one frame, whose render pass `record` fills. The frame is skipped if the window is hidden or changing.
    pub fn draw_frame(&mut self, record: impl FnOnce(&Self, &mut wgpu::RenderPass)) -> Outcome {
        let window_size: [u32; 2] = self.window.inner_size().into();
        if window_size.contains(&0) {
            return Ok(());
        }
        let depth = self.fit_surface(window_size);

        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => {
                let color = frame.texture.create_view(&Default::default());
                let mut encoder = self.device.create_command_encoder(&Default::default());
                record(self, &mut begin_pass(&mut encoder, &color, &depth));
                self.queue.submit([encoder.finish()]).ok_or_else(|| cannot_draw("the device was lost"))?;
                self.queue.present(frame);
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {}
            CurrentSurfaceTexture::Outdated => {
                // The next frame configures the surface again.
                self.depth = None;
                self.window.request_redraw();
            }
            _ => {
                _ = self.first_error.set("the window or the device was lost".into());
            }
        }

        match self.first_error.get() {
            Some(error) => Err(cannot_draw(error)),
            None => Ok(()),
        }
    }

    /// Configures the surface for a size unless that is already done, and returns the depth buffer that goes with it.
    fn fit_surface(&mut self, size: [u32; 2]) -> wgpu::TextureView {
        if let Some(depth) = &self.depth
            && size == self.size()
        {
            return depth.clone();
        }
        [self.config.width, self.config.height] = size;
        self.surface.configure(&self.device, &self.config);
        let texture = self.create_texture(size, DEPTH_FORMAT, wgpu::TextureUsages::RENDER_ATTACHMENT);
        let depth = texture.create_view(&Default::default());
        self.depth = Some(depth.clone());
        depth
    }
}

fn cannot_draw(cause: impl Display) -> Failure {
    Failure::Runtime(format!("cannot draw in a window: {cause}; `landform preview` needs no window and no GPU"))
}

fn create_instance(mut descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    // As in the library, wgpu's optional checks are off unless its environment variables turn them on.
    descriptor.flags = wgpu::InstanceFlags::empty().with_env();
    wgpu::Instance::new(descriptor)
}

fn fastest_adapter(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Outcome<wgpu::Adapter> {
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        compatible_surface: surface,
        ..Default::default()
    };
    pollster::block_on(instance.request_adapter(&options)).map_err(|_| cannot_draw("no adapter was found"))
}

/// Finds an adapter that can draw on the surface, by its index in `landform adapters` or by part of its name.
fn find_adapter(instance: &wgpu::Instance, surface: &wgpu::Surface, text: &str) -> Outcome<wgpu::Adapter> {
    let text = text.trim().to_lowercase();
    // The library lists the adapters of an instance of its own, so one from its list is matched by name and API.
    let listed = text.parse().ok().and_then(|index| landform::adapters().into_iter().nth(index));

    for adapter in pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all())) {
        let info = adapter.get_info();
        let is_match = match &listed {
            Some(listed) => info.name == listed.name && info.backend.to_string() == listed.api,
            None => info.name.to_lowercase().contains(&text),
        };
        if is_match && adapter.is_surface_supported(surface) {
            return Ok(adapter);
        }
    }
    Err(cannot_draw(format!("no adapter matches `{text}`")))
}

/// Opens the device that a window would have, for meshes that are never drawn.
pub fn open_headless_device() -> Outcome<(wgpu::Device, wgpu::Queue)> {
    let instance = create_instance(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    request_device(&fastest_adapter(&instance, None)?)
}

/// Opens a device with the adapter's full limits, for the generator, and with wireframes and multi-draw if it has them.
fn request_device(adapter: &wgpu::Adapter) -> Outcome<(wgpu::Device, wgpu::Queue)> {
    let descriptor = wgpu::DeviceDescriptor {
        required_features: adapter.features()
            & (wgpu::Features::POLYGON_MODE_LINE | wgpu::Features::INDIRECT_FIRST_INSTANCE),
        required_limits: adapter.limits(),
        ..Default::default()
    };
    pollster::block_on(adapter.request_device(&descriptor)).map_err(cannot_draw)
}

/// Chooses the surface's format and present mode. The size is a placeholder until the first frame.
fn surface_config(surface: &wgpu::Surface, adapter: &wgpu::Adapter) -> Outcome<wgpu::SurfaceConfiguration> {
    let Some(mut config) = surface.get_default_config(adapter, 1, 1) else {
        return Err(cannot_draw("the adapter cannot show it"));
    };
    // The shaders write sRGB themselves, as egui expects, so the format should not convert it again.
    let without_conversion = config.format.remove_srgb_suffix();
    if surface.get_capabilities(adapter).formats.contains(&without_conversion) {
        config.format = without_conversion;
    }
    config.present_mode = wgpu::PresentMode::AutoVsync;
    Ok(config)
}

/// Begins a pass that clears both targets to 0. For depth, that is infinitely far.
pub fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color: &wgpu::TextureView,
    depth: &wgpu::TextureView,
) -> wgpu::RenderPass<'a> {
    let color = wgpu::RenderPassColorAttachment {
        view: color,
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    };
    let depth =
        wgpu::RenderPassDepthStencilAttachment { view: depth, depth_ops: Some(Default::default()), stencil_ops: None };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(color)],
        depth_stencil_attachment: Some(depth),
        ..Default::default()
    })
}
