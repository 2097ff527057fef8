//! Runs a kernel with the widest vector instructions that this CPU has.
//!
//! A kernel is written once, as plain loops in `#[inline(always)]` code. [`Cpu::run`] inlines it
//! into one function per instruction set, where the compiler vectorizes it.
#![allow(unsafe_code)]

use std::fmt;
use std::sync::OnceLock;

/// A family of vector instructions that the kernels are compiled for.
///
/// The best one that the CPU has is picked at run time. The environment variable `EWAH_SIMD`
/// (`avx2` or `portable`) picks a narrower one, for measuring.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InstructionSet {
    /// AVX-512 with its population count and byte compression (Ice Lake, Zen 4 and later).
    Avx512,
    /// AVX2 with BMI2.
    Avx2,
    /// Arm's NEON, which every 64-bit Arm CPU has.
    Neon,
    /// Only what the compilation target guarantees.
    Portable,
}

impl InstructionSet {
    /// The instruction set that this process uses.
    pub fn in_use() -> Self {
        Cpu::best().0
    }

    fn name(self) -> &'static str {
        match self {
            Self::Avx512 => "avx512",
            Self::Avx2 => "avx2",
            Self::Neon => "neon",
            Self::Portable => "portable",
        }
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Proof that the CPU has an instruction set: only detection makes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cpu(InstructionSet);

impl Cpu {
    /// The path that every other is tested against.
    pub(crate) const PORTABLE: Self = Self(InstructionSet::Portable);

    /// Every instruction set that this CPU has, widest first.
    pub(crate) fn available() -> Vec<Self> {
        let detected = [
            #[cfg(target_arch = "x86_64")]
            (InstructionSet::Avx512, x86::has_avx512()),
            #[cfg(target_arch = "x86_64")]
            (InstructionSet::Avx2, x86::has_avx2()),
            (InstructionSet::Neon, cfg!(all(target_arch = "aarch64", target_feature = "neon"))),
        ];
        let mut available = Vec::new();
        for (set, is_present) in detected {
            if is_present {
                available.push(Self(set));
            }
        }
        available.push(Self::PORTABLE);
        available
    }

    /// The instruction set to use, detected once.
    #[inline]
    pub(crate) fn best() -> Self {
        static BEST: OnceLock<Cpu> = OnceLock::new();
        *BEST.get_or_init(|| {
            let available = Self::available();
            let wanted = std::env::var("EWAH_SIMD").unwrap_or_default();
            *available.iter().find(|cpu| cpu.0.name() == wanted).unwrap_or(&available[0])
        })
    }

    /// Calls `kernel`, compiled for this instruction set as far as it is inlined: mark the closure
    /// and the functions it calls `#[inline(always)]`.
    #[inline(always)]
    pub(crate) fn run<R>(self, kernel: impl FnOnce() -> R) -> R {
        self.specialize(
            #[inline(always)]
            |_| kernel(),
        )
    }

    /// As [`run`](Self::run), for a kernel that has paths of its own for some instruction sets. It is
    /// given this `Cpu` as a constant, so each compiled copy keeps only its own path.
    #[inline(always)]
    pub(crate) fn specialize<R>(self, kernel: impl FnOnce(Self) -> R) -> R {
        match self.0 {
            // SAFETY: a `Cpu` holds `Avx512` only if `has_avx512` found the features enabled there.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 => unsafe {
                x86::with_avx512(
                    #[inline(always)]
                    || kernel(Self(InstructionSet::Avx512)),
                )
            },
            // SAFETY: a `Cpu` holds `Avx2` only if `has_avx2` found the features enabled there.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => unsafe {
                x86::with_avx2(
                    #[inline(always)]
                    || kernel(Self(InstructionSet::Avx2)),
                )
            },
            // NEON is part of the aarch64 baseline, so one build of a kernel serves both paths.
            #[cfg(target_arch = "aarch64")]
            _ => kernel(self),
            #[cfg(not(target_arch = "aarch64"))]
            _ => out_of_line(
                #[inline(always)]
                || kernel(Self::PORTABLE),
            ),
        }
    }

    /// Whether this proves the features listed for [`InstructionSet::Avx2`].
    #[inline(always)]
    pub(crate) fn has_avx2(self) -> bool {
        matches!(self.0, InstructionSet::Avx2 | InstructionSet::Avx512)
    }

    /// The proof that kernels in AVX-512 intrinsics need, if this has their features.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub(crate) fn avx512(self) -> Option<Avx512> {
        if self.0 == InstructionSet::Avx512 { Some(Avx512(())) } else { None }
    }

    /// The proof that kernels in AVX2 intrinsics need. A CPU with AVX-512 gives none, because the
    /// compiler makes better code of the plain loops there.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub(crate) fn avx2(self) -> Option<Avx2> {
        if self.0 == InstructionSet::Avx2 { Some(Avx2(())) } else { None }
    }

    /// The proof that kernels in NEON intrinsics need, if this has it.
    #[cfg(target_arch = "aarch64")]
    #[inline(always)]
    pub(crate) fn neon(self) -> Option<Neon> {
        if self.0 == InstructionSet::Neon { Some(Neon(())) } else { None }
    }
}

/// Keeps the portable build of a kernel out of its caller, whose stack frame the other builds would
/// pay for.
#[cfg(not(target_arch = "aarch64"))]
#[inline(never)]
fn out_of_line<R>(kernel: impl FnOnce() -> R) -> R {
    kernel()
}

/// Proof that the CPU has the features listed for [`InstructionSet::Avx512`]. The kernels that use
/// them are its methods, in the files named `avx512.rs`.
#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy)]
pub(crate) struct Avx512(());

/// Proof that the CPU has the features listed for [`InstructionSet::Avx2`]. Its methods are fast
/// only where they are inlined into [`run`](Self::run) or [`Cpu::specialize`].
#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy)]
pub(crate) struct Avx2(());

#[cfg(target_arch = "x86_64")]
impl Avx2 {
    /// As [`Cpu::run`], for a kernel that needs no other build.
    #[inline(always)]
    pub(crate) fn run<R>(self, kernel: impl FnOnce() -> R) -> R {
        // SAFETY: an `Avx2` is made only if `has_avx2` found the features enabled there.
        unsafe { x86::with_avx2(kernel) }
    }
}

/// Proof that the CPU has NEON.
#[cfg(target_arch = "aarch64")]
#[derive(Clone, Copy)]
pub(crate) struct Neon(());

#[cfg(target_arch = "x86_64")]
mod x86 {
    /// Detects and enables the same list of features, so that the two cannot drift apart.
    macro_rules! instruction_set {
        ($has:ident, $with:ident: $($feature:tt),+) => {
            pub(super) fn $has() -> bool {
                $(is_x86_feature_detected!($feature))&&+
            }

            $(#[target_feature(enable = $feature)])+
            pub(super) fn $with<R>(kernel: impl FnOnce() -> R) -> R {
                kernel()
            }
        };
    }

    instruction_set!(has_avx2, with_avx2: "avx2", "bmi1", "bmi2", "lzcnt", "popcnt");
    instruction_set!(
        has_avx512, with_avx512: "avx2", "bmi1", "bmi2", "lzcnt", "popcnt",
        "avx512f", "avx512bw", "avx512dq", "avx512vl", "avx512vbmi", "avx512vbmi2", "avx512vpopcntdq"
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Keeps a run that is meant for one instruction set from passing on another.
    #[test]
    fn the_instruction_set_asked_for_is_in_use() {
        let widest = Cpu::available()[0].0.to_string();
        let asked = std::env::var("EWAH_SIMD").unwrap_or(widest);
        assert_eq!(InstructionSet::in_use().to_string(), asked);
    }
}
