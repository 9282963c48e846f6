//! Meshes a world, changes a param, and meshes it again with the same shaders.

use landform::{Generator, Graph, Options, Region};

fn main() -> landform::Result<()> {
    let graph = Graph::parse(include_str!("graphs/alpine.toml"))?;
    let mut terrain = Generator::new(&graph, Options::default())?;
    for peak in [110.0, 200.0] {
        terrain.set_param("peak", peak)?;
        let mut triangles = 0;
        for chunk in terrain.chunks(Region::new([-256.0, -64.0, -256.0], [256.0, 256.0, 256.0])) {
            // An engine would upload `mesh.vertices` and `mesh.indices`, and place them by `origin` and `voxel`.
            triangles += chunk?.mesh.triangle_count();
        }
        println!("peaks of {peak} m: {triangles} triangles on the {}", terrain.backend());
    }
    Ok(())
}
