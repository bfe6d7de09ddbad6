//! The `facts` format. Callers store it for months, so every release reads what any earlier one wrote.
//!
//! Format 1 has `rows`, `numeric` and `sha256`. Format 2 adds `read_options`, `not_totalled`, and `unit` and `exact` on
//! a total.

use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::source::SourceContents;
use super::table::{Column, Table};
use crate::tools::table_source::{DecimalInput, JsonDecimal, TableInput, TextInput};

const SHA256_HEX_DIGITS: usize = 64;
/// The default tolerance, which is under 0.005, detects a change in any digit up to this scale.
const MAX_SCALE_WITHOUT_EXACT: i64 = 2;

/// Every key is optional, and an unknown key is an error: it may be a claim that would go unchecked.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Facts {
    #[serde(default, deserialize_with = "deserialize_row_count", skip_serializing_if = "Option::is_none")]
    pub rows: Option<u64>,
    /// Each is {name, total}.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub numeric: Option<Vec<RecordedTotal>>,
    #[serde(default, deserialize_with = "deserialize_sha256", skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    /// The options and the filter that the source was read with.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub read_options: Option<RecordedOptions>,
    /// The columns of amounts that have no total. Only `sha256` covers them.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub not_totalled: Option<Vec<String>>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RecordedTotal {
    pub name: String,
    #[schemars(skip)]
    pub total: JsonDecimal,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub unit: Option<String>,
    /// Whether `total` is compared without tolerance.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub exact: Option<bool>,
}

/// The fields of [`TableInput`], without its flattening, which would accept unknown keys.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct RecordedOptions {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    filter: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sheet: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    decimal: Option<DecimalInput>,
    #[serde(skip_serializing_if = "Option::is_none")]
    encoding: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    delimiter: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    header_row: Option<u64>,
}

impl Facts {
    /// Returns what can be recorded of `contents`, or `None` if that is nothing.
    pub(super) fn from_source(contents: &SourceContents, options: &TableInput) -> Option<Self> {
        let mut facts = Self { sha256: contents.sha256.clone().ok().flatten(), ..Self::default() };
        if let Ok(table) = &contents.table {
            facts.rows = Some(table.count_rows());
            facts.numeric = Some(table.iter_amount_columns().filter_map(RecordedTotal::from_column).collect());
            let failed_columns = table.iter_amount_columns().filter(|column| column.total.is_err());
            let names: Vec<_> = failed_columns.map(|column| column.name.clone()).collect();
            facts.not_totalled = (!names.is_empty()).then_some(names);
            facts.read_options = RecordedOptions::new(options, table);
        }
        facts.has_claims().then_some(facts)
    }

    pub fn has_claims(&self) -> bool {
        self.rows.is_some()
            || !self.get_totals().is_empty()
            || self.sha256.is_some()
            || !self.get_not_totalled().is_empty()
    }

    /// Returns `arguments`, with each option that they omit taken from these facts.
    pub(super) fn complete_options(&self, arguments: &TableInput) -> TableInput {
        let recorded = self.read_options.clone().unwrap_or_default();
        let TableInput { filter, sheet, decimal, text } = arguments.clone();
        TableInput {
            filter: if filter.is_empty() { recorded.filter } else { filter },
            sheet: sheet.or(recorded.sheet),
            decimal: decimal.or(recorded.decimal),
            text: TextInput {
                encoding: text.encoding.or(recorded.encoding),
                delimiter: text.delimiter.or(recorded.delimiter),
                header_row: text.header_row.or(recorded.header_row),
            },
        }
    }

    pub fn get_not_totalled(&self) -> &[String] {
        self.not_totalled.as_deref().unwrap_or_default()
    }

    pub fn get_totals(&self) -> &[RecordedTotal] {
        self.numeric.as_deref().unwrap_or_default()
    }
}

impl RecordedTotal {
    fn from_column(column: &Column) -> Option<Self> {
        let total = column.total.clone().ok()?;
        Some(Self {
            name: column.name.clone(),
            unit: column.unit.map(|unit| unit.to_string()),
            exact: (total.fractional_digit_count() > MAX_SCALE_WITHOUT_EXACT).then_some(true),
            total: JsonDecimal(total),
        })
    }
}

impl RecordedOptions {
    /// Returns `None` if the table was read with no option. Among several sheets, the one that was chosen is recorded
    /// too, so that a later check reads the same one.
    fn new(options: &TableInput, table: &Table) -> Option<Self> {
        let TableInput { filter, sheet, decimal, text: TextInput { encoding, delimiter, header_row } } =
            options.clone();
        let chosen_sheet = table.find_unread_sheets().filter(|_| table.files.len() == 1).map(|(sheet, _)| sheet.into());
        let recorded = Self { filter, sheet: sheet.or(chosen_sheet), decimal, encoding, delimiter, header_row };
        (recorded != Self::default()).then_some(recorded)
    }
}

/// Accepts `2.0` and `"2"`, which some clients make of `2`.
fn deserialize_row_count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    let Some(count) = Option::<JsonDecimal>::deserialize(deserializer)? else { return Ok(None) };
    count.to_string().parse().map(Some).map_err(|_| D::Error::custom(format!("{count} is not a row count")))
}

fn deserialize_sha256<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let Some(digest) = Option::<String>::deserialize(deserializer)? else { return Ok(None) };
    if digest.len() != SHA256_HEX_DIGITS || !digest.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return Err(D::Error::custom(format!("{digest:?} is not {SHA256_HEX_DIGITS} hexadecimal digits")));
    }
    Ok(Some(digest.to_lowercase()))
}
