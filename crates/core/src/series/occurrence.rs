//! Parses each path into occurrences: one for each date or number that could be its period.

use foldhash::HashMap;
use rayon::prelude::*;

use super::name_part::{Key, NamePart, NameParts, VariableKind};
use super::variables::{MAX_VARIABLES, Variable};
use super::{Input, Part};
use crate::calendar::{Cadence, DatePrecision};
use crate::filename::{
    Candidate, CandidateFormat, Confidence, DateRole, FileKind, ListedOffsets, ParsedFilename, PeriodValue, TokenKind,
};

const PATHS_PER_TASK: usize = 2048;

/// One interpretation of one name.
#[derive(Clone, Copy)]
pub(super) struct Occurrence {
    pub file: u32,
    pub value: PeriodValue,
    pub format: CandidateFormat,
    pub kind: FileKind,
    pub keys: TemplateKeys,
    /// A hash of the name up to its last number, with the values of numbers removed.
    pub shape: u32,
    /// A hash of the values of all variables.
    pub variable_values: u32,
    pub part: Option<Part>,
    pub listed: ListedOffsets,
    /// The index for [`ParsedFilename::get_candidate`].
    pub candidate_index: u8,
    /// One bit for each variable that is `*` in the template.
    pub wildcards: u8,
    /// Whether a number changes from file to file, as an order id does.
    pub has_serial_number: bool,
    /// Whether the period is in the name of a directory.
    pub is_in_directory: bool,
    /// For a counter: whether the name also contains a date that could be its period.
    pub has_other_date: bool,
    /// For a counter: whether it restarts with each value of a date in the name.
    pub restarts_with_date: bool,
    /// For a counter: whether the name has the form `N-of-M`, with M above 1.
    pub has_total: bool,
}

/// Hashes of four prefixes of a template, from the shortest to the whole.
#[derive(Clone, Copy)]
pub(super) struct TemplateKeys([Key; 4]);

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Scope {
    /// The directories above the period.
    Directory,
    /// Those, the text before the period, and the class of the period.
    Prefix,
    /// Those, and the rest of the path segment that contains the period.
    Segment,
    Whole,
}

#[derive(Default)]
pub(super) struct ParsedPaths {
    /// Ordered by file.
    pub occurrences: Vec<Occurrence>,
    pub variables: Vec<Variable>,
    /// For each [`Scope::Segment`] key of a dated directory, the number of its files that have a more precise date.
    pub enclosed_counts: HashMap<Key, usize>,
}

pub(super) fn parse_paths(input: &Input) -> ParsedPaths {
    const TASKS_PER_BATCH: usize = 32;
    let files: Vec<u32> = (0..input.paths.len() as u32).collect();
    let mut parsed = ParsedPaths::default();
    // Batches bound the memory that is held twice while results are appended.
    for batch in files.chunks(PATHS_PER_TASK * TASKS_PER_BATCH) {
        let results: Vec<_> = batch.par_chunks(PATHS_PER_TASK).map(|files| parse_files(files, input)).collect();
        for result in results {
            parsed.append(result);
        }
    }
    parsed
}

fn parse_files(files: &[u32], input: &Input) -> ParsedPaths {
    let mut parsed = ParsedPaths { occurrences: Vec::with_capacity(files.len()), ..ParsedPaths::default() };
    let mut name = ParsedFilename::default();
    let is_inferred = input.options.patterns.is_empty();
    let needs_all_counters = !is_inferred || input.options.asks_for_numbers() == Some(true);
    for &file in files {
        let kind = input.parse_name(file, &mut name);
        let shape = if name.count_candidates() > 0 { hash_shape(&name) } else { continue };
        for index in 0..name.count_candidates() {
            let candidate = name.get_candidate(index);
            if !needs_all_counters && is_incidental_counter(&name, &candidate) {
                continue;
            }
            let is_enclosing = is_inferred && candidate.format.role == DateRole::Enclosing;
            let variable_count = parsed.variables.len();
            let occurrence = Occurrence {
                file,
                shape,
                candidate_index: index as u8,
                ..parsed.build_occurrence(&name, &candidate, kind)
            };
            if is_enclosing {
                parsed.variables.truncate(variable_count);
                *parsed.enclosed_counts.entry(occurrence.keys.get(Scope::Segment)).or_default() += 1;
            } else {
                parsed.occurrences.push(occurrence);
            }
        }
    }
    parsed
}

impl ParsedPaths {
    fn append(&mut self, other: Self) {
        let offset = self.occurrences.len() as u32;
        let shift = |variable: Variable| Variable { occurrence: variable.occurrence + offset, ..variable };
        self.variables.extend(other.variables.into_iter().map(shift));
        self.occurrences.extend(other.occurrences);
        for (key, count) in other.enclosed_counts {
            *self.enclosed_counts.entry(key).or_default() += count;
        }
    }

    /// Builds the next occurrence, and records its variables.
    fn build_occurrence(&mut self, name: &ParsedFilename, candidate: &Candidate, kind: FileKind) -> Occurrence {
        let parts = NameParts::new(name, candidate);
        let (segment, period_end) = (parts.period_segment.clone(), candidate.tokens.last());
        let mut words = Key::default().with(0_u8);
        let class = hash_period_class(candidate.value, candidate.format);
        let (mut keys, mut position, mut values) = (TemplateKeys([words; 4]), class, Key::default());
        let (mut part, mut rank) = (None, 0);
        for (name_part, tokens) in parts {
            let scope = match tokens.start {
                index if index < segment.start => Scope::Directory,
                index if index <= period_end => Scope::Prefix,
                index if index < segment.end => Scope::Segment,
                _ => Scope::Whole,
            };
            match name_part {
                NamePart::Word => words = words.with_text(name.get_text(tokens.start)),
                // Which of its numbers a name counts by is part of the template. The position of a date is not.
                NamePart::Period if candidate.value.date().is_none() && tokens.start == period_end => {
                    words = words.with((0..period_end).filter(|&index| name.get_number(index).is_some()).count());
                }
                NamePart::Period => position = position.with(0_u8),
                NamePart::Variable(kind, value) => {
                    position = position.with((words, kind, candidate.format.order));
                    values = values.with(value);
                    self.add_variable(position, value, kind, scope, rank);
                    rank += 1;
                }
                NamePart::Part(own_part) => part = Some(own_part),
                NamePart::JobPart(own_part, job) => (part, values) = (Some(own_part), values.with(job)),
                NamePart::Ignored => {}
            }
            keys.0[scope as usize..].fill(words);
        }
        keys.add_identifier(Scope::Prefix, class);
        Occurrence {
            file: 0,
            value: candidate.value,
            format: candidate.format,
            kind,
            keys,
            shape: 0,
            variable_values: values.0 as u32,
            part,
            listed: candidate.listed.offsets,
            candidate_index: 0,
            wildcards: 0,
            has_serial_number: false,
            is_in_directory: segment.end < name.tokens.len() || name.is_directory,
            has_other_date: candidate.value.date().is_none() && has_date_beside(name, candidate),
            restarts_with_date: false,
            has_total: candidate.total.is_some_and(|total| total > 1),
        }
    }

    /// Variables beyond [`MAX_VARIABLES`] are merged into the last one.
    fn add_variable(&mut self, position: Key, value: i64, kind: VariableKind, scope: Scope, rank: usize) {
        match self.variables.last_mut() {
            Some(last) if rank >= MAX_VARIABLES => last.value = Key(last.value as u64).with(value).0 as i64,
            _ => {
                let occurrence = self.occurrences.len() as u32;
                self.variables.push(Variable { position, value, occurrence, kind, scope, rank: rank as u8 });
            }
        }
    }
}

impl Occurrence {
    /// Whether this is a plausible date that is no export date or end of a range.
    pub fn is_main_date(&self) -> bool {
        self.value.date().is_some() && self.format.confidence > Confidence::Low && self.format.role == DateRole::Primary
    }

    /// Returns the period, and any others that the name lists, as `2024-07,08` does.
    pub fn list_values(&self) -> impl Iterator<Item = PeriodValue> {
        self.listed.iter().map(|offset| self.value.add_periods(offset))
    }

    /// Occurrences can be in one series only if their classes are equal.
    pub fn get_class(&self) -> Key {
        hash_period_class(self.value, self.format)
    }

    pub fn get_precision(&self) -> Option<DatePrecision> {
        self.value.date().map(|date| date.precision)
    }
}

impl TemplateKeys {
    pub fn get(self, scope: Scope) -> Key {
        self.0[scope as usize]
    }

    /// Adds an identifier to the keys that include `scope`. Addition makes the order of calls irrelevant.
    pub fn add_identifier(&mut self, scope: Scope, identifier: Key) {
        for key in &mut self.0[scope as usize..] {
            key.0 = key.0.wrapping_add(identifier.0);
        }
    }
}

fn hash_period_class(value: PeriodValue, format: CandidateFormat) -> Key {
    let precision = value.date().map(|date| date.precision.without_time());
    // A lone number that may be a date, or a number that may be a time, is grouped only with its own kind.
    let is_lone_number = format.confidence == Confidence::Low && format.token_count == 1;
    let max_cadence = format.max_cadence.filter(|&cadence| cadence < Cadence::Monthly);
    let is_day_directory =
        format.role == DateRole::Enclosing && value.date().is_some_and(|date| date.precision == DatePrecision::Day);
    Key::default().with((precision, format.ordinal, is_lone_number, max_cadence, is_day_directory))
}

fn hash_shape(name: &ParsedFilename) -> u32 {
    let (mut key, mut up_to_last_number) = (Key::default(), Key::default());
    for (index, token) in name.tokens.iter().enumerate() {
        match token.kind {
            TokenKind::Number { digits, .. } => {
                key = key.with(digits.max(2));
                up_to_last_number = key;
            }
            TokenKind::Word if !name.date_tokens.contains(index) => key = key.with(name.get_text(index)),
            TokenKind::Word | TokenKind::Opaque => key = key.with(0_u8),
        }
    }
    up_to_last_number.0 as u32
}

/// Whether `candidate` is a number in an enclosing date, or in a partition's file such as `dt=2024-03-05/part-00001.csv`.
fn is_incidental_counter(name: &ParsedFilename, candidate: &Candidate) -> bool {
    if candidate.value.date().is_some() || candidate.total.is_some() {
        return false;
    }
    if name.dates.iter().any(|date| date.role == DateRole::Enclosing && date.tokens.intersects(candidate.tokens)) {
        return true;
    }
    let Some(start) = (0..name.tokens.len()).rfind(|&index| !name.is_in_same_segment(index)) else { return false };
    name.get_text(start) == "part"
        && name.dates.iter().any(|date| date.confidence == Confidence::High && date.tokens.ends_before(start))
}

fn has_date_beside(name: &ParsedFilename, counter: &Candidate) -> bool {
    name.dates.iter().any(|date| {
        // The year in `INV-2024-007` is a prefix of the number. The year in `store3_2024` is the period.
        let follows_identifier =
            counter.tokens.ends_before(date.tokens.first()) && name.is_adjacent(counter.tokens.last());
        let could_be_period = date.period.precision < DatePrecision::Year || follows_identifier;
        could_be_period && date.confidence > Confidence::Low && !date.tokens.intersects(counter.tokens)
    })
}
