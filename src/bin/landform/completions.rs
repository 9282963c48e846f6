//! `landform completions`: prints a shell's completion script, which clap derives from the flags.

use crate::console::{self, Outcome};
use clap::CommandFactory;

/// Prints a script that completes commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  landform completions bash > ~/.local/share/bash-completion/completions/landform
  landform completions fish > ~/.config/fish/completions/landform.fish")]
pub struct Command {
    #[arg(value_enum, ignore_case = true)]
    shell: clap_complete::Shell,
}

impl Command {
    pub fn run(self) -> Outcome {
        // The script goes to memory first, since clap_complete panics if its writer fails, as a closed pipe does.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::Arguments::command(), "landform", &mut script);
        console::print(String::from_utf8_lossy(&script).trim_end())
    }
}
