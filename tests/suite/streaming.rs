//! What a running game uses: streams, levels of detail, the application's own device, and queries that need no mesh.

use crate::camera::Camera;
use crate::common::{
    ALL_BACKENDS, FAST_BACKENDS, benchmark_graph, density_graph, generator_on, project_path, wait_for, wait_until,
};
use landform::glam::{DVec3, IVec3};
use landform::{
    Backend, Budget, ChunkKey, DrawList, Error, Generator, Graph, LodPlanner, Options, Region, Scene, Stream, wgpu,
};
use std::ops::ControlFlow;
use std::sync::Arc;

/// The index of alpha in a pixel of the camera's frames. It is 0 where the background shows, and 255 on the ground.
const ALPHA: usize = 3;

fn moon() -> Graph {
    Graph::load(project_path("examples/flight/moon.toml")).unwrap()
}

fn moon_region() -> Region {
    Region::new([-256.0; 3], [256.0; 3]).chunk_cells(16)
}

fn moon_planner() -> LodPlanner {
    LodPlanner::new(moon_region(), 4, f64::INFINITY).unwrap()
}

/// The chunks that cover the whole moon for a viewer above it, nearest first.
fn keys_from_above() -> Vec<ChunkKey> {
    moon_planner().update(DVec3::Y * 200.0).unwrap().add
}

/// A generator of the moon that shares the camera's device.
fn moon_on_device(backend: Backend, camera: &Camera) -> landform::Result<Generator> {
    Generator::new(&moon(), Options::default().backend(backend).device(&camera.device, &camera.queue))
}

/// Polls a stream until nothing is pending, and gives all that arrived.
fn drain<M>(stream: &mut Stream<M>) -> Vec<(ChunkKey, Option<M>)> {
    let mut arrivals = Vec::new();
    wait_until(|| {
        arrivals.extend(stream.poll().unwrap());
        stream.pending() == 0
    });
    arrivals
}

#[test]
fn a_stream_gives_each_wanted_chunk_once_and_the_nearest_first() {
    let keys = keys_from_above();
    for backend in FAST_BACKENDS {
        let generator = generator_on(backend, &moon());
        let mut stream = generator.stream(moon_region(), Budget::default().bytes(1).chunks_per_poll(7)).unwrap();
        stream.set_viewer(DVec3::Y * 200.0);
        // Each key is requested twice, and the farthest comes first.
        stream.request(keys.iter().rev().chain(&keys).copied()).unwrap();

        let mut first_poll = Vec::new();
        wait_until(|| {
            first_poll = stream.poll().unwrap();
            !first_poll.is_empty()
        });
        assert_eq!(first_poll.len(), 7, "{backend}");

        stream.cancel(keys[9..100].iter().copied());
        let (arrived_keys, meshes): (Vec<_>, Vec<_>) = drain(&mut stream).into_iter().unzip();
        let expected_keys = [&keys[7..9], &keys[100..]].concat();
        assert_eq!(arrived_keys, expected_keys, "{backend}");

        let streamed: Vec<_> = meshes.into_iter().flatten().collect();
        let direct: Vec<_> = generator.chunks_for(moon_region(), &expected_keys).map(Result::unwrap).collect();
        assert_eq!(streamed.len(), direct.len(), "{backend}");
        for chunk in &streamed {
            assert!(direct.contains(chunk), "{backend} streams another mesh for {:?}", chunk.key);
        }
    }
}

#[test]
fn chunks_that_are_cancelled_and_requested_at_random_arrive_once_for_each_request() {
    let keys = keys_from_above();
    let mut stream = generator_on(Backend::Cpu, &moon()).stream(moon_region(), Budget::default()).unwrap();
    let mut rng = fastrand::Rng::with_seed(4);
    let mut wanted = std::collections::HashSet::new();
    for _ in 0..400 {
        let some = rng.choose_multiple(keys.iter().copied(), 40);
        if rng.bool() {
            wanted.extend(some.iter().copied());
            stream.request(some).unwrap();
        } else {
            wanted.retain(|key| !some.contains(key));
            stream.cancel(some);
        }
        std::thread::sleep(std::time::Duration::from_micros(rng.u64(..500)));
        for (key, _) in stream.poll().unwrap() {
            assert!(wanted.remove(&key), "{key:?} was not wanted");
        }
        assert_eq!(stream.pending(), wanted.len());
    }
    assert_eq!(drain(&mut stream).len(), wanted.len());
}

#[test]
fn no_background_shows_through_the_ground_during_a_flight() {
    /// About how many bytes of vertices and indices a mesh has for each triangle.
    const BYTES_PER_TRIANGLE: u64 = 20;
    let camera = Camera::open().unwrap();
    for backend in FAST_BACKENDS {
        let generator = moon_on_device(backend, &camera).unwrap();
        let stream = generator.stream_on_device(moon_region(), Budget::default().chunks_per_poll(150)).unwrap();
        let mut scene = Scene::new(moon_planner(), stream).unwrap();
        wait_until(|| {
            scene.update(DVec3::Y * 250.0).unwrap();
            scene.pending() == 0
        });

        // From here on the moon fills the frame. Frames are also drawn while a change is under way.
        let mut finished_frames = Vec::new();
        let mut frames_in_mid_change = 0;
        for step in 0..10 {
            let eye = DVec3::new(3.3, 250.0 - 33.0 * f64::from(step), -2.1);
            wait_until(|| {
                scene.update(eye).unwrap();
                let is_finished = scene.pending() == 0;
                let frame = camera.look_down(eye, scene.meshes()).unwrap();
                let background_pixels = frame.iter().filter(|pixel| pixel[ALPHA] == 0).count();
                assert_eq!(background_pixels, 0, "{backend} at {eye}");
                if is_finished {
                    finished_frames.push(frame);
                } else {
                    frames_in_mid_change += 1;
                }
                is_finished
            });
        }
        assert!(frames_in_mid_change > 5, "{backend} drew only {frames_in_mid_change} frames in mid-change");
        assert!(finished_frames[0] != finished_frames[9], "{backend} shows no movement");

        let mesh_bytes: u64 = scene.meshes().map(|chunk| BYTES_PER_TRIANGLE * u64::from(chunk.triangles)).sum();
        assert!(generator.stats().bytes_read < mesh_bytes / 20, "{backend} reads back more than counts");
    }
}

#[test]
fn the_headline_world_reaches_the_pool_with_little_work_for_the_host() {
    let camera = Camera::open().unwrap();
    let options = Options::default().backend(Backend::Gpu).device(&camera.device, &camera.queue);
    let generator = Generator::new(&benchmark_graph("overhangs"), options).unwrap();
    let region = Region::new([-256.0, -128.0, -256.0], [256.0, 128.0, 256.0]);
    let mut stream = generator.stream_on_device(region, Budget::default()).unwrap();
    let key = |index: i32| ChunkKey::new(0, IVec3::new(index % 16 - 8, index / 256 - 4, index / 16 % 16 - 8));
    let mut count_triangles = || -> u32 {
        stream.request((0..2048).map(key)).unwrap();
        drain(&mut stream).into_iter().filter_map(|(_, chunk)| Some(chunk?.triangles)).sum()
    };

    count_triangles();
    let before = generator.stats();
    assert!(count_triangles() > 1_000_000);
    let after = generator.stats();
    assert!(after.copies - before.copies <= 12, "{before:?}, then {after:?}");
    assert_eq!(after.idle_waits - before.idle_waits, 0);
    assert!((1..=18_000_000).contains(&after.block_bytes), "{after:?}");
}

#[test]
fn every_way_of_filling_and_drawing_a_pool_gives_the_same_frame() {
    let multi_draw = wgpu::Features::INDIRECT_FIRST_INSTANCE;
    // With so small a binding, the pool's vertices are written through several windows.
    let small_bindings = wgpu::Limits { max_storage_buffer_binding_size: 1 << 20, ..Default::default() };
    let mut frames = Vec::new();
    for (backend, features, limits) in [
        (Backend::Cpu, wgpu::Features::empty(), wgpu::Limits::default()),
        (Backend::Gpu, multi_draw, wgpu::Limits::default()),
        (Backend::Gpu, multi_draw, small_bindings),
    ] {
        let camera = Camera::open_with(features, limits).unwrap();
        let options = Options::default().backend(backend).exact(true).device(&camera.device, &camera.queue);
        let generator = Generator::new(&moon(), options).unwrap();
        let mut stream = generator.stream_on_device(moon_region(), Budget::default()).unwrap();
        stream.request(keys_from_above()).unwrap();
        let chunks: Vec<_> = drain(&mut stream).into_iter().filter_map(|(_, chunk)| chunk).collect();

        let eye = DVec3::Y * 400.0;
        let expected_calls = if camera.device.features().contains(multi_draw) { 1 } else { chunks.len() };
        assert_eq!(DrawList::new(&camera.device, &chunks, eye).calls(), expected_calls);
        frames.push(camera.look_down(eye, chunks.iter()).unwrap());

        // Each chunk's own indirect draw is there too.
        for chunk in chunks.iter().step_by(50) {
            let (buffer, offset) = chunk.indirect();
            assert_eq!(read_words(&camera, buffer, offset)[..2], [3 * chunk.triangles, 1], "{backend}");
        }
    }
    assert!(frames[0].iter().any(|pixel| pixel[ALPHA] == 255));
    assert!(frames[0] == frames[1] && frames[0] == frames[2]);
}

/// The four words at an offset in a buffer.
fn read_words(camera: &Camera, buffer: &wgpu::Buffer, offset: u64) -> Vec<u32> {
    let (sender, receiver) = std::sync::mpsc::channel();
    let slice = buffer.slice(offset..offset + 16);
    wgpu::util::DownloadBuffer::read_buffer(&camera.device, &camera.queue, &slice, move |bytes| {
        sender.send(bytemuck::pod_collect_to_vec(&bytes.unwrap())).unwrap();
    });
    camera.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    receiver.recv().unwrap()
}

#[test]
fn a_full_pool_is_an_error_and_its_chunks_come_later() {
    let camera = Camera::open().unwrap();
    let keys = keys_from_above();
    for backend in FAST_BACKENDS {
        let generator = moon_on_device(backend, &camera).unwrap();
        let mut stream = generator.stream_on_device(moon_region(), Budget::default().bytes(1 << 20)).unwrap();
        stream.request(keys.iter().copied()).unwrap();

        let mut held_chunks = Vec::new();
        let mut arrivals = 0;
        let mut times_full = 0;
        wait_until(|| {
            match stream.poll() {
                Ok(chunks) => {
                    arrivals += chunks.len();
                    held_chunks.extend(chunks);
                }
                Err(Error::PoolFull) => {
                    // Dropping chunks frees their space in the pool.
                    held_chunks.clear();
                    times_full += 1;
                }
                Err(error) => panic!("{backend}: {error}"),
            }
            stream.pending() == 0
        });
        assert!(times_full > 0, "{backend}");
        assert_eq!(arrivals, keys.len(), "{backend}");
    }
}

#[test]
fn an_idle_scene_has_let_go_of_its_generator_once_it_is_dropped() {
    let graph = Graph::parse("nodes.height = 9\nscatter.trees.spacing = 8").unwrap();
    for _ in 0..20 {
        let witness = Arc::new(());
        let held_by_generator = witness.clone();
        let options = Options::default().backend(Backend::Cpu).map_progress(move |_| {
            let _held = &held_by_generator;
            ControlFlow::Continue(())
        });
        let region = Region::new([-32.0; 3], [32.0; 3]);
        let stream = Generator::new(&graph, options).unwrap().stream(region, Budget::default()).unwrap();
        let mut scene = Scene::new(LodPlanner::new(region, 1, 64.0).unwrap(), stream).unwrap();
        scene.show_objects("trees", 32.0).unwrap();
        wait_until(|| {
            scene.update(DVec3::ZERO).unwrap();
            scene.pending() == 0 && !scene.is_placing_objects()
        });

        assert_eq!(Arc::strong_count(&witness), 2);
        drop(scene);
        assert_eq!(Arc::strong_count(&witness), 1);
    }
}

#[test]
fn a_scene_whose_pool_cannot_hold_two_views_still_reaches_the_second() {
    let camera = Camera::open().unwrap();
    let generator = moon_on_device(Backend::Cpu, &camera).unwrap();
    let east = DVec3::X * 200.0;
    let west = DVec3::X * -200.0;
    let vertices_seen_from = |eye: DVec3| -> usize {
        let keys = moon_planner().update(eye).unwrap().add;
        generator.chunks_for(moon_region(), &keys).map(|chunk| chunk.unwrap().mesh.vertices.len()).sum()
    };
    let one_view = Budget::default().bytes(50 * vertices_seen_from(east).max(vertices_seen_from(west)));
    let stream = generator.stream_on_device(moon_region(), one_view).unwrap();
    let mut scene = Scene::new(moon_planner(), stream).unwrap();

    let mut times_full = 0;
    for eye in [east, west] {
        wait_until(|| {
            if scene.update(eye).is_err() {
                times_full += 1;
            }
            scene.pending() == 0
        });
    }
    assert!(times_full > 0);
    let has_fine_chunk_in_west = scene.meshes().any(|chunk| chunk.key.level == 0 && chunk.origin.x < -150.0);
    assert!(has_fine_chunk_in_west);
}

#[test]
fn a_device_lost_in_mid_stream_is_an_error_or_a_fallback() {
    for is_automatic in [false, true] {
        let camera = Camera::open().unwrap();
        let options =
            if is_automatic { Options::default().adapter("0") } else { Options::default().backend(Backend::Gpu) };
        let generator = Generator::new(&moon(), options.device(&camera.device, &camera.queue)).unwrap();
        let mut stream = generator.stream(moon_region(), Budget::default().bytes(1)).unwrap();
        // The keys make a cube of 16 chunks a side.
        let keys = (0..4096).map(|index| ChunkKey::new(0, IVec3::new(index % 16, index / 256, index / 16 % 16)));
        stream.request(keys).unwrap();
        wait_until(|| !stream.poll().unwrap().is_empty());

        camera.device.destroy();
        if is_automatic {
            assert!(drain(&mut stream).len() > 3000);
            assert_eq!(generator.backend(), Backend::Cpu);
            assert_eq!(generator.take_warnings().len(), 1);
        } else {
            let error = wait_for(|| stream.poll().err());
            assert!(matches!(error, Error::Device(_)), "{error:?}");
            assert!(matches!(stream.poll(), Err(Error::Stopped(_))));
        }
    }
}

#[test]
fn a_device_with_low_limits_still_draws_what_the_cpu_makes() {
    let camera = Camera::open_with(wgpu::Features::empty(), wgpu::Limits::downlevel_defaults()).unwrap();
    assert!(matches!(moon_on_device(Backend::Gpu, &camera), Err(Error::Unsupported(_))));

    let generator = moon_on_device(Backend::Auto, &camera).unwrap();
    let mut stream = generator.stream_on_device(moon_region(), Budget::default()).unwrap();
    stream.request(keys_from_above()).unwrap();
    let chunks: Vec<_> = drain(&mut stream).into_iter().filter_map(|(_, chunk)| chunk).collect();
    let frame = camera.look_down(DVec3::Y * 250.0, chunks.iter()).unwrap();
    assert!(frame.iter().all(|pixel| pixel[ALPHA] == 255));
}

#[test]
fn a_viewer_on_a_line_changes_nothing() {
    let mut planner = LodPlanner::new(Region::new([-1e5, -64.0, -1e5], [1e5, 64.0, 1e5]), 4, 1024.0).unwrap();
    // The viewer steps to and fro across the border at x = 0. Hysteresis ignores all but the first crossing.
    let mut chunks_added = Vec::new();
    for x in [-3.0, 3.0, -3.0, 3.0, -3.0, 3.0] {
        chunks_added.push(planner.update(DVec3::X * x).unwrap().add.len());
    }
    assert!(chunks_added[1] > 0, "{chunks_added:?}");
    assert_eq!(chunks_added[2..], [0; 4]);

    assert!(planner.update(DVec3::NAN).is_err());
    assert!(LodPlanner::new(moon_region(), 0, 1.0).is_err());
}

#[test]
fn a_ray_finds_a_thin_wall_that_the_density_hides() {
    // The wall is 4 mm thick, and its near face is at x = 700.298.
    let source = "[nodes]\ndensity = 'min(999 * (abs(x - 700.3) - 0.002), y + 50)'\nmaterial = 'if(x > 9, 7, 1)'";
    let generator = generator_on(Backend::Cpu, &Graph::parse(source).unwrap());

    let hit = generator.raycast(DVec3::ZERO, DVec3::new(3.0, 0.0, 4.0), 1e5).unwrap().unwrap();
    assert!((hit.distance - 700.298 / 0.6).abs() < 2e-3, "{hit:?}");
    assert!(hit.normal.x < -0.99, "{hit:?}");
    assert_eq!(hit.material, 7);

    let too_short = generator.raycast(DVec3::ZERO, DVec3::X, 700.0).unwrap();
    assert_eq!(too_short, None);
    let from_underground = generator.raycast(DVec3::Y * -60.0, DVec3::X, 9.0).unwrap().unwrap();
    assert_eq!(from_underground.distance, 0.0);
    let without_direction = generator.raycast(DVec3::ZERO, DVec3::ZERO, 9.0);
    assert!(without_direction.is_err());
}

#[test]
fn volumes_and_gradients_need_no_mesh() {
    let graph = density_graph("x + 10 * z + 100 * y");
    for backend in ALL_BACKENDS {
        let generator = generator_on(backend, &graph);

        let volume = generator.volume(Region::new([-0.5, 0.0, 1.0], [0.5, 1.0, 1.6]).voxel(0.5)).unwrap();
        assert_eq!(volume.first, IVec3::new(-1, 0, 2), "{backend}");
        assert_eq!(volume.values, [9.5, 10.0, 14.5, 15.0, 59.5, 60.0, 64.5, 65.0], "{backend}");

        let gradients = generator.gradients("density", &[DVec3::ONE], 0.5).unwrap();
        assert_eq!(gradients, [DVec3::new(1.0, 100.0, 10.0)], "{backend}");
    }
}
