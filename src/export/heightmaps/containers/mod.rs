//! The file formats around a map's pixels. Each takes them a band at a time.
//!
//! The TIFF and EXR libraries only lend out their writers, so a container cannot be an object that is fed rows. It
//! writes its header, calls a [`RowSource`] with a [`RowSink`] to send all the rows to, and then ends the file.

mod exr;
mod geotiff;
mod png;

use super::encoding::Encoding;
use crate::assets::Geo;
use crate::error::Result;
use crate::export::output::Output;
use crate::grid::MapGrid;
use std::io::{self, Write};

/// The start of a zlib stream. PNG and EXR both hold such streams.
const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];
/// The Adler-32 checksum of no bytes.
const EMPTY_CHECKSUM: u32 = 1;

/// A file format.
///
/// The variants' names go into fingerprints, through `Debug`, so they must not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    /// The pixels alone, with no header.
    Raw,
    Png,
    Tiff,
    Exr,
}

/// Takes the index of one of a tile's outputs, and the pixels of that output's next band.
pub type RowSink<'a> = &'a mut (dyn FnMut(usize, &[u8]) -> io::Result<()> + Send);

/// Sends all of a tile's rows to a sink. It is called once.
pub type RowSource<'a> = &'a mut dyn FnMut(RowSink) -> Result<()>;

/// What a file's header must say.
pub struct ImageInfo<'a> {
    pub grid: &'a MapGrid,
    pub encoding: Encoding,
    /// Where the world lies on the Earth, if the graph says.
    pub geo: Option<&'a Geo>,
}

impl Container {
    /// Writes a tile's files, without committing them. Only PNGs come several to a tile.
    pub fn write(self, outputs: &mut [Output], info: &ImageInfo, source: RowSource) -> Result<()> {
        match self {
            Self::Raw => source(&mut |_, rows| outputs[0].file.write_all(rows)),
            Self::Png => png::write(outputs, info, source),
            Self::Tiff => geotiff::write(&mut outputs[0], info, source),
            Self::Exr => exr::write(&mut outputs[0], info, source),
        }
    }
}
