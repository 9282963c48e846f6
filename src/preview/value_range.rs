//! The range of values that a colour scale or a legend covers.

#[derive(Clone, Copy, PartialEq)]
pub struct ValueRange {
    pub min: f64,
    pub max: f64,
}

impl ValueRange {
    pub fn spread(self) -> f64 {
        self.max - self.min
    }

    /// Where a value lies, with the min at 0 and the max at 1. If the range has no width, every value lies at 0.5.
    pub fn fraction_of(self, value: f64) -> f64 {
        if self.max > self.min { (value - self.min) / self.spread() } else { 0.5 }
    }

    /// The value that lies a fraction of the way from the min to the max.
    pub fn value_at(self, fraction: f64) -> f64 {
        self.min + self.spread() * fraction
    }
}
