//! Building a graph with the mouse and the keyboard.

use super::*;
use landform::{Backend, Generator, Graph, MapGrid, Options};

#[test]
fn a_newcomer_goes_from_a_template_to_an_eroded_coloured_export_with_the_mouse() {
    let mut user = User::start(Rc::new(tempfile::tempdir().unwrap()), None, "cpu");
    user.click("Hills");
    user.wait_for_previews();

    user.add("ridged_multifractal");
    user.add("erode");
    user.wire(&node("ridged_multifractal_1"), &node("erode_1"), "height");
    user.wire(&node("erode_1"), &CardId::Terrain, "height");
    user.add("ramp");
    user.wire(&node("ramp_1"), &CardId::Surface, "color");

    let before_mistake = user.text().to_owned();
    user.click_at(user.card(&node("erode_1")).center(), PointerButton::Secondary);
    user.click("Delete");
    assert!(!user.text().contains("erode"));
    user.click("Undo");
    assert_eq!(user.text(), before_mistake);

    user.click("Save");
    user.click("Save here");
    let saved = user.file("hills.toml");
    for line in [
        "# Rolling hills",
        "erode_1 = \"erode(100 * ridged_multifractal_1)\"",
        "height = \"erode_1\"",
        "color = \"ramp_1\"",
    ] {
        assert!(saved.contains(line), "{line} is not in\n{saved}");
    }

    user.wait_for_previews();
    user.click("Export…");
    user.click("Godot");
    user.click("Export now");
    user.wait_until(|user| user.sees("Wrote") || user.sees("Nothing was written"));
    assert!(user.sees("Terrain3D"));
    let text = "assets.map = { type = 'image', path = 'build/hills_height.exr' }\nnodes.height = 'texture(map)'";
    let first_pixel = |graph: Graph, origin| {
        let generator = Generator::new(&graph, Options::default().backend(Backend::Cpu)).unwrap();
        generator.heightmap(MapGrid::new(1, 1).origin(origin)).unwrap().values[0]
    };
    let graph = Graph::load(user.path("hills.toml")).unwrap();
    let corner = graph.extent().unwrap().min;
    let exported = landform::Loader::new().parse_as_file(user.path("check.toml"), text).unwrap();
    assert!((first_pixel(exported, Default::default()) - first_pixel(graph, corner)).abs() < 1e-3);
}

#[test]
fn one_drag_of_a_slider_is_one_step_and_changes_only_its_number() {
    let mut user = User::editing(HILLS);
    let slider = user.slider("relief");
    user.drag(slider.center(), slider.right_center());
    assert_eq!(user.text(), HILLS.replace("60", "200"));

    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(user.text(), HILLS);
    assert!(!user.session().document.can_undo());
    user.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert_eq!(user.text(), HILLS.replace("60", "200"));
}

#[test]
fn looking_at_every_card_of_every_template_changes_nothing() {
    for template in landform::Template::all() {
        let mut user = User::start(Rc::new(tempfile::tempdir().unwrap()), None, "cpu");
        let path = user.path("graph.toml");
        user.editor().create(&path, template.text(), false);
        for card in &user.session().outline().unwrap().cards {
            user.editor().workspace_mut().unwrap().session.selection = vec![card.id.clone()];
            user.harness.run_steps(2);
        }
        assert!(!user.session().document.can_undo(), "{}", template.name());
    }
}

#[test]
fn a_wire_that_makes_a_cycle_or_mismatches_a_type_is_refused_with_the_reason() {
    let text = format!("{HILLS}shade = \"color('#336699')\"\n");
    let mut user = User::editing(&text);
    user.wire(&node("height"), &node("bumps"), "persistence");
    assert!(user.sees("cycle: `height` already reads `bumps`"));

    user.wire(&node("shade"), &node("height"), "bumps");
    assert!(user.sees("`height` must be a float"));
    assert_eq!(user.text(), text);
    assert!(!user.session().document.can_undo() && user.session().previews.errors.is_empty());
}

#[test]
fn a_wire_dropped_on_nothing_opens_the_search_and_a_card_dropped_on_a_wire_goes_into_it() {
    let mut user = User::editing(HILLS);
    user.drag(user.output(&node("bumps")), user.empty_spot());
    user.type_text("one minus");
    user.press(Modifiers::NONE, Key::Enter);
    assert_eq!(user.text(), format!("{HILLS}one_minus_1 = \"one_minus(bumps)\"\n"));
    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(user.text(), HILLS);

    user.add("abs");
    let on_wire = user.output(&node("bumps")).lerp(user.input(&node("height"), "bumps"), 0.5);
    user.drag(user.card(&node("abs_1")).center(), on_wire);
    assert_eq!(user.text(), HILLS.replace("* bumps", "* abs_1") + "abs_1 = \"abs(bumps)\"\n");
}

#[test]
fn pulling_a_wire_off_its_pin_disconnects_it() {
    let mut user = User::editing(HILLS);
    user.drag(user.input(&node("height"), "relief"), user.empty_spot());
    assert_eq!(user.text(), HILLS.replace("relief *", "60 *"));
}

#[test]
fn a_pin_takes_a_typed_expression_with_completion() {
    let mut user = User::editing(HILLS);
    user.select(&node("bumps"));
    user.click("More for size");
    user.click("Type an expression");
    user.type_text(" + rel");
    user.wait_for_previews();
    assert!(user.sees("unknown name `rel`"));

    user.press(Modifiers::NONE, Key::Tab);
    user.type_text(" * (2");
    user.type_text(")");
    user.press(Modifiers::NONE, Key::Enter);
    assert_eq!(user.text(), HILLS.replace("256", "256 + relief * (2)"));
    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(user.text(), HILLS);
}

#[test]
fn cards_are_renamed_selected_together_copied_and_deleted() {
    let mut user = User::editing(HILLS);
    user.select(&node("bumps"));
    user.press(Modifiers::NONE, Key::F2);
    user.type_text("waves");
    user.press(Modifiers::NONE, Key::Enter);
    let renamed = HILLS.replace("bumps", "waves");
    assert_eq!(user.text(), renamed);

    user.harness.event(Event::ModifiersChanged(Modifiers::SHIFT));
    user.drag(
        user.empty_spot(),
        user.card(&node("waves")).union(user.card(&CardId::Param("relief".into()))).right_bottom(),
    );
    user.harness.event(Event::ModifiersChanged(Modifiers::NONE));
    assert_eq!(user.session().selection, [CardId::Param("relief".into()), node("waves")]);

    user.press(Modifiers::COMMAND, Key::D);
    assert!(user.text().contains("relief_2 = 60\n") && user.text().contains("waves_2 = 'fbm"));
    user.press(Modifiers::NONE, Key::Delete);
    assert_eq!(user.text(), renamed);

    user.harness.event(Event::Paste("wave = \"sin(x)\"".into()));
    user.harness.run_steps(2);
    assert_eq!(user.text(), renamed + "wave = \"sin(x)\"\n");
}

#[test]
fn a_shape_s_centre_and_a_line_s_point_are_dragged_over_the_terrain() {
    let text = "assets.road = { type = 'lines', points = [[[-90, 0], [90, 0]]] }\n\
                nodes.ball = 'sphere(center = [0, 20, 0], radius = 30)'\nnodes.density = 'min(y, ball)'";
    let mut user = User::editing(text);
    let on_screen = |user: &mut User, point: [f64; 3]| {
        let viewport = &user.editor().workspace().unwrap().viewport;
        viewport.camera.unwrap().project(point.into(), viewport.rect).unwrap()
    };

    user.select(&node("ball"));
    let [from, to] = [[0.0, 20.0, 0.0], [100.0, 20.0, 50.0]].map(|point| on_screen(&mut user, point));
    user.drag(from, to);
    assert_eq!(user.text(), text.replace("[0, 20, 0]", "[100, 20, 50]"));

    user.select(&CardId::Asset("road".into()));
    let [from, to] = [[-90.0, 0.0, 0.0], [-120.0, 0.0, 80.0]].map(|point| on_screen(&mut user, point));
    user.drag(from, to);
    let moved = user
        .session()
        .outline()
        .unwrap()
        .source
        .numbers(&["assets", "road", "points", "0", "0"].map(String::from))
        .unwrap();
    assert!((moved[0] + 120.0).abs() < 3.0 && (moved[1] - 80.0).abs() < 3.0, "{moved:?}");
}

#[test]
fn moving_a_wire_within_a_formula_or_cutting_everything_loses_nothing() {
    let text = format!("{HILLS}\n[surface]\nwater = 3\n");
    let mut user = User::editing(&text);
    user.drag(user.input(&node("height"), "relief"), user.input(&node("height"), "bumps"));
    assert_eq!(user.text(), text);

    user.press(Modifiers::COMMAND, Key::A);
    for button in ["Edit", "Cut", "Edit", "Paste"] {
        user.click(button);
    }
    assert_eq!(user.text(), text.replace("  # in metres", ""));
}

#[test]
fn the_search_finds_what_its_hint_suggests() {
    for (query, node_type) in [("noise", "perlin"), ("erosion", "erode"), ("colour", "color")] {
        let mut user = User::editing(HILLS);
        user.press(Modifiers::NONE, Key::Space);
        user.type_text(query);
        user.press(Modifiers::NONE, Key::Enter);
        assert_eq!(user.session().selection, [node(&format!("{node_type}_1"))]);
    }
}

#[test]
fn a_curve_fits_the_node_that_it_is_added_to_or_can_be_fitted_later() {
    let assert_changes_little = |user: &mut User| {
        user.wait_for_previews();
        let range = |name: &str| user.session().previews.survey.as_ref().unwrap().thumbnails[name].range;
        assert!((0..2).all(|end| (range("curve_1")[end] - range("height")[end]).abs() < 0.1), "{}", user.text());
    };
    let mut user = User::editing(HILLS);
    user.drag(user.output(&node("height")), user.empty_spot());
    user.type_text("curve");
    user.press(Modifiers::NONE, Key::Enter);
    assert_changes_little(&mut user);

    let mut user = User::editing(HILLS);
    user.add("curve");
    user.wire(&node("height"), &node("curve_1"), "value");
    let button = user.harness.get_by_label_contains("Fit it to its input").rect();
    user.click_at(button.center(), PointerButton::Primary);
    assert_changes_little(&mut user);
}
