//! Gets past pointers that lead out of a TIFF, where they have nothing to do with its picture.
//!
//! Editors leave such pointers behind in their own tags, or as the link to a next directory. libtiff ignores them, but
//! `tiff-reader` reads every tag of every directory, and would refuse the file. So it is shown zeros in their place.
//!
//! ```text
//! a directory   the number of entries   the entries   the next directory's offset
//! an entry      tag   type   the number of values   the values if they fit, or else their offset
//! ```

use std::ops::Range;
use tiff_reader::header::TiffHeader;
use tiff_reader::source::TiffSource;
use tiff_reader::{ByteOrder, TagType};

/// The tags that are read and whose values may lie apart from their entries: the sample types, the blocks' offsets and
/// sizes, the palette, JPEG's tables, and those of GeoTIFF and GDAL. A file that has lost one is damaged.
const NEEDED_TAGS: [u64; 17] =
    [258, 273, 279, 320, 324, 325, 338, 339, 347, 33_550, 33_922, 34_264, 34_735, 34_736, 34_737, 42_112, 42_113];
const MAX_ENTRIES: u64 = 4096;

/// The bytes that must read as 0 for the first directory to stand alone, and to hold no needless stray pointer.
pub fn bytes_to_hide(file: &dyn TiffSource) -> Option<Vec<Range<u64>>> {
    let header = TiffHeader::parse(&file.read_exact_at(0, file.len().min(16) as usize).ok()?).ok()?;
    let number_at = |offset: u64, length: u64| {
        let mut bytes = file.read_exact_at(offset, length as usize).ok()?;
        if header.byte_order == ByteOrder::LittleEndian {
            bytes.reverse();
        }
        Some(bytes.into_iter().fold(0, |number, byte| number << 8 | u64::from(byte)))
    };
    let (count_bytes, offset_bytes) = if header.is_bigtiff() { (8, 8) } else { (2, 4) };
    let entry_count = number_at(header.first_ifd_offset, count_bytes).filter(|&count| count <= MAX_ENTRIES)?;

    let mut hidden = Vec::new();
    let mut entry = header.first_ifd_offset + count_bytes;
    for _ in 0..entry_count {
        let tag = number_at(entry, 2)?;
        let value_bytes = TagType::from_code(number_at(entry + 2, 2)? as u16).element_size() as u64;
        let count_field = entry + 4;
        let offset_field = count_field + offset_bytes;
        let length = number_at(count_field, offset_bytes)?.saturating_mul(value_bytes);
        let end = number_at(offset_field, offset_bytes)?.saturating_add(length);
        if length > offset_bytes && end > file.len() && !NEEDED_TAGS.contains(&tag) {
            hidden.push(count_field..offset_field);
        }
        entry = offset_field + offset_bytes;
    }
    hidden.push(entry..entry + offset_bytes);
    Some(hidden)
}
