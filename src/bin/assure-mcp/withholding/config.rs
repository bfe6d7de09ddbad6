//! Withholds the comments of `postgresql.conf`, `pg_hba.conf`, `pg_ident.conf` and the files that they include.

use regex::{Regex, regex};

use super::credentials::find_secret_setting;
use super::{FileError, RejectionReason, WithheldCounts};

const COMMENT_MARKER: &str = "# <withheld comment>";
/// PostgreSQL ends a comment only at LF, but the API's checker also starts a line after each of these.
const LINE_SEPARATORS: [char; 6] = ['\r', '\x0b', '\x0c', '\u{85}', '\u{2028}', '\u{2029}'];

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    /// `postgresql.conf`: a value is in single quotes, with `''` and backslash escapes.
    Setting,
    /// `pg_hba.conf` and `pg_ident.conf`: any part of a field may be in double quotes, with no backslash escapes.
    Rule,
}

/// `base_name` is in lower case.
pub fn withhold_comments(base_name: &str, text: &str, counts: &mut WithheldCounts) -> Result<String, FileError> {
    let mut output = String::with_capacity(text.len());
    let mut follows_continued_comment = false;
    for (line, line_number) in text.split_inclusive('\n').zip(1..) {
        let reject = |reason| FileError::at_line(line_number, reason);
        let content = line.trim_end_matches(['\r', '\n']);
        let syntax = detect_syntax(base_name, content);
        let (code, comment) = split_comment(content, syntax).ok_or_else(|| reject(RejectionReason::InvalidQuoting))?;
        if follows_continued_comment && syntax == Syntax::Rule && !code.trim().is_empty() {
            return Err(reject(RejectionReason::ContinuedComment));
        }
        if comment.trim_end().contains(LINE_SEPARATORS) {
            return Err(reject(RejectionReason::LineSeparatorInComment));
        }
        if let Some(credential) = find_secret_setting(code) {
            return Err(reject(credential.kind.into()));
        }
        follows_continued_comment = comment.ends_with('\\');

        output.push_str(code);
        if comment.is_empty() || is_collector_marker(content) {
            output.push_str(comment);
        } else {
            output.push_str(COMMENT_MARKER);
            counts.comments += 1;
        }
        output.push_str(&line[content.len()..]);
    }
    Ok(output)
}

/// The name of an included file does not give its syntax, so there the start of each line decides.
fn detect_syntax(base_name: &str, line: &str) -> Syntax {
    match base_name {
        "postgresql.conf" | "postgresql.auto.conf" => Syntax::Setting,
        "pg_hba.conf" | "pg_ident.conf" => Syntax::Rule,
        _ if regex!(r"^\u{feff}?\s*[\w.$]+(?:\s*=|\s+')").is_match(line) => Syntax::Setting,
        _ => Syntax::Rule,
    }
}

/// Splits `line` before its comment, which may be empty. Returns `None` if the quoting is invalid.
///
/// Text after a setting's closing quote is invalid. It means that the quote was left open and an apostrophe in
/// the comment closed it, as in `cluster_name = 'main # don't share`.
fn split_comment(line: &str, syntax: Syntax) -> Option<(&str, &str)> {
    let code_pattern: &Regex = match syntax {
        Syntax::Setting => regex!(r"^[^#']*(?:'(?:[^'\\]|\\.|'')*'\s*)?"),
        Syntax::Rule => regex!(r#"^(?:[^#"]|"[^"]*")*"#),
    };
    let (code, comment) = line.split_at(code_pattern.find(line)?.end());
    (comment.is_empty() || comment.starts_with('#')).then_some((code, comment))
}

/// The API counts these lines against `COLLECTION-SIDECAR.json`, so they are sent unchanged. The collector's other
/// marker, `!collect_pg-withheld`, is not a comment.
fn is_collector_marker(line: &str) -> bool {
    regex!(r"^\s*# \[collect_pg: line withheld[^\]]{0,120}\]\s*$").is_match(line)
}
