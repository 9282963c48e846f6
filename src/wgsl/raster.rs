//! The shaders of the passes over whole maps, which `build.rs` composes from `shaders/raster/` and validates.

// This declares `SHARED_TEXT`, and `OWN_TEXTS` with the name and the text of each shader.
include!(concat!(env!("OUT_DIR"), "/raster_shaders.rs"));

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RasterShader {
    /// The file of this name in `shaders/raster/stencils/`.
    Stencil(&'static str),
    Filter,
    ConnectBasins,
    Accumulate,
    FillAndCut,
}

impl RasterShader {
    /// The whole module, which is always in exact mode.
    pub fn text(self) -> String {
        let wanted = match self {
            Self::Stencil(name) => name,
            Self::Filter => "filter",
            Self::ConnectBasins => "connect_basins",
            Self::Accumulate => "accumulate",
            Self::FillAndCut => "fill_and_cut",
        };
        let (_, text) = OWN_TEXTS.iter().find(|(name, _)| *name == wanted).expect("each stencil has a twin");
        format!("{text}\n{SHARED_TEXT}")
    }

    /// The name and the whole module of each shader.
    #[cfg(test)]
    pub fn all() -> impl Iterator<Item = (&'static str, String)> {
        OWN_TEXTS.iter().map(|(name, text)| (*name, format!("{text}\n{SHARED_TEXT}")))
    }
}
