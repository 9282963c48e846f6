//! Lets a changed graph take over the assets that an earlier one decoded.
//!
//! A large image takes seconds to decode. And since assets are known by their addresses, a second copy would also be
//! eroded again. An asset is reused if its table, its folder and the world's place on the Earth are all as they were.

use super::{Asset, AssetReader};
use crate::assets::{AssetPath, FileReader, Geo};
use crate::graph::document::{Data, Item};
use crate::graph::source::Problem;
use std::collections::HashMap;

/// A graph's assets, each under a digest of all that it was made from but its files' bytes.
pub type DecodedAssets = HashMap<blake3::Hash, DecodedAsset>;

/// An asset, and all else that reading it brought about.
#[derive(Clone)]
pub struct DecodedAsset {
    asset: Asset,
    paths: Vec<AssetPath>,
    warnings: Vec<Problem>,
    geo: Option<Geo>,
    is_centred: bool,
}

impl AssetReader<'_> {
    /// Reads an asset's table, unless it is one of `earlier`. Either way it is added to `decoded`.
    pub fn read_or_reuse(
        &mut self,
        table: &Item,
        earlier: &DecodedAssets,
        decoded: &mut DecodedAssets,
    ) -> Result<Asset, Problem> {
        let files = self.files.files;
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{:?}", (&files.folder, &files.root, &self.geo, self.is_centred)).as_bytes());
        hash_item(table, &mut hasher);
        let digest = hasher.finalize();

        let result = match earlier.get(&digest) {
            Some(reused) => {
                // The table may have moved within the text.
                let warnings = reused.warnings.iter().map(|warning| table.problem(&warning.message)).collect();
                DecodedAsset { warnings, ..reused.clone() }
            }
            None => {
                // A reader of its own lists every file of this asset, even those that another has opened too.
                let mut reader = Self { is_centred: self.is_centred, ..Self::new(files, self.geo.clone()) };
                let asset = reader.read(table);
                let Self { files: FileReader { opened: paths, .. }, geo, is_centred, warnings } = reader;
                // Even an elevation that failed may have placed the world.
                self.geo.clone_from(&geo);
                self.is_centred = is_centred;
                DecodedAsset { asset: asset?, paths, warnings, geo, is_centred }
            }
        };

        for path in &result.paths {
            self.files.note_opened(path.clone());
        }
        self.warnings.extend(result.warnings.iter().cloned());
        self.geo.clone_from(&result.geo);
        self.is_centred = result.is_centred;
        let asset = result.asset.clone();
        decoded.insert(digest, result);
        Ok(asset)
    }
}

/// Hashes what an item says, and not where it stands. Each part starts with a tag, and with its length if that varies.
fn hash_item(item: &Item, hasher: &mut blake3::Hasher) {
    let hash_text = |text: &str, hasher: &mut blake3::Hasher| {
        hasher.update(b"t").update(&text.len().to_le_bytes()).update(text.as_bytes());
    };
    match &item.data {
        Data::Number { value, integer } => {
            hasher.update(if integer.is_some() { b"i" } else { b"n" }).update(&value.to_le_bytes());
        }
        Data::Flag(flag) => {
            hasher.update(if *flag { b"1" } else { b"0" });
        }
        Data::Text(text) => hash_text(text, hasher),
        Data::List(items) => {
            hasher.update(b"[").update(&items.len().to_le_bytes());
            for item in items {
                hash_item(item, hasher);
            }
        }
        Data::Table(entries) => {
            hasher.update(b"{").update(&entries.len().to_le_bytes());
            for entry in entries {
                hash_text(&entry.key, hasher);
                hash_item(&entry.item, hasher);
            }
        }
        Data::Unsupported(_) => {
            hasher.update(b"?");
        }
    }
}
