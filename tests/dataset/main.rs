//! Datasets give the answers of one index, whatever their writers do.

mod builds;
mod commands;
mod edits;
mod minio;
mod reads;
mod storage;
