//! Saving, recovering, importing and exporting: no way out of the editor loses a change.

use super::*;
use egui_kittest::kittest::NodeT;

impl User {
    fn double_the_relief(&mut self) -> String {
        let slider = self.slider("relief");
        self.drag(slider.center(), slider.right_center());
        assert_ne!(self.text(), HILLS);
        self.text().into()
    }
}

#[test]
fn closing_with_unsaved_changes_asks_first() {
    let mut user = User::editing(HILLS);
    let changed = user.double_the_relief();
    assert!(!user.editor().may_close());
    user.harness.run_steps(3);
    user.click("Cancel");
    assert_eq!(user.file("graph.toml"), HILLS);

    user.press(Modifiers::COMMAND, Key::Q);
    user.click("Save changes");
    assert_eq!(user.file("graph.toml"), changed);
    assert!(user.editor().may_close() && !user.path(".graph.toml.unsaved").exists());
}

#[test]
fn after_a_kill_the_next_start_offers_the_changes_back() {
    let mut killed = User::editing(HILLS);
    let changed = killed.double_the_relief();

    let mut user = User::start(killed.folder.clone(), None, "cpu");
    user.click("Recover graph.toml");
    user.click("Recover");
    assert_eq!(user.text(), changed);
    assert_eq!(user.file("graph.toml"), HILLS);

    let mut user = User::start(killed.folder.clone(), Some("graph.toml"), "cpu");
    user.click("Discard");
    assert_eq!(user.text(), HILLS);
    assert!(!user.path(".graph.toml.unsaved").exists());
}

#[test]
fn a_file_that_changes_on_disk_is_reloaded_and_with_unsaved_changes_the_user_chooses() {
    let mut user = User::editing(HILLS);
    let mine = user.double_the_relief();
    let theirs = HILLS.replace("256", "1000");
    std::fs::write(user.path("graph.toml"), &theirs).unwrap();
    // A save notices it too, even before the next look at the file.
    user.press(Modifiers::COMMAND, Key::S);
    assert_eq!(user.file("graph.toml"), theirs);
    user.click("Load from disk");
    assert_eq!(user.text(), theirs);
    user.click("Undo");
    assert_eq!(user.text(), mine);

    std::fs::write(user.path("graph.toml"), HILLS).unwrap();
    user.wait_until(|user| user.sees("The file changed on disk"));
    user.click("Keep mine");
    user.click("Save");
    assert_eq!(user.file("graph.toml"), mine);
}

#[test]
fn a_file_that_does_not_exist_starts_from_a_template_and_json_from_a_copy() {
    let mut user = User::start(Rc::new(tempfile::tempdir().unwrap()), Some("mine.toml"), "cpu");
    user.click("Shapes");
    assert!(!user.path("mine.toml").exists());
    user.click("Save");
    assert_eq!(user.file("mine.toml"), landform::Template::named("shapes").unwrap().text());

    let json = r#"{ "nodes": { "height": "x / 2" } }"#;
    std::fs::write(user.path("ramp.json"), json).unwrap();
    let mut user = User::start(user.folder.clone(), Some("ramp.json"), "cpu");
    for button in ["Edit a copy", "Save", "Save here"] {
        user.click(button);
    }
    assert_eq!([user.file("ramp.toml"), user.file("ramp.json")], ["[nodes]\nheight = \"x / 2\"\n", json]);
}

#[test]
fn a_chosen_image_comes_with_a_node_and_is_read_again_when_it_changes() {
    let mut user = User::editing(HILLS);
    let save_image = |user: &User, side, level| {
        image::GrayImage::from_pixel(side, side, [level].into()).save(user.path("My Mask.png")).unwrap()
    };
    save_image(&user, 4, 255);
    for button in ["File", "Add data…", "My Mask.png", "Add"] {
        user.click(button);
    }
    assert!(user.text().contains("my_mask = { type = \"image\", path = \"My Mask.png\""), "{}", user.text());

    let range = |user: &User| {
        user.session().previews.survey.as_ref()?.thumbnails.get("my_mask_height").map(|thumbnail| thumbnail.range)
    };
    user.wait_until(|user| range(user) == Some([100.0; 2]));
    save_image(&user, 64, 0);
    user.wait_until(|user| range(user) == Some([0.0; 2]));

    // A file that is caught half written is watched all the same.
    std::fs::write(user.path("My Mask.png"), "").unwrap();
    user.wait_until(|user| range(user).is_none());
    save_image(&user, 4, 255);
    user.wait_until(|user| range(user) == Some([100.0; 2]));
}

#[test]
fn every_export_that_the_dialog_offers_is_one_that_its_command_line_and_build_accept() {
    let mut user = User::editing(HILLS);
    user.click("Export…");
    for product in ["Heightmap", "Colour map", "Normal map", "Mesh"] {
        for engine in ["Any", "Unity", "Unreal", "Godot"] {
            user.click(product);
            user.click(engine);
            let keep = user
                .harness
                .get_all_by_role(Role::Button)
                .find(|button| button.accesskit_node().label().is_some_and(|label| label.contains("the graph")));
            user.click_at(keep.unwrap().rect().center(), PointerButton::Primary);
            let command_line = user.harness.get_by_label_contains("landform ").value().unwrap();
            let words = shlex::split(&command_line).unwrap();
            let arguments = Arguments::try_parse_from(&words).unwrap_or_else(|error| panic!("{command_line}: {error}"));

            let graph = landform::Graph::parse(user.text()).unwrap();
            let jobs =
                crate::build::checked_jobs(&graph, &user.path("graph.toml"), &user.path("build"), &arguments.common);
            let jobs = jobs
                .map_err(crate::console::Failure::into_message)
                .unwrap_or_else(|error| panic!("{command_line}: {error}"));
            assert!(jobs.iter().any(|job| job.output.to_str() == words.last().map(String::as_str)), "{command_line}");
        }
    }
}

#[test]
fn a_cancelled_export_leaves_no_file() {
    let mut user = User::editing(&format!(
        "{HILLS}[exports.huge]\ncommand = 'heightmap'\nsize = 60000\nrange = [-60, 60]\noutput = 'huge.png'"
    ));
    user.click("Export…");
    user.click("Write huge");
    user.wait_until(|user| user.sees("Writing"));
    user.click("Cancel");
    user.wait_until(|user| user.sees("Nothing was written: the job was cancelled"));
    assert_eq!(user.path("build").read_dir().map_or(0, Iterator::count), 0);
}

#[test]
fn a_file_that_is_deleted_counts_as_unsaved_and_one_that_is_unreadable_is_not_overwritten() {
    let mut user = User::editing(HILLS);
    std::fs::remove_file(user.path("graph.toml")).unwrap();
    user.wait_until(|user| user.sees("(unsaved)"));
    assert!(user.path(".graph.toml.unsaved").exists());
    user.click("Save");
    assert_eq!(user.file("graph.toml"), HILLS);

    user.double_the_relief();
    std::fs::write(user.path("graph.toml"), b"# caf\xe9").unwrap();
    user.click("Save");
    assert!(user.sees("Use Save as"));
    assert_eq!(std::fs::read(user.path("graph.toml")).unwrap(), b"# caf\xe9");
}

#[test]
fn recovering_never_reverts_a_newer_file_in_silence() {
    let newer = format!("{HILLS}more = 1\n");
    let mut killed = User::editing(HILLS);
    let card = killed.card(&node("bumps")).center();
    killed.drag(card, card - vec2(100.0, 0.0));
    std::fs::write(killed.path("graph.toml"), &newer).unwrap();

    let mut user = User::start(killed.folder.clone(), Some("graph.toml"), "cpu");
    user.click("Recover");
    assert_eq!(user.text(), newer);

    user.double_the_relief();
    std::fs::write(user.path("graph.toml"), HILLS).unwrap();
    assert!(User::start(user.folder.clone(), Some("graph.toml"), "cpu").sees("The file has been changed since"));
}

#[test]
fn saving_in_the_middle_of_typing_leaves_the_keys_with_the_text() {
    let mut user = User::editing(HILLS);
    user.select(&node("bumps"));
    user.click("Text");
    let field = user.harness.get_by_label("The file's text").rect();
    user.click_at(field.left_bottom() + vec2(20.0, -20.0), PointerButton::Primary);
    user.type_text("# ok!");
    user.press(Modifiers::COMMAND, Key::S);
    user.press(Modifiers::NONE, Key::Backspace);
    assert_eq!(user.text(), format!("{HILLS}# ok"));
}
