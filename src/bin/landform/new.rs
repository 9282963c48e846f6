use crate::common::{Common, Work};
use crate::console::Outcome;
use landform::Template;
use serde_json::json;
use std::path::PathBuf;

/// Writes a commented starter graph, never over an existing file
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  landform new island.toml\n  landform new desert.toml --template canyons")]
pub struct Command {
    /// The file to make
    #[arg(value_name = "NAME.toml")]
    file: PathBuf,
    /// What to start from [default: the one that the file is named after, or else island]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = Template::all().iter().map(Template::name).collect::<Vec<_>>())]
    template: Option<String>,
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        let namesake = || Template::named(&self.file.file_stem().unwrap_or_default().to_string_lossy());
        let template = self
            .template
            .as_deref()
            .map_or_else(|| namesake().or_else(|_| Template::named("island")), Template::named)?;
        template.write(&self.file)?;
        common.report(Work::default(), json!({ "template": template.name() }), |_| {
            let file = self.file.display();
            format!(
                "{file} starts from `{}`; see it with `landform view {file}` or `landform preview {file} -o view.png`",
                template.name()
            )
        })
    }
}
