//! The manual stays true: its node reference, its table of modules, its links, and its graphs and commands.

use crate::common::project_path;
use landform::NodeType;
use std::fs;
use std::path::{Path, PathBuf};

/// All the files in a folder and its subfolders. Given a file, it is just that file.
fn files_under(path: &Path) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.to_owned()];
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path).unwrap() {
        files.extend(files_under(&entry.unwrap().path()));
    }
    files
}

/// The READMEs, and the Markdown files in `docs`.
fn pages() -> Vec<PathBuf> {
    let mut pages = files_under(&project_path("docs"));
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.push(project_path("README.md"));
    let bindings = ["c", "godot", "python"].map(|binding| project_path(&format!("bindings/{binding}/README.md")));
    pages.extend(bindings);
    pages
}

#[test]
fn the_node_reference_is_the_catalog() {
    const MARKER: &str = "<!-- The rest comes from the catalog: run the tests with UPDATE_MANUAL=1. -->\n";
    let path = project_path("docs/nodes.md");
    let page = fs::read_to_string(&path).unwrap();

    let introduction = page.split_inclusive(MARKER).next().unwrap();
    let mut expected = introduction.to_owned();
    for family in NodeType::all().chunk_by(|a, b| a.family() == b.family()) {
        expected += &format!("\n## {}\n", family[0].family());
        for node in family {
            expected += &format!("\n### {}\n\n{node}\n", node.name());
        }
    }

    if std::env::var_os("UPDATE_MANUAL").is_some() {
        fs::write(&path, &expected).unwrap();
    } else {
        assert!(page == expected, "docs/nodes.md is stale; run the tests with UPDATE_MANUAL=1");
    }
}

/// The names in each row of the table of modules, from the top. They stand in backticks in the first column.
fn module_rows(architecture_page: &str) -> Vec<Vec<&str>> {
    let table = architecture_page.lines().skip_while(|line| !line.starts_with("| in `src/`"));
    let mut rows = Vec::new();
    // The first two lines are the heading and its rule.
    for line in table.skip(2) {
        let Some(first_cell) = line.split('|').nth(1) else { break };
        rows.push(first_cell.split('`').skip(1).step_by(2).collect());
    }
    rows
}

/// The word after each `crate::` in some source code.
fn imported_modules(source: &str) -> impl Iterator<Item = &str> {
    let paths = source.split("crate::").skip(1);
    paths.filter_map(|path| path.split(|character: char| !character.is_alphanumeric()).next())
}

#[test]
fn each_folder_imports_only_from_rows_above_it() {
    let page = fs::read_to_string(project_path("docs/architecture.md")).unwrap();
    let rows = module_rows(&page);
    let row_of = |module: &str| rows.iter().position(|row| row.contains(&module));

    for entry in fs::read_dir(project_path("src")).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        if ["lib", "tests", "bin"].contains(&module) {
            continue;
        }
        for file in files_under(&path) {
            let own_row = row_of(module).unwrap_or_else(|| panic!("{module} has no row"));
            let source = fs::read_to_string(&file).unwrap();
            for import in imported_modules(&source) {
                let is_allowed = import == module || row_of(import).is_none_or(|row| row < own_row);
                assert!(is_allowed, "{} imports {import}", file.display());
            }
        }
    }
}

/// A page without its fenced code blocks, in which a comment could pass for a heading.
fn read_prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// The target of each link and image, as in `[text](target)`.
fn link_targets(prose: &str) -> Vec<&str> {
    let mut targets = Vec::new();
    for outside_code in prose.split('`').step_by(2) {
        for after_text in outside_code.split("](").skip(1) {
            let (target, _) = after_text.split_once(')').expect("a link ends with a bracket");
            targets.push(target);
        }
    }
    targets
}

/// The fragment that leads to each heading, by GitHub's rule: lower case, hyphens for spaces, and no other punctuation.
fn heading_fragments(prose: &str) -> Vec<String> {
    let mut fragments = Vec::new();
    for heading in prose.lines().filter(|line| line.starts_with('#')) {
        let mut fragment = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        fragment.retain(|character| character.is_alphanumeric() || matches!(character, '-' | '_'));
        fragments.push(fragment);
    }
    fragments
}

/// Whether a relative link leads to a file and, if it has a fragment, to one of that file's headings.
fn link_resolves(page: &Path, target: &str) -> bool {
    let (relative_path, fragment) = target.split_once('#').unwrap_or((target, ""));
    let file = if relative_path.is_empty() { page.to_owned() } else { page.parent().unwrap().join(relative_path) };
    if !file.exists() {
        return false;
    }
    fragment.is_empty() || heading_fragments(&read_prose(&file)).iter().any(|heading| heading == fragment)
}

#[test]
fn each_relative_link_leads_to_a_file_and_a_heading() {
    let mut links_checked = 0;
    let mut broken = Vec::new();
    for page in pages() {
        for target in link_targets(&read_prose(&page)) {
            if target.contains("://") {
                continue;
            }
            links_checked += 1;
            if !link_resolves(&page, target) {
                broken.push(format!("{}: {target}", page.display()));
            }
        }
    }
    assert!(links_checked >= 50, "only {links_checked} links were found");
    assert!(broken.is_empty(), "these links are broken:\n{}", broken.join("\n"));
}

/// Each `toml` block that starts with `# NAME.toml` is saved and checked, and each `console` block is run.
#[test]
#[cfg(unix)]
fn the_manual_s_graphs_and_commands_work() {
    use crate::scratch::{EXIT_SUCCESS, ScratchDir, assert_exits};

    let mut scripts_run = 0;
    for page in pages() {
        // A page's blocks share a folder, so that each can use the files of those before it.
        let dir = ScratchDir::new();
        let text = fs::read_to_string(&page).unwrap();
        for block in text.split("```").skip(1).step_by(2) {
            let Some((language, code)) = block.split_once('\n') else { continue };
            let first_line = code.lines().next().unwrap_or_default();
            if language == "console" {
                assert_exits(EXIT_SUCCESS, &mut dir.shell(&code.replace("examples/graphs/", "")));
                scripts_run += 1;
            } else if language == "toml"
                && let Some(file_name) = first_line.strip_prefix("# ")
                && file_name.ends_with(".toml")
            {
                dir.write(file_name, code);
                dir.run(&format!("check {file_name}"));
            }
        }
    }
    assert!(scripts_run >= 14, "only {scripts_run} console blocks were found");
}
