//! Invariants of parsing one name.

use assurance_core::calendar::hour_to_date;
use assurance_core::filename::{DateOptions, NamedPeriod, ParsedFilename};
use assurance_core::range::RangeParser;

pub fn check(data: &[u8]) {
    let Ok(path) = str::from_utf8(data) else { return };
    let options = DateOptions::default();
    let name = ParsedFilename::from_path(path, &options);

    let mut previous_end = 0;
    for (start, end) in name.tokens.iter().map(|token| token.source_range) {
        assert!(previous_end <= start && start < end, "tokens are ordered and non-empty");
        assert!(path.get(start as usize..end as usize).is_some(), "tokens end at character boundaries");
        previous_end = end;
    }
    for tokens in name.dates.iter().map(|date| date.tokens).chain(name.counters.iter().map(|counter| counter.tokens)) {
        assert!(tokens.count() > 0 && tokens.last() < name.tokens.len(), "a candidate consists of the name's tokens");
    }
    for period in name
        .dates
        .iter()
        .map(|date| date.period)
        .filter(|period| (1701..2199).contains(&hour_to_date(period.start).year()))
    {
        let parsed = RangeParser::default().parse_period(&period.format_key()).expect("a key is a period");
        assert_eq!(parsed.get_hours(), period.get_hours(), "a key parses to its own period");
    }

    let mut reused = ParsedFilename::from_path("2019/Week 7 of 9 (2).csv", &options);
    reused.parse(path, &options);
    assert_eq!(
        (list_values(&reused), reused.date_tokens),
        (list_values(&name), name.date_tokens),
        "parsing resets all state"
    );
    if name.tokens.len() < 100 {
        let nested = ParsedFilename::from_path(&format!("plain/{path}"), &options);
        assert_eq!(list_values(&nested), list_values(&name), "an undated directory changes no candidate");
    }
}

fn list_values(name: &ParsedFilename) -> (Vec<NamedPeriod>, Vec<i64>) {
    (name.dates.iter().map(|date| date.period).collect(), name.counters.iter().map(|counter| counter.value).collect())
}
