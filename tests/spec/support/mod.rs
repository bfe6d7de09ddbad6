//! What every part of the specification shares: a fixture folder, a client and transcripts.

mod client;
pub mod evidence;
mod fixture;
pub mod logs;
pub mod schema;
mod seeded;
pub mod transcript;
pub mod tree;

use std::path::{Path, PathBuf};

pub use client::Client;
pub use fixture::{CommandOutput, Fixture};
pub use seeded::create_seeded_config;

/// A path in this repository.
pub fn get_project_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
