//! The hand-written shaders, which `build.rs` composes from `shaders/` and validates.

/// A set of entry points, with all the functions that they call except a graph's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Library {
    /// Evaluates a graph at points, or at the pixels of a map.
    Pixels,
    /// Searches columns for a density's top surface.
    Search,
    /// Bounds and evaluates a density in the blocks of chunks.
    Density,
    /// Meshes the blocks of chunks.
    Mesher,
    /// Applies edits to the blocks of chunks.
    Edits,
    /// Evaluates a graph at the vertices of chunks.
    Surface,
    /// Copies ranges of one buffer into another.
    Copies,
    /// Measures the adapter.
    Probes,
}

impl Library {
    /// The library's WGSL, with the arithmetic of exact mode or of the default mode.
    pub fn text(self, exact: bool) -> String {
        macro_rules! composed {
            ($name:literal) => {
                include_str!(concat!(env!("OUT_DIR"), "/", $name, ".wgsl"))
            };
        }
        let shaders = match self {
            Self::Pixels => composed!("pixels"),
            Self::Search => composed!("search"),
            Self::Density => composed!("density"),
            Self::Mesher => composed!("mesher"),
            Self::Edits => composed!("edits"),
            Self::Surface => composed!("surface"),
            Self::Copies => composed!("copies"),
            Self::Probes => composed!("probes"),
        };
        // Edits are always exact, so that a stroke that the GPU replays matches one that the CPU has baked.
        let arithmetic = if exact || self == Self::Edits {
            include_str!("../../shaders/arithmetic/exact.wgsl")
        } else {
            include_str!("../../shaders/arithmetic/fast.wgsl")
        };
        format!("{shaders}\n{arithmetic}")
    }
}
