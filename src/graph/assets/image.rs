//! Reads an asset of the type `image`, and decides where it lies in the world.
//!
//! An `origin` or a `pixel_size` in the asset's table places the image by hand. Without them, and with `[geo]`, a
//! GeoTIFF's tags place it. Otherwise it starts at the origin, with pixels of one metre.

use super::AssetReader;
use crate::assets::{Decoding, Fill, Image, Placement, Shared, Table, decode};
use crate::graph::document::{Data, Item};
use crate::graph::files::AssetFiles;
use crate::graph::source::Problem;
use std::path::Path;
use std::sync::OnceLock;

const KEYS: [&str; 10] =
    ["type", "path", "origin", "pixel_size", "range", "channel", "flip_z", "layers", "width", "fill"];
const CHANNELS: [(&str, usize); 4] = [("r", 0), ("g", 1), ("b", 2), ("a", 3)];
/// The most columns or layers of an image, so that an f32 can index them.
const MAX_SIDE: usize = 1 << 24;

/// An image asset: the channel that its table chose, and the means to read its colours.
pub struct ImageAsset {
    pub image: Shared<Image>,
    file: ImageFile,
    /// Red, green and blue. Few images are read in colour, so they are decoded on first use.
    colors: OnceLock<Result<[Shared<Image>; 3], String>>,
}

/// Where an image's pixels come from, and how they are arranged.
struct ImageFile {
    files: AssetFiles,
    path: String,
    /// The path's extension, in lower case.
    extension: String,
    /// The width of a RAW file.
    width: Option<usize>,
    layers: usize,
    flip_z: bool,
    fill: Fill,
}

impl ImageFile {
    fn arrange(&self, mut pixels: Table, placement: Placement) -> Result<Image, String> {
        // If the rows do not divide into the layers, `Image::new` says so.
        if self.flip_z && pixels.rows().is_multiple_of(self.layers) {
            flip_rows(&mut pixels, self.layers);
        }
        Image::new(pixels, self.layers, placement, self.fill)
    }
}

impl ImageAsset {
    /// The image's red, green and blue, each from 0 to 1.
    pub fn color_channels(&self) -> Result<[Shared<Image>; 3], String> {
        self.colors.get_or_init(|| Ok([self.channel(0)?, self.channel(1)?, self.channel(2)?])).clone()
    }

    /// The chosen channel, and then the colours if any node has read them.
    pub fn decoded(&self) -> impl Iterator<Item = &Shared<Image>> {
        std::iter::once(&self.image).chain(self.colors.get().into_iter().flatten().flatten())
    }

    fn channel(&self, channel: usize) -> Result<Shared<Image>, String> {
        let (opened, _) = self.file.files.open(&self.file.path).map_err(|error| error.to_string())?;
        let decoding = Decoding { channel, range: [0.0, 1.0], width: self.file.width };
        let (pixels, _) = decode(opened, &self.file.extension, &decoding)?;
        self.file.arrange(pixels, self.image.placement).map(Shared::new)
    }
}

impl AssetReader<'_> {
    pub(super) fn read_image(&mut self, table: &Item) -> Result<ImageAsset, Problem> {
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
        let files = self.files.clone();
        let file =
            ImageFile { files, path: path.text()?.into(), extension, width: decoding.width, layers, flip_z, fill };

        // Decode and place the image.
        let is_placed_by_hand = origin.is_some() || pixel_size.is_some();
        let geo_for_tags = if is_placed_by_hand { None } else { self.geo };
        let (image, tags) = self.decode_file(path, |opened| {
            let (pixels, tags) = decode(opened, &file.extension, &decoding)?;
            let from_tags = match geo_for_tags {
                Some(geo) => tags.placement(geo)?,
                None => None,
            };
            let by_hand = Placement { origin: origin.unwrap_or([0.0; 2]), pixel_size: pixel_size.unwrap_or([1.0; 2]) };
            let image = file.arrange(pixels, from_tags.unwrap_or(by_hand))?;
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
        Ok(ImageAsset { image: Shared::new(image), file, colors: OnceLock::new() })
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
