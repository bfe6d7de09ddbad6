//! An exact decimal in a tool's input or output.

use std::fmt;

use assurance_core::number::{BigDecimal, Decimal, parse_plain_decimal};
use assurance_core::text::truncate_text;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Number, Value};

/// A JSON number, or a string if a client that stores numbers as doubles would round it.
///
/// The portable schema subset cannot declare "number or string", so a field of this type has `#[schemars(skip)]`.
#[derive(Clone, Debug, PartialEq)]
pub struct JsonDecimal(pub BigDecimal);

impl From<Decimal> for JsonDecimal {
    fn from(decimal: Decimal) -> Self {
        Self(decimal.into())
    }
}

/// Without an exponent, and without trailing zeros in the fraction.
impl fmt::Display for JsonDecimal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.normalized().write_plain_string(formatter)
    }
}

impl Serialize for JsonDecimal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let text = self.to_string();
        let significant_digits = text.trim_start_matches(['-', '0', '.']).bytes().filter(u8::is_ascii_digit).count();
        match text.parse::<Number>() {
            Ok(number) if significant_digits <= f64::DIGITS as usize => number.serialize(serializer),
            _ => text.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for JsonDecimal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let text = value.as_str().or_else(|| value.as_number().map(Number::as_str));
        text.and_then(parse_plain_decimal).map(Self).ok_or_else(|| {
            D::Error::custom(format!("{} is not a number such as -1234.5", truncate_text(&value.to_string())))
        })
    }
}
