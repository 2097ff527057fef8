//! The limits that errors name. `TagIndex` and `Facet` publish them.

pub(super) const MAX_PROFILES: u64 = u32::MAX as u64;
pub(super) const MAX_ATTRIBUTES: usize = 65_535;
pub(super) const MAX_FACET_ATTRIBUTES: usize = 64;
pub(super) const MAX_FACET_ATTRIBUTES_WITH_MISSING: usize = 10;
pub(super) const MAX_PERIODS: usize = 1 << 16;
pub(super) const MAX_RETENTION_CELLS: usize = 1 << 22;
