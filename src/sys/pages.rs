//! Memory straight from the system: zeroed, aligned, and free of cost until it is written.

use memmap2::MmapMut;

/// The size of the pages to ask for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PageSize {
    /// For memory of which only scattered parts may be written.
    #[cfg(feature = "bulk")]
    Small,
    /// Random probes of small pages miss the address cache too.
    Huge,
}

/// `bytes` zeros, unless the system refuses them.
pub(crate) fn zeroed(bytes: usize, _size: PageSize) -> Option<MmapMut> {
    let pages = MmapMut::map_anon(bytes).ok()?;
    #[cfg(target_os = "linux")]
    if _size == PageSize::Huge {
        // It is only a hint.
        let _ = pages.advise(memmap2::Advice::HugePage);
    }
    Some(pages)
}

/// Gives the system the freed memory that the allocator would keep for later.
#[cfg(feature = "ingest")]
#[allow(unsafe_code)]
pub(crate) fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes the allocator's locks, and touches no memory that is in use.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// The `items` in a vector that [prefers huge pages](prefer_huge_pages).
#[inline]
pub(crate) fn collect_huge<T>(items: impl ExactSizeIterator<Item = T>) -> Vec<T> {
    let mut buffer = Vec::with_capacity(items.len());
    prefer_huge_pages(&buffer);
    buffer.extend(items);
    buffer
}

/// Asks for huge pages under a large buffer. Filling small ones takes longer in faults than in
/// copying, and probing them misses the address cache.
#[allow(unsafe_code)]
pub(crate) fn prefer_huge_pages<T>(_buffer: &Vec<T>) {
    #[cfg(target_os = "linux")]
    if let bytes @ 0x40_0000.. = _buffer.capacity() * size_of::<T>() {
        // SAFETY: neither call changes any memory. The advice is for whole pages, so that the
        // allocator can still resize its mapping, and the buffer works as before if it is refused.
        unsafe {
            let lead = _buffer.as_ptr().addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            let start = _buffer.as_ptr().wrapping_byte_sub(lead).cast_mut().cast();
            libc::madvise(start, lead + bytes, libc::MADV_HUGEPAGE);
        }
    }
}

/// Whether the system would grant so many `bytes` now.
pub(crate) fn is_available(bytes: u64) -> bool {
    // Reserving touches no page. Without `black_box` the compiler would drop it as unused.
    let mut trial = Vec::<u8>::new();
    let granted = trial.try_reserve_exact(bytes.try_into().unwrap_or(usize::MAX));
    std::hint::black_box(trial);
    granted.is_ok()
}
