//! The value of a param, as the public API takes it.

/// A number, or a vector's components. Pass an `f64`, an array or a slice wherever one is asked for.
#[derive(Clone, Debug, PartialEq)]
pub struct ParamValue(pub(super) Vec<f64>);

impl From<f64> for ParamValue {
    fn from(number: f64) -> Self {
        Self(vec![number])
    }
}

impl<const N: usize> From<[f64; N]> for ParamValue {
    fn from(components: [f64; N]) -> Self {
        Self(components.into())
    }
}

impl From<&[f64]> for ParamValue {
    fn from(components: &[f64]) -> Self {
        Self(components.into())
    }
}
