//! A *group*: files of a mosaic that follow each other and lie on one lattice, which is that of the first.

use super::canvas::Canvas;
use super::lattice::{MAX_MISFIT, PixelRect, lies_on};
use super::{TOO_FAR, resample};
use crate::assets::Table;
use crate::assets::decode::{Window, check_size};
use crate::assets::elevation::ElevationFile;
use crate::assets::geo::Reprojection;
use crate::assets::placement::{Locator, bounds_of_mapped, middle_pixel};
use glam::DVec2;

/// The pixels that are kept beyond a part that is asked for, so that a cubic filter is right up to its edge.
const MARGIN_PIXELS: f64 = 2.0;

/// Reads the heights in a window of a file.
type ReadHeights<'a> = &'a mut dyn FnMut(&ElevationFile, Window) -> Result<Table, String>;

pub struct TileGroup<'a> {
    pub files: &'a [ElevationFile],
    reprojection: Reprojection,
}

impl<'a> TileGroup<'a> {
    /// The group that some files start with. `reprojection` is that of the first.
    pub fn at_start_of(files: &'a [ElevationFile], reprojection: Reprojection) -> Self {
        let first_alone = Self { files: &files[..1], reprojection };
        let length = 1 + files[1..].iter().take_while(|file| first_alone.has_on_lattice(file)).count();
        Self { files: &files[..length], ..first_alone }
    }

    pub fn lattice(&self) -> Locator<'_> {
        self.locator(&self.files[0])
    }

    pub fn shares_lattice_with(&self, other: &TileGroup) -> bool {
        std::ptr::eq(self.files, other.files) || other.has_on_lattice(&self.files[0])
    }

    /// The area of a pixel, in m².
    pub fn pixel_area(&self) -> f64 {
        let middle = middle_pixel(self.files[0].size());
        match [DVec2::ZERO, DVec2::X, DVec2::Y].map(|step| self.lattice().to_world(middle + step)) {
            [Some(pixel), Some(next_column), Some(next_row)] => (next_column - pixel).perp_dot(next_row - pixel).abs(),
            _ => f64::MAX,
        }
    }

    /// The pixels of its own lattice that cover its files.
    fn bounds(&self) -> PixelRect {
        let lattice = self.lattice();
        self.files.iter().map(|file| self.rect_on(&lattice, file)).reduce(PixelRect::union).expect("a group has a file")
    }

    /// The pixels of its own lattice that it has within an extent, or in all. It is `None` if there are none.
    pub fn bounds_within(&self, extent: Option<[DVec2; 2]>) -> Result<Option<PixelRect>, String> {
        let Some(extent) = extent else { return Ok(Some(self.bounds())) };
        Ok(self.available(self.pixels_in(extent)?))
    }

    /// The pixels of its lattice that are needed between a least and a greatest x and z.
    pub fn pixels_in(&self, extent: [DVec2; 2]) -> Result<PixelRect, String> {
        let lattice = self.lattice();
        let corners = bounds_of_mapped(extent, |position| lattice.to_pixel(position));
        Ok(PixelRect::around(corners.ok_or("`extent` reaches beyond the file's grid")?, MARGIN_PIXELS))
    }

    /// The pixels of another group's lattice that cover some of its own.
    pub fn move_to(&self, other: &TileGroup, rect: PixelRect) -> Result<PixelRect, String> {
        if std::ptr::eq(self.files, other.files) {
            return Ok(rect);
        }
        let to_other = |pixel| other.lattice().to_pixel(self.lattice().to_world(pixel)?);
        Ok(PixelRect::within(bounds_of_mapped(rect.outer_edges(), to_other).ok_or(TOO_FAR)?))
    }

    /// Fills the holes of a canvas on a lattice that its files lie on.
    pub fn paste(&self, read: ReadHeights, lattice: &Locator, canvas: &mut Canvas) -> Result<(), String> {
        let shifts = self.wraparound_shifts();
        for file in self.files {
            for &columns in &shifts {
                let file_rect = self.rect_on(lattice, file).shifted(columns);
                if let Some(part) = file_rect.intersection(canvas.rect) {
                    canvas.paste(part, read(file, part.window_of(file_rect))?)?;
                }
            }
        }
        Ok(())
    }

    /// Fills the holes of a canvas on another lattice. `target` locates the canvas's pixels, from its first.
    pub fn resample(&self, read: ReadHeights, target: &Locator, canvas: &mut Canvas) -> Result<(), String> {
        let lattice = self.lattice();
        let to_source = |pixel| lattice.to_pixel(target.to_world(pixel)?);
        let to_target = |pixel| target.to_pixel(lattice.to_world(pixel)?);
        let whole_canvas = PixelRect::new(DVec2::ZERO, canvas.rect.size());

        // Join the part of the files that the canvas needs.
        let needed = bounds_of_mapped(whole_canvas.outer_edges(), to_source).ok_or(TOO_FAR)?;
        let Some(rect) = self.available(PixelRect::around(needed, MARGIN_PIXELS)) else { return Ok(()) };
        check_size(rect.size())?;
        let mut source = Canvas::new(rect);
        self.paste(read, &lattice, &mut source)?;
        let Some(source) = source.into_pixels() else { return Ok(()) };

        // Visit only the part of the canvas which that covers.
        let covered = bounds_of_mapped(rect.outer_edges(), to_target).ok_or(TOO_FAR)?;
        if let Some(part) = whole_canvas.intersection(PixelRect::around(covered, MARGIN_PIXELS)) {
            let source_pixel = |pixel| Some(to_source(pixel)? - rect.first());
            resample::fill_holes(canvas.pixels()?, part.window_of(whole_canvas), &source, source_pixel);
        }
        Ok(())
    }

    /// The part of some pixels that lies within its bounds.
    fn available(&self, wanted: PixelRect) -> Option<PixelRect> {
        let bounds = self.bounds();
        let shifted = self.wraparound_shifts().into_iter().map(|columns| bounds.shifted(columns));
        shifted.fold(bounds, PixelRect::union).intersection(wanted)
    }

    fn locator(&self, file: &ElevationFile) -> Locator<'_> {
        Locator::new(file.grid, file.size(), &self.reprojection)
    }

    fn has_on_lattice(&self, file: &ElevationFile) -> bool {
        file.frame() == self.files[0].frame() && lies_on(&self.lattice().grid, &self.locator(file).grid, file.size())
    }

    /// A file's pixels, on a lattice that it lies on.
    fn rect_on(&self, lattice: &Locator, file: &ElevationFile) -> PixelRect {
        PixelRect::new(lattice.grid.pixel(self.locator(file).grid.first_centre), file.size())
    }

    /// The shifts, in columns, at which its files lie. A file of the whole Earth goes on beyond its own edges.
    fn wraparound_shifts(&self) -> Vec<i64> {
        let first = &self.files[0];
        let columns_per_turn = 360.0 / first.grid.steps.x_axis.x;
        let period = columns_per_turn.round();
        let goes_round = (columns_per_turn - period).abs() < MAX_MISFIT && period <= first.size()[0] as f64;
        if goes_round && self.reprojection.is_from_degrees() && first.grid.north_up_size().is_some() {
            vec![0, -period as i64, period as i64]
        } else {
            vec![0]
        }
    }
}
