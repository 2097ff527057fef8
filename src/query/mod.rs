//! The query language: text to syntax tree, and a builder for the same tree.

pub(crate) mod tree;
