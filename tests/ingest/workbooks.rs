//! Workbooks as input.
