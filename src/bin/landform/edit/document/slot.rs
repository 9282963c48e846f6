//! Reads and writes a field's value as a formula, however the file writes it.
//!
//! `256`, `[1, 2]`, `"a + b"` and `{ type = "abs", a = "x" }` are all formulas in different spellings. A new value
//! keeps the spelling of the old one where it can.

use super::Edit;
use super::formula;
use super::source::{KeyPath, Source, Splice, child, key_path, list_text, number_text};
use super::spec::{Callee, Spec};
use super::strings::{difference, quoted};
use toml_edit::{Item, Value};

/// Where a field's value stands.
#[derive(Clone, Debug, PartialEq)]
pub enum Slot {
    /// A TOML value.
    Value(KeyPath),
    /// One that may also be a word or a colour, which is then written without the quotes of a formula.
    Word(KeyPath),
    /// An argument of the one call that a string holds, by the index of its parameter.
    Argument(KeyPath, usize),
    /// Whichever node has the name of an output. It is set by wiring, and never typed.
    Output(String),
    /// `surface.layers`, as names with commas between.
    Layers,
}

impl Slot {
    /// The slot of one key of a table.
    pub fn of_key(table: &[String], spec: &Spec) -> Self {
        let path = child(table, &spec.name);
        if spec.is_quoted() { Self::Word(path) } else { Self::Value(path) }
    }
}

fn layers_path() -> KeyPath {
    key_path(&["surface", "layers"])
}

impl Source {
    /// A value of the file as a formula.
    pub fn formula(&self, path: &[String]) -> Option<String> {
        let item = self.get(path)?;
        if item.is_table_like() {
            let callee = self.string(&child(path, "type")).unwrap_or_default();
            let specs = Callee::find(self, callee).map_or(Vec::new(), |callee| callee.specs);
            let mut arguments = Vec::new();
            for key in self.keys(path).into_iter().filter(|key| key != "type") {
                let spec = specs.iter().find(|spec| spec.name == key).cloned().unwrap_or_else(|| Spec::pin(&key));
                arguments.push(format!("{key} = {}", self.key_formula(path, &spec)?));
            }
            return Some(format!("{}({})", callee.replace([' ', '-'], "_"), arguments.join(", ")));
        }
        Some(match item.as_value()? {
            Value::String(text) => text.value().clone(),
            Value::Array(_) => {
                let items = self.keys(path).into_iter().filter_map(|index| self.formula(&child(path, index)));
                format!("[{}]", items.collect::<Vec<_>>().join(", "))
            }
            Value::Integer(integer) => integer.value().to_string(),
            Value::Float(float) => number_text(*float.value()),
            _ => self.inline_toml(item),
        })
    }

    /// The same for a key of a table, with quotes if it is a word or a colour.
    pub fn key_formula(&self, table: &[String], spec: &Spec) -> Option<String> {
        let path = child(table, &spec.name);
        match self.string(&path) {
            // A colour that is a pin may be a formula too.
            Some(text) if spec.is_quoted() && (spec.is_setting || text.starts_with('#')) => {
                Some(format!("'{}'", formula::word(text).unwrap_or(text)))
            }
            _ => self.formula(&path),
        }
    }

    pub fn layers(&self) -> Vec<&str> {
        let list = self.get(&layers_path()).and_then(Item::as_array);
        list.into_iter().flatten().filter_map(Value::as_str).collect()
    }

    /// Sets a slot to a formula, or else leaves it to its default.
    pub fn with_slot(&self, slot: &Slot, value: Option<&str>) -> Edit<Self> {
        match (slot, value) {
            (Slot::Value(path) | Slot::Word(path), None) => self.without(std::slice::from_ref(path)),
            (Slot::Value(path), Some(value)) => self.with_formula(path, value),
            (Slot::Word(path), Some(value)) => self.with_formula(path, formula::word(value).unwrap_or(value)),
            (Slot::Argument(path, index), _) => {
                if value.is_some_and(|value| !formula::is_one_argument(value)) {
                    return Err("That is not one whole expression.".into());
                }
                let text = self.string(path).unwrap_or_default();
                let call = formula::single_call(text).ok_or("That node is no longer one call.")?;
                let callee = Callee::find(self, &text[call.callee.clone()]).ok_or("That node's type is unknown.")?;
                self.with_formula(path, &call.with_argument(text, &callee.specs, *index, value))
            }
            (Slot::Layers, _) => {
                let names = value.unwrap_or_default().split(',').map(str::trim).filter(|name| !name.is_empty());
                match names.map(quoted).collect::<Vec<_>>().join(", ") {
                    list if list.is_empty() => self.without(&[layers_path()]),
                    list => self.with_value(&layers_path(), &format!("[{list}]")),
                }
            }
            (Slot::Output(name), _) => Err(format!("Drag a wire to `{name}` to set it.")),
        }
    }

    pub fn with_formula(&self, path: &[String], value: &str) -> Edit<Self> {
        match self.formula_splices(path, value) {
            Some(splices) => self.with_splices(splices),
            None => self.with_value(path, &as_toml(value)),
        }
    }

    /// The least splices that turn a value into a formula. There are none if the value must be replaced whole.
    fn formula_splices(&self, path: &[String], value: &str) -> Option<Vec<Splice>> {
        let item = self.get(path).filter(|item| !item.is_table_like())?;
        if self.formula(path).as_deref() == Some(value) {
            return Some(Vec::new());
        }
        if let Some(old) = item.as_str() {
            return Some(self.string_splices(path, vec![difference(old, value)]));
        }
        let fits = |components: &Vec<_>| item.as_array().is_some_and(|list| list.len() == components.len());
        let Some(components) = formula::components(value).filter(fits) else {
            return Some(vec![Splice::new(item.span()?, as_toml(value))]);
        };
        let mut splices = Vec::new();
        for (index, span) in components.into_iter().enumerate() {
            splices.extend(self.formula_splices(&child(path, index), &value[span])?);
        }
        Some(splices)
    }
}

/// A formula as a TOML value: plain if it is only numbers or a flag, and otherwise a string.
pub fn as_toml(value: &str) -> String {
    // An integer is passed through, since a seed has more digits than a float.
    if let Ok(integer) = value.parse::<i64>() {
        integer.to_string()
    } else if let Some(number) = formula::number(value) {
        number_text(number)
    } else if let Some(numbers) = formula::vector(value) {
        list_text(&numbers)
    } else if value.parse::<bool>().is_ok() {
        value.into()
    } else {
        quoted(value)
    }
}
