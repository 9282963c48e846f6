//! The example graphs, built into the library as files to start from.

use super::output::{Output, has_extension, write_error};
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
    /// All the templates.
    pub fn all() -> &'static [Self] {
        templates!(
            "island",
            "alpine",
            "canyons",
            "caves",
            "desert",
            "floating_rocks",
            "gullies",
            "hills",
            "overhangs",
            "planet",
            "roads",
            "shapes",
            "valley",
            "volcano"
        )
    }

    /// The template with this name, in any letter case. A hyphen or a space may stand for an underscore.
    pub fn named(name: &str) -> Result<&'static Self> {
        let wanted = name.replace(['-', ' '], "_");
        let Some(template) = Self::all().iter().find(|template| template.name.eq_ignore_ascii_case(&wanted)) else {
            let suggestion = suggest(name, Self::all().iter().map(Self::name));
            return Err(Error::Input(format!("there is no template `{name}`{suggestion}")));
        };
        Ok(template)
    }

    /// The template's name, such as `island`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The template's TOML, for [`Graph::parse`](crate::Graph::parse).
    pub fn text(&self) -> &'static str {
        self.text
    }

    /// Writes the template to a new `.toml` file. It fails if the file exists.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        check_graph_name(path)?;

        // The template's comments show commands, which should name the new file. A line break would end a comment.
        let file_name = path.file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, "");
        let text = self.text.replace(&format!("{}.toml", self.name), &file_name);
        write_new_graph(path, &text)
    }
}

pub(super) fn check_graph_name(path: &Path) -> Result<()> {
    require!(has_extension(path, "toml"), "{} must end in .toml", path.display());
    Ok(())
}

/// Writes a graph's text, unless the file exists.
pub(super) fn write_new_graph(path: &Path, text: &str) -> Result<()> {
    let mut output = Output::create(path)?;
    output.file.write_all(text.as_bytes()).map_err(write_error(path))?;
    output.commit_as_new()
}
