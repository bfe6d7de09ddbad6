//! Invariants of the withholding that `assure-mcp` applies before an upload.

// The fuzz target does not use what only the program's error messages need.
#[allow(dead_code, unused_imports)]
#[path = "../../src/bin/assure-mcp/withholding/mod.rs"]
mod withholding;

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde_json::json;
use withholding::Upload;

const PRIVATE_TEXT: &str = "PRIVATE";
const CONFIG_NAMES: [&str; 3] = ["raw/postgresql.conf", "raw/pg_hba.conf", "raw/included"];

pub fn check_invariants(data: &[u8]) {
    let Ok(text) = str::from_utf8(data) else { return };
    for name in CONFIG_NAMES.into_iter().chain(["raw/declaration.json"]) {
        check_file(name, text);
    }
    if !text.contains(PRIVATE_TEXT) {
        check_appended_comments(text);
        check_appended_literal(text);
    }
}

fn withhold_file(name: &str, text: &str) -> Option<String> {
    let upload = Upload::prepare("postgresql-declared-model", BTreeMap::from([(name.into(), text.into())])).ok()?;
    Some(upload.get_files()[name].clone())
}

fn check_file(name: &str, text: &str) {
    let Some(sent) = withhold_file(name, text) else { return };
    assert_eq!(sent.matches('\n').count(), text.matches('\n').count(), "line numbers are unchanged");
    if is_json(text) {
        assert!(is_json(&sent), "valid JSON stays valid");
    } else {
        assert_eq!(withhold_file(name, &sent).as_ref(), Some(&sent), "withholding comments is idempotent");
    }
}

fn is_json(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').trim_start().starts_with(['{', '['])
        && serde_json::from_str::<IgnoredAny>(text.trim_start_matches('\u{feff}')).is_ok()
}

/// The appended text is in a comment or after an unclosed quote, so it is withheld or the file is rejected.
fn check_appended_comments(text: &str) {
    let commented: String = text.lines().map(|line| format!("{line} # {PRIVATE_TEXT}\n")).collect();
    for name in CONFIG_NAMES {
        assert!(withhold_file(name, &commented).is_none_or(|sent| !sent.contains(PRIVATE_TEXT)), "a comment was sent");
    }
}

/// The appended text is in a literal, or else a quote before it is unclosed and the whole expression is withheld.
fn check_appended_literal(expression: &str) {
    let declaration = json!({"declared_predicate": format!("{expression} = '{PRIVATE_TEXT}'")}).to_string();
    let sent = withhold_file("raw/declaration.json", &declaration);
    assert!(sent.is_none_or(|sent| !sent.contains(PRIVATE_TEXT)), "a literal was sent");
}
