//! Notices that files have changed, by polling each one's modification time and length.
//!
//! That notices a save whether a program writes into the file or renames a new one over it.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Some files, as they were when last looked at.
#[derive(Default)]
pub struct Stamps {
    /// A missing file has no stamp.
    files: Vec<(PathBuf, Option<Stamp>)>,
}

#[derive(PartialEq)]
struct Stamp {
    modified: SystemTime,
    length: u64,
}

impl Stamps {
    /// Watches just these files from now on. One that is watched already keeps its stamp, so no change is missed.
    pub fn watch<'a>(&mut self, paths: impl IntoIterator<Item = &'a Path>) {
        let mut earlier: HashMap<_, _> = self.files.drain(..).collect();
        for path in paths.into_iter().collect::<BTreeSet<_>>() {
            let stamp = earlier.remove(path).unwrap_or_else(|| Stamp::read(path));
            self.files.push((path.into(), stamp));
        }
    }

    /// Whether any file has changed since the last call.
    pub fn have_changed(&mut self) -> bool {
        let mut have_changed = false;
        for (path, stamp) in &mut self.files {
            let current = Stamp::read(path);
            have_changed |= current != *stamp;
            *stamp = current;
        }
        have_changed
    }
}

impl Stamp {
    fn read(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self { modified: metadata.modified().ok()?, length: metadata.len() })
    }
}
