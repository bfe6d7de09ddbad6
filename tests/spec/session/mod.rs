//! Client logs and the session tool.

mod command;
mod logs;
mod related_logs;

use crate::support::evidence::*;

const SESSION: &str = "check_session_tool";

/// A Codex call that prints the 100 lines of `path`, of which the client removes lines 21 to 80.
fn build_truncated_read(fixture: &Fixture, path: &str) -> Vec<Value> {
    let output = generate_code(1, 20) + "let…9 tokens truncated…(80);\n" + &generate_code(81, 100);
    build_codex_call(get_directory_path(fixture), &format!("cat '{path}'"), &output)
}
