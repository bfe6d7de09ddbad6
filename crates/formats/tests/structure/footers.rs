//! Notes, summary blocks and a truncated last row.

use super::{STANDARD_TABLE, assert_standard, assert_summaries};

const DATED_TABLE: &str = "day,item,amount\n2024-01-01,a,1234.50\n2024-01-02,b,-40\n";

#[test]
fn notes_below_the_table_are_skipped_with_or_without_a_line_ending() {
    for ending in ["\n", ""] {
        let notes = [
            "End of report",
            "(2 rows)",
            "Total rows: 2",
            "Exported on 2024-01-01",
            "Source: the ledger, unaudited",
            "\nAll in euros",
            "\nEnd of report,thank you",
            "=====,=====\nTotal,1194.5\nAll in euros",
        ];
        assert_standard(notes.map(|note| format!("{STANDARD_TABLE}{note}{ending}")));
        let notes = ["All in euros", "Unaudited,,", "Amounts are net, and in euros"];
        assert_standard(notes.map(|note| format!("{DATED_TABLE}{note}{ending}")));
    }
    assert_summaries([("invoice,amount\n1,10\nAll amounts are net.,\n", "1 rows; invoice=1; amount=10")]);
}

#[test]
fn a_record_with_blank_cells_is_not_a_note() {
    assert_summaries([
        ("task,done\nFire drill,\nKey rotation,\n", "2 rows"),
        ("item,amount\na,1\n\nb,pending\n", "2 rows; amount=?"),
        ("amount,item\n1,a\nabout 5,\n", "2 rows; amount=?"),
        ("name,note\nal,x\nMary Jo Smith\n", "2 rows"),
        ("item,amount\na,1\nNo Name Ltd,\n", "2 rows; amount=1"),
    ]);
}

#[test]
fn a_block_of_summary_labels_after_an_empty_row_is_skipped() {
    let blocks = [
        "\nTotal credits,,1234.50\nTotal debits,,-40\n",
        "\nTotal,,7\n",
        "\nOpening balance,,5\nClosing balance,,1199.50\nAll in euros\n",
        "\nClosing balance,2024-01-31,1199.50\n",
        "\nBuchungen:,2\n",
        "Total,,1194.50\nAverage,,597.25\n",
    ];
    assert_standard(blocks.map(|block| format!("{DATED_TABLE}{block}")));
    assert_standard([format!("{STANDARD_TABLE}\nTotal in,1234.50\nTotal out,-40\n")]);
}

#[test]
fn other_rows_with_numbers_stay_data_and_an_undated_one_gives_a_warning() {
    let cases = [
        ("Closing balance,,5\n", "3 rows; amount=1199.5; PossibleSummary { row: 4 }"),
        ("\nPending,c,5\n", "3 rows; amount=1199.5; PossibleSummary { row: 5 }"),
        ("Carried balance,,5\n2024-01-03,c,1\n", "4 rows; amount=1200.5; PossibleSummary { row: 4 }"),
        ("\n2024-01-03,Total Energies,5\n", "3 rows; amount=1199.5"),
        ("\nTotal,,5\n2024-01-03,c,1\n", "4 rows; amount=1200.5; MismatchedTotal { row: 5 }"),
    ];
    assert_summaries(cases.map(|(rows, expected)| (format!("{DATED_TABLE}{rows}"), expected)));
}

#[test]
fn a_short_last_row_without_a_line_ending_is_truncated() {
    let files = [
        "item,amount\na,10\nStanding de",
        "item,amount\na,10\nStanding desk lar",
        "id,item,sum\nINV-1,a,5\nINV-2,b",
        "id,item,sum\nINV-1,a,5\nINV-2",
        "at,sum\n2024-01-01 09:00,5\n2024-01-02 09:",
        "day,sum\nJan 5 2024,5\nJan",
    ];
    assert_summaries(files.map(|text| (text, "Defect(TruncatedRow { row: 3 })")));
    assert_summaries([
        (format!("item,amount\n{}Standing de", "b,0\n".repeat(60_000)), "Defect(TruncatedRow { row: 60002 })"),
        (format!("{DATED_TABLE}<h1>Bad Gateway</h1>\nTry again\n"), "Defect(WebPage { row: 4 })"),
    ]);
}

#[test]
fn a_trailer_record_or_a_usual_short_row_is_not_truncated() {
    assert_summaries([
        ("item,amount,note\na,1\nb,2,x\nc,3", "3 rows; amount=6"),
        ("type,item,note\nD,a,x\nD,b,y\nT,end", "3 rows"),
        ("item,code,note\na,b,x\nTRAILER,end", "2 rows"),
    ]);
}

#[test]
fn a_summary_block_below_dated_rows_may_have_unknown_labels() {
    let blocks = ["\nMoney in,,1234.50\nMoney out,,-40\n", "\nTotal credits,,1234.50\nInterest earned,,0.50\n"];
    assert_standard(blocks.map(|block| format!("{DATED_TABLE}{block}")));
    assert_summaries([(
        format!("{DATED_TABLE}\nPending,,5\nPending,,6\n"),
        "4 rows; amount=1205.5; PossibleSummary { row: 5 }; PossibleSummary { row: 6 }",
    )]);
}

#[test]
fn an_opening_balance_with_a_blank_date_gives_a_warning() {
    assert_summaries([(
        "day,item,amount\n,Opening balance,100\n2024-01-01,a,10\n2024-01-02,b,20\n",
        "3 rows; amount=130; PossibleSummary { row: 2 }",
    )]);
}

#[test]
fn a_padded_sentence_is_a_note_unless_its_column_holds_sentences() {
    let notes = ["All amounts are net of tax.,", ",Amounts exclude all tax.", "金額は税抜です。,"];
    assert_standard(notes.map(|note| format!("{STANDARD_TABLE}{note}\n")));
    assert_summaries([("task,amount\nRotate the keys.,2\nTest the backup.,\n", "2 rows; amount=2")]);
}

#[test]
fn scaled_units_and_database_null_markers_do_not_prevent_a_total() {
    assert_standard(["tonnes", "Tsd. EUR"].map(|unit| format!("item,amount\n,{unit}\na,1234.50\nb,-40\n")));
    let markers = ["(null)", "[NULL]", "<null>", "Nil", ".."];
    assert_summaries(markers.map(|marker| (format!("{STANDARD_TABLE}c,{marker}\n"), "3 rows; amount=1194.5")));
}

#[test]
fn a_trailer_record_is_skipped_if_its_figures_match() {
    assert_summaries([
        ("type,ref,amount\nD,a,10\nD,b,25\nT,2,35\n", "2 rows; amount=35"),
        ("type,ref,amount\nD,a,10\nD,b,25\nT,2,\n", "2 rows; amount=35"),
        ("name,ref,amount\nal,a,10\nbo,b,25\nTRAILER,2,35\n", "2 rows; amount=35"),
        ("type,ref,amount\nC,a,10\nD,b,25\nT,2,35\n", "2 rows; amount=35; AssumedTotal { row: 4 }"),
        ("type,ref,amount\nD,a,10\nD,b,25\nT,3,50\n", "3 rows; amount=85; MismatchedTotal { row: 4 }"),
        ("type,ref,amount\nR,a,10\nS,b,25\nT,c,35\n", "3 rows; amount=70"),
        ("type,ref,amount\nT,a,10\nT,b,25\nT,c,35\n", "3 rows; amount=70"),
        ("item,amount\ntruck,10\nvan,25\ntrailer,35\n", "3 rows; amount=70"),
    ]);
}

#[test]
fn prose_with_a_comma_is_a_note_only_after_a_code_fence() {
    assert_standard([format!("```csv\n{STANDARD_TABLE}```\n\nAsk if you need more, thanks.\n")]);
    assert_summaries([(format!("{STANDARD_TABLE}Rent for March, pending.\n"), "3 rows; amount=?")]);
}

#[test]
fn a_point_is_a_null_marker_and_a_spreadsheet_error_is_not() {
    assert_summaries([
        ("item,amount\na,1.5\nb,.\nc,.5\n", "3 rows; amount=2"),
        ("item,amount\na,1.5\nb,#N/A\nc,.5\n", "3 rows; amount=?"),
    ]);
}
