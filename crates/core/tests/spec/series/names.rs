//! Parsing of single names.

use assurance_core::filename::{
    DateCandidate, DateOptions, DateOrder, DateRole, FileKind, FileRole, NamedPeriod, ParsedFilename,
};

use super::{assert_no_failures, read_rows};

fn parse_name(path: &str) -> ParsedFilename {
    ParsedFilename::from_path(path, &DateOptions::default())
}

fn find_date_key(path: &str, options: DateOptions) -> Option<String> {
    ParsedFilename::from_path(path, &options).find_unambiguous_date().map(NamedPeriod::format_key)
}

/// Uses the notation of `corpus/README.md`.
fn describe_date(date: &DateCandidate) -> String {
    let words = [
        Some(date.period.format_key() + ["??", "?", ""][date.confidence as usize]),
        Some((0..=date.tokens.last()).map(|index| if date.tokens.contains(index) { '#' } else { '.' }).collect()),
        date.order.map(|order| order.name().into()),
        date.has_short_year.then(|| "short".into()),
        date.max_cadence.map(|cadence| format!("<={}", cadence.name())),
        (date.role != DateRole::Primary).then(|| format!("{:?}", date.role).to_lowercase()),
        (date.ordinal > 0).then(|| format!("+{}", date.ordinal)),
    ];
    words.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

#[test]
fn each_corpus_name_has_its_expected_dates_and_counters() {
    let rows = read_rows("corpus/names.txt");
    let find_failure = |row: &Vec<String>| {
        let name = parse_name(&row[0]);
        let actual = [
            name.find_unambiguous_date().map_or("-".into(), NamedPeriod::format_key),
            name.counters.iter().map(|counter| counter.value.to_string()).collect::<Vec<_>>().join(" "),
            name.dates.iter().map(describe_date).collect::<Vec<_>>().join(", "),
        ];
        (actual != row[1..])
            .then(|| format!("expected {}\nactual   {} | {}", row.join(" | "), row[0], actual.join(" | ")))
    };
    assert_no_failures(rows.iter().filter_map(find_failure).collect(), rows.len());
}

#[test]
fn name_without_a_year_takes_the_default_period() {
    let options = DateOptions { default_period: parse_name("2024").find_unambiguous_date(), ..DateOptions::default() };
    assert_eq!(
        ["x March", "03", "2023/03", "x 03-15"].map(|path| find_date_key(path, options).unwrap()),
        ["2024-03", "2024-03", "2023-03", "2024-03-15"]
    );
    assert_eq!(["3", "03-04", "x 03"].map(|path| find_date_key(path, options)), [None, None, None]);
}

#[test]
fn number_of_candidates_is_bounded() {
    for path in ["010203 ".repeat(100), "2024/01/".repeat(50), "77 x ".repeat(50)] {
        let name = parse_name(&path);
        assert!(name.dates.len() <= 48 && name.counters.len() <= 8, "{path}");
    }
}

#[test]
fn date_order_resolves_only_ambiguous_digits() {
    let find_key =
        |path, order| find_date_key(path, DateOptions { date_order: Some(order), ..DateOptions::default() }).unwrap();
    assert_eq!(DateOrder::ALL.map(|order| find_key("01-02-03.csv", order)), ["2001-02-03", "2003-02-01", "2003-01-02"]);
    assert_eq!(find_key("2024-02-01.csv", DateOrder::Dmy), "2024-02-01");
}

#[test]
fn time_keeps_its_minutes_and_seconds() {
    for path in [
        "2024-03-05T14-30-59",
        "20240305143059",
        "2024-03-05_143059123",
        "2024-03-05 at 2.30.59 pm",
        "1709649059",
        "1709649059123",
    ] {
        let period = parse_name(path).dates[0].period;
        assert_eq!((period.format_key().as_str(), period.seconds), ("2024-03-05T14", 30 * 60 + 59), "{path}");
    }
}

#[test]
fn start_and_end_both_have_the_hours_of_their_range() {
    let list_ranges = |path| -> Vec<_> {
        let ranges = parse_name(path).dates.into_iter().map(|date| date.period.get_range_hours());
        ranges.map(|hours| hours.map(|hours| (hours.first, hours.last))).collect()
    };
    assert_eq!(list_ranges("1970-01-03 to 1970-01-09"), [Some((48, 215)); 2]);
    assert_eq!(list_ranges("19700103-19700103"), [Some((48, 71)); 2]);
    for path in
        ["1970-01-09_1970-01-03", "1970-01-03 sent 1970-01-09", "1970-01-03/1970-01-09", "1970-01-03,1970-01-09"]
    {
        assert_eq!(list_ranges(path), [None; 2], "{path}");
    }
}

#[test]
fn extensions_determine_the_file_kind() {
    let get_role = |path| FileKind::from_path(path).role;
    assert_eq!(["a.csv", "_a.csv", "a/b", "part", "a.b/c"].map(get_role), [FileRole::Data; 5]);
    assert_eq!(["a.csv.crdownload", "a.PART"].map(get_role), [FileRole::Unfinished; 2]);
    assert_eq!(["a/_SUCCESS", "a/", "a.csv.sha256"].map(get_role), [FileRole::Marker; 3]);
    let get_format = |path| FileKind::from_path(path).format;
    assert_eq!(["b.CSV", "c.csv.gz", "d.csv.zip", "e.csv.part"].map(get_format), [get_format("a.csv"); 4]);
    assert_ne!(get_format("a.csv"), get_format("a.tsv"));
    assert_eq!(["a/.csv", "a.014", "a.c-v", "a.longer_than_ten"].map(get_format), [get_format("a"); 4]);
    assert_eq!(
        ["a.xlsx", "a.csv.gz", "a.pdf", "csv"].map(|path| FileKind::from_path(path).is_table),
        [true, true, false, false]
    );
}

#[test]
fn very_deep_path_keeps_its_date_and_its_first_directory() {
    let parse_deep = |directory: &str| parse_name(&format!("{directory}/{}2024-03.csv", "a/".repeat(300)));
    assert_eq!(parse_deep("north").find_unambiguous_date().unwrap().format_key(), "2024-03");
    assert_ne!(parse_deep("north").get_text(0), parse_deep("south").get_text(0));
}

#[test]
fn tokens_are_folded_to_lowercase_without_accents() {
    let name = parse_name("Été ２０２４ ΟΔΟΣ");
    assert_eq!([0, 1, 2].map(|index| name.get_text(index)), ["ete", "2024", "οδοσ"]);
}
