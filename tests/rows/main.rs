//! Rows out of an index.
