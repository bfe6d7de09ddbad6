//! Invariants of the range parser.

use assurance_core::calendar::{Cadence, PeriodCalendar, date_to_hour, hour_to_date};
use assurance_core::range::{RangeEnd, RangeParser};

pub fn check(data: &[u8]) {
    let Ok(text) = str::from_utf8(data) else { return };
    let parser = RangeParser { now: date_to_hour(2027, 3, 15).unwrap(), ..RangeParser::default() };
    let skip = parser.parse_skip(text);
    let Ok(range) = parser.parse_range(text) else { return };
    assert!(parser.parse_range(&format!("{text} or so")).is_err(), "no text is ignored");
    assert!(skip.is_ok(), "every range can be skipped");
    assert!(range.get_fixed_bounds().is_none_or(|bounds| bounds.count() > 0), "no range is reversed");
    if range.is_numeric() {
        return;
    }
    for calendar in Cadence::ALL.map(PeriodCalendar::new) {
        let Some(span) = range.resolve(calendar, None).filter(|span| span.count() > 0) else { continue };
        if let RangeEnd::FinishedBy(now) = range.end {
            let is_last_finished =
                calendar.get_hours(span.last).last < now && calendar.get_hours(span.last + 2).last >= now;
            assert!(is_last_finished, "the range ends at the last finished period");
        }
        let years = [span.first, span.last].map(|period| hour_to_date(calendar.get_hours(period).first).year());
        if years.iter().all(|year| (1701..2199).contains(year)) {
            let keys = format!("{}..{}", calendar.format_key(span.first), calendar.format_key(span.last));
            assert_eq!(
                parser.parse_range(&keys).expect("keys form a range").resolve(calendar, None),
                Some(span),
                "{keys}"
            );
        }
    }
}
