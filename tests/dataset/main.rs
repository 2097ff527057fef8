//! Datasets give the answers of one index, whatever their writers do.

mod builds;
mod commands;
mod edits;
mod fixture;
mod minio;
mod pieces;
mod reads;
mod storage;
