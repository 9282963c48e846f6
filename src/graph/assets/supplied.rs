//! Images that a program supplies as pixels, under the names of assets.
//!
//! Each becomes a TIFF in memory, whose path holds the asset's name. So whatever carries a graph's files, such as a
//! world, carries these too.

use crate::assets::{AssetFiles, SUPPLIED_FOLDER};
use crate::error::{Error, Result, require};
use crate::graph::document::{Data, Entry, Item};
use std::io::Cursor;
use tiff::encoder::{TiffEncoder, colortype::Gray32Float};

/// What follows the asset's name in a path. Worlds store these paths, so it must not change.
const PATH_END: &str = ".tif";

fn path_of(name: &str) -> String {
    format!("{SUPPLIED_FOLDER}{name}{PATH_END}")
}

/// Whether the pixels of the asset with this name have been supplied.
pub fn is_supplied_image(name: &str, files: &AssetFiles) -> bool {
    files.in_memory.contains_key(&path_of(name))
}

/// The path and the bytes of the file that stands for an image with rows of `width` pixels.
pub fn supplied_image_file(name: &str, pixels: &[f32], width: u32) -> Result<(String, Vec<u8>)> {
    let count = pixels.len();
    let is_rectangle = count > 0 && count.is_multiple_of(width as usize);
    require!(is_rectangle, "the image `{name}` has {count} pixels, which do not fill rows of {width}");
    let height = u32::try_from(count / width as usize).unwrap_or(u32::MAX);

    let mut file = Cursor::new(Vec::new());
    TiffEncoder::new_big(&mut file)
        .and_then(|mut encoder| encoder.write_image::<Gray32Float>(width, height, pixels))
        .map_err(|error| Error::Input(format!("the image `{name}` cannot be used: {error}")))?;
    Ok((path_of(name), file.into_inner()))
}

/// Points the `path` of each supplied image's asset at its file, and declares the asset if the graph does not.
pub fn declare_supplied_images(root: &mut Item, files: &AssetFiles) {
    let mut paths: Vec<&String> = files.in_memory.keys().collect();
    paths.sort_unstable();
    for path in paths {
        // A key that is no table is left as it is, to be reported when it is read.
        if let Some(name) = path.strip_prefix(SUPPLIED_FOLDER).and_then(|rest| rest.strip_suffix(PATH_END))
            && let Some(assets) = get_or_insert(root, "assets", Data::Table(Vec::new()))
            && let Some(asset) = get_or_insert(assets, name, Data::Table(Vec::new()))
        {
            get_or_insert(asset, "type", Data::Text("image".into()));
            if let Some(path_item) = get_or_insert(asset, "path", Data::Text(String::new())) {
                path_item.data = Data::Text(path.clone());
            }
        }
    }
}

/// The value under a key, which is added if it is missing. It is `None` if `table` is no table.
fn get_or_insert<'a>(table: &'a mut Item, key: &str, default: Data) -> Option<&'a mut Item> {
    let offset = table.offset;
    let Data::Table(entries) = &mut table.data else { return None };
    if entries.iter().all(|entry| entry.key != key) {
        entries.push(Entry { key: key.into(), key_offset: offset, item: Item { offset, data: default } });
    }
    entries.iter_mut().find(|entry| entry.key == key).map(|entry| &mut entry.item)
}
