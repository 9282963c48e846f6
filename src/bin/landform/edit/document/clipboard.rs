//! Copies cards as the TOML that a graph would hold, and pastes any such text.

use super::naming::free_name;
use super::outline::{CardId, Outline};
use super::source::{Source, child};
use super::{Change, Edit, cards};
use toml_edit::Key;

impl Outline {
    /// The text of those of some cards that have names.
    pub fn copy(&self, ids: &[CardId]) -> String {
        let mut text = String::new();
        let mut table = String::new();
        for card in self.cards.iter().filter(|card| ids.contains(&card.id)) {
            let path = card.id.path();
            let ([own_table, name], Some(item)) = (&path[..], self.source.get(&path)) else { continue };
            if *own_table != table {
                table.clone_from(own_table);
                text += &format!("\n[{table}]\n");
            }
            text += &format!("{} = {}\n", Key::new(name), self.source.inline_toml(item));
        }
        text.trim_start().into()
    }

    /// Adds the cards in some TOML. Lines such as `a = "x + 1"` that stand under no header are nodes.
    ///
    /// A card whose name is taken gets a new one, and the other pasted cards follow it.
    pub fn paste(&self, text: &str) -> Edit {
        let not_cards = || "The clipboard holds no params, assets or nodes in TOML.".to_owned();
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\n', self.source.newline());
        let named_cards =
            |source: &Source| -> Vec<CardId> { cards::ids(source).into_iter().filter(CardId::has_own_name).collect() };
        let mut pasted = Source::parse(text.clone()).map_err(|_| not_cards())?;
        if named_cards(&pasted).is_empty() {
            pasted = Source::parse(format!("[nodes]\n{text}")).map_err(|_| not_cards())?;
        }
        let ids = named_cards(&pasted);
        if ids.is_empty() {
            return Err(not_cards());
        }

        let mut renamings: Vec<(CardId, String)> = Vec::new();
        let mut added = Vec::new();
        for id in ids {
            let mut name = id.title().to_owned();
            if self.source.has_name(&name) || self.card(&id).is_some() {
                let is_new = |name: &str| renamings.iter().all(|(_, taken)| taken != name);
                name = free_name(&name, |name| self.source.is_free(name) && pasted.is_free(name) && is_new(name));
                renamings.push((id.clone(), name.clone()));
            }
            added.extend(id.with_name(&name));
        }
        let pasted = pasted.with_names(&renamings)?;

        let mut entries = Vec::new();
        for id in &added {
            // A scatter layer is clearest as a table of its own.
            let is_table = matches!(id, CardId::Scatter(_));
            let keys = pasted.keys(&id.path()).into_iter().map(|key| child(&id.path(), key));
            for path in if is_table { keys.collect() } else { vec![id.path()] } {
                let item = pasted.get(&path).ok_or_else(not_cards)?;
                entries.push((path, pasted.inline_toml(item)));
            }
        }
        Ok(Change { added, ..self.source.with_new_values(&entries)?.into() })
    }
}
