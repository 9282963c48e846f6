//! Turns the library's errors and warnings into Python's.

use landform::Error;
use pyo3::exceptions::{PyInterruptedError, PyOSError, PyRuntimeError, PyTimeoutError, PyValueError};
use pyo3::prelude::*;
use std::io;

pyo3::create_exception!(landform, GraphError, PyValueError, "A graph, or one of its assets, is wrong.");

pub trait OrRaise<T> {
    /// The value, or the exception that a Python programmer would expect for the error.
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for landform::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| {
            let message = error.to_string();
            match error {
                Error::Graph(_) => GraphError::new_err(message),
                Error::Input(_) => PyValueError::new_err(message),
                Error::Read(path, cause) | Error::Write(path, cause) => match cause.raw_os_error() {
                    // Python picks the subclass, such as `FileNotFoundError`, by the number. On Windows that is no `errno`.
                    Some(errno) if cfg!(unix) => PyOSError::new_err((errno, message, path.into_os_string())),
                    _ => io::Error::new(cause.kind(), message).into(),
                },
                Error::Locked(_) => PyTimeoutError::new_err(message),
                Error::Cancelled => {
                    PyInterruptedError::new_err("another thread's call on this terrain was interrupted")
                }
                _ => PyRuntimeError::new_err(message),
            }
        })
    }
}

/// Issues each message through Python's `warnings`, as from the user's own line.
pub fn warn_all(py: Python<'_>, messages: impl IntoIterator<Item = impl ToString>) -> PyResult<()> {
    for message in messages {
        py.import("landform._warnings")?.call_method1("warn", (message.to_string(),))?;
    }
    Ok(())
}
