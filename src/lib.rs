//! The tools of assurance-mcp, and the file access and protocol code around them.
//!
//! Imports point one way: `mcp` → `tools` → `fs`, `assurance_formats` → `assurance_core`.
//! `docs/architecture.md` states what each module must never do.

pub mod fs;
pub mod limits;
pub mod mcp;
pub mod sandbox;
pub mod tools;
