//! A tool's output in the requested format.

use std::io::Write;

use assurance::tools::{Context, OutputMode};
use assurance_core::text::escape_controls;
use serde::Serialize;

use crate::markdown::format_code_block;

/// What a subcommand prints, and what decides its exit code.
pub struct Report {
    /// May contain styles, which are removed unless the output is a terminal. Users' text in it is escaped.
    pub text: String,
    pub is_all_clear: bool,
}

impl Report {
    /// For an output with no Markdown layout of its own: `--format markdown` gives its text as a code block.
    pub fn from_output<Output: Serialize>(
        output: &Output,
        is_all_clear: bool,
        context: &Context,
        render_text: impl Fn(&Output) -> String,
    ) -> Self {
        let render_markdown = |output: &Output| format_code_block(&render_text(output));
        Self::from_output_with_markdown(output, is_all_clear, context, &render_text, render_markdown)
    }

    pub fn from_output_with_markdown<Output: Serialize>(
        output: &Output,
        is_all_clear: bool,
        context: &Context,
        render_text: impl Fn(&Output) -> String,
        render_markdown: impl Fn(&Output) -> String,
    ) -> Self {
        let text = match context.output_mode {
            OutputMode::Json | OutputMode::Mcp => format_json(output),
            OutputMode::Text => render_text(output),
            OutputMode::Markdown => render_markdown(output),
        };
        Self { text, is_all_clear }
    }
}

/// Indented JSON. serde_json leaves DEL and the C1 controls unescaped, and terminals interpret them.
pub fn format_json(value: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(value).expect("outputs have string keys") + "\n";
    if !json.contains(is_unescaped_control) {
        return json;
    }
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if is_unescaped_control(character) {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

fn is_unescaped_control(character: char) -> bool {
    ('\u{7f}'..='\u{9f}').contains(&character)
}

/// Writes one line to standard error. Unlike `eprintln!`, it does not panic if standard error is closed.
pub fn print_diagnostic(message: &str) {
    let _ = writeln!(std::io::stderr(), "assurance: {}", escape_controls(message));
}
