//! Gradients by central differences.

use glam::DVec3;

/// The six points around `point` that [`central_differences`] needs: -x, +x, -y, +y, -z and +z.
pub fn gradient_stencil(point: DVec3, step: f64) -> [DVec3; 6] {
    std::array::from_fn(|index| {
        let axis = DVec3::AXES[index / 2];
        let signed_step = if index % 2 == 0 { -step } else { step };
        point + axis * signed_step
    })
}

/// How much the value rises along each axis, from the values at the points of a [`gradient_stencil`].
pub fn central_differences(values: [f64; 6]) -> DVec3 {
    DVec3::new(values[1] - values[0], values[3] - values[2], values[5] - values[4])
}
