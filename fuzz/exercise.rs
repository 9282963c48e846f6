//! What every target asks of whatever it has parsed.

use landform::{Backend, Generator, Graph, Loader, Options, Result, glam::DVec3};

/// A graph with a larger extent is only parsed, since eroding it would take all the time.
const MAX_EXTENT_SAMPLES: u32 = 32 * 32;

/// An error must be bad input that can be printed, and a graph must give finite values.
pub fn exercise(parsed: Result<Graph>) {
    if let Err(error) = parsed.and_then(|graph| sample(&graph)) {
        assert!(error.is_bad_input() && !error.to_string().is_empty(), "{error}");
    }
}

/// Exercises a graph that reads some files, each given as its name and its bytes.
pub fn exercise_files(graph: &str, files: &[(&str, &[u8])]) {
    let mut loader = Loader::new();
    for &(name, bytes) in files {
        loader = loader.file(name, bytes);
    }
    exercise(loader.parse("graph", graph));
}

/// Exercises some files as elevation. The first is the image, and the others are its sidecars.
pub fn exercise_elevation(files: &[(&str, &[u8])]) {
    let (name, _) = files[0];
    let asset = format!("{{ type = 'elevation', path = {name:?}, extent = [[-300, -300], [300, 300]] }}");
    exercise_files(&format!("nodes.height = 'texture(dem)'\nassets.dem = {asset}"), files);
}

fn sample(graph: &Graph) -> Result<()> {
    if graph.extent().is_some_and(|extent| extent.size[0] * extent.size[1] > MAX_EXTENT_SAMPLES) {
        return Ok(());
    }
    let nodes: Vec<&str> = graph.nodes().take(8).collect();
    for backend in [Backend::Reference, Backend::Cpu] {
        let generator = Generator::new(graph, Options::default().backend(backend))?;
        let values = generator.sample(&nodes, &[DVec3::ZERO, DVec3::new(1e7, -0.5, 3.0)])?;
        assert!(values.iter().all(|value| value.is_finite()), "{backend} gives {values:?}");
    }
    Ok(())
}
