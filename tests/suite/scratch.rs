//! Helpers for the tests that use files or run the `landform` binary.

use crate::common::{EXAMPLES, example};
use crate::glb::Glb;
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_landform");

pub const EXIT_SUCCESS: i32 = 0;
/// The exit code of a job that could not be done, although its input was sound.
pub const EXIT_FAILURE: i32 = 1;
pub const EXIT_BAD_INPUT: i32 = 2;

/// A temporary folder in which the binary runs. It starts with a `NAME.toml` for each example graph.
///
/// Its methods take paths that are relative to it.
pub struct ScratchDir {
    root: TempDir,
}

impl ScratchDir {
    pub fn new() -> Self {
        let dir = Self { root: tempfile::tempdir().unwrap() };
        for name in EXAMPLES {
            dir.write(&format!("{name}.toml"), example(name).source());
        }
        dir
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    /// Writes a file, and creates the folders that lead to it.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn read_json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    pub fn read_glb(&self, name: &str) -> Glb {
        Glb::parse(&self.read(name))
    }

    /// The contents of each file in a folder, by name.
    pub fn read_folder(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(self.path(folder)).unwrap() {
            let entry = entry.unwrap();
            files.insert(entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap());
        }
        files
    }

    /// A command that runs the binary. The arguments are split at every space, and lose their single quotes.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments.split_whitespace().map(|argument| argument.trim_matches('\'')));
        command.current_dir(self.root.path());
        command
    }

    /// A command that runs a bash script, with the binary on its `PATH`. The script stops at its first failure.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Command {
        let binary_folder = std::path::Path::new(BINARY).parent().unwrap();
        let search_path = format!("{}:{}", binary_folder.display(), std::env::var("PATH").unwrap());
        let mut command = Command::new("bash");
        command.args(["-ec", script]).env("PATH", search_path).current_dir(self.root.path());
        command
    }

    /// Runs the binary, and asserts that it succeeds.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> CommandOutput {
        assert_exits(EXIT_SUCCESS, &mut self.command(arguments))
    }

    /// Runs the binary, and asserts that it refuses its input with a message that holds all the phrases.
    #[track_caller]
    pub fn assert_refuses(&self, arguments: &str, phrases: &[&str]) {
        let message = assert_exits(EXIT_BAD_INPUT, &mut self.command(arguments)).stderr;
        for phrase in phrases {
            assert!(message.contains(phrase), "`{arguments}` does not say {phrase:?}: {message}");
        }
    }
}

/// The text that a finished command printed.
pub struct CommandOutput {
    pub stdout: String,
    pub stderr: String,
}

impl CommandOutput {
    /// The report of a command that was run with `--json`.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    pub fn assert_stdout_has(&self, phrase: &str) {
        assert!(self.stdout.contains(phrase), "stdout does not say {phrase:?}: {}", self.stdout);
    }

    #[track_caller]
    pub fn assert_stderr_has(&self, phrase: &str) {
        assert!(self.stderr.contains(phrase), "stderr does not say {phrase:?}: {}", self.stderr);
    }
}

/// Runs a command to its end, and asserts its exit code.
#[track_caller]
pub fn assert_exits(code: i32, command: &mut Command) -> CommandOutput {
    let output = command.output().unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.code(), Some(code), "{command:?}\n{stdout}{stderr}");
    CommandOutput { stdout, stderr }
}
