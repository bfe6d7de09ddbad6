//! Text in place of a table, such as "No data available". Error responses that are recognizable without
//! neighbours, such as a web page, are found when the file is inspected.

use super::baseline::find_mode;
use super::check_each_group;
use crate::coverage::group::{FileGroup, SeriesContents};
use crate::coverage::inspection::Content;
use crate::coverage::issue::IssueReason;
use crate::coverage::table_summary::Schema;
use crate::ratio::Ratio;

/// A longer list of words is data.
const MAX_MESSAGE_ROWS: u64 = 25;
const MAX_MESSAGE_BYTES: u64 = 1_024;
/// If this share of the periods holds tables, a text file of any length should be one.
const MIN_TABLE_SHARE: Ratio = Ratio::new(1, 2);
/// Undated tables form a baseline if this many share a schema. One table with aligned dates is enough.
const MIN_UNDATED_TABLES: usize = 2;

pub(super) fn find_error_responses(contents: &SeriesContents) -> Vec<Option<IssueReason>> {
    if contents.calendar.is_none() {
        return Vec::new();
    }
    let Some(baseline) = find_baseline_group(contents) else { return Vec::new() };
    let table_count = contents.groups.iter().filter(|group| !group.tables.is_empty()).count();
    // Some prose parses as a table by chance, so a minority of tables counts only if it is dated.
    let max_text_bytes = match baseline.dates {
        _ if MIN_TABLE_SHARE.is_reached_by(table_count, contents.groups.len()) => u64::MAX,
        Some(_) if baseline.row_count() > Some(1) => MAX_MESSAGE_BYTES,
        _ => 0,
    };
    check_each_group(contents, |index| {
        let group = &contents.groups[index];
        let is_message = match (group.schema(), baseline.schema()) {
            (Some(schema), Some(baseline_schema)) => {
                let lacks_data = is_short_text(group) || (baseline.dates.is_some() && !group.has_date_column());
                lacks_data && are_unrelated(schema, baseline_schema) && group.row_count() < Some(MAX_MESSAGE_ROWS)
            }
            _ => {
                is_plain_text(contents, group, max_text_bytes)
                    && group.members[0].kind.format == baseline.members[0].kind.format
            }
        };
        is_message.then_some(IssueReason::ErrorResponse)
    })
}

/// Returns a group with the most common schema among the tables that hold data.
fn find_baseline_group<'a>(contents: &'a SeriesContents<'a>) -> Option<&'a FileGroup<'a>> {
    let is_baseline = |group: &&FileGroup| match contents.alignment {
        Some(_) => group.dates.is_some(),
        None => !group.tables.is_empty() && !is_short_text(group),
    };
    let groups = contents.groups.iter().filter(is_baseline);
    let (schema_id, table_count) = find_mode(groups.clone().filter_map(|group| Some(group.schema()?.id)))?;
    if contents.alignment.is_none() && table_count < MIN_UNDATED_TABLES {
        return None;
    }
    groups.clone().find(|group| group.schema().is_some_and(|schema| schema.id == schema_id))
}

fn is_short_text(group: &FileGroup) -> bool {
    let has_values = group.has_date_column() || group.tables.iter().any(|table| table.has_numbers);
    !has_values && group.row_count() < Some(MAX_MESSAGE_ROWS)
}

fn is_plain_text(contents: &SeriesContents, group: &FileGroup, max_bytes: u64) -> bool {
    let mut summaries = contents.list_summaries(group);
    group.digest.is_some()
        && summaries.all(|summary| matches!(summary.content, Content::Text { .. }) && summary.byte_count <= max_bytes)
}

fn are_unrelated(schema: &Schema, other: &Schema) -> bool {
    if !schema.has_header || !other.has_header {
        return schema.column_count() != other.column_count();
    }
    schema.list_columns_missing_from(other).len() == schema.column_count()
}
