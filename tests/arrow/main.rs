//! Arrow record batches and Parquet files.
