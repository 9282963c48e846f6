//! Each node gives the value of its formula. The expected values were worked out independently of the library.

use crate::common::{ALL_BACKENDS, assert_near, builder_with_assets, density_graph, evaluate, generator_on};
use landform::NodeType;
use landform::glam::DVec3;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

const POINT: DVec3 = DVec3::new(3.0, -4.0, 12.0);
const F32_MAX: f64 = f32::MAX as f64;

/// Expressions, each with its components at [`POINT`]. For every node, at least one starts with a call to it.
const EXPECTED: &[(&str, &[f64])] = &[
    // Maths.
    ("add(x, y)", &[-1.0]),
    ("subtract(x, y)", &[7.0]),
    ("multiply(p, x)", &[9.0, -12.0, 36.0]),
    ("divide(x, y)", &[-0.75]),
    ("divide(x, y * 1e-9)", &[0.0]),
    ("modulo(y, x)", &[2.0]),
    ("modulo(z, y)", &[0.0]),
    ("modulo(x, y)", &[-1.0]),
    ("modulo(x, z - 12)", &[0.0]),
    ("power(y, x)", &[64.0]),
    ("power(x - 3, [0, -1])", &[1.0, 0.0]),
    ("min(x, y)", &[-4.0]),
    ("max(x, y)", &[3.0]),
    ("negate(y)", &[4.0]),
    ("abs(y)", &[4.0]),
    ("one_minus(y)", &[5.0]),
    ("sign(p - 3)", &[0.0, -1.0, 1.0]),
    ("floor(p / 8)", &[0.0, -1.0, 1.0]),
    ("ceil(p / 8)", &[1.0, 0.0, 2.0]),
    ("round(p / 8)", &[0.0, 0.0, 2.0]),
    ("frac(p / 16)", &[0.1875, 0.75, 0.75]),
    ("frac(y * 1e-12) < 1", &[1.0]),
    ("sqrt(y)", &[2.0]),
    ("exp(x)", &[20.085_536_92]),
    ("exp(z * 99) / exp(80)", &[1.0]),
    ("log(p)", &[1.098_612_289, 0.0, 2.484_906_65]),
    ("sin(x)", &[0.141_120_008]),
    ("cos(z)", &[0.843_853_959]),
    ("tan(x / 4)", &[0.931_596_46]),
    ("atan2(y, x)", &[-0.927_295_218]),
    ("atan2([0, 0, x, -x], [0, y, 0, -x])", &[0.0, PI, FRAC_PI_2, -3.0 * FRAC_PI_4]),
    ("exp(z * 9) * exp(z * 9)", &[F32_MAX]),
    ("exp(z * 9) * exp(z * 9) * (x - 3)", &[0.0]),
    ("clamp(p, -1, 5)", &[3.0, -1.0, 5.0]),
    ("lerp(y, z, [0.25, x, y])", &[0.0, 12.0, -4.0]),
    ("inverse_lerp(x, y, z)", &[0.4375]),
    ("remap(z, y, 4, 10, 20)", &[30.0]),
    ("smooth_step(y, z, 0)", &[0.156_25]),
    ("smooth_step(x, 3, [3, 2])", &[1.0, 0.0]),
    ("smoother_step(y, z, 0)", &[0.103_515_625]),
    ("terrace(p, [0, 3, 3])", &[3.0, -6.0, 12.0]),
    // Shaping and choice.
    ("float_to_int(y / 10)", &[-1.0]),
    ("int_to_float(x)", &[3.0]),
    ("compare(x, 3, 'less') + 2 * compare(x, 3, 'less_equal') + 4 * compare(z, x, 'greater')", &[6.0]),
    ("[compare(x, 3.5, 'equal', 0.5), x != 3.001, x >= z]", &[1.0, 1.0, 0.0]),
    ("branch(x, y, p.xy, p.zx, 'less')", &[12.0, 3.0]),
    ("if(x / 6, y, z)", &[-4.0]),
    ("select(y, z, x, threshold = 4, falloff = -2)", &[-1.5]),
    ("band([x, y, 1, z], 0, 2, 2)", &[0.5, 0.0, 1.0, 0.0]),
    ("band([x, y, z], -4, 12)", &[1.0, 1.0, 0.0]),
    ("ridge(x / 4)", &[0.5]),
    ("terraces(x / 8, 2, 0.5)", &[0.25]),
    ("visualize(z)", &[12.0]),
    // Looking around.
    ("at(x * y + z, p.zx)", &[-45.0]),
    ("gradient(x * x + abs(y) * z, step = 8)", &[6.0, -6.0, 4.0]),
    ("slope(0.6 * x - 0.8 * z)", &[45.0]),
    ("curvature(x * x + z * z / 2, step = 2)", &[3.0]),
    ("steepness(y + 0.6 * x - 0.8 * z)", &[45.0]),
    ("[steepness(y), steepness(x), steepness(-y)]", &[0.0, 90.0, 180.0]),
    // Colours.
    ("color('#FF3300')", &[1.0, 0.2, 0.0]),
    ("color('#3c9')", &[0.2, 0.8, 0.6]),
    ("ramp(strata, x / 4)", &[1.0, 0.6, 0.5]),
    ("ramp(strata, y)", &[0.0, 0.0, 0.0]),
    ("color_texture(mask, [1.5, 0])", &[0.5, 0.5, 0.5]),
    // Vectors.
    ("vec2(y, x)", &[-4.0, 3.0]),
    ("vec3(z, y, x)", &[12.0, -4.0, 3.0]),
    ("vec4(x, y, z, 1).wz", &[1.0, 12.0]),
    ("dot(p, p.zxy)", &[-24.0]),
    ("length(p)", &[13.0]),
    ("normalize(p.xy)", &[0.6, -0.8]),
    ("normalize(p.xy * 1e-9)", &[0.0, 0.0]),
    ("cross(p, [1, 0, 0])", &[0.0, 12.0, 4.0]),
    ("vec2_add(p.xy, p.zz)", &[15.0, 8.0]),
    ("vec2_subtract(p.xy, p.zz)", &[-9.0, -16.0]),
    ("vec2_scale(p.xy, 2)", &[6.0, -8.0]),
    ("vec2_dot(p.xy, p.zx)", &[24.0]),
    ("vec2_length(p.xy)", &[5.0]),
    ("vec2_normalize(p.yx)", &[-0.8, 0.6]),
    ("vec2_cross(p.xy, p.zx)", &[57.0]),
    ("vec3_add(p, p.zxy)", &[15.0, -1.0, 8.0]),
    ("vec3_subtract(p, p.zxy)", &[-9.0, -7.0, 16.0]),
    ("vec3_scale(p, y)", &[-12.0, 16.0, -48.0]),
    ("vec3_dot(p, p)", &[169.0]),
    ("vec3_length(p)", &[13.0]),
    ("vec3_normalize(p) * 13", &[3.0, -4.0, 12.0]),
    ("vec3_cross(p, p.zxy)", &[-20.0, 156.0, 57.0]),
    ("vec4_add(p.xyzx, p.xxxx)", &[6.0, -1.0, 15.0, 6.0]),
    ("vec4_subtract(p.xyzx, p.xxxx)", &[0.0, -7.0, 9.0, 0.0]),
    ("vec4_scale(p.xyzx, 2)", &[6.0, -8.0, 24.0, 6.0]),
    ("vec4_dot(p.xyzx, p.xxxx)", &[42.0]),
    ("vec4_length(p.xxxx)", &[6.0]),
    ("vec4_normalize(p.yyyy)", &[-0.5, -0.5, -0.5, -0.5]),
    // Distances and shapes.
    ("distance_to_point(p, [0, 0, 12])", &[5.0]),
    ("distance_to_line(p, [0, 0, 5], [0, 0, 2])", &[5.0]),
    ("distance_to_plane(p, [0, 0, 2], [0, -3, 4])", &[10.4]),
    ("sphere(radius = 3)", &[10.0]),
    ("box(half_size = [9, 1, 8])", &[5.0]),
    ("box(half_size = [5, 7, 19])", &[-2.0]),
    ("cylinder(p, [3, 0, 0], 8, 1)", &[5.0]),
    ("cylinder(p, [3, 0, 0], 15, 6)", &[-2.0]),
    ("torus(p, [3, 0, 0], 9, 1)", &[4.0]),
    ("capsule(p, [0, 0, -9], [0, 0, 0], 1)", &[12.0]),
    ("tube(tunnel)", &[3.0]),
    ("tube(tunnel, p + [0, 0, 40])", &[7.0]),
    ("hemisphere(radius = 20)", &[4.0]),
    ("hemisphere(radius = 20, flat_direction = [0, 1, 0], smoothness = 4)", &[-3.9375]),
    ("union(x, y)", &[-4.0]),
    ("intersection(x, y)", &[3.0]),
    ("subtraction(x, y)", &[4.0]),
    ("smooth_union(x, y, 14)", &[-4.875]),
    ("smooth_intersection(x, y, 14)", &[3.875]),
    ("[smooth_min(x, y, 14), smooth_max(x, y, 14)]", &[-4.875, 3.875]),
    ("smooth_subtraction(x, y, 2)", &[4.125]),
    ("rotate(p, [0, 2, 0], pi / 2)", &[12.0, -4.0, -3.0]),
    ("repeat(p, [4, 0, 10])", &[-1.0, -4.0, 2.0]),
    // The Mandelbrot set.
    ("mandelbrot([x / 6, 0], iterations = 10)", &[0.5]),
    ("mandelbrot([y / 4, 0])", &[1.0]),
    // Curves, textures and lines.
    ("curve(profile, p / 6)", &[0.3125, 0.0, 4.0]),
    ("texture(dem)", &[18.281_25]),
    ("texture(dem, filter = 'nearest')", &[20.0]),
    ("texture(dem, [-16, 48], wrap = 'repeat')", &[40.0]),
    ("texture(dem, [x + 5, 0], filter = 'bicubic')", &[5.0]),
    ("distance_transform(mask)", &[13.242_640_69]),
    ("distance_to_lines(roads)", &[2.0]),
    ("distance_to_lines(roads, p.xzy)", &[4.0]),
    ("nearest_on_lines(roads)", &[0.0, 12.0]),
    ("grade(roads, 7 + x)", &[7.0]),
    ("distance_to_polygons(lakes)", &[-3.0]),
    // Noise. These values come from a separate implementation of `docs/noise.md`.
    ("perlin(p, size = 8)", &[0.00865933]),
    ("perlin(p.xz, size = 8, seed = 5)", &[0.51552638]),
    ("simplex(p, size = 8)", &[-0.50290399]),
    ("simplex(p.xz, size = 8)", &[0.38856428]),
    ("fbm(p, 'simplex', 3, fold = 'ridged', size = 8)", &[0.25495092]),
    ("cellular(p, size = 8)", &[0.64906668]),
    ("cellular(p.xz, 'f2', size = 8)", &[0.66845849]),
    ("cellular(p, 'cell', size = 8)", &[0.67507321]),
    ("warp(p.xz, 2, size = 8)", &[1.73033947, 12.40804962]),
    ("seed_offset()", &[-1581.0, 1233.0, -2483.0]),
    // Whole maps. The extent has a sample at each whole x and z from -16 to 16.
    ("erode(x, strength = 0)", &[3.0]),
    ("slump(x / 4)", &[0.75]),
    ("flow(x)", &[13.0]),
    ("lakes(max(abs(x), abs(z)))", &[16.0]),
    ("rivers(x)", &[45.254_834]),
    ("blur(x, 0)", &[3.0]),
    ("bake(x * z)", &[36.0]),
    ("autolevel(x)", &[0.59375]),
    ("distance_to_mask(x < 0)", &[4.0]),
    ("occlusion(0)", &[1.0]),
    ("ridged_multifractal(p.xz, 3, size = 8)", &[0.44970282]),
    // Landforms. These values come from a separate implementation too.
    ("gullies(x / 2, size = 8)", &[1.28486787]),
    ("gullies(7)", &[7.0]),
    ("dunes(size = 8, direction = [3, 4])", &[0.75348965]),
];

#[test]
fn each_node_follows_its_formula_on_each_back_end() {
    let expressions: Vec<&str> = EXPECTED.iter().map(|(expression, _)| *expression).collect();
    for backend in ALL_BACKENDS {
        let mut values = evaluate(backend, builder_with_assets(), &expressions, &[POINT]).concat().into_iter();
        for &(expression, components) in EXPECTED {
            for &expected in components {
                assert_near(values.next().unwrap(), expected, 2e-6, (backend, expression));
            }
        }
        assert_eq!(values.next(), None, "{backend} gives too many components");
    }
}

#[test]
fn each_node_has_an_expected_value() {
    for node in NodeType::all() {
        let call = format!("{}(", node.name());
        let is_covered = EXPECTED.iter().any(|(expression, _)| expression.starts_with(&call));
        assert!(is_covered, "{node:?} has no expected value");
    }
}

#[test]
fn a_capsule_of_any_length_is_true_along_its_side_and_past_its_ends() {
    for scale in [1.0, 1600.0, 1700.0, 4e6] {
        let end = DVec3::new(4.0, 0.0, 3.0) * scale;
        let formula = format!("capsule(p, [0, 0, 0], {:?}, 1)", end.to_array());
        // Each of these lies 13 m from the segment.
        let points =
            [0.37 * end + DVec3::new(-3.0, 12.0, 4.0), DVec3::new(-4.0, 12.0, -3.0), end + DVec3::new(4.0, 12.0, 3.0)];
        for backend in ALL_BACKENDS {
            for distance in generator_on(backend, &density_graph(&formula)).sample(&["density"], &points).unwrap() {
                assert!((distance - 12.0).abs() < 1e-3, "{formula} gives {distance} on the {backend}");
            }
        }
    }
}
