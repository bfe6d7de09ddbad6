//! Each fast path equals its plain reference.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::invariants::{self, assert_equals_reference, assert_threads_change_nothing};
use super::seeded::create_seeded_config;

/// Generates a column of a few shapes, each filled with digits several times. Zeros are frequent, because only they
/// can change how a shape is parsed. The lengths are near those of one vector and of two.
fn generate_column_of_few_shapes() -> impl Strategy<Value = String> {
    let digits = prop_oneof![
        6 => "#{1,4}(M#{1,4})?",
        3 => "#{1,3}(G###){1,4}(M#{1,3})?",
        2 => "#{0,17}M#{12,17}",
        3 => "#(M#{1,18})?[eE][-+]?#{1,2}",
        1 => "#{0,3}[-/:G M１]?#{0,3}",
    ];
    let formats = ["_", "_", "_", "-_", "$_", "-$_", "$-_", "(_)", "($_)", "\"_\"", " _", "_ €", "_EUR", "NA", ""];
    let shapes = prop::collection::vec((select(formats.to_vec()), digits), 1..4);
    let cells = prop::collection::vec((any::<Index>(), "([0-9]|0){40}|0{40}"), 1..20);
    (shapes, select(&[(".", ","), (",", ".")][..]), cells).prop_map(|(shapes, (decimal, group), cells)| {
        let format_row = |(choice, digits): &(Index, String)| {
            let (format, shape) = choice.get(&shapes);
            let template = format.replace('_', &shape.replace('M', decimal).replace('G', group));
            let mut digits = digits.chars();
            let cell: String = template
                .chars()
                .map(|character| if character == '#' { digits.next().unwrap() } else { character })
                .collect();
            format!("2024-01-01;{cell}\n")
        };
        format!("sep=;\nday;amount\n{}", cells.iter().map(format_row).collect::<String>())
    })
}

proptest! {
    #![proptest_config(create_seeded_config(400))]

    #[test]
    fn splitting_equals_that_of_the_csv_crate(text in "(a|12|1\\.5|,|,|;|\"|\"\"|,\"|\",|\n|\r\n|\r|---|a long cell|Total){0,120}") {
        assert_equals_reference(text.as_bytes());
    }

    #[test]
    fn vectorized_sums_and_the_exponent_path_equal_scalar_sums(text in generate_column_of_few_shapes()) {
        prop_assert!(assert_equals_reference(text.as_bytes()));
    }
}

proptest! {
    #![proptest_config(create_seeded_config(12))]

    #[test]
    fn threads_and_batch_boundaries_change_nothing(
        row in select(&["2024-01-01,a,1.50\n", "b c,\"x,y\",-2\r\n", "\"two\nlines\",z,1.5e-3\n\n"][..]),
        insertion in select(&["", "\"", "x", "\n", ",", "€", "1.234", "\nTotal,,2\n", "\nFees\n", "\"a,1,2\na,1,2\n\""][..]),
        footer in select(&["", "\nTotal,,1\n", "End of report", "cut"][..]),
        position: Index,
    ) {
        let mut text = format!("day,item,amount\n{}{footer}", row.repeat(8_000)).into_bytes();
        let position = position.index(text.len());
        text.splice(position..position, insertion.bytes());
        assert_threads_change_nothing(&text);
    }
}

#[test]
fn lanes_of_nines_are_carried_before_they_overflow() {
    assert!(assert_equals_reference(format!("amount\n{}", "9\n".repeat(16_000)).as_bytes()));
    assert!(assert_equals_reference(format!("amount\n{}", format!("{:9<32}\n", "").repeat(7_500)).as_bytes()));
}

#[test]
fn a_column_with_more_shapes_than_are_stored_is_summed() {
    let format_cell = |index: usize| format!("{}.{}\n", "1".repeat(index % 15 + 1), "2".repeat(index / 15 % 15 + 1));
    assert!(assert_equals_reference(format!("amount\n{}", (0..500).map(format_cell).collect::<String>()).as_bytes()));
}

#[test]
fn a_cell_with_lines_that_resemble_rows_does_not_mislead_the_threads() {
    let (rows, cell) = ("a,1\n".repeat(20_000), "b,7\n".repeat(5_000));
    assert_threads_change_nothing(format!("item,amount\n{rows}\"note\n{cell}\",2\n{rows}Total,40002\n").as_bytes());
}

#[test]
fn the_fuzz_seeds_satisfy_the_invariants() {
    let seeds = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../fuzz/seeds/table")).unwrap();
    assert!(seeds.map(|seed| invariants::check(&std::fs::read(seed.unwrap().path()).unwrap())).count() > 0);
}
