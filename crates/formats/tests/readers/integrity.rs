//! Validation of files that are not read as tables, and recognition of error responses.

use assurance_formats::TableError;
use assurance_formats::integrity::{ErrorResponse, Validation, detect_error_response};

use crate::builders::{build_zip, compress_gzip, encode_utf16};
use crate::validate;

const PDF: &str = "%PDF-1.4\n1 0 obj<<>>endobj\ntrailer<<>>\n%%EOF\n";
const SIGN_IN_PAGE: &str = "\n<!DOCTYPE html>\n<html><form><table><tr><tr></table></form></html>";

fn build_tar(contents: &[u8]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for name in ["a.bin", "b.bin"] {
        let mut header = tar::Header::new_gnu();
        header.set_size(contents.len() as u64);
        archive.append_data(&mut header, name, contents).unwrap();
    }
    archive.into_inner().unwrap()
}

#[test]
fn error_responses_are_recognized() {
    use ErrorResponse::{Json, LfsPointer, PlainText, WebPage, Xml};
    for (body, expected) in [
        (SIGN_IN_PAGE, WebPage),
        ("<?xml version='1.0'?>\n<!-- a > b -->\n<!DOCTYPE\nHTML><p>Sign in", WebPage),
        ("<br />\n<b>Warning</b>: no connection", WebPage),
        ("<?xml version='1.0'?><Error><Code>AccessDenied</Code></Error>", Xml),
        ("<ows:ExceptionReport><ows:Exception/></ows:ExceptionReport>", Xml),
        ("<s:Envelope><s:Body><s:Fault>x</s:Fault></s:Body></s:Envelope>", Xml),
        (r#"{"error": "rate limit exceeded"}"#, Json),
        (r#"{"error": {"code": 403, "message": "No"}}"#, Json),
        (r#"{"errors": [{"message": "No"}], "data": null}"#, Json),
        (r#"{"message": "Not Found", "documentation_url": "x", "status": "404"}"#, Json),
        (r#"{"timestamp": "2024-03-05", "status": 500, "error": "Internal Server Error", "path": "/"}"#, Json),
        (r#"{"detail": "Not authenticated"}"#, Json),
        (r#"{"success": false, "result": []}"#, Json),
        (r#"{"cod": 401, "message": "Please see the FAQ"}"#, Json),
        (r#"{"status": {"error_code": 429, "error_message": "Slow down"}}"#, Json),
        (r#"{"Error Message": "Invalid API call"}"#, Json),
        ("AccessDenied", PlainText),
        ("404: Not Found", PlainText),
        ("404 page not found\n", PlainText),
        ("HTTP/1.1 502 Bad Gateway", PlainText),
        ("error code: 1020", PlainText),
        ("Too Many Requests\r\n", PlainText),
        ("upstream connect error or disconnect/reset before headers", PlainText),
        ("version https://example.com/spec/v1\noid sha256:4d7a2146\nsize 12345\n", LfsPointer),
    ] {
        assert_eq!(detect_error_response(body.as_bytes(), true), Some(expected), "{body}");
    }
}

#[test]
fn data_that_mentions_an_error_is_not_an_error_response() {
    for body in [
        r#"{"error": null, "status": {"error_code": 0}, "rate": 1.1}"#,
        r#"{"error": 0.03}"#,
        r#"{"errors": 12}"#,
        r#"{"error": "none", "status": "ok"}"#,
        r#"{"errors": [], "data": [1]}"#,
        r#"{"job": "backup", "status": "failed", "error": "timeout"}"#,
        r#"{"status": 404, "result": {"count": 3}}"#,
        "{\"error\": \"a\"}\n{\"error\": \"b\"}",
        "404,Not Found\n500,Server Error\n",
        "status\nNot Found\n",
        "Not found in the inventory: three chairs",
        "Forbidden\nAllowed\nAllowed\nForbidden\n",
        "404",
        "error\n0.5\n",
        "<errors><error line='1'/></errors>",
        "<TITLE>,<CLOSE>\nACME,5\n",
        "<svg><title>Sales</title></svg>",
    ] {
        assert_eq!(detect_error_response(body.as_bytes(), true), None, "{body}");
    }
}

#[test]
fn intact_files_are_valid() {
    use Validation::{Unchecked, Verified};
    let cases: [(&str, Vec<u8>, Validation); _] = [
        ("pdf", [b"banner\n", PDF.as_bytes(), &[0; 2_000]].concat(), Verified),
        ("pdf.gz", compress_gzip(PDF), Verified),
        ("png", b"\x89PNG\r\n\x1a\n\0\0\0\0IEND\xaeB`\x82".into(), Verified),
        ("png", b"\xff\xd8\xff\xe0\0\x10JFIF".into(), Unchecked),
        ("json", "42\n".into(), Verified),
        ("json", r#"{"a": NaN}"#.into(), Verified),
        ("json", "// totals\n{}".into(), Unchecked),
        ("xml", "<table>\n<row/></table>\n<!-- signed -->".into(), Verified),
        ("log", ("{\"level\": 1}\n".repeat(400) + "panic: out of memory\n").into(), Unchecked),
        ("xml", "<link>?a=1&b=2</link>".into(), Verified),
        ("xml", "<suite name='a->b'/>\n".into(), Verified),
        ("xml", "<html xmlns='urn:x'></html>".into(), Verified),
        ("xml", b"<?xml version='1.0' encoding='ISO-8859-1'?><gr\xf6\xdfe>\xe9&nbsp;</gr\xf6\xdfe>".into(), Verified),
        ("xml", encode_utf16("<a>é</a>", u16::to_le_bytes), Verified),
        ("zip", build_zip([("a.pdf".into(), PDF)]), Verified),
        ("docx", build_zip([("a.xml".into(), "<a/>")]), Verified),
        ("tgz", compress_gzip(build_tar(b"data")), Verified),
        ("xls", "<html><table><tr><td>a<tr><td>1</table></html>".into(), Unchecked),
        ("html", SIGN_IN_PAGE.into(), Unchecked),
        ("iso", [vec![0; 32 << 10], b"\x01CD001".into()].concat(), Unchecked),
    ];
    for (extension, bytes, expected) in cases {
        assert_eq!(validate(&format!("a.{extension}"), &bytes), Ok(expected), "{extension}: {}", bytes.escape_ascii());
    }
}

#[test]
fn json_and_xml_truncated_at_any_byte_are_rejected() {
    let json = r#"{"a": [{"b": "}]"}, {"c": {"d": 1.5}}], "e": {}}"#;
    let xml = r#"<?xml version="1.0"?><a><!-- </a> --><a x="&lt;">t&amp;<![CDATA[</a>]]></a></a>"#;
    for (file_name, text) in [("a.json", json), ("a.xml", xml)] {
        assert_eq!(validate(file_name, text), Ok(Validation::Verified));
        for length in 1..text.len() {
            assert!(validate(file_name, &text[..length]).is_err(), "{}", &text[..length]);
        }
    }
}

#[test]
fn damaged_files_are_rejected_with_their_cause() {
    let truncated = |format| TableError::Truncated { format };
    let mismatch = |expected| TableError::FormatMismatch { expected };
    let web_page = TableError::ErrorResponse(ErrorResponse::WebPage);
    let tar = build_tar(&[7; 600]);
    let cases: [(&str, Vec<u8>, TableError); _] = [
        ("pdf", format!("{PDF}{}", "x".repeat(5_000)).into(), truncated("PDF")),
        ("zip", build_zip([("a.pdf".into(), &PDF[..20])]), truncated("PDF")),
        ("png", b"\x89PNG\r\n\x1a\n\0\0".into(), truncated("PNG")),
        ("tar", tar[..700].into(), truncated("tar")),
        ("tar", tar[..1536].into(), truncated("tar")),
        ("tar", build_tar(b""), TableError::Empty),
        ("zip", build_zip([("a.pdf".into(), ""), ("b.pdf".into(), "")]), TableError::Empty),
        ("json", "{ }".into(), TableError::Empty),
        ("json", "null\n".into(), TableError::Empty),
        ("pdf", "The statement is not ready".into(), mismatch("PDF")),
        ("xlsx", "item,amount\na,1\n".into(), mismatch("xlsx")),
        ("csv.gz", "item,amount\na,1\n".into(), mismatch("gzip")),
        ("json", "3 rows exported".into(), mismatch("JSON")),
        ("xml", "No report today".into(), mismatch("XML")),
        ("xml", SIGN_IN_PAGE.into(), web_page.clone()),
        ("xls", SIGN_IN_PAGE.into(), web_page.clone()),
        ("html", "<html><head><title>502 Bad Gateway</title>".into(), web_page),
    ];
    for (extension, bytes, expected) in cases {
        assert_eq!(validate(&format!("a.{extension}"), &bytes), Err(expected), "{extension}: {}", bytes.escape_ascii());
    }
    assert!(matches!(validate("a.xml", "<a><b></a></b>"), Err(TableError::Corrupt(_))));
    assert!(matches!(validate("a.json", r#"[{"a": 1} {"a": 2}]"#), Err(TableError::Corrupt(_))));
}
