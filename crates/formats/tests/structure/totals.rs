//! Subtotal and total rows.

use super::{STANDARD_TABLE, assert_standard, assert_summaries};

#[test]
fn a_labelled_row_that_equals_the_sum_is_skipped() {
    let labels = [
        "Total",
        "\nGRAND TOTAL:",
        "Gesamt",
        "Total général",
        "合計",
        "Total (EUR)",
        "Sub-total",
        "Importo totale",
        "Total Revenue",
    ];
    assert_standard(labels.map(|label| format!("{STANDARD_TABLE}{label},1194.5\n")));
    assert_standard([
        "amount,item\n1234.50,a\n-40,b\n1194.50,Total\n",
        "item,amount\nTotal,1194.50\na,1234.50\nb,-40\n",
        "item;amount\na;1.234,50\nb;-40\nSumme;1.194,50\n",
        "day,item,amount\n2024-01-01,a,1234.50\n2024-01-02,b,-40\nTransactions Total,,1194.50\n",
        "day,item,amount\n2024-01-01,a,1234.50\n2024-01-02,b,-40\nTotal purchases,,1194.50\n",
        "day,item,amount\n2024-01-01,a,1234.50\n2024-01-02,b,-40\n人民币合计,,1194.50\n",
        "item,amount\na,1234.50\nb,-40\nTotal,\n",
    ]);
    assert_summaries([("item;amount\na;1.000\nb;2.000\nSumme;3.000\n", "2 rows; amount=?")]);
}

#[test]
fn a_total_row_may_have_cells_that_are_not_sums() {
    assert_summaries([
        ("lot,value,gain\na,100,5%\nb,300,10%\nTotal,400,18.75%\n", "2 rows; value=400; gain=15"),
        ("lot,value,price\na,100,5\nb,300,10\nTotal,400,8.75\n", "2 rows; value=400; price=15"),
        ("lot,value,id\na,100,50\nb,300,60\nTotal,400,2\n", "2 rows; value=400; id=110"),
        ("lot,value,count\na,10,1\nb,20,1\nTotal,30,5\n", "3 rows; value=60; count=7; MismatchedTotal { row: 4 }"),
        ("lot,value,fee\na,10,0\nb,20,0\nTotal,15,0\n", "3 rows; value=45; fee=0; MismatchedTotal { row: 4 }"),
    ]);
}

#[test]
fn subtotals_are_skipped_at_every_level() {
    let nested = "region,city,amount\nN,x,1\nN,x,2\n,x Total,3\nN,y,4\n,y Total,4\nN Total,,7\nS,z,8\n,z Total,8\nS Total,,8\nGrand Total,,15\n";
    assert_summaries([
        (
            "item,amount\na,1\nb,2\nTotal North,3\nc,4\nd,5\nTotal South,9\n",
            "4 rows; amount=12; AssumedTotal { row: 4 }; AssumedTotal { row: 7 }",
        ),
        (nested, "4 rows; amount=15"),
        ("region,amount\nN,1\nN,2\nN Total,3\nS,4\nS Total,4\n", "3 rows; amount=7"),
        (
            "region,item,amount\nN,a,1\nN,b,2\nN,Total,3\nS,a,4\nS,b,4\nSubtotal,,8\n",
            "4 rows; amount=11; AssumedTotal { row: 4 }",
        ),
        ("day,amount\n2024-01-01,9\nFees\n2024-01-02,1\n2024-01-03,2\nSubtotal,3\n", "3 rows; amount=12"),
        ("item,amount\na,1\nSubtotal,2\nb,4\nSubtotal,4\n", "3 rows; amount=7; MismatchedTotal { row: 3 }"),
    ]);
}

#[test]
fn a_row_that_only_resembles_a_total_is_data() {
    let cases = [
        ("c,30", "3 rows; amount=60"),
        ("Lump sum,30", "3 rows; amount=60"),
        ("Total Energies,45", "3 rows; amount=75"),
        ("\nTotal Energies,45", "3 rows; amount=75"),
        ("Total Energies,30", "3 rows; amount=60; PossibleTotal { row: 4 }"),
        ("Net,30", "3 rows; amount=60; PossibleTotal { row: 4 }"),
        (",30", "3 rows; amount=60; PossibleTotal { row: 4 }"),
        ("Total,31", "3 rows; amount=61; MismatchedTotal { row: 4 }"),
    ];
    assert_summaries(cases.map(|(row, expected)| (format!("item,amount\na,10\nb,20\n{row}\n"), expected)));
    assert_summaries([
        ("item,amount\na,30\nTotal 2024,30\n", "2 rows; amount=60"),
        ("day,payee,amount\n2024-01-01,SHELL,45\n2024-01-02,TOTAL,45\n", "2 rows; amount=90"),
        ("company,amount\nTotal,5\nShell,7\n", "2 rows; amount=12; MismatchedTotal { row: 2 }"),
    ]);
}

#[test]
fn a_total_on_weak_evidence_is_skipped_with_a_warning() {
    let labels = ["Total for March", "Summe Q1", "Grand total (2 lines)", "Transactions Total", "\n"];
    let expected = |label| {
        if label == "\n" {
            "2 rows; amount=30; AssumedTotal { row: 5 }"
        } else {
            "2 rows; amount=30; AssumedTotal { row: 4 }"
        }
    };
    assert_summaries(labels.map(|label| (format!("item,amount\na,10\nb,20\n{label},30\n"), expected(label))));
    assert_summaries([(
        "day,item,amount\n2024-01-01,a,1\n2024-01-02,b,2\n,,3\n",
        "2 rows; amount=3; AssumedTotal { row: 4 }",
    )]);
}

#[test]
fn a_label_that_was_not_decoded_matters_only_if_the_row_may_be_a_total() {
    assert_summaries([
        (&b"item,amount\na,10\nb,20\n\x8d\x87\x8cv,30\n"[..], "Defect(UndecodableLabel { row: 4 })"),
        (b"day,amount\n2024-01-01,10\n\n\x8d\x87\x8cv,99\n", "Defect(UndecodableLabel { row: 4 })"),
        (b"item,amount\na,10\nb,20\ncaf\xe9,5\n", "3 rows; amount=35"),
        (b"item,amount\na,10\ncaf\xe9,10\n", "2 rows; amount=20"),
    ]);
}

#[test]
fn totals_are_found_in_a_long_table() {
    let group = "N,a,1\n".repeat(15_000);
    assert_summaries([
        (format!("region,item,amount\n{group}Total,,15000\n"), "15000 rows; amount=15000"),
        (format!("region,item,amount\n{group}N Total,,15000\n{group}N Total,,15000\n"), "30000 rows; amount=30000"),
        (format!("region,item,amount\nS,a,1\nS Total,,1\n{group}N Total,,15000\nS,a,1\n"), "15002 rows; amount=15002"),
    ]);
}

#[test]
fn a_word_for_total_may_be_bracketed_compounded_or_inside_the_label() {
    let labels = ["[Total]", "Total/Gesamt", "合計金額", "【合計】", "סה״כ"];
    assert_standard(labels.map(|label| format!("{STANDARD_TABLE}{label},1194.5\n")));
    let labels =
        ["Invoice total (incl. VAT)", "Portfolio total value in USD", "Gesamtwert", "Monatssumme", "All items"];
    assert_standard(labels.map(|label| format!("item,note,amount\na,x,1234.50\nb,y,-40\n{label},,1194.50\n")));
    assert_summaries([("item,amount\na,10\nb,20\nVersicherungssumme,45\n", "3 rows; amount=75")]);
}

#[test]
fn a_sum_with_text_in_place_of_its_date_is_a_total_in_any_language() {
    let table = "day,item,amount\n2024-01-01,a,10\n2024-01-02,b,20\n";
    assert_summaries([
        (format!("{table}Jumla,,30\n"), "2 rows; amount=30; AssumedTotal { row: 4 }"),
        (format!("{table}Net,,30\n"), "2 rows; amount=30"),
        (format!("{table}Jumla,,31\n"), "3 rows; amount=61; PossibleSummary { row: 4 }"),
        (format!("{table}Pending,c,30\n"), "3 rows; amount=60; PossibleSummary { row: 4 }"),
        (format!("{table},Carried forward,30\n,Brought forward,30\n2024-01-03,c,5\n"), "3 rows; amount=35"),
    ]);
}

#[test]
fn a_summary_label_on_the_sum_of_three_rows_is_a_total() {
    assert_summaries([
        ("region,amount\nN,10\nS,25\nE,7\nAll regions,42\n", "3 rows; amount=42; AssumedTotal { row: 5 }"),
        ("region,amount\nN,10\nS,25\nE,7\nAll Saints,40\n", "4 rows; amount=82"),
        (
            "statistic,amount\nmax,1\nmax,2\nmax,3\nmax,6\n",
            "4 rows; amount=12; PossibleTotal { row: 4 }; PossibleTotal { row: 5 }",
        ),
    ]);
}

#[test]
fn a_subtotal_of_one_row_is_skipped_after_an_earlier_subtotal() {
    assert_summaries([(
        "region,item,amount\nN,a,10\nN,b,20\nN,Subtotal,30\nS,c,5\nS,Subtotal,5\n,Total,35\n",
        "3 rows; amount=35; AssumedTotal { row: 4 }; AssumedTotal { row: 6 }",
    )]);
}

#[test]
fn two_matching_sums_outweigh_one_cell_that_is_not_an_amount() {
    let rows = "a,10,100,1\nb,20,300,2\nTotal,30,400,13\n";
    assert_summaries([
        (format!("lot,qty,value,ratio\n{rows}"), "2 rows; qty=30; value=400; ratio=3"),
        (format!("lot,qty,value,fee\n{rows}"), "3 rows; qty=60; value=800; fee=16; MismatchedTotal { row: 4 }"),
    ]);
}

#[test]
fn a_weak_label_at_the_end_is_a_total_if_two_columns_match() {
    let table = "region,online,retail\nN,10,3\nS,25,4\n";
    assert_summaries([
        (format!("{table}All,35,7\n"), "2 rows; online=35; retail=7; AssumedTotal { row: 4 }"),
        (format!("{table}Total items,35,7\n"), "2 rows; online=35; retail=7; AssumedTotal { row: 4 }"),
        (format!("{table}Total Energies,35,4\n"), "3 rows; online=70; retail=11; PossibleTotal { row: 4 }"),
    ]);
}
