//! Previews show what is there, however thin or far away, and say so when there is nothing to show.

use crate::common::{density_graph, example, generator_on, mean_difference, random_vector};
use crate::scratch::ScratchDir;
use landform::{Backend, Graph, Picture, Plane, Preview, Template, View};
use std::ops::Range;

#[derive(Debug, PartialEq)]
struct Rgb {
    red: i32,
    green: i32,
    blue: i32,
}

impl Rgb {
    /// Whether it has more red than blue. In these tests that tells the ground from the air, which is drawn blue.
    fn is_warm(&self) -> bool {
        self.red > self.blue
    }
}

fn draw(graph: &Graph, preview: &Preview) -> Picture {
    preview.run(&generator_on(Backend::Cpu, graph)).unwrap()
}

fn pixel(picture: &Picture, x: usize, y: usize) -> Rgb {
    let start = 3 * (y * picture.width as usize + x);
    let channel = |index: usize| i32::from(picture.pixels[start + index]);
    Rgb { red: channel(0), green: channel(1), blue: channel(2) }
}

fn count_warm_pixels(picture: &Picture, columns: Range<usize>, rows: Range<usize>) -> usize {
    let mut count = 0;
    for y in rows {
        count += columns.clone().filter(|&x| pixel(picture, x, y).is_warm()).count();
    }
    count
}

#[test]
fn each_view_is_alike_on_every_back_end_and_follows_the_seed() {
    let graph = example("overhangs");
    let cpu = generator_on(Backend::Cpu, &graph);
    let others = [generator_on(Backend::Gpu, &graph), generator_on(Backend::Reference, &graph)];
    let mut reseeded = cpu.clone();
    reseeded.set_seed(5).unwrap();

    for view in [View::Solid, View::Map, View::Slice, View::Octaves] {
        let preview = Preview::new(view).size(96, 64);
        let expected = preview.run(&cpu).unwrap();
        assert!(expected.warnings.is_empty(), "{view:?}: {:?}", expected.warnings);

        for generator in &others {
            let difference = mean_difference(&expected.pixels, &preview.run(generator).unwrap().pixels);
            assert!(difference < 0.5, "{view:?} differs by {difference} on the {}", generator.backend());
        }
        let difference = mean_difference(&expected.pixels, &preview.run(&reseeded).unwrap().pixels);
        assert!(difference > 5.0, "{view:?} differs by only {difference} with another seed");
    }
}

#[test]
fn a_shell_far_thinner_than_a_pixel_survives_at_any_steepness() {
    let preview = Preview::new(View::Solid).size(120, 90).eye([0.0, 0.0, 400.0]).target([0.0; 3]).sun(180.0, 30.0);
    // This square of 1,600 pixels lies within the ball's outline.
    let ball_pixels = |expression: &str| count_warm_pixels(&draw(&density_graph(expression), &preview), 40..80, 25..65);

    assert_eq!(ball_pixels("length(p) - 100"), 1600);
    for steepness in [0.001, 1.0, 1000.0] {
        let shell = format!("{steepness} * (abs(length(p) - 100) - 0.15)");
        assert_eq!(ball_pixels(&shell), 1600, "{shell}");
    }
}

#[test]
fn a_thin_wall_survives_however_the_density_hides_it() {
    let preview = Preview::new(View::Solid)
        .size(64, 64)
        .extent([-100.0; 3], [100.0; 3])
        .eye([9.0, 60.0, 400.0])
        .target([0.0, 50.0, 0.0]);
    // A wall at z = 0 covers the 400 pixels in the middle of the picture.
    let wall_pixels = |expression: &str| {
        let graph = Graph::builder()
            .node("ground", "y + 9 * fbm(p, size = 30)")
            .node("density", expression)
            .node("material", "4")
            .build()
            .unwrap();
        count_warm_pixels(&draw(&graph, &preview), 22..42, 22..42)
    };

    assert!(wall_pixels("ground") < 200);
    let walls = [
        "min(ground, 200 * (abs(z) - 0.2))",
        "min(1, 50 * (abs(z) - 0.2))",
        "if(abs(z) < 0.2, -1, ground)",
        "smooth_union(ground, 90 * box(half_size = [90, 95, 0.2]), 2)",
        "y - max(0, 500 - 2000 * abs(z))",
    ];
    for wall in walls {
        assert_eq!(wall_pixels(wall), 400, "{wall}");
    }
}

#[test]
fn a_ball_of_two_pixels_is_seen_wherever_it_lies() {
    // A pixel spans about 1 m at the target. The sines add nothing but loose bounds, which then cannot lead the rays
    // there.
    let preview = Preview::new(View::Solid).size(48, 48).eye([0.0, 0.0, 400.0]).target([0.0; 3]).field_of_view(7.0);
    let preview = preview.sun(180.0, 30.0).extent([-200.0; 3], [200.0; 3]);
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..40 {
        let [x, y, z] = (10.0 * random_vector(&mut rng)).to_array();
        let ball = format!("length(p - [{x}, {y}, {z}]) - 1 + 40 * (sin(x) * sin(x) + cos(x) * cos(x) - 1)");
        let graph = Graph::builder().node("density", &ball).node("material", "4").build().unwrap();
        assert!(count_warm_pixels(&draw(&graph, &preview), 0..48, 0..48) > 0, "{ball}");
    }
}

#[test]
fn a_node_with_no_inside_is_painted_on_the_terrain() {
    let source = "[nodes]\nheight = '9 * perlin(p.xz, size = 50)'\nmaterial = 'y > 0'\nwet = 'smooth_step(3, -3, y)'";
    let graph = Graph::parse(source).unwrap();
    let draw_node = |node: &str| draw(&graph, &Preview::new(View::Solid).size(64, 64).node(node));
    let plain = draw_node("height");
    let material = draw_node("material");
    let wet = draw_node("wet");

    // The top 20 rows are left out, as a label may stand there.
    let below_label = 64 * 3 * 20;
    assert!(plain.pixels[below_label..] == material.pixels[below_label..]);
    assert!(mean_difference(&plain.pixels, &wet.pixels) > 9.0);
    assert!(wet.warnings.is_empty(), "{:?}", wet.warnings);
}

#[test]
fn the_camera_finds_a_surface_of_any_size_anywhere() {
    let preview = Preview::new(View::Solid).size(64, 64);
    let only_sky = draw(&density_graph("1"), &preview);
    let surfaces = ["length(p) - 0.4", "length(p - [9000, -300, 0]) - 800", "y - 5000 + 9 * perlin(p.xz, size = 50)"];
    for expression in surfaces {
        let picture = draw(&density_graph(expression), &preview);
        assert!(picture.warnings.is_empty(), "{expression}: {:?}", picture.warnings);
        assert!(mean_difference(&picture.pixels, &only_sky.pixels) > 10.0, "{expression}");
    }
}

#[test]
fn a_view_with_no_surface_says_which_way_it_lies() {
    let cases = [
        ("y + 500", "air; the surface lies below"),
        ("y - 500", "ground; the surface lies above"),
        ("length(p - [900, 0, 0]) - 50", "to the east"),
        ("1", "anywhere"),
    ];
    for (expression, phrase) in cases {
        for view in [View::Solid, View::Map, View::Slice] {
            let preview = Preview::new(view).size(32, 32).extent([-50.0; 3], [50.0; 3]);
            let warnings = draw(&density_graph(expression), &preview).warnings;
            assert!(warnings.concat().contains(phrase), "{view:?} of {expression}: {warnings:?}");
        }
    }

    let looking_up = Preview::new(View::Solid).size(32, 32).eye([0.0, 90.0, 0.0]).target([0.0, 900.0, 1.0]);
    let warnings = draw(&density_graph("y"), &looking_up).warnings;
    assert!(warnings[0].contains("below"), "{warnings:?}");

    // The search starts from a box at the eye that is scaled to the speck, so rounding leaves it no size.
    let from_afar = Preview::new(View::Solid).size(16, 16).eye([1e9; 3]);
    let warnings = draw(&density_graph("length(p) - 1e-20"), &from_afar).warnings;
    assert!(warnings[0].contains("no surface"), "{warnings:?}");
}

#[test]
fn maps_and_slices_face_the_right_way() {
    // The ball is in the upper north-east eighth of the extent.
    let graph = density_graph("length(p - [25, 25, -25]) - 20");
    let preview = |view: View| Preview::new(view).size(100, 100).extent([-50.0; 3], [50.0; 3]);

    let slices = [(Plane::Xy, -25.0, [75, 25]), (Plane::Zy, 25.0, [25, 25]), (Plane::Xz, 25.0, [75, 25])];
    for (plane, offset, ball_center) in slices {
        let slice = draw(&graph, &preview(View::Slice).plane(plane).offset(offset));
        for [x, y] in [[25, 25], [75, 25], [25, 75], [75, 75]] {
            assert_eq!(pixel(&slice, x, y).is_warm(), [x, y] == ball_center, "{plane:?} at {x}, {y}");
        }
    }

    let map = draw(&graph, &preview(View::Map));
    let north_west = pixel(&map, 68, 18);
    let south_east = pixel(&map, 83, 33);
    assert!(north_west.red > south_east.red + 40, "the north-west side is not the lit one");
}

#[test]
fn a_contact_sheet_holds_each_seed_s_own_picture() {
    let mut graph = example("hills");
    let preview = Preview::new(View::Map).extent([0.0; 3], [300.0; 3]);
    // The sheet has two rows of two panels. Each is 100 by 75 pixels, and they are 4 apart.
    let sheet = draw(&graph, &preview.clone().size(204, 154).seeds(7..11));

    for (seed, [left, top]) in [(7, [0, 0]), (8, [104, 0]), (9, [0, 79]), (10, [104, 79])] {
        graph.set_seed(seed).unwrap();
        let alone = draw(&graph, &preview.clone().size(100, 75));
        for x in 0..100 {
            assert_eq!(pixel(&alone, x, 50), pixel(&sheet, left + x, top + 50), "seed {seed}, column {x}");
        }
        assert_ne!(pixel(&alone, 2, 2), pixel(&sheet, left + 2, top + 2), "seed {seed} has no label");
    }
}

#[test]
fn every_template_works_and_bad_flags_are_refused() {
    let dir = ScratchDir::new();
    for template in Template::all() {
        let file = format!("mine/{}.toml", template.name());
        dir.run(&format!("new {file}"));
        assert!(dir.read(&file) == template.text().as_bytes(), "{file}");

        let messages = dir.run(&format!("preview {file} --size 48x27 -o view.png")).stderr;
        assert!(!messages.contains("warning"), "{file}: {messages}");
    }
    dir.assert_refuses("new hills.toml", &["exists"]);

    let bad_flags = [
        ("--size 9000", "limit"),
        ("--seeds 3..3", "empty"),
        ("--seeds 0..9999", "limit"),
        ("--seeds 0..900 --size 64", "too small"),
        ("--min 1,1,1 --max 0,9,9", "empty"),
        ("--eye 0,0,0 --target 0,0,0", "differ"),
        ("--fov 180", "fov"),
        ("--plane xz", "--view slice"),
        ("--node dom", "dome"),
        ("--view octaves", "fbm"),
        ("-o view.jpg", ".png"),
    ];
    for (flags, phrase) in bad_flags {
        dir.assert_refuses(&format!("preview shapes.toml -o view.png {flags}"), &[phrase]);
    }
}
