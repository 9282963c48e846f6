//! Reads the values of flags, as people type them.

use landform::glam::DVec3;
use std::ops::Range;
use std::str::FromStr;

/// Finite numbers, with commas or spaces between them, and maybe brackets around them.
pub fn numbers(text: &str) -> Result<Vec<f64>, String> {
    let text = text.trim().trim_start_matches(['[', '(']).trim_end_matches([']', ')']);
    let words: Vec<&str> =
        if text.contains(',') { text.split(',').collect() } else { text.split_whitespace().collect() };
    words.into_iter().map(number).collect()
}

pub fn number(word: &str) -> Result<f64, String> {
    let number = word.trim().trim_matches('"').replace('−', "-").parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| {
        format!("`{}` is not a finite number", word.trim().chars().take(40).collect::<String>().escape_debug())
    })
}

pub fn array<const N: usize>(text: &str) -> Result<[f64; N], String> {
    numbers(text)?.try_into().map_err(|numbers: Vec<f64>| format!("this takes {N} numbers, not {}", numbers.len()))
}

pub fn point(text: &str) -> Result<DVec3, String> {
    array(text).map(DVec3::from)
}

fn whole<T: FromStr>(word: &str) -> Result<T, String> {
    word.trim().parse().map_err(|_| format!("`{word}` is not a whole number within the limit"))
}

/// `W` or `WxH`.
pub fn size(text: &str) -> Result<[u32; 2], String> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    whole(width)
        .and_then(|width| Ok([width, whole(height)?]))
        .map_err(|why| format!("{why}; write it as 512 or 512x256"))
}

pub fn seeds(text: &str) -> Result<Range<i64>, String> {
    let (start, end) = text.split_once("..").ok_or("this takes A..B, as in 0..10")?;
    Ok(whole(start)?..whole(end)?)
}

pub fn shard(text: &str) -> Result<[u64; 2], String> {
    let (index, count) = text.split_once('/').ok_or("this takes K/N, as in 0/4")?;
    Ok([whole(index)?, whole(count)?])
}

pub fn setting(text: &str) -> Result<(String, Vec<f64>), String> {
    let (name, value) = text.rsplit_once('=').ok_or("this takes NAME=VALUE, as in relief=80 or middle=1,0,2")?;
    Ok((name.trim().into(), numbers(value)?))
}
