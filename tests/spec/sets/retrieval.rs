//! The retrieval tool. The tests of `assurance-core` cover the shapes of chunks.

use super::*;

#[test]
fn many_chunks_of_one_document_reach_one_document() {
    let chunks = ["msa.md", "msa.md", "other.md"].map(|source| json!({"id": "9f1c", "metadata": {"source": source}}));
    let result =
        Fixture::new().call(RETRIEVAL, json!({"expected_documents": ["msa.md", "b.md"], "retrieved_chunks": chunks}));
    assert_coverage(&result, 1, 2, &["b.md"]);
    assert_eq!((&result["out_of_scope"], &result["document_field"]), (&json!(["other.md"]), &json!("metadata.source")));
}

#[test]
fn a_whole_response_may_be_passed_as_it_is_or_as_text() {
    let response = json!({"ids": [["c1"]], "metadatas": [[{"source": "a.md"}]]});
    for chunks in [json!(response.to_string()), response] {
        assert_coverage(
            &Fixture::new().call(RETRIEVAL, json!({"expected_documents": ["a.md"], "retrieved_chunks": chunks})),
            1,
            1,
            &[],
        );
    }
}

#[test]
fn absolute_sources_match_the_files_of_a_glob() {
    let fixture = create_fixture(&["acme/a.md", "acme/b.md"]);
    let chunk = json!({"node": {"metadata": {"file_name": "a.md", "file_path": fixture.directory.join("acme/a.md")}}});
    assert_coverage(
        &fixture.call(RETRIEVAL, json!({"expected_glob": "acme/*", "retrieved_chunks": [chunk]})),
        1,
        2,
        &["acme/b.md"],
    );
}

#[test]
fn no_chunks_cover_nothing_and_no_documents_are_never_covered() {
    let fixture = Fixture::new();
    assert_coverage(
        &fixture.call(RETRIEVAL, json!({"expected_documents": ["a"], "retrieved_chunks": []})),
        0,
        1,
        &["a"],
    );
    assert_undetermined(
        &fixture.call(RETRIEVAL, json!({"expected_documents": [], "retrieved_chunks": ["a"]})),
        "empty",
    );
}

#[test]
fn document_names_can_be_given_as_strings_in_either_parameter() {
    let fixture = Fixture::new();
    let arguments =
        json!({"expected_documents": ["a", "b", "c"], "retrieved_chunks": ["a"], "retrieved_documents": ["c"]});
    assert_coverage(&fixture.call(RETRIEVAL, arguments), 2, 3, &["b"]);
    let error = fixture.call_expecting_error(RETRIEVAL, json!({"expected_documents": ["a"]}));
    assert_contains(error, "`retrieved_chunks` or `retrieved_documents` is required");
}
