//! Invariants of the readers for any bytes: no panic, compression changes no result, a projection changes no cell, and
//! JSON that a reader accepts is valid.

use std::io::Write;

use assurance_core::task::TaskState;
use assurance_formats::integrity::validate_file;
use assurance_formats::source::Reader;
use assurance_formats::{ReadOptions, TableError, normalize_name, open_table};

#[derive(Debug, PartialEq)]
pub struct Table {
    pub names: Vec<String>,
    pub rows: Vec<Vec<String>>,
    pub row_numbers: Vec<u64>,
}

pub fn check(data: &[u8]) {
    if data.starts_with(b"<row") {
        return check_xlsx_tag_spacing(&String::from_utf8_lossy(data));
    }
    for file_name in ["data.json", "data.jsonl", "data.log", "data.zip"] {
        let validation = validate_file(Reader::new(&data, &TaskState::default()), file_name);
        let Ok(table) = read_table(file_name, data, &ReadOptions::default()) else { continue };
        assert!(table.row_numbers.is_sorted_by(|previous, next| previous < next));
        assert!(!matches!(validation, Err(TableError::Truncated { format: "JSON" })), "truncated JSON was read");
        check_projection(file_name, data, &table);
        if data.is_ascii() && !data.starts_with(b"PK") && !data.starts_with(b"BZh") {
            let compressed = zstd::encode_all(data, 1).unwrap();
            assert_eq!(read_table(&format!("{file_name}.zst"), &compressed, &ReadOptions::default()), Ok(table));
        }
    }
}

pub fn read_table(file_name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Table, TableError> {
    let task = TaskState::default();
    let mut reader = open_table(Reader::new(&bytes, &task), file_name, options)?;
    let names = reader.get_layout().header.as_ref().map(|header| header.names.clone()).unwrap_or_default();
    let mut table = Table { names, rows: Vec::new(), row_numbers: Vec::new() };
    while let Some(batch) = reader.read_batch()? {
        for row in batch.rows() {
            table.row_numbers.push(row.number());
            table.rows.push(row.cells().map(|cell| String::from_utf8_lossy(&cell).into_owned()).collect());
        }
    }
    Ok(table)
}

fn check_projection(file_name: &str, data: &[u8], table: &Table) {
    let Some(name) = table.names.last() else { return };
    if table.names.iter().filter(|other| normalize_name(other) == normalize_name(name)).count() > 1 {
        return;
    }
    let projected = read_table(file_name, data, &ReadOptions { columns: Some(&[name]), ..Default::default() }).unwrap();
    let get_column = |table: &Table| {
        let column_index = table.names.iter().position(|other| other == name).unwrap();
        table.rows.iter().map(|row| row.get(column_index).cloned()).collect::<Vec<_>>()
    };
    assert_eq!(get_column(&projected), get_column(table));
}

/// A checksum keeps mutations out of a whole workbook, so this takes the rows of a sheet. A second space in each cell
/// tag sends the cell through the XML parser instead of the byte matcher.
fn check_xlsx_tag_spacing(rows: &str) {
    // Inside CDATA the space would be text. Either path may reject XML that is not well formed.
    if !rows.contains("<![")
        && let (Ok(common), Ok(spaced)) = (read_xlsx_rows(rows), read_xlsx_rows(&rows.replace("<c r", "<c  r")))
    {
        assert_eq!(common, spaced);
    }
}

fn read_xlsx_rows(rows: &str) -> Result<Table, TableError> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, xml) in [
        ("xl/workbook.xml", r#"<sheet name="Data" id="1"/><calcPr fullCalcOnLoad="1"/>"#),
        ("xl/_rels/workbook.xml.rels", r#"<Relationship Id="1" Type="worksheet" Target="sheet.xml"/>"#),
        ("xl/styles.xml", r#"<s><cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="46"/></cellXfs></s>"#),
        ("xl/sharedStrings.xml", "<si><t>amount</t></si>"),
        ("xl/sheet.xml", &format!("<sheetData>{rows}</sheetData>")),
    ] {
        let options = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        archive.start_file(name, options).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    }
    read_table("data.xlsx", archive.finish().unwrap().get_ref(), &ReadOptions::default())
}
