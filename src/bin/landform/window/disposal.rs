//! Drops things on other threads. Freeing a pool of meshes, or waiting for a worker to end, can take many frames.

use std::thread::JoinHandle;

#[derive(Default)]
pub struct Disposal {
    threads: Vec<JoinHandle<()>>,
}

impl Disposal {
    pub fn dispose_of(&mut self, garbage: impl Send + 'static) {
        self.threads.retain(|thread| !thread.is_finished());
        self.threads.push(std::thread::spawn(move || drop(garbage)));
    }
}

/// It waits for its threads, since a driver can crash if one uses it while the process exits.
impl Drop for Disposal {
    fn drop(&mut self) {
        for thread in self.threads.drain(..) {
            // A panic has printed its own message.
            _ = thread.join();
        }
    }
}
