//! Decodes one channel of an OpenEXR image, at its largest resolution.

use super::Table;
use super::decoding::{Decoding, check_size, damaged, zeroed};
use exr::prelude::{
    ChannelDescription, MetaData, ReadChannels, ReadLayers, ReadSpecificChannel, Sample, SampleType, Vec2,
};
use std::cell::Cell;
use std::io::{BufRead, Seek};

pub fn decode(mut file: impl BufRead + Seek, decoding: &Decoding) -> Result<Table, String> {
    // Read the header alone first, to check the size and choose the channel.
    let metadata = MetaData::read_from_buffered(&mut file, false).map_err(damaged)?;
    let header = metadata.headers.first().ok_or_else(|| damaged("no layer"))?;
    let Vec2(width, height) = header.layer_size;
    check_size(width as u64, height as u64)?;
    let channel = find_channel(&header.channels.list, decoding).ok_or_else(|| decoding.missing_channel())?;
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
    let image = reader.from_buffered(file).map_err(damaged)?;
    let mut values = image.layer_data.channel_data.pixels;

    if channel.sample_type == SampleType::U32 {
        for value in &mut values {
            *value = decoding.scale_unsigned((*value as u32).into(), 32);
        }
    }
    Ok(Table { width, values })
}

/// The channel to read. Luminance, or else a file's only channel, stands in for a missing red, green or blue.
fn find_channel<'a>(channels: &'a [ChannelDescription], decoding: &Decoding) -> Option<&'a ChannelDescription> {
    let named = |name: &str| channels.iter().find(|channel| channel.name.eq(name));
    if let Some(channel) = named(decoding.channel_name()) {
        return Some(channel);
    }
    if decoding.wants_alpha() {
        return None;
    }
    match channels {
        [only] => Some(only),
        _ => named("Y"),
    }
}
