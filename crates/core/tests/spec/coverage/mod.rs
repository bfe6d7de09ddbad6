//! Dates in cells, table summaries and coverage reports. The content checks are specified on real files, in the
//! tool's tests.

mod cell_dates;
mod report;
mod table_summary;
