//! The example graphs, as files to start from.

use super::output::{Output, failed};
use crate::error::{Error, Result, require, suggest};
use std::io::Write;
use std::path::Path;

/// A commented starter graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Template {
    name: &'static str,
    text: &'static str,
}

macro_rules! templates {
    ($($name:literal),+) => {
        &[$(Template { name: $name, text: include_str!(concat!("../../examples/graphs/", $name, ".toml")) }),+]
    };
}

impl Template {
    /// Every one.
    pub fn all() -> &'static [Self] {
        templates!("island", "alpine", "canyons", "caves", "floating_rocks", "hills", "overhangs", "roads", "shapes")
    }

    /// The one with this name, in any letter case.
    pub fn named(name: &str) -> Result<&'static Self> {
        let unknown = || {
            Error::Input(format!("there is no template `{name}`{}", suggest(name, Self::all().iter().map(Self::name))))
        };
        Self::all()
            .iter()
            .find(|template| template.name.eq_ignore_ascii_case(&name.replace(['-', ' '], "_")))
            .ok_or_else(unknown)
    }

    /// Such as `island`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its TOML, for [`Graph::parse`](crate::Graph::parse).
    pub fn text(&self) -> &'static str {
        self.text
    }

    /// Writes it to a `.toml` file, never over an existing one.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        require!(
            path.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml")),
            "{} must end in .toml",
            path.display()
        );
        // Its comments give commands, which should name the new file.
        let name: String = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .chars()
            .filter(|letter| !letter.is_control())
            .collect();
        let mut output = Output::create(path)?;
        output
            .file
            .write_all(self.text.replace(&format!("{}.toml", self.name), &name).as_bytes())
            .map_err(failed(path))?;
        output.commit_as_new()
    }
}
