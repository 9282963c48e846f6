//! The settings of a generator or a world.

use crate::pointers::not_null;
use crate::status::{Outcome, bad_argument};
use landform::{Backend, Options};

/// What evaluates a graph.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum LandformBackend {
    /// A hardware GPU if there is one that can run the job, and else the CPU.
    Auto = 0,
    /// Any GPU, a software one too.
    Gpu = 1,
    /// SIMD on all cores.
    Cpu = 2,
    /// Slow, plain doubles, which define the terrain.
    Reference = 3,
}

/// Settings for a generator or a world. All zeros are the defaults.
#[repr(C)]
pub struct LandformOptions {
    /// A `LandformBackend`.
    pub backend: u32,
    /// The number of threads of its own. With 0 it shares the library's, of which there is one for each core.
    pub threads: u32,
    /// Whether every GPU and CPU must give the same bits.
    pub exact: bool,
}

pub fn to_options(options: Option<&LandformOptions>) -> Outcome<Options> {
    const BACKENDS: [(LandformBackend, Backend); 4] = [
        (LandformBackend::Auto, Backend::Auto),
        (LandformBackend::Gpu, Backend::Gpu),
        (LandformBackend::Cpu, Backend::Cpu),
        (LandformBackend::Reference, Backend::Reference),
    ];

    let &LandformOptions { backend, threads, exact } = not_null("options", options)?;
    let Some(&(_, backend)) = BACKENDS.iter().find(|&&(known, _)| known as u32 == backend) else {
        return Err(bad_argument(format!("{backend} is not a LandformBackend")));
    };
    let options = Options::default().backend(backend).exact(exact);
    Ok(if threads == 0 { options } else { options.threads(threads as usize) })
}
