//! The set and retrieval tools.

mod command;
mod key_files;
mod lists;
mod retrieval;
mod transcripts;

use crate::support::evidence::*;
