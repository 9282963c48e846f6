//! The manual stays true.

use crate::common::*;
use landform::NodeType;
use std::fs;
use std::path::{Path, PathBuf};

fn files_in(path: &Path) -> Vec<PathBuf> {
    fs::read_dir(path)
        .map_or(vec![path.into()], |entries| entries.flat_map(|entry| files_in(&entry.unwrap().path())).collect())
}

#[test]
fn the_node_reference_is_the_catalog() {
    let (path, marker) = (
        in_project("docs/nodes.md"),
        "<!-- The rest comes from the catalog: run the tests with UPDATE_MANUAL=1. -->\n",
    );
    let written = fs::read_to_string(&path).unwrap();
    let mut current = written.split_inclusive(marker).next().unwrap().to_owned();
    for family in NodeType::all().chunk_by(|a, b| a.family() == b.family()) {
        current += &format!("\n## {}\n", family[0].family());
        current.extend(family.iter().map(|node| format!("\n### {}\n\n{node}\n", node.name())));
    }
    if std::env::var_os("UPDATE_MANUAL").is_some() {
        return fs::write(&path, &current).unwrap();
    }
    assert!(written == current, "docs/nodes.md is stale; run the tests with UPDATE_MANUAL=1");
}

#[test]
fn each_folder_imports_only_from_rows_above_it() {
    let page = fs::read_to_string(in_project("docs/architecture.md")).unwrap();
    let cells = page
        .lines()
        .skip_while(|line| !line.starts_with("| in `src/`"))
        .skip(2)
        .map_while(|line| line.split('|').nth(1));
    let rows: Vec<Vec<&str>> = cells.map(|cell| cell.split('`').skip(1).step_by(2).collect()).collect();
    let row_of = |module: &str| rows.iter().position(|row| row.contains(&module));
    for entry in fs::read_dir(in_project("src")).unwrap().map(|entry| entry.unwrap().path()) {
        let module = entry.file_stem().unwrap().to_str().unwrap();
        for file in files_in(&entry).into_iter().filter(|_| !["lib", "tests", "bin"].contains(&module)) {
            let (text, own) =
                (fs::read_to_string(&file).unwrap(), row_of(module).unwrap_or_else(|| panic!("{module} has no row")));
            for import in
                text.split("crate::").skip(1).filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric()).next())
            {
                assert!(
                    import == module || row_of(import).is_none_or(|row| row < own),
                    "{} imports {import}",
                    file.display()
                );
            }
        }
    }
}

/// A `toml` block that starts with a file's name is saved, and each `console` block is run.
#[test]
#[cfg(unix)]
fn the_manual_s_graphs_and_commands_work() {
    let mut commands = 0;
    for page in files_in(&in_project("docs"))
        .into_iter()
        .chain([in_project("README.md")])
        .filter(|path| path.extension().is_some_and(|end| end == "md"))
    {
        let (desk, text) = (Desk::new(), fs::read_to_string(&page).unwrap());
        for (language, block) in text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
            match (
                language,
                block.lines().next().and_then(|line| line.strip_prefix("# ")).filter(|name| name.ends_with(".toml")),
            ) {
                ("toml", Some(name)) => {
                    desk.write(name, block);
                    desk.run(&format!("check {name}"));
                }
                ("console", _) => {
                    exits(0, &mut desk.shell(&block.replace("examples/graphs/", "")));
                    commands += 1;
                }
                _ => {}
            }
        }
    }
    assert!(commands >= 14);
}
