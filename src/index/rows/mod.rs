//! Reads the members of an audience back as rows.
