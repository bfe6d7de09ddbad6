//! Splits a shell command line into pipelines, commands and words. It accepts any text: shell parser crates reject
//! zsh and PowerShell syntax, where a partial result still names the files.

pub enum Statement {
    Pipeline(Vec<Command>),
    EnterSubshell,
    ExitSubshell,
}

#[derive(Default)]
pub struct Command {
    pub words: Vec<Word>,
    pub output_file: Option<Word>,
    /// Whether `output_file` follows `>>`.
    pub appends: bool,
    /// An index into [`CommandLine::here_documents`].
    pub here_document: Option<usize>,
}

pub type Word = Vec<WordPart>;

#[derive(Clone)]
pub enum WordPart {
    Literal(String),
    Variable(String),
    /// The command line inside `$(...)` or backquotes.
    Substitution(String),
}

#[derive(Default)]
pub struct CommandLine {
    pub statements: Vec<Statement>,
    pub here_documents: Vec<String>,
}

struct Parser<'a> {
    rest: &'a str,
    command_line: CommandLine,
    pipeline: Vec<Command>,
    command: Command,
    /// The delimiters of the here-documents that start after the next newline.
    pending_delimiters: Vec<String>,
}

pub fn parse_command_line(text: &str) -> CommandLine {
    let mut parser = Parser {
        rest: text,
        command_line: CommandLine::default(),
        pipeline: Vec::new(),
        command: Command::default(),
        pending_delimiters: Vec::new(),
    };
    while !parser.rest.is_empty() {
        parser.parse_token();
    }
    parser.end_pipeline();
    parser.command_line
}

/// The text of a word that has no expansions.
pub fn get_literal(word: &Word) -> Option<&str> {
    match &word[..] {
        [WordPart::Literal(text)] => Some(text),
        _ => None,
    }
}

impl Parser<'_> {
    fn parse_token(&mut self) {
        if self.consume_any(&[" ", "\t", "\r", "\\\n", "2>&1", ">&2", "1>&2"]) {
            return;
        }
        if self.rest.starts_with('#') {
            self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
        } else if self.consume_any(&["\n"]) {
            self.end_pipeline();
            self.read_here_documents();
        } else if self.consume_any(&["2>>", "2>", "<<<"]) {
            self.parse_word();
        } else if self.consume_any(&["<<-", "<<"]) {
            let delimiter = get_literal(&self.parse_word()).unwrap_or_default().to_owned();
            self.command.here_document = Some(self.command_line.here_documents.len() + self.pending_delimiters.len());
            self.pending_delimiters.push(delimiter);
        } else if self.consume_any(&[">>"]) {
            (self.command.output_file, self.command.appends) = (Some(self.parse_word()), true);
        } else if self.consume_any(&["&>", "1>", ">|", ">"]) {
            self.command.output_file = Some(self.parse_word());
        } else if self.consume_any(&["&&", "||", ";", "&"]) {
            self.end_pipeline();
        } else if self.consume_any(&["|&", "|"]) {
            self.pipeline.push(std::mem::take(&mut self.command));
            self.rest = self.rest.trim_start_matches([' ', '\n']);
        } else if self.consume_any(&["<(", "("]) {
            self.end_pipeline();
            self.command_line.statements.push(Statement::EnterSubshell);
        } else if self.consume_any(&[")"]) {
            self.end_pipeline();
            self.command_line.statements.push(Statement::ExitSubshell);
        } else {
            // A file on standard input is read like an operand.
            self.consume_any(&["<"]);
            let word = self.parse_word();
            self.command.words.push(word);
        }
    }

    fn consume_any(&mut self, tokens: &[&str]) -> bool {
        let Some(rest) = tokens.iter().find_map(|token| self.rest.strip_prefix(token)) else { return false };
        self.rest = rest;
        true
    }

    fn next_character(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let character = characters.next();
        self.rest = characters.as_str();
        character
    }

    /// Consumes the text up to and including `delimiter`, and returns it without the delimiter.
    fn take_until(&mut self, delimiter: char) -> String {
        let (text, rest) = self.rest.split_once(delimiter).unwrap_or((self.rest, ""));
        self.rest = rest;
        text.to_owned()
    }

    fn end_pipeline(&mut self) {
        if !self.command.words.is_empty() {
            self.pipeline.push(std::mem::take(&mut self.command));
        }
        self.command = Command::default();
        if !self.pipeline.is_empty() {
            self.command_line.statements.push(Statement::Pipeline(std::mem::take(&mut self.pipeline)));
        }
    }

    fn read_here_documents(&mut self) {
        for delimiter in std::mem::take(&mut self.pending_delimiters) {
            let mut body = String::new();
            while !self.rest.is_empty() {
                let line = self.take_until('\n');
                if line.trim() == delimiter {
                    break;
                }
                body.extend([&line, "\n"]);
            }
            self.command_line.here_documents.push(body);
        }
    }

    fn parse_word(&mut self) -> Word {
        self.rest = self.rest.trim_start_matches([' ', '\t']);
        let mut word = Word::new();
        if self.rest.starts_with("~/") {
            self.rest = &self.rest[1..];
            word.push(WordPart::Variable("HOME".into()));
        }
        let mut is_quoted = false;
        while is_quoted || !self.rest.starts_with([' ', '\t', '\r', '\n', ';', '&', '|', '<', '>', '(', ')']) {
            match self.next_character() {
                None => break,
                Some('"') => is_quoted = !is_quoted,
                Some('\'') if !is_quoted => push_literal(&mut word, &self.take_until('\'')),
                Some('`') => word.push(WordPart::Substitution(self.take_until('`'))),
                Some('$') => self.parse_expansion(&mut word),
                Some('\\') => self.parse_escape(is_quoted, &mut word),
                Some(character) => push_literal(&mut word, character.encode_utf8(&mut [0; 4])),
            }
        }
        push_literal_if_empty(&mut word);
        word
    }

    /// A backslash before a letter or digit is kept, because it separates the components of a Windows path.
    fn parse_escape(&mut self, is_quoted: bool, word: &mut Word) {
        match self.next_character() {
            None | Some('\n') => {}
            Some(character) => {
                if character.is_alphanumeric() || (is_quoted && !"\"\\$`".contains(character)) {
                    push_literal(word, "\\");
                }
                push_literal(word, character.encode_utf8(&mut [0; 4]));
            }
        }
    }

    fn parse_expansion(&mut self, word: &mut Word) {
        if self.consume_any(&["{"]) {
            return word.push(WordPart::Variable(self.take_until('}')));
        }
        if self.consume_any(&["("]) {
            let (command_line, rest) = split_at_closing_parenthesis(self.rest);
            self.rest = rest;
            return word.push(WordPart::Substitution(command_line.to_owned()));
        }
        let name_length = self.rest.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
        let (name, rest) = self.rest.split_at(name_length);
        self.rest = rest;
        if name.is_empty() { push_literal(word, "$") } else { word.push(WordPart::Variable(name.to_owned())) }
    }
}

fn push_literal(word: &mut Word, text: &str) {
    match word.last_mut() {
        Some(WordPart::Literal(literal)) => literal.push_str(text),
        _ => word.push(WordPart::Literal(text.to_owned())),
    }
}

fn push_literal_if_empty(word: &mut Word) {
    if word.is_empty() {
        push_literal(word, "");
    }
}

fn split_at_closing_parenthesis(text: &str) -> (&str, &str) {
    let mut depth = 0_usize;
    for (offset, parenthesis) in text.match_indices(['(', ')']) {
        match (parenthesis, depth) {
            (")", 0) => return (&text[..offset], &text[offset + 1..]),
            (")", _) => depth -= 1,
            _ => depth += 1,
        }
    }
    (text, "")
}
