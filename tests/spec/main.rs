//! The specification: one module a promise. `docs/specification.md` maps promises to tests.

mod assure;
#[allow(dead_code)]
#[path = "../../crates/formats/tests/readers/builders.rs"]
mod builders;
mod directory;
mod docs;
mod promises;
mod read_only;
mod reading;
mod series;
mod session;
mod sets;
mod staleness;
mod support;
mod table_coverage;
