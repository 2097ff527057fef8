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
