//! Any CRS in EPSG's registry, or defined in WKT, through the crates `proj-core` and `proj-wkt`.
//!
//! A *datum* is a model of the Earth's shape and position. The registry lists several *shifts* from each datum to
//! WGS 84, for different areas. As PROJ does without grid files, this takes the most accurate one that covers the
//! place, and otherwise none.

use super::{Crs, nearest_longitude};
use glam::DVec2;
use proj_core::{
    AreaOfUse, AxisOrder, Coord, CoordinateOperation, CoordinateOperationId, CrsDef, DatumToWgs84, OperationDomain,
    OperationMethod, ProjectedCrsDef, ProjectionMethod, SelectionOptions, Transform, lookup_epsg,
};

/// Names that Esri and GDAL give to projections in WKT, each with the name that `proj-wkt` knows.
const METHOD_ALIASES: [(&str, &str); 7] = [
    ("Gauss_Kruger", "Transverse_Mercator"),
    ("Albers", "Albers_Equal_Area"),
    ("Albers_Conic_Equal_Area", "Albers_Equal_Area"),
    ("Hotine_Oblique_Mercator_Azimuth_Center", "Hotine_Oblique_Mercator_Variant_B"),
    ("Hotine_Oblique_Mercator_Azimuth_Natural_Origin", "Hotine_Oblique_Mercator_Variant_A"),
    ("Lambert Conic Conformal (1SP)", "Lambert_Conformal_Conic_1SP"),
    ("Lambert Conic Conformal (2SP)", "Lambert_Conformal_Conic_2SP"),
];
/// The prime meridians other than Greenwich. The registry only shows them in a CRS's name, as in "NTF (Paris)".
const OTHER_MERIDIANS: [&str; 12] = [
    "Athens",
    "Bern",
    "Bogota",
    "Brussels",
    "Ferro",
    "Jakarta",
    "Lisbon",
    "Madrid",
    "Oslo",
    "Paris",
    "Rome",
    "Stockholm",
];
const WEB_MERCATOR: u32 = 3857;
const OLD_WEB_MERCATOR_CODES: [u32; 3] = [3785, 102_100, 900_913];
const WGS_84: u32 = 4326;
/// Some of Europe's datums only have a shift to this one, which is within a metre of WGS 84.
const ETRS_89: u32 = 4258;

pub struct RegisteredCrs {
    to_degrees: Transform,
    from_degrees: Transform,
    /// The length of its unit, or `None` if that is a degree.
    pub metres_per_unit: Option<f64>,
}

impl RegisteredCrs {
    /// `near` is the longitude and latitude at which to choose a shift.
    pub fn new(crs: &Crs, near: Option<DVec2>) -> Result<Self, String> {
        let definition = define(crs)?.horizontal_crs().ok_or("it is not for a map")?;
        let definition = definition.with_axis_order(AxisOrder::EastNorth);
        if OTHER_MERIDIANS.iter().any(|meridian| definition.name().contains(&format!("({meridian})"))) {
            return Err("its longitudes are not counted from Greenwich".into());
        }
        let method = definition.as_projected().map(ProjectedCrsDef::method);
        if matches!(method, Some(ProjectionMethod::EquidistantCylindrical { .. })) {
            return Err("programs differ by kilometres on what it means".into());
        }

        let (target, options) = choose_shift(&definition, near);
        let transforms = Transform::from_crs_defs_with_selection_options(&definition, &target, options)
            .and_then(|to_degrees| Ok((to_degrees.inverse()?, to_degrees)));
        let (from_degrees, to_degrees) = transforms.map_err(|_| "no way from it to WGS 84 is known")?;
        let metres_per_unit = definition.as_projected().map(ProjectedCrsDef::linear_unit_to_meter);
        Ok(Self { to_degrees, from_degrees, metres_per_unit })
    }

    pub fn project(&self, degrees: DVec2) -> Option<DVec2> {
        self.from_degrees.convert((nearest_longitude(degrees.x, 0.0), degrees.y)).ok().map(DVec2::from)
    }

    pub fn unproject(&self, point: DVec2) -> Option<DVec2> {
        let x = if self.metres_per_unit.is_some() { point.x } else { nearest_longitude(point.x, 0.0) };
        self.to_degrees.convert((x, point.y)).ok().map(DVec2::from)
    }
}

/// The metres in a unit of height, for the EPSG code of a vertical or a compound CRS.
pub fn metres_per_height_unit(epsg: u32) -> Option<f64> {
    let vertical = proj_core::lookup_vertical_epsg(epsg).or_else(|| lookup_epsg(epsg)?.vertical_crs().cloned())?;
    Some(vertical.linear_unit_to_meter())
}

fn define(crs: &Crs) -> Result<CrsDef, String> {
    let look_up = |code: u32| lookup_epsg(code).ok_or_else(|| format!("no definition of EPSG:{code} is built in"));
    let (mut text, base) = match crs {
        Crs::Epsg(code) if OLD_WEB_MERCATOR_CODES.contains(code) => return look_up(WEB_MERCATOR),
        Crs::Epsg(code) => return look_up(*code),
        Crs::Local(_) => (crs.to_string(), None),
        Crs::Unsupported(cause) => return Err(cause.clone()),
        Crs::Defined { text, base } => (text.clone(), *base),
    };
    for (alias, name) in METHOD_ALIASES {
        text = text.replace(&format!("[\"{alias}\""), &format!("[\"{name}\""));
    }
    for polar in ["Stereographic_North_Pole", "Stereographic_South_Pole"] {
        if text.contains(&format!("PROJECTION[\"{polar}\"]")) {
            text = text.replace(polar, "Polar_Stereographic").replace("Standard_Parallel_1", "Standard_Parallel");
        }
    }
    let definition = proj_wkt::parse_crs(&text).map_err(|error| error.to_string().replace(char::is_control, " "))?;
    let (Some(base), Some(projected)) = (base, definition.as_projected()) else { return Ok(definition) };

    let datum = look_up(base)?.datum().clone();
    let unit = projected.linear_unit();
    Ok(CrsDef::Projected(ProjectedCrsDef::new_with_base_geographic_crs(0, base, datum, projected.method(), unit, "")))
}

/// The CRS of longitudes and latitudes to transform to, and the options that make the transform take the right shift.
fn choose_shift(from: &CrsDef, near: Option<DVec2>) -> (CrsDef, SelectionOptions) {
    let [wgs84, etrs89] = [WGS_84, ETRS_89].map(|code| lookup_epsg(code).expect("the registry has both"));
    if from.datum().declares_shift() {
        let source_to_wgs84 = from.datum().to_wgs84().clone();
        let method = OperationMethod::DatumShift { source_to_wgs84, target_to_wgs84: DatumToWgs84::Identity };
        return (wgs84, shift_by(method));
    }
    for target in [&wgs84, &etrs89] {
        if let Some(shift) = near.and_then(|place| best_shift(from, target, place)) {
            return (target.clone(), SelectionOptions::new().with_operation(shift));
        }
    }
    (wgs84, shift_by(OperationMethod::Identity))
}

/// The most accurate shift that needs no grid file and covers a place. Of two equals, it is the more local.
fn best_shift(from: &CrsDef, to: &CrsDef, place: DVec2) -> Option<CoordinateOperationId> {
    let place = Coord::new(nearest_longitude(place.x, 0.0), place.y);
    let mut ranked = Vec::new();
    for shift in proj_core::operation_candidates_between(from, to).ok()? {
        if let Some(id) = shift.id
            && let Some(area) = shift.area_of_use.filter(|area| area.contains_point(place))
            && !shift.deprecated
            && !shift.uses_grids
        {
            let is_superseded = proj_core::lookup_operation(id).is_some_and(|operation| operation.superseded);
            let error = shift.accuracy.map_or(f64::MAX, |accuracy| accuracy.meters);
            ranked.push(((is_superseded, error, square_degrees(&area)), id));
        }
    }
    let (_, best) = ranked.into_iter().reduce(|best, other| if other.0 < best.0 { other } else { best })?;
    Some(best)
}

fn square_degrees(area: &AreaOfUse) -> f64 {
    let width = if area.west <= area.east { area.east - area.west } else { area.east - area.west + 360.0 };
    width * (area.north - area.south)
}

/// Options that make a transform take one shift, whatever the registry holds.
fn shift_by(method: OperationMethod) -> SelectionOptions {
    SelectionOptions::new().with_coordinate_operation(CoordinateOperation {
        id: None,
        name: String::new(),
        source_crs_epsg: None,
        target_crs_epsg: None,
        source_datum_epsg: None,
        target_datum_epsg: None,
        accuracy: None,
        areas_of_use: Default::default(),
        deprecated: false,
        preferred: true,
        approximate: false,
        superseded: false,
        domain: OperationDomain::HorizontalOnly,
        method,
    })
}
