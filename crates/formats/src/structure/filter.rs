//! The `filter` argument: conditions on cells, all of which a row must satisfy.

use assurance_core::number::is_decoded;

use super::layout::{Layout, normalize_name};
use super::report::ScanError;
use crate::Row;

/// `Column=value` or `Column!=value`. Values are compared as text, in any letter case.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub column: String,
    value: String,
    is_negated: bool,
}

/// Conditions with their columns resolved for one table.
#[derive(Clone)]
pub(super) struct RowFilter<'a> {
    conditions: Vec<(usize, &'a Condition)>,
}

/// A cell could not be decoded, so it cannot be compared with a value that is not ASCII.
pub(super) struct UndecodableCell;

impl Condition {
    /// Splits `text` at its first `=`. Returns `None` if there is none, or no column name before it.
    pub fn parse(text: &str) -> Option<Self> {
        let (column, value) = text.split_once('=')?;
        let (column, is_negated) = column.strip_suffix('!').map_or((column, false), |column| (column, true));
        let column = column.trim();
        // `a>=5` and `a==5` would otherwise be read as a column `a>` and a value `=5`.
        let is_valid = !column.is_empty() && !column.ends_with(['<', '>', '~']) && !value.starts_with('=');
        is_valid.then(|| Self { column: column.into(), value: normalize_name(value), is_negated })
    }

    #[inline]
    fn is_satisfied_by(&self, cell: &[u8]) -> Result<bool, UndecodableCell> {
        let is_equal = if cell.iter().all(u8::is_ascii_graphic) {
            cell.eq_ignore_ascii_case(self.value.as_bytes())
        } else if is_decoded(cell) || self.value.is_ascii() {
            normalize_name(&String::from_utf8_lossy(cell)) == self.value
        } else {
            return Err(UndecodableCell);
        };
        Ok(is_equal != self.is_negated)
    }
}

impl<'a> RowFilter<'a> {
    pub fn new(conditions: &'a [Condition], layout: &Layout) -> Result<Self, ScanError> {
        let resolve = |condition: &'a Condition| Ok((layout.find_column(&condition.column)?, condition));
        Ok(Self { conditions: conditions.iter().map(resolve).collect::<Result<_, ScanError>>()? })
    }

    pub fn is_empty(&self) -> bool {
        self.conditions.is_empty()
    }

    pub fn accepts(&self, row: Row) -> Result<bool, UndecodableCell> {
        for (index, condition) in &self.conditions {
            if !condition.is_satisfied_by(&row.cell(*index))? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
