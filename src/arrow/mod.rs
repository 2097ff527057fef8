//! Batches as Arrow record batches, and as Parquet files.
