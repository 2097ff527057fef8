//! Starts to fetch memory before it is needed, where the target has a way to ask for that.

/// The cache to fetch into.
#[derive(Clone, Copy)]
pub(crate) enum Cache {
    /// For a line that is read very soon.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code, reason = "only `bulk` asks there"))]
    L1,
    /// For one line of many: this cache can wait for more lines at once than the first level.
    L2,
}

/// Asks for the cache line of `items[offset]`. An offset past the end is harmless.
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
#[inline(always)]
pub(crate) fn prefetch<T>(cache: Cache, items: &[T], offset: usize) {
    use std::arch::x86_64::*;

    let address = items.as_ptr().wrapping_add(offset).cast::<i8>();
    // SAFETY: every x86-64 CPU has the instruction, and it cannot fault at any address.
    unsafe {
        match cache {
            Cache::L1 => _mm_prefetch::<_MM_HINT_T0>(address),
            Cache::L2 => _mm_prefetch::<_MM_HINT_T1>(address),
        }
    }
}

/// Asks for the cache line of `items[offset]`. An offset past the end is harmless.
#[cfg(target_arch = "aarch64")]
#[allow(unsafe_code)]
#[inline(always)]
pub(crate) fn prefetch<T>(cache: Cache, items: &[T], offset: usize) {
    use std::arch::asm;

    let address = items.as_ptr().wrapping_add(offset);
    // SAFETY: every aarch64 CPU has the instruction, whose intrinsic is not stable yet. It changes
    // no register or memory, and cannot fault at any address.
    unsafe {
        match cache {
            Cache::L1 => {
                asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
            }
            Cache::L2 => {
                asm!("prfm pldl2keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
            }
        }
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
#[inline(always)]
pub(crate) fn prefetch<T>(_: Cache, _items: &[T], _offset: usize) {}
