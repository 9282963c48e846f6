//! What an image file says about itself: its size, where its pixels lie, and what their values mean.

use crate::assets::geo::Crs;
use glam::{DMat2, DVec2};

// The range of plausible values in a file's place, in the units of its CRS.
const MIN_PIXEL_SIZE: f64 = 1e-12;
const MAX_GRID_DISTANCE: f64 = 1e12;

#[derive(Clone)]
pub struct Header {
    /// The number of columns and of rows.
    pub size: [usize; 2],
    /// The bits in a sample, if the samples are unsigned integers.
    pub unsigned_bits: Option<u32>,
    /// Whether the pixels have red, green and blue.
    pub is_colored: bool,
    /// The index of the band that is read. The fields about values are those of that band.
    pub band: usize,
    /// The stored value that marks a hole.
    pub no_data: Option<f64>,

    pub grid: Option<PixelGrid>,
    /// What the coordinates of `grid` mean.
    pub frame: Frame,
    /// Whether it has ground control points, which tie single pixels to places, in place of a grid.
    pub has_control_points: bool,

    /// Whether a pixel's red, green and blue are the three bytes of one number.
    pub is_packed: bool,
    /// A height is the stored number times `scale`, plus `offset`, in `height_unit`.
    pub scale: f64,
    pub offset: f64,
    /// The name of the heights' unit, as a band gives it.
    pub height_unit: Option<String>,
    /// The length of the heights' unit, as a vertical CRS gives it.
    pub metres_per_height_unit: Option<f64>,
}

/// What a file's coordinates are relative to.
#[derive(Clone, PartialEq)]
pub enum Frame {
    /// The file does not say.
    Unnamed,
    /// They are the world's own x and -z, as in an exported heightmap.
    World,
    Earth(Crs),
}

impl Header {
    /// The header of a file of signed or float samples that says nothing but its size.
    pub fn new(size: [usize; 2]) -> Self {
        Self {
            size,
            unsigned_bits: None,
            is_colored: false,
            band: 0,
            no_data: None,
            grid: None,
            frame: Frame::Unnamed,
            has_control_points: false,
            is_packed: false,
            scale: 1.0,
            offset: 0.0,
            height_unit: None,
            metres_per_height_unit: None,
        }
    }

    pub fn is_8_bit_rgb(&self) -> bool {
        self.is_colored && self.unsigned_bits == Some(u8::BITS)
    }

    /// Takes the CRS and the unit of height from a CRS's name or definition.
    pub fn set_crs(&mut self, text: &str) {
        self.frame = Frame::Earth(Crs::parse(text));
        self.metres_per_height_unit = Crs::metres_per_height_unit(text).or(self.metres_per_height_unit);
    }

    /// The metres in a unit of the heights, or `None` if the file names no unit. An unknown one gives its name.
    pub fn metres_per_value(&self) -> Result<Option<f64>, &str> {
        let Some(name) = &self.height_unit else { return Ok(self.metres_per_height_unit) };
        let letters: String = name.to_lowercase().chars().filter(char::is_ascii_alphabetic).collect();
        let metres = match letters.as_str() {
            "m" | "metre" | "metres" | "meter" | "meters" => 1.0,
            "dm" | "decimetre" | "decimetres" | "decimeter" | "decimeters" => 0.1,
            "cm" | "centimetre" | "centimetres" | "centimeter" | "centimeters" => 0.01,
            "mm" | "millimetre" | "millimetres" | "millimeter" | "millimeters" => 0.001,
            "km" | "kilometre" | "kilometres" | "kilometer" | "kilometers" => 1000.0,
            "ft" | "foot" | "feet" | "internationalfoot" | "internationalfeet" => 0.3048,
            "ftus" | "usft" | "footus" | "feetus" | "ussurveyfoot" | "ussurveyfeet" => 1200.0 / 3937.0,
            _ => return self.metres_per_height_unit.map(Some).ok_or(name),
        };
        Ok(Some(metres))
    }

    /// For a file that has no grid, what is wrong and what to do about it.
    pub fn why_it_has_no_place(&self) -> (&'static str, &'static str) {
        if self.has_control_points {
            (
                "it is only placed by control points",
                "`gdalwarp -ot Float32 -dstnodata -32768 IN OUT.tif` gives it a grid",
            )
        } else {
            let remedy =
                "put a world file and a .prj beside it, or give it an `origin` and a `pixel_size` as an `image`";
            ("it does not say where it lies", remedy)
        }
    }

    pub fn whole(&self) -> Window {
        Window { first: [0; 2], size: self.size }
    }
}

/// An affine map from a column and a row to a file's coordinates. Pixel centres lie at whole numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PixelGrid {
    /// The coordinates of the first pixel's centre.
    pub first_centre: DVec2,
    /// Its columns are the step to the next column of pixels, and the step to the next row.
    pub steps: DMat2,
}

impl PixelGrid {
    /// A grid whose rows run east, and whose first row is the northern one.
    pub fn north_up(first_centre: DVec2, pixel_size: DVec2) -> Self {
        Self { first_centre, steps: DMat2::from_diagonal(pixel_size.with_y(-pixel_size.y)) }
    }

    /// A grid from the outer corner of its first pixel.
    pub fn from_corner(corner: DVec2, steps: DMat2) -> Self {
        Self { first_centre: corner + steps * DVec2::splat(0.5), steps }
    }

    /// The size of its pixels, if its rows run east and its first row is the northern one.
    pub fn north_up_size(&self) -> Option<DVec2> {
        let size = DVec2::new(self.steps.x_axis.x, -self.steps.y_axis.y);
        (size.min_element() > 0.0 && *self == Self::north_up(self.first_centre, size)).then_some(size)
    }

    pub fn coordinates(&self, pixel: DVec2) -> DVec2 {
        self.first_centre + self.steps * pixel
    }

    pub fn pixel(&self, coordinates: DVec2) -> DVec2 {
        self.steps.inverse() * (coordinates - self.first_centre)
    }

    /// Fails if its pixels have no area, or if its numbers cannot be those of any map.
    pub fn check(&self) -> Result<(), String> {
        let sides = [self.steps.x_axis.length(), self.steps.y_axis.length()];
        let has_plausible_sides = sides.iter().all(|side| (MIN_PIXEL_SIZE..MAX_GRID_DISTANCE).contains(side));
        let has_area = self.steps.determinant().abs() > 1e-6 * sides[0] * sides[1];
        let has_plausible_position = self.first_centre.abs().cmplt(DVec2::splat(MAX_GRID_DISTANCE)).all();
        if has_plausible_sides && has_area && has_plausible_position {
            return Ok(());
        }
        Err(format!("its place makes no sense: it starts at {}, with pixels of {sides:?}", self.first_centre))
    }
}

/// A rectangle of an image's pixels. Each pair is for columns and rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    pub first: [usize; 2],
    pub size: [usize; 2],
}

impl Window {
    /// The column and the row just past its last.
    pub fn end(&self) -> [usize; 2] {
        [0, 1].map(|axis| self.first[axis] + self.size[axis])
    }

    pub fn pixel_count(&self) -> usize {
        self.size[0] * self.size[1]
    }

    /// A pixel's index among the window's, if it lies within it.
    pub fn index_of(&self, column: usize, row: usize) -> Option<usize> {
        let column = column.checked_sub(self.first[0])?;
        let row = row.checked_sub(self.first[1])?;
        (column < self.size[0] && row < self.size[1]).then(|| row * self.size[0] + column)
    }

    /// Keeps this window of a whole image's pixels, in place.
    pub fn crop(&self, mut pixels: Vec<f32>, image_size: [usize; 2]) -> Vec<f32> {
        if self.size != image_size {
            let [columns, rows] = self.size;
            for row in 0..rows {
                let start = (self.first[1] + row) * image_size[0] + self.first[0];
                pixels.copy_within(start..start + columns, row * columns);
            }
            pixels.truncate(self.pixel_count());
            pixels.shrink_to_fit();
        }
        pixels
    }
}
