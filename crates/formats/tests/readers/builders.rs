//! Builds files of each format in memory. The tests of the tools include this module too.

use std::io::{Cursor, Write};
use std::sync::Arc;

use assurance_core::file_format::Compression;
use parquet::column::writer::ColumnWriter;
use parquet::data_type::{ByteArray, Int96};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use zip::write::{SimpleFileOptions, ZipWriter};

pub const COMPRESSIONS: [(Compression, &str); 5] = [
    (Compression::Gzip, "gz"),
    (Compression::Zstd, "zst"),
    (Compression::Xz, "xz"),
    (Compression::Bzip2, "bz2"),
    (Compression::Lz4, "lz4"),
];
const RELATIONSHIPS_NAMESPACE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const SHARED_STRINGS: &str = "<sst><si><t>item</t></si><si><t>amount</t></si><si/><si><t>R&amp;D_x000A_x</t></si>\
    <si><r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh><phoneticPr/></si></sst>";
/// The number formats of styles 2 and up in [`build_xlsx`].
pub const NUMBER_FORMATS: [&str; 11] = [
    "General",
    "dd/mm/yyyy",
    "[$-409]mmm\\-yy;@",
    "h:mm AM/PM",
    "[h]:mm",
    "0.00E+00",
    "#,##0.00 &quot;days&quot;",
    "0\\ \\m",
    "[Red]0.00_m",
    "[$USD] #,##0",
    "0;dd",
];

/// Builds the XML of a sheet's rows. A cell that parses as a number is stored as one, and a cell that starts with a
/// space is the rest of a `<c` element.
pub fn build_rows(rows: &[&[&str]]) -> String {
    rows.iter().map(|row| format!("<row>{}</row>", row.iter().copied().map(build_cell).collect::<String>())).collect()
}

fn build_cell(text: &str) -> String {
    match text.parse::<f64>() {
        _ if text.is_empty() => "<c/>".into(),
        _ if text.starts_with(' ') => format!("<c{text}</c>"),
        Ok(_) => format!("<c><v>{text}</v></c>"),
        Err(_) => format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#),
    }
}

/// Builds a workbook from sheet names and their [`build_rows`]. A sheet whose name starts with `_` is hidden. Style 1
/// is a date, and shared strings 0 and 1 are `item` and `amount`.
pub fn build_xlsx(sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut sheet_list = String::new();
    let mut relationships = String::new();
    let mut entries = Vec::new();
    for (id, (name, rows)) in (1..).zip(sheets) {
        let state = if name.starts_with('_') { "hidden" } else { "visible" };
        sheet_list += &format!(r#"<sheet name="{name}" sheetId="{id}" state="{state}" r:id="r{id}"/>"#);
        relationships += &build_relationship(id, "worksheet", &format!("worksheets/sheet{id}.xml"));
        let xml = format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
        entries.push((format!("xl/worksheets/sheet{id}.xml"), xml));
    }
    let root_relationship = build_relationship(1, "officeDocument", "xl/workbook.xml");
    let workbook = format!(r#"<workbook xmlns:r="{RELATIONSHIPS_NAMESPACE}"><sheets>{sheet_list}</sheets></workbook>"#);
    entries.extend([
        ("_rels/.rels".into(), format!("<Relationships>{root_relationship}</Relationships>")),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{relationships}</Relationships>")),
        ("xl/workbook.xml".into(), workbook),
        ("xl/styles.xml".into(), build_styles()),
        ("xl/sharedStrings.xml".into(), SHARED_STRINGS.into()),
    ]);
    build_zip(entries)
}

fn build_relationship(id: usize, kind: &str, target: &str) -> String {
    format!(r#"<Relationship Id="r{id}" Type="{RELATIONSHIPS_NAMESPACE}/{kind}" Target="{target}"/>"#)
}

fn build_styles() -> String {
    const FIRST_CUSTOM_FORMAT_ID: usize = 164;
    let mut formats = String::new();
    let mut styles = String::from(r#"<xf numFmtId="0"/><xf numFmtId="14"/>"#);
    for (id, code) in (FIRST_CUSTOM_FORMAT_ID..).zip(NUMBER_FORMATS) {
        formats += &format!(r#"<numFmt numFmtId="{id}" formatCode="{code}"/>"#);
        styles += &format!(r#"<xf numFmtId="{id}"/>"#);
    }
    let named_styles = r#"<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>"#;
    format!("<styleSheet><numFmts>{formats}</numFmts>{named_styles}<cellXfs>{styles}</cellXfs></styleSheet>")
}

/// Builds an ods with one sheet, which has the header `item`, `amount` above these `<table:table-row>` elements.
pub fn build_ods(rows: &str) -> Vec<u8> {
    let [item, amount] = ["item", "amount"].map(|name| {
        format!(r#"<table:table-cell office:value-type="string"><text:p>{name}</text:p></table:table-cell>"#)
    });
    let table = format!(
        r#"<table:table table:name="Data"><table:table-row>{item}{amount}</table:table-row>{rows}</table:table>"#
    );
    build_ods_document(&format!("<office:spreadsheet>{table}</office:spreadsheet>"))
}

pub fn build_ods_document(content: &str) -> Vec<u8> {
    build_zip([
        ("mimetype".into(), "application/vnd.oasis.opendocument.spreadsheet".into()),
        ("META-INF/manifest.xml".into(), "<manifest:manifest/>".into()),
        ("content.xml".into(), format!("<office:document-content>{content}</office:document-content>")),
    ])
}

pub fn build_ods_row(amount: f64, repeat_count: u64) -> String {
    let cells = format!(r#"<table:table-cell/><table:table-cell office:value-type="float" office:value="{amount}"/>"#);
    format!(r#"<table:table-row table:number-rows-repeated="{repeat_count}">{cells}</table:table-row>"#)
}

pub fn build_zip(entries: impl IntoIterator<Item = (String, impl AsRef<[u8]>)>) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes.as_ref()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn compress_gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    compress(Compression::Gzip, bytes)
}

pub fn compress(compression: Compression, bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let bytes = bytes.as_ref();
    match compression {
        Compression::Gzip => {
            let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
            encoder.write_all(bytes).unwrap();
            encoder.finish().unwrap()
        }
        Compression::Zstd => zstd::encode_all(bytes, 1).unwrap(),
        Compression::Xz => liblzma::encode_all(bytes, 0).unwrap(),
        Compression::Bzip2 => {
            let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
            encoder.write_all(bytes).unwrap();
            encoder.finish().unwrap()
        }
        Compression::Lz4 => {
            let mut encoder = lz4_flex::frame::FrameEncoder::new(Vec::new());
            encoder.write_all(bytes).unwrap();
            encoder.finish().unwrap()
        }
    }
}

/// Encodes `text` with a byte-order mark. `to_bytes` is `u16::to_le_bytes` or `u16::to_be_bytes`.
pub fn encode_utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(to_bytes).collect()
}

/// Builds a Parquet file with one row group. See [`build_parquet_with`].
pub fn build_parquet(fields: &str, rows: &[Vec<String>]) -> Vec<u8> {
    build_parquet_with(fields, rows, rows.len().max(1), WriterProperties::default())
}

/// Builds a Parquet file from fields such as `optional int32 day (DATE); required double amount;`.
///
/// Each cell is the text of its physical value, and is empty for null. INT96 is `julian_day:nanoseconds`, a
/// fixed-length value is an integer, and the elements of a repeated field are separated by spaces.
pub fn build_parquet_with(
    fields: &str,
    rows: &[Vec<String>],
    rows_per_group: usize,
    properties: WriterProperties,
) -> Vec<u8> {
    let schema = Arc::new(parse_message_type(&format!("message table {{ {fields} }}")).unwrap());
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Arc::new(properties)).unwrap();
    let columns = file.schema_descr().columns().to_vec();
    for group_rows in rows.chunks(rows_per_group) {
        let mut row_group = file.next_row_group().unwrap();
        for (column_index, column) in columns.iter().enumerate() {
            let mut leaf = ParquetLeaf::default();
            for row in group_rows {
                leaf.add_cell(&row[column_index], column.max_def_level(), column.max_rep_level() > 0);
            }
            let mut writer = row_group.next_column().unwrap().unwrap();
            leaf.write(writer.untyped(), column.type_length());
            writer.close().unwrap();
        }
        row_group.close().unwrap();
    }
    file.into_inner().unwrap()
}

#[derive(Default)]
struct ParquetLeaf<'a> {
    values: Vec<&'a str>,
    definition_levels: Vec<i16>,
    repetition_levels: Vec<i16>,
}

impl<'a> ParquetLeaf<'a> {
    fn add_cell(&mut self, cell: &'a str, max_definition_level: i16, is_repeated: bool) {
        for (element_index, value) in cell.split(|character| is_repeated && character == ' ').enumerate() {
            self.repetition_levels.push(i16::from(element_index > 0));
            self.definition_levels.push(if value.is_empty() { 0 } else { max_definition_level });
            self.values.extend(Some(value).filter(|value| !value.is_empty()));
        }
    }

    fn write(&self, writer: &mut ColumnWriter, type_length: i32) {
        let (definitions, repetitions) = (Some(&self.definition_levels[..]), Some(&self.repetition_levels[..]));
        let result = match writer {
            ColumnWriter::BoolColumnWriter(writer) => writer.write_batch(&self.parse(), definitions, repetitions),
            ColumnWriter::Int32ColumnWriter(writer) => writer.write_batch(&self.parse(), definitions, repetitions),
            ColumnWriter::Int64ColumnWriter(writer) => writer.write_batch(&self.parse(), definitions, repetitions),
            ColumnWriter::FloatColumnWriter(writer) => writer.write_batch(&self.parse(), definitions, repetitions),
            ColumnWriter::DoubleColumnWriter(writer) => writer.write_batch(&self.parse(), definitions, repetitions),
            ColumnWriter::Int96ColumnWriter(writer) => {
                let values: Vec<_> = self.values.iter().copied().map(parse_int96).collect();
                writer.write_batch(&values, definitions, repetitions)
            }
            ColumnWriter::ByteArrayColumnWriter(writer) => {
                let values: Vec<_> = self.values.iter().copied().map(ByteArray::from).collect();
                writer.write_batch(&values, definitions, repetitions)
            }
            ColumnWriter::FixedLenByteArrayColumnWriter(writer) => {
                let to_bytes = |number: i128| number.to_be_bytes()[size_of::<i128>() - type_length as usize..].to_vec();
                let values: Vec<_> = self.parse().into_iter().map(|number| to_bytes(number).into()).collect();
                writer.write_batch(&values, definitions, repetitions)
            }
        };
        result.unwrap();
    }

    fn parse<T: std::str::FromStr<Err: std::fmt::Debug>>(&self) -> Vec<T> {
        self.values.iter().map(|value| value.parse().unwrap()).collect()
    }
}

fn parse_int96(text: &str) -> Int96 {
    let (julian_day, nanoseconds) = text.split_once(':').unwrap();
    let nanoseconds: u64 = nanoseconds.parse().unwrap();
    vec![nanoseconds as u32, (nanoseconds >> 32) as u32, julian_day.parse().unwrap()].into()
}
