//! Keeps a job from writing over what it reads.

use super::output::folder_of;
use crate::error::{Result, require};
use crate::graph::Graph;
use std::path::{Component, Path, PathBuf};

/// The files that a job reads, which it must never replace.
pub struct InputFiles(Vec<PathBuf>);

impl InputFiles {
    pub fn of(graph: &Graph) -> Self {
        Self(
            graph
                .files_read()
                .flat_map(|path| [with_real_folder(path), path.canonicalize().unwrap_or_default()])
                .collect(),
        )
    }

    pub fn check_png(&self, path: &Path) -> Result<()> {
        require!(
            path.extension().is_some_and(|end| end.eq_ignore_ascii_case("png")),
            "{} must end in .png",
            path.display()
        );
        self.refuse_overwrite("png", [path.into()].into_iter())
    }

    /// The outputs all have this extension.
    pub fn refuse_overwrite(&self, extension: &str, outputs: impl Iterator<Item = PathBuf>) -> Result<()> {
        if self.0.iter().any(|input| input.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))) {
            for output in outputs {
                let real = with_real_folder(&output);
                let is_input = self.0.contains(&real) || real.canonicalize().is_ok_and(|real| self.0.contains(&real));
                require!(!is_input, "the output {} is one of the inputs; choose another name", output.display());
            }
        }
        Ok(())
    }
}

/// The path that would be written, though its folders may not exist yet.
fn with_real_folder(path: &Path) -> PathBuf {
    let folder =
        folder_of(path).components().fold(std::env::current_dir().unwrap_or_default(), |real, part| match part {
            Component::ParentDir => real.parent().unwrap_or(&real).into(),
            _ => real.join(part).canonicalize().unwrap_or_else(|_| real.join(part)),
        });
    folder.join(path.file_name().unwrap_or_default())
}
