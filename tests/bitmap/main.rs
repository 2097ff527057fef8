//! `Bitmap` through its public interface, against independent oracles.

mod bitset;
mod faults;
mod generate;
mod iterators;
mod long_runs;
mod many;
mod oracles;
mod sequences;
mod types;
mod views;
