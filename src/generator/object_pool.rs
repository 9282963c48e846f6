//! A free list of objects that are costly to allocate, such as scratch memory and GPU buffers.
//!
//! A job takes an object, uses it alone, and gives it back for the next job.

use crate::sync::lock;
use std::sync::Mutex;

pub struct ObjectPool<T> {
    free: Mutex<Vec<T>>,
}

impl<T> Default for ObjectPool<T> {
    fn default() -> Self {
        Self { free: Mutex::default() }
    }
}

impl<T> ObjectPool<T> {
    /// The newest free object that fits. Newer ones that do not fit are dropped, so stale objects never pile up.
    pub fn take(&self, fits: impl Fn(&T) -> bool) -> Option<T> {
        let mut free = lock(&self.free);
        while let Some(object) = free.pop() {
            if fits(&object) {
                return Some(object);
            }
        }
        None
    }

    pub fn give_back(&self, object: T) {
        lock(&self.free).push(object);
    }
}
