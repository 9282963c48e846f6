//! Turns errors and panics into a status, and keeps the message for the caller to fetch.

use crate::pointers::to_c_string;
use landform::Error;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// How a call ended. Later versions may add more kinds of failure.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum LandformStatus {
    /// It worked.
    Ok = 0,
    /// A pointer was null.
    NullPointer = 1,
    /// An argument is wrong, or past a limit.
    BadArgument = 2,
    /// A graph, or one of its assets, is wrong.
    BadGraph = 3,
    /// A file cannot be read or written, or is damaged.
    FileError = 4,
    /// Another writer has a world's file locked.
    Locked = 5,
    /// The GPU is missing, unfit for the job, or lost.
    GpuError = 6,
    /// A scene has stopped after an earlier error.
    Stopped = 7,
    /// landform has a bug. Free the handles that the call was given.
    InternalError = 8,
}

pub struct Failure {
    pub status: LandformStatus,
    pub message: String,
}

pub type Outcome<T = ()> = Result<T, Failure>;

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Graph(_) => LandformStatus::BadGraph,
            Error::Input(_) => LandformStatus::BadArgument,
            Error::Read(..) | Error::Write(..) => LandformStatus::FileError,
            Error::Locked(_) => LandformStatus::Locked,
            Error::NoAdapter(_) | Error::Unsupported(_) | Error::Device(_) => LandformStatus::GpuError,
            Error::Stopped(_) => LandformStatus::Stopped,
            _ => LandformStatus::InternalError,
        };
        Self { status, message: error.to_string() }
    }
}

pub fn bad_argument(message: impl Into<String>) -> Failure {
    Failure { status: LandformStatus::BadArgument, message: message.into() }
}

/// Runs the body of one of the API's functions, so that no panic leaves it.
pub fn guard(body: impl FnOnce() -> Outcome) -> LandformStatus {
    let failure = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return LandformStatus::Ok,
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            let message = format!("landform has a bug: {}", cause.unwrap_or("it panicked"));
            Failure { status: LandformStatus::InternalError, message }
        }
    };
    // A destructor may call in while its thread is ending, and the message is then gone.
    _ = MESSAGE.try_with(|message| message.replace(to_c_string(&failure.message)));
    failure.status
}

/// Why the last call that failed on this thread did so. It is never null, and is good until the next such failure.
#[unsafe(no_mangle)]
pub extern "C" fn landform_error_message() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        let status = guard(|| panic!("row {} is missing", 7));
        assert!(matches!(status, LandformStatus::InternalError));
        MESSAGE.with_borrow(|message| assert_eq!(message.to_str(), Ok("landform has a bug: row 7 is missing")));
    }
}
