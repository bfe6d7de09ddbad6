//! Any bytes as a client's log: no line counts that the log does not hold, and batch boundaries change nothing.

use assurance_core::keys::{KeyNormalizer, KeySet};
use assurance_core::task::TaskState;
use assurance_core::transcript::{
    LineMatcher, LogCoverage, OutputAnalyzer, ReadScanner, SessionCandidates, Transcript, TranscriptReplay, TurnScope,
    is_json_document,
};

/// The seeds show parts of these.
const FILES: [(&str, &str); 3] = [
    ("a.rs", "fn one() {\n  go(1);\n}\n\nfn two() {\n  go(1);\n}\nconst LONG_ENOUGH_ALONE: u8 = 2;\n"),
    ("src/b.rs", "x\nx\nx\nuse a;\nuse b;"),
    ("empty.rs", ""),
];

/// Returns the number of lines that count.
pub fn check_invariants(log: &[u8]) -> u64 {
    let normalizer = KeyNormalizer::from_base_directories(["/app"]);
    let (files, task) = (KeySet::new(FILES.map(|(name, _)| name).into(), &normalizer), TaskState::default());
    let matcher = LineMatcher::new(&files, &FILES.map(|(_, text)| text), &task);
    let transcript = replay_batches(&[log], &matcher);
    let coverage = LogCoverage::from_transcript(&transcript, &matcher, false);
    let with_compacted = LogCoverage::from_transcript(&transcript, &matcher, true);

    let lines: Vec<&[u8]> = log.split_inclusive(|byte| *byte == b'\n').collect();
    if !is_json_document(log) {
        assert_eq!(coverage, LogCoverage::from_transcript(&replay_batches(&lines, &matcher), &matcher, false));
    }

    let log_text = String::from_utf8_lossy(log);
    // An escape hides a character from a plain search.
    let has_escapes = log_text.replace("\\n", "").replace("\\t", "").replace("\\\"", "").contains('\\');
    for (((_, text), file), wider) in FILES.iter().zip(&coverage.files).zip(&with_compacted.files) {
        assert_eq!(file.read.subtract(&wider.read).count(), 0);
        assert_eq!(file.written.subtract(&file.read).count() + file.delegated.subtract(&file.read).count(), 0);
        for number in wider.read.iter_from_offset(0) {
            let line = text.lines().nth(number as usize - 1).expect("a line past the end counts");
            assert!(
                has_escapes || wider.written.contains(number) || log_text.contains(line.trim()),
                "{line:?} was never shown"
            );
        }
    }

    let scan = replay_batches(&[log], &ReadScanner);
    for finding in SessionCandidates::from_transcript(&scan, TurnScope::All).list_findings(&transcript, &matcher) {
        assert_eq!(finding.unread.subtract(&with_compacted.files[finding.file_index].read), finding.unread);
    }
    coverage.files.iter().map(|file| file.read.count()).sum()
}

pub fn replay_batches<Analyzer: OutputAnalyzer>(
    batches: &[&[u8]],
    analyzer: &Analyzer,
) -> Transcript<Analyzer::Analysis> {
    let task = TaskState::default();
    let mut replay = TranscriptReplay::new(analyzer, Some("/home/user"), &task);
    match batches {
        [document] if is_json_document(document) => replay.feed_document(document).unwrap(),
        _ => batches.iter().for_each(|batch| replay.feed_lines(batch).unwrap()),
    }
    replay.finish()
}
