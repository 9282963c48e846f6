//! The `[materials]` table, which names and colours the material numbers.

use crate::color::{Palette, parse_hex};
use crate::graph::document::{Data, Entry, Item};
use crate::graph::source::Problem;

#[derive(Default)]
pub struct Materials {
    /// Each material's name and number, in the file's order.
    pub named: Vec<(String, u8)>,
    pub palette: Palette,
}

impl Materials {
    pub fn read(table: &Item) -> Result<Self, Problem> {
        let mut materials = Self::default();
        for Entry { key, item, .. } in table.entries()? {
            materials.add(key, item).map_err(|problem| problem.within(key))?;
        }
        Ok(materials)
    }

    fn add(&mut self, name: &str, table: &Item) -> Result<(), Problem> {
        table.allow_only_keys(&["id", "color"])?;
        let id_item = table.required("id")?;
        let id = id_item.count(0..=u8::MAX.into())? as u8;
        if let Some((other, _)) = self.named.iter().find(|&&(_, taken)| taken == id) {
            return Err(id_item.problem(format!("the `id` {id} already belongs to `{}`", other.escape_debug())));
        }
        if let Some(color) = table.optional("color", read_color)? {
            self.palette.choose(id, color.map(|component| (255.0 * component).round() as u8));
        }
        self.named.push((name.into(), id));
        Ok(())
    }

    /// The number of the material with this name.
    pub fn find(&self, name: &str) -> Option<u8> {
        self.named.iter().find(|(known, _)| known == name).map(|&(_, id)| id)
    }
}

/// Reads a hex string or three numbers, as components from 0 to 1.
pub fn read_color(item: &Item) -> Result<[f64; 3], Problem> {
    match &item.data {
        Data::Text(hex) => parse_hex(hex).map_err(|message| item.problem(message)),
        Data::List(items) if items.len() == 3 => {
            let color = [items[0].number()?, items[1].number()?, items[2].number()?];
            if !color.iter().all(|component| (0.0..=1.0).contains(component)) {
                return Err(item.problem("a colour's numbers go from 0 to 1; divide bytes by 255, or write #rrggbb"));
            }
            Ok(color)
        }
        _ => Err(item.expected("a colour, as \"#rrggbb\" or three numbers")),
    }
}
