//! Turns one of a graph's `[exports]` into the command that it stands for.
//!
//! Its keys become flags, which the command's own parser reads. So an export takes just what the command takes, and
//! writes the same bytes.

use crate::choice::Choice;
use crate::common::Common;
use crate::console::{Failure, Outcome};
use crate::output_clash::OutputNames;
use crate::report::JobReport;
use crate::{Arguments, Command, scatter};
use clap::error::{ContextKind, ContextValue};
use clap::{Arg, ArgAction, CommandFactory, Parser};
use landform::{Generator, Graph, SavedExport};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

/// The flags that concern a whole run, and not one file.
const FLAGS_OF_THE_RUN: [&str; 4] = ["threads", "json", "asset-root", "help"];

/// An export whose flags have been parsed.
pub struct ExportJob<'a> {
    pub saved: &'a SavedExport,
    pub output: PathBuf,
    pub names: OutputNames,
    /// The export's own common flags, overridden by those of the run.
    pub common: Common,
    command: Command,
}

impl<'a> ExportJob<'a> {
    /// `graph_path` is the graph's file, and `folder` the one that the output must lie in.
    pub fn parse(
        saved: &'a SavedExport,
        graph: &Graph,
        graph_path: &Path,
        folder: &Path,
        run: &Common,
    ) -> landform::Result<Self> {
        let mut parser = Arguments::command();
        // Until `build` has run, clap does not list the common flags under each command.
        parser.build();
        let parser = parser.find_subcommand(saved.command()).expect("a graph only names commands that exist");

        let mut words: Vec<OsString> = vec!["landform".into(), saved.command().into()];
        let mut output = PathBuf::new();
        for (key, values) in saved.flags() {
            let flag = find_flag(parser, key).map_err(|message| saved.error(Some(key), &message))?;
            if key == "output" {
                output = path_within(folder, &values[0]).map_err(|message| saved.error(Some(key), &message))?;
                let mut word = OsString::from("--output=");
                word.push(&output);
                words.push(word);
            } else {
                let own_words = words_for(flag, values).map_err(|message| saved.error(Some(key), message))?;
                words.extend(own_words.into_iter().map(OsString::from));
            }
        }
        words.extend(["--".into(), graph_path.into()]);

        let Arguments { command, common } = Arguments::try_parse_from(words).map_err(|error| explain(saved, &error))?;
        let derived = match &command {
            Command::Heightmap(command) => command.derived_names(graph),
            _ => Vec::new(),
        };
        let names = OutputNames::new(&output, &derived);
        Ok(Self { saved, output, names, common: common.overridden_by(run), command })
    }

    /// The back end that its command would choose.
    pub fn choose_backend(&self, graph: &Graph) -> Choice {
        Choice::new(&self.common, || {
            let mut graph = graph.clone();
            self.common.override_inputs(&mut graph)?;
            match &self.command {
                Command::Heightmap(command) => command.estimate(&graph),
                Command::Chunks(command) => command.estimate(&graph, None),
                Command::Scatter(_) => scatter::Command::estimate(&graph),
                Command::Preview(command) => command.estimate(&graph),
                _ => unreachable!("a graph saves no other command"),
            }
        })
    }

    /// A clone of `generator` that has `graph`, with this export's seed and params.
    pub fn configure(&self, generator: &Generator, graph: &Graph) -> Outcome<Generator> {
        let mut graph = graph.clone();
        self.common.override_inputs(&mut graph).map_err(|error| self.blame(error.into()))?;
        let mut generator = generator.clone();
        generator.set_graph(&graph);
        Ok(generator)
    }

    /// Reports the mistakes that can be found without computing any terrain.
    pub fn check(&self, generator: &Generator) -> Outcome {
        let checked = match &self.command {
            Command::Heightmap(command) => command.check(generator),
            Command::Chunks(command) => command.check(generator, None),
            Command::Scatter(command) => command.check(generator),
            Command::Preview(command) => command.check(generator),
            _ => unreachable!("a graph saves no other command"),
        };
        checked.map_err(|failure| self.blame(failure))
    }

    pub fn write(&self, generator: &Generator, progress: impl Fn(f64) + Sync) -> Outcome<JobReport> {
        let written = match &self.command {
            Command::Heightmap(command) => command.write(generator, None, progress),
            Command::Chunks(command) => command.write(generator, None, progress),
            Command::Scatter(command) => command.write(generator, None, progress),
            Command::Preview(command) => command.write(generator, None),
            _ => unreachable!("a graph saves no other command"),
        };
        written.map_err(|failure| self.blame(failure))
    }

    /// Makes an error about bad input point at this export.
    fn blame(&self, failure: Failure) -> Failure {
        match failure {
            Failure::BadInput(message) => self.saved.error(None, &message).into(),
            other => other,
        }
    }
}

/// The flag that a key stands for. The error is a message for the user.
fn find_flag<'a>(parser: &'a clap::Command, key: &str) -> Result<&'a Arg, String> {
    let flags =
        || parser.get_arguments().filter(|flag| flag.get_long().is_some_and(|name| !FLAGS_OF_THE_RUN.contains(&name)));
    let key_of = |flag: &Arg| flag.get_long().unwrap_or_default().replace('-', "_");
    flags().find(|flag| key_of(flag) == key.replace('-', "_")).ok_or_else(|| {
        let keys: Vec<String> = flags().map(key_of).collect();
        format!("`{}` has no key `{}`; the choices are {}", parser.get_name(), key.escape_debug(), keys.join(", "))
    })
}

/// What would be typed to give a flag these values.
fn words_for(flag: &Arg, values: &[String]) -> Result<Vec<String>, &'static str> {
    let name = flag.get_long().unwrap_or_default();
    let with_value = |value: &String| format!("--{name}={value}");
    Ok(match (flag.get_action(), values) {
        (ArgAction::SetTrue, [value]) if value == "true" => vec![format!("--{name}")],
        (ArgAction::SetTrue, [value]) if value == "false" => Vec::new(),
        (ArgAction::SetTrue, _) => return Err("this key takes true or false"),
        (ArgAction::Append, _) => values.iter().map(with_value).collect(),
        _ => {
            let separator = match name {
                "size" | "tiles" => "x",
                "seeds" => "..",
                "shard" => "/",
                _ => ",",
            };
            vec![with_value(&values.join(separator))]
        }
    })
}

/// The path of an output in its folder. The error is a message for the user, if it would lie elsewhere.
fn path_within(folder: &Path, output: &str) -> Result<PathBuf, String> {
    let leaves = || format!("this `output` would leave the folder {}; name a path within it", folder.display());
    let mut relative = PathBuf::new();
    for component in Path::new(output).components() {
        match component {
            Component::Normal(name) => relative.push(name),
            Component::CurDir => {}
            Component::ParentDir if relative.pop() => {}
            Component::ParentDir | Component::RootDir | Component::Prefix(_) => return Err(leaves()),
        }
    }
    if relative.as_os_str().is_empty() {
        return Err("`output` must name a file".into());
    }

    // A folder on the way may be a link to somewhere else.
    let path = folder.join(relative);
    if let Ok(root) = folder.canonicalize()
        && let Some(nearest) = path.ancestors().skip(1).find_map(|ancestor| ancestor.canonicalize().ok())
        && !nearest.starts_with(root)
    {
        return Err(leaves());
    }
    Ok(path)
}

/// The parser's error without its advice on typing commands, pointing at the key that it is about.
fn explain(saved: &SavedExport, error: &clap::Error) -> landform::Error {
    let rendered = error.to_string();
    let first_paragraph = rendered.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty());
    let message = first_paragraph.map(str::trim).collect::<Vec<_>>().join(" ");
    let key = match error.get(ContextKind::InvalidArg) {
        Some(ContextValue::String(usage)) => usage.trim_start_matches('-').split(' ').next(),
        _ => None,
    };
    saved.error(key.map(|key| key.replace('-', "_")).as_deref(), &message)
}
