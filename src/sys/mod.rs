//! The machine: vector instructions, the kernels that several parts share, threads and pages.

pub(crate) mod bits;
pub(crate) mod marks;
pub(crate) mod pages;
pub(crate) mod simd;
pub(crate) mod threads;
