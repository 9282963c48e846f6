//! What can be wrong with a world file, and the checksummed blobs that reveal damage.

use crate::error::Error;
use rusqlite::{ErrorCode, Row};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::io;
use std::path::Path;

/// The newest version of the file format that this release reads and writes. It is stored as SQLite's `user_version`.
pub const FORMAT_VERSION: i32 = 2;

/// An error from a world file, before the file's path is attached to make it an [`Error`].
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    /// SQLite could read the file, but its contents are wrong.
    #[error("{0}")]
    Damaged(String),
    #[error("it is not a landform world; `landform world new` makes one")]
    NotAWorld,
    #[error("it is a world of version {0}, and this release reads up to version {FORMAT_VERSION}; upgrade landform")]
    NewerVersion(i32),
    #[error("another writer has replaced its graph; open it afresh")]
    Regraphed,
}

/// What was being done to a file when a fault arose.
#[derive(Clone, Copy)]
pub enum Access {
    Read,
    Write,
}

impl Access {
    fn error(self, path: &Path, cause: io::Error) -> Error {
        match self {
            Self::Read => Error::Read(path.into(), cause),
            Self::Write => Error::Write(path.into(), cause),
        }
    }
}

impl Fault {
    pub fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }

    /// The error that the user sees.
    ///
    /// Bad contents are always an [`Error::Read`]. `access` only decides how to report a failure of the system, such as
    /// a full disk.
    pub fn into_error(self, path: &Path, access: Access) -> Error {
        let invalid_data = |why: String| Error::Read(path.into(), io::Error::new(io::ErrorKind::InvalidData, why));
        let sqlite_code = match &self {
            Self::NotAWorld | Self::NewerVersion(_) => return invalid_data(self.to_string()),
            Self::Regraphed => return access.error(path, io::Error::other(self)),
            Self::Damaged(_) => None,
            Self::Sqlite(error) => error.sqlite_error_code(),
        };
        match sqlite_code {
            Some(ErrorCode::DatabaseBusy) => Error::Locked(path.into()),
            Some(ErrorCode::NotADatabase) => invalid_data(Self::NotAWorld.to_string()),
            // `Unknown` covers a missing table. rusqlite gives no code for a missing row, or a value of the wrong type.
            None | Some(ErrorCode::DatabaseCorrupt | ErrorCode::Unknown | ErrorCode::ConstraintViolation) => {
                invalid_data(format!("the world is damaged ({self}); restore it from a copy"))
            }
            Some(_) => access.error(path, io::Error::other(self)),
        }
    }
}

/// The CRC-32 that is stored beside each blob.
pub fn checksum(bytes: &[u8]) -> u32 {
    zlib_rs::crc32::crc32(0, bytes)
}

/// The blob in a row's first column, provided that it matches the checksum in the second.
pub fn verified_blob<'a>(row: &'a Row) -> Result<&'a [u8], Fault> {
    let blob = row.get_ref(0)?.as_blob().map_err(Fault::damaged)?;
    let stored_checksum: u32 = row.get(1)?;
    if checksum(blob) != stored_checksum {
        return Err(Fault::damaged("a checksum is wrong"));
    }
    Ok(blob)
}

/// The form in which edits and the values derived from them are stored and hashed.
pub fn to_cbor(value: &impl Serialize) -> Vec<u8> {
    let mut cbor = Vec::new();
    ciborium::into_writer(value, &mut cbor).expect("the value is plain data, and a Vec takes any bytes");
    cbor
}

/// Decodes a row whose first columns are `cbor, checksum`.
pub fn decode_cbor<T: DeserializeOwned>(row: &Row) -> Result<T, Fault> {
    ciborium::from_reader(verified_blob(row)?).map_err(Fault::damaged)
}
