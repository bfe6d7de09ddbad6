use assurance_core::calendar::{DatePrecision, date_to_hour};
use assurance_core::coverage::cell_dates::{CellDateParser, parse_serial_date};
use assurance_core::filename::DateOrder;
use assurance_core::interval::Interval;

fn get_second(month: i64, day: i64) -> i64 {
    date_to_hour(2024, month, day).unwrap() * 3_600
}

fn parse_seconds(max_precision: DatePrecision, cell: &str) -> Vec<Interval> {
    CellDateParser::new(max_precision).parse(cell.as_bytes()).iter().map(|date| date.seconds).collect()
}

#[test]
fn every_spelling_of_a_date_gives_the_same_seconds() {
    let day = Interval::new(get_second(3, 5), get_second(3, 6) - 1);
    let month = Interval::new(get_second(3, 1), get_second(4, 1) - 1);
    let instant = Interval::from_point(day.first + 14 * 3_600 + 30 * 60);
    let cases = [
        (day, "2024-03-05| 2024/03/05 |20240305|5 March 2024|Tue, 5 Mar 2024|2024年3月5日|2024-3-5|5Mar24"),
        (month, "2024-03|March 2024|Mar-24"),
        (instant, "2024-03-05T14:30:00Z|2024-03-05T14:30:00.25+09:00|2024-03-05 14:30|2024/03/05 2:30 PM"),
        (instant, "Tue, 5 Mar 2024 14:30:00 GMT|1709649000|1709649000123|1709649000123456|1709649000123456789"),
        (instant, "1709649000.25|1.709649e+09|1.709649000000e+12"),
    ];
    for (expected, cells) in cases {
        for cell in cells.split('|') {
            assert_eq!(parse_seconds(DatePrecision::Month, cell), [expected], "{cell}");
        }
    }
    assert_eq!(parse_serial_date(b"45356").unwrap().seconds, day);
}

#[test]
fn amounts_identifiers_and_descriptions_are_not_dates() {
    let cells = "|2024|2024.03|2024,03|-20240305|17096490001|2709649000|1709649000x|Q1 2024|Invoice for March 2024|\
        widget 7|2024-117|2403 x|2024-02-30|2024-13|14:30:00|a 14:30";
    for cell in cells.split('|') {
        assert_eq!(parse_seconds(DatePrecision::Month, cell), [], "{cell}");
    }
}

#[test]
fn a_year_or_quarter_is_a_date_only_up_to_the_maximum_precision() {
    let count_dates =
        |precision| ["2023", "2023-Q1", "2023 results", "203"].map(|cell| parse_seconds(precision, cell).len());
    assert_eq!(count_dates(DatePrecision::Year), [1, 1, 0, 0]);
    assert_eq!(count_dates(DatePrecision::Quarter), [0, 1, 0, 0]);
}

#[test]
fn an_ambiguous_cell_has_one_date_for_each_order() {
    let list_orders = |cell: &str| -> Vec<_> {
        CellDateParser::new(DatePrecision::Month).parse(cell.as_bytes()).iter().map(|date| date.order).collect()
    };
    assert_eq!(list_orders("05/03/2024 09:00"), [Some(DateOrder::Dmy), Some(DateOrder::Mdy)]);
    assert_eq!(list_orders("25/03/2024"), [Some(DateOrder::Dmy)]);
}

#[test]
fn the_last_representable_day_is_a_date() {
    let first_second = date_to_hour(9999, 12, 31).unwrap() * 3_600;
    assert_eq!(parse_seconds(DatePrecision::Day, "9999-12-31 23:59"), [Interval::from_point(first_second + 86_340)]);
}
