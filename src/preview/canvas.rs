//! Pixels, and the words and legends on them.

use crate::error::{Result, require};
use ab_glyph::{Font, FontRef, ScaleFont};
use glam::Vec3;
use rayon::prelude::*;

const PAPER: Vec3 = Vec3::new(0.08, 0.09, 0.11);
const GAP: usize = 4;
const SMALLEST_PANEL: usize = 16;

/// Colours are sRGB, from 0 to 1.
pub struct Canvas {
    size: [usize; 2],
    pixels: Vec<Vec3>,
}

fn font() -> FontRef<'static> {
    FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).expect("the font is valid")
}

impl Canvas {
    pub fn blank(size: [usize; 2]) -> Self {
        Self { size, pixels: vec![PAPER; size[0] * size[1]] }
    }

    pub fn of(size: [usize; 2], colour: impl Fn(usize, usize) -> Vec3 + Sync) -> Self {
        Self {
            size,
            pixels: (0..size[0] * size[1])
                .into_par_iter()
                .map(|pixel| colour(pixel % size[0], pixel / size[0]))
                .collect(),
        }
    }

    /// Has `draw` make each panel in turn, as large as they can be.
    pub fn of_panels(size: [usize; 2], count: usize, mut draw: impl FnMut([usize; 2]) -> Result<Self>) -> Result<Self> {
        if count == 1 {
            return draw(size);
        }
        let panel = |columns: usize| [(size[0] + GAP) / columns, (size[1] + GAP) / count.div_ceil(columns)];
        let columns =
            (1..=count).max_by_key(|&columns| (3 * panel(columns)[0]).min(4 * panel(columns)[1])).unwrap_or(1);
        let ([width, height], mut sheet) = (panel(columns), Self::blank(size));
        require!(width.min(height) >= SMALLEST_PANEL + GAP, "the size is too small for {count} panels");
        for nth in 0..count {
            sheet.paste([nth % columns * width, nth / columns * height], &draw([width - GAP, height - GAP])?);
        }
        Ok(sheet)
    }

    pub fn paste(&mut self, [left, top]: [usize; 2], other: &Self) {
        for (row, pixels) in self.pixels.chunks_mut(self.size[0]).skip(top).zip(other.pixels.chunks(other.size[0])) {
            row[left..][..pixels.len()].copy_from_slice(pixels);
        }
    }

    pub fn into_image(self) -> image::RgbImage {
        image::RgbImage::from_fn(self.size[0] as u32, self.size[1] as u32, |x, y| {
            image::Rgb((self.pixels[y as usize * self.size[0] + x as usize] * 255.0 + 0.5).as_u8vec3().into())
        })
    }

    fn blend(&mut self, [x, y]: [f32; 2], colour: Vec3, share: f32) {
        if (0.0..self.size[0] as f32).contains(&x) && (0.0..self.size[1] as f32).contains(&y) {
            let pixel = &mut self.pixels[y as usize * self.size[0] + x as usize];
            *pixel = pixel.lerp(colour, share.min(1.0));
        }
    }

    /// `colour` takes the share of the way across.
    fn fill(&mut self, [left, top]: [f32; 2], [width, height]: [f32; 2], share: f32, colour: impl Fn(f32) -> Vec3) {
        for (x, y) in (0..width as usize).flat_map(|x| (0..height as usize).map(move |y| (x as f32, y as f32))) {
            self.blend([left + x, top + y], colour((x + 0.5) / width), share);
        }
    }

    /// The height of a line of text.
    fn line(&self) -> f32 {
        (self.size[1] as f32 / 42.0).clamp(12.0, 96.0).round()
    }

    fn width_of(&self, text: &str) -> f32 {
        font().as_scaled(self.line()).h_advance(font().glyph_id('0')) * text.chars().count() as f32
    }

    fn write(&mut self, [left, top]: [f32; 2], text: &str) {
        let (font, advance) = (font().into_scaled(self.line()), self.width_of("0"));
        for (nth, letter) in text.chars().take(self.size[0]).enumerate() {
            let mut glyph = font.scaled_glyph(letter);
            glyph.position = (left + advance * nth as f32, (top + font.ascent()).round()).into();
            if let Some(outline) = font.outline_glyph(glyph) {
                let corner = outline.px_bounds().min;
                outline.draw(|x, y, cover| {
                    self.blend([corner.x + x as f32, corner.y + y as f32], Vec3::ONE, cover.sqrt())
                });
            }
        }
    }

    /// In the top left corner.
    pub fn title(&mut self, text: &str) {
        let (line, room) = (self.line(), (self.size[0] as f32 / self.width_of("0") - 1.0) as usize);
        // A number that is cut short must not pass for another.
        let text = if text.chars().count() > room { text.trim_start_matches("seed ") } else { text };
        let cut: String = text.chars().take(room.saturating_sub(1)).chain(['…']).collect();
        let text = if text.chars().count() > room { &cut } else { text };
        if !text.is_empty() {
            self.fill([0.0; 2], [(self.width_of(text) + line).min(self.size[0] as f32), 1.5 * line], 0.75, |_| PAPER);
            self.write([line / 2.0, line / 4.0], text);
        }
    }

    /// A bar of colours in the bottom left corner, under a caption. A panel with no room for it goes without.
    pub fn legend(&mut self, [low, high]: [f64; 2], caption: &str, colour: impl Fn(f64) -> Vec3) {
        let line = self.line();
        let caption = if self.width_of(caption) + line < self.size[0] as f32 { caption } else { "" };
        let (width, rows) = (self.width_of(caption).max(10.0 * line), if caption.is_empty() { 2.2 } else { 3.4 });
        let top = self.size[1] as f32 - (rows * line).floor();
        if width + line > self.size[0] as f32 || top < 11.0 * line {
            return;
        }
        self.fill([0.0, top], [width + line, rows * line], 0.75, |_| PAPER);
        self.write([line / 2.0, top + 0.3 * line], caption);
        let bar = [line / 2.0, self.size[1] as f32 - 1.85 * line];
        self.fill(bar, [width, 0.6 * line], 1.0, |share| colour(low + (high - low) * f64::from(share)));
        for share in if width > 15.0 * line { &[0.0, 0.5, 1.0][..] } else { &[0.0, 1.0] } {
            let number = rounded(low + (high - low) * f64::from(*share), high - low);
            self.write([bar[0] + (width - self.width_of(&number)) * share, bar[1] + 0.7 * line], &number);
        }
    }
}

/// With the digits that tell it from its neighbours in a range.
pub fn rounded(value: f64, spread: f64) -> String {
    let decimals = if spread > 0.0 { (2.0 - spread.log10().floor()).max(0.0) } else { 3.0 };
    if value.abs() >= 1e10 || decimals > 9.0 {
        return format!("{value:.2e}");
    }
    let scale = 10f64.powf(decimals);
    ((value * scale).round() / scale + 0.0).to_string()
}
