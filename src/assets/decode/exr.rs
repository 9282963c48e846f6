//! Decodes one channel of an OpenEXR image, at its largest resolution.

use super::Header;
use super::decoding::{Decoding, check_size, damaged, unsupported, zeroed};
use crate::assets::files::OpenFile;
use exr::prelude::{
    ChannelDescription, MetaData, ReadChannels, ReadLayers, ReadSpecificChannel, Sample, SampleType, Vec2,
};
use std::cell::Cell;

pub fn header(mut file: OpenFile, decoding: &Decoding) -> Result<Header, String> {
    let (size, channel) = size_and_channel(&mut file, decoding)?;
    let unsigned_bits = (channel.sample_type == SampleType::U32).then_some(u32::BITS);
    Ok(Header { unsigned_bits, ..Header::new(size) })
}

/// Reads all the pixels.
pub fn read(mut file: OpenFile, header: &Header, decoding: &Decoding) -> Result<Vec<f32>, String> {
    let [width, height] = header.size;
    check_size(header.size)?;
    let (_, channel) = size_and_channel(&mut file, decoding)?;
    file.rewind().map_err(damaged)?;

    // The reader asks an `Fn` for its storage, which cannot fail. So allocate here, and hand that over through a cell.
    let storage = Cell::new(zeroed(width * height)?);
    let store_pixel = move |values: &mut Vec<f32>, position: Vec2<usize>, (sample,): (Sample,)| {
        if let Some(value) = values.get_mut(position.y() * width + position.x()) {
            *value = sample.to_f32();
        }
    };
    let reader = exr::prelude::read()
        .no_deep_data()
        .largest_resolution_level()
        .specific_channels()
        .required(channel.name.clone())
        .collect_pixels(move |_, _| storage.take(), store_pixel)
        .first_valid_layer()
        .all_attributes()
        .pedantic();
    let image = reader.from_buffered(file).map_err(describe)?;

    let mut values = image.layer_data.channel_data.pixels;
    // The channels of one file may differ in type, so the header's may not be this one's.
    let header =
        Header { unsigned_bits: (channel.sample_type == SampleType::U32).then_some(u32::BITS), ..header.clone() };
    for value in &mut values {
        let sample = if header.unsigned_bits.is_some() { (*value as u32).into() } else { (*value).into() };
        *value = decoding.value(&header, sample);
    }
    Ok(values)
}

fn size_and_channel(file: &mut OpenFile, decoding: &Decoding) -> Result<([usize; 2], ChannelDescription), String> {
    let metadata = MetaData::read_from_buffered(file, false).map_err(describe)?;
    let layer = metadata.headers.first().ok_or_else(|| damaged("no layer"))?;
    if layer.deep {
        return Err(unsupported("deep pixels"));
    }
    let Vec2(width, height) = layer.layer_size;
    let channel = find_channel(&layer.channels.list, decoding).ok_or_else(|| decoding.missing_channel())?;
    Ok(([width, height], channel.clone()))
}

/// The channel to read. Luminance, or else a file's only channel, stands in for a missing red, green or blue.
///
/// A name may have a layer's prefix, as in `View.Combined.R`. One without is preferred, and then Blender's main pass.
fn find_channel<'a>(channels: &'a [ChannelDescription], decoding: &Decoding) -> Option<&'a ChannelDescription> {
    let named = |name: &str| channels.iter().find(|channel| channel.name.eq(name));
    let ending_in = |ending: String| channels.iter().find(|channel| channel.name.to_string().ends_with(&ending));
    let in_layer = |name: &str| ending_in(format!(".Combined.{name}")).or_else(|| ending_in(format!(".{name}")));

    let name = decoding.channel_name();
    match channels {
        _ if decoding.wants_alpha() => named(name).or_else(|| in_layer(name)),
        [only] => Some(only),
        _ => named(name).or_else(|| named("Y")).or_else(|| in_layer(name)).or_else(|| in_layer("Y")),
    }
}

fn describe(error: exr::error::Error) -> String {
    match error {
        exr::error::Error::NotSupported(cause) => unsupported(cause),
        other => damaged(other),
    }
}
