//! Properties of the column check. The tests of the root package cover its behaviour on files.

mod balances;
#[path = "../../../../../fuzz/invariants/column.rs"]
mod invariants;

use proptest::prelude::*;

use crate::seeded::create_seeded_config;

const KEY: &str =
    r"(INV-|CN ?)?[0-9]{1,3}|[0-3]?[0-9]/[01]?[0-9]/(20)?2[34]|2024-0[12]-[0-3][0-9](T[012][0-9]:[03]0)?|[0-9]{5,19}|";
const AMOUNT: &str = r"-?[0-9]{1,2}([.,][0-9]{2,3})?|x|";

proptest! {
    #![proptest_config(create_seeded_config(300))]

    #[test]
    fn the_fuzz_invariants_hold_for_generated_rows(rows in prop::collection::vec((KEY, "[ab]", AMOUNT, AMOUNT), 1..12)) {
        let lines: Vec<_> = rows.into_iter().map(|cells| <[String; 4]>::from(cells).join("|")).collect();
        invariants::check(lines.join("\n").as_bytes());
    }
}
