//! Tables as programs lay them out.
