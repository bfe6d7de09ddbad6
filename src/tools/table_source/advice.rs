//! Messages about a table, each with the argument or the action that resolves it.

use assurance_core::text::truncate_text;
use assurance_formats::TableError;
use assurance_formats::structure::{RowDefect, ScanError, StructureWarning};

use crate::tools::Context;

/// Returns "`path` `error`: advice".
pub fn describe_scan_error(path: &str, error: &ScanError, context: &Context) -> String {
    match suggest_remedy(error, context) {
        Some(advice) => format!("{} {error}: {advice}", truncate_text(path)),
        None => format!("{} {error}", truncate_text(path)),
    }
}

pub fn describe_warning(warning: StructureWarning, context: &Context) -> String {
    let mode = context.output_mode;
    match warning {
        StructureWarning::AmbiguousHeader { row } => {
            format!("{warning}: if it is, add {}", mode.format_argument("header_row", row))
        }
        StructureWarning::PossibleDelimiter(delimiter) => {
            let argument = mode.format_argument("delimiter", char::from(delimiter).to_string());
            format!("{warning}: if that separates the cells, add {argument}")
        }
        StructureWarning::MismatchedTotal { .. }
        | StructureWarning::PossibleTotal { .. }
        | StructureWarning::PossibleSummary { .. } => {
            format!("{warning}: if it is not a record, exclude it with {}", mode.format_parameter("filter"))
        }
        StructureWarning::AssumedTotal { .. } => warning.to_string(),
    }
}

pub fn suggest_encoding(context: &Context) -> String {
    format!("give the file's encoding, such as {}", context.output_mode.format_argument("encoding", "windows-1252"))
}

pub fn suggest_decimal(context: &Context) -> String {
    let [point, comma] = [".", ","].map(|separator| context.output_mode.format_argument("decimal", separator));
    format!("add {point} or {comma}")
}

fn suggest_remedy(error: &ScanError, context: &Context) -> Option<String> {
    let mode = context.output_mode;
    Some(match error {
        ScanError::Table(TableError::AmbiguousSheet(sheets)) => {
            format!("choose one, as in {}", mode.format_argument("sheet", truncate_text(sheets.first()?)))
        }
        ScanError::Table(TableError::UnclosedQuote { .. }) => "close or remove that quote".into(),
        ScanError::Table(_) | ScanError::NoSuchColumn { is_header_decoded: true, .. } => return None,
        ScanError::NoSuchColumn { .. } => format!("its header could not be decoded, so {}", suggest_encoding(context)),
        ScanError::DuplicateColumn(name) => format!("name one, as in {:?}", truncate_text(&format!("{name} (1)"))),
        ScanError::Defect(RowDefect::UndecodableLabel { .. }) => suggest_encoding(context),
        ScanError::Defect(RowDefect::TruncatedRow { .. }) => {
            "download it again or, if that row is complete, end its line".into()
        }
        ScanError::Defect(RowDefect::WebPage { .. }) => "download it again".into(),
        ScanError::Defect(RowDefect::ShiftedRow { .. }) => format!(
            "correct that row or quote the cell that holds a delimiter, or set {} or {} if they were misread",
            mode.format_parameter("header_row"),
            mode.format_parameter("delimiter")
        ),
        ScanError::Defect(RowDefect::SecondTable { row }) => {
            format!(
                "save each table in its own file, or read the second with {}",
                mode.format_argument("header_row", *row)
            )
        }
    })
}
