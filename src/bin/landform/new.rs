//! `landform new`: writes one of the library's templates to a file, or a graph for some elevation.

use crate::common::Common;
use crate::console::{self, Outcome};
use crate::report::{self, JobStats};
use landform::Template;
use serde_json::json;
use std::path::PathBuf;

const DEFAULT_TEMPLATE: &str = "island";

/// Writes a commented starter graph, never over an existing file
#[derive(clap::Args)]
#[command(after_help = "Examples:
  landform new island.toml
  landform new desert.toml --template canyons
  landform new alps.toml --from 'srtm/*.hgt'")]
pub struct Command {
    /// The file to make
    #[arg(value_name = "NAME.toml")]
    file: PathBuf,
    /// What to start from [default: the one that the file is named after, or else island]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = template_names())]
    template: Option<String>,
    /// Start from a real place: a file of elevation, several, or a pattern
    #[arg(long, value_name = "FILE", conflicts_with = "template")]
    from: Option<PathBuf>,
    /// The other files that a shell has made of a pattern.
    #[arg(hide = true, requires = "from")]
    more_files: Vec<PathBuf>,
}

fn template_names() -> Vec<&'static str> {
    Template::all().iter().map(Template::name).collect()
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        let (name, fields) = match &self.from {
            Some(elevation) => {
                let files = [std::slice::from_ref(elevation), &self.more_files].concat();
                console::warn_all(&Template::write_for_elevation(&self.file, &files)?);
                let name = elevation.display().to_string();
                (name.clone(), json!({ "from": name }))
            }
            None => {
                let template = self.choose_template()?;
                template.write(&self.file)?;
                (template.name().into(), json!({ "template": template.name() }))
            }
        };

        let file = self.file.display();
        report::print(common, JobStats::default(), fields, |_| {
            format!(
                "{file} starts from `{name}`; shape it with `landform edit {file}`, or see it with \
                 `landform view {file}` or `landform preview {file} -o view.png`"
            )
        })
    }

    fn choose_template(&self) -> landform::Result<&'static Template> {
        if let Some(name) = &self.template {
            return Template::named(name);
        }
        let file_stem = self.file.file_stem().unwrap_or_default().to_string_lossy();
        Template::named(&file_stem).or_else(|_| Template::named(DEFAULT_TEMPLATE))
    }
}
