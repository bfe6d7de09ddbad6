//! What common programs print, by their arguments.

use super::{Selection, get_file_name};
use crate::interval::{Interval, IntervalSet};

/// Programs that print no line of the files that they name.
const SILENT_PROGRAMS: &[&str] = &[
    "[",
    "[[",
    "basename",
    "chmod",
    "cmp",
    "cp",
    "dirname",
    "done",
    "du",
    "echo",
    "esac",
    "fi",
    "file",
    "ln",
    "md5sum",
    "mkdir",
    "mv",
    "printf",
    "pwd",
    "realpath",
    "rm",
    "set",
    "sha256sum",
    "shasum",
    "sleep",
    "stat",
    "test",
    "touch",
    "tree",
    "true",
    "wc",
    "which",
    "}",
];
/// Programs whose paths are those of another machine, a container or an archive.
const REMOTE_PROGRAMS: &[&str] =
    &["ssh", "docker", "podman", "kubectl", "curl", "wget", "tar", "bsdtar", "unzip", "7z"];
/// Options with which programs such as `env`, `uv` and `pnpm` take another working directory.
const DIRECTORY_OPTIONS: &[&str] = &["-C", "--chdir", "--cwd", "--directory"];
const SEARCH_OPTIONS_WITH_VALUE: &[&str] = &[
    "-A",
    "-B",
    "-C",
    "-M",
    "-f",
    "-g",
    "-m",
    "-t",
    "--context",
    "--exclude",
    "--exclude-dir",
    "--glob",
    "--include",
    "--max-count",
    "--type",
];
/// What `head` and `tail` print without a count.
const DEFAULT_LINE_COUNT: u64 = 10;

/// Without operands, a program reads its standard input.
pub enum Behavior<'a> {
    Print {
        operands: Vec<&'a str>,
        selection: Selection,
    },
    Search {
        operands: Vec<&'a str>,
        selection: Selection,
    },
    /// Prints the paths that match `globs`.
    List {
        globs: Vec<String>,
    },
    Diff,
    Silent,
    /// Edits `operands`, or stages or commits files, and prints none.
    Modify {
        operands: Vec<&'a str>,
    },
    Remote,
    /// May print any file that its arguments name.
    Unknown,
}

pub fn classify_command<'a>(program: &str, arguments: &'a [String]) -> Behavior<'a> {
    let print = |selection| Behavior::Print { operands: list_operands(arguments, &[]), selection };
    match get_file_name(program).to_ascii_lowercase().as_str() {
        "cat" | "less" | "more" | "type" => print(Selection::whole_file()),
        "nl" => Behavior::Print {
            operands: list_operands(arguments, &["-b", "-s", "-v", "-w"]),
            selection: Selection::whole_file(),
        },
        "bat" | "get-content" if arguments.len() == 1 => print(Selection::whole_file()),
        "tee" => Behavior::Print { operands: Vec::new(), selection: Selection::whole_file() },
        name @ ("head" | "tail") => classify_head_or_tail(name == "head", arguments),
        "sed" => classify_sed(arguments),
        "awk" => {
            let operands = list_operands(arguments, &["-F", "-v"]).into_iter().skip(1).collect();
            Behavior::Print { operands, selection: Selection::Unknown }
        }
        "grep" | "egrep" | "fgrep" | "rg" | "ag" => classify_search(arguments),
        "find" => classify_find(arguments),
        "ls" => list_files(&list_operands(arguments, &[])),
        "fd" => list_files(list_operands(arguments, &["-e", "-t"]).get(1..).unwrap_or_default()),
        "git" => classify_git(arguments),
        "diff" => Behavior::Diff,
        "gh" | "glab" | "jj" | "hg" | "svn" if arguments.iter().any(|argument| argument == "diff") => {
            classify_diff(arguments)
        }
        name if SILENT_PROGRAMS.contains(&name) => Behavior::Silent,
        name if REMOTE_PROGRAMS.contains(&name) => Behavior::Remote,
        // A wrapper, as in `timeout 5 ssh host cat a.rs`.
        _ if arguments.iter().any(|argument| REMOTE_PROGRAMS.contains(&argument.as_str())) => Behavior::Remote,
        _ => Behavior::Unknown,
    }
}

/// The value of the first of [`DIRECTORY_OPTIONS`]. `program` is itself an option if `env` preceded it.
pub fn find_directory_option<'a>(program: &'a str, arguments: &'a [String]) -> Option<&'a str> {
    let mut words = std::iter::once(program).chain(arguments.iter().map(String::as_str));
    while let Some(word) = words.next() {
        match word.split_once('=') {
            Some((option, directory)) if DIRECTORY_OPTIONS.contains(&option) => return Some(directory),
            None if DIRECTORY_OPTIONS.contains(&word) => return words.next(),
            _ => {}
        }
    }
    None
}

/// The selection that results when a later stage of a pipeline applies `filter` to the lines of `input`.
pub fn compose_selections(input: &Selection, filter: &Selection) -> Selection {
    match (input, filter) {
        (_, Selection::Search { .. }) => filter.clone(),
        (Selection::Search { .. }, Selection::Lines(_) | Selection::LastLines(_)) => input.clone(),
        _ if *filter == Selection::whole_file() => input.clone(),
        _ if *input == Selection::whole_file() => filter.clone(),
        (Selection::Lines(input), _) if input.intervals().len() == 1 && input.intervals()[0].last < i64::MAX => {
            let input = input.intervals()[0];
            let positions = filter.to_line_numbers(input.count() as usize);
            let shift = |position: i64| (position - 1).saturating_add(input.first);
            let lines = positions.intervals().iter().map(|lines| Interval::new(shift(lines.first), shift(lines.last)));
            if positions.count() == 0 { Selection::Unknown } else { Selection::Lines(lines.collect()) }
        }
        (Selection::Lines(input), Selection::Lines(filter)) => match (input.intervals(), filter.intervals()) {
            ([input], [filter]) => {
                let offset = input.first - 1;
                Selection::from_range(filter.first.saturating_add(offset), filter.last.saturating_add(offset))
            }
            _ => Selection::Unknown,
        },
        _ => Selection::Unknown,
    }
}

/// The arguments that are neither an option nor the value of one of `options_with_value`.
fn list_operands<'a>(arguments: &'a [String], options_with_value: &[&str]) -> Vec<&'a str> {
    let mut operands = Vec::new();
    let mut arguments = arguments.iter().map(String::as_str);
    while let Some(argument) = arguments.next() {
        if argument == "--" {
            operands.extend(arguments.by_ref());
        } else if options_with_value.contains(&argument) {
            arguments.next();
        } else if !argument.starts_with('-') && !argument.is_empty() {
            operands.push(argument);
        }
    }
    operands
}

fn list_option_values<'a>(arguments: &'a [String], option: &str) -> Vec<&'a str> {
    arguments.array_windows().filter(|[name, _]| name == option).map(|[_, value]| value.as_str()).collect()
}

/// Whether `arguments` has `long_option`, or `letter` in a group of short options such as `-rn`.
fn has_flag(arguments: &[String], letter: char, long_option: &str) -> bool {
    let is_group = |letters: &str| letters.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '.');
    arguments.iter().any(|argument| {
        argument == long_option
            || argument.strip_prefix('-').is_some_and(|group| is_group(group) && group.contains(letter))
    })
}

fn classify_head_or_tail(is_head: bool, arguments: &[String]) -> Behavior<'_> {
    let mut operands = list_operands(arguments, &["-n", "-c"]);
    operands.retain(|operand| !operand.starts_with('+'));
    let inline_count = arguments.iter().find_map(|argument| {
        let count = ["--lines=", "-n", "-"].iter().find_map(|option| argument.strip_prefix(option)).unwrap_or(argument);
        (argument.starts_with(['-', '+']) && count.parse::<u64>().is_ok()).then_some(count)
    });
    let count_text = list_option_values(arguments, "-n").first().copied().or(inline_count);
    let selection = match count_text.map_or(Ok(DEFAULT_LINE_COUNT), str::parse) {
        _ if has_flag(arguments, 'c', "--bytes") => Selection::Unknown,
        Err(_) => Selection::Unknown,
        Ok(count) if is_head => Selection::from_range(1, count.try_into().unwrap_or(i64::MAX)),
        Ok(first) if count_text.is_some_and(|text| text.starts_with('+')) => {
            Selection::from_range(first.try_into().unwrap_or(i64::MAX).max(1), i64::MAX)
        }
        Ok(count) => Selection::LastLines(count),
    };
    Behavior::Print { operands, selection }
}

fn classify_sed(arguments: &[String]) -> Behavior<'_> {
    if has_flag(arguments, 'i', "--in-place") {
        return Behavior::Modify { operands: list_operands(arguments, &[]) };
    }
    let mut operands = list_operands(arguments, &["-e"]);
    let mut scripts = list_option_values(arguments, "-e");
    if scripts.is_empty() && !operands.is_empty() {
        scripts.push(operands.remove(0));
    }
    let commands = scripts.iter().flat_map(|script| script.split(';')).map(str::trim);
    let ranges: Option<IntervalSet> = commands.filter(|command| !command.is_empty()).map(parse_sed_range).collect();
    // Several files are numbered as one stream.
    let is_selection_known = has_flag(arguments, 'n', "--quiet") && operands.len() <= 1;
    let selection = ranges.filter(|_| is_selection_known).map_or(Selection::Unknown, Selection::Lines);
    Behavior::Print { operands, selection }
}

/// Parses `7p`, `1,200p`, `10,+5p` or `201,$p`.
fn parse_sed_range(command: &str) -> Option<Interval> {
    let addresses = command.strip_suffix('p')?.trim();
    let (first, last) = addresses.split_once(',').unwrap_or((addresses, addresses));
    let first = first.parse::<i64>().ok().filter(|&first| first > 0)?;
    let last = match last.strip_prefix('+') {
        Some(count) => first.saturating_add(count.parse().ok()?),
        None if last == "$" => i64::MAX,
        None => last.parse().ok()?,
    };
    Some(Interval::new(first, last))
}

fn classify_search(arguments: &[String]) -> Behavior<'_> {
    let mut operands = list_operands(arguments, &[SEARCH_OPTIONS_WITH_VALUE, &["-e"]].concat());
    if arguments.iter().any(|argument| argument == "--files") {
        return list_files(&operands);
    }
    let mut patterns = list_option_values(arguments, "-e");
    if patterns.is_empty() && !operands.is_empty() {
        patterns.push(operands.remove(0));
    }
    if has_flag(arguments, 'l', "--files-with-matches") {
        return list_files(&operands);
    }
    if has_flag(arguments, 'c', "--count") || has_flag(arguments, 'q', "--quiet") {
        return Behavior::Silent;
    }
    let selection = if has_flag(arguments, 'v', "--invert-match") {
        Selection::Unknown
    } else {
        Selection::from_pattern(&patterns.join("|"), has_flag(arguments, 'n', "--line-number"))
    };
    Behavior::Search { operands, selection }
}

fn classify_find<'a>(arguments: &[String]) -> Behavior<'a> {
    let roots: Vec<&str> =
        arguments.iter().map(String::as_str).take_while(|word| !word.starts_with(['-', '(', '!'])).collect();
    let is_negated = arguments.iter().any(|argument| matches!(argument.as_str(), "!" | "-not" | "-prune"));
    match (&roots[..], &list_option_values(arguments, "-name")[..]) {
        ([root], [name]) if !is_negated => Behavior::List { globs: vec![format!("{root}/**/{name}")] },
        _ => list_files(&roots),
    }
}

/// A listing of `operands`, each of which is a directory, a file or a glob.
fn list_files<'a>(operands: &[&str]) -> Behavior<'a> {
    let operands = if operands.is_empty() { &["."] } else { operands };
    Behavior::List {
        globs: operands.iter().flat_map(|&operand| [operand.to_owned(), format!("{operand}/**")]).collect(),
    }
}

fn classify_git(arguments: &[String]) -> Behavior<'_> {
    let Some(subcommand) = list_operands(arguments, &["-C", "-c"]).first().copied() else { return Behavior::Silent };
    let subcommand_index = arguments.iter().position(|argument| argument == subcommand).unwrap_or(0);
    let arguments = &arguments[subcommand_index + 1..];
    let blobs = list_operands(arguments, &[]).into_iter().filter_map(|operand| Some(operand.rsplit_once(':')?.1));
    let blob_paths: Vec<&str> = blobs.collect();
    match subcommand {
        "show" | "cat-file" if !blob_paths.is_empty() => {
            Behavior::Print { operands: blob_paths, selection: Selection::whole_file() }
        }
        "diff" | "show" | "format-patch" | "diff-tree" => classify_diff(arguments),
        "log" | "stash" if has_flag(arguments, 'p', "--patch") => Behavior::Diff,
        "grep" => classify_search(arguments),
        "add" | "commit" => Behavior::Modify { operands: Vec::new() },
        "ls-files" => list_files(&[]),
        _ => Behavior::Silent,
    }
}

fn classify_diff<'a>(arguments: &[String]) -> Behavior<'a> {
    if arguments.iter().any(|argument| argument == "--name-only") { list_files(&[]) } else { Behavior::Diff }
}
