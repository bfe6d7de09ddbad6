use assurance_core::number::DecimalSeparator::{Comma, Point};
use assurance_core::number::NumberValue::{Ambiguous, Plain, Unambiguous};
use assurance_core::number::{Decimal, NumberValue, ParseNumberError, ParsedNumber, Unit};
use proptest::prelude::*;

use super::{invariants, parse_decimal};
use crate::seeded::create_seeded_config;

#[track_caller]
fn assert_all_parse_as(expected: Result<NumberValue, ParseNumberError>, cells: &[&str]) {
    for cell in cells {
        assert_eq!(ParsedNumber::parse(cell.as_bytes()).map(|number| number.value), expected, "{cell:?}");
    }
}

fn parse_unit(cell: &str) -> Option<Unit> {
    ParsedNumber::parse(cell.as_bytes()).unwrap().unit
}

#[test]
fn digits_without_a_point_or_comma_prove_no_separator() {
    let cells =
        ["1234", "+1234", "001234", "1234.", "1 234", "1'234", "1’234", "1\u{a0}234", "1\u{202f}234", "1\u{2009}234"];
    assert_all_parse_as(Ok(Plain(parse_decimal("1234"))), &cells);
    assert_all_parse_as(Ok(Plain(parse_decimal("123456789"))), &["123 456 789"]);
}

#[test]
fn a_separator_is_proven_by_its_fraction_or_by_the_grouping() {
    assert_all_parse_as(
        Ok(Unambiguous(Point, parse_decimal("1234.50"))),
        &["1234.50", "1,234.50", "1 234.50", "1'234.50"],
    );
    assert_all_parse_as(Ok(Unambiguous(Comma, parse_decimal("1234.50"))), &["1234,50", "1.234,50", "1\u{202f}234,50"]);
    assert_all_parse_as(Ok(Unambiguous(Point, parse_decimal("1234567"))), &["1,234,567", "12,34,567"]);
    assert_all_parse_as(Ok(Unambiguous(Point, parse_decimal("123456789"))), &["12,34,56,789"]);
    assert_all_parse_as(Ok(Unambiguous(Comma, parse_decimal("1234567"))), &["1.234.567"]);
    assert_all_parse_as(Ok(Unambiguous(Point, parse_decimal("0.5"))), &[".5", "$.5"]);
    assert_all_parse_as(Ok(Unambiguous(Comma, parse_decimal("0.5"))), &[",5"]);
    for cell in ["0.125", "1234.125", "1.1255", "1.12"] {
        assert_all_parse_as(Ok(Unambiguous(Point, parse_decimal(cell))), &[cell]);
    }
}

#[test]
fn one_separator_before_three_digits_is_ambiguous() {
    assert_all_parse_as(Ok(Ambiguous(Point, parse_decimal("1.234"))), &["1.234"]);
    assert_all_parse_as(Ok(Ambiguous(Comma, parse_decimal("-999.000"))), &["-999,000"]);
    let ambiguous: NumberValue = Ambiguous(Comma, parse_decimal("1.234"));
    assert_eq!(
        [Comma, Point].map(|separator| ambiguous.resolve(separator)),
        [parse_decimal("1.234"), parse_decimal("1234")]
    );
}

#[test]
fn every_negative_format_is_recognized() {
    let cells =
        ["-40", "40-", "(40)", "( 40 )", "- 40", "−40", "‐40", "–40", "—40", "－40", "\u{200e}-40", "\u{200f}-40"];
    assert_all_parse_as(Ok(Plain(parse_decimal("-40"))), &cells);
    assert_all_parse_as(
        Ok(Plain(parse_decimal("-40"))),
        &["($40)", "$(40)", "-$40", "$-40", "(40) €", "(40€)", "40€-", "'-40", "=\"-40\""],
    );
}

#[test]
fn the_dash_of_a_round_price_is_not_a_minus_sign() {
    assert_all_parse_as(Ok(Unambiguous(Comma, parse_decimal("1240"))), &["1240,-", "kr 1.240,-", "1240,—"]);
    assert_all_parse_as(Ok(Unambiguous(Point, parse_decimal("40"))), &["Fr. 40.–", "40.-"]);
}

#[test]
fn an_exponent_is_applied_exactly() {
    assert_all_parse_as(Ok(Unambiguous(Point, parse_decimal("1234.5"))), &["1.2345e3", "1.2345E+03"]);
    assert_all_parse_as(Ok(Unambiguous(Comma, parse_decimal("12.34"))), &["1,234E1"]);
    assert_all_parse_as(Ok(Plain(parse_decimal("0.004"))), &["4e-3"]);
    assert_all_parse_as(Ok(Plain(parse_decimal("-4000"))), &["-4e3"]);
}

#[test]
fn thirty_eight_digits_fit_and_more_are_never_rounded() {
    assert_all_parse_as(Ok(Plain(Decimal::new(i128::MAX, 0))), &[&i128::MAX.to_string()]);
    assert_all_parse_as(Ok(Plain(Decimal::new(1, 38))), &["1e-38"]);
    assert_all_parse_as(Ok(Plain(Decimal::new(10i128.pow(38), 0))), &["1e38"]);
    assert_all_parse_as(
        Err(ParseNumberError::TooManyDigits),
        &[&(1u128 << 127).to_string(), &"9".repeat(50), "1e-39", "2e38", "1e39"],
    );
}

#[test]
fn an_empty_cell_a_dash_and_a_null_marker_are_blank() {
    assert_all_parse_as(
        Err(ParseNumberError::Blank),
        &["", " ", "\u{a0}", "-", "–", "$ -", "- €", "NA", "n/a", "NaN", "NULL", "--", "\\N"],
    );
}

#[test]
fn what_only_resembles_a_number_is_text() {
    let text = Err(ParseNumberError::Text);
    assert_all_parse_as(text, &["#N/A", "inf", "#REF!", "$", "+", "()", "(-)", "about 5", "5k", "<5", "5 kg", "0x10"]);
    assert_all_parse_as(
        text,
        &["2024-01-05", "1.2.2024", "05.01.", "12:30", "1/2", "10-20", "1_000", "INV 001", "2 cup", "1e", "1e99999"],
    );
    assert_all_parse_as(
        text,
        &["1,23,4", "1,2345.6", "1234,567.8", "0,123.4", "1,234.567,8", "1 23", "1 234'567", "123,45,678"],
    );
    assert_all_parse_as(text, &["1.23.456", "1,234,56,789", "1,2,345", "1.5 5", "1..5", "40,"]);
    assert_all_parse_as(
        text,
        &["(40", "40)", ")40(", "()40", "40()", "((40))", "(40))", "(-40)", "(+40)", "--40", "-40-", "+-40"],
    );
    assert_all_parse_as(text, &["$40€", "$40%", "$$40", "us$40", "DOLLARS$$40", "$US40"]);
    assert_eq!(ParsedNumber::parse(b"\xa340"), Err(ParseNumberError::Text));
}

#[test]
fn one_currency_is_one_unit_however_it_is_written() {
    let currencies: [&[&str]; 14] = [
        &["5", "-5", "(5)"],
        &["€5", "5 €", "EUR 5", "5EUR", "5 eur"],
        &["£5", "GBP 5"],
        &["US$5", "5 USD"],
        &["$5", "5$"],
        &["C$5"],
        &["ABCDEFG$5"],
        &["R$ 5"],
        &["¥5"],
        &["Rs.5", "Rs 5", "RS. 5"],
        &["5 zł", "5 ZŁ"],
        &["AED 5"],
        &["ZWG 5"],
        &["5%", "5 %"],
    ];
    for (index, spellings) in currencies.iter().enumerate() {
        assert!(spellings.iter().all(|cell| parse_unit(cell) == parse_unit(spellings[0])), "{spellings:?}");
        assert!(
            currencies[..index].iter().all(|other| parse_unit(other[0]) != parse_unit(spellings[0])),
            "{spellings:?}"
        );
    }
    assert_eq!((parse_unit("5"), parse_unit("5%")), (None, Some(Unit::PERCENT)));
    assert_all_parse_as(Ok(Plain(parse_decimal("5"))), &["Rs.5", "5%"]);
}

#[test]
fn fullwidth_digits_and_punctuation_are_numbers() {
    assert_all_parse_as(Ok(Plain(parse_decimal("1200"))), &["１２００", "12００", "￥１２００"]);
    assert_all_parse_as(Ok(Unambiguous(Point, parse_decimal("-1234.5"))), &["－１，２３４．５", "（１２３４．５）"]);
}

#[test]
fn the_fuzz_seeds_satisfy_the_invariants() {
    let seeds = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../fuzz/seeds/number")).unwrap();
    assert!(seeds.map(|seed| invariants::check(&std::fs::read(seed.unwrap().path()).unwrap())).count() > 0);
}

proptest! {
    #![proptest_config(create_seeded_config(500))]

    #[test]
    fn any_mix_of_digits_and_signs_satisfies_the_invariants(cell in "[-+($]?[0-9]{0,4}([., '][0-9]{0,4}){0,2}(e-?[0-9])?[-)€%]?") {
        invariants::check(cell.as_bytes());
    }

    #[test]
    fn any_float_literal_satisfies_the_invariants(cell in "-?[0-9]{0,11}\\.[0-9]{0,11}([eE][-+]?[0-9]{1,2})?") {
        invariants::check(cell.as_bytes());
    }
}
