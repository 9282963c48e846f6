//! Checks what C passes by pointer. `name` is always the parameter's, for the error's message.

use crate::status::{Failure, LandformStatus, Outcome, bad_argument, guard};
use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;

pub fn not_null<T>(name: &str, pointer: Option<T>) -> Outcome<T> {
    pointer.ok_or_else(|| Failure { status: LandformStatus::NullPointer, message: format!("`{name}` is null") })
}

/// The body of a function that gives one value. It does no work if the value has nowhere to go.
pub fn give<T>(name: &str, out: Option<&mut MaybeUninit<T>>, body: impl FnOnce() -> Outcome<T>) -> LandformStatus {
    guard(|| {
        not_null(name, out)?.write(body()?);
        Ok(())
    })
}

/// The body of a function that makes a handle, which is null after a failure.
pub fn give_handle<T>(
    name: &str,
    out: Option<&mut MaybeUninit<Option<Box<T>>>>,
    body: impl FnOnce() -> Outcome<T>,
) -> LandformStatus {
    guard(|| {
        let handle = not_null(name, out)?.write(None);
        *handle = Some(Box::new(body()?));
        Ok(())
    })
}

/// # Safety
///
/// Unless it is null, the pointer must lead to a string that ends in a zero, and that stays as it is for `'a`.
pub unsafe fn text<'a>(name: &str, pointer: *const c_char) -> Outcome<&'a str> {
    check_array(name, pointer, 1)?;
    // SAFETY: It is not null, and the caller vouches for the rest.
    let text = unsafe { CStr::from_ptr(pointer) };
    text.to_str().map_err(|_| bad_argument(format!("`{name}` is not UTF-8")))
}

/// # Safety
///
/// Unless it is null, the pointer must lead to `count` values that stay as they are for `'a`.
pub unsafe fn array<'a, T>(name: &str, pointer: *const T, count: usize) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_array(name, pointer, count)?;
    // SAFETY: It is not null, aligned and not too long, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

/// # Safety
///
/// Unless it is null, the pointer must lead to room for `count` values, which nothing else uses for `'a`. They
/// may hold anything, so write each before you read it.
pub unsafe fn out_array<'a, T: Copy>(name: &str, pointer: *mut T, count: usize) -> Outcome<&'a mut [T]> {
    if count == 0 {
        return Ok(&mut []);
    }
    check_array(name, pointer, count)?;
    // SAFETY: It is not null, aligned and not too long, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts_mut(pointer, count) })
}

fn check_array<T>(name: &str, pointer: *const T, count: usize) -> Outcome {
    not_null(name, (!pointer.is_null()).then_some(()))?;
    if !pointer.is_aligned() {
        return Err(bad_argument(format!("`{name}` is not aligned for its type")));
    }
    if std::alloc::Layout::array::<T>(count).is_err() {
        return Err(bad_argument(format!("`{name}` cannot have {count} values")));
    }
    Ok(())
}

/// A graph's names may hold a zero, which would end the string early.
pub fn to_c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}
