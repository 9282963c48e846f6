//! The wgpu boilerplate that all the window's render pipelines share.
//!
//! Depth is *reversed Z*: it is 1 at the near plane and falls to 0 at infinity. Floats are densest near 0, so distant
//! terrain keeps its precision.

use super::screen::{DEPTH_FORMAT, Screen};
use landform::wgpu;

/// How a pipeline's triangles combine with what is already drawn.
#[derive(Clone, Copy)]
pub enum Compositing {
    /// They are tested against the depth buffer and write to it. Back faces are culled.
    Opaque,
    /// They are blended over everything, with premultiplied alpha, and ignore depth.
    Blended,
}

/// The respects in which one of the window's pipelines differs from another.
pub struct PipelineSpec<'a> {
    pub module: &'a wgpu::ShaderModule,
    /// The pipeline's label. Its vertex shader is `{name}_vertex`, and its fragment shader is `{name}_fragment`.
    pub name: &'a str,
    pub vertex_buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    pub compositing: Compositing,
    pub polygon_mode: wgpu::PolygonMode,
}

impl PipelineSpec<'_> {
    pub fn create(&self, screen: &Screen) -> wgpu::RenderPipeline {
        let mut target = wgpu::ColorTargetState::from(screen.color_format());
        let mut primitive = wgpu::PrimitiveState { polygon_mode: self.polygon_mode, ..Default::default() };
        let mut depth = wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(false),
            depth_compare: Some(wgpu::CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        };
        match self.compositing {
            Compositing::Opaque => {
                primitive.cull_mode = Some(wgpu::Face::Back);
                depth.depth_write_enabled = Some(true);
                depth.depth_compare = Some(wgpu::CompareFunction::Greater);
            }
            Compositing::Blended => target.blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        }

        screen.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(self.name),
            layout: None,
            vertex: wgpu::VertexState {
                module: self.module,
                entry_point: Some(&format!("{}_vertex", self.name)),
                compilation_options: Default::default(),
                buffers: self.vertex_buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module: self.module,
                entry_point: Some(&format!("{}_fragment", self.name)),
                compilation_options: Default::default(),
                targets: &[Some(target)],
            }),
            primitive,
            depth_stencil: Some(depth),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }
}

/// Creates a pipeline's bind group 0, from resources in the order of their bindings.
pub fn create_bind_group(
    screen: &Screen,
    pipeline: &wgpu::RenderPipeline,
    resources: &[wgpu::BindingResource],
) -> wgpu::BindGroup {
    let numbered = (0..).zip(resources.iter().cloned());
    let entries: Vec<_> = numbered.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    let layout = pipeline.get_bind_group_layout(0);
    screen.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries: &entries })
}
