//! The limits that an application sets on a stream.

/// Limits the memory that a [`Stream`](crate::Stream) uses, and the work in each poll.
///
/// Each limit must be above zero, or the stream does not start.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Budget {
    pub(super) bytes: usize,
    pub(super) chunks_per_poll: usize,
    pub(super) meshes_per_poll: usize,
}

impl Default for Budget {
    /// A budget of 256 MiB, and 256 chunks in each poll.
    fn default() -> Self {
        Self { bytes: 256 << 20, chunks_per_poll: 256, meshes_per_poll: usize::MAX }
    }
}

impl Budget {
    /// Sets the memory for meshes, in bytes.
    ///
    /// For a stream on the device, it is the size of the pool that holds every mesh until that is dropped. For a stream
    /// into host memory, meshing pauses while this many bytes of meshes wait to be polled. The last batch of chunks may
    /// overshoot it.
    pub fn bytes(self, bytes: usize) -> Self {
        Self { bytes, ..self }
    }

    /// Sets the most chunks that one poll returns.
    pub fn chunks_per_poll(self, chunks_per_poll: usize) -> Self {
        Self { chunks_per_poll, ..self }
    }

    /// Sets the most of those chunks that have a mesh. It is also the most meshes that one update adds to a scene, so
    /// set it to what your engine can upload in a frame.
    pub fn meshes_per_poll(self, meshes_per_poll: usize) -> Self {
        Self { meshes_per_poll, ..self }
    }
}
