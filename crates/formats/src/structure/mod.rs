//! Decides which rows of a table are data. Every tool reads tables through [`scan_rows`], so each rule exists once.
//!
//! | Module | Rule |
//! |---|---|
//! | `header` | The header row, and the titles above it |
//! | `body` | Units rows, section labels and the header of a second table |
//! | `label`, `summary` | Subtotal and total rows |
//! | `footer` | Notes, summary blocks and a truncated last row |
//! | `row_width` | Rows whose cells may have shifted |
//!
//! ```
//! use std::ops::ControlFlow;
//!
//! use assurance_core::task::TaskState;
//! use assurance_formats::structure::{RowVisitor, ScanOptions, scan_rows};
//! use assurance_formats::{Row, source::Reader};
//!
//! struct Items(Vec<Vec<u8>>);
//!
//! impl RowVisitor for Items {
//!     fn visit_row(&mut self, row: Row) -> ControlFlow<()> {
//!         self.0.push(row.cell(0).into_owned());
//!         ControlFlow::Continue(())
//!     }
//! }
//!
//! let (bytes, task) = (&b"Sales\n\nitem;amount\na;1,5\nTotal;1,5\n"[..], TaskState::default());
//! let scan = scan_rows(Reader::new(&bytes, &task), "sales.csv", &ScanOptions::default(), |_| Ok(Items(Vec::new())))?;
//! scan.report.verify()?;
//! assert_eq!(scan.into_visitor().0, [b"a"]);
//! # Ok::<(), assurance_formats::structure::ScanError>(())
//! ```

mod body;
pub(crate) mod cell;
mod filter;
mod footer;
pub(crate) mod header;
mod label;
mod layout;
mod partition;
mod report;
mod row_width;
pub(crate) mod sample;
mod scan;
mod scanner;
mod summary;
pub(crate) mod vocabulary;

pub use filter::Condition;
pub(crate) use layout::locate_table;
pub use layout::{Header, Layout, normalize_name};
pub use report::{RowDefect, ScanError, ScanReport, SkippedRow, SkippedRowKind, StructureWarning};
pub use sample::HEADER_SAMPLE_ROWS;
pub(crate) use scan::scan_with_sums;
pub use scan::{Parallelism, RowScan, RowVisitor, ScanOptions, ScanPart, scan_rows, scan_table};
