//! Tables that lack columns that their neighbours have. A lasting change of schema is no fault.

use super::baseline::find_mode;
use super::check_each_group;
use crate::coverage::group::SeriesContents;
use crate::coverage::issue::IssueReason;
use crate::coverage::table_summary::{Column, Schema};
use crate::ratio::Ratio;

const MIN_BASELINE_TABLES: usize = 2;
/// A schema is steady if this share of the neighbours has it.
const MIN_SCHEMA_AGREEMENT: Ratio = Ratio::new(1, 2);
/// JSON records may omit fields, so more neighbours must agree, and all must if the file has few records.
const MIN_RECORD_LIST_AGREEMENT: Ratio = Ratio::new(2, 3);
const MIN_CONCLUSIVE_ROWS: u64 = 10;
/// A table that lacks this share of the usual columns is another table, not another version of it.
const MIN_MAJOR_LOSS: Ratio = Ratio::new(1, 2);

pub(super) fn find_missing_columns(contents: &SeriesContents) -> Vec<Option<IssueReason>> {
    let schemas: Vec<_> = contents.groups.iter().map(|group| group.schema()).collect();
    check_each_group(contents, |index| {
        let schema = schemas[index]?;
        let neighbours = contents.list_neighbours(index).filter_map(|other| Some((other, schemas[other]?)));
        if neighbours.clone().all(|(_, other)| other.id == schema.id) {
            return None;
        }
        let (earlier, later): (Vec<_>, Vec<_>) = neighbours.partition(|(other, _)| *other < index);
        let [earlier, later] =
            [earlier, later].map(|side| side.into_iter().map(|(_, schema)| schema).collect::<Vec<_>>());
        let has_many_rows = contents.groups[index].row_count() >= Some(MIN_CONCLUSIVE_ROWS);
        let min_agreement = match (schema.has_optional_columns, has_many_rows) {
            (false, _) => MIN_SCHEMA_AGREEMENT,
            (true, true) => MIN_RECORD_LIST_AGREEMENT,
            (true, false) => Ratio::new(1, 1),
        };
        let columns = find_lost_columns(schema, &earlier, &later, min_agreement)?;
        let names = columns.iter().map(|column| column.name.clone()).collect();
        Some(IssueReason::MissingColumns { count: columns.len(), names: contents.quote(names) })
    })
}

fn find_lost_columns<'a>(
    schema: &Schema,
    earlier: &[&'a Schema],
    later: &[&'a Schema],
    min_agreement: Ratio,
) -> Option<Vec<&'a Column>> {
    let neighbours = [earlier, later].concat();
    if neighbours.len() < MIN_BASELINE_TABLES {
        return None;
    }
    let other_ids = neighbours.iter().map(|other| other.id).filter(|id| *id != schema.id);
    let (usual_id, agreement_count) = find_mode(other_ids)?;
    let usual_schema = *neighbours.iter().find(|other| other.id == usual_id)?;
    if agreement_count < MIN_BASELINE_TABLES || !min_agreement.is_reached_by(agreement_count, neighbours.len()) {
        return find_lost_common_columns(schema, usual_schema, &neighbours);
    }
    let mut columns = usual_schema.list_columns_missing_from(schema);
    let is_major_loss = MIN_MAJOR_LOSS.is_reached_by(columns.len(), usual_schema.column_count());
    let has_usual_schema = |side: &[&Schema]| side.iter().any(|other| other.id == usual_id);
    match (earlier.last(), later.is_empty()) {
        // Columns are often added after the first file.
        (None, _) if !is_major_loss || agreement_count < neighbours.len() => return None,
        (None, _) => {}
        // Nothing shows yet that a change in the last file will last.
        (Some(previous), true) => columns.retain(|column| previous.has_column(column)),
        (Some(_), false) if has_usual_schema(earlier) && has_usual_schema(later) => {}
        (Some(_), false) => return None,
    }
    (!columns.is_empty()).then_some(columns)
}

/// Where schemas vary, finds a major loss among the columns that every neighbour has.
fn find_lost_common_columns<'a>(
    schema: &Schema,
    usual_schema: &'a Schema,
    neighbours: &[&Schema],
) -> Option<Vec<&'a Column>> {
    let mut columns = usual_schema.list_columns_missing_from(schema);
    if !MIN_MAJOR_LOSS.is_reached_by(columns.len(), usual_schema.column_count()) {
        return None;
    }
    columns.retain(|column| neighbours.iter().all(|other| other.has_column(column)));
    MIN_MAJOR_LOSS.is_reached_by(columns.len(), usual_schema.column_count()).then_some(columns)
}
