//! A heat map on a plane.

use super::canvas::{Canvas, rounded};
use super::sheet::{Sheet, area_to_show};
use super::survey::Surveyor;
use super::{Drawn, Plane, Sitting, palette};
use crate::grid::Aabb;
use glam::{DVec3, Vec3};

pub fn draw(sitting: &Sitting) -> Drawn {
    let (preview, root) = (sitting.preview, sitting.node.map_or_else(|| sitting.graph().density(), Ok)?);
    let (mut area, is_endless) = area_to_show(sitting, root)?;
    let flat = [Plane::Zy, Plane::Xz, Plane::Xy].into_iter().zip(area.size().to_array()).find(|&(_, side)| side == 0.0);
    let plane = preview.plane.or(flat.map(|(plane, _)| plane)).unwrap_or(Plane::Xy);
    if is_endless && plane != Plane::Xz {
        // Land is far wider than it is tall.
        let reach =
            (area.size() / 2.0).min(DVec3::splat(area.size().y.max(area.size().x / 16.0))).with_y(0.6 * area.size().y);
        area = Aabb::from_corners(area.center() - reach, area.center() + reach);
    }
    let sheet = Sheet::new(area, plane, preview.offset, sitting.size);
    let values = sheet.sample(sitting, root)?;
    let (interval, colour) = (values.interval(30.0), |value| palette::signed(value, values.range));
    let mut canvas = Canvas::of(sitting.size, |x, y| {
        let ringed = colour(values.at(x, y)) * (1.0 - 0.25 * values.contours(x, y, interval));
        ringed.lerp(Vec3::splat(0.05), values.line(x, y, 0.0, 2.0))
    });
    let third = 3 - sheet.axes[0] - sheet.axes[1];
    let name = if sitting.node.is_some() { "" } else { "  density" };
    let place = format!("{} = {}", ["x", "y", "z"][third], rounded(sheet.first[third], area.size().max_element()));
    canvas.title(format!("{}{name} at {place}", sitting.title).trim());
    canvas.legend(values.range, &format!("{}; rings every {}", sheet.caption(), rounded(interval, interval)), colour);
    let is_blank = sitting.graph().density().is_ok_and(|density| density == root)
        && (values.range[0] >= 0.0 || values.range[1] < 0.0);
    Ok((
        canvas,
        is_blank.then(|| Surveyor::new(sitting.generator, root)?.directions("the slice", sheet.area())).transpose()?,
    ))
}
