//! Gives every large allocation fresh memory with huge pages, as our filters take for themselves.
//! Without it the peers alone would pay for misses in the address cache.
#![expect(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr;

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

struct HugePages;

/// Whether this can fill a huge page, and the start of any page is aligned enough for it.
fn is_mapped(layout: Layout) -> bool {
    layout.size() >= 2 << 20 && layout.align() <= 4096
}

/// `bytes` zeros, or null.
fn map(bytes: usize) -> *mut u8 {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: an anonymous map at an address that the system chooses touches no memory in use.
    let pages = unsafe { libc::mmap(ptr::null_mut(), bytes, access, flags, -1, 0) };
    if pages == libc::MAP_FAILED {
        return ptr::null_mut();
    }
    // SAFETY: these are the pages just mapped, and the hint does not change their contents.
    unsafe { libc::madvise(pages, bytes, libc::MADV_HUGEPAGE) };
    pages.cast()
}

// SAFETY: a map is large and aligned enough for its layout. The layout alone decides where a block
// comes from, so each goes back to its source.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        if is_mapped(layout) { map(layout.size()) } else { unsafe { System.alloc(layout) } }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        if is_mapped(layout) { map(layout.size()) } else { unsafe { System.alloc_zeroed(layout) } }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if is_mapped(layout) {
            // SAFETY: `map` returned this block for this size, and the caller is done with it.
            unsafe { libc::munmap(block.cast(), layout.size()) };
        } else {
            // SAFETY: `System` returned this block for this layout.
            unsafe { System.dealloc(block, layout) };
        }
    }
}
