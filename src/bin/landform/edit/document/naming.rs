//! Finds every use of a name in a graph, and renames cards so that all their uses follow.

use super::outline::{CardId, Outline};
use super::source::{KeyPath, Source, Splice, child, key_path};
use super::spec::{self, Callee};
use super::strings::quoted;
use super::{Change, Edit, formula};

const RESERVED_NAMES: [&str; 7] = ["x", "y", "z", "p", "pi", "true", "false"];
/// A param of this name is the height of the water, unless the surface gives one.
const SEA_LEVEL: &str = "sea_level";

/// Gives the formula that is to stand for a name, or `None` to leave that name as it is.
pub type Substitute<'a> = &'a dyn Fn(&str) -> Option<String>;

pub fn is_output(name: &str) -> bool {
    spec::outputs().iter().any(|output| output.name == name)
}

impl Source {
    /// Whether a name is reserved, or is that of a param, an asset, a node or a material.
    pub fn has_name(&self, name: &str) -> bool {
        let is_in = |table: &&str| self.get(&key_path(&[table, name])).is_some();
        RESERVED_NAMES.contains(&name) || ["params", "assets", "nodes", "materials"].iter().any(is_in)
    }

    /// Whether a function has an input or a node of this name, which would hide a param or an asset.
    fn has_local_name(&self, name: &str) -> bool {
        let functions = self.keys(&key_path(&["functions"]));
        functions.iter().any(|function| self.local_names(function).iter().any(|local| local == name))
    }

    fn local_names(&self, function: &str) -> Vec<String> {
        let inputs = Callee::find(self, function).into_iter().flat_map(|callee| callee.specs).map(|spec| spec.name);
        inputs.chain(self.keys(&key_path(&["functions", function, "nodes"]))).collect()
    }

    /// Whether a new card could have this name without changing what anything means.
    pub fn is_free(&self, name: &str) -> bool {
        let is_layer = self.get(&key_path(&["scatter", name])).is_some();
        !(self.has_name(name) || self.has_local_name(name) || is_layer || is_output(name) || name == SEA_LEVEL)
    }

    /// `stem` if that is free, and otherwise the same with a number.
    pub fn free_name(&self, stem: &str) -> String {
        free_name(stem, |name| self.is_free(name))
    }

    /// Splices that substitute the names in the formulas at and under a path.
    pub fn substitutions_within(&self, path: &[String], substitute: Substitute) -> Vec<Splice> {
        if let Some(text) = self.string(path) {
            let changes = formula::names(text).filter_map(|(name, span)| Some(Splice::new(span, substitute(name)?)));
            return self.string_splices(path, changes.collect());
        }
        let callee = self.string(&child(path, "type")).and_then(|name| Callee::find(self, name));
        let is_word =
            |key: &str| callee.iter().flat_map(|callee| &callee.specs).any(|spec| spec.name == key && spec.is_quoted());
        let keys = self.keys(path).into_iter().filter(|key| key != "type" && !is_word(key));
        keys.flat_map(|key| self.substitutions_within(&child(path, key), substitute)).collect()
    }

    /// Splices that substitute names in every formula of the graph.
    pub fn substitutions(&self, substitute: Substitute) -> Vec<Splice> {
        let mut paths: Vec<KeyPath> = Vec::new();
        for table in ["nodes", "extent", "surface"].map(|table| key_path(&[table])) {
            paths.extend(self.keys(&table).into_iter().map(|key| child(&table, key)));
        }
        paths.retain(|path| {
            path != &["surface", "layers"] && !self.string(path).is_some_and(|text| text.starts_with('#'))
        });
        for layer in self.keys(&key_path(&["scatter"])) {
            let table = key_path(&["scatter", &layer]);
            paths.extend(self.keys(&table).into_iter().filter(|key| key != "model").map(|key| child(&table, key)));
        }
        let mut splices: Vec<Splice> =
            paths.iter().flat_map(|path| self.substitutions_within(path, substitute)).collect();

        for function in self.keys(&key_path(&["functions"])) {
            let locals = self.local_names(&function);
            let unless_local = |name: &str| substitute(name).filter(|_| !locals.iter().any(|local| local == name));
            let table = key_path(&["functions", &function]);
            let nodes = child(&table, "nodes");
            for path in self.keys(&nodes).into_iter().map(|node| child(&nodes, node)).chain([child(&table, "output")]) {
                splices.extend(self.substitutions_within(&path, &unless_local));
            }
        }
        splices
    }

    /// Gives cards new names, in their own keys and wherever they are used.
    pub fn with_names(&self, renamings: &[(CardId, String)]) -> Edit<Self> {
        let new_name = |old: &str| renamings.iter().find(|(id, _)| id.name() == Some(old)).map(|(_, new)| new.clone());
        let mut splices = self.substitutions(&new_name);

        // Nodes and scatter layers are also named in lists.
        let exports: Vec<KeyPath> =
            self.keys(&key_path(&["exports"])).iter().map(|name| key_path(&["exports", name])).collect();
        let mut lists_of_nodes = vec![key_path(&["surface", "layers"])];
        for export in &exports {
            lists_of_nodes.extend([child(export, "node"), child(export, "weights")]);
            splices.extend(self.renamings_in_list(&child(export, "layer"), CardId::Scatter, renamings));
        }
        for list in &lists_of_nodes {
            splices.extend(self.renamings_in_list(list, CardId::Node, renamings));
        }

        // Params and scatter layers are also keys of other tables.
        let layers = self.keys(&key_path(&["scatter"]));
        let mut keys = Vec::new();
        for (id, new) in renamings {
            let mut paths = vec![id.path()];
            match id {
                CardId::Param(old) => paths.extend(exports.iter().map(|export| child(&child(export, "set"), old))),
                CardId::Scatter(old) => {
                    paths.extend(layers.iter().map(|layer| key_path(&["scatter", layer, "avoid", old])));
                }
                _ => {}
            }
            keys.extend(paths.into_iter().map(|path| (path, new.as_str())));
        }
        splices.extend(self.key_renamings(&keys));
        self.with_splices(splices)
    }

    /// Renames the cards of one kind within a list of names, or within a string that has commas between them.
    fn renamings_in_list(
        &self,
        path: &[String],
        kind: fn(String) -> CardId,
        renamings: &[(CardId, String)],
    ) -> Vec<Splice> {
        let Some(text) = self.string(path) else {
            let items = self.keys(path).into_iter().map(|index| child(path, index));
            return items.flat_map(|item| self.renamings_in_list(&item, kind, renamings)).collect();
        };
        let mut changes = Vec::new();
        let mut start = 0;
        for part in text.split(',') {
            let listed = kind(part.trim().into());
            if let Some((_, new)) = renamings.iter().find(|(id, _)| *id == listed) {
                changes.push(Splice::new(start..start + part.len(), part.replace(part.trim(), new)));
            }
            start += part.len() + ",".len();
        }
        self.string_splices(path, changes)
    }
}

pub fn free_name(stem: &str, is_free: impl Fn(&str) -> bool) -> String {
    if is_free(stem) {
        return stem.into();
    }
    let without_number = stem.trim_end_matches(|c: char| c.is_ascii_digit());
    let stem = without_number.strip_suffix('_').unwrap_or(stem);
    (2..).map(|number| format!("{stem}_{number}")).find(|name| is_free(name)).unwrap_or_default()
}

impl Outline {
    /// Renames a card. The terrain stays as it is, unless the new name is that of an output.
    pub fn rename(&self, id: &CardId, name: &str) -> Edit {
        let new_id = id.with_name(name).ok_or("That card has no name of its own.")?;
        if new_id == *id {
            return Ok(self.source.clone().into());
        }
        if !formula::is_identifier(name) {
            return Err("A name has only letters, digits and underscores, and starts with a letter.".into());
        }
        let is_taken = match id {
            CardId::Scatter(_) => self.card(&new_id).is_some(),
            _ => self.source.has_name(name) || self.source.has_local_name(name),
        };
        if is_taken {
            return Err(format!("The name `{name}` is taken."));
        }

        let mut source = self.source.with_names(&[(id.clone(), name.into())])?;
        let has_water = ["water", "water_radius"].iter().any(|key| source.get(&key_path(&["surface", key])).is_some());
        match id {
            CardId::Node(old) if is_output(old) => source = source.with_value(&id.path(), &quoted(name))?,
            CardId::Param(old) if old == SEA_LEVEL && !has_water => {
                source = source.with_value(&key_path(&["surface", "water"]), &quoted(name))?;
            }
            _ => {}
        }
        Ok(Change { renamed: vec![(id.clone(), new_id)], ..source.into() })
    }
}
