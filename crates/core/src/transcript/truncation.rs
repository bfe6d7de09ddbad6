//! The markers that clients put in an output that they shortened.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

/// Parts of the markers that stand where text was removed.
const INLINE_MARKERS: [&str; 12] = [
    "tokens truncated…",
    "chars truncated…",
    "characters truncated]",
    "lines truncated]",
    "characters omitted]",
    "bytes omitted ...",
    "[... omitted ",
    "[... output truncated",
    "...output truncated...",
    "lines truncated...",
    "bytes truncated...",
    "<response clipped>",
];
/// Parts of the banners that precede or follow an output of which only the start was kept.
const PREVIEW_BANNERS: [&str; 4] = [
    "<persisted-output>",
    "Output too large to read at once",
    "PARTIAL view",
    "IMPORTANT: The file content has been truncated",
];
/// Lines at each end of an output in which a client puts its banners.
pub const BANNER_LINE_COUNT: usize = 8;

static INLINE_MARKER_SEARCHER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    // Only the leftmost match kinds use the SIMD prefilter.
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostFirst)
        .build(INLINE_MARKERS)
        .expect("the markers are few and short")
});

pub fn has_inline_marker(text: &str) -> bool {
    INLINE_MARKER_SEARCHER.is_match(text)
}

pub fn has_preview_banner(output: &str) -> bool {
    let mut lines = output.lines().take(BANNER_LINE_COUNT).chain(output.lines().rev().take(BANNER_LINE_COUNT));
    lines.any(|line| PREVIEW_BANNERS.iter().any(|banner| line.contains(banner)))
}

/// The indices of the output's lines from the first inline marker to the last.
pub fn find_marker_lines(output: &str) -> Option<Range<usize>> {
    let mut offsets = INLINE_MARKER_SEARCHER.find_iter(output).map(|marker| marker.start());
    let first_offset = offsets.next()?;
    let last_offset = offsets.last().unwrap_or(first_offset);
    let get_line_index = |offset: usize| memchr::memchr_iter(b'\n', &output.as_bytes()[..offset]).count();
    Some(get_line_index(first_offset)..get_line_index(last_offset) + 1)
}
