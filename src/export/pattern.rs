//! File names with fields, such as `tile_{x}_{y}.png`.

use crate::error::{Error, Result, require, suggest};
use std::fmt::Display;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub struct Pattern {
    path: PathBuf,
    /// The text before each field, and the field's place among the known ones.
    fields: Vec<(String, usize)>,
    tail: String,
    known: &'static [&'static str],
}

impl Pattern {
    pub fn new(path: &Path, known: &'static [&'static str]) -> Result<Self> {
        let text = path.to_string_lossy();
        let (mut fields, mut rest) = (Vec::new(), &*text);
        while let Some((before, (name, after))) =
            rest.split_once('{').and_then(|(before, open)| Some((before, open.split_once('}')?)))
        {
            let unknown =
                || format!("the name {text} has the unknown field {{{name}}}{}", suggest(name, known.iter().copied()));
            fields.push((
                before.into(),
                known.iter().position(|known| *known == name).ok_or_else(|| Error::Input(unknown()))?,
            ));
            rest = after;
        }
        require!(
            fields.is_empty() || path.to_str().is_some(),
            "the name {text} has fields, so it must be valid Unicode"
        );
        Ok(Self { path: path.into(), fields, tail: rest.into(), known })
    }

    pub fn has_fields(&self) -> bool {
        !self.fields.is_empty()
    }

    pub fn has(&self, name: &str) -> bool {
        self.fields.iter().any(|&(_, field)| self.known[field] == name)
    }

    /// In lower case.
    pub fn extension(&self) -> String {
        self.path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    /// Refuses a pattern that would give two files one name, when these fields vary.
    pub fn check_distinct(&self, varying: &[&str]) -> Result<()> {
        let name = self.path.display();
        let missing: Vec<String> =
            varying.iter().filter(|field| !self.has(field)).map(|field| format!("{{{field}}}")).collect();
        require!(
            missing.is_empty(),
            "with the name {name}, files would replace each other; put {} in it",
            missing.join(" and ")
        );
        // Digits alone cannot show where one number ends.
        let mut unfinished = None;
        for (before, field) in &self.fields {
            unfinished = unfinished.filter(|_| before.bytes().all(|byte| byte.is_ascii_digit()));
            if varying.contains(&self.known[*field])
                && let Some(last) = unfinished.replace(self.known[*field])
            {
                let next = self.known[*field];
                return Err(Error::Input(format!(
                    "in {name}, two files could get one name; put `_` between {{{last}}} and {{{next}}}"
                )));
            }
        }
        Ok(())
    }

    /// Takes a value for each known field.
    pub fn fill(&self, values: &[&dyn Display]) -> PathBuf {
        if self.fields.is_empty() {
            return self.path.clone();
        }
        let parts = self.fields.iter().map(|(before, field)| format!("{before}{}", values[*field]));
        (parts.collect::<String>() + &self.tail).into()
    }

    /// The folder that holds every file.
    pub fn root(&self) -> PathBuf {
        let fixed = self.fields.first().map_or(&self.tail, |(before, _)| before);
        super::output::folder_of(Path::new(&format!("{fixed}name"))).into()
    }
}
