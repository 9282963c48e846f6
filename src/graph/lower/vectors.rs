//! The two pieces of syntax for vectors, `[a, b]` and `v.xz`. Both only regroup scalars, and add no step.

use crate::graph::source::Problem;
use crate::graph::value::{Argument, MAX_COMPONENTS, Value, Vector, type_name};

/// Lowers `[a, b]`.
pub fn build_vector<'a>(components: &[Argument<'a>], offset: usize) -> Result<Vector<'a>, Problem> {
    if !(2..=MAX_COMPONENTS).contains(&components.len()) {
        return Err(Problem::new(offset, format!("a vector has 2 to 4 components, not {}", components.len())));
    }
    let as_float = |component: &Argument<'a>| match &component.value {
        Value::Numbers(vector) if vector.len() == 1 => Ok(vector[0]),
        other => {
            let message = format!("a vector's component must be a float, not {}", other.describe());
            Err(Problem::new(component.offset, message))
        }
    };
    components.iter().map(as_float).collect()
}

/// Lowers `value.letters`.
pub fn swizzle<'a>(value: &Value<'a>, letters: &str, offset: usize) -> Result<Vector<'a>, Problem> {
    let vector = value.numbers(offset)?;
    // A float has no components, not even x.
    let known_letters = if vector.len() == 1 { "" } else { &"xyzw"[..vector.len()] };
    let indices: Option<Vec<usize>> = letters.chars().map(|letter| known_letters.find(letter)).collect();
    if let Some(indices) = indices
        && indices.len() <= MAX_COMPONENTS
    {
        return Ok(indices.into_iter().map(|index| vector[index]).collect());
    }

    let mut message = format!("a {} has no components `.{letters}`", type_name(vector.len()));
    if !known_letters.is_empty() {
        message += &format!("; use up to four of the letters {known_letters}");
    }
    Err(Problem::new(offset, message))
}
