//! The words that the structure rules recognize. Each list is in lower case.

use std::sync::LazyLock;

use assurance_core::number::Unit;
use foldhash::HashSet;

type WordSet = LazyLock<HashSet<&'static str>>;

fn collect_words(words: &'static str) -> HashSet<&'static str> {
    words.split_whitespace().collect()
}

static TOTAL_WORDS: WordSet = LazyLock::new(|| {
    collect_words(
        "total totals subtotal subtotals totale totali totales totaux totais totaal totalt sum sums summe summa suma \
         soma somma somme gesamt gesamtsumme gesamtbetrag gesamtergebnis ergebnis zwischensumme insgesamt eindtotaal \
         subtotaal subtotale totalsumma ialt yhteensä razem ogółem celkem spolu összesen ukupno skupaj toplam jumlah \
         σύνολο итого итог всего всього разом 合計 総計 小計 集計 計 合计 总计 小计 總計 합계 총계 소계 계 المجموع الإجمالي \
         कुल รวม tổng 合計金額 合計額 総額 合计金额 总额 總額 summen totalen totalsumme viso kopā kokku samtals összeg \
         общо усього укупно подытог सर्वयोग مجموع جمع סה\"כ סה״כ",
    )
});

/// Words that may accompany a word for total without making it a name such as "Total Energies".
static TOTAL_QUALIFIERS: WordSet = LazyLock::new(|| {
    collect_words(
        "grand general général generale geral gral genel overall net gross sub sous ttc ht all общий cộng 합 合 amount \
         montant importe importo monto valor value report sales revenue income cost costs expense expenses due paid \
         credit credits debit debits deposits withdrawals payments fees assets liabilities spend",
    )
});

/// Words that label a figure that is derived from the rows, other than their sum.
static SUMMARY_WORDS: WordSet = LazyLock::new(|| {
    collect_words(
        "balance saldo solde kontostand anfangssaldo endsaldo anfangsbestand endbestand остаток 残高 余额 count rows \
         records anzahl average avg mean median min max minimum maximum net difference summary number all \
         overall übertrag forward",
    )
});

static AMOUNT_COLUMN_WORDS: WordSet = LazyLock::new(|| {
    collect_words(
        "amount amounts amt total subtotal sum value price cost costs revenue sales income expense expenses spend debit \
         credit balance fee fees tax vat net gross profit salary quantity qty proceeds commission inflow outflow \
         withdrawal withdrawals deposit deposits betrag umsatz soll haben saldo preis wert menge summe montant débit \
         crédit solde prix quantité importe monto valor precio cantidad importo prezzo bedrag belopp beløb beløp kwota \
         částka сумма 金額 金额 금액",
    )
});

static OTHER_COLUMN_WORDS: WordSet = LazyLock::new(|| {
    collect_words(
        "date day month year time timestamp period id name item product description text memo note notes payee \
         category type status reference ref number no code region country store city currency count units rate score \
         weight symbol shares action details supplier vendor invoice datum buchungstag valuta buchungstext \
         verwendungszweck libellé fecha concepto data descrizione omschrijving dato päivä дата 日付 日期 날짜",
    )
});

static UNIT_WORDS: WordSet = LazyLock::new(|| {
    collect_words(
        "kg g mg t lb lbs oz km m cm mm mi ft l ml h hr hrs hours min s sec ms days pcs pieces kw kwh mw mwh w v hpa pa \
         ppm ppb mph degc degf deg percent pct tonnes tons grams litres liters metres meters seconds minutes euros \
         dollars thousands millions utc yyyy-mm-dd dd/mm/yyyy mm/dd/yyyy",
    )
});

const UNIT_PREFIXES: [&str; 7] = ["in ", "en ", "per ", "Tsd. ", "Mio. ", "thousand ", "million "];

const DATE_WORDS: [&str; 26] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
    "am",
    "pm",
    "utc",
    "gmt",
    "年",
    "月",
    "日",
];

/// Words for total in scripts that put no space before them.
const UNSPACED_TOTAL_SUFFIXES: [&str; 8] = ["合計", "小計", "総計", "合计", "小计", "总计", "합계", "소계"];

/// The first and last parts of compound words for total: `Gesamtwert`, `Monatssumme`, `GrandTotal`.
const COMPOUND_TOTAL_PREFIXES: [&str; 6] = ["gesamt", "totaal", "合計", "合计", "总计", "합계"];
const COMPOUND_TOTAL_SUFFIXES: [&str; 4] = ["summe", "summa", "totaal", "total"];

/// The first cell of a record that ends a batch file.
const TRAILER_WORDS: [&str; 6] = ["trailer", "trl", "footer", "eof", "end", "count"];

/// How a report starts the line that it prints in place of rows.
const NO_DATA_PREFIXES: [&str; 10] =
    ["(0 ", "0 ", "end of ", "no ", "nothing ", "keine ", "aucun", "sin ", "geen ", "nessun"];

/// For each [`hash_word_ends`], a bit for the length of each word for total or summary that has it.
static LABEL_WORD_LENGTHS: LazyLock<[u64; 1_024]> = LazyLock::new(|| {
    let mut lengths = [0; 1_024];
    for word in TOTAL_WORDS.iter().chain(&*SUMMARY_WORDS) {
        lengths[hash_word_ends(word.as_bytes())] |= 1 << word.len();
    }
    lengths
});

/// A test without allocation that rejects most ASCII text that has no word for total or summary.
pub fn may_have_label_word(ascii_text: &[u8]) -> bool {
    let lengths = &*LABEL_WORD_LENGTHS;
    ascii_text
        .split(|byte| !byte.is_ascii_alphabetic())
        .any(|word| lengths[hash_word_ends(word)].unbounded_shr(word.len() as u32) & 1 == 1 || is_compound_total(word))
}

/// The low five bits of the first and last byte, which ignore ASCII case.
fn hash_word_ends(word: &[u8]) -> usize {
    let get_low_bits = |byte: Option<&u8>| usize::from(byte.map_or(0, |byte| byte & 0x1f));
    get_low_bits(word.first()) << 5 | get_low_bits(word.last())
}

/// Returns whether `word`, in any ASCII case, starts or ends with a word for total.
pub fn is_compound_total(word: &[u8]) -> bool {
    let is_equal = |part: &[u8], known: &str| part.eq_ignore_ascii_case(known.as_bytes());
    let has_prefix = |known: &&str| is_equal(&word[..known.len().min(word.len())], known);
    let has_suffix = |known: &&str| is_equal(&word[word.len().saturating_sub(known.len())..], known);
    COMPOUND_TOTAL_PREFIXES.iter().any(has_prefix) || COMPOUND_TOTAL_SUFFIXES.iter().any(has_suffix)
}

pub fn is_total_word(word: &str) -> bool {
    TOTAL_WORDS.contains(word)
}

/// Returns whether `word` makes a total's label of the words before it. "Lump sum" is a name.
pub fn is_total_suffix(word: &str) -> bool {
    is_total_word(word) && !matches!(word, "sum" | "sums")
        || UNSPACED_TOTAL_SUFFIXES.iter().any(|suffix| word.ends_with(suffix))
}

pub fn is_total_qualifier(word: &str) -> bool {
    TOTAL_QUALIFIERS.contains(word) || Unit::parse(word).is_some()
}

pub fn is_summary_word(word: &str) -> bool {
    SUMMARY_WORDS.contains(word)
}

/// Returns whether `word`, in any case, is a date word or its abbreviation to three or more letters.
pub fn is_date_word(word: &str) -> bool {
    DATE_WORDS.iter().any(|known| {
        (word.len() >= 3 || word.len() == known.len())
            && known.get(..word.len()).is_some_and(|prefix| prefix.eq_ignore_ascii_case(word))
    })
}

pub fn is_trailer_word(cell: &[u8]) -> bool {
    TRAILER_WORDS.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
}

pub fn is_no_data_message(cell: &[u8]) -> bool {
    let text = cell.to_ascii_lowercase();
    NO_DATA_PREFIXES.iter().any(|prefix| text.starts_with(prefix.as_bytes()))
}

/// Returns whether a cell is a unit: `(kg)`, `[m/s]`, `EUR`, `°C`, `in EUR`, `Tsd. EUR`, `£000`.
pub fn is_unit(cell: &[u8]) -> bool {
    let text = String::from_utf8_lossy(cell);
    let text = UNIT_PREFIXES.iter().find_map(|prefix| text.strip_prefix(prefix)).unwrap_or(&text);
    matches!(cell, [b'(', .., b')'] | [b'[', .., b']'])
        || Unit::parse(text.trim_end_matches(['0', '\'', 'k', 'm', 's'])).is_some()
        || text.starts_with(['°', 'µ'])
        || UNIT_WORDS.contains(text.to_lowercase().split('/').next().unwrap_or_default())
        || UNIT_WORDS.contains(&*text.to_lowercase())
}

/// Returns 2 if a cell is a common column name, 1 if one of its words is, and otherwise 0.
pub fn score_column_name(cell: &[u8]) -> usize {
    // A sentence has common words too.
    const MAX_NAME_BYTES: usize = 32;
    if cell.len() > MAX_NAME_BYTES {
        return 0;
    }
    let is_column_word = |word: &str| AMOUNT_COLUMN_WORDS.contains(word) || OTHER_COLUMN_WORDS.contains(word);
    let text = String::from_utf8_lossy(cell).to_lowercase();
    if is_column_word(&text) { 2 } else { usize::from(split_words(&text).any(is_column_word)) }
}

/// Returns whether a column's name is one word for an amount, with an optional unit: `Amount (EUR)`.
pub fn is_amount_column_name(name: &str) -> bool {
    let mut words = split_words(name).filter(|word| Unit::parse(word).is_none());
    words.next().is_some_and(|word| AMOUNT_COLUMN_WORDS.contains(&*word.to_lowercase())) && words.next().is_none()
}

fn split_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty())
}
