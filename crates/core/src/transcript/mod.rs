//! Which lines of which files a client's log proves that the model was shown.
//!
//! A parser for each client converts records to events. [`TranscriptReplay`] pairs calls with outputs and tracks what
//! is still in the context. It passes each output to an [`OutputAnalyzer`], such as [`LineMatcher`]. No result holds
//! text from the log.
//!
//! ```
//! use assurance_core::keys::{KeyNormalizer, KeySet};
//! use assurance_core::task::TaskState;
//! use assurance_core::transcript::{LineMatcher, LogCoverage, TranscriptReplay};
//!
//! let normalizer = KeyNormalizer::from_base_directories(["/app"]);
//! let (files, task) = (KeySet::new(vec!["a.rs"], &normalizer), TaskState::default());
//! let matcher = LineMatcher::new(&files, &["use a;\nuse b;\nuse c;\n"], &task);
//! let mut replay = TranscriptReplay::new(&matcher, None, &task);
//! replay.feed_document(
//!     br#"[{"type": "function_call", "call_id": "1", "arguments": {"cmd": "head -2 a.rs"}},
//!          {"type": "function_call_output", "call_id": "1", "output": "use a;\nuse b;\n"}]"#,
//! )?;
//! let coverage = LogCoverage::from_transcript(&replay.finish(), &matcher, false);
//! assert_eq!(coverage.files[0].read.count(), 2);
//! # Ok::<(), assurance_core::task::Cancelled>(())
//! ```

mod conversation;
mod coverage;
mod event;
mod line_matcher;
mod output_layout;
mod parsers;
mod replay;
mod session;
mod string_literal;
mod tool_call;
mod truncation;

pub use coverage::{FileCoverage, LogCoverage, UndeterminedReason};
pub use event::{ForkPoint, SessionIdentity};
pub use line_matcher::LineMatcher;
pub use replay::{LogHeader, OutputAnalyzer, Transcript, TranscriptReplay, is_json_document};
pub use session::{Finding, FindingKind, ReadScanner, SessionCandidates, TurnScope};
