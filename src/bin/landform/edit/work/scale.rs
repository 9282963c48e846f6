//! Turns a node's values into colours, and numbers into short text.

use egui::Color32;

/// The most that a component of a colour may lie outside 0 to 1, as a brightened one does.
const COLOR_TOLERANCE: f64 = 0.3;

/// The least and the greatest of some values.
pub type ValueRange = [f64; 2];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    /// Viridis, from dark to bright.
    Sequential(ValueRange),
    /// Warm below 0 and cool above it, out to this magnitude. It suits a density.
    Diverging(f64),
    /// The values are sRGB colours already.
    Color,
    /// The first three components as red, green and blue, each over one range.
    Components(ValueRange),
}

pub fn range_of(values: impl IntoIterator<Item = f64>) -> ValueRange {
    values.into_iter().fold([f64::MAX, f64::MIN], |[least, greatest], value| [least.min(value), greatest.max(value)])
}

impl Scale {
    pub fn choose(components: usize, [least, greatest]: ValueRange, is_slice: bool) -> Self {
        // A constant is shown on the scale of a mask, so that 0 is dark.
        let range = if greatest > least { [least, greatest] } else { [least.min(0.0), greatest.max(1.0)] };
        match components {
            1 if is_slice && least < 0.0 && greatest > 0.0 => Self::Diverging(greatest.max(-least)),
            1 => Self::Sequential(range),
            3 if least >= 0.0 && greatest <= 1.0 + COLOR_TOLERANCE => Self::Color,
            _ => Self::Components(range),
        }
    }

    /// The values at the two ends of its legend, if it has one.
    pub fn ends(self) -> Option<ValueRange> {
        match self {
            Self::Sequential(range) => Some(range),
            Self::Diverging(magnitude) => Some([-magnitude, magnitude]),
            Self::Color | Self::Components(_) => None,
        }
    }

    pub fn color(self, value: &[f64]) -> Color32 {
        let share = |[least, greatest]: ValueRange, value: f64| ((value - least) / (greatest - least)).clamp(0.0, 1.0);
        let channels = |range| {
            [0, 1, 2].map(|index| value.get(index).map_or(128, |&value| (255.0 * share(range, value)).round() as u8))
        };
        let [red, green, blue] = match self {
            Self::Sequential(range) => colorous::VIRIDIS.eval_continuous(share(range, value[0])).into_array(),
            Self::Diverging(magnitude) => {
                // The root gives more of the scale to values near the surface, and the step at 0 outlines that.
                let depth = 0.15 + 0.8 * share([0.0, magnitude], value[0].abs()).sqrt();
                let colors = if value[0] < 0.0 { colorous::ORANGES } else { colorous::BLUES };
                colors.eval_continuous(depth).into_array()
            }
            Self::Color => channels([0.0, 1.0]),
            Self::Components(range) => channels(range),
        };
        Color32::from_rgb(red, green, blue)
    }
}

/// A number to about three digits.
pub fn short(number: f64) -> String {
    let magnitude = number.abs();
    if magnitude != 0.0 && !(1e-3..1e6).contains(&magnitude) {
        return format!("{number:.1e}");
    }
    let decimals = [100.0, 10.0, 0.1].iter().take_while(|&&limit| magnitude < limit).count();
    let rounded: f64 = format!("{number:.decimals$}").parse().unwrap_or(number);
    // Adding 0 turns -0 into 0.
    (rounded + 0.0).to_string()
}
