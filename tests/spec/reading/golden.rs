//! Everything that an MCP client sees of the reading tool.

use super::*;
use crate::support::transcript::replay_transcript;

#[test]
fn results_match_the_golden_transcript() {
    let fixture = create_session(0);
    let truncated_output = generate_code(1, 20) + "let va…300 tokens truncated…(80);\n" + &generate_code(81, 100);
    let records = [("cat a.rs", truncated_output), ("cat b.rs", generate_code(1, 3))]
        .map(|(command, output)| build_codex_call(get_directory_path(&fixture), command, &output));
    fixture.write("log.jsonl", to_json_lines(&records.concat()));
    fixture.write(
        "change.diff",
        write_diff(&fixture) + "diff --git a/c.png b/c.png\nBinary files a/c.png and b/c.png differ\n",
    );
    replay_transcript("reading", &mut fixture.start_server(), &[(fixture.root.to_str().unwrap(), "[root]")]);
}
