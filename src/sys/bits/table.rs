//! Lists set bits a byte at a time: one vector load, addition and store on every instruction set.

use super::decoder::Scratch;
use crate::sys::marks::marks_in_stride;
use crate::sys::simd::Cpu;

/// For each byte, the indexes of its set bits, and zeros after them.
pub(in crate::sys) const BIT_INDEXES: [[u16; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut rest, mut len) = (byte as u8, 0);
        while rest != 0 {
            table[byte][len] = rest.trailing_zeros() as u16;
            rest &= rest - 1;
            len += 1;
        }
        byte += 1;
    }
    table
};

/// The number of set bits. Arm and the x86-64 baseline cannot count those of a register.
#[inline(always)]
pub(in crate::sys) fn ones_in_byte(byte: u8) -> usize {
    static COUNTS: [u8; 256] = {
        let (mut counts, mut byte) = ([0; 256], 0);
        while byte < 256 {
            counts[byte] = byte.count_ones() as u8;
            byte += 1;
        }
        counts
    };
    usize::from(COUNTS[usize::from(byte)])
}

/// Writes the positions of the set bits to `out`, which has room for 64 a word, and returns their
/// number. It takes as long however many there are. `between_steps` is shown those written so far.
#[inline(always)]
pub(super) fn decode_dense(
    cpu: Cpu,
    words: &[u64],
    out: &mut [u16],
    mut between_steps: impl FnMut(&[u16]),
) -> usize {
    let mut len = 0;
    for (index, &bits) in words.iter().enumerate() {
        between_steps(&out[..len]);
        len = decode_word(cpu, bits, index as u16 * 64, out, len);
    }
    len
}

/// As [`decode_dense`], but lists the bytes that are not zero first, and then looks up only those.
#[inline(always)]
pub(super) fn decode_sparse(
    cpu: Cpu,
    strides: &[[u64; 8]],
    offsets: &mut Scratch,
    out: &mut [u16],
    mut between_steps: impl FnMut(&[u16]),
) -> usize {
    let mut kept = 0;
    for (index, stride) in strides.iter().enumerate() {
        let present = !marks_in_stride(bytemuck::cast_ref(stride), [0]);
        kept = decode_word(cpu, present, index as u16 * 64, offsets, kept);
    }
    let bytes: &[u8] = bytemuck::cast_slice(strides);
    let mut len = 0;
    let (steps, rest) = offsets[..kept].as_chunks::<8>();
    for step in steps {
        let listed = len;
        let room = out[len..].first_chunk_mut::<{ 8 * 8 }>().expect("room for 8 positions a byte");
        let mut added = 0;
        for &offset in step {
            added = decode_byte(cpu, bytes[usize::from(offset)], [offset * 8; 8], room, added);
        }
        len += added;
        between_steps(&out[..listed]);
    }
    for &offset in rest {
        len = decode_byte(cpu, bytes[usize::from(offset)], [offset * 8; 8], out, len);
    }
    len
}

#[inline(always)]
fn decode_word(cpu: Cpu, bits: u64, first: u16, out: &mut [u16], len: usize) -> usize {
    let room = out[len..].first_chunk_mut::<64>().expect("room for 64 positions a word");
    let (mut firsts, mut added) = ([first; 8], 0);
    for byte in bits.to_le_bytes() {
        added = decode_byte(cpu, byte, firsts, room, added);
        firsts = add(firsts, [8; 8]);
    }
    len + added
}

/// Writes the byte's positions after the first `len` of `out`, and rubbish after them. Returns the
/// new length.
#[inline(always)]
fn decode_byte(cpu: Cpu, byte: u8, firsts: [u16; 8], out: &mut [u16], len: usize) -> usize {
    out[len..len + 8].copy_from_slice(&add(BIT_INDEXES[usize::from(byte)], firsts));
    // With an instruction to count them, the compiler also sees that the next store is in bounds.
    len + if cpu.has_avx2() { byte.count_ones() as usize } else { ones_in_byte(byte) }
}

#[inline(always)]
fn add(mut sums: [u16; 8], other: [u16; 8]) -> [u16; 8] {
    for lane in 0..8 {
        sums[lane] += other[lane];
    }
    sums
}
