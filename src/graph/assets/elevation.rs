//! Reads an asset of the type `elevation`: heights in metres from one or more files, placed by their own coordinates.
//!
//! In a graph with no `[geo]`, the asset supplies one, whose origin is its own middle.

use super::image::{ImageAsset, point_nearest_origin, read_channel, read_fill};
use super::{AssetReader, cannot_use};
use crate::assets::{
    Decoding, ElevationFile, ElevationReading, Frame, Image, Mosaic, Packing, Purpose, in_file, is_sidecar,
};
use crate::graph::document::{Data, Item};
use crate::graph::source::Problem;
use crate::grid::MAX_COORDINATE;
use glam::DVec2;
use std::collections::BTreeSet;

const KEYS: [&str; 7] = ["type", "path", "crs", "encoding", "fill", "channel", "extent"];
const ENCODINGS: [(&str, Packing); 2] = [("terrain_rgb", Packing::TERRAIN_RGB), ("terrarium", Packing::TERRARIUM)];

impl AssetReader<'_> {
    pub(super) fn read_elevation(&mut self, table: &Item) -> Result<ImageAsset, Problem> {
        // Read the keys.
        table.allow_only_keys(&KEYS)?;
        let channel = read_channel(table)?;
        let decoding =
            Decoding { channel: channel.unwrap_or(0), purpose: Purpose::Elevation, width: None, byte_order: None };
        let crs = table.optional("crs", read_crs)?;
        let reading = ElevationReading {
            decoding,
            has_channel: channel.is_some(),
            crs: crs.as_deref(),
            packing: table.optional("encoding", |item| item.word(&ENCODINGS))?,
        };
        let fill = read_fill(table)?;
        let extent = table.optional("extent", read_extent)?;
        let path = table.required("path")?;

        // Read the files' headers, which may place the world, and then their pixels.
        let mosaic = self.open_mosaic(path, &reading)?;
        self.place_world(path, &mosaic)?;
        let image = mosaic
            .read(&mut self.files, &decoding, self.geo.as_ref(), extent)
            .and_then(|(heights, placement)| Image::new(heights, 1, placement, fill))
            .map_err(cannot_use(path))?;

        match mosaic.files[0].frame() {
            Frame::Earth(_) if extent.is_none() => self.warn_if_far(path, [point_nearest_origin(&image)]),
            Frame::Unnamed => {
                let message =
                    "it names no map grid, so it is taken to be in metres and is centred; `crs` puts it on the Earth";
                self.warnings.push(path.problem(message));
            }
            Frame::Earth(_) | Frame::World => {}
        }
        Ok(ImageAsset::without_colors(image))
    }

    /// Opens the files that a path, a pattern or a list of those names.
    fn open_mosaic(&mut self, path: &Item, reading: &ElevationReading) -> Result<Mosaic, Problem> {
        let items = path.one_or_many();
        if items.is_empty() {
            return Err(path.problem("there is no file here; give at least one"));
        }
        let mut files = Vec::new();
        // A thousand tiles of one survey would all earn the same warning.
        let mut given_warnings = BTreeSet::new();
        for item in items {
            let pattern = item.text()?;
            let mut matches = self.files.expand(pattern).map_err(cannot_use(item))?;
            matches.retain(|matched| matched == pattern || !is_sidecar(matched));
            if matches.is_empty() {
                return Err(cannot_use(item)(
                    "no file matches it; paths are relative to the graph file, with /".into(),
                ));
            }

            for matched in matches {
                let name_file = |message| if matched == pattern { message } else { in_file(&matched, message) };
                let mut warnings = Vec::new();
                let file = ElevationFile::open(&mut self.files, &matched, reading, &mut warnings);
                files.push(file.map_err(name_file).map_err(cannot_use(item))?);
                warnings.retain(|warning| given_warnings.insert(warning.clone()));
                self.warn(item, warnings.into_iter().map(name_file));
            }
        }
        Ok(Mosaic { files })
    }

    /// Gives a graph that has no `[geo]` the one that is centred on its elevation.
    fn place_world(&mut self, path: &Item, mosaic: &Mosaic) -> Result<(), Problem> {
        let has_own_geo = self.geo.is_some() && !self.is_centred;
        if has_own_geo || *mosaic.files[0].frame() == Frame::World {
            return Ok(());
        }
        let geo = mosaic.centred_geo().map_err(cannot_use(path))?;
        if self.is_centred {
            let remedy = match self.geo.as_ref().or(geo.as_ref()) {
                Some(geo) => format!("add this to it:\n\n{}", geo.to_toml()),
                None => "give each its `crs`, and add a [geo]".into(),
            };
            return Err(path
                .problem(format!("with several elevation assets, the graph must say where its origin is; {remedy}")));
        }
        self.geo = geo;
        self.is_centred = true;
        Ok(())
    }
}

/// Reads a CRS's name or definition, or a bare EPSG code.
fn read_crs(item: &Item) -> Result<String, Problem> {
    match item.data {
        Data::Number { .. } => Ok(format!("EPSG:{}", item.integer()?)),
        _ => Ok(item.text()?.into()),
    }
}

/// Reads two opposite corners, as the least and the greatest x and z.
fn read_extent(item: &Item) -> Result<[DVec2; 2], Problem> {
    let corners = match item.list() {
        Ok([first, second]) => first.pair().ok().zip(second.pair().ok()),
        _ => None,
    };
    let (first, second) =
        corners.ok_or_else(|| item.problem("`extent` takes two corners in metres: [[x, z], [x, z]]"))?;
    let min = DVec2::from(first).min(second.into());
    let max = DVec2::from(first).max(second.into());
    if min.abs().max(max.abs()).max_element() > MAX_COORDINATE {
        return Err(item.problem("`extent` is past the limit of 2^30 m from the origin"));
    }
    Ok([min, max])
}
