//! Delimited text as a stream of batches, in memory that does not grow with the number of rows.

mod delimiter;
mod quoting;
mod split;
mod splitter;

pub(super) use delimiter::DELIMITERS;

use assurance_core::file_format::Format;

pub(crate) use splitter::RowSplitter;

use super::{Batch, ReadOptions, TableReader};
use crate::content::TextInput;
use crate::error::TableError;
use crate::structure::{Layout, StructureWarning};

struct CsvReader<'a> {
    layout: Layout,
    splitter: RowSplitter<'a>,
}

/// Infers the delimiter and the layout, unless `options` declares them.
pub(crate) fn open<'a>(input: TextInput<'a>, options: &ReadOptions) -> Result<Box<dyn TableReader + 'a>, TableError> {
    let mut splitter = RowSplitter::open(input, options)?;
    let delimiter = splitter.get_delimiter();
    let batch = splitter.get_first_batch();
    let suggested_delimiter = if delimiter.is_none() { delimiter::suggest_delimiter(batch) } else { None };
    let mut layout = Layout::detect(batch, options)?;
    layout.delimiter = delimiter;
    layout.warnings.extend(suggested_delimiter.map(StructureWarning::PossibleDelimiter));
    Ok(Box::new(CsvReader { layout, splitter }))
}

impl TableReader for CsvReader<'_> {
    fn get_layout(&self) -> &Layout {
        &self.layout
    }

    fn get_format(&self) -> Format {
        Format::Delimited
    }

    fn read_batch(&mut self) -> Result<Option<&Batch>, TableError> {
        self.splitter.read_batch()
    }

    fn get_unread_range(&self) -> Option<(u64, u64)> {
        self.splitter.get_unread_range()
    }
}
