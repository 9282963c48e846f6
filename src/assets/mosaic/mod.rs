//! Joins files of elevation into one image. Where they overlap, the first that has data wins.
//!
//! The image has the *lattice* of the file with the finest pixels: that file's grid, carried on beyond its edges. Tiles
//! of one survey lie on the same lattice, and are pasted in as they are. Files on another are first joined among
//! themselves, so that they have no seam, and are then resampled.
//!
//! A *group* is some files that follow each other and share a lattice. A *canvas* is the image being filled.

mod canvas;
mod group;
mod lattice;
mod resample;

use super::decode::{Decoding, Frame, check_size};
use super::elevation::ElevationFile;
use super::files::FileReader;
use super::geo::{GDALWARP_OPTIONS, Geo, Reprojection};
use super::placement::{middle_of, outer_edges};
use super::{Placement, Table};
use canvas::Canvas;
use glam::DVec2;
use group::TileGroup;
use lattice::PixelRect;

/// A later file's lattice is only taken if its pixels' area is under this share of an earlier one's.
const FINER_SHARE: f64 = 0.9;
/// A file that names no CRS is taken to be in degrees if it could be, and has pixels smaller than this.
const MAX_PIXEL_IN_DEGREES: f64 = 0.02;

const TOO_FAR: &str = "it reaches too far from [geo]'s origin to lie on one flat map; check that, or give an `extent`";
const NONE_IN_EXTENT: &str = "none of it lies in `extent`";
const NAME_THE_GRID: &str = "say which it is in, as in `crs = \"EPSG:4326\"`, or put its .prj file beside it";

/// The files of one asset, in their order of precedence. There is at least one.
pub struct Mosaic {
    pub files: Vec<ElevationFile>,
}

impl Mosaic {
    /// A `[geo]` table whose origin is the mosaic's middle, or `None` if its first file is not on the Earth.
    pub fn centred_geo(&self) -> Result<Option<Geo>, String> {
        let first = &self.files[0];
        let Frame::Earth(crs) = first.frame() else { return Ok(None) };
        let on_first = Geo::centred_on(crs, first.middle()).map_err(|mut cause| {
            if !crs.is_supported() {
                let command = format!("gdalwarp -t_srs EPSG:4326 {GDALWARP_OPTIONS} IN OUT.tif");
                cause += &format!("; name another grid that it fits as `crs`, or reproject it with `{command}`");
            }
            self.blame(first, cause)
        })?;
        if self.files.len() == 1 {
            return Ok(Some(on_first));
        }
        let groups = self.groups(Some(&on_first))?;
        let middle = bounds_of(&groups, &groups[0], None)?.middle();
        let lattice = groups[0].lattice();
        Geo::centred_on(crs, lattice.grid.coordinates(middle)).map(Some)
    }

    /// The heights in metres with NaN in the holes, and their place. `extent` is a least and a greatest x and z.
    pub fn read(
        &self,
        reader: &mut FileReader,
        decoding: &Decoding,
        geo: Option<&Geo>,
        extent: Option<[DVec2; 2]>,
    ) -> Result<(Table, Placement), String> {
        // Choose the lattice, and the part of it to fill.
        let mut groups = Vec::new();
        for group in self.groups(geo)? {
            if group.bounds_within(extent)?.is_some() {
                groups.push(group);
            }
        }
        let mut finest = groups.first().ok_or(NONE_IN_EXTENT)?;
        for group in &groups {
            if group.pixel_area() < FINER_SHARE * finest.pixel_area() {
                finest = group;
            }
        }
        let lattice = finest.lattice();
        let rect = bounds_of(&groups, finest, extent)?;
        check_size(rect.size())?;
        let target = lattice.starting_at(rect.first());
        let placement = Placement::of(&target, rect.size())?;

        let mut canvas = Canvas::new(rect);
        for group in &groups {
            let mut read = |file: &ElevationFile, window| {
                file.read(reader, decoding, window).map_err(|cause| self.blame(file, cause))
            };
            if group.shares_lattice_with(finest) {
                group.paste(&mut read, &lattice, &mut canvas)?;
            } else {
                group.resample(&mut read, &target, &mut canvas)?;
            }
        }
        Ok((canvas.into_pixels().ok_or(NONE_IN_EXTENT)?, placement))
    }

    fn groups(&self, geo: Option<&Geo>) -> Result<Vec<TileGroup<'_>>, String> {
        let middle = self.unnamed_middle();
        let mut groups = Vec::new();
        let mut rest = &self.files[..];
        while let [first, ..] = rest {
            let reprojection = reprojection_of(first, geo, middle).map_err(|cause| self.blame(first, cause))?;
            let group = TileGroup::at_start_of(rest, reprojection);
            rest = &rest[group.files.len()..];
            groups.push(group);
        }
        Ok(groups)
    }

    /// The middle of all the files, if they are on one grid.
    fn unnamed_middle(&self) -> DVec2 {
        let corners_of = |file: &ElevationFile| outer_edges(file.size()).map(|pixel| file.grid.coordinates(pixel));
        middle_of(self.files.iter().flat_map(corners_of))
    }

    /// An error in one file. Among several, it names that file.
    fn blame(&self, file: &ElevationFile, cause: String) -> String {
        if self.files.len() == 1 { cause } else { in_file(&file.file.path, cause) }
    }
}

/// An error or a warning about one of several files.
pub fn in_file(path: &str, message: String) -> String {
    format!("in `{}`, {message}", path.escape_debug())
}

/// The way from a file's coordinates to the world's. For one that names no grid, `unnamed_middle` becomes the origin.
fn reprojection_of(file: &ElevationFile, geo: Option<&Geo>, unnamed_middle: DVec2) -> Result<Reprojection, String> {
    match (file.frame(), geo) {
        (Frame::World, _) => Ok(Reprojection::shift(DVec2::ZERO)),
        (Frame::Earth(crs), Some(geo)) => Reprojection::new(crs, geo).map_err(|cause| geo.with_remedy(cause)),
        (Frame::Unnamed, None) if !looks_like_degrees(file) => Ok(Reprojection::shift(unnamed_middle)),
        (Frame::Unnamed, _) => Err(format!("it names no map grid; {NAME_THE_GRID}")),
        (Frame::Earth(_), None) => Err(format!("it has a map grid, but the first file names none; {NAME_THE_GRID}")),
    }
}

fn looks_like_degrees(file: &ElevationFile) -> bool {
    let is_on_earth = file.middle().abs().cmple(DVec2::new(360.0, 90.0)).all();
    is_on_earth && file.grid.steps.x_axis.length() < MAX_PIXEL_IN_DEGREES
}

/// The pixels of one group's lattice that cover all the groups, within an extent if there is one.
fn bounds_of(groups: &[TileGroup], on: &TileGroup, extent: Option<[DVec2; 2]>) -> Result<PixelRect, String> {
    let mut rects = Vec::new();
    for group in groups {
        if let Some(rect) = group.bounds_within(extent)? {
            rects.push(group.move_to(on, rect)?);
        }
    }
    let bounds = rects.into_iter().reduce(PixelRect::union).ok_or(NONE_IN_EXTENT)?;
    // A coarse file's margin is many of the fine one's pixels.
    match extent {
        Some(extent) => Ok(on.pixels_in(extent)?.intersection(bounds).ok_or(NONE_IN_EXTENT)?),
        None => Ok(bounds),
    }
}
