//! The header, and the rows above and directly below it.

use assurance_formats::ReadOptions;
use assurance_formats::structure::ScanOptions;

use super::{STANDARD_TABLE, assert_standard, assert_summaries, summarize};

#[test]
fn the_header_is_found_below_a_preamble_of_any_width() {
    let preambles = [
        "Sales\n",
        "Sales,\n,\n",
        "Sales report, Q1 2024\n",
        "2024\n\n",
        "Account,12345\n",
        "Account,12345\nPeriod,March\n\n",
        "Customer,Ann\nAccount,12345\nBalance,10.50\n",
        "Period:,March\n",
        "Account Name,Account Number\nMain,12345\n",
        "Description,Summary\nBeginning balance as of 01/01/2024,100.00\nTotal credits,50.00\n\n",
        "Branch,Harbour Street\n",
        "Ledger,North,Printed,31.03.2024\n",
        "# exported, 2024\n# by the ledger\n",
        &"\n".repeat(100_000),
    ];
    assert_standard(preambles.map(|preamble| format!("{preamble}{STANDARD_TABLE}")));
    assert_standard(["Sales\n\namount\n1234.50\n-40\n", "Sales, Q1, final\nitem;amount\na;1234,50\nb;-40\n"]);
    assert_summaries([
        (",Q1,Q1\nitem,units,amount\na,1,10\n", "1 rows; units=1; amount=10"),
        ("Konto,12345\n\nWare,Erlös\nTee,20.5\n", "1 rows; Erlös=20.5"),
        ("Konto,Inhaber,Stand\n1,Ann,9.5\n\nTag,Ware,Ort,Erlös\n2024-01-01,Tee,Ulm,2\n", "1 rows; Erlös=2"),
        ("Sales\n\nitem;note\nwidget;sold\n", "1 rows"),
    ]);
}

#[test]
fn two_rows_that_could_each_be_the_header_give_a_warning() {
    assert_summaries([
        ("Filiale,Hafen\nWare,Erlös\nTee,20.5\n", "1 rows; Erlös=20.5; AmbiguousHeader { row: 1 }"),
        ("item,amount\nc,pending\na,10\n", "2 rows; amount=?; AmbiguousHeader { row: 2 }"),
        ("Rent,2000\nFood,35\n", "2 rows; column 2=2035; AmbiguousHeader { row: 1 }"),
        ("Ann,Legal,\nBob,Ops,4000\n", "2 rows; column 3=4000; AmbiguousHeader { row: 1 }"),
        ("Salary,ATM,100\nRent,1001,900\n", "2 rows; column 2=?; column 3=1000; AmbiguousHeader { row: 1 }"),
        // Later text in a column of numbers is a value.
        ("item,amount\na,10\nc,pending\nb,20\n", "3 rows; amount=?"),
        ("Ware,Erlös\na,10\nc,offen\nb,20\n", "3 rows; Erlös=?"),
    ]);
}

#[test]
fn a_first_row_with_values_like_those_below_it_is_data() {
    assert_summaries([
        ("a,10\nb,20\n", "2 rows; column 2=30"),
        ("a,10\n", "1 rows; column 2=10"),
        ("a,NA\nb,20\n", "2 rows; column 2=20"),
        ("a,5,\nb,,7\n", "2 rows; column 2=5; column 3=7"),
        ("Sales\na,10\nb,20\n", "2 rows; column 2=30"),
        ("# Exported, by hand\n2024-01-01,10\n", "1 rows; column 2=10"),
        ("01/03/2024,ATM,-4.50\n02/03/2024,1001,-900\n", "2 rows; column 2=?; column 3=-904.5"),
        ("5 Jan 2024,pending\n6 Jan 2024,10\n", "2 rows; column 2=?"),
        ("R10,a\nR20,b\n", "2 rows; column 1=30"),
    ]);
}

#[test]
fn a_row_of_a_text_table_is_not_the_header_for_its_words() {
    assert_summaries([
        ("url,headline\na,b\nc,d\nname-day,Price rise\ne,f\n", "4 rows"),
        ("url,headline\nhttps://example.org/the-day-of-the-vote,The price of a vote is rising again\ne,f\n", "2 rows"),
        ("Branch,Harbour Street\nname,city\nAnn,Rome\n", "1 rows"),
    ]);
}

#[test]
fn years_dates_codes_and_sequences_can_name_columns() {
    assert_summaries([
        ("team,R1,R2\nred,10,20\n", "1 rows; R1=10; R2=20"),
        ("Bezirk,2023,2024\nOst,10,20\n", "1 rows; 2023=10; 2024=20"),
        ("region,2023\nEast,10\n", "1 rows; 2023=10"),
        ("2023,amount\na,10\n", "1 rows; amount=10"),
        ("Bezirk,2024-01-31,Feb-24\nOst,10,20\n", "1 rows; 2024-01-31=10; Feb-24=20"),
        ("store,1,2,3\nEast,10,20,30\n", "1 rows; 1=10; 2=20; 3=30"),
        (",0,1\na,10,20\n", "1 rows; 0=10; 1=20"),
        ("Nr,pm2.5\n1,NA\n", "1 rows; Nr=1"),
        ("id,a,b,Mar-24\n1,2,3,\n", "1 rows; id=1; a=2; b=3"),
        ("region,NA,EU\nx,10,20\n", "1 rows; NA=10; EU=20"),
    ]);
}

#[test]
fn a_header_without_rows_has_zero_rows() {
    let files = [
        "date,amount\n\n,\n",
        "# exported by the ledger\ndate,amount\n",
        "Activity for account 77\nDatum,Vorgang,Erlös\n",
        "Account,1234\nPrinted,2024-02-01\nOwner,Acme\n\ndate,text,amount\n",
        "Account,1234\nOwner,Acme\n\ndate,amount\n",
        "Card,1234\nSince,2024-01-01\nUntil,2024-01-31\n\nday,sum\n",
        "day;sum\nKeine Daten;\n",
        "day|sum\n---|---\n(0 rows)\n\nEnd of report\n",
        "day,sum\nday,sum\nGrand total,0\n",
    ];
    assert_summaries(files.map(|text| (text, "0 rows")));
    assert_summaries([("name,team\n\nwidget,north\n", "1 rows"), ("name\nwidget\n", "1 rows")]);
}

#[test]
fn a_units_row_is_not_data() {
    assert_standard(["item,amount\n,(EUR)\na,1234.50\nb,-40\n", "item,amount\n,£000\na,1234.50\nb,-40\n"]);
    assert_summaries([
        ("time,weight,speed\nUTC,kg,m/s\n2024-01-01,1,2\n", "1 rows; weight=1; speed=2"),
        ("item,amount,amount\n,plan,actual\na,1,2\n", "1 rows; amount (1)=1; amount (2)=2"),
        ("item,net,tax\n,open,open\na,1,2\n", "2 rows; net=?; tax=?"),
    ]);
}

#[test]
fn a_section_label_is_not_data() {
    assert_standard([
        "Activity\ndate,amount\nPosted items\n2024-01-01,1234.50\nPending items,\n2024-01-02,-40\n",
        "item,amount\nFruit\na,1234.50\nVegetables\nb,-40\n",
        "item,amount\nFruit,\na,1234.50\nTotal Fruit,1234.50\nNuts,\nb,-40\nTotal Nuts,-40\n",
    ]);
    assert_summaries([
        ("item,amount\na,1\nUnpriced item,\nb,2\n", "3 rows; amount=3"),
        ("name,note\nal,x\nbob\ncy,y\n", "3 rows"),
    ]);
}

#[test]
fn a_second_table_neither_hides_the_first_nor_is_added_to_it() {
    assert_summaries([
        ("item,amount\nc,5\n\nname,region,amount\na,x,10\n", "Defect(SecondTable { row: 4 })"),
        ("item,amount\nc,5\nd,6\n\nname,region,price\na,x,10\n", "Defect(SecondTable { row: 5 })"),
        ("Ware,Ort,Erlös\nc,x,5\nd,x,6\n\nTag,Art,Zahl\na,x,10\n", "Defect(SecondTable { row: 5 })"),
        ("item,amount\nc,5\nd,6\nname,price\na,10\n", "Defect(SecondTable { row: 4 })"),
        ("item,amount\nc,5\nname,price\na,10\n", "1 rows; price=10; AmbiguousHeader { row: 1 }"),
    ]);
}

#[test]
fn header_row_and_delimiter_override_the_inference() {
    let long_preamble = format!("{}a~b\n1~2\n", "x,y\n".repeat(50_000));
    for (text, header_row, delimiter, expected) in [
        ("Printed~today\n2023~2024\n10~20\n", 2, Some(b'~'), "1 rows; 2023=10; 2024=20"),
        ("a,b,c\n\n1;2\n3;4\n", 3, None, "1 rows; 1=3; 2=4"),
        ("a,b\n1,2\n", 0, None, "2 rows; column 1=?; column 2=?"),
        ("a,b\n\n1,2\n", 2, None, "Table(NoSuchHeaderRow { row: 2 })"),
        (&long_preamble, 50_001, Some(b'~'), "1 rows; a=1; b=2"),
    ] {
        let read = ReadOptions { header_row: Some(header_row), delimiter, ..ReadOptions::default() };
        assert_eq!(summarize(text, &ScanOptions { read, ..ScanOptions::default() }), expected);
    }
}
