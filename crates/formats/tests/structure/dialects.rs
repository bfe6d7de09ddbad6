//! Delimiters, line endings, quoting and row widths.

use super::{STANDARD_TABLE, assert_standard, assert_summaries};

#[test]
fn every_delimiter_and_line_ending_is_detected() {
    for delimiter in [",", ";", "\t", "|", ", ", " | "] {
        for line_ending in ["\n", "\r\n", "\r", "\r\r\n"] {
            let text = STANDARD_TABLE.replace(',', delimiter).replace('\n', line_ending);
            assert_standard([&text, text.trim_end()]);
        }
    }
    assert_standard(["sep=:\r\nitem:amount\r\na:1234,50\r\nb:-40", "\u{feff}\"sep=;\"\nitem;amount\na;1234,50\nb;-40"]);
}

#[test]
fn another_delimiter_inside_cells_is_text() {
    assert_standard([
        "item,amount\na;b;c,1234.50\nd;e;f,-40\n",
        "item, in full;amount\na, b;1234,50\nd, e;-40,00\n",
        "item\tamount\na, b\t1,234.50\nd, e\t-40\n",
        "amount\n1.234,50\n-40,00\n",
        "amount\n1,234.50\n-40\n",
        "day;amount;text;note\n01.03.2024;1234,50;a\n02.03.2024;-40,00;b\n",
        "Export\nday,amount,ref,note\n2024-03-01\t,1234.50,A1\t, ,\n2024-03-02\t,-40,A2\t, ,\n",
    ]);
    assert_summaries([("name\nbob\nSmith, Jo\nal\n", "3 rows"), ("a^b\nx^1\n", "1 rows; PossibleDelimiter(94)")]);
}

#[test]
fn quotes_enclose_delimiters_line_breaks_and_quotes() {
    assert_standard([
        "\"item\nname\",amount\n\"a,\n\"\"5\"\",7\",\"1234.50\"\nb,-40\n",
        "item,amount\n5\" nail,1234.50\n6\" nail,-40\n",
        "item,amount\n\"Big\" Joe,1234.50\nb,-40\n",
        "item, amount\na, \"1,234.50\"\nb, -40\n",
        "name,address,amount\na,\"Main St, Rear\nTown, State\",1234.50\nb,x,-40\n",
        "name\taddress\tamount\na\t\"Main St\nTown\"\t1234.50\nb\tx\t-40\n",
    ]);
}

#[test]
fn a_stray_quote_is_text_in_a_file_without_quoting_and_otherwise_an_error() {
    assert_standard([
        "text\tamount\n\"hello\t1234.50\ngoodbye\"\t-40\n",
        "text\tamount\n\"hello\t1234.50\ngoodbye\t-40\n",
        "text|amount\n\"hello|1234.50\n\"a\" b|-40\n",
    ]);
    assert_summaries([
        (format!("text\tamount\n{}\"x\t1\ny\"\t1\nz\t1\n", "a\t1\n".repeat(30_000)), "30003 rows; amount=30003"),
        ("text,amount\n\"hello,1\ngoodbye\",2\n".into(), "Table(UnclosedQuote { row: 2 })"),
        ("amount,item\n10,a\n20,\"b\n5,c\n".into(), "Table(UnclosedQuote { row: 3 })"),
        ("amount,item\n10,a\n20,\"b\n5,c\n7,\"d\"\n".into(), "Table(UnclosedQuote { row: 3 })"),
        ("amount\titem\n10\ta\n20\t\"cut".into(), "Table(UnclosedQuote { row: 3 })"),
        ("amount\titem\n10\ta\n20\t\"two\nlin".into(), "Table(UnclosedQuote { row: 3 })"),
    ]);
}

#[test]
fn empty_rows_rules_fences_and_repeated_headers_are_not_data() {
    assert_standard([
        "item,amount\n\n  \na,1234.50\n,\n\"\",\"\"\nb,-40\n\n",
        "item,amount\n----,------\na,1234.50\nb,-40\n\n(2 rows affected)\n",
        " item | amount\n------+--------\n a | 1234.50\n b | -40\n(2 rows)\n",
        "| item | amount |\n|---|---|\n| a | 1234.50 |\n| b | -40 |\n",
        "item,amount\na,1234.50\nitem,amount\nb,-40\nitem,amount\n",
        "\u{feff}\"item\",amount\na,1234.50\n\u{feff}\"item\",amount\nb,-40\n",
        "```csv\nitem,amount\na,1234.50\nb,-40\n```",
        "~~~\namount\n1234.50\n-40\n~~~\n",
    ]);
    assert_summaries([("item,amount\na,1\n".repeat(9_000), "9000 rows; amount=9000")]);
}

#[test]
fn trailing_delimiters_and_omitted_blank_cells_shift_nothing() {
    assert_standard([
        "item,amount,\na,1234.50,\nb,-40,\n",
        "item,amount\na,1234.50,\nb,-40,\n",
        "item,amount,\na,1234.50\nb,-40\n",
        "item,amount,note\na,1234.50,late\nb,-40\n",
    ]);
    assert_summaries([
        ("item,debit,credit\na,5\nb,,10\nc,,20\n", "3 rows; debit=5; credit=30"),
        ("date,text,amount\n2024-03-01,Shop,6.50\n,card 4242\n2024-03-02,Fee,1\n", "3 rows; amount=7.5"),
    ]);
}

#[test]
fn a_row_whose_cells_may_have_shifted_invalidates_every_total() {
    assert_summaries([
        ("item,amount\na,10\nb,20,500\n", "ShiftedRow { row: 3, cell_count: 3, column_count: 2 }"),
        ("item,amount\nSmith, Jo,5\na,10\nb,20\n", "ShiftedRow { row: 2, cell_count: 3, column_count: 2 }"),
        ("item,amount,note\na,10,\nb,20,500,\n", "ShiftedRow { row: 3, cell_count: 4, column_count: 3 }"),
        ("item,amount,count\na,10,1\nb,20\n", "ShiftedRow { row: 3, cell_count: 2, column_count: 3 }"),
        ("item,amount,count,note\na,10,1,x\nb,20,y\n", "ShiftedRow { row: 3, cell_count: 3, column_count: 4 }"),
        ("item,amount,count,note\na,10,1,\nb,20,\n", "ShiftedRow { row: 3, cell_count: 3, column_count: 4 }"),
        ("item,region,amount,note\na,n,10,x\nc,5\n", "ShiftedRow { row: 3, cell_count: 2, column_count: 4 }"),
        ("item,amount,note\na,10,x\nb,20,y\nc;5;z\n", "ShiftedRow { row: 4, cell_count: 1, column_count: 3 }"),
        ("day;amount\n2024-01-01;5\nMonday,5\n2024-01-02;5\n", "ShiftedRow { row: 3, cell_count: 1, column_count: 2 }"),
    ]);
}
