//! The name of a coordinate reference system (CRS), from any of the forms in which files and users write it.
//!
//! *WKT* is the well-known text that a `.prj` file holds, such as `PROJCS["name", …, AUTHORITY["EPSG","32632"]]`.

use super::projection::{self, Projection};
use std::fmt;

/// The most characters of a CRS's own name that a message repeats.
const MAX_NAME_CHARS: usize = 80;
/// In degrees.
const ORIGIN_TOLERANCE: f64 = 1e-9;
/// The endings of the names that longitude and latitude on WGS 84 go by, without a code. NAD83 is taken as the same.
const NAMES_OF_DEGREES: [&str; 6] = ["CRS84", "CRS84H", "CRS:84", "CRS83", "WGS84", "WGS 84"];
/// The keywords that start the part of a WKT which is about heights.
const VERTICAL_KEYWORDS: [&str; 3] = ["VERTCS[", "VERT_CS[", "VERTCRS["];
/// The keywords that start the part of a WKT which is about positions. A projected one holds a geographic one.
const HORIZONTAL_KEYWORDS: [&str; 4] = ["PROJCS[", "PROJCRS[", "GEOGCS[", "GEOGCRS["];

/// What a pair of coordinates means. East or longitude always comes first, as it does in GIS files.
#[derive(Clone, Debug, PartialEq)]
pub enum Crs {
    Epsg(u32),
    /// The transverse Mercator on WGS 84 whose origin is this longitude and latitude.
    Local([f64; 2]),
    /// A definition in WKT, or as a PROJ string.
    Defined {
        text: String,
        /// The EPSG code of the geographic CRS that it projects, if that is known apart from the text.
        base: Option<u32>,
    },
    /// A GeoTIFF's own definition that cannot be followed, with the reason. It is only refused when it is used.
    Unsupported(String),
}

impl Crs {
    /// Longitude and latitude on WGS 84.
    pub const DEGREES: Self = Self::Epsg(4326);

    /// Reads a name such as `EPSG:2154` or `urn:ogc:def:crs:EPSG::2154`, or a definition. Heights are left out.
    ///
    /// A text that means nothing is only refused when it is used.
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        // Changing only ASCII letters keeps every offset.
        let upper = text.to_ascii_uppercase();
        let (code, definition) = match wkt_element(&upper, &HORIZONTAL_KEYWORDS) {
            // A bound CRS wraps the element in its shift to WGS 84, which must stay with it.
            Some(_) if upper.starts_with("BOUNDCRS") => (None, text),
            Some(element) => (wkt_code(&upper[element.clone()]), &text[element]),
            None => (code_in_name(&upper), text),
        };
        match code {
            Some(code) => Self::Epsg(code),
            None => Self::Defined { text: definition.into(), base: None },
        }
    }

    /// Whether two are equal, but for the digits that a local grid's origin loses on its way through GDAL.
    pub fn is_same_grid(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Local(a), Self::Local(b)) => (0..2).all(|axis| (a[axis] - b[axis]).abs() < ORIGIN_TOLERANCE),
            _ => self == other,
        }
    }

    pub fn is_supported(&self) -> bool {
        Projection::new(self, None).is_ok()
    }

    pub fn is_in_feet(&self) -> bool {
        let metres_per_unit = Projection::new(self, None).ok().and_then(|projection| projection.metres_per_unit());
        metres_per_unit.is_some_and(|metres| (0.3..0.31).contains(&metres))
    }

    /// The metres in a unit of height, if a CRS's text has a vertical part: in WKT, or as in `EPSG:26913+6360`.
    pub fn metres_per_height_unit(text: &str) -> Option<f64> {
        let upper = text.trim().to_ascii_uppercase();
        if let Some(element) = wkt_element(&upper, &VERTICAL_KEYWORDS) {
            let (_, unit) = upper[element].rsplit_once("UNIT[")?;
            let (_, after_name) = unit.split_once("\",")?;
            return after_name.split([',', ']']).next()?.trim().parse().ok();
        }
        let codes = upper.strip_prefix("EPSG:")?;
        let vertical_code = codes.rsplit('+').next()?;
        projection::metres_per_height_unit(vertical_code.trim().parse().ok()?)
    }
}

/// A short name, for messages. For an EPSG code or a local grid, GDAL takes it too.
impl fmt::Display for Crs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Epsg(code) => write!(f, "EPSG:{code}"),
            Self::Local([longitude, latitude]) => {
                write!(f, "+proj=tmerc +lon_0={longitude} +lat_0={latitude} +k=1 +datum=WGS84")
            }
            Self::Unsupported(_) => f.write_str("that it defines"),
            Self::Defined { text, .. } => {
                // A WKT's name is its first quoted text.
                let name = text.split('"').nth(1).unwrap_or(text);
                let shortened: String = name.chars().take(MAX_NAME_CHARS).collect();
                write!(f, "`{}`", shortened.escape_debug())
            }
        }
    }
}

/// The code in `2154`, `EPSG:2154`, `EPSG:26913+6360`, or a URN or a URL that ends in one.
fn code_in_name(upper: &str) -> Option<u32> {
    let is_proj_string = upper.contains('=');
    if is_proj_string {
        return None;
    }
    if NAMES_OF_DEGREES.iter().any(|name| upper.ends_with(name)) {
        return Some(4326);
    }
    // A compound URN lists its parts after a prefix, as in `urn:ogc:def:crs,crs:EPSG::4326,crs:EPSG::5773`.
    let horizontal = upper.trim_start_matches("URN:OGC:DEF:CRS,").split(['+', ',']).next()?;
    let last_part = horizontal.rsplit([':', '/']).next()?;
    let has_other_authority = last_part != horizontal && !horizontal.contains("EPSG");
    if has_other_authority { None } else { last_part.trim().parse().ok() }
}

/// Where the first element with one of some keywords lies in a WKT, up to its closing bracket.
fn wkt_element(wkt: &str, keywords: &[&str]) -> Option<std::ops::Range<usize>> {
    let start = keywords.iter().filter_map(|keyword| wkt.find(keyword)).min()?;
    let mut depth = 0;
    let mut is_quoted = false;
    for (offset, character) in wkt[start..].char_indices() {
        match character {
            '"' => is_quoted = !is_quoted,
            '[' if !is_quoted => depth += 1,
            ']' if !is_quoted && depth == 1 => return Some(start..start + offset + 1),
            ']' if !is_quoted => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The EPSG code of a WKT element. It is the element's last child: `AUTHORITY["EPSG","2154"]` or `ID["EPSG",2154]`.
fn wkt_code(element: &str) -> Option<u32> {
    let compact: String = element.chars().filter(|&character| !character.is_whitespace() && character != '"').collect();
    let (_, last_child) = compact.strip_suffix("]]")?.rsplit_once("[EPSG,")?;
    last_child.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_a_code_is_read() {
        for name in [
            "EPSG:2154",
            " epsg: 2154 ",
            "2154",
            "EPSG:2154+5720",
            "urn:ogc:def:crs:EPSG::2154",
            "urn:ogc:def:crs:EPSG:6.6:2154",
            "urn:ogc:def:crs,crs:EPSG::2154,crs:EPSG::5720",
            "http://www.opengis.net/def/crs/EPSG/0/2154",
            r#"PROJCS["a]", GEOGCS["b", AUTHORITY["EPSG","4171"]], AUTHORITY["EPSG", "2154"]]"#,
            r#"COMPOUNDCRS["c", PROJCRS["a", ID["EPSG",2154]], VERTCRS["v", ID["EPSG",5720]], ID["EPSG",5698]]"#,
        ] {
            assert_eq!(Crs::parse(name), Crs::Epsg(2154), "{name}");
        }
    }

    #[test]
    fn the_code_of_a_part_is_not_taken_for_the_whole() {
        for name in [r#"PROJCS["a", UNIT["metre", 1, AUTHORITY["EPSG","9001"]]]"#, "ESRI:102003", "+proj=utm +zone=3"] {
            assert!(matches!(Crs::parse(name), Crs::Defined { .. }), "{name}");
        }
    }

    #[test]
    fn heights_take_the_unit_of_the_vertical_part() {
        let horizontal = r#"PROJCS["a", UNIT["Meter",1.0]]"#;
        let with_heights = format!(r#"{horizontal},VERTCS["v", PARAMETER["Direction",1.0], UNIT["Foot",0.3048]]"#);
        assert_eq!(Crs::metres_per_height_unit(horizontal), None);
        assert_eq!(Crs::metres_per_height_unit(&with_heights), Some(0.3048));
    }
}
