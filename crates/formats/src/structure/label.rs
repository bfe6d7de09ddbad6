//! Recognizes the label of a row that may summarize other rows.

use assurance_core::number::is_decoded;

use super::cell::{CellType, has_digit};
use super::layout::normalize_name;
use super::vocabulary::{
    is_compound_total, is_summary_word, is_total_qualifier, is_total_suffix, is_total_word, may_have_label_word,
};
use crate::Row;

/// The label is among this many non-empty cells. The limit keeps the search cheap in a wide table.
const MAX_SEARCHED_CELLS: usize = 12;
const MAX_LABEL_BYTES: usize = 80;
/// A longer text is a description that happens to contain a word such as "balance".
const MAX_SUMMARY_WORDS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LabelKind {
    /// Only a word for total and its qualifiers: `Grand total (EUR)`.
    Total,
    /// A total of something: `North Total`, `Total for March`, `Total 2024`, or `North` beside `Total`.
    QualifiedTotal,
    /// A total or a name: `Total Energies`, `Monatssumme`, or any label in a row that has a date.
    PossibleTotal,
    /// Another derived figure: `Closing balance`, `Average`.
    Summary,
    /// Text that could not be decoded, and so may be any of these.
    Undecodable,
}

pub struct Label {
    pub kind: LabelKind,
    pub column_index: usize,
    /// The label without its words for total, normalized: `north` for `North Total`.
    subject: String,
    pub is_dated: bool,
}

impl Label {
    pub fn find(row: Row) -> Option<Self> {
        let cells = || row.cells().enumerate().filter(|(_, cell)| !cell.is_empty()).take(MAX_SEARCHED_CELLS);
        let text_cells =
            cells().filter(|(_, cell)| cell.iter().any(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii()));
        let (position, column_index, (kind, subject)) = text_cells
            .enumerate()
            .find_map(|(position, (index, cell))| Some((position, index, parse_label(&cell)?)))?;
        let is_dated = cells().any(|(_, cell)| has_digit(&cell) && CellType::detect(&cell) == CellType::Date);
        let kind = match kind {
            LabelKind::Total | LabelKind::QualifiedTotal if is_dated => LabelKind::PossibleTotal,
            LabelKind::Total if position > 0 => LabelKind::QualifiedTotal,
            LabelKind::QualifiedTotal if position > 0 => LabelKind::PossibleTotal,
            LabelKind::Summary | LabelKind::Undecodable if is_dated => return None,
            kind => kind,
        };
        Some(Self { kind, column_index, subject, is_dated })
    }

    /// Returns whether this is the total of the group `name`, as `North Total` and `Total for North` are of `North`.
    pub fn names(&self, name: &[u8]) -> bool {
        !self.subject.is_empty() && extract_subject(&normalize_name(&String::from_utf8_lossy(name))) == self.subject
    }

    pub fn is_total(&self) -> bool {
        matches!(self.kind, LabelKind::Total | LabelKind::QualifiedTotal)
    }
}

fn parse_label(cell: &[u8]) -> Option<(LabelKind, String)> {
    if cell.len() > MAX_LABEL_BYTES || cell.is_ascii() && !may_have_label_word(cell) {
        return None;
    }
    if !is_decoded(cell) {
        return Some((LabelKind::Undecodable, String::new()));
    }
    let original = str::from_utf8(cell).ok()?;
    let text = original.to_lowercase();
    let mentions_total = split_words(&text).any(|word| is_total_suffix(word) || is_compound_total(word.as_bytes()));
    if !mentions_total && !split_words(&text).any(|word| is_total_word(word) || is_summary_word(word)) {
        return None;
    }
    let words: Vec<_> = split_words(&text).filter(|word| !is_total_qualifier(word) || is_total_word(word)).collect();
    let kind = match words[..] {
        [_, ..] if words.iter().all(|word| is_total_word(word)) => LabelKind::Total,
        [first, second, ..] if is_total_word(first) => {
            let is_qualified = second == "for" || second.contains(char::is_numeric) || text.contains([':', '(']);
            let is_capitalized = !original.starts_with(char::is_lowercase);
            if is_qualified && is_capitalized { LabelKind::QualifiedTotal } else { LabelKind::PossibleTotal }
        }
        [.., last] if is_total_suffix(last) => LabelKind::QualifiedTotal,
        _ if is_total_before_parenthesis(&text) => LabelKind::QualifiedTotal,
        _ if mentions_total => LabelKind::PossibleTotal,
        // `Ending balance as of 31 March`
        [_, second, ..] if is_summary_word(second) => LabelKind::Summary,
        _ if words.len() <= MAX_SUMMARY_WORDS && split_words(&text).any(is_summary_word) => LabelKind::Summary,
        _ => return None,
    };
    Some((kind, extract_subject(&normalize_name(&text))))
}

/// `Invoice total (incl. VAT)`
fn is_total_before_parenthesis(text: &str) -> bool {
    text.split_once('(').and_then(|(before, _)| split_words(before).last()).is_some_and(is_total_suffix)
}

fn extract_subject(text: &str) -> String {
    split_words(text).filter(|word| !is_total_word(word) && *word != "for").collect::<Vec<_>>().join(" ")
}

fn split_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| character.is_whitespace() || ":：*=()（）[]【】<>/._-".contains(character))
        .filter(|word| !word.is_empty())
}

/// Returns whether `cell` labels a total or another derived figure.
pub fn is_summary_label(cell: &[u8]) -> bool {
    parse_label(cell).is_some_and(|(kind, _)| kind != LabelKind::Undecodable)
}
