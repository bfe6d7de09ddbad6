//! Withholds the string literals of a SQL expression, by PostgreSQL's lexical rules.

use std::collections::HashMap;

use regex::regex;

use super::WithheldCounts;

/// Numbers the distinct literals of one upload, so that the checker can still compare them.
#[derive(Default)]
pub struct LiteralTable(HashMap<String, usize>);

struct Token<'a> {
    kind: TokenKind,
    text: &'a str,
}

enum TokenKind {
    Whitespace,
    /// Any form of string constant. Equal constants have an equal `value`.
    Literal {
        value: String,
    },
    /// An identifier, a keyword, a digit or an operator character.
    Other,
}

impl LiteralTable {
    /// The marker for `value`, without quotes.
    pub fn get_marker(&mut self, value: String) -> String {
        let next_number = self.0.len() + 1;
        format!("<withheld literal {}>", self.0.entry(value).or_insert(next_number))
    }
}

/// An expression that cannot be tokenized becomes one numbered marker, so that only equal ones compare equal.
pub fn withhold_expression(expression: &str, literals: &mut LiteralTable, counts: &mut WithheldCounts) -> String {
    let Some(tokens) = tokenize(expression) else {
        counts.expressions += 1;
        return format!("'{}'", literals.get_marker(expression.into()));
    };
    let mut output = String::with_capacity(expression.len());
    let mut preceding_tokens = Vec::new();
    for Token { kind, text } in tokens {
        if !matches!(kind, TokenKind::Whitespace) {
            preceding_tokens.push(text);
        }
        match kind {
            TokenKind::Literal { value } if !ends_with_setting_name(&preceding_tokens) => {
                counts.literals += 1;
                output.push_str(&format!("'{}'", literals.get_marker(value)));
            }
            _ => output.push_str(text),
        }
    }
    output
}

/// Whether `tokens` end with `current_setting('name'`. That literal is a setting's name, not data.
fn ends_with_setting_name(tokens: &[&str]) -> bool {
    let [qualifier @ .., function, "(", literal] = tokens else { return false };
    let is_built_in = match qualifier {
        [.., schema, "."] => is_identifier(schema, "pg_catalog"),
        _ => true,
    };
    is_built_in && is_identifier(function, "current_setting") && regex!(r"^'[\w.$-]+'$").is_match(literal)
}

fn is_identifier(token: &str, name: &str) -> bool {
    token.eq_ignore_ascii_case(name) || token.strip_circumfix('"', '"') == Some(name)
}

/// Returns `None` where a literal's boundaries are not certain, or the expression has a comment, which is free text.
fn tokenize(expression: &str) -> Option<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    let mut rest = expression;
    while !rest.is_empty() {
        let token = read_token(rest)?;
        rest = &rest[token.text.len()..];
        // A quote after a literal continues it, with the escape rules of its first part.
        if matches!(token.kind, TokenKind::Literal { .. }) && rest.trim_start().starts_with('\'') {
            return None;
        }
        tokens.push(token);
    }
    Some(tokens)
}

fn read_token(text: &str) -> Option<Token<'_>> {
    if let Some(whitespace) = regex!(r"^\s+").find(text) {
        return Some(Token { kind: TokenKind::Whitespace, text: whitespace.as_str() });
    }
    if let Some(opening) = regex!(r"^(?:[BbEeNnXx]|[Uu]&)?'").find(text) {
        return read_quoted_literal(text, opening.end() - 1);
    }
    if let Some(delimiter) = regex!(r"^\$(?:[A-Za-z_[:^ascii:]][A-Za-z0-9_[:^ascii:]]*)?\$").find(text) {
        let (value, _) = text[delimiter.end()..].split_once(delimiter.as_str())?;
        let kind = TokenKind::Literal { value: value.into() };
        return Some(Token { kind, text: &text[..value.len() + 2 * delimiter.len()] });
    }
    if text.starts_with("--") || text.starts_with("/*") {
        return None;
    }
    // A backslash here means that the text was written for `standard_conforming_strings = off`.
    let other = regex!(r#"^(?:[A-Za-z_[:^ascii:]][A-Za-z0-9_$[:^ascii:]]*|"[^"]*"|[^"\\])"#).find(text)?;
    Some(Token { kind: TokenKind::Other, text: other.as_str() })
}

/// `prefix_length` is the length of the `E`, `U&`, `B`, `X` or `N` before the opening quote, or 0.
fn read_quoted_literal(text: &str, prefix_length: usize) -> Option<Token<'_>> {
    let (prefix, rest) = text.split_at(prefix_length);
    let quoted = match prefix {
        "E" | "e" => regex!(r"(?s)^'(?:[^'\\]|\\.|'')*'").find(rest)?,
        _ => regex!(r"^'(?:[^']|'')*'").find(rest)?,
    };
    let content = &rest[1..quoted.end() - 1];
    let text = &text[..prefix_length + quoted.end()];
    // Backslash escapes and bit strings are not decoded. No SQL string contains NUL, so the prefix keeps such a
    // literal distinct from every decoded one.
    let is_encoded = !prefix.is_empty() && content.contains('\\') || matches!(prefix, "B" | "b" | "X" | "x");
    let value = if is_encoded { format!("\0{text}") } else { content.replace("''", "'") };
    Some(Token { kind: TokenKind::Literal { value }, text })
}
