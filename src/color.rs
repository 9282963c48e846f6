//! Colours as users write them, and the palette that gives each material one.
//!
//! A colour is in sRGB, as a colour picker shows it, unless its name says that it is linear.

use std::f64::consts::PI;

/// Red, green and blue in sRGB.
pub type Rgb = [u8; 3];

/// The default colours of the first materials: rock, grass, sand, snow, red sandstone, pale sandstone and tarmac.
const NATURAL_COLORS: [u32; 7] = [0x857b72, 0x5f7f3a, 0xcdb98c, 0xf2f4f8, 0xb0623c, 0xd6a676, 0x47474b];
/// Steps of the golden ratio around the colour wheel keep consecutive materials far apart.
const HUE_PER_MATERIAL: f64 = 0.618;

/// The colour that is written as `0xRRGGBB`.
pub const fn rgb(hex: u32) -> Rgb {
    let [_, red, green, blue] = hex.to_be_bytes();
    [red, green, blue]
}

/// Reads `#rrggbb` or `#rgb` as components from 0 to 1. The error is a message for the user.
pub fn parse_hex(text: &str) -> Result<[f64; 3], String> {
    let digits: Option<Vec<u32>> =
        text.trim().strip_prefix('#').and_then(|digits| digits.chars().map(|digit| digit.to_digit(16)).collect());
    match digits.as_deref() {
        Some(&[r, g, b]) => Ok([r, g, b].map(|digit| f64::from(digit) / 15.0)),
        Some(&[r1, r0, g1, g0, b1, b0]) => {
            Ok([16 * r1 + r0, 16 * g1 + g0, 16 * b1 + b0].map(|byte| f64::from(byte) / 255.0))
        }
        _ => Err(format!("`{}` is not a colour; write it as #rrggbb or #rgb", text.escape_debug())),
    }
}

/// Decodes one sRGB byte to linear light, from 0 to 1, by the formula of IEC 61966-2-1.
pub fn to_linear(byte: u8) -> f32 {
    let encoded = f64::from(byte) / 255.0;
    let linear = if encoded <= 0.04045 { encoded / 12.92 } else { libm::pow((encoded + 0.055) / 1.055, 2.4) };
    linear as f32
}

/// A colour for each material: the one that the graph's `[materials]` chose, or else a default.
#[derive(Clone)]
pub struct Palette {
    /// Red, green and blue, and then 255 if the graph chose the colour, or 0 if not. The shaders read the same form.
    pub entries: [[u8; 4]; 256],
}

impl Default for Palette {
    fn default() -> Self {
        let entry = |material| {
            let [red, green, blue] = default_color(material);
            [red, green, blue, 0]
        };
        Self { entries: std::array::from_fn(entry) }
    }
}

impl Palette {
    pub fn choose(&mut self, material: u8, [red, green, blue]: Rgb) {
        self.entries[usize::from(material)] = [red, green, blue, u8::MAX];
    }

    #[inline]
    pub fn color(&self, material: u8) -> Rgb {
        let [red, green, blue, _] = self.entries[usize::from(material)];
        [red, green, blue]
    }

    /// Whether the graph chose this material's colour.
    #[inline]
    pub fn is_chosen(&self, material: u8) -> bool {
        self.entries[usize::from(material)][3] != 0
    }

    pub fn has_chosen_colors(&self) -> bool {
        (0..=u8::MAX).any(|material| self.is_chosen(material))
    }
}

fn default_color(material: usize) -> Rgb {
    if let Some(&hex) = NATURAL_COLORS.get(material) {
        return rgb(hex);
    }
    // A sinebow, muted to sit beside the natural colours.
    let angle = PI * (0.5 - material as f64 * HUE_PER_MATERIAL);
    [0.0, 1.0, 2.0].map(|third| {
        let wave = libm::sin(angle + third * PI / 3.0);
        (64.0 + 144.0 * wave * wave) as u8
    })
}
