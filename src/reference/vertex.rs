//! Places a cell's vertex as naive surface nets do: at the mean of the points where the surface crosses its edges.

use crate::constants::OFFSET_STEPS;
use crate::edit::GroundSample;
use crate::mesh::Vertex;
use glam::{DVec3, IVec3};

/// One of the eight corners of a cell.
pub struct Corner {
    /// Which corner it is, as 0 or 1 on each axis.
    pub offset: IVec3,
    pub sample: GroundSample,
}

/// A cube whose corners are samples.
pub struct Cell {
    /// The lowest corner, in samples from the chunk's origin.
    pub origin: IVec3,
    /// The length of a side in voxels. It is 2 for a cell of a coarser neighbour, and otherwise 1.
    pub size: i32,
    pub corners: Vec<Corner>,
}

/// One of a cell's twelve edges, in coordinates in which the cell is the unit cube.
struct Edge {
    start: DVec3,
    /// The unit vector of the edge's axis.
    direction: DVec3,
    start_density: f64,
    end_density: f64,
}

impl Edge {
    fn is_crossed(&self) -> bool {
        (self.start_density < 0.0) != (self.end_density < 0.0)
    }

    /// The point at which the density, interpolated linearly, is zero.
    fn crossing(&self) -> DVec3 {
        self.start + self.direction * (self.start_density / (self.start_density - self.end_density))
    }

    /// The edge's term in the gradient, at a point, of the cell's trilinearly interpolated density.
    fn gradient_term(&self, point: DVec3) -> DVec3 {
        let across = 1.0 - self.direction;
        let bilinear_weight = (1.0 - (point - self.start).abs() * across).element_product();
        self.direction * (self.end_density - self.start_density) * bilinear_weight
    }

    /// The direction along the edge in which the density rises.
    fn rising_direction(&self) -> DVec3 {
        self.direction * (self.end_density - self.start_density).signum()
    }
}

impl Cell {
    /// Whether the surface passes through the cell.
    pub fn is_crossed(&self) -> bool {
        let ground_count = self.corners.iter().filter(|corner| corner.sample.is_ground()).count();
        ground_count != 0 && ground_count != self.corners.len()
    }

    /// The vertex of a crossed cell, in voxels from the chunk's origin.
    pub fn vertex(&self) -> Vertex {
        let edges = self.edges();
        let crossed: Vec<&Edge> = edges.iter().filter(|edge| edge.is_crossed()).collect();

        // The offset is rounded, so that chunks which share the vertex agree on it to the bit.
        let sum: DVec3 = crossed.iter().map(|edge| edge.crossing()).sum();
        let mean = sum / crossed.len() as f64;
        let steps = f64::from(OFFSET_STEPS);
        let offset = (mean * steps).round() / steps;
        let position = self.origin.as_dvec3() + offset * f64::from(self.size);

        let gradient: DVec3 = edges.iter().map(|edge| edge.gradient_term(offset)).sum();
        let normal = gradient.try_normalize().unwrap_or(crossed[0].rising_direction());

        Vertex {
            position: position.as_vec3().into(),
            normal: normal.as_vec3().into(),
            material: self.deepest_sample().material.into(),
        }
    }

    /// The edges along x, then those along y, then those along z.
    fn edges(&self) -> Vec<Edge> {
        let mut edges = Vec::new();
        for axis in IVec3::AXES {
            for start in &self.corners {
                if let Some(end) = self.corners.iter().find(|end| end.offset == start.offset + axis) {
                    edges.push(Edge {
                        start: start.offset.as_dvec3(),
                        direction: axis.as_dvec3(),
                        start_density: start.sample.density,
                        end_density: end.sample.density,
                    });
                }
            }
        }
        edges
    }

    /// The sample at the corner with the lowest density, or at the first of them in a tie.
    fn deepest_sample(&self) -> GroundSample {
        let mut deepest = self.corners[0].sample;
        for corner in &self.corners {
            if corner.sample.density < deepest.density {
                deepest = corner.sample;
            }
        }
        deepest
    }
}
