//! Streams, levels of detail, and the application's own device.

#[path = "../../examples/flight/camera.rs"]
mod camera;

use crate::common::*;
use camera::Camera;
use landform::glam::{DVec3, IVec3};
use landform::{Backend, Budget, ChunkKey, Error, Generator, Graph, LodPlanner, Options, Region, Scene, Stream, wgpu};

fn moon() -> Graph {
    Graph::load(in_project("examples/flight/moon.toml")).unwrap()
}

fn world() -> Region {
    Region::new([-256.0; 3], [256.0; 3]).chunk_cells(16)
}

fn on_device(backend: Backend, camera: &Camera) -> landform::Result<Generator> {
    Generator::new(&moon(), Options::default().backend(backend).device(&camera.device, &camera.queue))
}

fn drain<M>(stream: &mut Stream<M>) -> Vec<(ChunkKey, Option<M>)> {
    let mut given = Vec::new();
    until(|| {
        given.extend(stream.poll().unwrap());
        (stream.pending() == 0).then_some(())
    });
    given
}

fn all_keys() -> Vec<ChunkKey> {
    LodPlanner::new(world(), 4, f64::INFINITY).unwrap().update(DVec3::Y * 200.0).unwrap().add
}

#[test]
fn a_stream_gives_each_wanted_chunk_once_and_the_nearest_first() {
    for backend in FAST {
        let (generator, keys) = (on(backend, &moon()), all_keys());
        let mut stream = generator.stream(world(), Budget::default().bytes(1).chunks_per_poll(7)).unwrap();
        stream.set_viewer(DVec3::Y * 200.0);
        stream.request(keys.iter().rev().chain(&keys).copied()).unwrap();
        assert_eq!(until(|| Some(stream.poll().unwrap().len()).filter(|&given| given > 0)), 7);
        stream.cancel(keys[9..100].iter().copied());
        let (given, meshes): (Vec<_>, Vec<_>) = drain(&mut stream).into_iter().unzip();
        let wanted = [&keys[7..9], &keys[100..]].concat();
        assert_eq!(given, wanted);
        let direct: Vec<_> = generator.chunks_for(world(), &wanted).map(Result::unwrap).collect();
        assert!(
            direct.len() == meshes.iter().flatten().count()
                && meshes.iter().flatten().all(|chunk| direct.contains(chunk))
        );
    }
}

#[test]
fn no_background_shows_through_the_ground_during_a_flight() {
    let camera = Camera::open(None).unwrap();
    for backend in FAST {
        let generator = on_device(backend, &camera).unwrap();
        let stream = generator.stream_on_device(world(), Budget::default().chunks_per_poll(150)).unwrap();
        let mut scene = Scene::new(LodPlanner::new(world(), 4, f64::INFINITY).unwrap(), stream).unwrap();
        until(|| scene.update(DVec3::Y * 250.0).map(|()| (scene.pending() == 0).then_some(())).unwrap());
        // From here on the moon fills the frame. Frames are also drawn while a change is under way.
        let (mut frames, mut frames_in_mid_change) = (Vec::new(), 0);
        for step in 0..10 {
            let eye = DVec3::new(3.3, 250.0 - 33.0 * f64::from(step), -2.1);
            let frame = until(|| {
                scene.update(eye).unwrap();
                frames_in_mid_change += usize::from(scene.pending() > 0);
                let frame = camera.look_down(eye, scene.meshes()).unwrap();
                assert_eq!(frame.iter().filter(|pixel| pixel[3] == 0).count(), 0, "{backend} at {eye}");
                (scene.pending() == 0).then_some(frame)
            });
            frames.push(frame);
        }
        assert!(frames_in_mid_change > 5 && frames[0] != frames[9]);
        let mesh_bytes: u64 = scene.meshes().map(|chunk| 20 * u64::from(chunk.triangles)).sum();
        assert!(generator.stats().bytes_read < mesh_bytes / 20, "only counts are read back");
    }
}

#[test]
fn a_full_pool_is_an_error_and_its_chunks_come_later() {
    let camera = Camera::open(None).unwrap();
    for backend in FAST {
        let mut stream =
            on_device(backend, &camera).unwrap().stream_on_device(world(), Budget::default().bytes(1 << 20)).unwrap();
        stream.request(all_keys()).unwrap();
        let (mut held, mut given, mut times_full) = (Vec::new(), 0, 0);
        until(|| {
            match stream.poll() {
                Ok(chunks) => held.extend(chunks),
                Err(Error::PoolFull) => (given, times_full) = (given + held.drain(..).count(), times_full + 1),
                Err(error) => panic!("{error}"),
            }
            (stream.pending() == 0).then_some(())
        });
        assert!(times_full > 0 && given + held.len() == all_keys().len());
    }
}

#[test]
fn a_scene_whose_pool_cannot_hold_two_views_still_reaches_the_second() {
    let (camera, planner) = (Camera::open(None).unwrap(), LodPlanner::new(world(), 4, f64::INFINITY).unwrap());
    let (generator, eyes) = (on_device(Backend::Cpu, &camera).unwrap(), [DVec3::X * 200.0, DVec3::X * -200.0]);
    let vertices = |eye| {
        let keys = planner.clone().update(eye).unwrap().add;
        generator.chunks_for(world(), &keys).map(|chunk| chunk.unwrap().mesh.vertices.len()).sum::<usize>()
    };
    let budget = Budget::default().bytes(50 * vertices(eyes[0]).max(vertices(eyes[1])));
    let (mut scene, mut times_full) =
        (Scene::new(planner, generator.stream_on_device(world(), budget).unwrap()).unwrap(), 0);
    for eye in eyes {
        until(|| {
            times_full += usize::from(scene.update(eye).is_err());
            (scene.pending() == 0).then_some(())
        });
    }
    assert!(times_full > 0 && scene.meshes().any(|chunk| chunk.key.level == 0 && chunk.origin.x < -150.0));
}

#[test]
fn a_device_lost_in_mid_stream_is_an_error_or_a_fallback() {
    for is_automatic in [false, true] {
        let camera = Camera::open(None).unwrap();
        let options =
            if is_automatic { Options::default().adapter("0") } else { Options::default().backend(Backend::Gpu) };
        let generator = Generator::new(&moon(), options.device(&camera.device, &camera.queue)).unwrap();
        let mut stream = generator.stream(world(), Budget::default().bytes(1)).unwrap();
        stream.request((0..4096).map(|nth| ChunkKey::new(0, IVec3::new(nth % 16, nth / 256, nth / 16 % 16)))).unwrap();
        until(|| stream.poll().unwrap().pop());
        camera.device.destroy();
        if is_automatic {
            assert!(drain(&mut stream).len() > 3000);
            assert_eq!((generator.backend(), generator.take_warnings().len()), (Backend::Cpu, 1));
        } else {
            assert!(matches!(until(|| stream.poll().err()), Error::Device(_)));
            assert!(matches!(stream.poll(), Err(Error::Stopped(_))));
        }
    }
}

#[test]
fn a_device_with_low_limits_still_draws_what_the_cpu_makes() {
    let camera = Camera::open(Some(wgpu::Limits::downlevel_defaults())).unwrap();
    assert!(matches!(on_device(Backend::Gpu, &camera), Err(Error::Unsupported(_))));
    let mut stream = on_device(Backend::Auto, &camera).unwrap().stream_on_device(world(), Budget::default()).unwrap();
    stream.request(all_keys()).unwrap();
    let chunks: Vec<_> = drain(&mut stream).into_iter().filter_map(|(_, chunk)| chunk).collect();
    assert!(camera.look_down(DVec3::Y * 250.0, chunks.iter()).unwrap().iter().all(|pixel| pixel[3] == 255));
}

#[test]
fn a_viewer_on_a_line_changes_nothing() {
    let mut planner = LodPlanner::new(Region::new([-1e5, -64.0, -1e5], [1e5, 64.0, 1e5]), 4, 1024.0).unwrap();
    let changes: Vec<usize> =
        (0..6).map(|step| planner.update(DVec3::X * [-3.0, 3.0][step % 2]).unwrap().add.len()).collect();
    assert!(changes[1] > 0 && changes[2..] == [0; 4]);
    assert!(planner.update(DVec3::NAN).is_err() && LodPlanner::new(world(), 0, 1.0).is_err());
}

#[test]
fn a_ray_finds_a_thin_wall_that_the_density_hides() {
    let graph =
        Graph::parse("[nodes]\ndensity = 'min(999 * (abs(x - 700.3) - 0.002), y + 50)'\nmaterial = 'if(x > 9, 7, 1)'")
            .unwrap();
    let generator = on(Backend::Cpu, &graph);
    let hit = generator.raycast(DVec3::ZERO, DVec3::new(3.0, 0.0, 4.0), 1e5).unwrap().unwrap();
    assert!((hit.distance - 700.298 / 0.6).abs() < 2e-3 && hit.material == 7 && hit.normal.x < -0.99, "{hit:?}");
    assert_eq!(generator.raycast(DVec3::ZERO, DVec3::X, 700.0).unwrap(), None);
    assert_eq!(generator.raycast(DVec3::Y * -60.0, DVec3::X, 9.0).unwrap().unwrap().distance, 0.0);
    assert!(generator.raycast(DVec3::ZERO, DVec3::ZERO, 9.0).is_err());
}

#[test]
fn volumes_and_gradients_need_no_mesh() {
    for generator in ALL.map(|backend| on(backend, &density("x + 10 * z + 100 * y"))) {
        let volume = generator.volume(Region::new([-0.5, 0.0, 1.0], [0.5, 1.0, 1.6]).voxel(0.5)).unwrap();
        assert_eq!(
            (volume.first, volume.values),
            (IVec3::new(-1, 0, 2), vec![9.5, 10.0, 14.5, 15.0, 59.5, 60.0, 64.5, 65.0])
        );
        assert_eq!(generator.gradients("density", &[DVec3::ONE], 0.5).unwrap(), [DVec3::new(1.0, 100.0, 10.0)]);
    }
}
