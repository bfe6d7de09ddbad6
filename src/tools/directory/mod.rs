//! The tools that find the periods in a directory's file names.

mod advice;
pub mod coverage;
mod derivation;
mod findings;
mod inspect;
pub mod list;
pub mod periods;
pub mod report;
mod scan;
mod summary;
mod unused;

use crate::tools::ToolDefinition;

pub(super) const TOOLS: &[ToolDefinition] =
    &[ToolDefinition::new::<coverage::CoverageTool>(), ToolDefinition::new::<list::ListTool>()];
