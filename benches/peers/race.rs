//! The same jobs, on landform and on the other crates.

use crate::common::*;
use fast_surface_nets::{SurfaceNetsBuffer, ndshape::ConstShape3u32, surface_nets};
use landform::{Backend, Generator, Graph, MapGrid, MeshExport, Options};
use quick_noise::{BatchNoise, Fbm, Grid, Perlin, Simplex};

/// Samples along a chunk, with one on each side.
const PADDED: usize = 34;
const MAP: usize = 4096;

/// The hills and the detail of `overhangs.toml`, from -1 to 1.
trait Noise {
    const NAME: &str;
    fn hills(grid: Grid<2>, values: &mut [f32]);
    fn detail(grid: Grid<3>, values: &mut [f32]);
}

impl Noise for Perlin {
    const NAME: &str = "perlin";

    fn hills(grid: Grid<2>, values: &mut [f32]) {
        grid.builder::<Fbm, Self>().frequency(256f32.recip()).octaves(6).fill(values);
    }

    fn detail(grid: Grid<3>, values: &mut [f32]) {
        grid.builder::<Fbm, Self>().frequency(48f32.recip()).octaves(3).fill(values);
    }
}

impl Noise for Simplex {
    const NAME: &str = "simplex";

    fn hills(grid: Grid<2>, values: &mut [f32]) {
        BatchNoise::<2, Fbm, Self>::builder(grid.x_iter(), grid.y_iter())
            .frequency(256f32.recip())
            .octaves(6)
            .fill(values);
    }

    fn detail(grid: Grid<3>, values: &mut [f32]) {
        BatchNoise::<3, Fbm, Self>::builder(grid.x_iter(), grid.y_iter(), grid.z_iter())
            .frequency(48f32.recip())
            .octaves(3)
            .fill(values);
    }
}

/// What an expert would do: hills once for a column, detail only within its reach of them, and no empty chunk meshed.
fn triangles_by_hand<N: Noise>() -> usize {
    let (mut hills, mut detail, mut field) =
        (vec![0.0; PADDED.pow(2)], vec![0.0; PADDED.pow(3)], vec![0.0; PADDED.pow(3)]);
    let (mut nets, mut triangles) = (SurfaceNetsBuffer::default(), 0);
    let starts = |chunks: i32| (-chunks..chunks).map(|chunk| f64::from(32 * chunk - 1));
    for (x, z) in starts(8).flat_map(|x| starts(8).map(move |z| (x, z))) {
        N::hills(Grid::<2>::new(PADDED, PADDED).sample_position(x, z), &mut hills);
        let reach = [(f32::min as fn(_, _) -> _, -13.0), (f32::max, 14.0)];
        let band = reach.map(|(pick, margin)| f64::from(60.0 * hills.iter().copied().fold(hills[0], pick) + margin));
        for y in starts(4) {
            let [first, end] = band.map(|height| ((height - y) as usize).min(PADDED));
            if first == end {
                continue;
            }
            let detail = &mut detail[..PADDED * (end - first) * PADDED];
            N::detail(Grid::<3>::new(PADDED, end - first, PADDED).sample_position(x, y + first as f64, z), detail);
            let slices =
                field.chunks_mut(PADDED.pow(2)).zip(hills.chunks(PADDED)).zip(detail.chunks(PADDED * (end - first)));
            for ((slice, hills), detail) in slices {
                for (level, row) in slice.chunks_mut(PADDED).enumerate() {
                    row.iter_mut()
                        .zip(hills)
                        .for_each(|(density, hill)| *density = y as f32 + level as f32 - 60.0 * hill);
                }
                slice[first * PADDED..].iter_mut().zip(detail).for_each(|(density, detail)| *density += 12.0 * detail);
            }
            if field.iter().fold(false, |differs, density| differs | ((*density < 0.0) != (field[0] < 0.0))) {
                surface_nets(&field, &ConstShape3u32::<34, 34, 34>, [0; 3], [33; 3], &mut nets);
                triangles += nets.indices.len() / 3;
            }
        }
    }
    triangles
}

fn heights_by_hand<N: Noise>() -> Vec<f32> {
    let mut heights = vec![0.0; MAP * MAP];
    for (band, row) in heights.chunks_mut(64 * MAP).zip((0..).step_by(64)) {
        N::hills(Grid::<2>::new(MAP, 64).sample_position(0.0, f64::from(row)), band);
        band.iter_mut().for_each(|height| *height *= 60.0);
    }
    heights
}

fn race<N: Noise>() {
    let [world, hills] = ["overhangs", "hills"].map(|name| {
        let graph = Graph::parse(&example_text(name).replace("simplex", N::NAME)).unwrap();
        Generator::new(&graph, Options::default().backend(Backend::Cpu).threads(1)).unwrap()
    });
    let show = |job: &str, ours: f64, theirs: f64, work: f64| {
        println!(
            "{job:<8}{:<10} landform {ours:6.1} ms   by hand {theirs:6.1} ms   {:.2} times the rate",
            N::NAME,
            work * theirs / ours
        );
    };
    let triangles = || MeshExport::new(headline_box()).run(&world).unwrap().triangles;
    show(
        "world",
        best(9, triangles),
        best(9, triangles_by_hand::<N>),
        triangles() as f64 / triangles_by_hand::<N>() as f64,
    );
    show(
        "heights",
        best(9, || hills.heightmap(MapGrid::new(MAP as u32, MAP as u32))),
        best(9, heights_by_hand::<N>),
        1.0,
    );
}

pub fn run() {
    race::<Simplex>();
    race::<Perlin>();
}
