//! Reads an asset of the type `image`, and decides where it lies in the world.
//!
//! An `origin` or a `pixel_size` in the asset's table places the image by hand. Without them, and with `[geo]`, a
//! GeoTIFF's tags place it. Otherwise it starts at the origin, with pixels of one metre.

use super::AssetReader;
use crate::assets::{Decoding, Fill, Image, Placement, Table, decode};
use crate::graph::document::{Data, Item};
use crate::graph::source::Problem;
use std::path::Path;

const KEYS: [&str; 10] =
    ["type", "path", "origin", "pixel_size", "range", "channel", "flip_z", "layers", "width", "fill"];
const CHANNELS: [(&str, usize); 4] = [("r", 0), ("g", 1), ("b", 2), ("a", 3)];
/// The most columns or layers of an image, so that an f32 can index them.
const MAX_SIDE: usize = 1 << 24;

impl AssetReader<'_> {
    pub(super) fn read_image(&mut self, table: &Item) -> Result<Image, Problem> {
        // Read the keys.
        table.allow_only_keys(&KEYS)?;
        let decoding = Decoding {
            channel: table.optional("channel", |item| item.word(&CHANNELS))?.unwrap_or(0),
            range: table.optional("range", Item::pair)?.unwrap_or([0.0, 1.0]),
            width: table.optional("width", |item| item.count(1..=MAX_SIDE))?,
        };
        let origin = table.optional("origin", Item::pair)?;
        let pixel_size = table.optional("pixel_size", read_pixel_size)?;
        let layers = table.optional("layers", |item| item.count(1..=MAX_SIDE))?.unwrap_or(1);
        let flip_z = table.optional("flip_z", Item::flag)?.unwrap_or(false);
        let fill = table.optional("fill", read_fill)?.unwrap_or(Fill::Nearest);
        let path = table.required("path")?;
        let extension = Path::new(path.text()?).extension().unwrap_or_default().to_string_lossy().to_lowercase();

        // Decode and place the image.
        let is_placed_by_hand = origin.is_some() || pixel_size.is_some();
        let geo_for_tags = if is_placed_by_hand { None } else { self.geo };
        let (image, tags) = self.decode_file(path, |file| {
            let (mut pixels, tags) = decode(file, &extension, &decoding)?;
            // If the rows do not divide into the layers, `Image::new` says so.
            if flip_z && pixels.rows().is_multiple_of(layers) {
                flip_rows(&mut pixels, layers);
            }
            let from_tags = match geo_for_tags {
                Some(geo) => tags.placement(geo)?,
                None => None,
            };
            let by_hand = Placement { origin: origin.unwrap_or([0.0; 2]), pixel_size: pixel_size.unwrap_or([1.0; 2]) };
            let image = Image::new(pixels, layers, from_tags.unwrap_or(by_hand), fill)?;
            Ok((image, tags))
        })?;

        // Warn of likely mistakes.
        let has_range = table.get("range").is_some();
        for message in tags.warnings(has_range, is_placed_by_hand, self.geo.is_some()) {
            self.warnings.push(path.problem(message));
        }
        if geo_for_tags.is_some() {
            self.warn_if_far(path, [point_nearest_origin(&image)]);
        }
        Ok(image)
    }
}

/// Reads one size for both axes, or a pair.
fn read_pixel_size(item: &Item) -> Result<[f64; 2], Problem> {
    let size = match item.data {
        Data::List(_) => item.pair()?,
        _ => [item.number()?; 2],
    };
    if !size.iter().all(|side| (1e-12..=1e12).contains(side)) {
        return Err(item.problem("`pixel_size` must be positive, from 1e-12 to 1e12"));
    }
    Ok(size)
}

fn read_fill(item: &Item) -> Result<Fill, Problem> {
    match item.data {
        Data::Text(_) => item.word(&[("nearest", Fill::Nearest)]),
        _ => Ok(Fill::Value(item.number()? as f32)),
    }
}

/// Reverses the order of the rows within each layer.
fn flip_rows(pixels: &mut Table, layers: usize) {
    // Reversing a whole layer also mirrors each of its rows, which the second loop undoes.
    let layer_length = pixels.values.len() / layers;
    for layer in pixels.values.chunks_mut(layer_length) {
        layer.reverse();
    }
    for row in pixels.values.chunks_mut(pixels.width) {
        row.reverse();
    }
}

/// The x and z of the point of an image that is nearest to the world's origin.
fn point_nearest_origin(image: &Image) -> [f64; 2] {
    let Placement { origin, pixel_size } = image.placement;
    [0, 1].map(|axis| {
        let end = origin[axis] + image.size[axis] as f64 * pixel_size[axis];
        f64::clamp(0.0, origin[axis], end)
    })
}
