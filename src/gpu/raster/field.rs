//! The GPU's fields, and the pool that their buffers return to.
//!
//! Dispatches run in the order in which they were recorded. So a dropped field's buffer can serve the very next pass,
//! even though the device has not yet run those that read it.

use crate::gpu::buffers::STORAGE;
use crate::gpu::device::Gpu;
use crate::raster::{Raster, Size};
use bytemuck::Pod;
use std::cell::RefCell;
use std::rc::Rc;

type SpareBuffers = Rc<RefCell<Vec<(Size, wgpu::Buffer)>>>;

pub struct Pool<'a> {
    gpu: &'a Gpu,
    spare: SpareBuffers,
}

pub struct GpuField {
    pub(super) size: Size,
    pub(super) buffer: wgpu::Buffer,
    returns_to: SpareBuffers,
}

impl<'a> Pool<'a> {
    pub fn new(gpu: &'a Gpu) -> Self {
        Self { gpu, spare: SpareBuffers::default() }
    }

    /// A field whose samples may hold anything.
    pub fn take(&self, size: Size) -> GpuField {
        let mut spare = self.spare.borrow_mut();
        let buffer = match spare.iter().rposition(|(spare_size, _)| *spare_size == size) {
            Some(position) => spare.remove(position).1,
            None => self.gpu.buffer((size[0] * size[1] * size_of::<f32>()) as u64, STORAGE),
        };
        GpuField { size, buffer, returns_to: self.spare.clone() }
    }

    pub fn upload(&self, raster: &Raster) -> GpuField {
        GpuField { size: raster.size, buffer: self.buffer_of(&raster.values), returns_to: self.spare.clone() }
    }

    /// A new buffer. A spare one would not do, as a write goes ahead of the dispatches that are not yet submitted.
    pub fn buffer_of(&self, values: &[impl Pod]) -> wgpu::Buffer {
        let buffer = self.gpu.buffer(size_of_val(values) as u64, STORAGE);
        self.gpu.write(&buffer, 0, bytemuck::cast_slice(values));
        buffer
    }

    /// Frees the buffers that no field is using.
    pub fn clear(&self) {
        self.spare.borrow_mut().clear();
    }
}

impl Drop for GpuField {
    fn drop(&mut self) {
        self.returns_to.borrow_mut().push((self.size, self.buffer.clone()));
    }
}
