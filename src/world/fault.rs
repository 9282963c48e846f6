//! What can be wrong with a world file, and the checksums that show it.

use super::file::VERSION;
use crate::error::Error;
use rusqlite::{ErrorCode, Row};
use std::io;
use std::path::{Path, PathBuf};

/// An error that does not know its file yet.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error("{0}")]
    Damage(String),
    #[error("it is not a landform world; `landform world new` makes one")]
    Foreign,
    #[error("it is a world of version {0}, and this release reads version {VERSION}; upgrade landform")]
    Newer(i32),
}

impl Fault {
    pub fn damage(cause: impl ToString) -> Self {
        Self::Damage(cause.to_string())
    }

    /// `otherwise` is the error for a failure of the disk.
    pub fn in_file(self, path: &Path, otherwise: fn(PathBuf, io::Error) -> Error) -> Error {
        let refusal = |why: String| Error::Read(path.into(), io::Error::new(io::ErrorKind::InvalidData, why));
        let code = if let Self::Sqlite(error) = &self { error.sqlite_error_code() } else { None };
        match (self, code) {
            (_, Some(ErrorCode::DatabaseBusy)) => Error::Locked(path.into()),
            (_, Some(ErrorCode::NotADatabase)) => refusal(Self::Foreign.to_string()),
            (fault @ (Self::Foreign | Self::Newer(_)), _) => refusal(fault.to_string()),
            (fault, None | Some(ErrorCode::DatabaseCorrupt | ErrorCode::Unknown | ErrorCode::ConstraintViolation)) => {
                refusal(format!("the world is damaged ({fault}); restore it from a copy"))
            }
            (fault, _) => otherwise(path.into(), io::Error::other(fault.to_string())),
        }
    }
}

pub fn checksum(bytes: &[u8]) -> u32 {
    zlib_rs::crc32::crc32(0, bytes)
}

/// A row's first column, if its second is the checksum.
pub fn checked<'a>(row: &'a Row) -> Result<&'a [u8], Fault> {
    let bytes = row.get_ref(0)?.as_blob().map_err(Fault::damage)?;
    if checksum(bytes) == row.get::<_, u32>(1)? { Ok(bytes) } else { Err(Fault::damage("a checksum is wrong")) }
}
