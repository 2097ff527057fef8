//! Batches and structs into an index.
