//! Flies over and through a moon, drawing streamed levels of detail straight from the device's buffers, off screen.
//! The frames go to `target/flight/`.

mod camera;

use camera::{Camera, SIDE};
use landform::glam::DVec3;
use landform::{Backend, Budget, Generator, Graph, LodPlanner, Options, Region, Scene};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let camera = Camera::open()?;
    let options = Options::default().backend(Backend::Gpu).device(&camera.device, &camera.queue);
    let terrain = Generator::new(&Graph::parse(include_str!("moon.toml"))?, options)?;
    let world = Region::new([-256.0; 3], [256.0; 3]).chunk_cells(16);
    let mut scene =
        Scene::new(LodPlanner::new(world, 4, f64::INFINITY)?, terrain.stream_on_device(world, Budget::default())?)?;

    std::fs::create_dir_all("target/flight")?;
    for frame in 0..24 {
        let eye = DVec3::new(f64::from(frame).sin() * 4.0, 420.0 - 20.0 * f64::from(frame), 0.0);
        // A game calls this once a frame, and draws whatever is there. A film can wait for the detail.
        scene.update(eye)?;
        while scene.pending() > 0 {
            std::thread::sleep(std::time::Duration::from_millis(1));
            scene.update(eye)?;
        }
        let pixels = camera.look_down(eye, scene.meshes())?;
        image::save_buffer(
            format!("target/flight/{frame:02}.png"),
            pixels.as_flattened(),
            SIDE,
            SIDE,
            image::ColorType::Rgba8,
        )?;
        println!("frame {frame}: {} meshes", scene.meshes().len());
    }
    Ok(())
}
