//! The layout of a table in a file, whichever it is.

use super::buckets::Buckets;
use super::counting::Counters;
use super::hash::KeyHash;
use super::probes::Probes;
use super::table::{Layout, Memory};
use super::{BloomFilter, CounterWidth, FilterKind};
use crate::FileError;
use crate::store::{Damage, Record, RecordWriter};
use crate::sys::simd::Cpu;

macro_rules! any_layout {
    ($($Layout:ident),*) => {
        #[derive(Clone, Copy)]
        pub enum AnyLayout {
            $($Layout($Layout),)*
        }

        impl AnyLayout {
            /// [`Layout::contains`] in memory, with the instructions that suit the layout.
            #[inline(always)]
            pub(super) fn holds(&self, cells: &[u8], hash: KeyHash) -> bool {
                let Ok(found) = match self {
                    $(Self::$Layout(layout) => layout.cpu().run(
                        #[inline(always)]
                        move || layout.contains(cells, hash),
                    ),)*
                };
                found
            }
        }

        impl Layout for AnyLayout {
            fn bytes(self) -> u128 {
                match self {
                    $(Self::$Layout(layout) => layout.bytes(),)*
                }
            }

            #[inline(always)]
            fn cpu(self) -> Cpu {
                match self {
                    $(Self::$Layout(layout) => layout.cpu(),)*
                }
            }

            #[inline(always)]
            fn cache_lines(self, hash: KeyHash, visit: impl FnMut(usize)) {
                match self {
                    $(Self::$Layout(layout) => layout.cache_lines(hash, visit),)*
                }
            }

            #[inline(always)]
            fn contains<M: Memory + ?Sized>(self, memory: &M, hash: KeyHash) -> Result<bool, M::Error> {
                match self {
                    $(Self::$Layout(layout) => layout.contains(memory, hash),)*
                }
            }
        }

        $(
            impl From<$Layout> for AnyLayout {
                fn from(layout: $Layout) -> Self {
                    Self::$Layout(layout)
                }
            }

            impl TryFrom<AnyLayout> for $Layout {
                type Error = ();

                fn try_from(any: AnyLayout) -> Result<Self, ()> {
                    if let AnyLayout::$Layout(layout) = any { Ok(layout) } else { Err(()) }
                }
            }
        )*
    };
}

any_layout!(Probes, Counters, Buckets);

const WIDTHS: [CounterWidth; 2] = [CounterWidth::Four, CounterWidth::Eight];

impl AnyLayout {
    pub(super) fn read(kind: FilterKind, record: &mut Record<'_>) -> Result<Self, FileError> {
        let (count, bits) = (record.number()?, record.number()?);
        let is_bloom = count > 0 && (1..=BloomFilter::MAX_HASHES).contains(&bits);
        let probes = is_bloom.then(|| Probes::new(count, bits));
        let layout = match kind {
            FilterKind::Bloom | FilterKind::Scalable => probes.map(Self::Probes),
            FilterKind::Counting => {
                let width = record.choice(&WIDTHS)?;
                probes.map(|probes| Counters { probes, width }.into())
            }
            FilterKind::Cuckoo => Buckets::new(count, bits).map(Self::Buckets),
        };
        layout.ok_or_else(|| record.body().damaged(Damage::Range))
    }

    pub(super) fn write(self, record: &mut RecordWriter) {
        let (count, bits) = match self {
            Self::Probes(probes) | Self::Counters(Counters { probes, .. }) => {
                (probes.blocks, probes.hashes)
            }
            Self::Buckets(buckets) => (buckets.count, buckets.fingerprint_bits),
        };
        record.number(count);
        record.number(bits.into());
        if let Self::Counters(counters) = self {
            record.choice(&WIDTHS, counters.width);
        }
    }
}
