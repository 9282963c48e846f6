//! Lists the machine's adapters, and picks one.

use crate::constants::WORKGROUP_SIZE;
use crate::error::{Error, Result};
use wgpu::DeviceType;

/// The most storage buffers that a shader binds at once. It is also WebGPU's default limit.
const MIN_STORAGE_BUFFERS: u32 = 8;

/// A GPU, or a driver that imitates one.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Adapter {
    /// Its index in the list that [`adapters`] returns.
    pub index: usize,
    /// Its name, as its driver reports it.
    pub name: String,
    /// The graphics API that reaches it: vulkan, metal, dx12 or gl.
    pub api: String,
    /// The driver's name and version.
    pub driver: String,
    /// Whether it runs on the CPU. Its speed then says nothing of a GPU's.
    pub is_software: bool,
    /// Whether the automatic back end picks it.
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

/// The adapters of some APIs. Those of GL come last, so the others have the same indices with or without them.
fn enumerate(apis: wgpu::Backends) -> Vec<wgpu::Adapter> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    descriptor.backends &= apis;
    // By default wgpu checks each indirect dispatch with a dispatch of its own. The shaders keep within the limits.
    descriptor.flags = wgpu::InstanceFlags::empty().with_env();
    let enabled_apis = descriptor.backends;
    let instance = wgpu::Instance::new(descriptor);
    let mut adapters = pollster::block_on(instance.enumerate_adapters(enabled_apis));
    adapters.sort_by_key(is_gl);
    adapters
}

fn is_gl(adapter: &wgpu::Adapter) -> bool {
    adapter.get_info().backend == wgpu::Backend::Gl
}

/// Why an adapter with these limits cannot run the shaders, if it cannot.
fn shortfall(limits: &wgpu::Limits) -> Option<String> {
    let invocations = limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
    if limits.max_storage_buffers_per_shader_stage >= MIN_STORAGE_BUFFERS && invocations as usize >= WORKGROUP_SIZE {
        return None;
    }
    Some(format!(
        "it lacks compute shaders with {MIN_STORAGE_BUFFERS} storage buffers and {WORKGROUP_SIZE} invocations"
    ))
}

/// Describes one adapter by itself, so `is_automatic` is left false.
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

/// Describes adapters, and marks the best usable hardware as automatic.
fn describe_all(adapters: &[wgpu::Adapter]) -> Vec<Adapter> {
    let mut descriptions = Vec::new();
    for (index, adapter) in adapters.iter().enumerate() {
        descriptions.push(describe(index, adapter.get_info(), &adapter.limits()));
    }

    // Any other API beats GL, and then a discrete GPU beats any other.
    let rank = |adapter: &wgpu::Adapter| (is_gl(adapter), adapter.get_info().device_type != DeviceType::DiscreteGpu);
    let usable = descriptions.iter_mut().filter(|adapter| !adapter.is_software && adapter.shortfall.is_none());
    if let Some(best) = usable.min_by_key(|adapter| rank(&adapters[adapter.index])) {
        best.is_automatic = true;
    }
    descriptions
}

/// Which adapter to open.
#[derive(Clone, Copy)]
pub enum AdapterChoice<'a> {
    /// The best hardware GPU.
    Hardware,
    /// The best hardware GPU or, without one, a software adapter.
    Any,
    /// The adapter with this index, or the first with this text in its name.
    Named(&'a str),
}

impl AdapterChoice<'_> {
    /// The chosen adapter, and its description.
    pub(super) fn find(self) -> Result<(wgpu::Adapter, Adapter)> {
        let mut adapters = enumerate(wgpu::Backends::PRIMARY);
        let mut descriptions = describe_all(&adapters);
        if self.may_prefer_gl_to(&descriptions) {
            adapters.extend(enumerate(wgpu::Backends::SECONDARY));
            descriptions = describe_all(&adapters);
        }
        match self.pick(&descriptions) {
            Some(picked) => Ok((adapters[picked.index].clone(), picked.clone())),
            None => Err(Error::NoAdapter(self.explain_failure(&descriptions))),
        }
    }

    /// Whether GL might offer a better choice than the other APIs do. GL is slow to start, so it is only tried then.
    fn may_prefer_gl_to(self, others: &[Adapter]) -> bool {
        match self {
            // Mesa installs a software Vulkan driver even where only GL reaches the hardware.
            Self::Hardware | Self::Any => Self::Hardware.pick(others).is_none(),
            Self::Named(_) => self.pick(others).is_none(),
        }
    }

    fn pick(self, adapters: &[Adapter]) -> Option<&Adapter> {
        let automatic = adapters.iter().find(|adapter| adapter.is_automatic);
        match self {
            Self::Hardware => automatic,
            Self::Any => automatic.or_else(|| adapters.iter().find(|adapter| adapter.shortfall.is_none())),
            Self::Named(text) => pick_named(adapters, text.trim()),
        }
    }

    fn explain_failure(self, adapters: &[Adapter]) -> String {
        if let Self::Named(text) = self
            && !adapters.is_empty()
        {
            let names: Vec<String> =
                adapters.iter().map(|adapter| format!("{}: {}", adapter.index, adapter.name)).collect();
            return format!("no adapter matches `{text}`; there are {}", names.join(", "));
        }
        "no GPU adapter was found; install a Vulkan, Metal or DirectX 12 driver, or use the cpu back end".into()
    }
}

fn pick_named<'a>(adapters: &'a [Adapter], text: &str) -> Option<&'a Adapter> {
    // A single digit is always an index, but a number such as 4090 may be part of a name.
    if let Ok(index) = text.parse::<usize>()
        && (index < adapters.len() || index < 10)
    {
        return adapters.get(index);
    }
    let text = text.to_lowercase();
    adapters.iter().find(|adapter| adapter.name.to_lowercase().contains(&text))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn adapter(index: usize, api: &str, is_software: bool) -> Adapter {
        Adapter {
            index,
            name: format!("adapter {index}"),
            api: api.into(),
            driver: String::new(),
            is_software,
            is_automatic: !is_software,
            largest_binding: 128 << 20,
            storage_buffers: MIN_STORAGE_BUFFERS,
            workgroup_invocations: WORKGROUP_SIZE as u32,
            shortfall: None,
        }
    }

    #[test]
    fn hardware_that_only_gl_reaches_beats_a_software_adapter() {
        let adapters = [adapter(0, "vulkan", true), adapter(1, "gl", false)];
        assert!(AdapterChoice::Any.may_prefer_gl_to(&adapters[..1]));
        assert_eq!(AdapterChoice::Any.pick(&adapters), Some(&adapters[1]));
    }

    #[test]
    fn gl_is_not_started_when_another_api_has_the_choice() {
        assert!(!AdapterChoice::Any.may_prefer_gl_to(&[adapter(0, "vulkan", false)]));
        assert!(!AdapterChoice::Named("0").may_prefer_gl_to(&[adapter(0, "vulkan", true)]));
    }
}
