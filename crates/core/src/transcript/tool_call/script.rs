//! JavaScript that calls tools, as in Codex's code mode. It is not evaluated: each string literal is taken for a
//! patch, a working directory, a path or a shell command.

use foldhash::HashMap;

use super::patch::{PATCH_START, parse_patch};
use super::shell::interpret_command;
use super::{Environment, Selection, ToolCall};
use crate::transcript::string_literal::parse_string_literal;

const DIRECTORY_KEY: &str = "workdir";
const COMMAND_KEY: &str = "cmd";
const CONTINUATION_KEY: &str = "session_id";

#[derive(PartialEq)]
enum Token<'a> {
    /// An identifier or a number.
    Word(&'a str),
    Literal(String),
    Symbol(char),
}

/// A string literal that is neither a key nor a working directory.
struct Literal<'a> {
    text: &'a str,
    is_command_property: bool,
    /// Identifies the innermost braces around it.
    scope_id: usize,
}

#[derive(Default)]
struct Script<'a> {
    literals: Vec<Literal<'a>>,
    /// The `workdir` property of each scope that has one. `None` stands for a value that is computed.
    directories: HashMap<usize, Option<&'a str>>,
    continued_ids: Vec<String>,
}

pub fn interpret_script(source: &str, environment: Environment, call: &mut ToolCall) {
    let tokens = tokenize(source);
    let script = Script::from_tokens(&tokens);
    // A command in a list or a variable is passed to a call elsewhere, which has the `workdir`.
    let first_directory = script.directories.iter().min().map(|(_, directory)| directory);
    for literal in &script.literals {
        if literal.text.trim_start().starts_with(PATCH_START) {
            call.writes.extend(parse_patch(literal.text, environment));
            continue;
        }
        let fallback = if literal.is_command_property { None } else { first_directory };
        match script.directories.get(&literal.scope_id).or(fallback) {
            None => interpret_literal(literal.text, environment, call),
            Some(Some(directory)) => {
                let working_directory = &environment.resolve_path(directory);
                interpret_literal(literal.text, Environment { working_directory, ..environment }, call);
            }
            Some(None) => call.output.has_unknown_file = true,
        }
    }
    call.continued_ids = script.continued_ids;
}

fn interpret_literal(text: &str, environment: Environment, call: &mut ToolCall) {
    if text.contains(char::is_whitespace) {
        interpret_command(text, environment, call);
    } else {
        call.output.add_file(environment.resolve_path(text), Selection::Unknown, false);
    }
}

impl<'a> Script<'a> {
    fn from_tokens(tokens: &'a [Token]) -> Self {
        let mut script = Self::default();
        let mut constants = HashMap::default();
        let mut scope_ids = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            let scope_id = scope_ids.last().copied().unwrap_or(usize::MAX);
            let key = get_name_before(&tokens[..index], ':');
            let is_key = tokens.get(index + 1) == Some(&Token::Symbol(':'));
            match (token, key) {
                (Token::Symbol('{'), _) => scope_ids.push(index),
                (Token::Symbol('}'), _) => drop(scope_ids.pop()),
                (Token::Literal(directory), Some(DIRECTORY_KEY)) => {
                    script.directories.insert(scope_id, Some(directory.as_str()));
                }
                (Token::Word(name), Some(DIRECTORY_KEY)) => {
                    script.directories.insert(scope_id, constants.get(name).copied());
                }
                // The shorthand property, as in `{cmd, workdir}`.
                (Token::Word(DIRECTORY_KEY), None)
                    if matches!(tokens.get(index + 1), Some(Token::Symbol(',' | '}'))) =>
                {
                    script.directories.insert(scope_id, constants.get(DIRECTORY_KEY).copied());
                }
                (Token::Word(id), Some(CONTINUATION_KEY)) => script.continued_ids.push((*id).to_owned()),
                (Token::Literal(text), _) if !is_key => {
                    constants.extend(get_name_before(&tokens[..index], '=').map(|name| (name, text.as_str())));
                    script.literals.push(Literal { text, is_command_property: key == Some(COMMAND_KEY), scope_id });
                }
                _ => {}
            }
        }
        script
    }
}

/// The name in `tokens` that ends as `name:` or `name =`.
fn get_name_before<'a>(tokens: &'a [Token], separator: char) -> Option<&'a str> {
    match tokens {
        [.., Token::Word(name), Token::Symbol(symbol)] if *symbol == separator => Some(name),
        [.., Token::Literal(name), Token::Symbol(symbol)] if *symbol == separator => Some(name),
        _ => None,
    }
}

fn tokenize(source: &str) -> Vec<Token<'_>> {
    let is_word_character = |character: char| character.is_alphanumeric() || character == '_';
    let mut tokens = Vec::new();
    let mut rest = source.trim_start();
    while let Some(first) = rest.chars().next() {
        if let Some((text, after)) = parse_string_literal(rest) {
            tokens.push(Token::Literal(text));
            rest = after;
        } else if rest.starts_with("//") || matches!(first, '"' | '\'' | '`') {
            // A comment, or a quote inside a regular expression.
            rest = rest.split_once('\n').map_or("", |(_, after)| after);
        } else if is_word_character(first) {
            let (word, after) =
                rest.split_at(rest.find(|character| !is_word_character(character)).unwrap_or(rest.len()));
            tokens.push(Token::Word(word));
            rest = after;
        } else {
            tokens.push(Token::Symbol(first));
            rest = &rest[first.len_utf8()..];
        }
        rest = rest.trim_start();
    }
    tokens
}
