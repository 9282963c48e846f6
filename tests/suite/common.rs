//! What the tests share.

use landform::glam::DVec3;
use landform::{Backend, Chunk, Generator, Graph, GraphBuilder, Options, Region};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

pub const FAST: [Backend; 2] = [Backend::Cpu, Backend::Gpu];
pub const ALL: [Backend; 3] = [Backend::Cpu, Backend::Gpu, Backend::Reference];
pub const EXAMPLES: [&str; 9] =
    ["alpine", "canyons", "caves", "floating_rocks", "hills", "island", "overhangs", "roads", "shapes"];

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn example(name: &str) -> Graph {
    Graph::load(in_project(&format!("examples/graphs/{name}.toml"))).unwrap()
}

pub fn density(expression: &str) -> Graph {
    Graph::builder().node("density", expression).build().unwrap()
}

pub fn on(backend: Backend, graph: &Graph) -> Generator {
    Generator::new(graph, Options::default().backend(backend)).unwrap()
}

pub fn chunks(generator: &Generator, region: Region) -> Vec<Chunk> {
    generator.chunks(region).map(Result::unwrap).collect()
}

/// The assets that the catalog's examples name.
pub fn with_assets() -> GraphBuilder {
    Graph::builder()
        .curve("profile", &[[0.0, 0.0], [1.0, 1.0], [2.0, 4.0]])
        .image("dem", &[0.0, 10.0, 20.0, 40.0], 2, [0.0, 0.0], 16.0)
        .image("mask", &[1.0, 0.0, 0.0, 0.0], 2, [0.0, 0.0], 3.0)
        .lines("roads", &[&[[0.0, 0.0], [0.0, 100.0]]], 2.0)
}

/// The expressions' components at each point.
pub fn evaluate(backend: Backend, builder: GraphBuilder, expressions: &[&str], points: &[DVec3]) -> Vec<Vec<f64>> {
    let graph = expressions
        .iter()
        .enumerate()
        .fold(builder, |all, (nth, text)| all.node(&format!("n{nth}"), text))
        .build()
        .unwrap();
    let values = on(backend, &graph).sample(&graph.nodes().collect::<Vec<_>>(), points).unwrap();
    values.chunks(values.len() / points.len()).map(<[f64]>::to_vec).collect()
}

pub fn random_points(count: usize, middle: DVec3, reach: f64) -> Vec<DVec3> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count).map(|_| middle + DVec3::from([0; 3].map(|_| (2.0 * random.f64() - 1.0) * reach))).collect()
}

#[track_caller]
pub fn assert_near(got: f64, wanted: f64, tolerance: f64, what: impl std::fmt::Debug) {
    assert!((got - wanted).abs() <= tolerance * wanted.abs().max(1.0), "{what:?} gives {got}, not {wanted}");
}

/// Fails the test in place of hanging.
#[track_caller]
pub fn until<T>(mut done: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(result) = done() {
            return result;
        }
        assert!(started.elapsed() < Duration::from_secs(200));
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// The mean, between two pictures' bytes.
pub fn difference(a: &[u8], b: &[u8]) -> f64 {
    a.iter().zip(b).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
}

pub fn on_cpu() -> Options {
    Options::default().backend(Backend::Cpu)
}

/// A scratch folder that holds the example graphs, and in which the binary runs.
pub struct Desk(tempfile::TempDir);

pub struct Printed {
    pub out: String,
    pub err: String,
}

impl Desk {
    pub fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        EXAMPLES.iter().for_each(|name| desk.write(&format!("{name}.toml"), example(name).source()));
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    pub fn floats(&self, name: &str) -> Vec<f32> {
        bytemuck::pod_collect_to_vec(&self.read(name))
    }

    /// Each file's name and bytes.
    pub fn files(&self, folder: &str) -> std::collections::BTreeMap<String, Vec<u8>> {
        let entries = std::fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap);
        entries.map(|entry| (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).unwrap())).collect()
    }

    /// The line's words are split at spaces, and may stand in single quotes.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_landform"));
        command.args(line.split_whitespace().map(|word| word.trim_matches('\''))).current_dir(self.0.path());
        command
    }

    /// Runs a shell script, in which `landform` is the binary.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Command {
        let folder = Path::new(env!("CARGO_BIN_EXE_landform")).parent().unwrap().display();
        let mut command = Command::new("bash");
        command
            .args(["-ec", script])
            .env("PATH", format!("{folder}:{}", std::env::var("PATH").unwrap()))
            .current_dir(self.0.path());
        command
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> Printed {
        exits(0, &mut self.command(line))
    }

    #[track_caller]
    pub fn refuses(&self, line: &str, words: &[&str]) {
        let message = exits(2, &mut self.command(line)).err;
        assert!(words.iter().all(|word| message.contains(word)), "`{line}` does not name {words:?}: {message}");
    }
}

#[track_caller]
pub fn exits(code: i32, command: &mut Command) -> Printed {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert_eq!(output.status.code(), Some(code), "{command:?}\n{out}{err}");
    Printed { out, err }
}
