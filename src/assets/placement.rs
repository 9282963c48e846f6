//! Where an image's pixels lie in the world.
//!
//! An image on another map grid, or a turned one, is not resampled. Its pixels stay as they are, so nothing is blurred
//! and classes stay whole. Instead, the position at which it is read is *warped* into the image: by a matrix, and then
//! by a small *correction* for the curvature between the two grids. That is interpolated between control points.

use super::decode::PixelGrid;
use super::geo::Reprojection;
use super::{Image, Shared, Table};
use crate::grid::MAX_COORDINATE;
use glam::{DMat2, DVec2};

/// The cells along each side of a first, coarse grid of control points.
const COARSE_CELLS: usize = 16;
const MAX_CELLS: f64 = 512.0;
/// The error in pixels that the number of control points is chosen for.
const TARGET_ERROR: f64 = 1.0 / 1024.0;
/// An image is refused if even the most control points leave this error, in pixels.
const MAX_ERROR: f64 = 0.25;
/// A control point's pixel is rounded to this many steps, so that it is the same on every platform.
const STEPS_PER_PIXEL: f64 = 16_384.0;

const TOO_WIDE: &str = "it reaches too far from [geo]'s origin to lie on one flat map; check that origin, or \
                        read a part of it with an `elevation` asset's `extent`";

/// Without a warp, the pixel in column c and row r has its centre at `origin + [c, r] * pixel_size`.
#[derive(Clone, Debug)]
pub struct Placement {
    /// The x and z of the first pixel's centre, in metres.
    pub origin: [f64; 2],
    /// The spacing of the columns and of the rows, in metres. With a warp, it holds in the image's middle.
    pub pixel_size: [f64; 2],
    pub warp: Option<Shared<Warp>>,
}

/// A position's column and row are `pixels_per_metre * (position - origin)`, plus the corrections there.
pub struct Warp {
    pub pixels_per_metre: DMat2,
    /// Small images of what to add to the column and to the row. They are `None` if the matrix alone is right.
    pub corrections: Option<[Shared<Image>; 2]>,
}

impl Placement {
    pub fn straight(origin: [f64; 2], pixel_size: [f64; 2]) -> Self {
        Self { origin, pixel_size, warp: None }
    }

    /// The placement of an image of this size, whose pixels a locator finds.
    pub fn of(locator: &Locator, size: [usize; 2]) -> Result<Self, String> {
        if locator.reprojection.is_shift()
            && let Some(pixel_size) = locator.grid.north_up_size()
            && let Some(origin) = locator.to_world(DVec2::ZERO)
        {
            return Ok(Self::straight(origin.into(), pixel_size.into()));
        }

        let [min, max] = locator.bounds_in_world(size).ok_or(TOO_WIDE)?;
        let rectangle = [min.floor(), max.ceil()];
        let mut points = ControlPoints::new(locator, rectangle, COARSE_CELLS).ok_or(TOO_WIDE)?;
        let (origin, pixels_per_metre) = points.fit_matrix().ok_or(TOO_WIDE)?;
        // The error of bilinear interpolation falls with the square of the number of cells.
        let cells = (COARSE_CELLS as f64 * (points.interpolation_error() / TARGET_ERROR).sqrt()).min(MAX_CELLS);
        if cells > COARSE_CELLS as f64 {
            points = ControlPoints::new(locator, rectangle, cells.ceil() as usize).ok_or(TOO_WIDE)?;
        }
        if points.interpolation_error() > MAX_ERROR {
            return Err(TOO_WIDE.into());
        }

        let steps = pixels_per_metre.inverse();
        let corrections = points.corrections(|position| pixels_per_metre * (position - origin));
        Ok(Self {
            origin: origin.into(),
            pixel_size: [steps.x_axis.length(), steps.y_axis.length()],
            warp: Some(Shared::new(Warp { pixels_per_metre, corrections })),
        })
    }

    /// The x and z of a column and a row. It leaves out a warp's corrections.
    pub fn rough_position(&self, pixel: DVec2) -> DVec2 {
        let offset = match &self.warp {
            Some(warp) => warp.pixels_per_metre.inverse() * pixel,
            None => pixel * DVec2::from(self.pixel_size),
        };
        DVec2::from(self.origin) + offset
    }

    /// The column and row at an x and a z. It leaves out a warp's corrections.
    pub fn rough_pixel(&self, position: DVec2) -> DVec2 {
        let offset = position - DVec2::from(self.origin);
        match &self.warp {
            Some(warp) => warp.pixels_per_metre * offset,
            None => offset / DVec2::from(self.pixel_size),
        }
    }
}

/// Converts between a file's pixels and the world, exactly but slowly.
#[derive(Clone, Copy)]
pub struct Locator<'a> {
    pub grid: PixelGrid,
    pub reprojection: &'a Reprojection,
}

impl<'a> Locator<'a> {
    /// A locator for an image of this size. One in degrees is moved to the world's side of the 180th meridian.
    pub fn new(mut grid: PixelGrid, size: [usize; 2], reprojection: &'a Reprojection) -> Self {
        let middle = grid.coordinates(middle_pixel(size));
        grid.first_centre += reprojection.unwrapped(middle) - middle;
        Self { grid, reprojection }
    }

    /// The same grid, with another pixel as its first.
    pub fn starting_at(&self, pixel: DVec2) -> Self {
        Self { grid: PixelGrid { first_centre: self.grid.coordinates(pixel), ..self.grid }, ..*self }
    }

    pub fn to_world(self, pixel: DVec2) -> Option<DVec2> {
        let position = self.reprojection.to_world(self.grid.coordinates(pixel))?;
        (position.abs().max_element() <= MAX_COORDINATE || self.reprojection.is_shift()).then_some(position)
    }

    pub fn to_pixel(self, position: DVec2) -> Option<DVec2> {
        Some(self.grid.pixel(self.reprojection.to_file(position)?))
    }

    /// The least and greatest x and z of an image of this size, out to its edges.
    fn bounds_in_world(&self, size: [usize; 2]) -> Option<[DVec2; 2]> {
        bounds_of_mapped(outer_edges(size), |pixel| self.to_world(pixel))
    }
}

/// The column and row at the middle of an image.
pub fn middle_pixel(size: [usize; 2]) -> DVec2 {
    DVec2::from(size.map(|pixels| (pixels as f64 - 1.0) / 2.0))
}

/// The middle of some points' bounding box.
pub fn middle_of(points: impl Iterator<Item = DVec2>) -> DVec2 {
    let mut min = DVec2::MAX;
    let mut max = DVec2::MIN;
    for point in points {
        min = min.min(point);
        max = max.max(point);
    }
    min.midpoint(max)
}

/// The least and the greatest corner of an image, half a pixel beyond its outer pixels' centres.
pub fn outer_edges(size: [usize; 2]) -> [DVec2; 2] {
    [DVec2::splat(-0.5), DVec2::from(size.map(|pixels| pixels as f64 - 0.5))]
}

/// The least and the greatest corner of a rectangle after a smooth map, or `None` if that fails somewhere.
pub fn bounds_of_mapped(rectangle: [DVec2; 2], map: impl Fn(DVec2) -> Option<DVec2>) -> Option<[DVec2; 2]> {
    let mut min = DVec2::MAX;
    let mut max = DVec2::MIN;
    for point in cell_corners(rectangle, COARSE_CELLS) {
        let mapped = map(point)?;
        min = min.min(mapped);
        max = max.max(mapped);
    }
    Some([min, max])
}

/// The corners of so many cells a side in a rectangle, row by row.
fn cell_corners([min, max]: [DVec2; 2], cells: usize) -> impl Iterator<Item = DVec2> {
    let cell_size = (max - min) / cells as f64;
    (0..=cells)
        .flat_map(move |row| (0..=cells).map(move |column| min + cell_size * DVec2::new(column as f64, row as f64)))
}

/// The exact pixel at each corner of a grid of cells in the world.
struct ControlPoints {
    rectangle: [DVec2; 2],
    cells: usize,
    pixels: Vec<DVec2>,
}

impl ControlPoints {
    fn new(locator: &Locator, rectangle: [DVec2; 2], cells: usize) -> Option<Self> {
        let pixel_at = |position| Some((locator.to_pixel(position)? * STEPS_PER_PIXEL).round() / STEPS_PER_PIXEL);
        Some(Self { rectangle, cells, pixels: cell_corners(rectangle, cells).map(pixel_at).collect::<Option<_>>()? })
    }

    fn at(&self, column: usize, row: usize) -> DVec2 {
        self.pixels[row * (self.cells + 1) + column]
    }

    /// The affine map that fits the middle row and column: the position of the first pixel, and the matrix.
    fn fit_matrix(&self) -> Option<(DVec2, DMat2)> {
        let [min, max] = self.rectangle;
        let middle = self.cells / 2;
        let along_x = (self.at(self.cells, middle) - self.at(0, middle)) / (max.x - min.x);
        let along_z = (self.at(middle, self.cells) - self.at(middle, 0)) / (max.y - min.y);
        let matrix = DMat2::from_cols(along_x, along_z);
        let origin = min.midpoint(max) - matrix.inverse() * self.at(middle, middle);
        origin.is_finite().then_some((origin, matrix))
    }

    /// How far bilinear interpolation strays, in pixels. On each axis, it is an eighth of the second difference.
    fn interpolation_error(&self) -> f64 {
        let mut error: f64 = 0.0;
        for row in 1..self.cells {
            for column in 1..self.cells {
                let twice_middle = 2.0 * self.at(column, row);
                let along_x = self.at(column - 1, row) + self.at(column + 1, row) - twice_middle;
                let along_z = self.at(column, row - 1) + self.at(column, row + 1) - twice_middle;
                error = error.max((along_x.abs() + along_z.abs()).max_element() / 8.0);
            }
        }
        error
    }

    /// Images of the residuals of an estimate of the pixels, or `None` if those are too small to matter.
    fn corrections(&self, estimate: impl Fn(DVec2) -> DVec2) -> Option<[Shared<Image>; 2]> {
        let positions = cell_corners(self.rectangle, self.cells);
        let residuals: Vec<DVec2> =
            positions.zip(&self.pixels).map(|(position, pixel)| pixel - estimate(position)).collect();
        if residuals.iter().all(|correction| correction.abs().max_element() <= TARGET_ERROR) {
            return None;
        }
        let [min, max] = self.rectangle;
        let side = self.cells + 1;
        Some([0, 1].map(|axis| {
            let values = residuals.iter().map(|correction| correction[axis] as f32).collect();
            let placement = Placement::straight(min.into(), ((max - min) / self.cells as f64).into());
            Shared::new(Image::without_holes(Table { width: side, values }, [side, side, 1], placement))
        }))
    }
}
