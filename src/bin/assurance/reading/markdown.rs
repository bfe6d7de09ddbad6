//! `assurance reading --format markdown`: a CI job summary.

use assurance::tools::reading::Output;

use super::text::format_unread_ranges;
use crate::markdown::escape_markdown;

pub fn format_markdown(output: &Output) -> String {
    let verdict = match output.set.undetermined {
        Some(_) => "undetermined",
        None if output.set.complete => "complete",
        None => "incomplete",
    };
    let mut blocks = vec![format!("### Reading check: {verdict}"), escape_markdown(&output.set.summary)];
    let rows = format_rows(output);
    if !rows.is_empty() {
        blocks.push(format!("| File | Status | Detail |\n|---|---|---|\n{}", rows.join("\n")));
    }
    blocks.extend(output.more.as_deref().map(escape_markdown));
    blocks.join("\n\n") + "\n"
}

fn format_rows(output: &Output) -> Vec<String> {
    let mut rows = Vec::new();
    for file in &output.set.missing {
        rows.push(format_row(&file.key, "not read", ""));
    }
    for file in &output.partial {
        rows.push(format_row(&file.key, "read in part", &format!("unread lines {}", format_unread_ranges(file, ", "))));
    }
    for file in &output.unreadable {
        rows.push(format_row(&file.key, "not checked", &file.why));
    }
    for file in output.excluded.iter().flatten() {
        rows.push(format_row(&file.key, "excluded", &file.reason));
    }
    rows
}

fn format_row(path: &str, status: &str, detail: &str) -> String {
    format!("| {} | {status} | {} |", escape_markdown(path), escape_markdown(detail))
}
