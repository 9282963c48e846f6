//! Previews show what is there.

use crate::common::*;
use landform::{Backend, Graph, Picture, Plane, Preview, Template, View};

const VIEWS: [View; 4] = [View::Solid, View::Map, View::Slice, View::Octaves];

fn draw(graph: &Graph, preview: Preview) -> Picture {
    preview.run(&on(Backend::Cpu, graph)).unwrap()
}

fn pixel(picture: &Picture, x: usize, y: usize) -> [i32; 3] {
    [0, 1, 2].map(|channel| picture.pixels[3 * (y * picture.width as usize + x) + channel].into())
}

#[test]
fn each_view_is_alike_on_every_back_end_and_follows_the_seed() {
    let generators = ALL.map(|backend| on(backend, &example("overhangs")));
    for preview in VIEWS.map(|view| Preview::new(view).size(96, 64)) {
        let [cpu, gpu, reference] = generators.each_ref().map(|generator| preview.run(generator).unwrap());
        let mut other = generators[0].clone();
        other.set_seed(5).unwrap();
        assert!(
            difference(&cpu.pixels, &gpu.pixels) < 0.5 && difference(&cpu.pixels, &reference.pixels) < 0.5,
            "{preview:?}"
        );
        assert!(
            difference(&cpu.pixels, &preview.run(&other).unwrap().pixels) > 5.0 && cpu.warnings.is_empty(),
            "{preview:?}"
        );
    }
}

#[test]
fn a_shell_far_thinner_than_a_pixel_survives_at_any_steepness() {
    let preview = Preview::new(View::Solid).size(120, 90).eye([0.0, 0.0, 400.0]).target([0.0; 3]).sun(180.0, 30.0);
    let solid = draw(&density("length(p) - 100"), preview.clone());
    for steepness in [0.001, 1.0, 1000.0] {
        let shell = draw(&density(&format!("{steepness} * (abs(length(p) - 100) - 0.15)")), preview.clone());
        // The sky is blue, and the ball is not.
        let is_ball = |picture, nth: usize| {
            pixel(picture, 40 + nth % 40, 25 + nth / 40)[2] < pixel(picture, 40 + nth % 40, 25 + nth / 40)[0]
        };
        assert!((0..1600).all(|nth| is_ball(&solid, nth) && is_ball(&shell, nth)), "{steepness}");
    }
}

#[test]
fn a_thin_wall_survives_however_the_density_hides_it() {
    let preview = Preview::new(View::Solid)
        .size(64, 64)
        .extent([-100.0; 3], [100.0; 3])
        .eye([9.0, 60.0, 400.0])
        .target([0.0, 50.0, 0.0]);
    let wall = |expression: &str| {
        let graph = Graph::builder()
            .node("ground", "y + 9 * fbm(p, size = 30)")
            .node("density", expression)
            .node("material", "4");
        let picture = draw(&graph.build().unwrap(), preview.clone());
        (0..400)
            .filter(|nth| {
                pixel(&picture, 22 + nth % 20, 22 + nth / 20)[0] > pixel(&picture, 22 + nth % 20, 22 + nth / 20)[2]
            })
            .count()
    };
    assert!(wall("ground") < 200);
    for expression in [
        "min(ground, 200 * (abs(z) - 0.2))",
        "min(1, 50 * (abs(z) - 0.2))",
        "if(abs(z) < 0.2, -1, ground)",
        "smooth_union(ground, 90 * box(half_size = [90, 95, 0.2]), 2)",
        "y - max(0, 500 - 2000 * abs(z))",
    ] {
        assert_eq!(wall(expression), 400, "{expression}");
    }
}

#[test]
fn a_node_with_no_inside_is_painted_on_the_terrain() {
    let graph = Graph::parse(
        "[nodes]\nheight = '9 * perlin(p.xz, size = 50)'\nmaterial = 'y > 0'\nwet = 'smooth_step(3, -3, y)'",
    )
    .unwrap();
    let [plain, material, wet] =
        ["height", "material", "wet"].map(|node| draw(&graph, Preview::new(View::Solid).size(64, 64).node(node)));
    assert!(
        plain.pixels[64 * 3 * 20..] == material.pixels[64 * 3 * 20..]
            && difference(&plain.pixels, &wet.pixels) > 9.0
            && wet.warnings.is_empty()
    );
}

#[test]
fn the_camera_finds_a_surface_of_any_size_anywhere() {
    for expression in ["length(p) - 0.4", "length(p - [9000, -300, 0]) - 800", "y - 5000 + 9 * perlin(p.xz, size = 50)"]
    {
        let (picture, sky) = (
            draw(&density(expression), Preview::new(View::Solid).size(64, 64)),
            draw(&density("1"), Preview::new(View::Solid).size(64, 64)),
        );
        assert!(picture.warnings.is_empty() && difference(&picture.pixels, &sky.pixels) > 10.0, "{expression}");
    }
}

#[test]
fn a_view_with_no_surface_says_which_way_it_lies() {
    for (expression, words) in [
        ("y + 500", "air; the surface lies below"),
        ("y - 500", "ground; the surface lies above"),
        ("length(p - [900, 0, 0]) - 50", "to the east"),
        ("1", "anywhere"),
    ] {
        for view in [View::Solid, View::Map, View::Slice] {
            let picture = draw(&density(expression), Preview::new(view).size(32, 32).extent([-50.0; 3], [50.0; 3]));
            assert!(picture.warnings.concat().contains(words), "{view:?} of {expression}: {:?}", picture.warnings);
        }
    }
    let upward = Preview::new(View::Solid).size(32, 32).eye([0.0, 90.0, 0.0]).target([0.0, 900.0, 1.0]);
    assert!(draw(&density("y"), upward).warnings[0].contains("below"));
}

#[test]
fn maps_and_slices_face_the_right_way() {
    let (graph, boxed) = (density("length(p - [25, 25, -25]) - 20"), |view| {
        Preview::new(view).size(100, 100).extent([-50.0; 3], [50.0; 3])
    });
    for (plane, offset, inside) in
        [(Plane::Xy, -25.0, [75, 25]), (Plane::Zy, 25.0, [25, 25]), (Plane::Xz, 25.0, [75, 25])]
    {
        let slice = draw(&graph, boxed(View::Slice).plane(plane).offset(offset));
        for [x, y] in [[25, 25], [75, 25], [25, 75], [75, 75]] {
            assert_eq!(pixel(&slice, x, y)[0] > pixel(&slice, x, y)[2], [x, y] == inside, "{plane:?} at {x}, {y}");
        }
    }
    let map = draw(&graph, boxed(View::Map));
    assert!(pixel(&map, 68, 18)[0] > pixel(&map, 83, 33)[0] + 40, "the north-west side is lit");
}

#[test]
fn a_contact_sheet_holds_each_seed_s_own_picture() {
    let (mut graph, preview) = (example("hills"), Preview::new(View::Map).extent([0.0; 3], [300.0; 3]));
    let sheet = draw(&graph, preview.clone().size(204, 154).seeds(7..11));
    for nth in 0..4 {
        graph.set_seed(7 + nth as i64).unwrap();
        let (alone, [left, top]) = (draw(&graph, preview.clone().size(100, 75)), [nth % 2 * 104, nth / 2 * 79]);
        assert!((0..100).all(|x| pixel(&alone, x, 50) == pixel(&sheet, left + x, top + 50)));
        assert!(pixel(&alone, 2, 2) != pixel(&sheet, left + 2, top + 2), "it has a label");
    }
}

#[test]
fn every_template_works_and_bad_flags_are_refused() {
    let desk = Desk::new();
    for template in Template::all() {
        desk.run(&format!("new mine/{}.toml", template.name()));
        assert!(desk.read(&format!("mine/{}.toml", template.name())) == template.text().as_bytes());
        assert_eq!(
            desk.run(&format!("preview mine/{}.toml --size 48x27 -o view.png", template.name()))
                .err
                .matches("warning")
                .count(),
            0
        );
    }
    desk.refuses("new hills.toml", &["exists"]);
    for (flags, word) in [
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
    ] {
        desk.refuses(&format!("preview shapes.toml -o view.png {flags}"), &[word]);
    }
}
