//! EXR files, whose compression is the project's own, as a library that knows nothing of that reads them.

use crate::common::generator_on;
use crate::scratch::ScratchDir;
use exr::prelude::{Compression, read_first_flat_layer_from_file};
use landform::{Backend, Graph, HeightmapExport, MapGrid};

/// Exports a map, asserts that each channel reads back to the bit, and gives the file's bytes for each pixel.
fn bytes_per_pixel(height: &str, width: u32) -> f64 {
    let dir = ScratchDir::new();
    let generator = generator_on(Backend::Cpu, &Graph::builder().node("height", height).build().unwrap());
    let grid = MapGrid::new(width, 70);
    HeightmapExport::new(grid, dir.path("a.exr")).run(&generator).unwrap();

    let expected = generator.heightmap(grid).unwrap().values;
    let layer = read_first_flat_layer_from_file(dir.path("a.exr")).unwrap().layer_data;
    assert_eq!(layer.encoding.compression, Compression::ZIP1);
    assert_eq!(layer.channel_data.list.len(), 3);
    for channel in &layer.channel_data.list {
        assert!(channel.sample_data.values_as_f32().eq(expected.iter().copied()), "{height}, {width} wide");
    }
    dir.read("a.exr").len() as f64 / expected.len() as f64
}

#[test]
fn any_width_reads_back_whole() {
    for width in (1..40).chain([127, 128, 129, 130]) {
        bytes_per_pixel("max(0, simplex(p.xz, size = 90))", width);
    }
}

#[test]
fn three_channels_take_little_more_than_one_and_level_ground_far_less() {
    // The last two are tiled, since a whole row would be too long for deflate's window.
    for width in [1025, 16_384, 16_385, 40_000] {
        let hills = bytes_per_pixel("60 * fbm(p.xz, size = 256)", width);
        assert!(hills < 4.2, "{hills} bytes at a width of {width}");
        let sea = bytes_per_pixel("max(-7.3, 300 - x + simplex(p.xz))", width);
        assert!(sea < 1.6, "{sea} bytes at a width of {width}");
    }
}
