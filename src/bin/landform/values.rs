//! Parsers for the values of flags, which clap calls as `value_parser`s.
//!
//! They accept numbers as people type or paste them: with brackets, quotes, spaces or a typographic minus sign. An
//! error is only the reason, since clap names the flag and its value.

use landform::glam::DVec3;
use std::ops::Range;
use std::str::FromStr;

/// The most characters of a bad number that an error repeats.
const MAX_QUOTED_CHARS: usize = 40;

/// One of the parts into which `--shard` cuts a job.
#[derive(Clone, Copy)]
pub struct Shard {
    /// The part to do, counted from 0.
    pub index: u64,
    pub count: u64,
}

/// A new value for one of a graph's params, from `--set`.
#[derive(Clone)]
pub struct ParamOverride {
    pub name: String,
    pub components: Vec<f64>,
}

/// Parses one finite number.
pub fn number(text: &str) -> Result<f64, String> {
    let text = text.trim();
    let plain = text.trim_matches('"').replace('−', "-");
    match plain.parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(number),
        _ => {
            let quoted: String = text.chars().take(MAX_QUOTED_CHARS).collect();
            Err(format!("`{}` is not a finite number", quoted.escape_debug()))
        }
    }
}

/// Parses finite numbers with commas or spaces between them, and maybe brackets around them.
fn numbers(text: &str) -> Result<Vec<f64>, String> {
    let list = text.trim().trim_start_matches(['[', '(']).trim_end_matches([']', ')']);
    if list.contains(',') {
        list.split(',').map(number).collect()
    } else {
        list.split_whitespace().map(number).collect()
    }
}

/// Parses a list of exactly `N` finite numbers.
pub fn array<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let numbers = numbers(text)?;
    let count = numbers.len();
    numbers.try_into().map_err(|_| format!("this takes {N} numbers, not {count}"))
}

/// Parses `X,Y,Z`.
pub fn point(text: &str) -> Result<DVec3, String> {
    array(text).map(DVec3::from)
}

fn integer<T: FromStr>(text: &str) -> Result<T, String> {
    text.trim().parse().map_err(|_| format!("`{text}` is not a whole number within the limit"))
}

/// Parses `WxH` as a width and a height. `W` alone is a square.
pub fn size(text: &str) -> Result<[u32; 2], String> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let side = |text| integer(text).map_err(|reason| format!("{reason}; write it as 512 or 512x256"));
    Ok([side(width)?, side(height)?])
}

/// Parses `A..B`.
pub fn seeds(text: &str) -> Result<Range<i64>, String> {
    let (start, end) = text.split_once("..").ok_or("this takes A..B, as in 0..10")?;
    Ok(integer(start)?..integer(end)?)
}

/// Parses `K/N`. The library checks that K is below N.
pub fn shard(text: &str) -> Result<Shard, String> {
    let (index, count) = text.split_once('/').ok_or("this takes K/N, as in 0/4")?;
    Ok(Shard { index: integer(index)?, count: integer(count)? })
}

/// Parses `NAME=VALUE`, where the value is one number or a list of them.
pub fn param_override(text: &str) -> Result<ParamOverride, String> {
    let (name, value) = text.rsplit_once('=').ok_or("this takes NAME=VALUE, as in relief=80 or middle=1,0,2")?;
    Ok(ParamOverride { name: name.trim().into(), components: numbers(value)? })
}
