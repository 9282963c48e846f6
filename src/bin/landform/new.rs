//! `landform new`: writes one of the library's templates to a file.

use crate::common::Common;
use crate::console::Outcome;
use crate::report::{self, JobStats};
use landform::Template;
use serde_json::json;
use std::path::PathBuf;

const DEFAULT_TEMPLATE: &str = "island";

/// Writes a commented starter graph, never over an existing file
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  landform new island.toml\n  landform new desert.toml --template canyons")]
pub struct Command {
    /// The file to make
    #[arg(value_name = "NAME.toml")]
    file: PathBuf,
    /// What to start from [default: the one that the file is named after, or else island]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = template_names())]
    template: Option<String>,
}

fn template_names() -> Vec<&'static str> {
    Template::all().iter().map(Template::name).collect()
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        let template = self.choose_template()?;
        template.write(&self.file)?;

        let name = template.name();
        let file = self.file.display();
        report::print(common, JobStats::default(), json!({ "template": name }), |_| {
            format!(
                "{file} starts from `{name}`; see it with `landform view {file}` or \
                 `landform preview {file} -o view.png`"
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
