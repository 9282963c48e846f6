//! Turns the points of a `path` asset into a tube: a chain of balls along a spline, joined by cones.
//!
//! The centre line is a centripetal Catmull-Rom spline, which makes no loop or cusp between two points however unevenly
//! they are spaced. The radius is a monotone cubic, so it never overshoots.
//!
//! A *section* is the tube between two of the path's points. It is cut into [`CONES_PER_SECTION`] *round cones*, each
//! of which is the convex hull of two balls. A section also has bounds, by which a search can skip it.

use super::{Shared, Table};
use crate::constants::CONES_PER_SECTION;
use bytemuck::{Pod, Zeroable};
use glam::DVec3;

/// The steepest taper of a cone. Past it, the larger ball all but holds the smaller, and stands in for the cone.
const MAX_TAPER: f64 = 0.9999;

#[derive(Clone, Copy)]
pub struct Ball {
    pub center: DVec3,
    pub radius: f64,
}

/// A round cone. `shaders/graph/tube.wgsl` has the offsets of its fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Cone {
    /// The centre of its first ball, relative to the section's anchor.
    pub start: [f32; 3],
    /// The unit vector towards the centre of its second ball.
    pub axis: [f32; 3],
    pub length: f32,
    /// The radius of its first ball.
    pub radius: f32,
    /// How much the radius grows per metre along the axis.
    pub taper: f32,
    /// How far along the axis a point's nearest ball lies past its projection, per metre that it is off the axis.
    pub lean: f32,
}

/// One row of a tube's table. `shaders/graph/tube.wgsl` has the offsets of its fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Section {
    /// A point near its middle. The cones are relative to it, so they are precise far from the origin.
    pub anchor: [f32; 3],
    /// The signed distance to the section is at least the distance to the anchor, less this.
    pub reach: f32,
    /// The signed distance to the section is at most the distance to the anchor, plus this.
    pub slack: f32,
    pub cones: [Cone; CONES_PER_SECTION],
}

pub struct Tube {
    /// The ends of all the cones, in order.
    pub balls: Vec<Ball>,
    /// A [`Section`] in each row.
    pub table: Shared<Table>,
}

impl Tube {
    /// The tube through at least two balls, of which no two in a row have the same centre.
    pub fn through(points: &[Ball]) -> Self {
        let balls = sample_spline(points);
        let sections: Vec<Section> =
            balls.windows(CONES_PER_SECTION + 1).step_by(CONES_PER_SECTION).map(Section::of_balls).collect();
        Self { balls, table: Table::shared(&sections) }
    }

    pub fn sections(&self) -> &[Section] {
        bytemuck::cast_slice(&self.table.values)
    }
}

impl Section {
    fn of_balls(balls: &[Ball]) -> Self {
        let anchor = balls[balls.len() / 2].center.as_vec3().as_dvec3();
        let mut reach = f64::MIN;
        let mut slack = f64::MAX;
        for ball in balls {
            let distance = ball.center.distance(anchor);
            reach = reach.max(distance + ball.radius);
            slack = slack.min(distance - ball.radius);
        }
        let cones = std::array::from_fn(|index| Cone::between(balls[index], balls[index + 1], anchor));
        Self { anchor: anchor.as_vec3().into(), reach: reach as f32, slack: slack as f32, cones }
    }
}

impl Cone {
    fn between(first: Ball, second: Ball, anchor: DVec3) -> Self {
        let length = first.center.distance(second.center);
        let growth = second.radius - first.radius;
        if growth.abs() >= MAX_TAPER * length {
            let larger = if growth > 0.0 { second } else { first };
            return Self::of_ball(larger, anchor);
        }
        let taper = growth / length;
        Self {
            axis: ((second.center - first.center) / length).as_vec3().into(),
            length: length as f32,
            taper: taper as f32,
            lean: (taper / (1.0 - taper * taper).sqrt()) as f32,
            ..Self::of_ball(first, anchor)
        }
    }

    /// A cone of no length.
    fn of_ball(ball: Ball, anchor: DVec3) -> Self {
        let start = (ball.center - anchor).as_vec3().into();
        Self { start, axis: [1.0, 0.0, 0.0], length: 0.0, radius: ball.radius as f32, taper: 0.0, lean: 0.0 }
    }
}

/// How fast the centre and the radius change with the spline's parameter.
#[derive(Clone, Copy)]
struct Rate {
    center: DVec3,
    radius: f64,
}

/// The straight line from one point to the next.
struct Chord {
    /// How much the spline's parameter grows along it. The root of the length makes the spline centripetal.
    duration: f64,
    rate: Rate,
}

impl Chord {
    fn between(start: Ball, end: Ball) -> Self {
        let duration = start.center.distance(end.center).sqrt();
        let center = (end.center - start.center) / duration;
        let radius = (end.radius - start.radius) / duration;
        Self { duration, rate: Rate { center, radius } }
    }
}

/// The balls at even steps of the parameter: [`CONES_PER_SECTION`] for each section, and then the last point.
fn sample_spline(points: &[Ball]) -> Vec<Ball> {
    let chords: Vec<Chord> = points.windows(2).map(|pair| Chord::between(pair[0], pair[1])).collect();
    let mut tangents = vec![chords[0].rate];
    tangents.extend(chords.windows(2).map(|pair| tangent_between(&pair[0], &pair[1])));
    tangents.push(chords[chords.len() - 1].rate);

    let mut balls = Vec::new();
    for (index, chord) in chords.iter().enumerate() {
        for cone in 0..CONES_PER_SECTION {
            // These are the cubic Hermite basis functions, as weights of the three rates.
            let t = cone as f64 / CONES_PER_SECTION as f64;
            let terms = [
                (chord.rate, t * t * (3.0 - 2.0 * t)),
                (tangents[index], t * (1.0 - t) * (1.0 - t)),
                (tangents[index + 1], t * t * (t - 1.0)),
            ];
            let mut ball = points[index];
            for (rate, weight) in terms {
                ball.center += rate.center * (weight * chord.duration);
                ball.radius += rate.radius * (weight * chord.duration);
            }
            balls.push(ball);
        }
    }
    balls.push(points[points.len() - 1]);
    balls
}

/// The spline's tangent at the point where two chords meet.
fn tangent_between(before: &Chord, after: &Chord) -> Rate {
    let share_of_after = before.duration / (before.duration + after.duration);
    let center = before.rate.center * (1.0 - share_of_after) + after.rate.center * share_of_after;

    // A harmonic mean is at most twice the lesser rate, which keeps the cubic monotone.
    let product = before.rate.radius * after.rate.radius;
    let radius = if product > 0.0 { 2.0 * product / (before.rate.radius + after.rate.radius) } else { 0.0 };
    Rate { center, radius }
}
