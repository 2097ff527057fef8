//! The machine: vector instructions, the kernels that several parts share, threads and pages.
//!
//! A kernel is a plain loop that [`simd::Cpu::run`] compiles for each instruction set. Where
//! intrinsics beat that, they go in a file beside the loop that is named after their instruction
//! set, such as `bits/avx512.rs`. The plain form picks among them, and is their reference in tests.

pub(crate) mod bits;
pub(crate) mod counters;
pub(crate) mod deposit;
pub(crate) mod marks;
pub(crate) mod pages;
#[cfg(target_arch = "x86_64")]
pub(crate) mod popcount;
pub(crate) mod prefetch;
pub(crate) mod probe;
#[cfg(any(feature = "bulk", feature = "ingest"))]
pub(crate) mod progress;
pub(crate) mod simd;
pub(crate) mod threads;
