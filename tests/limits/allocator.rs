//! An allocator that fails once a thread holds too much, as the system's does under a memory limit.
//! The fuzzer uses it too.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

#[global_allocator]
static ALLOCATOR: Capped = Capped;

thread_local! {
    /// The bytes that this thread may still take.
    static ROOM: Cell<usize> = const { Cell::new(usize::MAX) };
}

/// Runs `job` with room for `bytes` more on this thread. If it needs more and cannot do without,
/// the process aborts.
pub fn within<T>(bytes: usize, job: impl FnOnce() -> T) -> T {
    let outer = ROOM.replace(bytes);
    let result = job();
    ROOM.set(outer);
    result
}

struct Capped;

/// Calls `allocate` if there is room for a block to go from `old` to `new` bytes.
fn resize(old: usize, new: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    match ROOM.get().saturating_add(old).checked_sub(new) {
        Some(room) => ROOM.set(room),
        // A backtrace takes memory to print.
        None if std::thread::panicking() => {}
        None => return std::ptr::null_mut(),
    }
    allocate()
}

// SAFETY: each call either fails, as any may, or is handed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Capped {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise is the one that the system's allocator asks for.
        resize(0, layout.size(), || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        resize(0, layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        resize(layout.size(), size, || unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        ROOM.set(ROOM.get().saturating_add(layout.size()));
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}
