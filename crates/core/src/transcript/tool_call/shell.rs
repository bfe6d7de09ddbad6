//! Follows a shell command line far enough to know which files it prints and writes: working directories, literal
//! variables, loops, pipelines and redirections. Conditions are not evaluated.

use foldhash::HashMap;

use super::patch::{PATCH_START, parse_patch};
use super::programs::{Behavior, classify_command, compose_selections, find_directory_option};
use super::shell_syntax::{Command, Statement, Word, WordPart, get_literal, parse_command_line};
use super::{
    Change, Environment, FileWrite, MAX_PATH_BYTES, OutputSources, Selection, ToolCall, get_file_name,
    is_absolute_path, join_path,
};

/// Levels of `sh -c`, `xargs` and `$(...)` that are followed.
const MAX_NESTING_DEPTH: usize = 4;
/// Values that one word may expand to. A word with more is unknown.
const MAX_WORD_VALUES: usize = 1_000;
/// Bytes that the variables of one command line may expand to in total. Later expansions are unknown.
const MAX_EXPANSION_BYTES: usize = 1 << 20;
/// Stages of one pipeline that are followed.
const MAX_PIPELINE_STAGES: usize = 16;
/// Stands for a word or directory that is not known. No path contains it.
const UNKNOWN: &str = "\0";
/// Words that precede the program of a command.
const COMMAND_PREFIXES: &[&str] = &[
    "!", "{", "command", "do", "elif", "else", "env", "exec", "export", "if", "local", "sudo", "then", "time", "while",
];

pub fn interpret_command(command_line: &str, environment: Environment, call: &mut ToolCall) {
    Shell::new(environment, call).run_command_line(command_line);
}

pub fn interpret_argument_vector<'a>(
    words: impl Iterator<Item = &'a str>,
    environment: Environment,
    call: &mut ToolCall,
) {
    let words = words.map(|word| vec![WordPart::Literal(word.to_owned())]).collect();
    Shell::new(environment, call).run_pipeline(&[Command { words, ..Command::default() }], &[]);
}

struct Shell<'a> {
    call: &'a mut ToolCall,
    directory: String,
    initial_directory: String,
    previous_directory: String,
    /// A loop variable has several values.
    variables: HashMap<String, Vec<String>>,
    /// The globs of the latest command that printed paths.
    listed_globs: Vec<String>,
    remaining_expansion_bytes: usize,
    depth: usize,
}

impl<'a> Shell<'a> {
    fn new(environment: Environment, call: &'a mut ToolCall) -> Self {
        let home = environment.home_directory.map(|home| ("HOME".to_owned(), vec![home.to_owned()]));
        Self {
            call,
            directory: environment.working_directory.to_owned(),
            initial_directory: environment.working_directory.to_owned(),
            previous_directory: UNKNOWN.to_owned(),
            variables: home.into_iter().collect(),
            listed_globs: Vec::new(),
            remaining_expansion_bytes: MAX_EXPANSION_BYTES,
            depth: 0,
        }
    }

    fn run_command_line(&mut self, text: &str) {
        if self.depth >= MAX_NESTING_DEPTH {
            return;
        }
        self.depth += 1;
        let command_line = parse_command_line(text);
        let mut outer_directories = vec![self.directory.clone()];
        for statement in &command_line.statements {
            match statement {
                Statement::Pipeline(commands) => self.run_pipeline(commands, &command_line.here_documents),
                Statement::EnterSubshell => outer_directories.push(self.directory.clone()),
                // A `case` pattern ends in a parenthesis that closes nothing.
                Statement::ExitSubshell if outer_directories.len() == 1 => {}
                Statement::ExitSubshell => self.directory = outer_directories.pop().unwrap_or_default(),
            }
        }
        self.directory = outer_directories.swap_remove(0);
        self.depth -= 1;
    }

    fn run_pipeline(&mut self, commands: &[Command], here_documents: &[String]) {
        let mut stream = OutputSources::default();
        for command in commands.iter().take(MAX_PIPELINE_STAGES) {
            let words = self.expand_command(&command.words);
            let output_path = command.output_file.as_ref().map(|word| {
                let path = self.expand_word(word).concat();
                self.resolve_path(&path)
            });
            if let Some(body) = command.here_document.and_then(|index| here_documents.get(index)) {
                self.add_here_document(body, &words, output_path.as_deref(), command.appends);
            }
            self.run_command(&words, &mut stream);
            if let Some(path) = output_path {
                self.call.redirections.push((path, std::mem::take(&mut stream)));
            }
        }
        self.call.output.merge(&stream);
    }

    /// Expands the words from the program on, and applies the assignments before it.
    fn expand_command(&mut self, words: &[Word]) -> Vec<String> {
        let is_prefix = |word: &Word| get_literal(word).is_some_and(|text| COMMAND_PREFIXES.contains(&text));
        let program_index = words.iter().position(|word| !is_prefix(word) && !self.assign_variable(word));
        words[program_index.unwrap_or(words.len())..].iter().flat_map(|word| self.expand_word(word)).collect()
    }

    /// Applies `word` and returns true if it has the form `NAME=value`.
    fn assign_variable(&mut self, word: &Word) -> bool {
        let Some(WordPart::Literal(text)) = word.first() else { return false };
        let Some((name, value)) = text.split_once('=') else { return false };
        if !name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_') {
            return false;
        }
        let mut value_word = word.clone();
        value_word[0] = WordPart::Literal(value.to_owned());
        let values = self.expand_word(&value_word);
        self.variables.insert(name.to_owned(), values);
        true
    }

    fn expand_word(&mut self, word: &Word) -> Vec<String> {
        if let Some(text) = get_literal(word) {
            return vec![text.to_owned()];
        }
        let mut values = vec![String::new()];
        for part in word {
            let suffixes = self.expand_part(part);
            let count_bytes = |texts: &[String]| texts.iter().map(|text| text.len() + 1).sum::<usize>();
            let byte_count = count_bytes(&values) * suffixes.len() + count_bytes(&suffixes) * values.len();
            self.remaining_expansion_bytes = self.remaining_expansion_bytes.saturating_sub(byte_count);
            if suffixes.is_empty()
                || values.len() * suffixes.len() > MAX_WORD_VALUES
                || self.remaining_expansion_bytes == 0
            {
                return vec![UNKNOWN.to_owned()];
            }
            values = values
                .iter()
                .flat_map(|prefix| suffixes.iter().map(move |suffix| format!("{prefix}{suffix}")))
                .collect();
        }
        values
    }

    /// Returns no value if it is unknown.
    fn expand_part(&mut self, part: &WordPart) -> Vec<String> {
        match part {
            _ if self.remaining_expansion_bytes == 0 => Vec::new(),
            WordPart::Literal(text) => vec![text.clone()],
            WordPart::Variable(name) if name == "PWD" => vec![self.directory.clone()],
            WordPart::Variable(name) => self.variables.get(name).cloned().unwrap_or_default(),
            // The top level is the working directory in most sessions. Elsewhere the paths name no expected file.
            WordPart::Substitution(text) if matches!(text.trim(), "pwd" | "git rev-parse --show-toplevel") => {
                vec![self.directory.clone()]
            }
            WordPart::Substitution(text) => {
                let output = std::mem::take(&mut self.call.output);
                self.listed_globs.clear();
                self.run_command_line(text);
                self.call.output = output;
                std::mem::take(&mut self.listed_globs)
            }
        }
    }

    /// Replaces `stream`, the command's standard input, with its standard output.
    fn run_command(&mut self, words: &[String], stream: &mut OutputSources) {
        let Some((program, arguments)) = words.split_first() else { return };
        match (get_file_name(program), arguments) {
            ("cd" | "pushd", _) => self.change_directory(arguments),
            ("popd", _) => self.change_directory(&["-".to_owned()]),
            ("for", [name, _in, values @ ..]) => drop(self.variables.insert(name.clone(), values.to_vec())),
            ("read", [.., name]) => drop(self.variables.insert(name.clone(), std::mem::take(&mut self.listed_globs))),
            ("sh" | "bash" | "zsh" | "pwsh" | "powershell" | "powershell.exe", [.., flag, command_line])
                if flag.starts_with('-') && (flag.ends_with('c') || flag == "-Command") =>
            {
                self.run_command_line(command_line);
            }
            ("xargs", _) => {
                let is_program =
                    |word: &String| word.starts_with(|first: char| first.is_ascii_lowercase() || first == '/');
                let program_index = arguments.iter().position(is_program).unwrap_or(arguments.len());
                self.run_on_listed_files(&arguments[program_index..], stream);
            }
            ("git", [flag, directory, rest @ ..]) if flag == "-C" => {
                let inner_directory = self.resolve_path(directory);
                let outer_directory = std::mem::replace(&mut self.directory, inner_directory);
                self.run_program(program, rest, stream);
                self.directory = outer_directory;
            }
            ("find", _) if let Some(index) = arguments.iter().position(|argument| argument == "-exec") => {
                self.run_program(program, &arguments[..index], stream);
                self.run_on_listed_files(&arguments[index + 1..], stream);
            }
            _ => self.run_program(program, arguments, stream),
        }
    }

    fn change_directory(&mut self, arguments: &[String]) {
        let directory = match arguments {
            [target] if target == "-" => self.previous_directory.clone(),
            // Claude Code may log a call with the directory that its `cd` led to.
            [target] if self.directory == self.initial_directory && is_inside_subdirectory(&self.directory, target) => {
                self.directory.clone()
            }
            [target] | [_, target] if arguments.len() == 1 || arguments[0].starts_with('-') => {
                self.resolve_path(target)
            }
            _ => UNKNOWN.to_owned(),
        };
        self.previous_directory = std::mem::replace(&mut self.directory, directory);
    }

    /// Runs the command of `xargs` or `find -exec`.
    fn run_on_listed_files(&mut self, words: &[String], stream: &mut OutputSources) {
        if self.depth >= MAX_NESTING_DEPTH {
            return;
        }
        let mut globs = std::mem::take(&mut self.listed_globs);
        if globs.is_empty() {
            globs.push(UNKNOWN.to_owned());
        }
        let words = words.iter().filter(|word| !matches!(word.as_str(), "{}" | ";" | "+")).cloned();
        self.depth += 1;
        self.run_command(&words.chain(globs).collect::<Vec<_>>(), stream);
        self.depth -= 1;
    }

    fn run_program(&mut self, program: &str, arguments: &[String], stream: &mut OutputSources) {
        match classify_command(program, arguments) {
            Behavior::Print { operands, selection } => self.add_operands(&operands, &selection, true, stream),
            Behavior::Search { operands, selection } => {
                // Results from a directory or from several files name their own file.
                let is_known_file =
                    matches!(operands[..], [operand] if get_file_name(operand).trim_matches('.').contains('.'));
                self.add_operands(&operands, &selection, is_known_file, stream);
                stream.is_search = true;
                self.add_directory(stream);
            }
            Behavior::List { globs } => {
                self.listed_globs = globs.iter().map(|glob| self.resolve_path(glob)).collect();
                *stream = OutputSources::default();
            }
            Behavior::Diff => {
                *stream = OutputSources { is_diff: true, ..OutputSources::default() };
                self.add_directory(stream);
            }
            Behavior::Silent => *stream = OutputSources::default(),
            Behavior::Modify { operands } => {
                self.add_edited_paths(operands.into_iter());
                *stream = OutputSources::default();
            }
            Behavior::Remote => *stream = OutputSources { has_unknown_file: true, ..OutputSources::default() },
            Behavior::Unknown => {
                self.add_operands(&[], &Selection::Unknown, false, stream);
                let inner_directory = find_directory_option(program, arguments)
                    .map_or_else(|| self.directory.clone(), |directory| self.resolve_path(directory));
                let outer_directory = std::mem::replace(&mut self.directory, inner_directory);
                self.add_possible_paths(arguments, stream);
                self.directory = outer_directory;
            }
        }
    }

    /// Without operands, the program filters `stream`.
    fn add_operands(&self, operands: &[&str], selection: &Selection, is_known_file: bool, stream: &mut OutputSources) {
        if operands.is_empty() {
            for source in &mut stream.files {
                source.selection = compose_selections(&source.selection, selection);
            }
            return;
        }
        *stream = OutputSources::default();
        self.add_directory(stream);
        for operand in operands {
            match self.resolve_path(operand) {
                path if path == UNKNOWN => stream.has_unknown_file |= is_known_file,
                path => stream.add_file(path, selection.clone(), is_known_file),
            }
        }
    }

    /// Adds each argument, and each quoted part of one, as in `python -c 'print(open("a.py").read())'`.
    fn add_possible_paths(&self, arguments: &[String], stream: &mut OutputSources) {
        self.add_directory(stream);
        for part in arguments.iter().flat_map(|argument| argument.split(['"', '\''])) {
            let path = self.resolve_path(part);
            if path != UNKNOWN && !part.is_empty() && !part.contains(['\n', '*', '?', '{']) {
                stream.add_file(path, Selection::Unknown, false);
            }
        }
    }

    fn add_directory(&self, stream: &mut OutputSources) {
        if self.directory != UNKNOWN {
            stream.add_directory(&self.directory);
        }
    }

    fn add_here_document(&mut self, body: &str, words: &[String], output_path: Option<&str>, appends: bool) {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let (path, appends) = match (&words[..], output_path) {
            (["apply_patch"], _) if body.starts_with(PATCH_START) => {
                let environment = Environment { working_directory: &self.directory, home_directory: None };
                return self.call.writes.extend(parse_patch(body, environment));
            }
            (["python" | "python3" | "node" | "ruby", arguments @ ..], _) if body.contains("write") => {
                return self.add_edited_paths(body.split(['"', '\'']).chain(arguments.iter().copied()));
            }
            (["cat"], Some(path)) => (path.to_owned(), appends),
            (["tee", path], _) => (self.resolve_path(path), false),
            (["tee", "-a", path], _) => (self.resolve_path(path), true),
            _ => return,
        };
        let change = if appends {
            Change::Replace { old_text: String::new(), new_text: body.to_owned(), replaces_all: false }
        } else {
            Change::Create(body.to_owned())
        };
        self.call.writes.push(FileWrite { path, change });
    }

    fn add_edited_paths<'w>(&mut self, words: impl Iterator<Item = &'w str>) {
        let possible_paths = words.filter(|word| word.contains('.') && !word.contains(char::is_whitespace));
        let paths: Vec<String> = possible_paths.take(MAX_WORD_VALUES).map(|path| self.resolve_path(path)).collect();
        self.call.edited_paths.extend(paths);
        self.call.modifies_repository = true;
    }

    /// Returns [`UNKNOWN`] if the path depends on an unknown word or directory.
    fn resolve_path(&self, path: &str) -> String {
        let is_unknown = path.contains(UNKNOWN) || (self.directory == UNKNOWN && !is_absolute_path(path));
        if is_unknown || self.directory.len() + path.len() > MAX_PATH_BYTES {
            return UNKNOWN.to_owned();
        }
        join_path(&self.directory, path)
    }
}

/// Whether `directory` ends in the relative path `target`. A single name is no evidence: `app/app` is a common layout.
fn is_inside_subdirectory(directory: &str, target: &str) -> bool {
    let target = target.trim_end_matches('/');
    target.contains('/') && directory.strip_suffix(target).is_some_and(|parent| parent.ends_with('/'))
}
