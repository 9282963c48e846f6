//! The samples within a box, for jobs that evaluate every one and make no mesh.

use glam::{DVec3, IVec3, UVec3};

/// A box of samples. In their order x varies fastest, then z, then y.
pub struct SampleBox {
    /// The lowest sample, in voxels from the origin.
    pub first: IVec3,
    /// The number of samples along each axis.
    pub size: UVec3,
    /// The metres between neighbouring samples.
    pub voxel: f64,
}

impl SampleBox {
    /// The number of samples. It saturates where the product would overflow.
    pub fn count(&self) -> usize {
        self.size.as_dvec3().element_product() as usize
    }

    /// How far the sample at `index` in the order lies from the first, in voxels.
    pub fn offset(&self, index: usize) -> IVec3 {
        let size = self.size.as_usizevec3();
        let x = index % size.x;
        let z = index / size.x % size.z;
        let y = index / size.x / size.z;
        IVec3::new(x as i32, y as i32, z as i32)
    }

    /// The position in metres of the sample at `index` in the order.
    pub fn position(&self, index: usize) -> DVec3 {
        (self.first + self.offset(index)).as_dvec3() * self.voxel
    }

    /// The samples' positions in metres, at most `batch_size` at a time. Each batch comes with its first index.
    pub fn point_batches(&self, batch_size: usize) -> impl Iterator<Item = (usize, Vec<DVec3>)> {
        (0..self.count()).step_by(batch_size).map(move |first| {
            let end = self.count().min(first + batch_size);
            (first, (first..end).map(|index| self.position(index)).collect())
        })
    }
}
