//! A server and two clients dig in one world. Each client predicts its own edits, and all three end the same.
//!
//! The "network" is a pair of queues of JSON for each client, which hold every message back for a few ticks.

use landform::glam::DVec3;
use landform::{Brush, Chunk, Edit, EditBatch, EditKind, Graph, Options, PredictionId, World};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const GRAPH: &str = "nodes = { height = '6 * fbm(p.xz, size = 40)', material = 'if(y < -8, 7, 1)' }";
const BEDROCK: u8 = 7;
/// The server refuses any edit that comes this near to the origin, on x and z.
const PROTECTED_REACH: f64 = 3.0;
const DIGGING_TICKS: u32 = 24;

#[derive(Serialize, Deserialize)]
enum Request {
    Edit(PredictionId, Edit),
    Undo,
}

#[derive(Serialize, Deserialize)]
enum Reply {
    Edits(EditBatch),
    Refused(PredictionId),
}

/// One direction of a connection.
struct Wire {
    delay: u32,
    /// Each message, with the tick at which it arrives.
    in_flight: VecDeque<(u32, String)>,
}

impl Wire {
    fn new(delay: u32) -> Self {
        Self { delay, in_flight: VecDeque::new() }
    }

    fn send(&mut self, tick: u32, message: &impl Serialize) -> Result<()> {
        self.in_flight.push_back((tick + self.delay, serde_json::to_string(message)?));
        Ok(())
    }

    fn receive<T: DeserializeOwned>(&mut self, tick: u32) -> Result<Option<T>> {
        let Some((_, json)) = self.in_flight.pop_front_if(|(arrival, _)| *arrival <= tick) else { return Ok(None) };
        Ok(Some(serde_json::from_str(&json)?))
    }
}

struct Client {
    name: &'static str,
    world: World,
    /// The direction in which its player walks through the origin.
    heading: DVec3,
    to_server: Wire,
    from_server: Wire,
    /// The server's note of the revision that it has sent this client.
    sent_revision: u64,
}

impl Client {
    fn join(name: &'static str, heading: DVec3, delay: u32) -> Result<Self> {
        let world = World::in_memory(&Graph::parse(GRAPH)?, 1.0, Options::default())?;
        Ok(Self { name, world, heading, to_server: Wire::new(delay), from_server: Wire::new(delay), sent_revision: 0 })
    }

    /// Digs at the player's feet, or smooths the trench. It shows at once.
    fn dig(&mut self, tick: u32) -> Result<()> {
        let player = self.heading * (2.0 * f64::from(tick) - f64::from(DIGGING_TICKS)) + DVec3::Y * 20.0;
        let Some(ground) = self.world.ground_below(&[player], 100.0)?[0] else { return Ok(()) };
        let brush = Brush::sphere(ground.position, 4.0);
        let edit = if tick % 4 == 3 { brush.smoothing(1.0) } else { brush.removing() };
        let id = self.world.predict(edit.clone())?;
        self.to_server.send(tick, &Request::Edit(id, edit))
    }

    fn take_replies(&mut self, tick: u32) -> Result<()> {
        while let Some(reply) = self.from_server.receive(tick)? {
            match reply {
                // This confirms the predictions that are among them.
                Reply::Edits(batch) => self.world.apply_batch(&batch)?,
                Reply::Refused(id) => {
                    self.world.drop_prediction(id);
                    println!("tick {tick}: {} takes back an edit that the server refused", self.name);
                }
            }
        }
        Ok(())
    }
}

fn is_allowed(edit: &Edit, voxel_size: f64) -> bool {
    let Ok(Some([min, max])) = edit.bounds(voxel_size) else { return false };
    let is_protected = min.x.max(min.z) < PROTECTED_REACH && max.x.min(max.z) > -PROTECTED_REACH;
    matches!(edit.kind(), EditKind::Remove | EditKind::Smooth) && (max - min).max_element() <= 16.0 && !is_protected
}

fn serve(server: &mut World, client: &mut Client, tick: u32) -> Result<()> {
    while let Some(request) = client.to_server.receive(tick)? {
        match request {
            Request::Edit(_, edit) if is_allowed(&edit, server.voxel_size()) => server.apply(edit)?,
            Request::Edit(id, _) => client.from_server.send(tick, &Reply::Refused(id))?,
            Request::Undo => _ = server.undo()?,
        }
    }
    // Only what is on the disk is sent, so that no client can be ahead of the server after a crash.
    let durable = server.durable_revision();
    if durable > client.sent_revision {
        client.from_server.send(tick, &Reply::Edits(server.batch(client.sent_revision..durable)?))?;
        client.sent_revision = durable;
    }
    Ok(())
}

fn meshes(world: &World) -> Result<Vec<Chunk>> {
    Ok(world.chunks(world.region([-32.0; 3], [32.0; 3])).collect::<landform::Result<_>>()?)
}

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut server = World::create(folder.path().join("shared.world"), &Graph::parse(GRAPH)?, 1.0, Options::default())?;
    server.set_diggable(BEDROCK, false)?;
    let mut clients = [Client::join("client 1", DVec3::X, 1)?, Client::join("client 2", DVec3::Z, 4)?];

    let mut flush = server.flush_in_background()?;
    for tick in 0.. {
        for client in &mut clients {
            client.take_replies(tick)?;
            if tick < DIGGING_TICKS {
                client.dig(tick)?;
            } else if tick == DIGGING_TICKS {
                client.to_server.send(tick, &Request::Undo)?;
            }
            serve(&mut server, client, tick)?;
        }
        if flush.is_finished() {
            flush.wait()?;
            flush = server.flush_in_background()?;
        }

        let has_all =
            |client: &Client| client.to_server.in_flight.is_empty() && client.world.revision() == server.revision();
        if tick > DIGGING_TICKS && clients.iter().all(has_all) {
            break;
        }
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    flush.wait()?;

    let revision = server.revision();
    println!("the server is at revision {revision}, with the digest {}", server.digest(revision)?);
    for Client { name, world, .. } in &clients {
        if meshes(world)? != meshes(&server)? {
            return Err(format!("{name} has other meshes than the server").into());
        }
        println!("{name} has the digest {}, and the same meshes", world.digest(revision)?);
    }
    Ok(())
}
