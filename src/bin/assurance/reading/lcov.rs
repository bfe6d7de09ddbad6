//! `assurance reading --lcov`: the required lines as line coverage.

use assurance::tools::reading::{FileEntry, Output};
use assurance_core::interval::{Interval, IntervalSet};
use assurance_core::text::escape_controls;

/// Returns no records for an undetermined result, in which no line is known to be unread.
pub fn format_lcov(output: &Output) -> String {
    if output.set.undetermined.is_some() {
        return String::new();
    }
    output.files.iter().flatten().map(format_record).collect()
}

fn format_record(file: &FileEntry) -> String {
    let unread: IntervalSet = file.unread.iter().map(|range| Interval::new(range.from, range.to)).collect();
    let mut record = format!("SF:{}\n", escape_controls(&file.key));
    for line_number in file.required.iter_from_offset(0) {
        record += &format!("DA:{line_number},{}\n", u8::from(!unread.contains(line_number)));
    }
    let required_count = file.required.count();
    record + &format!("LF:{required_count}\nLH:{}\nend_of_record\n", required_count - unread.count())
}
