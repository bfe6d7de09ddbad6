//! The document of a chunk. The shapes are those that the SDKs serialize, without most irrelevant fields: LangChain
//! (core 1.9), LlamaIndex (0.14), Qdrant (client 1.21), Chroma (1.5), OpenAI (3.80), Bedrock (botocore 1.45), Weaviate
//! (client 4.25), Haystack (3.7) and Elasticsearch (9.6).

use assurance_core::keys::chunks::find_chunk_documents;
use serde_json::{Value, json};

/// Returns the documents and the fields that named them, when `msa.md` and `amendment.md` are expected.
fn find_documents(chunks: Value, field: Option<&str>) -> Result<(String, String), String> {
    let is_expected = |key: &str| ["msa.md", "amendment.md"].contains(&key);
    let documents =
        find_chunk_documents(chunks.as_array().unwrap(), field, is_expected).map_err(|error| error.to_string())?;
    Ok((documents.keys.join(" "), documents.fields.join(" ")))
}

#[track_caller]
fn assert_documents(chunks: Value, keys: &str, fields: &str) {
    assert_eq!(find_documents(chunks, None), Ok((keys.into(), fields.into())));
}

#[test]
fn langchain_documents_alone_scored_and_dumped() {
    let document =
        json!({"id": "9f1c", "metadata": {"source": "msa.md", "page": 1}, "page_content": "…", "type": "Document"});
    assert_documents(
        json!([document, [document, 0.8], [document, 1], [document, null]]),
        "msa.md msa.md msa.md msa.md",
        "metadata.source",
    );
    let dumped = json!({"lc": 1, "type": "constructor", "id": ["langchain", "schema", "document", "Document"], "kwargs": document});
    assert_documents(json!([dumped]), "msa.md", "kwargs.metadata.source");
}

#[test]
fn llamaindex_nodes_by_name_or_by_their_source_node() {
    let node = |metadata: Value, source: &str| json!({"id_": "9041", "metadata": metadata, "relationships": {"1": {"node_id": source, "node_type": "4"}}, "text": "…"});
    let file_node = node(json!({"file_path": "/data/msa.md", "file_name": "msa.md"}), "7f46");
    let scored = json!({"node": file_node, "score": 0.8, "class_name": "NodeWithScore"});
    assert_documents(json!([scored]), "msa.md", "node.metadata.file_name");
    assert_documents(
        json!([{"response": "…", "source_nodes": [scored], "metadata": {}}]),
        "msa.md",
        "node.metadata.file_name",
    );
    assert_documents(json!([{"__data__": file_node, "__type__": "1"}]), "msa.md", "__data__.metadata.file_name");
    assert_documents(
        json!([{"node": node(json!({}), "msa.md"), "score": null}]),
        "msa.md",
        "node.relationships.1.node_id",
    );
}

#[test]
fn qdrant_points_responses_groups_and_scrolls() {
    let point = json!({"id": 7, "version": 0, "score": 1.0, "payload": {"source": "msa.md"}, "vector": null});
    let groups = json!({"groups": [{"hits": [point], "id": "g", "lookup": null}]});
    let shapes =
        json!([point, {"points": [point], "error": null}, {"result": {"points": [point]}}, groups, [[point], null]]);
    assert_documents(shapes, &["msa.md"; 5].join(" "), "payload.source");
    assert_documents(
        json!([{"id": 7, "payload": {"page_content": "…", "metadata": {"source": "msa.md"}}}]),
        "msa.md",
        "payload.metadata.source",
    );
}

#[test]
fn chroma_columns_and_rows() {
    let metadatas = json!([{"source": "msa.md"}, null]);
    let get_result = json!({"ids": ["c1", "c2"], "documents": ["amendment.md", "…"], "metadatas": metadatas});
    let query_result =
        json!({"ids": [["c1", "c2"]], "documents": [["…", "…"]], "metadatas": [metadatas], "distances": [[0.0, 2.0]]});
    assert_documents(json!([get_result, query_result]), "msa.md c2 msa.md c2", "metadata.source id");
    assert_documents(
        json!([{"id": "c1", "document": "amendment.md", "metadata": {"source": "msa.md"}}]),
        "msa.md",
        "metadata.source",
    );
}

#[test]
fn pinecone_matches_whose_numbers_are_floats() {
    assert_documents(
        json!([{"matches": [{"id": "v1", "metadata": {"doc_id": 7.0}}], "namespace": ""}]),
        "7",
        "metadata.doc_id",
    );
}

#[test]
fn a_chunk_without_metadata_is_its_own_document() {
    assert_documents(json!(["a", 7, ["b", 1], [8, 1], [[1, 2, 3], ["c", "d"]]]), "a 7 b 8 1 2 3 c d", "");
    assert_documents(json!([{"id": "x"}, {"document": "y", "id": "z"}]), "x y", "id document");
    assert_documents(json!([{"source": "web", "document": "msa.md"}]), "msa.md", "document");
    assert_documents(json!([{"document": "…", "source": "other.md"}]), "other.md", "source");
    assert_documents(
        json!([{"document": "msa.md", "metadata": {"source": "other.md"}}]),
        "other.md",
        "metadata.source",
    );
    assert_documents(json!([{"id": "msa.md", "metadata": {"page": 1}}]), "msa.md", "id");
    assert_documents(json!([{"source": "msa.md", "chunks": ["a", "b"]}]), "msa.md", "source");
    assert_documents(json!([{"metadata": {"source": "msa.md"}, "hits": ["a"]}]), "msa.md", "metadata.source");
}

#[test]
fn a_document_field_takes_precedence_over_a_matching_id() {
    assert_documents(
        json!([{"id": "amendment.md", "metadata": {"source": "other.md"}}]),
        "other.md",
        "metadata.source",
    );
    let chunk = |source: &str, name: &str| json!({"metadata": {"source": source, "file_name": name}});
    assert_documents(
        json!([chunk("msa.md", "x"), chunk("other.md", "amendment.md")]),
        "msa.md other.md",
        "metadata.source",
    );
}

#[test]
fn a_named_field_is_used_and_no_other() {
    let chunks = json!([{"metadata": {"source": "msa.md", "contract": {"ref": "c1"}, "a.b": "c2"}}]);
    assert_eq!(find_documents(chunks.clone(), Some("metadata.contract.ref")).unwrap().0, "c1");
    assert_eq!(find_documents(chunks.clone(), Some("a.b")).unwrap(), ("c2".into(), "metadata.a.b".into()));
    assert!(find_documents(chunks, Some("tenant")).unwrap_err().starts_with(r#"chunk 1 has no field "tenant""#));
}

#[test]
fn a_chunk_without_a_document_is_rejected_with_its_fields() {
    let error = find_documents(json!(["a", {"id": "9f1c", "metadata": {"source": " ", "page": 1}}]), None).unwrap_err();
    assert_eq!(error, "chunk 2 names no document (its fields: id, metadata.source, metadata.page)");
    assert_eq!(find_documents(json!([null]), None).unwrap_err(), "chunk 1 names no document (its fields: null)");
}

#[test]
fn a_numeric_chunk_id_is_not_a_document_if_the_chunk_has_another_id() {
    let find_key = |chunk: Value, field| {
        find_chunk_documents(&[chunk], field, |key| ["2", "b"].contains(&key)).map(|found| found.keys.concat())
    };
    for chunk in [json!({"id": 2, "payload": {"article_id": 1}}), json!({"id": "2", "postId": 1})] {
        assert!(find_key(chunk.clone(), None).unwrap_err().to_string().contains("names no document"), "{chunk}");
        assert_eq!(find_key(chunk, Some("id")).unwrap(), "2");
    }
    for (chunk, key) in [
        (json!({"id": 2, "payload": {"page": 1, "_id": 5}}), "2"),
        (json!({"id": 2, "chunk_id": 1}), "2"),
        (json!({"document": 2, "user_id": 1}), "2"),
        (json!({"id": "b", "payload": {"tenant_id": 1}}), "b"),
        (json!({"id": 2, "metadata": {"documentId": 1}}), "1"),
    ] {
        assert_eq!(find_key(chunk, None).unwrap(), key);
    }
}

#[test]
fn openai_vector_store_pages_and_file_search_calls() {
    let result = json!({"file_id": "file-1", "filename": "msa.md", "score": 0.9, "attributes": {"source": "crm"}, "content": [{"type": "text", "text": "…"}]});
    let page = json!({"object": "vector_store.search_results.page", "search_query": ["term"], "data": [result], "has_more": false, "next_page": null});
    let call = json!({"id": "fs_1", "type": "file_search_call", "status": "completed", "queries": ["term"], "results": [result]});
    assert_documents(json!([page, call]), "msa.md msa.md", "filename");
    assert_documents(json!([{"object": "vector_store.search_results.page", "data": []}]), "", "");
}

#[test]
fn bedrock_results_and_citations_of_every_location_type() {
    for (location, field) in [
        ("s3Location", "uri"),
        ("webLocation", "url"),
        ("confluenceLocation", "url"),
        ("salesforceLocation", "url"),
        ("sharePointLocation", "url"),
        ("googleDriveLocation", "url"),
        ("oneDriveLocation", "url"),
        ("kendraDocumentLocation", "uri"),
        ("customDocumentLocation", "id"),
    ] {
        let chunk = json!({"content": {"text": "…"}, "location": {location: {field: "msa.md"}}, "metadata": {"x-amz-bedrock-kb-chunk-id": "c1"}});
        let retrieved = json!({"ResponseMetadata": {"HTTPStatusCode": 200}, "retrievalResults": [chunk]});
        let generated = json!({"output": {"text": "…"}, "citations": [{"generatedResponsePart": {}, "retrievedReferences": [chunk]}]});
        assert_documents(json!([retrieved, generated]), "msa.md msa.md", &format!("location.{location}.{field}"));
    }
}

#[test]
fn weaviate_query_group_and_graphql_responses() {
    let object = json!({"uuid": "9f1c", "metadata": {"distance": 0.1}, "properties": {"source": "msa.md"}, "references": null, "vector": {}, "collection": "Chunk"});
    let grouped = json!({"objects": [object], "groups": {"a": {"name": "a", "objects": [object]}}});
    assert_documents(json!([{"objects": [object]}, grouped]), "msa.md msa.md", "properties.source");
    let graphql = json!({"data": {"Get": {"Chunk": [{"source": "msa.md", "_additional": {"id": "9f1c"}}]}}});
    assert_documents(json!([graphql]), "msa.md", "source");
}

#[test]
fn haystack_documents_answers_and_pipeline_outputs() {
    let nested = json!({"id": "9f1c", "content": "…", "blob": null, "meta": {"file_path": "msa.md", "source_id": "77aa"}, "score": 1.2});
    let answer = json!({"data": "…", "query": "term", "documents": [nested], "meta": {}});
    let pipeline = json!({"retriever": {"documents": [nested]}, "llm": {"replies": ["…"]}});
    assert_documents(json!([{"documents": [nested]}, answer, pipeline]), "msa.md msa.md msa.md", "meta.file_path");
    assert_documents(json!([{"id": "9f1c", "content": "…", "file_path": "msa.md"}]), "msa.md", "file_path");
}

#[test]
fn elasticsearch_search_and_multi_search_responses() {
    let wrap_hit = |hit: Value| json!({"took": 3, "_shards": {"total": 1}, "hits": {"total": {"value": 1}, "max_score": 1.0, "hits": [hit]}});
    let response = wrap_hit(json!({"_index": "docs", "_id": "1", "_source": {"metadata": {"source": "msa.md"}}}));
    assert_documents(json!([response, {"responses": [response]}]), "msa.md msa.md", "_source.metadata.source");
    assert_documents(json!([wrap_hit(json!({"_id": "1", "fields": {"path": ["msa.md"]}}))]), "msa.md", "fields.path");
    assert_documents(json!([wrap_hit(json!({"_id": "msa.md", "_source": {"text": "…"}}))]), "msa.md", "_id");
}
