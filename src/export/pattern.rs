//! File names with *fields* in braces, such as `tile_{x}_{y}.png`, which are filled in for each file of a job.

use super::output::{extension_of, folder_of};
use crate::error::{Error, Result, require, suggest};
use std::fmt::Display;
use std::path::{Component, Path, PathBuf};

/// A path, parsed into its fields and the literal text around them.
#[derive(Clone, Debug)]
pub struct Pattern {
    path: PathBuf,
    /// The names that a field may have. Callers pass counts and values in this order.
    known_names: &'static [&'static str],
    fields: Vec<Field>,
    /// The text after the last field.
    tail: String,
}

#[derive(Clone, Debug)]
struct Field {
    /// The text since the previous field, or since the start.
    text_before: String,
    /// An index into [`Pattern::known_names`].
    name_index: usize,
}

impl Pattern {
    pub fn new(path: &Path, known_names: &'static [&'static str]) -> Result<Self> {
        let text = path.to_string_lossy();
        let mut fields = Vec::new();
        let mut rest = &*text;
        while let Some((text_before, after_brace)) = rest.split_once('{')
            && let Some((name, after_field)) = after_brace.split_once('}')
        {
            let Some(name_index) = known_names.iter().position(|known| *known == name) else {
                let suggestion = suggest(name, known_names.iter().copied());
                return Err(Error::Input(format!("the name {text} has the unknown field {{{name}}}{suggestion}")));
            };
            fields.push(Field { text_before: text_before.into(), name_index });
            rest = after_field;
        }
        require!(
            fields.is_empty() || path.to_str().is_some(),
            "the name {text} has fields, so it must be valid Unicode"
        );
        let mut from_first_field =
            path.components().skip_while(|part| !part.as_os_str().to_string_lossy().contains('{'));
        require!(
            fields.is_empty() || !from_first_field.any(|part| part == Component::ParentDir),
            "in {text}, the `..` after a field could give two files one name; leave it out"
        );
        Ok(Self { path: path.into(), known_names, fields, tail: rest.into() })
    }

    pub fn has_fields(&self) -> bool {
        !self.fields.is_empty()
    }

    pub fn has_field(&self, name: &str) -> bool {
        self.fields.iter().any(|field| self.known_names[field.name_index] == name)
    }

    /// The extension in lower case, or an empty string.
    pub fn extension(&self) -> String {
        extension_of(&self.path)
    }

    /// Refuses a pattern that could give two files one name. `counts` has the number of values for each known name.
    pub fn check_distinct(&self, counts: &[u64]) -> Result<()> {
        let path = self.path.display();

        // Whatever varies must be in the name.
        let mut missing = Vec::new();
        for (name, &count) in self.known_names.iter().zip(counts) {
            if count > 1 && !self.has_field(name) {
                missing.push(format!("{{{name}}}"));
            }
        }
        require!(
            missing.is_empty(),
            "with the name {path}, files would replace each other; put {} in it",
            missing.join(" and ")
        );

        // More than digits must lie between two fields that vary: in `{x}{y}`, 1 and 11 would read as 11 and 1.
        let mut unseparated = None;
        for field in &self.fields {
            if !field.text_before.bytes().all(|byte| byte.is_ascii_digit()) {
                unseparated = None;
            }
            if counts[field.name_index] > 1 {
                let name = self.known_names[field.name_index];
                if let Some(previous) = unseparated {
                    return Err(Error::Input(format!(
                        "in {path}, two files could get one name; put `_` between {{{previous}}} and {{{name}}}"
                    )));
                }
                unseparated = Some(name);
            }
        }
        Ok(())
    }

    /// The path of one file. `values` has a value for each known name.
    pub fn fill(&self, values: &[&dyn Display]) -> PathBuf {
        if self.fields.is_empty() {
            // Unlike the tail, this is right even if it is not Unicode.
            return self.path.clone();
        }
        let mut path = String::new();
        for field in &self.fields {
            path += &field.text_before;
            path += &values[field.name_index].to_string();
        }
        path += &self.tail;
        path.into()
    }

    /// For each existing file that has such a name with whole numbers in its fields, a number for each known name.
    pub fn numbers_of_existing_files(&self) -> Vec<Vec<i64>> {
        let escaped_starts = self.fields.iter().map(|field| glob::Pattern::escape(&field.text_before) + "*");
        let wildcards = escaped_starts.collect::<String>() + &glob::Pattern::escape(&self.tail);
        let paths = glob::glob(&wildcards).into_iter().flatten().flatten();
        paths.filter_map(|path| self.numbers_of(&path)).collect()
    }

    /// The inverse of [`fill`](Self::fill), for whole numbers.
    fn numbers_of(&self, path: &Path) -> Option<Vec<i64>> {
        let mut numbers = vec![0; self.known_names.len()];
        // A search gives its paths with single slashes of the system's own kind, and may drop a leading `./`.
        let tidy = |path: &Path| -> PathBuf { path.components().filter(|part| *part != Component::CurDir).collect() };
        let tidied = Self::new(&tidy(&self.path), self.known_names).ok()?;
        let path = tidy(path);

        let mut rest = path.to_str()?;
        for field in &tidied.fields {
            rest = rest.strip_prefix(&field.text_before)?;
            let after_number =
                rest.strip_prefix('-').unwrap_or(rest).trim_start_matches(|letter: char| letter.is_ascii_digit());
            numbers[field.name_index] = rest[..rest.len() - after_number.len()].parse().ok()?;
            rest = after_number;
        }
        let values: Vec<&dyn Display> = numbers.iter().map(|number| number as _).collect();
        (tidied.fill(&values) == path).then_some(numbers)
    }

    /// The deepest folder that comes before any field. Every file lies in it or below it.
    pub fn common_folder(&self) -> PathBuf {
        let literal_start = self.fields.first().map_or(&self.tail, |field| &field.text_before);
        // The start may end in a slash, so it needs a file name before its parent is taken.
        folder_of(Path::new(&format!("{literal_start}name"))).into()
    }
}
