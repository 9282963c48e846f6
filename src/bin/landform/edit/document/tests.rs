//! The edits, on texts as people write them. Seeded tests also make random edits to the templates, whole and mutated.

use super::file::{self, GraphFile};
use super::literals::literals;
use super::*;
use landform::glam::{DVec3, Vec2};
use landform::{Backend, Generator, Graph, NodeType, Options, ParameterKind, Template};
use std::time::Instant;

const HILLS: &str = "\
# Some hills.
seed = 7

[params]
relief = 60  # in metres

[nodes]
bumps = \"fbm(p.xz, 'simplex', size = 256)\"  # the noise
height = 'relief * bumps'
";

fn outline(text: &str) -> Outline {
    Outline::parse(text).unwrap()
}

fn node(name: &str) -> CardId {
    CardId::Node(name.into())
}

fn field<'a>(outline: &'a Outline, id: &CardId, name: &str) -> &'a Field {
    outline.card(id).unwrap().fields.iter().find(|field| field.spec.name == name).unwrap()
}

fn pin(outline: &Outline, id: &CardId, name: &str) -> PinTarget {
    PinTarget::Field(outline.card(id).unwrap().fields.iter().position(|field| field.spec.name == name).unwrap())
}

/// The text after one field has been set.
fn with_field(text: &str, id: &CardId, name: &str, value: Option<&str>) -> String {
    let outline = outline(text);
    outline.source.with_slot(&field(&outline, id, name).slot, value).unwrap().text().into()
}

fn text_of(edit: Edit) -> String {
    edit.unwrap().source.text().into()
}

/// A graph's densities at some points, or its errors.
fn terrain(graph: landform::Result<Graph>) -> Result<Vec<f64>, Vec<String>> {
    let points: Vec<DVec3> = (0..12).map(|index| DVec3::new(37.0, 3.0, -23.0) * f64::from(index - 5)).collect();
    let sampled = graph.and_then(|graph| {
        Generator::new(&graph, Options::default().backend(Backend::Cpu))?.sample(&["density"], &points)
    });
    sampled.map_err(|error| match error {
        landform::Error::Graph(errors) => errors.into_iter().map(|error| error.message).collect(),
        other => vec![other.to_string()],
    })
}

#[test]
fn a_change_rewrites_only_its_own_value_however_the_file_was_saved() {
    let with_crlf = |text: &str| text.replace('\n', "\r\n");
    let with_mark = |text: &str| format!("\u{feff}{text}");
    let unended = |text: &str| text.trim_end().to_owned();
    let forms: [&dyn Fn(&str) -> String; 4] = [&str::to_owned, &with_crlf, &with_mark, &unended];
    for form in forms {
        let text = form(HILLS);
        assert_eq!(
            with_field(&text, &CardId::Param("relief".into()), "relief", Some("72.5")),
            text.replace("60", "72.5")
        );
        assert_eq!(with_field(&text, &node("bumps"), "size", Some("90")), text.replace("256", "90"));
        assert_eq!(with_field(&text, &node("bumps"), "octaves", Some("6")), text.replace("256", "256, octaves = 6"));
        assert_eq!(with_field(&text, &node("bumps"), "size", None), text.replace(", size = 256", ""));
        assert_eq!(with_field(&text, &CardId::Terrain, "seed", None), form(&HILLS.replace("seed = 7\n", "")));

        let colored = with_field(&text, &CardId::Surface, "color", Some("'#112233'"));
        assert_eq!(colored.trim_end(), form(&format!("{HILLS}\n[surface]\ncolor = \"#112233\"\n")).trim_end());
    }
}

#[test]
fn a_formula_keeps_its_quotes_escapes_and_line_breaks() {
    let text = "nodes.a = \"\"\"\nfbm(p, \\\"simplex\\\", \\\n    size = 8,\n    octaves = 2)\"\"\"\n";
    assert_eq!(with_field(text, &node("a"), "size", Some("16")), text.replace('8', "16"));
    assert_eq!(with_field(text, &node("a"), "octaves", Some("3")), text.replace('2', "3"));
    // Single quotes cannot hold a word, so these have to change.
    assert_eq!(
        with_field("nodes.a = 'fbm(p)'", &node("a"), "fold", Some("'ridged'")),
        "nodes.a = \"fbm(p, fold = 'ridged')\""
    );
}

#[test]
fn a_node_that_is_a_table_stays_one() {
    for (text, expected) in [
        ("nodes.a = { type = 'fbm', size = 8 }", "nodes.a = { type = 'fbm', size = 8, noise = \"simplex\" }"),
        ("[nodes.a]\n  type = 'fbm'\n\n[params]", "[nodes.a]\n  type = 'fbm'\n  noise = \"simplex\"\n\n[params]"),
        ("[nodes]\na.type = 'fbm'\nb = 1", "[nodes]\na.type = 'fbm'\na.noise = \"simplex\"\nb = 1"),
        ("nodes = { a.type = 'fbm' }", "nodes = { a.type = 'fbm', a.noise = \"simplex\" }"),
    ] {
        assert_eq!(with_field(text, &node("a"), "noise", Some("'simplex'")), expected);
        assert_eq!(with_field(expected, &node("a"), "noise", None), text);
    }
}

#[test]
fn a_comment_may_stand_between_a_key_and_its_value_in_an_inline_table() {
    for text in ["nodes = { a = # é\n 1, b = 2 }", "nodes = { a # é\n = 1, b = 2 }"] {
        assert_eq!(text_of(outline(text).rename(&node("a"), "c")), text.replace('a', "c"));
        assert_eq!(text_of(outline(text).delete(&[node("a")])), "nodes = { b = 2 }");
    }
}

#[test]
fn a_long_and_broken_formula_is_read_in_linear_time() {
    assert_eq!(formula::tokens(&".".repeat(1 << 20)).len(), 1 << 20);
    assert!(formula::calls(&"f(".repeat(1 << 17)).is_empty());
}

#[test]
fn fitting_a_curve_keeps_near_points_apart() {
    let text = "assets.c = { type = 'curve', points = [[0, 2], [0.002, 5], [1, 7]] }";
    let graph = outline(text);
    let knots = graph.named("c").unwrap().knots.as_ref().unwrap();
    let fitted = text_of(graph.fit_knots(knots, [0.0, 1.0], [0.0, 120.0]));
    assert_eq!(fitted, text.replace("0.002", "0.24").replace("[1,", "[120,"));
}

#[test]
fn leaving_out_a_positional_argument_moves_no_other() {
    let text = "nodes.a = 'clamp(y, -2, 3)'";
    assert_eq!(with_field(text, &node("a"), "min", None), "nodes.a = 'clamp(y, 0, 3)'");
    assert_eq!(with_field(text, &node("a"), "max", None), "nodes.a = 'clamp(y, -2)'");
    let outline = outline(text);
    for half_typed in ["1, 2", "f(1", "1)", "", "max = 1", "'a"] {
        assert!(
            outline.source.with_slot(&field(&outline, &node("a"), "min").slot, Some(half_typed)).is_err(),
            "{half_typed}"
        );
    }
}

#[test]
fn one_call_has_its_pins_and_any_other_formula_has_one_for_each_name() {
    let outline = outline(&format!("{HILLS}steep = 'slope(height) + slope(height) * bumps.x'"));
    let targets = |name: &str| -> Vec<PinTarget> {
        outline.named(name).unwrap().pins.iter().map(|pin| pin.target.clone()).collect()
    };
    assert_eq!(targets("bumps"), ["position", "persistence", "size"].map(|name| pin(&outline, &node("bumps"), name)));
    assert_eq!(targets("steep"), [PinTarget::Name("height".into()), PinTarget::Name("bumps".into()), PinTarget::Sum]);

    let formula = "2 - 60 * fbm(p.xz, size = 1e3, unit = true) + sphere(center = [1, -2, 3])";
    let found: Vec<_> = literals(&outline.source, formula)
        .into_iter()
        .map(|literal| (&formula[literal.span], literal.spec.name))
        .collect();
    let expected = [("2", "- …"), ("60", "× fbm"), ("1e3", "size"), ("true", "unit"), ("[1, -2, 3]", "center")];
    assert_eq!(found, expected.map(|(text, label)| (text, label.to_owned())));
}

#[test]
fn a_new_name_reaches_every_use_and_nothing_else() {
    // Each @ is a use of the name, and each `size` is something else.
    let text = "\
        params.\"@\" = 8  # size\n\
        extent = { min = 0, max = '4 * @' }\n\
        [nodes]\n\
        a = 'fbm(p, size = @) + p.x * @'\n\
        b = { type = 'fbm', size = '@', position = ['x', 'z * @'] }\n\
        [functions.hides]\ninputs = ['size']\noutput = 'size'\n\
        [functions.sees]\ninputs = ['v']\nnodes.w = '@'\noutput = 'v * w * @'\n\
        [scatter.trees]\nspacing = '@'\n\
        [exports.map]\ncommand = 'heightmap'\noutput = 'size.png'\nsize = 33\nset = { @ = 2 }\n";
    let renamed = text_of(outline(&text.replace('@', "size")).rename(&CardId::Param("size".into()), "width"));
    assert_eq!(renamed, text.replace("\"@\"", "width").replace('@', "width"));

    let text = "[assets]\n@.type = 'curve'\n@.points = [[0, 0], [1, 1]]\n[nodes]\nheight = 'curve(@, x)'";
    let renamed = text_of(outline(&text.replace('@', "curve")).rename(&CardId::Asset("curve".into()), "shelf"));
    assert_eq!(renamed, text.replace('@', "shelf"));

    let text = "[nodes.@]\ntype = 'abs'\na = 'x'\n[surface]\nlayers = ['@']\n[exports.w]\nweights = 'rock, @'";
    assert_eq!(text_of(outline(&text.replace('@', "grass")).rename(&node("grass"), "moss")), text.replace('@', "moss"));
}

#[test]
fn a_name_that_is_taken_or_unusable_is_refused_and_an_output_keeps_its_meaning() {
    for name in ["relief", "x", "true", "two words", "3rd", ""] {
        assert!(outline(HILLS).rename(&node("bumps"), name).is_err(), "{name}");
    }
    let renamed = text_of(outline(HILLS).rename(&node("height"), "land"));
    assert_eq!(terrain(Graph::parse(&renamed)), terrain(Graph::parse(HILLS)));

    let sea =
        text_of(outline("params.sea_level = 3\nnodes.height = 0").rename(&CardId::Param("sea_level".into()), "tide"));
    assert_eq!(Graph::parse(&sea).unwrap().sea_level(), Some(3.0));
}

#[test]
fn a_cycle_is_refused_with_its_reason() {
    let hills = outline(HILLS);
    let refusal =
        hills.connect(&node("height"), &node("bumps"), &pin(&hills, &node("bumps"), "persistence")).err().unwrap();
    assert_eq!(refusal, "That would make a cycle: `height` already reads `bumps`.");
}

#[test]
fn a_node_put_before_the_terrain_becomes_its_height_for_all_that_read_that() {
    let text = format!("{HILLS}steep = 'slope(height)'\nsteps = 'terrace(0, 5)'\n");
    let hills = outline(&text);
    let inserted = text_of(hills.insert(
        &node("steps"),
        &node("height"),
        &CardId::Terrain,
        &pin(&hills, &CardId::Terrain, "height"),
    ));
    assert_eq!(
        inserted,
        text.replace("height =", "base_height =").replace("(0,", "(base_height,") + "height = \"steps\"\n"
    );

    // Deleting it again closes the gap.
    let deleted = text_of(outline(&inserted).delete(&[node("steps")]));
    assert_eq!(terrain(Graph::parse(&deleted)), terrain(Graph::parse(HILLS)));
}

#[test]
fn rewiring_an_output_leaves_the_paths_of_assets_alone() {
    let text = "assets.dem = { type = 'image', path = 'height.png' }\n[nodes]\nheight = 'x'\nread = 'texture(dem)'\n";
    let graph = outline(text);
    let height = pin(&graph, &CardId::Terrain, "height");
    let freed = text.replace("height =", "base_height =");
    assert_eq!(text_of(graph.disconnect(&node("height"), &CardId::Terrain, &height)), freed);
    assert_eq!(text_of(graph.connect(&node("read"), &CardId::Terrain, &height)), freed + "height = \"read\"\n");
}

#[test]
fn a_list_of_tables_can_be_replaced_and_a_deleted_call_hands_on_its_input() {
    let text = with_field(
        "nodes.a = 1\n[[surface.layers]]\nb = 2\n[[surface.layers]]\n",
        &CardId::Surface,
        "layers",
        Some("a"),
    );
    assert_eq!(text, "nodes.a = 1\n\n[surface]\nlayers = [\"a\"]\n");
    let chain = outline("[nodes]\na = 'x'\nb = 'abs(100 * a)'\nc = '1 / b'");
    assert_eq!(text_of(chain.delete(&[node("b")])), "[nodes]\na = 'x'\nc = '1 / (100 * a)'");
}

#[test]
fn a_param_that_is_disconnected_or_deleted_leaves_its_value() {
    let relief = CardId::Param("relief".into());
    let disconnected = outline(HILLS).disconnect(&relief, &node("height"), &PinTarget::Name("relief".into()));
    assert_eq!(text_of(disconnected), HILLS.replace("relief *", "60 *"));
    assert_eq!(
        text_of(outline(HILLS).delete(&[relief])),
        HILLS.replace("relief *", "60 *").replace("relief = 60  # in metres\n", "")
    );
}

#[test]
fn a_number_becomes_a_param_with_the_same_terrain() {
    let hills = outline(HILLS);
    let size = field(&hills, &node("bumps"), "size");
    let text = text_of(hills.make_param(&node("bumps"), size, 0..3, &size.spec));
    assert_eq!(text, HILLS.replace("= 256", "= bumps_size").replace("metres\n", "metres\nbumps_size = 256\n"));
}

#[test]
fn pasted_cards_take_free_names_and_stay_wired_to_each_other() {
    let hills = outline(HILLS);
    let copied = hills.copy(&[node("height"), node("bumps")]);
    assert_eq!(copied, "[nodes]\nbumps = \"fbm(p.xz, 'simplex', size = 256)\"\nheight = 'relief * bumps'\n");
    let pasted = "bumps_2 = \"fbm(p.xz, 'simplex', size = 256)\"\nheight_2 = 'relief * bumps_2'\n";
    assert_eq!(text_of(hills.paste(&copied)), format!("{HILLS}{pasted}"));
    assert_eq!(text_of(hills.paste("\u{feff}wave = 'sin(x)'\r\n")), format!("{HILLS}wave = 'sin(x)'\n"));
    let with_export = format!("{copied}[exports.w]\nweights = 'bumps, height'");
    assert_eq!(text_of(hills.paste(&with_export)), format!("{HILLS}{pasted}"));
    assert!(hills.paste("Dear Sir,").is_err() && hills.paste("").is_err());
}

#[test]
fn every_node_of_the_catalog_works_as_it_is_added() {
    let start = outline("assets.dem = { type = 'image', path = 'dem.r32' }\nnodes.height = 0");
    let loader = landform::Loader::new().file("dem.r32", bytemuck::cast_slice(&[0.0f32, 1.0, 1.0, 0.0]));
    for node_type in NodeType::all() {
        let text = text_of(start.add(&Recipe::Node(node_type), TerrainBox::default(), Feed::default()));
        loader.parse("added", &text).unwrap_or_else(|error| panic!("{}: {error}", node_type.name()));
    }
    for recipe in [Recipe::Formula, Recipe::Param, Recipe::Scatter] {
        loader.parse("added", &text_of(start.add(&recipe, TerrainBox::default(), Feed::default()))).unwrap();
    }
}

#[test]
fn the_keys_that_the_editor_offers_for_tables_are_ones_that_the_library_takes() {
    let text = "assets.c = { type = 'curve', points = [[0, 0], [1, 1]] }\n\
                assets.i = { type = 'image', path = 'i.r32' }\n\
                nodes.height = 0\nextent = { min = 0, max = 64 }\nscatter.trees.spacing = 5";
    let loader = landform::Loader::new().file("i.r32", [0; 16]);
    for card in &outline(text).cards {
        for field in card
            .fields
            .iter()
            .filter(|field| field.value.is_none() && matches!(field.slot, Slot::Value(_) | Slot::Word(_)))
        {
            let words =
                field.spec.words.iter().filter(|_| field.spec.name != "channel").map(|word| format!("'{word}'"));
            for value in words.chain([field.spec.start()]) {
                loader.parse("set", &with_field(text, &card.id, &field.spec.name, Some(&value))).unwrap();
            }
        }
    }
}

#[test]
fn cards_are_arranged_from_left_to_right_and_never_overlap() {
    for template in Template::all() {
        let (_, document) = GraphFile::create("unused.toml".as_ref(), template.text());
        let cards = &document.outline().unwrap().cards;
        let corners = |card: &Card| [document.layout().position(card), document.layout().position(card) + card.size()];
        for (index, card) in cards.iter().enumerate() {
            let [min, max] = corners(card);
            assert!(
                card.sources().all(|source| corners(&cards[source])[1].x < min.x),
                "{}: {}",
                template.name(),
                card.key
            );
            for [other_min, other_max] in cards[..index].iter().map(corners) {
                assert!(!(min.cmplt(other_max) & other_min.cmplt(max)).all(), "{}: {}", template.name(), card.key);
            }
        }
    }
}

#[test]
fn saving_touches_only_what_has_changed_and_a_backup_lasts_until_then() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hills.toml");
    let names = || {
        let mut names: Vec<_> = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        names
    };
    std::fs::write(&path, HILLS).unwrap();
    let (mut file, mut document) = GraphFile::open(&path).unwrap();
    file.back_up(&document).unwrap();
    file.save(&document).unwrap();
    assert_eq!(names(), ["hills.toml"]);

    document.change_layout(|layout| layout.set_position(&node("bumps"), Vec2::new(5.0, -900.0)));
    document.set_text(&HILLS.replace("60", "61"));
    file.back_up(&document).unwrap();
    assert!(file::read_backup(&path).unwrap().state == *document.state());
    assert_eq!(file::graphs_with_backups(folder.path()), std::slice::from_ref(&path));
    assert_eq!(std::fs::read_to_string(&path).unwrap(), HILLS);

    file.save(&document).unwrap();
    assert_eq!(names(), ["hills.layout.json", "hills.toml"]);
    assert!(GraphFile::open(&path).unwrap().1.state() == document.state());

    std::fs::write(folder.path().join("hills.layout.json"), "{ \"positions\": [").unwrap();
    assert_eq!(GraphFile::open(&path).unwrap().1.text(), document.text());
}

#[test]
#[cfg(unix)]
fn saving_keeps_a_link_and_permissions_and_a_failure_loses_nothing() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [target, link] = ["hills.toml", "link.toml"].map(|name| folder.path().join(name));
    std::fs::write(&target, HILLS).unwrap();
    std::fs::set_permissions(&target, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&target, &link).unwrap();

    let (mut file, mut document) = GraphFile::open(&link).unwrap();
    document.set_text("seed = 1");
    file.save(&document).unwrap();
    assert!(link.is_symlink());
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);

    std::fs::set_permissions(&target, PermissionsExt::from_mode(0o440)).unwrap();
    document.set_text("seed = 2");
    assert!(file.save(&document).unwrap_err().contains("read-only"));
    assert!(file.save_as(&folder.path().join("missing/hills.toml"), &mut document).is_err());
    assert_eq!(std::fs::read_to_string(&target).unwrap(), "seed = 1");
    assert_eq!(&**document.text(), "seed = 2");
    assert!(file.has_unsaved_changes(&document));
}

#[test]
fn a_graph_that_is_saved_in_another_folder_still_finds_its_assets() {
    let [old, new] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    std::fs::write(old.path().join("dem.r32"), bytemuck::cast_slice(&[1.0f32, 2.0, 3.0, 4.0])).unwrap();
    let text = "assets.dem = { type = 'image', path = 'dem.r32' }\nnodes.height = 'texture(dem)'";
    let (mut file, mut document) = GraphFile::create(&old.path().join("a.toml"), text);
    file.save(&document).unwrap();
    document.set_text(&format!("{text} # A step to undo."));
    file.save_as(&new.path().join("b.toml"), &mut document).unwrap();
    document.undo();
    file.save(&document).unwrap();
    assert_eq!(
        terrain(Graph::load(new.path().join("b.toml"))).unwrap(),
        terrain(Graph::load(old.path().join("a.toml"))).unwrap()
    );
}

#[test]
fn a_json_graph_gives_the_same_terrain_as_toml() {
    let json =
        r#"{ "seed": 9007199254740993, "nodes": { "n": { "type": "fbm", "size": 64.5 }, "density": "y - 9 * n" } }"#;
    assert_eq!(
        terrain(Graph::parse(&file::json_to_toml(json).unwrap())).unwrap(),
        terrain(Graph::parse(json)).unwrap()
    );
    assert!(file::json_to_toml("{ \"seed\": null }").is_err());
}

/// Makes one random edit, of any kind. Some are refused, and some break the graph.
fn random_edit(outline: &Outline, random: &mut fastrand::Rng) -> Edit {
    let [card, other, third] = [(); 3].map(|()| random.choice(&outline.cards).unwrap());
    let pin = random.choice(&card.pins).ok_or("no pin");
    let wired = pin.and_then(|pin| Ok((pin, &outline.cards[*random.choice(&pin.sources).ok_or("no wire")?])));
    let field = random.choice(card.formula.iter().chain(&card.fields).collect::<Vec<_>>()).ok_or("no field")?;
    let text = field.text();
    let literal = random
        .choice(literals(&outline.source, text))
        .filter(|literal| formula::number(&text[literal.span.clone()]).is_some());

    match random.u8(..10) {
        0 => {
            outline.add(&Recipe::Node(random.choice(NodeType::all()).unwrap()), TerrainBox::default(), Feed::default())
        }
        1 => outline.connect(&other.id, &card.id, &pin?.target),
        2 => wired.map_err(String::from).and_then(|(pin, from)| outline.disconnect(&from.id, &card.id, &pin.target)),
        3 => wired
            .map_err(String::from)
            .and_then(|(pin, from)| outline.insert(&other.id, &from.id, &card.id, &pin.target)),
        4 => outline.delete(&[card.id.clone(), other.id.clone()]),
        5 => outline.paste(&outline.copy(&[card.id.clone(), other.id.clone(), third.id.clone()])),
        6 => outline.rename(&card.id, &format!("née_{}", random.u8(..))),
        7 => literal
            .ok_or("no number".into())
            .and_then(|literal| outline.make_param(&card.id, field, literal.span, &literal.spec)),
        8 => Ok(outline
            .source
            .with_slot(&field.slot, field.value.is_none().then(|| field.spec.start()).as_deref())?
            .into()),
        _ => {
            let literal = literal.ok_or("no number")?;
            let number = if literal.spec.kind == ParameterKind::Count { 2.0 } else { f64::from(random.i8(..)) / 8.0 };
            let text = field.text_with(literal.span, &number_text(number));
            Ok(outline.source.with_slot(&field.slot, Some(&text))?.into())
        }
    }
}

/// A graph's text with a coarse extent, which erodes quickly.
fn coarse(text: &str) -> String {
    let source = Source::parse(text.into()).unwrap();
    let has_extent = source.get(&CardId::Extent.path()).is_some();
    if has_extent {
        source.with_value(&key_path(&["extent", "cell"]), "128").unwrap().text().into()
    } else {
        text.into()
    }
}

#[test]
fn random_edits_undo_to_the_same_bytes_and_reopen_as_the_same_terrain() {
    let mut edits_made = 0;
    for (seed, template) in (0..).zip(Template::all().iter().cycle().take(3 * Template::all().len())) {
        let mut random = fastrand::Rng::with_seed(seed);
        let is_from_windows = random.bool();
        let original = if is_from_windows {
            format!("\u{feff}{}", coarse(template.text()).replace('\n', "\r\n"))
        } else {
            coarse(template.text())
        };
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("graph.toml");
        std::fs::write(&path, &original).unwrap();
        let (mut file, mut document) = GraphFile::open(&path).unwrap();
        let first_state = document.state().clone();

        for _ in 0..40 {
            let outline = document.outline().unwrap().clone();
            match random_edit(&outline, &mut random) {
                Ok(change) => document.apply(&change),
                Err(reason) => {
                    assert!(!reason.contains("break the file"), "seed {seed}: {reason}\n{}", document.text())
                }
            }
            // Most edits that break the graph are taken back, so that there is still a terrain to compare.
            if Graph::parse(document.text()).is_err() && random.u8(..16) > 0 {
                document.abandon_step();
            }
            edits_made += usize::from(**document.text() != *outline.source.text());
            document.end_step();
        }
        let text = document.text().clone();
        assert_eq!(
            text.matches("\r\n").count(),
            if is_from_windows { text.matches('\n').count() } else { 0 },
            "seed {seed}"
        );
        let comment_lines = |text: &str| text.lines().filter(|line| line.starts_with('#')).count();
        assert_eq!(comment_lines(&text), comment_lines(&original), "seed {seed}");

        file.save(&document).unwrap();
        assert_eq!(GraphFile::open(&path).unwrap().1.text(), &text, "seed {seed}");
        assert_eq!(terrain(Graph::load(&path)), terrain(Graph::parse(&text)), "seed {seed}");

        while document.can_undo() {
            document.undo();
        }
        assert!(*document.state() == first_state, "seed {seed}");
        file.save(&document).unwrap();
        assert_eq!(std::fs::read_to_string(&path).unwrap(), original, "seed {seed}");
        while document.can_redo() {
            document.redo();
        }
        assert_eq!(document.text(), &text, "seed {seed}");
    }
    assert!(edits_made > 500, "only {edits_made} edits were made");
}

#[test]
fn renaming_every_card_of_a_template_leaves_its_terrain_as_it_was() {
    for template in Template::all() {
        let original = coarse(template.text());
        let mut text = original.clone();
        for card in outline(&original).cards.iter().filter(|card| card.id.has_own_name()) {
            text = text_of(outline(&text).rename(&card.id, &format!("the_{}", card.id.title())));
        }
        assert_eq!(
            terrain(Graph::parse(&text)).unwrap(),
            terrain(Graph::parse(&original)).unwrap(),
            "{}",
            template.name()
        );
    }
}

/// A template with a few short runs of its text replaced, as if by typing.
fn mutated_template(random: &mut fastrand::Rng) -> String {
    const SIGNS: [&str; 14] = ["(", ")", "[", "]", "{", "}", ",", "=", "'", "\"", ".", "-", "\\", "#"];
    const BLANKS: [&str; 7] = ["", " ", "\t", "\n", "\r\n", "\u{a0}", "\u{feff}"];
    const LETTERS: [&str; 6] = ["é", "×", "山", "𝑥", "\\u00e9", "\\U0001d465"];
    const PHRASES: [&str; 7] = ["1e", "[[a]]", "\"\"\"", "\\\n", " # é\n", "\"é\".", "{ a = 1 }"];

    let mut text = random.choice(Template::all()).unwrap().text().to_owned();
    for _ in 0..random.usize(1..=3) {
        // Half of the changes lie beside a sign, since much of a template is comments.
        let anywhere = text.floor_char_boundary(random.usize(..text.len()));
        let to_sign = text[anywhere..].find(['=', '(', '[', '{', '"']).filter(|_| random.bool());
        let start = anywhere + to_sign.map_or(0, |offset| offset + random.usize(..2));
        let end = text.floor_char_boundary(start + random.usize(..4));
        let pieces = random.choice([&SIGNS[..], &BLANKS, &LETTERS, &PHRASES]).unwrap();
        text.replace_range(start..end, random.choice(pieces).unwrap());
    }
    text
}

/// Opens a text, makes some random edits and undoes them. It returns whether the text had any cards to edit.
fn open_and_edit(text: &str, random: &mut fastrand::Rng) -> bool {
    let (file, mut document) = GraphFile::create("unused.toml".as_ref(), text);
    assert_eq!(&**document.text(), text);
    let Ok(opened) = document.outline() else { return false };
    assert_eq!(opened.source.without(&[]).unwrap().text(), text);

    for _ in 0..4 {
        if let Ok(change) = random_edit(document.outline().unwrap(), random) {
            document.apply(&change);
            document.end_step();
        }
    }
    while document.can_undo() {
        document.undo();
    }
    assert!(!file.has_unsaved_changes(&document));
    true
}

/// With `LANDFORM_FUZZ_SECONDS` set, it goes on to further seeds for that long.
#[test]
fn no_mutated_text_makes_the_reader_or_an_edit_panic() {
    const QUICK_SEEDS: u64 = 2000;
    let seconds: u64 = std::env::var("LANDFORM_FUZZ_SECONDS")
        .map_or(0, |seconds| seconds.parse().expect("LANDFORM_FUZZ_SECONDS is a whole number"));
    let start = Instant::now();

    let mut texts_edited = 0;
    for seed in (0..).take_while(|&seed| seed < QUICK_SEEDS || start.elapsed().as_secs() < seconds) {
        let mut random = fastrand::Rng::with_seed(seed);
        let text = mutated_template(&mut random);
        match std::panic::catch_unwind(|| open_and_edit(&text, &mut random.clone())) {
            Ok(had_cards) => texts_edited += usize::from(had_cards),
            Err(_) => panic!("seed {seed} fails with this text:\n{text}"),
        }
    }
    assert!(texts_edited > 200, "only {texts_edited} texts were TOML");
}
