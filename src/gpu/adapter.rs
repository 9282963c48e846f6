//! Lists adapters, and picks one.

use crate::constants::WORKGROUP_SIZE;
use crate::error::{Error, Result};
use wgpu::DeviceType;

/// What the shaders bind at once.
const STORAGE_BUFFERS: u32 = 8;

/// A GPU, or a driver that imitates one.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Adapter {
    /// Its place in [`adapters`].
    pub index: usize,
    /// As its driver gives it.
    pub name: String,
    /// vulkan, metal, dx12 or gl.
    pub api: String,
    /// The driver's name and version.
    pub driver: String,
    /// Whether it runs on the CPU. Its speed then says nothing of a GPU's.
    pub is_software: bool,
    /// Whether the automatic back end takes it.
    pub is_automatic: bool,
    /// The most bytes in one binding. A graph's assets must fit in it together.
    pub largest_binding: u64,
    /// The most storage buffers in one shader.
    pub storage_buffers: u32,
    /// The most invocations in one workgroup.
    pub workgroup_invocations: u32,
    /// Why it cannot be used, if it cannot.
    pub shortfall: Option<String>,
}

/// The adapters that wgpu finds. Its `WGPU_BACKEND` variable narrows the search.
pub fn adapters() -> Vec<Adapter> {
    describe_all(&enumerate(wgpu::Backends::all()))
}

fn enumerate(apis: wgpu::Backends) -> Vec<wgpu::Adapter> {
    let mut settings = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    settings.backends &= apis;
    // The shaders size their own dispatches within the limits, and checking each would double their number.
    settings.flags = wgpu::InstanceFlags::empty().with_env();
    let apis = settings.backends;
    let mut adapters = pollster::block_on(wgpu::Instance::new(settings).enumerate_adapters(apis));
    adapters.sort_by_key(|adapter| adapter.get_info().backend == wgpu::Backend::Gl);
    adapters
}

pub fn shortfall(limits: &wgpu::Limits) -> Option<String> {
    let invocations = limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
    let is_enough =
        limits.max_storage_buffers_per_shader_stage >= STORAGE_BUFFERS && invocations as usize >= WORKGROUP_SIZE;
    (!is_enough).then(|| {
        format!("it lacks compute shaders with {STORAGE_BUFFERS} storage buffers and {WORKGROUP_SIZE} invocations")
    })
}

pub fn describe(index: usize, info: wgpu::AdapterInfo, limits: &wgpu::Limits) -> Adapter {
    Adapter {
        index,
        api: info.backend.to_string(),
        driver: format!("{} {}", info.driver, info.driver_info).trim().into(),
        is_software: info.device_type == DeviceType::Cpu,
        name: info.name,
        is_automatic: false,
        largest_binding: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size),
        storage_buffers: limits.max_storage_buffers_per_shader_stage,
        workgroup_invocations: limits.max_compute_invocations_per_workgroup,
        shortfall: shortfall(limits),
    }
}

fn describe_all(adapters: &[wgpu::Adapter]) -> Vec<Adapter> {
    let one = |(index, adapter): (usize, &wgpu::Adapter)| describe(index, adapter.get_info(), &adapter.limits());
    let mut described: Vec<Adapter> = adapters.iter().enumerate().map(one).collect();
    let usable = described.iter_mut().filter(|adapter| !adapter.is_software && adapter.shortfall.is_none());
    let rank = |adapter: &&mut Adapter| {
        (adapter.api == "gl", adapters[adapter.index].get_info().device_type != DeviceType::DiscreteGpu)
    };
    usable.min_by_key(rank).into_iter().for_each(|best| best.is_automatic = true);
    described
}

#[derive(Clone, Copy)]
pub enum AdapterChoice<'a> {
    /// The best hardware GPU.
    Hardware,
    /// That, or else a software adapter.
    Any,
    /// An index, or part of a name.
    Named(&'a str),
}

impl AdapterChoice<'_> {
    fn pick(self, adapters: &[Adapter]) -> Option<Adapter> {
        let automatic = adapters.iter().find(|adapter| adapter.is_automatic);
        let picked = match self {
            Self::Hardware => automatic,
            Self::Any => automatic.or(adapters.iter().find(|adapter| adapter.shortfall.is_none())),
            Self::Named(text) => match text.trim().parse::<usize>() {
                Ok(index) if index < adapters.len() => adapters.get(index),
                // A single digit is an index, where 4090 is part of a name.
                Ok(..10) => None,
                _ => adapters.iter().find(|adapter| adapter.name.to_lowercase().contains(&text.trim().to_lowercase())),
            },
        };
        picked.cloned()
    }

    pub(super) fn find(self) -> Result<(wgpu::Adapter, Adapter)> {
        // GL is slow to start and comes last anyway, so it is only tried when the others have nothing.
        let mut seen = Vec::new();
        for apis in [wgpu::Backends::PRIMARY, wgpu::Backends::all()] {
            let adapters = enumerate(apis);
            seen = describe_all(&adapters);
            if let Some(picked) = self.pick(&seen) {
                return Ok((adapters[picked.index].clone(), picked));
            }
        }
        let names: Vec<String> = seen.iter().map(|adapter| format!("{}: {}", adapter.index, adapter.name)).collect();
        Err(Error::NoAdapter(match self {
            Self::Named(text) if !seen.is_empty() => {
                format!("no adapter matches `{text}`; there are {}", names.join(", "))
            }
            _ => {
                "no GPU adapter was found; install a Vulkan, Metal or DirectX 12 driver, or use the cpu back end".into()
            }
        }))
    }
}
