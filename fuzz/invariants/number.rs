//! Invariants of the number parser, for any bytes.

use assurance_core::number::{
    BigDecimal, ColumnSum, Decimal, DecimalSeparator, NumberValue, ParseNumberError, ParsedNumber,
};

pub fn check(cell: &[u8]) {
    let result = ParsedNumber::parse(cell);
    let digits: String = cell.iter().filter(|byte| byte.is_ascii_digit()).map(|&byte| char::from(byte)).collect();
    assert!(result != Err(ParseNumberError::Blank) || digits.is_empty(), "a cell with a digit is never blank");
    assert_agrees_with_standard_library(cell, result);
    assert_float_literal_equals_general_parser(cell);
    let Ok(number) = result else { return };

    let big_number = ParsedNumber::parse_big(cell).expect("every number fits in a BigDecimal");
    for separator in DecimalSeparator::ALL {
        let value = number.value.resolve(separator);
        let has_minus_sign = cell.iter().any(|byte| b"-(".contains(byte) || !byte.is_ascii());
        assert!(value.mantissa >= 0 || has_minus_sign, "a negative number has a sign");
        if !cell.iter().any(|byte| b"eE\xef".contains(byte)) {
            assert_eq!(digits.parse(), Ok(value.mantissa.unsigned_abs()), "every digit counts, in order");
        }
        assert_eq!(parse_with_point(value.to_string().as_bytes()), Some(value), "formatting round-trips");
        assert_eq!(big_number.value.clone().resolve(separator), BigDecimal::from(value));
    }
    if let NumberValue::Ambiguous(_, value) = number.value {
        assert!(value.scale == 3 && value.mantissa.abs() < 1_000_000);
    }
}

fn assert_agrees_with_standard_library(cell: &[u8], result: Result<ParsedNumber, ParseNumberError>) {
    let Some(float) = str::from_utf8(cell).ok().and_then(|text| text.parse::<f64>().ok()) else { return };
    let has_long_exponent = cell.rsplit(|byte| b"eE".contains(byte)).next().is_some_and(|exponent| exponent.len() > 4);
    match result {
        Ok(number) => assert_eq!(number.value.resolve(DecimalSeparator::Point).to_string().parse(), Ok(float)),
        Err(ParseNumberError::TooManyDigits) => {}
        Err(_) => {
            assert!(!float.is_normal() || has_long_exponent && cell.iter().any(u8::is_ascii_alphabetic), "{float}")
        }
    }
}

fn assert_float_literal_equals_general_parser(cell: &[u8]) {
    for (first_cell, is_typed) in [("100.5", false), ("100,5", false), ("$100.5", false), ("4.2", false), ("", true)] {
        let mut fast = ColumnSum::default();
        fast.add_cell(1, first_cell.as_bytes());
        let mut reference = fast.clone();
        if !fast.try_add_float_literal(cell, is_typed) {
            continue;
        }
        match is_typed {
            true => reference.add_typed_cell(2, cell),
            false => reference.add_cell(2, cell),
        };
        assert_eq!(format!("{fast:?}"), format!("{reference:?}"));
    }
}

fn parse_with_point(cell: &[u8]) -> Option<Decimal> {
    Some(ParsedNumber::parse(cell).ok()?.value.resolve(DecimalSeparator::Point))
}
