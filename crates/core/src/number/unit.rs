//! The currencies and the percent sign that a number may have as a prefix or suffix.

use std::fmt;

/// A currency or `%`, in upper case and padded with NUL bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit([u8; 8]);

const CURRENCY_SIGNS: &str = "$¢£¥֏৳฿៛₡₦₩₪₫€₭₮₱₲₴₵₸₹₺₼₽₾₿＄￡￥￦円元원";
/// Matched in any letter case.
const CURRENCY_WORDS: [&str; 24] = [
    "KR", "KR.", "FR.", "SFR", "RS", "RS.", "RP", "RP.", "RM", "R", "S/", "ZŁ", "KČ", "FT", "LEI", "TL", "EURO",
    "РУБ.", "РУБ", "ГРН", "EUR", "USD", "GBP", "CHF",
];
/// ISO 4217 and a few retired or informal codes, sorted. Accepting any three capital letters would parse
/// `INV 001` and `SKU 17` as numbers.
const CURRENCY_CODES: &str = "\
AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTC BTN BWP BYN BZD CAD CDF CHF CLP \
CNH CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF \
IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT \
MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RMB RON RSD RUB RWF SAR SBD \
SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VES VND VUV \
WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG ";

impl Unit {
    pub const PERCENT: Self = Self(*b"%\0\0\0\0\0\0\0");

    pub fn parse(word: &str) -> Option<Self> {
        // `$` is not mapped to a code: it may be any of twenty dollars and pesos.
        match word {
            "$" | "%" => return Self::from_name(word),
            "€" => return Self::from_name("EUR"),
            "£" => return Self::from_name("GBP"),
            "US$" => return Self::from_name("USD"),
            _ => {}
        }
        if is_currency_sign(word) || is_currency_code(word) {
            return Self::from_name(word);
        }
        let word = word.to_uppercase();
        Self::from_name(CURRENCY_WORDS.iter().find(|known| **known == word)?.trim_end_matches('.'))
    }

    fn from_name(name: &str) -> Option<Self> {
        let mut bytes = [0; 8];
        bytes.get_mut(..name.len())?.copy_from_slice(name.as_bytes());
        Some(Self(bytes))
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(String::from_utf8_lossy(&self.0).trim_end_matches('\0'))
    }
}

/// Returns whether `word` is one currency sign after an optional country prefix, such as `R$`.
fn is_currency_sign(word: &str) -> bool {
    let mut characters = word.trim_start_matches(|character: char| character.is_ascii_uppercase()).chars();
    characters.next().is_some_and(|sign| CURRENCY_SIGNS.contains(sign)) && characters.next().is_none()
}

fn is_currency_code(word: &str) -> bool {
    let codes = CURRENCY_CODES.as_bytes().as_chunks::<4>().0;
    codes.binary_search_by(|code| code[..3].cmp(word.as_bytes())).is_ok()
}
