//! Tests a sorted list of offsets against 65,536 bits.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod eights;
#[cfg(target_arch = "aarch64")]
mod neon;
#[cfg(test)]
mod tests;

use super::simd::Cpu;

/// A bit for each `u16`.
type Words = [u64; 1024];
type Offsets = [u16; 4096];

/// Copies the ascending offsets whose bit is set, or with `inverted` clear, to `out`, which must
/// have room for all `offsets`. Returns how many.
pub(crate) fn probe(
    cpu: Cpu,
    offsets: &[u16],
    words: &Words,
    inverted: bool,
    out: &mut Offsets,
) -> usize {
    // This path reads all the words, where a few probes touch only a few cache lines.
    #[cfg(target_arch = "x86_64")]
    if offsets.len() >= 96
        && let Some(avx512) = cpu.avx512()
    {
        return avx512.probe(offsets, words, inverted, out);
    }
    cpu.specialize(
        #[inline(always)]
        |cpu| {
            let (rest, mut kept) = probe_bulk(cpu, offsets, words, inverted, out);
            for &offset in rest {
                out[kept % out.len()] = offset;
                let is_set = words[usize::from(offset / 64)] >> (offset % 64) & 1 == 1;
                kept += usize::from(is_set != inverted);
            }
            kept
        },
    )
}

/// Probes eight offsets at a time, if this CPU can. Returns those left over, and the number kept.
#[cfg_attr(
    not(any(target_arch = "x86_64", target_arch = "aarch64")),
    expect(unused_variables, reason = "one path for every `cpu`")
)]
#[inline(always)]
fn probe_bulk<'a>(
    cpu: Cpu,
    offsets: &'a [u16],
    words: &Words,
    inverted: bool,
    out: &mut Offsets,
) -> (&'a [u16], usize) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = cpu.avx2() {
        return eights::probe(avx2, offsets, words, inverted, out);
    }
    #[cfg(target_arch = "aarch64")]
    if let Some(neon) = cpu.neon() {
        return eights::probe(neon, offsets, words, inverted, out);
    }
    (offsets, 0)
}
