//! Reads an asset of the type `image`, and decides where it lies in the world.
//!
//! An `origin` or a `pixel_size` in the asset's table places the image by hand. Without them, and with `[geo]`, its
//! tags or its sidecars place it. Otherwise it starts at the origin, with pixels of one metre.

use super::{AssetReader, cannot_use};
use crate::assets::{
    AssetFiles, ByteOrder, Decoding, FileReader, Fill, Frame, Geo, Header, Image, ImageFile, Locator, Placement,
    Purpose, Reprojection, Shared, Table,
};
use crate::graph::document::{Data, Item};
use crate::graph::source::Problem;
use glam::DVec2;
use std::sync::OnceLock;

const KEYS: [&str; 11] =
    ["type", "path", "origin", "pixel_size", "range", "channel", "flip_z", "layers", "width", "byte_order", "fill"];
const CHANNELS: [(&str, usize); 4] = [("r", 0), ("g", 1), ("b", 2), ("a", 3)];
const BYTE_ORDERS: [(&str, ByteOrder); 2] = [("little", ByteOrder::Little), ("big", ByteOrder::Big)];
/// The most columns or layers of an image, so that an f32 can index them.
const MAX_SIDE: usize = 1 << 24;

/// An image asset: the channel that its table chose, and the means to read its colours.
pub struct ImageAsset {
    pub image: Shared<Image>,
    /// It is `None` for elevation, which has no colours.
    source: Option<Source>,
    /// Red, green and blue. Few images are read in colour, so they are decoded on first use.
    colors: OnceLock<Result<[Shared<Image>; 3], String>>,
}

/// Where an image's pixels come from, and how they are arranged.
struct Source {
    files: AssetFiles,
    file: ImageFile,
    decoding: Decoding,
    layers: usize,
    flip_z: bool,
    fill: Fill,
}

impl Source {
    fn read(&self, decoding: &Decoding, placement: Placement) -> Result<Image, String> {
        let mut pixels = self.file.read(&mut FileReader::new(&self.files), decoding, self.file.header.whole())?;
        // If the rows do not divide into the layers, `Image::new` says so.
        if self.flip_z && pixels.rows().is_multiple_of(self.layers) {
            flip_rows(&mut pixels, self.layers);
        }
        Image::new(pixels, self.layers, placement, self.fill)
    }
}

impl ImageAsset {
    pub fn without_colors(image: Image) -> Self {
        Self { image: Shared::new(image), source: None, colors: OnceLock::new() }
    }

    /// The image's red, green and blue, each from 0 to 1.
    pub fn color_channels(&self) -> Result<[Shared<Image>; 3], String> {
        self.colors.get_or_init(|| Ok([self.channel(0)?, self.channel(1)?, self.channel(2)?])).clone()
    }

    /// Red, green and blue if any node has read them, and else nothing.
    pub fn decoded_colors(&self) -> &[Shared<Image>] {
        match self.colors.get() {
            Some(Ok(channels)) => channels,
            _ => &[],
        }
    }

    fn channel(&self, channel: usize) -> Result<Shared<Image>, String> {
        let source = self.source.as_ref().ok_or("it is elevation; give it the type `image`")?;
        let decoding = Decoding { channel, purpose: Purpose::Color, ..source.decoding };
        source.read(&decoding, self.image.placement.clone()).map(Shared::new)
    }
}

impl AssetReader<'_> {
    pub(super) fn read_image(&mut self, table: &Item) -> Result<ImageAsset, Problem> {
        // Read the keys.
        table.allow_only_keys(&KEYS)?;
        let range = table.optional("range", Item::pair)?;
        let decoding = Decoding {
            channel: read_channel(table)?.unwrap_or(0),
            purpose: Purpose::Image { range: range.unwrap_or([0.0, 1.0]) },
            width: table.optional("width", |item| item.count(1..=MAX_SIDE))?,
            byte_order: table.optional("byte_order", |item| item.word(&BYTE_ORDERS))?,
        };
        let origin = table.optional("origin", Item::pair)?;
        let pixel_size = table.optional("pixel_size", read_pixel_size)?;
        let layers = table.optional("layers", |item| item.count(1..=MAX_SIDE))?.unwrap_or(1);
        let flip_z = table.optional("flip_z", Item::flag)?.unwrap_or(false);
        let fill = read_fill(table)?;
        let path = table.required("path")?;

        // Find its place.
        let is_placed_by_hand = origin.is_some() || pixel_size.is_some();
        let geo = self.geo.as_ref().filter(|_| !is_placed_by_hand);
        let file =
            ImageFile::open(&mut self.files, path.text()?, &decoding, geo.is_some()).map_err(cannot_use(path))?;
        let mut warnings = warnings_about_values(&file.header, range.is_some());
        let from_file = match geo {
            Some(geo) => place_on_earth(&file.header, geo, &mut warnings).map_err(cannot_use(path))?,
            None => {
                warnings.extend(warning_about_unread_tags(&file.header, is_placed_by_hand, self.geo.is_some()));
                None
            }
        };
        let is_placed_by_file = from_file.is_some();
        let by_hand = Placement::straight(origin.unwrap_or([0.0; 2]), pixel_size.unwrap_or([1.0; 2]));

        // Decode it.
        let source = Source { files: self.files.files.clone(), file, decoding, layers, flip_z, fill };
        let image = source.read(&decoding, from_file.unwrap_or(by_hand)).map_err(cannot_use(path))?;
        self.warn(path, warnings);
        if is_placed_by_file {
            self.warn_if_far(path, [point_nearest_origin(&image)]);
        }
        Ok(ImageAsset { image: Shared::new(image), source: Some(source), colors: OnceLock::new() })
    }
}

/// Where an image lies under `[geo]`. If its files do not say, the result is `None` and there is a warning.
fn place_on_earth(header: &Header, geo: &Geo, warnings: &mut Vec<String>) -> Result<Option<Placement>, String> {
    let unplaced = "so it starts at the origin, with pixels of 1 m";
    let Some(grid) = header.grid else {
        let (cause, remedy) = header.why_it_has_no_place();
        warnings.push(format!("{cause}, {unplaced}; {remedy}"));
        return Ok(None);
    };
    let crs = match &header.frame {
        Frame::Earth(crs) => crs.clone(),
        Frame::Unnamed | Frame::World if geo.epsg.is_some() => {
            warnings.push(format!("it names no map grid and has no .prj file, so it is taken to be in {}", geo.crs()));
            geo.crs()
        }
        Frame::Unnamed | Frame::World => {
            warnings.push(format!("it names no map grid, {unplaced}; put its .prj file beside it"));
            return Ok(None);
        }
    };
    grid.check()?;
    let reprojection = Reprojection::new(&crs, geo).map_err(|cause| geo.with_remedy(cause))?;
    Placement::of(&Locator::new(grid, header.size, &reprojection), header.size).map(Some)
}

/// Warnings for a file that holds heights which an `image` does not turn into metres.
fn warnings_about_values(header: &Header, has_range: bool) -> Vec<String> {
    let remedy = "for heights in metres, say `type = \"elevation\"`";
    let mut warnings = Vec::new();
    if header.grid.is_some() && header.unsigned_bits.is_some() && !header.is_colored && !has_range {
        warnings.push(format!("its pixels are unsigned and it has no `range`, so they span 0 to 1; {remedy}"));
    }
    if header.scale != 1.0 || header.offset != 0.0 {
        warnings.push(format!("its scale and offset are not applied; {remedy}"));
    }
    if header.metres_per_value().is_ok_and(|metres| metres.is_some_and(|metres| metres != 1.0)) {
        warnings.push(format!("its heights are not in metres, and are taken as stored; {remedy}"));
    }
    warnings
}

/// A warning for a file whose own place is not used, unless that is plainly meant.
fn warning_about_unread_tags(header: &Header, is_placed_by_hand: bool, has_geo: bool) -> Option<String> {
    let size = header.grid?.steps.x_axis.length();
    match (is_placed_by_hand, has_geo) {
        (true, true) => Some("its tags are not read, since it has its own `origin` or `pixel_size`".into()),
        (false, false) => Some(format!(
            "without [geo] its pixels are taken as 1 m, though its tags say {size}; add [geo] or `pixel_size`, or say \
             `type = \"elevation\"`"
        )),
        _ => None,
    }
}

pub fn read_channel(table: &Item) -> Result<Option<usize>, Problem> {
    table.optional("channel", |item| item.word(&CHANNELS))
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

pub fn read_fill(table: &Item) -> Result<Fill, Problem> {
    let Some(item) = table.get("fill") else { return Ok(Fill::Nearest) };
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

/// The x and z of about that point of an image which is nearest to the world's origin.
pub fn point_nearest_origin(image: &Image) -> [f64; 2] {
    let pixel = image.placement.rough_pixel(DVec2::ZERO).clamp(DVec2::ZERO, image.last_pixel());
    image.placement.rough_position(pixel).into()
}
