//! Properties of the matcher, on generated sessions and on the fuzzer's seeds.

use std::collections::BTreeSet;

use assurance_core::transcript::TranscriptReplay;
use proptest::prelude::*;

use super::*;
use crate::seeded::create_seeded_config;

/// The first and last line of a range of a 30-line file, and the layout in which it is shown.
type Read = (usize, usize, usize);

fn generate_reads() -> impl Strategy<Value = Vec<Read>> {
    let read = (1..30_usize, 1..12_usize, 0..5_usize)
        .prop_map(|(first, extra, layout)| (first, 30.min(first + extra), layout));
    prop::collection::vec(read, 0..5)
}

fn build_records(&(first, last, layout): &Read) -> Vec<Value> {
    let (text, count) = (generate_code(first, last), last - first + 1);
    match layout {
        0 => build_read(generate_page(first, last)),
        1 => build_shell("sed -n \"$range\" a.rs", &text),
        2 => build_shell(&format!("nl -ba *.rs | sed -n {first},{last}p"), &generate_page(first, last)),
        3 => build_shell("grep -rn value", &prefix_lines("a.rs:", &generate_page(first, last).replace('\t', ":"))),
        _ => build_shell("git diff", &format!("+++ b/a.rs\n@@ -1,0 +{first},{count} @@\n{}", prefix_lines("+", &text))),
    }
}

/// The text of the lines of `present_text` that count.
fn collect_credited_lines(present_text: &str, reads: &[Read]) -> BTreeSet<String> {
    let log = to_json_lines(&reads.iter().flat_map(build_records).collect::<Vec<_>>());
    let read = &match_log(&[("a.rs", present_text)], &log, false).files[0].read;
    present_text
        .lines()
        .zip(1..)
        .filter(|(_, number)| read.contains(*number))
        .map(|(line, _)| line.to_owned())
        .collect()
}

proptest! {
    #![proptest_config(create_seeded_config(60))]

    #[test]
    fn credited_lines_are_the_shown_lines_that_survive_any_edit(
        reads in generate_reads(),
        edits in prop::collection::vec((0..25_usize, 0..3_u8), 0..4),
    ) {
        let mut lines: Vec<String> = generate_code(1, 30).lines().map(str::to_owned).collect();
        for (order, (index, operation)) in edits.into_iter().enumerate() {
            match operation {
                0 => lines.insert(index, format!("inserted({order});")),
                1 => drop(lines.remove(index)),
                _ => lines.rotate_left(index),
            }
        }
        let shown_text: String = reads.iter().map(|&(first, last, _)| generate_code(first, last)).collect();
        let surviving: BTreeSet<String> = lines.iter().filter(|line| shown_text.contains(*line)).cloned().collect();
        prop_assert_eq!(collect_credited_lines(&lines.join("\n"), &reads), surviving);
    }

    #[test]
    fn no_line_counts_more_often_than_it_was_shown(
        texts in prop::collection::vec("((a|b|\\}|)\n){0,12}", 2),
        output in "((a|b|\\}|--|)\n){0,20}",
        command in "(cat|sed -n [1-9],9p|tail -[1-9]) (a.rs|\\*|a.rs b.rs)",
    ) {
        let coverage = match_log(&[("a.rs", &texts[0]), ("b.rs", &texts[1])], &to_json_lines(&build_shell(&command, &output)), false);
        let files = texts.iter().zip(&coverage.files);
        let credited: Vec<_> = files.flat_map(|(text, file)| text.lines().zip(1..).filter(|line| file.read.contains(line.1))).collect();
        for text in ["a", "b", "}"] {
            prop_assert!(credited.iter().filter(|line| line.0 == text).count() <= output.matches(text).count());
        }
    }

    #[test]
    fn a_truncation_leaves_the_lines_that_it_touches_unread(start in 0..700_usize, length in 1..100_usize) {
        let text = generate_code(1, 30);
        let output = format!("{}…9 tokens truncated…{}", &text[..start], &text[start + length..]);
        let read = &match_log(&[("a.rs", &text)], &to_json_lines(&build_shell("cat a.rs", &output)), false).files[0].read;
        let get_line_number = |offset: usize| text[..offset].matches('\n').count() as i64 + 1;
        let touched = get_line_number(start)..=get_line_number(start + length);
        prop_assert!((1..=30).all(|number| read.contains(number) != touched.contains(&number)));
    }

    #[test]
    fn any_command_line_keeps_the_invariants(
        command in "(cat |sed -n |head -|tail -n \\+|grep -n |cd |for f in |xargs |a\\.rs|[0-9]{1,20}|,|p|é|[ -/:-?\\\\`{-~\n]){0,24}",
    ) {
        for records in [build_shell(&command, "fn one() {\n"), build_claude_call("/app", "exec", json!(command), "1\tx")] {
            invariants::check_invariants(to_json_lines(&records).as_bytes());
        }
    }
}

#[test]
fn the_fuzzers_seeds_keep_the_invariants_and_show_some_lines() {
    let seeds = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../fuzz/seeds/log")).unwrap();
    let line_counts: Vec<u64> =
        seeds.map(|seed| invariants::check_invariants(&std::fs::read(seed.unwrap().path()).unwrap())).collect();
    assert!(line_counts.len() >= 4 && line_counts.iter().all(|&count| count > 1), "{line_counts:?}");
}

#[test]
fn matching_stops_when_the_task_is_cancelled() {
    let (cancelled, running) = (TaskState::default(), TaskState::default());
    cancelled.cancel();
    let log = to_json_lines(&build_shell("cat a.rs", &generate_code(1, 9)));
    for (matcher_task, replay_task) in [(&cancelled, &running), (&running, &cancelled)] {
        let result = with_matcher(&[("a.rs", "text")], matcher_task, |matcher| {
            TranscriptReplay::new(matcher, None, replay_task).feed_lines(log.as_bytes())
        });
        assert!(result.is_err());
    }
}
