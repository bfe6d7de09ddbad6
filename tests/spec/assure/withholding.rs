//! Comments and SQL literals of a PostgreSQL profile never reach the API.

#[path = "../../../fuzz/invariants/withholding.rs"]
mod invariants;

use std::cell::RefCell;

use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::support::create_seeded_config;

const COMMENT_MARKER: &str = "# <withheld comment>";
/// Occurs in every generated comment and literal, and nowhere else.
const PRIVATE_TEXT: &str = "PRIVATE";

/// Expands `#…` and `<N>` in an expected text to the markers.
fn expand_markers(text: &str) -> String {
    (1..=3).fold(text.replace("#…", COMMENT_MARKER), |text, number| {
        text.replace(&format!("<{number}>"), &format!("<withheld literal {number}>"))
    })
}

#[test]
fn comments_are_withheld_and_values_are_unchanged() {
    let mut session = Session::new();
    for (name, text, expected) in [
        ("postgresql.conf", "# a\r\nport = 5432\t#b 'c\r\n\r\n#", "#…\r\nport = 5432\t#…\r\n\r\n#…"),
        ("postgresql.conf", "\u{feff}#password=a\n", "\u{feff}#…\n"),
        ("postgresql.conf", r"a = 'b#c''#\'#' # d", r"a = 'b#c''#\'#' #…"),
        ("postgresql.conf", "a = \"b # c\"", "a = \"b #…"),
        ("postgresql.conf", "# C:\\\nport 5432", "#…\nport 5432"),
        ("pg_hba.conf", "host \"a#b\" o'brien all md5#it's", "host \"a#b\" o'brien all md5#…"),
        ("pg_hba.conf", "host all \\\n all all md5 # a \\\n# b", "host all \\\n all all md5 #…\n#…"),
        ("pg_ident.conf", r#"map "a\" b # c ""#, r#"map "a\" b #…"#),
        ("conf.d/extra", "a = '\"#' # b\nc '#' # d", "a = '\"#' #…\nc '#' #…"),
        ("hba.d/extra.conf", "local \"#\" o'brien peer # it's", "local \"#\" o'brien peer #…"),
        ("pg_hba.conf", "# [collect_pg: line withheld, comment] a", "#…"),
        ("pg_hba.conf", "# [collect_pg: line withheld, comment]", "# [collect_pg: line withheld, comment]"),
        ("pg_hba.conf", "!collect_pg-withheld line 1 reason quote", "!collect_pg-withheld line 1 reason quote"),
        ("TIMING.json", r##"{"note": "# a 'b'"}"##, r##"{"note": "# a 'b'"}"##),
    ] {
        let name = format!("raw/{name}");
        assert_eq!(session.upload_files(POSTGRESQL_PROFILE, json!({&name: text}))[&name], expand_markers(expected));
    }
}

#[test]
fn sql_literals_are_withheld_and_setting_names_are_unchanged() {
    let mut session = Session::new();
    for (expression, expected) in [
        ("(a = 'x'::text) OR b IN ('y', 'x', '')", "(a = '<1>'::text) OR b IN ('<2>', '<1>', '<3>')"),
        ("'it''s' = $$it's$$ AND E'it''s' <> $é$ $$ $é$", "'<1>' = '<1>' AND '<1>' <> '<2>'"),
        (r"a = E'x\' y' OR a = U&'\0041' OR a = 'z\'", "a = '<1>' OR a = '<2>' OR a = '<3>'"),
        ("\"it's\" = 4821 AND a$b$ = $1 AND date'2024-01-01' < b", "\"it's\" = 4821 AND a$b$ = $1 AND date'<1>' < b"),
        ("current_setting('app.id'::text, true) = 'x'", "current_setting('app.id'::text, true) = '<1>'"),
        ("pg_catalog.CURRENT_SETTING ( 'app.id' )", "pg_catalog.CURRENT_SETTING ( 'app.id' )"),
        ("current_setting(E'a') = current_setting($$b$$)", "current_setting('<1>') = current_setting('<2>')"),
        (
            "app.current_setting('a') = my_current_setting('b')",
            "app.current_setting('<1>') = my_current_setting('<2>')",
        ),
        ("a = 'unclosed", "'<1>'"),
        ("a = $x$unclosed$y$", "'<1>'"),
        ("\"a = 'x'", "'<1>'"),
        ("a = 1 -- comment", "'<1>'"),
        ("a = 1 /* comment */", "'<1>'"),
        (r"a = 'x\' y \'z'", "'<1>'"),
        ("a = E'x'\n'\\' y '", "'<1>'"),
    ] {
        let snapshot = json!({"policies": [{"polqual": expression}]}).to_string();
        let files = session.upload_files(POSTGRESQL_PROFILE, json!({"raw/catalog_snapshot.json": snapshot}));
        let sent: Value = serde_json::from_str(&files["raw/catalog_snapshot.json"]).unwrap();
        assert_eq!(sent["policies"][0]["polqual"], expand_markers(expected), "{expression}");
    }
}

#[test]
fn equal_literals_share_a_number_across_files_and_other_json_is_unchanged() {
    let snapshot = r#"[{"polqual" : "a = 'x'", "name": "'é\u00e9'", "size": 1.50,
        "pol\u0071ual": "b = \u0027y\u0027", "polwithcheck": null}, "'z'"]"#;
    let expected_snapshot = r#"[{"polqual" : "a = '<1>'", "name": "'é\u00e9'", "size": 1.50,
        "pol\u0071ual": "b = '<2>'", "polwithcheck": null}, "'z'"]"#;
    let declaration = r#"{"declared_predicate": ["b = 'y'", {"table": "'x'"}, "'y'"], "buckets": ["x"],
        "supabase": {"buckets": ["x"], "tenant": {"caller": "auth.jwt() ->> 'z'", "column": "x"}}}"#;
    let expected_declaration = r#"{"declared_predicate": ["b = '<2>'", {"table": "'<1>'"}, "'<2>'"], "buckets": ["x"],
        "supabase": {"buckets": ["<1>"], "tenant": {"caller": "auth.jwt() ->> '<3>'", "column": "x"}}}"#;
    let files = json!({"raw/declaration.json": declaration, "raw/catalog_snapshot.json": snapshot});
    let sent = Session::new().upload_files(POSTGRESQL_PROFILE, files);
    assert_eq!(sent["raw/catalog_snapshot.json"], expand_markers(expected_snapshot));
    assert_eq!(sent["raw/declaration.json"], expand_markers(expected_declaration));
}

#[test]
fn file_that_cannot_be_withheld_safely_is_rejected() {
    let mut session = Session::new();
    for (name, text, expected_reason) in [
        ("raw/postgresql.conf", "\na = 'b # PRIVATE", "line 2 has an unclosed"),
        ("raw/postgresql.conf", "a = 'b # it's PRIVATE", "line 1 has an unclosed"),
        ("raw/pg_hba.conf", "host \"a # PRIVATE", "line 1 has an unclosed"),
        ("raw/pg_hba.conf", "# PRIVATE \\\nhost all all all trust", "line 2 follows a comment"),
        ("raw/pg_hba.conf", "# PRIVATE\rhost all all all trust\r", "line 1 has a comment with a line separator"),
        ("raw/postgresql.conf", "# PRIVATE\u{2028}ssl = off", "line 1 has a comment with a line separator"),
        ("raw/declaration.json", "{\n\"declared_predicate\": \"a = 'PRIVATE'\",}", "line 2 is not valid JSON"),
        ("raw/snapshot.txt", "{\"polqual\": \"'PRIVATE'\"", "line 1 is not valid JSON"),
        ("raw/policies.sql", "CREATE POLICY a ON b USING (c = 'PRIVATE')", "neither"),
    ] {
        let failure = session.assert_file_rejected(POSTGRESQL_PROFILE, name, text);
        assert_eq!(failure["outcome"], "bad_input");
        assert_contains(&failure["reason"], expected_reason);
        assert!(!failure.to_string().contains(PRIVATE_TEXT));
    }
    let failure = session.assert_file_rejected(POSTGRESQL_PROFILE, "raw/pg_hba.conf", &"#".repeat((16 << 20) + 1));
    assert_eq!(failure["outcome"], "oversize_input");
}

#[test]
fn idempotency_key_comes_from_the_withheld_bytes() {
    let mut session = Session::new();
    for text in ["ssl = on # first", "ssl = on # second", "ssl = on # <withheld comment>"] {
        session.upload_files(POSTGRESQL_PROFILE, json!({"raw/postgresql.conf": text}));
    }
    assert_eq!(session.api.lock_state().get_charge_count(), 1);
}

#[test]
fn misspelled_postgresql_profile_is_withheld_too() {
    let mut session = Session::new();
    let arguments = json!({"profile": " Postgres-baseline", "files": {"raw/pg_hba.conf": "# a"}});
    assert_eq!(session.call_error("assure_check", arguments)["outcome"], "unknown_profile");
    let (_, files) = contract::parse_check(&session.api.lock_state().requests[0]).unwrap();
    assert_eq!(files["raw/pg_hba.conf"], COMMENT_MARKER.as_bytes());
}

/// Free text that is dense in quotes, comment characters and escapes.
fn generate_private_text() -> impl Strategy<Value = String> {
    let secret = select(&["", "password=hunter2 ", "postgres://app:hunter2@db.invalid "][..]);
    ("[ a#'\"\\\\$=é/*-]{0,8}", secret, "[ a#'\"\\\\$=é/*-]{0,8}")
        .prop_map(|(prefix, secret, suffix)| format!("{prefix}{PRIVATE_TEXT} {secret}{suffix}."))
}

/// A configuration file, and the text that must be sent for it. `code` is a regex for a line without its comment.
fn generate_config(code: &'static str) -> impl Strategy<Value = (String, String)> {
    let line = (code, prop::option::of(generate_private_text()), "\r?\n");
    prop::collection::vec(line, 0..8).prop_map(|lines| {
        let (mut text, mut expected) = (String::new(), String::new());
        for (code, comment, line_ending) in lines {
            let marker = if comment.is_some() { COMMENT_MARKER } else { "" };
            text += &format!("{code}{}{line_ending}", comment.map(|comment| format!("#{comment}")).unwrap_or_default());
            expected += &format!("{code}{marker}{line_ending}");
        }
        (text, expected)
    })
}

fn generate_expression() -> impl Strategy<Value = String> {
    let literal = (generate_private_text(), 0..4).prop_map(|(text, form)| match form {
        0 => format!("'{}'", text.replace('\'', "''")),
        1 => format!("E'{}'", text.replace('\\', "\\\\").replace('\'', "\\'")),
        2 => format!("$tag${text}\n$tag$"),
        _ => format!("current_setting('app.id') /* {text} */"),
    });
    let comparison = ("(id|\"it's\"|a\\$b) ?= ?", literal).prop_map(|(column, literal)| column + &literal);
    prop::collection::vec(comparison, 1..4).prop_map(|comparisons| comparisons.join(" OR "))
}

#[test]
fn no_comment_or_literal_reaches_the_api_and_line_numbers_are_unchanged() {
    const SETTING: &str = r#"([a-c.]{1,4}( ?= ?| )([0-9]+|'([ a#"]|''|\\['\\]){0,6}'))?[ \t]{0,2}"#;
    const RULE: &str = r#"(host( ([a-c][a-c']{0,3}|"[ a#'\\]{0,5}")){1,4})?[ \t]{0,2}"#;
    let session = RefCell::new(Session::new());
    let settings = (select(&["raw/postgresql.conf", "raw/conf.d/a.conf"][..]), generate_config(SETTING));
    let rules = (select(&["raw/pg_hba.conf", "raw/pg_ident.conf", "raw/rules"][..]), generate_config(RULE));
    let expressions = [generate_expression(), generate_expression(), generate_expression()];
    proptest!(create_seeded_config(100), |(settings in settings, rules in rules, expressions in expressions)| {
        let [using, with_check, predicate] = expressions;
        let mut files = BTreeMap::from([
            ("raw/catalog_snapshot.json", format!("{:#}", json!({"policies": [{"polqual": using, "polwithcheck": with_check}]}))),
            ("raw/declaration.json", format!("{:#}", json!({"declared_predicate": predicate}))),
        ]);
        files.extend([&settings, &rules].map(|(name, (text, _))| (*name, text.clone())));
        let sent = session.borrow_mut().upload_files(POSTGRESQL_PROFILE, json!(files));
        for (name, text) in files {
            prop_assert!(!sent[name].contains(PRIVATE_TEXT) && !sent[name].contains("hunter2"), "{}", sent[name]);
            prop_assert_eq!(sent[name].lines().count(), text.lines().count());
        }
        for (name, (_, expected)) in [settings, rules] {
            prop_assert_eq!(&sent[name], &expected);
        }
    });
}

#[test]
fn withholding_invariants_hold_for_random_text() {
    let text = r#"([ a=#'"$\\\r\n{}\[\]:,é]|E'|U&|--|\$\$|"polqual"|current_setting\(|password){0,16}"#;
    proptest!(create_seeded_config(1000), |(text in text)| invariants::check_invariants(text.as_bytes()));
}
