//! Joins files of elevation into one image. Where they overlap, the first that has data wins.
//!
//! The image has the *lattice* of the file with the finest pixels: that file's grid, carried on beyond its edges. Tiles
//! of one survey lie on the same lattice, and are pasted in as they are. Files on another are first joined among
//! themselves, so that they have no seam, and are then resampled.

mod lattice;
mod resample;

use super::decode::{Decoding, Frame, check_size, zeroed};
use super::elevation::ElevationFile;
use super::files::FileReader;
use super::geo::{Geo, Reprojection};
use super::placement::{Locator, bounds_of_mapped, middle_pixel, outer_edges};
use super::{Placement, Table};
use glam::DVec2;
use lattice::PixelRect;

/// The pixels that are kept beyond a part that is asked for, so that a cubic filter is right up to its edge.
const MARGIN_PIXELS: f64 = 2.0;
/// A later file's lattice is only taken if its pixels' area is under this share of an earlier one's.
const FINER_SHARE: f64 = 0.9;
/// A file that names no CRS is taken to be in degrees if it could be, and has pixels smaller than this.
const MAX_PIXEL_IN_DEGREES: f64 = 0.02;

const TOO_FAR: &str = "it reaches too far from [geo]'s origin to lie on one flat map; check that, or give an `extent`";
const NAME_THE_GRID: &str = "say which it is in, as in `crs = \"EPSG:4326\"`, or put its .prj file beside it";

/// The files of one asset, in their order of precedence. There is at least one.
pub struct Mosaic {
    pub files: Vec<ElevationFile>,
}

/// Files that follow each other and share a lattice.
struct Run<'a> {
    files: &'a [ElevationFile],
    reprojection: Reprojection,
}

impl Mosaic {
    /// A `[geo]` table whose origin is the mosaic's middle, or `None` if its first file is not on the Earth.
    pub fn centred_geo(&self) -> Result<Option<Geo>, String> {
        let first = &self.files[0];
        let Frame::Earth(crs) = first.frame() else { return Ok(None) };
        let remedy =
            "reproject it with `gdalwarp -t_srs EPSG:4326 -r bilinear -ot Float32 -dstnodata -32768 IN OUT.tif`";
        let on_first = Geo::centred_on(crs, first.middle()).map_err(|cause| {
            self.blame(first, if crs.is_supported() { cause } else { format!("{cause}; {remedy}") })
        })?;
        if self.files.len() == 1 {
            return Ok(Some(on_first));
        }
        let runs = self.runs(Some(&on_first))?;
        let lattice = runs[0].lattice();
        let middle = bounds_of(&runs, &lattice).ok_or(TOO_FAR)?.middle();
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
        let runs = self.runs(geo)?;
        let mut finest = &runs[0];
        for run in &runs {
            if run.pixel_area() < FINER_SHARE * finest.pixel_area() {
                finest = run;
            }
        }
        let lattice = finest.lattice();
        let mut rect = bounds_of(&runs, &lattice).ok_or(TOO_FAR)?;
        if let Some(extent) = extent {
            let wanted = bounds_of_mapped(extent, |position| lattice.to_pixel(position));
            let wanted = wanted.ok_or("`extent` reaches beyond the file's grid")?;
            rect = rect.intersection(PixelRect::around(wanted, MARGIN_PIXELS)).ok_or("none of it lies in `extent`")?;
        }
        check_size(rect.size())?;
        let target = lattice.starting_at(rect.first());
        let placement = Placement::of(&target, rect.size())?;

        let mut canvas = Canvas { rect, pixels: None };
        for run in &runs {
            if run.files[0].frame() == finest.files[0].frame() && run.offset_on(&lattice, &run.files[0]).is_some() {
                run.paste(reader, decoding, &lattice, &mut canvas)?;
            } else {
                run.resample(reader, decoding, &target, &mut canvas)?;
            }
        }
        Ok((canvas.pixels.ok_or("none of its files lies in `extent`")?, placement))
    }

    fn runs(&self, geo: Option<&Geo>) -> Result<Vec<Run<'_>>, String> {
        let mut runs = Vec::new();
        let mut rest = &self.files[..];
        while let [first, ..] = rest {
            let reprojection = self.reprojection(first, geo).map_err(|cause| self.blame(first, cause))?;
            let mut run = Run { files: rest, reprojection };
            let lattice = run.lattice();
            let fits = |file: &ElevationFile| file.frame() == first.frame() && run.offset_on(&lattice, file).is_some();
            let length = 1 + rest[1..].iter().take_while(|file| fits(file)).count();
            (run.files, rest) = rest.split_at(length);
            runs.push(run);
        }
        Ok(runs)
    }

    fn reprojection(&self, file: &ElevationFile, geo: Option<&Geo>) -> Result<Reprojection, String> {
        match (file.frame(), geo) {
            (Frame::World, _) => Ok(Reprojection::shift(DVec2::ZERO)),
            (Frame::Earth(crs), Some(geo)) => Reprojection::new(crs, geo).map_err(|cause| geo.with_remedy(cause)),
            (Frame::Unnamed, None) if !looks_like_degrees(file) => Ok(Reprojection::shift(self.unnamed_middle())),
            (Frame::Unnamed, _) => Err(format!("it names no map grid; {NAME_THE_GRID}")),
            (Frame::Earth(_), None) => {
                Err(format!("it has a map grid, but the first file names none; {NAME_THE_GRID}"))
            }
        }
    }

    /// The middle of all the files, if they are on one grid.
    fn unnamed_middle(&self) -> DVec2 {
        let corners = self
            .files
            .iter()
            .flat_map(|file| outer_edges(file.file.header.whole()).map(|pixel| file.grid.coordinates(pixel)));
        let (min, max) = corners.fold((DVec2::MAX, DVec2::MIN), |(min, max), point| (min.min(point), max.max(point)));
        min.midpoint(max)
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

fn looks_like_degrees(file: &ElevationFile) -> bool {
    let is_on_earth = file.middle().abs().cmple(DVec2::new(360.0, 90.0)).all();
    is_on_earth && file.grid.steps.x_axis.length() < MAX_PIXEL_IN_DEGREES
}

/// The pixels of a lattice that cover all the files, or `None` if a file cannot be put on it.
fn bounds_of(runs: &[Run], lattice: &Locator) -> Option<PixelRect> {
    let mut rects = Vec::new();
    for run in runs {
        for file in run.files {
            let own_lattice = std::ptr::eq(lattice.reprojection, &run.reprojection);
            rects.push(match run.offset_on(lattice, file).filter(|_| own_lattice) {
                Some(offset) => PixelRect::new(offset, file.size()),
                None => {
                    let to_lattice = |pixel| lattice.to_pixel(run.locator(file).to_world(pixel)?);
                    PixelRect::within(bounds_of_mapped(outer_edges(file.file.header.whole()), to_lattice)?)
                }
            });
        }
    }
    rects.into_iter().reduce(PixelRect::union)
}

impl Run<'_> {
    fn locator(&self, file: &ElevationFile) -> Locator<'_> {
        Locator::new(file.grid, file.size(), &self.reprojection)
    }

    /// The lattice of its first file.
    fn lattice(&self) -> Locator<'_> {
        self.locator(&self.files[0])
    }

    /// The area of a pixel, in m².
    fn pixel_area(&self) -> f64 {
        let middle = middle_pixel(self.files[0].size());
        let position = |offset: DVec2| self.lattice().to_world(middle + offset);
        let area = || {
            Some((position(DVec2::X)? - position(DVec2::ZERO)?).perp_dot(position(DVec2::Y)? - position(DVec2::ZERO)?))
        };
        area().map_or(f64::MAX, f64::abs)
    }

    /// Where a file's first pixel lies on a lattice in the same CRS, if its pixels are that lattice's.
    fn offset_on(&self, lattice: &Locator, file: &ElevationFile) -> Option<[i64; 2]> {
        lattice::offset_on(&lattice.grid, &self.locator(file).grid, file.size())
    }

    /// Fills a canvas's holes from files that lie on its lattice.
    fn paste(
        &self,
        reader: &mut FileReader,
        decoding: &Decoding,
        lattice: &Locator,
        canvas: &mut Canvas,
    ) -> Result<(), String> {
        for file in self.files {
            let offset = lattice.grid.pixel(self.locator(file).grid.first_centre).round();
            let file_rect = PixelRect::new(offset.to_array().map(|pixel| pixel as i64), file.size());
            let Some(part) = file_rect.intersection(canvas.rect) else { continue };
            let heights = file.read(reader, decoding, part.window_of(file_rect));
            let is_only_file = self.files.len() == 1 && part == canvas.rect;
            let heights =
                heights.map_err(|cause| if is_only_file { cause } else { in_file(&file.file.path, cause) })?;
            canvas.paste(part, heights)?;
        }
        Ok(())
    }

    /// Fills a canvas's holes from files on another lattice. `target` locates the canvas's pixels.
    fn resample(
        &self,
        reader: &mut FileReader,
        decoding: &Decoding,
        target: &Locator,
        canvas: &mut Canvas,
    ) -> Result<(), String> {
        let lattice = self.lattice();
        let to_source = |pixel| lattice.to_pixel(target.to_world(pixel)?);
        let needed = bounds_of_mapped(outer_edges(canvas.rect.window_of(canvas.rect)), to_source).ok_or(TOO_FAR)?;
        let covered = bounds_of(std::slice::from_ref(self), &lattice).ok_or(TOO_FAR)?;
        let Some(rect) = covered.intersection(PixelRect::around(needed, MARGIN_PIXELS)) else { return Ok(()) };
        check_size(rect.size())?;
        let mut source = Canvas { rect, pixels: None };
        self.paste(reader, decoding, &lattice, &mut source)?;
        let Some(source) = source.pixels else { return Ok(()) };

        // Only the part of the canvas that the source covers is visited.
        let to_target = |pixel| target.to_pixel(lattice.to_world(pixel + rect.first())?);
        let reach = bounds_of_mapped(outer_edges(rect.window_of(rect)), to_target).ok_or(TOO_FAR)?;
        let whole = PixelRect::new([0; 2], canvas.rect.size());
        if let Some(part) = whole.intersection(PixelRect::around(reach, MARGIN_PIXELS)) {
            let source_pixel = |pixel| Some(to_source(pixel)? - rect.first());
            resample::fill_holes(canvas.pixels()?, part.window_of(whole), &source, source_pixel);
        }
        Ok(())
    }
}

/// A rectangle of a lattice that is being filled.
struct Canvas {
    rect: PixelRect,
    /// They are allocated when first needed, so that one file that fills the canvas is not held twice.
    pixels: Option<Table>,
}

impl Canvas {
    fn pixels(&mut self) -> Result<&mut Table, String> {
        let [width, height] = self.rect.size();
        let pixels = match self.pixels.take() {
            Some(pixels) => pixels,
            None => {
                let mut values = zeroed(width * height)?;
                values.fill(f32::NAN);
                Table { width, values }
            }
        };
        Ok(self.pixels.insert(pixels))
    }

    /// Fills the holes in a part of the canvas.
    fn paste(&mut self, part: PixelRect, heights: Table) -> Result<(), String> {
        if self.pixels.is_none() && part == self.rect {
            self.pixels = Some(heights);
            return Ok(());
        }
        let [first_column, first_row] = part.window_of(self.rect).first;
        let pixels = self.pixels()?;
        let rows = pixels.values.chunks_mut(pixels.width).skip(first_row);
        for (row, new_row) in rows.zip(heights.values.chunks(heights.width)) {
            for (height, &new_height) in row[first_column..].iter_mut().zip(new_row) {
                if !height.is_finite() {
                    *height = new_height;
                }
            }
        }
        Ok(())
    }
}
