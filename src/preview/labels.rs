//! Draws a panel's title and legend, and formats the numbers in them.
//!
//! The font is monospaced. Its size follows the panel's height, and all the layout is in multiples of its line height.
//!
//! ```text
//! ┌───────┬─────────────┐
//! │ title │             │
//! ├───────┘             │
//! ├───────────────┐     │
//! │ caption       │     │
//! │ ░░░░▒▒▒▒▓▓▓▓█ │     │  the colour bar
//! │ min   mid max │     │  its ticks
//! └───────────────┴─────┘
//! ```

use super::canvas::{BACKGROUND, Canvas};
use super::value_range::ValueRange;
use ab_glyph::{Font, FontRef, ScaleFont};
use glam::{Vec2, Vec3};

/// The lines of text that would fill a panel's height, unless the line height is at one of its limits.
const LINES_PER_PANEL: f32 = 42.0;
/// The least line height, in pixels.
const MIN_LINE_HEIGHT: f32 = 12.0;
/// The greatest line height, in pixels.
const MAX_LINE_HEIGHT: f32 = 96.0;
/// The opacity of the dark box behind text.
const BACKDROP_OPACITY: f32 = 0.75;
/// The least width of the colour bar, in line heights.
const MIN_BAR_WIDTH: f32 = 10.0;
/// The width that the colour bar must exceed to have a tick in its middle, in line heights.
const MIN_BAR_WIDTH_FOR_MIDDLE_TICK: f32 = 15.0;
/// The line heights of picture that a legend must leave above it.
const MIN_LINES_ABOVE_LEGEND: f32 = 11.0;

/// Rounds a value to the third significant digit of `spread`, the width of the range that it belongs to.
///
/// Whole numbers keep all their digits. A value that would need very many is written with an exponent.
pub fn format_rounded(value: f64, spread: f64) -> String {
    let decimals = if spread > 0.0 { (2.0 - spread.log10().floor()).max(0.0) } else { 3.0 };
    if value.abs() >= 1e10 || decimals > 9.0 {
        return format!("{value:.2e}");
    }
    let scale = 10f64.powf(decimals);
    // Adding 0 turns -0 into 0.
    ((value * scale).round() / scale + 0.0).to_string()
}

fn font() -> FontRef<'static> {
    FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).expect("the font is valid")
}

/// Shortens a title that has more than `max_chars` characters.
fn shorten_title(title: &str, max_chars: usize) -> String {
    let fits = |text: &str| text.chars().count() <= max_chars;
    if fits(title) {
        return title.into();
    }
    // The word goes before any digit does, and a cut is marked, so that one seed never passes for another.
    let title = title.trim_start_matches("seed ");
    if fits(title) {
        return title.into();
    }
    title.chars().take(max_chars.saturating_sub(1)).chain(['…']).collect()
}

/// Writes lines of white text on any picture, each from the pixel at its top left corner.
#[cfg(feature = "gpu")]
pub fn write_labels(picture: &image::RgbImage, labels: &[([usize; 2], String)]) -> image::RgbImage {
    let size = super::canvas::Size { width: picture.width() as usize, height: picture.height() as usize };
    let color_at = |x: usize, y: usize| super::palette::from_bytes(picture.get_pixel(x as u32, y as u32).0);
    let mut canvas = Canvas::from_fn(size, &color_at);
    for ([left, top], text) in labels {
        canvas.draw_text(Vec2::new(*left as f32, *top as f32), text);
    }
    canvas.into_image()
}

impl Canvas {
    /// Draws a title in the top left corner.
    pub fn draw_title(&mut self, title: &str) {
        let line = self.line_height();
        let canvas_width = self.size().width as f32;
        let max_chars = (canvas_width / self.char_width() - 1.0) as usize;
        let title = shorten_title(title, max_chars);
        if title.is_empty() {
            return;
        }
        let width = (self.text_width(&title) + line).min(canvas_width);
        self.draw_backdrop(Vec2::ZERO, Vec2::new(width, 1.5 * line));
        self.draw_text(Vec2::new(line / 2.0, line / 4.0), &title);
    }

    /// Draws a caption in the bottom left corner, unless the panel is too small.
    pub fn draw_caption(&mut self, caption: &str) {
        let line = self.line_height();
        let size = Vec2::new(self.text_width(caption) + line, 1.5 * line);
        let top = self.size().height as f32 - size.y.floor();
        if size.x <= self.size().width as f32 && top >= MIN_LINES_ABOVE_LEGEND * line {
            self.draw_backdrop(Vec2::new(0.0, top), size);
            self.draw_text(Vec2::new(line / 2.0, top + line / 4.0), caption);
        }
    }

    /// Draws a colour bar under a caption, in the bottom left corner. A small panel drops the caption, or both.
    pub fn draw_legend(&mut self, range: ValueRange, caption: &str, color_of: &dyn Fn(f64) -> Vec3) {
        let line = self.line_height();
        let canvas_width = self.size().width as f32;
        let canvas_height = self.size().height as f32;

        // See what fits.
        let caption = if self.text_width(caption) + line < canvas_width { caption } else { "" };
        let bar_width = self.text_width(caption).max(MIN_BAR_WIDTH * line);
        let lines = if caption.is_empty() { 2.2 } else { 3.4 };
        let legend_size = Vec2::new(bar_width + line, lines * line);
        let top = canvas_height - legend_size.y.floor();
        if legend_size.x > canvas_width || top < MIN_LINES_ABOVE_LEGEND * line {
            return;
        }

        self.draw_backdrop(Vec2::new(0.0, top), legend_size);
        self.draw_text(Vec2::new(line / 2.0, top + 0.3 * line), caption);

        let bar_corner = Vec2::new(line / 2.0, canvas_height - 1.85 * line);
        let bar_size = Vec2::new(bar_width, 0.6 * line);
        self.fill_gradient(bar_corner, bar_size, 1.0, &|fraction| color_of(range.value_at(fraction.into())));

        let has_middle_tick = bar_width > MIN_BAR_WIDTH_FOR_MIDDLE_TICK * line;
        let ticks: &[f32] = if has_middle_tick { &[0.0, 0.5, 1.0] } else { &[0.0, 1.0] };
        for &fraction in ticks {
            let number = format_rounded(range.value_at(fraction.into()), range.spread());
            let offset = Vec2::new((bar_width - self.text_width(&number)) * fraction, 0.7 * line);
            self.draw_text(bar_corner + offset, &number);
        }
    }

    /// The height of a line of text, in pixels.
    fn line_height(&self) -> f32 {
        (self.size().height as f32 / LINES_PER_PANEL).clamp(MIN_LINE_HEIGHT, MAX_LINE_HEIGHT).round()
    }

    /// The width of any one character, in pixels.
    fn char_width(&self) -> f32 {
        let font = font();
        font.as_scaled(self.line_height()).h_advance(font.glyph_id('0'))
    }

    fn text_width(&self, text: &str) -> f32 {
        self.char_width() * text.chars().count() as f32
    }

    /// Draws one line of white text.
    fn draw_text(&mut self, top_left: Vec2, text: &str) {
        let font = font().into_scaled(self.line_height());
        let advance = self.char_width();
        let baseline = (top_left.y + font.ascent()).round();
        for (index, character) in text.chars().take(self.size().width).enumerate() {
            let mut glyph = font.scaled_glyph(character);
            glyph.position = (top_left.x + advance * index as f32, baseline).into();
            let Some(outline) = font.outline_glyph(glyph) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, coverage| {
                // The root is a rough gamma correction, without which light text on a dark ground looks thin.
                self.blend(Vec2::new(corner.x + x as f32, corner.y + y as f32), Vec3::ONE, coverage.sqrt());
            });
        }
    }

    fn draw_backdrop(&mut self, top_left: Vec2, size: Vec2) {
        self.fill_gradient(top_left, size, BACKDROP_OPACITY, &|_| BACKGROUND);
    }

    /// Fills a rectangle. `color_at` takes 0 at its left edge, and 1 at its right.
    fn fill_gradient(&mut self, top_left: Vec2, size: Vec2, opacity: f32, color_at: &dyn Fn(f32) -> Vec3) {
        for x in 0..size.x as usize {
            let color = color_at((x as f32 + 0.5) / size.x);
            for y in 0..size.y as usize {
                self.blend(top_left + Vec2::new(x as f32, y as f32), color, opacity);
            }
        }
    }
}
