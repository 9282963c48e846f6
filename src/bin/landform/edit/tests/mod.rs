//! The real controls, worked with egui_kittest's mouse and keyboard. All but the drawing runs, on a real device.

mod files;
mod previews;
mod wiring;

use super::document::{CardId, PinTarget};
use super::session::Session;
use super::ui::Editor;
use super::ui::canvas::geometry::Geometry;
use super::work::Resources;
use crate::Arguments;
use crate::window::{self, Content, WindowFlags, theme};
use clap::Parser;
use egui::accesskit::Role;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use landform::wgpu;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

const HILLS: &str = "\
# Some hills.
[params]
relief = 60  # in metres

[nodes]
bumps = 'fbm(p.xz, size = 256)'
height = 'relief * bumps'
";

static DEVICE: LazyLock<(wgpu::Device, wgpu::Queue)> =
    LazyLock::new(|| window::open_headless_device().ok().expect("the tests need an adapter, which may be software"));

/// Someone at an editor, with a folder of their own.
struct User {
    harness: Harness<'static, Option<Editor>>,
    folder: Rc<tempfile::TempDir>,
}

fn node(name: &str) -> CardId {
    CardId::Node(name.into())
}

impl User {
    /// Opens `graph.toml`, which has some text.
    fn editing(text: &str) -> Self {
        let folder = Rc::new(tempfile::tempdir().unwrap());
        std::fs::write(folder.path().join("graph.toml"), text).unwrap();
        let mut user = Self::start(folder, Some("graph.toml"), "cpu");
        user.wait_for_previews();
        user
    }

    fn start(folder: Rc<tempfile::TempDir>, graph: Option<&str>, backend: &str) -> Self {
        let common = Arguments::parse_from(["landform", "edit", "--backend", backend]).common;
        // Few and large voxels keep the meshing short.
        let mut flags = WindowFlags::default();
        flags.voxel = Some(16.0);
        flags.lod = Some(2);
        let root = folder.path().to_owned();
        let graph = graph.map(|name| root.join(name));

        let show = move |ui: &mut egui::Ui, editor: &mut Option<Editor>| {
            let context = ui.ctx().clone();
            let open = || {
                theme::apply(&context);
                let resources = Resources::new(&context, common.options().device(&DEVICE.0, &DEVICE.1), &common, flags);
                Editor::new(resources.unwrap(), root.clone(), graph.as_deref())
            };
            // The harness puts a margin around its contents, and a window does not.
            let mut whole = ui.new_child(egui::UiBuilder::new().max_rect(context.content_rect()));
            editor.get_or_insert_with(open).show(&mut whole);
        };
        let harness = Harness::builder().with_size(vec2(1280.0, 720.0)).with_step_dt(0.05).build_ui_state(show, None);
        Self { harness, folder }
    }

    fn editor(&mut self) -> &mut Editor {
        self.harness.state_mut().as_mut().unwrap()
    }

    fn session(&self) -> &Session {
        &self.harness.state().as_ref().unwrap().workspace().unwrap().session
    }

    fn text(&self) -> &str {
        self.session().document.text()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn file(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn sees(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    #[track_caller]
    fn wait_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        self.harness.run_steps(2);
        while !is_done(self) {
            assert!(start.elapsed() < Duration::from_secs(120), "it never happened");
            std::thread::sleep(Duration::from_millis(5));
            self.editor().poll_files();
            self.harness.step();
            DEVICE.1.submit([]).unwrap();
        }
        self.harness.run_steps(2);
    }

    /// Waits for all but the finest meshes.
    #[track_caller]
    fn wait_for_previews(&mut self) {
        self.wait_until(|user| {
            let Session { previews, document, .. } = user.session();
            previews.checked_text.as_ref() == Some(document.text()) && previews.progress().is_none()
        });
    }

    fn button(&mut self, pos: Pos2, button: PointerButton, pressed: bool) {
        self.harness.event(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
        self.harness.step();
    }

    fn move_to(&mut self, pos: Pos2) {
        self.harness.event(Event::PointerMoved(pos));
        self.harness.run_steps(2);
    }

    fn click_at(&mut self, pos: Pos2, button: PointerButton) {
        self.move_to(pos);
        self.button(pos, button, true);
        self.button(pos, button, false);
        self.harness.run_steps(3);
    }

    /// Clicks the button with a label. If several have it, a dialog's or a menu's is the last.
    #[track_caller]
    fn click(&mut self, label: &str) {
        let rect = self.harness.get_all_by_role_and_label(Role::Button, label).last().unwrap().rect();
        self.click_at(rect.center(), PointerButton::Primary);
    }

    fn hold_and_move(&mut self, from: Pos2, to: Pos2) {
        self.move_to(from);
        self.button(from, PointerButton::Primary, true);
        for step in 1..=4 {
            self.move_to(from.lerp(to, step as f32 / 4.0));
        }
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        self.hold_and_move(from, to);
        self.button(to, PointerButton::Primary, false);
        self.harness.run_steps(3);
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.harness.run_steps(3);
    }

    fn type_text(&mut self, text: &str) {
        self.harness.event(Event::Text(text.into()));
        self.harness.run_steps(2);
    }

    /// Looks at the cards as they lie on the screen.
    fn with_geometry<T>(&self, id: &CardId, look: impl FnOnce(&Geometry, usize) -> T) -> T {
        let view = self.harness.state().as_ref().unwrap().workspace().unwrap().canvas.view;
        let outline = self.session().outline().unwrap();
        let index = outline.index_of(id).unwrap_or_else(|| panic!("there is no {id:?} in\n{}", self.text()));
        look(&Geometry::new(&outline, self.session().document.layout(), view), index)
    }

    fn card(&self, id: &CardId) -> Rect {
        self.with_geometry(id, |geometry, index| geometry.rects[index])
    }

    fn output(&self, id: &CardId) -> Pos2 {
        self.with_geometry(id, |geometry, index| geometry.output(index).unwrap())
    }

    fn input(&self, id: &CardId, name: &str) -> Pos2 {
        self.with_geometry(id, |geometry, index| {
            let card = &geometry.outline.cards[index];
            let has_name = |target: &PinTarget| match target {
                PinTarget::Field(field) => card.fields[*field].spec.name == name,
                PinTarget::Name(read) => read == name,
                PinTarget::Sum => name == "+",
            };
            geometry.input(index, card.pins.iter().position(|pin| has_name(&pin.target)).unwrap())
        })
    }

    fn select(&mut self, id: &CardId) {
        self.click_at(self.card(id).center(), PointerButton::Primary);
    }

    /// A place on the canvas that no card covers, while they are all framed.
    fn empty_spot(&self) -> Pos2 {
        self.with_geometry(&CardId::Terrain, |geometry, _| geometry.view.rect.left_top() + vec2(10.0, 8.0))
    }

    /// Adds a node from the search, with the mouse alone, and brings all the cards into view.
    fn add(&mut self, node_type: &str) {
        self.click_at(self.empty_spot(), PointerButton::Secondary);
        self.harness.get_by_role_and_label(Role::Button, node_type).scroll_to_me();
        self.harness.run_steps(12);
        self.click(node_type);
        self.click("Arrange");
    }

    fn wire(&mut self, from: &CardId, to: &CardId, pin: &str) {
        self.drag(self.output(from), self.input(to, pin));
        self.wait_for_previews();
    }

    fn slider(&self, name: &str) -> Rect {
        self.harness.get_by_role_and_label(Role::Slider, name).rect()
    }
}
