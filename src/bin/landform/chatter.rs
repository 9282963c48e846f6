//! Keeps what graphics drivers print off the user's terminal.
//!
//! While adapters are listed and opened, drivers that do not even suit the machine complain straight to the process's
//! stderr. So for that long, stderr goes to a temporary file. Only Unix's drivers do this.

use std::io::{self, Write};

/// Does some work that opens adapters. What the drivers say is only shown if it fails, since that may then say why.
pub fn hushed<T, E>(work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    let (result, chatter) = captured(work);
    if result.is_err() {
        _ = io::stderr().write_all(chatter.as_bytes());
    }
    result
}

#[cfg(not(unix))]
pub fn captured<T>(work: impl FnOnce() -> T) -> (T, String) {
    (work(), String::new())
}

/// Does some work, and also returns what was written to stderr meanwhile.
#[cfg(unix)]
pub fn captured<T>(work: impl FnOnce() -> T) -> (T, String) {
    use rustix::stdio::dup2_stderr;
    use std::io::{Read, Seek};
    use std::os::fd::AsFd;
    use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

    let divert = || -> io::Result<_> {
        let original = io::stderr().as_fd().try_clone_to_owned()?;
        let file = tempfile::tempfile()?;
        dup2_stderr(&file)?;
        Ok((original, file))
    };
    // Some chatter is better than no job.
    let Ok((original, mut file)) = divert() else { return (work(), String::new()) };
    let result = catch_unwind(AssertUnwindSafe(work));
    _ = dup2_stderr(original);

    let mut chatter = Vec::new();
    _ = file.rewind().and_then(|()| file.read_to_end(&mut chatter));
    match result {
        Ok(value) => (value, String::from_utf8_lossy(&chatter).into_owned()),
        Err(panic) => {
            // The panic's own message is in there.
            _ = io::stderr().write_all(&chatter);
            resume_unwind(panic)
        }
    }
}
