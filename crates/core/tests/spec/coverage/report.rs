use assurance_core::coverage::{CoverageReport, Defect, IssueReason, PeriodIssue};
use assurance_core::interval::{Interval, IntervalSet};

/// Periods 1 to 10 are required. 5, 6 and 9 are absent, and 3 is empty.
fn create_report() -> CoverageReport {
    let present: IntervalSet = [1, 2, 3, 4, 7, 8, 10, 11, 12].into_iter().map(Interval::from_point).collect();
    let issues =
        [3, 3, 5, 12].map(|period| PeriodIssue { period, files: vec![0], reason: IssueReason::Defect(Defect::Empty) });
    CoverageReport::new(IntervalSet::from_iter([Interval::new(1, 10)]), &present, issues.into())
}

#[test]
fn each_required_period_has_exactly_one_state() {
    let report = create_report();
    assert_eq!((report.read_count(), report.missing().count(), report.issues().len()), (6, 3, 1));
}

#[test]
fn a_strip_mark_shows_the_worst_of_its_periods() {
    let draw_strip = |width| -> String {
        create_report().draw_strip(Interval::new(1, 12), width).into_iter().map(|mark| mark.symbol()).collect()
    };
    assert_eq!([72, 6, 5].map(draw_strip), ["██!█··██·█  ", "█!·█░ ", "!░░█"]);
}
