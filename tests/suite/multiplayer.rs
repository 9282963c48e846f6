//! A server and its clients end with the same world, and a client that does not is told.

use crate::common::{assert_near, cpu_options, height_at, mesh_region, wait_until, world_of};
use crate::editing::random::random_edit;
use fastrand::Rng;
use landform::glam::{DVec3, IVec3};
use landform::{
    Brush, Budget, Chunk, ChunkKey, Edit, EditBatch, EditKind, Error, Graph, LodPlanner, PredictionId, Region, Scene,
    World,
};
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, VecDeque};

const GRAPH: &str = "nodes = { height = '2 * sin(x / 2) * sin(z / 3)', material = 'if(y < -3, 2, 1)' }";

fn region() -> Region {
    Region::new([-32.0; 3], [32.0; 3]).chunk_cells(16)
}

#[derive(Serialize, Deserialize)]
enum Reply {
    Edits(EditBatch),
    Refused(PredictionId),
}

/// A client, and the messages that are on their way between it and the server.
struct Client {
    world: World,
    scene: Scene<Chunk>,
    /// The meshes as `changed_chunks` has kept them, and the revision at which it was last asked.
    patched: HashMap<ChunkKey, Chunk>,
    patched_revision: u64,
    requests: VecDeque<(PredictionId, Edit)>,
    /// As JSON.
    replies: VecDeque<String>,
    /// The server's revision when it last sent edits.
    sent_revision: u64,
}

impl Client {
    fn join() -> Self {
        let world = world_of(GRAPH);
        let stream = world.stream(region(), Budget::default()).unwrap();
        Self {
            scene: Scene::new(LodPlanner::new(region(), 1, f64::INFINITY).unwrap(), stream).unwrap(),
            patched: mesh_region(&world, region()).into_iter().map(|chunk| (chunk.key, chunk)).collect(),
            patched_revision: 0,
            world,
            requests: VecDeque::new(),
            replies: VecDeque::new(),
            sent_revision: 0,
        }
    }

    fn send_edits(&mut self, server: &World, overlap: u64) {
        let batch = server.batch(self.sent_revision.saturating_sub(overlap)..server.revision()).unwrap();
        self.replies.push_back(serde_json::to_string(&Reply::Edits(batch)).unwrap());
        self.sent_revision = server.revision();
    }

    /// Has the server answer the oldest request, and returns whether there was one.
    fn deliver_request(&mut self, server: &mut World, is_refused: bool) -> bool {
        let Some((id, edit)) = self.requests.pop_front() else { return false };
        if is_refused {
            self.replies.push_back(serde_json::to_string(&Reply::Refused(id)).unwrap());
        } else {
            server.apply(edit).unwrap();
        }
        true
    }

    fn deliver_reply(&mut self) -> bool {
        let Some(message) = self.replies.pop_front() else { return false };
        match serde_json::from_str(&message).unwrap() {
            Reply::Edits(batch) => self.world.apply_batch(&batch).unwrap(),
            Reply::Refused(id) => assert!(self.world.drop_prediction(id)),
        }
        true
    }

    fn draw_frame(&mut self) {
        self.scene.update(DVec3::ZERO).unwrap();
        for (key, chunk) in self.world.changed_chunks(self.patched_revision, region()).unwrap() {
            self.patched.remove(&key);
            self.patched.extend(chunk.map(|chunk| (key, chunk)));
        }
        self.patched_revision = self.world.revision();
    }

    /// Asserts that all three ways of getting its meshes give these.
    fn assert_shows(&mut self, expected: &[Chunk], case: &str) {
        // The first change may have been planned before the last edits.
        for _ in 0..2 {
            wait_until(|| {
                self.draw_frame();
                self.scene.pending() == 0
            });
        }
        assert!(mesh_region(&self.world, region()) == expected, "{case}: the world's meshes");
        assert_eq!([self.scene.meshes().len(), self.patched.len()], [expected.len(); 2], "{case}");
        assert!(self.scene.meshes().all(|chunk| expected.contains(chunk)), "{case}: the scene's meshes");
        assert!(self.patched.values().all(|chunk| expected.contains(chunk)), "{case}: the changed chunks");
    }

    /// Asserts that it shows its log with its predictions after that.
    fn assert_shows_predictions(&mut self, case: &str) {
        let mut expected = world_of(GRAPH);
        expected.apply_batch(&self.world.batch(0..self.world.revision()).unwrap()).unwrap();
        for (_, edit) in self.world.predictions() {
            expected.apply(edit.clone()).unwrap();
        }
        self.assert_shows(&mesh_region(&expected, region()), case);
        assert_eq!(height_at(&self.world, 1.5, 2.5), height_at(&expected, 1.5, 2.5), "{case}");
    }
}

#[test]
fn random_edits_predictions_undos_and_late_joins_end_with_the_same_meshes() {
    for seed in 0..6 {
        let mut rng = Rng::with_seed(seed);
        let mut server = world_of(GRAPH);
        let mut clients = [Client::join(), Client::join()];
        let mut most_predictions = 0;

        for step in 1..=300 {
            let client = &mut clients[rng.usize(..2)];
            match rng.u8(..100) {
                0..25 => {
                    let edit = random_edit(&mut rng, 12.0);
                    client.requests.push_back((client.world.predict(edit.clone()).unwrap(), edit));
                }
                25..45 => _ = client.deliver_request(&mut server, rng.u8(..5) == 0),
                45..57 => client.send_edits(&server, rng.u64(..3)),
                57..74 => _ = client.deliver_reply(),
                74..80 => server.apply(random_edit(&mut rng, 12.0)).unwrap(),
                80..86 => _ = server.undo().unwrap(),
                86..90 => _ = server.redo().unwrap(),
                90 => server.set_diggable(2, rng.bool()).unwrap(),
                91 => *client = Client::join(),
                _ => client.draw_frame(),
            }
            most_predictions = most_predictions.max(client.world.predictions().len());
            if step % 50 == 0 {
                client.assert_shows_predictions(&format!("seed {seed}, step {step}"));
            }
        }
        assert!(most_predictions > 3, "seed {seed}");

        for client in &mut clients {
            while client.deliver_request(&mut server, false) {}
        }
        for client in &mut clients {
            client.send_edits(&server, 0);
            while client.deliver_reply() {}
            assert_eq!(client.world.predictions().len(), 0, "seed {seed}");
            assert_eq!(
                client.world.digest(client.world.revision()).unwrap(),
                server.digest(server.revision()).unwrap()
            );
            client.assert_shows(&mesh_region(&server, region()), &format!("seed {seed}"));
        }
    }
}

#[test]
fn a_client_that_has_diverged_is_told_and_takes_nothing() {
    let dig_at = |x: f64| Brush::sphere([x, 0.0, 0.0], 3.0).removing();
    let mut server = world_of(GRAPH);
    for x in 0..600 {
        server.apply(dig_at(x.into())).unwrap();
    }

    // This client applied an edit of its own, and so reached revision 300 with another log.
    let mut client = world_of(GRAPH);
    client.apply_batch(&server.batch(0..299).unwrap()).unwrap();
    client.apply(dig_at(-9.0)).unwrap();
    assert_eq!(client.digest(299).unwrap(), server.digest(299).unwrap());
    for start in [300, 250] {
        let error = client.apply_batch(&server.batch(start..600).unwrap()).unwrap_err();
        assert!(matches!(error, Error::Diverged { revision: 300, .. }), "from {start}: {error}");
    }
    assert!(matches!(client.apply_batch(&server.batch(301..600).unwrap()), Err(Error::Input(_))));
    assert_eq!(client.revision(), 300);
    assert!(server.batch(0..601).is_err() && server.digest(601).is_err());

    let all_edits = server.batch(0..600).unwrap();
    let with_other_seed = world_of(&format!("seed = 1\n{GRAPH}"));
    let with_other_voxel = World::in_memory(&Graph::parse(GRAPH).unwrap(), 2.0, cpu_options()).unwrap();
    for mut other in [with_other_seed, with_other_voxel] {
        assert!(matches!(other.apply_batch(&all_edits), Err(Error::Diverged { revision: 0, .. })));
    }
    world_of(&format!("\u{feff}{GRAPH}\r\n")).apply_batch(&all_edits).unwrap();
}

#[test]
fn a_server_can_read_an_edit_before_it_applies_it() {
    let tunnel = Brush::capsule([0.0, 1.0, 2.0], [-10.0, 5.0, 2.0], 3.0);
    let cases = [
        (tunnel.removing(), EditKind::Remove, None, [[-13.0, -2.0, -1.0], [3.0, 8.0, 5.0]]),
        (tunnel.adding(4), EditKind::Add, Some(4), [[-13.0, -2.0, -1.0], [3.0, 8.0, 5.0]]),
        (Brush::sphere([1.0; 3], 2.0).smoothing(1.0), EditKind::Smooth, None, [[-1.0; 3], [3.0; 3]]),
        (Edit::voxel(IVec3::splat(4), -1.0, 9), EditKind::Voxel, Some(9), [[1.75; 3], [2.25; 3]]),
    ];
    for (edit, kind, material, corners) in cases {
        assert_eq!((edit.kind(), edit.material()), (kind, material));
        for (actual, expected) in edit.bounds(0.5).unwrap().unwrap().into_iter().zip(corners) {
            assert_near(actual.distance(expected.into()), 0.0, 1e-9, &edit);
        }
    }
    assert!(Brush::sphere([0.0; 3], 1e9).removing().bounds(0.5).is_err());

    let mut world = world_of(GRAPH);
    world.set_diggable(3, false).unwrap();
    world.undo().unwrap();
    for (edit, kind) in world.batch(0..2).unwrap().edits.into_iter().zip([EditKind::BlockType, EditKind::Undo]) {
        assert_eq!((edit.kind(), edit.bounds(1.0).unwrap()), (kind, None));
        assert!(world.predict(edit).is_err());
    }
}
