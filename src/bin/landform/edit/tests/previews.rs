//! What the editor shows of a graph, and what work that takes.

use super::*;
use landform::Backend;

impl User {
    fn range_of(&self, name: &str) -> Option<[f64; 2]> {
        self.session().previews.survey.as_ref()?.thumbnails.get(name).map(|thumbnail| thumbnail.range)
    }

    fn generator(&self) -> &landform::Generator {
        self.session().previews.terrain.as_ref().unwrap().generator()
    }

    fn settle(&mut self) {
        self.wait_until(|user| user.session().is_settled());
    }
}

#[test]
fn each_node_has_its_true_range_and_its_own_cost() {
    let user = User::editing(&format!("{HILLS}wave = '3 + 2 * sin(x / 9)'\nabove = 'y - height + 5'"));
    let [least, greatest] = user.range_of("wave").unwrap();
    assert!((1.0..1.05).contains(&least) && (4.95..=5.0).contains(&greatest));
    // A node that depends on y is read on the surface.
    assert!(user.range_of("above").unwrap().iter().all(|value| (value - 5.0).abs() < 0.01));

    let cost = |name: &str| user.session().previews.survey.as_ref().unwrap().thumbnails[name].summary.nanoseconds;
    assert!(cost("bumps") > 10.0 * cost("height"));
}

#[test]
fn a_broken_card_has_the_error_while_the_terrain_and_other_thumbnails_stay() {
    let text = format!("{HILLS}wave = 'sin(x)'\n");
    let mut user = User::editing(&text);
    std::fs::write(user.path("graph.toml"), text.replace("fbm", "fbn")).unwrap();
    user.wait_until(|user| user.text().contains("fbn"));
    user.wait_for_previews();

    assert!(user.sees("bumps: unknown node type `fbn`"));
    assert_eq!(user.generator().graph().source(), text);
    assert!(user.range_of("wave").is_some() && user.range_of("bumps").is_none() && user.range_of("height").is_none());
}

#[test]
fn a_graph_that_is_broken_from_the_start_opens_and_text_that_is_not_toml_shows_its_place() {
    let user = User::editing(&format!("{HILLS}stray = 'nothing + 1'"));
    assert!(
        user.sees("stray: unknown name")
            && user.range_of("height").is_some()
            && user.session().previews.terrain.is_some()
    );

    let mut user = User::editing("[nodes]\r\nheight = 1 2\r\n");
    assert!(user.sees("Line 2, column 10"));
    let field = user.harness.get_by_label("The file's text").rect();
    user.click_at(field.center(), PointerButton::Primary);
    for key in [Key::ArrowUp, Key::End, Key::Backspace] {
        user.press(Modifiers::NONE, key);
    }
    user.wait_for_previews();
    assert_eq!(user.text(), "[nodes]\r\nheight = 1 \r\n");
    assert_eq!(user.range_of("height"), Some([1.0, 1.0]));
}

#[test]
fn a_pinned_node_stays_on_the_map_and_its_value_is_read_under_the_pointer() {
    let mut user = User::editing(&format!("{HILLS}east = '2 * x'\n"));
    user.select(&node("east"));
    user.click("Map");
    user.click("Pin east");
    user.select(&node("bumps"));
    user.wait_for_previews();
    let plane = user.session().previews.plane.as_ref().unwrap();
    let reading = plane.reading_at([100.0, 0.0].into()).unwrap();
    assert_eq!(plane.view.node, "east");
    assert!((reading.position.x - 100.0).abs() < plane.view.grid.metres_per_pixel);
    assert!((reading.value[0] - 2.0 * reading.position.x).abs() < 1e-3);

    user.click("Painted");
    user.move_to(Pos2::new(600.0, 300.0));
    user.wait_until(|user| user.session().previews.reading.as_ref().is_some_and(|reading| !reading.value.is_empty()));
    user.wait_for_previews();
    let reading = user.session().previews.reading.as_ref().unwrap();
    assert!(reading.position.x > 0.0 && (reading.value[0] - 2.0 * reading.position.x).abs() < 1e-3);
    assert!(user.generator().graph().source().contains("ramp(legend, east)") && !user.text().contains("legend"));
}

#[test]
fn erosion_is_drafted_on_a_coarse_extent_and_is_kept_while_only_a_colour_changes() {
    let text = "params = { relief = 60, shade = 0.5 }\nextent = { min = -256, max = 256, cell = 1 }\n\
                nodes.height = 'erode(relief * fbm(p.xz, size = 256))'\nsurface.color = '[shade, shade, shade]'";
    let mut user = User::editing(text);
    user.settle();
    let cell = |user: &User| user.generator().graph().extent().unwrap().cell;
    assert_eq!((cell(&user), user.generator().stats().maps_computed), (1.0, 2));

    let slider = user.slider("shade");
    user.drag(slider.center(), slider.right_center());
    user.settle();
    assert_eq!(user.generator().stats().maps_computed, 2);

    let slider = user.slider("relief");
    user.hold_and_move(slider.center(), slider.right_center());
    user.wait_until(|user| cell(user) == 2.0);
    user.settle();
    assert_eq!(cell(&user), 1.0);
}

#[test]
fn dragging_a_number_compiles_no_shader() {
    let folder = Rc::new(tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("graph.toml"), HILLS).unwrap();
    let mut user = User::start(folder, Some("graph.toml"), "gpu");
    user.settle();
    let shaders = user.generator().stats().shaders;
    assert!(shaders > 0);

    // A param stays on the GPU, and a number in a formula goes to the CPU until the drag ends.
    for (card, name, backend) in
        [(CardId::Param("relief".into()), "relief", Backend::Gpu), (node("bumps"), "size", Backend::Cpu)]
    {
        user.select(&card);
        let shaders = user.generator().stats().shaders;
        let slider = user.slider(name);
        user.hold_and_move(slider.center(), slider.right_center());
        user.settle();
        assert_eq!((user.generator().backend(), user.generator().stats().shaders), (backend, shaders), "{name}");

        user.button(slider.right_center(), PointerButton::Primary, false);
        user.settle();
        assert_eq!(user.generator().backend(), Backend::Gpu, "{name}");
        assert!(user.generator().graph().params().eq([("relief", [200.0].as_slice())]), "{name}");
    }
    assert_eq!(user.generator().graph().source(), user.text());
}

#[test]
fn an_idle_editor_asks_for_no_frame() {
    let mut user = User::editing(HILLS);
    user.select(&node("bumps"));
    user.move_to(Pos2::new(400.0, 200.0));
    user.settle();
    user.wait_until(|user| user.session().previews.reading.is_some());
    user.harness.run_steps(30);
    assert!(user.harness.output().viewport_output.values().all(|viewport| viewport.repaint_delay == Duration::MAX));
}

#[test]
fn the_last_good_terrain_is_finished_after_a_typo_and_a_graph_with_no_output_has_none() {
    let text = "extent = { min = -256, max = 256, cell = 0.5 }\nnodes.height = 'erode(60 * fbm(p.xz, size = 256))'";
    let mut user = User::start(Rc::new(tempfile::tempdir().unwrap()), None, "cpu");
    let path = user.path("graph.toml");
    user.editor().create(&path, text, false);
    user.wait_until(|user| user.session().previews.terrain.is_some());
    user.editor().workspace_mut().unwrap().session.document.set_text(&text.replace("fbm", "fbn"));
    user.settle();
    assert_eq!(user.generator().graph().source(), text);

    user.editor().workspace_mut().unwrap().session.document.set_text("nodes.land = 1");
    user.settle();
    assert!(user.session().previews.terrain.is_none());
}

#[test]
fn a_change_that_the_terrain_does_not_read_leaves_its_meshes_alone() {
    let mut user = User::editing(HILLS);
    user.settle();
    let version = |user: &User| user.session().previews.terrain.as_ref().unwrap().version();
    let before = version(&user);
    user.add("cellular");
    user.settle();
    assert!(user.range_of("cellular_1").is_some());
    assert_eq!(version(&user), before);

    user.wire(&node("cellular_1"), &node("height"), "+");
    user.settle();
    assert_ne!(version(&user), before);
}

#[test]
fn the_camera_stays_put_through_tuning_and_follows_a_terrain_that_moves_far() {
    let mut user = User::editing(HILLS);
    let camera = |user: &mut User| user.editor().workspace().unwrap().viewport.camera.unwrap();
    let first = camera(&mut user);
    for (text, height) in
        [(HILLS.replace("60", "150"), first.pivot().y), (HILLS.replace("* bumps", "* bumps + 900"), 900.0)]
    {
        user.editor().workspace_mut().unwrap().session.document.set_text(&text);
        user.wait_for_previews();
        assert!((camera(&mut user).pivot().y - height).abs() < 20.0, "{text}");
    }
}
