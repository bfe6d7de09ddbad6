//! Finds the document that each retrieved chunk came from, in the shapes that retrievers serialize.

use std::cmp::Reverse;

use serde_json::Value;

use super::trim_key;
use crate::text::truncate_text;

/// Path prefixes of the objects that hold a chunk's metadata, in order of preference. The last is the chunk itself.
const METADATA_PREFIXES: &[&str] = &[
    "metadata.",
    "node.metadata.",
    "payload.metadata.",
    "kwargs.metadata.",
    "__data__.metadata.",
    "document.metadata.",
    "document.meta.",
    "_source.metadata.",
    "_source.meta.",
    "node.extra_info.",
    "meta.",
    "payload.",
    "fields.",
    "_source.",
    "entity.",
    "properties.",
    "node.",
    "",
    "attributes.",
];
/// Fields that name a chunk's document, in order of preference.
const DOCUMENT_FIELDS: &[&str] = &[
    "source",
    "file_path",
    "path",
    "file_name",
    "filename",
    "file",
    "document",
    "doc",
    // Bedrock
    "location.s3Location.uri",
    "location.webLocation.url",
    "location.confluenceLocation.url",
    "location.salesforceLocation.url",
    "location.sharePointLocation.url",
    "location.googleDriveLocation.url",
    "location.oneDriveLocation.url",
    "location.kendraDocumentLocation.uri",
    "location.customDocumentLocation.id",
    "x-amz-bedrock-kb-source-uri",
    "document_id",
    "doc_id",
    "ref_doc_id",
    "source_id",
    "parent_id",
    "parent_doc_id",
    "file_id",
    "filePath",
    "fileName",
    "documentId",
    "docId",
    "sourceId",
    "parentId",
    "url",
    "uri",
    // LlamaIndex's link to the source node
    "relationships.1.node_id",
];
/// Chroma stores a chunk's text in this field, and other retrievers the document's name.
const TEXT_OR_DOCUMENT_FIELD: &str = "document";
/// A chunk's own id, which stands for a document only if no other field names one.
const CHUNK_ID_FIELDS: [&str; 6] = ["metadata.id", "id", "id_", "_id", "uuid", "_additional.id"];
/// Fields in which a response holds its chunks.
const RESPONSE_FIELDS: &[&str] = &[
    "matches",
    "points",
    "result",
    "results",
    "objects",
    "groups",
    "hits",
    "responses",
    "source_nodes",
    "nodes",
    "documents",
    "chunks",
    "data",
    "retrievalResults",
    "citations",
    "retrievedReferences",
];

#[derive(Debug, Default)]
pub struct ChunkDocuments {
    /// The document of each chunk.
    pub keys: Vec<String>,
    /// The distinct fields that named them.
    pub fields: Vec<String>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ChunkError {
    #[error("chunk {number} names no document (its fields: {fields})")]
    NoDocument { number: usize, fields: String },
    #[error("chunk {number} has no field {field:?} (its fields: {fields})")]
    NoSuchField { number: usize, field: String, fields: String },
}

/// Returns the document of every chunk in `items`, which are chunks, `[chunk, score]` pairs or whole responses.
///
/// If several fields name a document, the one that most often names an expected document is used for every chunk
/// that has it. Choosing for each chunk separately would overstate the coverage.
///
/// # Errors
/// If a chunk lacks `document_field` or, without that argument, names no document.
pub fn find_chunk_documents(
    items: &[Value],
    document_field: Option<&str>,
    is_expected: impl Fn(&str) -> bool,
) -> Result<ChunkDocuments, ChunkError> {
    let chroma_rows: Vec<_> = items.iter().map(transpose_chroma_result).collect();
    let mut chunks = Vec::new();
    for (item, rows) in items.iter().zip(&chroma_rows) {
        collect_chunks(rows.as_ref().unwrap_or(item), &mut chunks);
    }
    let candidates = match document_field {
        Some(field) => list_declared_fields(&chunks, field),
        None => rank_fields(&chunks, is_expected),
    };
    let mut documents = ChunkDocuments::default();
    for (index, chunk) in chunks.iter().enumerate() {
        if let Some(key) = as_key(chunk) {
            documents.keys.push(key.into());
            continue;
        }
        let (path, key) = select_document(chunk, &candidates).ok_or_else(|| {
            let (number, fields) = (index + 1, truncate_text(&list_field_names(chunk)));
            match document_field {
                Some(field) => ChunkError::NoSuchField { number, field: truncate_text(field), fields },
                None => ChunkError::NoDocument { number, fields },
            }
        })?;
        documents.keys.push(key.into());
        if !documents.fields.iter().any(|field| field == path) {
            documents.fields.push(path.into());
        }
    }
    Ok(documents)
}

/// A field that may name a chunk's document.
struct CandidateField {
    path: String,
    /// The number of chunks in which it names an expected document.
    match_count: usize,
    kind: FieldKind,
}

#[derive(Clone, Copy, PartialEq)]
enum FieldKind {
    Document,
    TextOrDocument,
    ChunkId,
}

/// `field` at the top of a chunk, then inside each metadata object.
fn list_declared_fields(chunks: &[&Value], field: &str) -> Vec<CandidateField> {
    let mut paths: Vec<_> = list_used_prefixes(chunks).map(|prefix| format!("{prefix}{field}")).collect();
    paths.sort_by_key(String::len);
    paths.into_iter().map(|path| CandidateField { path, match_count: 0, kind: FieldKind::Document }).collect()
}

fn rank_fields(chunks: &[&Value], is_expected: impl Fn(&str) -> bool) -> Vec<CandidateField> {
    let build_candidate = |path: &str, kind| {
        let match_count = chunks.iter().filter(|chunk| get_key(chunk, path).is_some_and(&is_expected)).count();
        CandidateField { path: path.into(), match_count, kind }
    };
    let mut candidates: Vec<_> = list_used_prefixes(chunks)
        .flat_map(|prefix| DOCUMENT_FIELDS.iter().map(move |field| format!("{prefix}{field}")))
        .filter(|path| path != TEXT_OR_DOCUMENT_FIELD && chunks.iter().any(|chunk| get_key(chunk, path).is_some()))
        .map(|path| build_candidate(&path, FieldKind::Document))
        .collect();
    candidates.sort_by_key(|candidate| Reverse(candidate.match_count));
    // `document` can outrank the other top-level fields, but never a metadata field.
    let top_level_start = candidates.iter().rposition(|field| field.path.contains('.')).map_or(0, |last| last + 1);
    candidates.push(build_candidate(TEXT_OR_DOCUMENT_FIELD, FieldKind::TextOrDocument));
    candidates[top_level_start..].sort_by_key(|candidate| Reverse(candidate.match_count));
    candidates.extend(CHUNK_ID_FIELDS.map(|path| build_candidate(path, FieldKind::ChunkId)));
    candidates
}

fn list_used_prefixes(chunks: &[&Value]) -> impl Iterator<Item = &'static str> {
    METADATA_PREFIXES.iter().copied().filter(|prefix| match prefix.strip_suffix('.') {
        Some(path) => chunks.iter().any(|chunk| get_field(chunk, path).is_some()),
        None => true,
    })
}

/// Returns the path and the value of the first usable candidate that `chunk` has.
fn select_document<'a>(chunk: &'a Value, candidates: &'a [CandidateField]) -> Option<(&'a str, &'a str)> {
    // An id that matches no document is the chunk's own, unless the chunk has no metadata at all.
    let has_metadata = chunk.as_object().is_some_and(|fields| fields.values().any(Value::is_object));
    let (field, key) = candidates
        .iter()
        .filter(|field| field.kind == FieldKind::Document || field.match_count > 0 || !has_metadata)
        .find_map(|field| Some((field, get_key(chunk, &field.path)?)))?;
    // If chunks and documents are both numbered from 1, a chunk's number matches a document by coincidence.
    let may_be_coincidence = field.kind == FieldKind::ChunkId && key.parse::<u64>().is_ok() && has_foreign_id(chunk);
    (!may_be_coincidence).then_some((&field.path, key))
}

/// Extracts chunks from `[chunk, score]` pairs, lists for several queries, and whole responses.
fn collect_chunks<'a>(item: &'a Value, chunks: &mut Vec<&'a Value>) {
    match item.as_array().map(Vec::as_slice) {
        // Also a page of a Qdrant scroll. Two integers could be two ids, but a score must never count as one.
        Some([chunk, Value::Number(_) | Value::Null]) => collect_chunks(chunk, chunks),
        Some(elements) => elements.iter().for_each(|element| collect_chunks(element, chunks)),
        None => match unwrap_response(item) {
            Some(contents) => contents.into_iter().for_each(|content| collect_chunks(content, chunks)),
            None => chunks.push(item),
        },
    }
}

/// Returns the values that hold the chunks of a response, or `None` if `item` is itself a chunk.
fn unwrap_response(item: &Value) -> Option<Vec<&Value>> {
    // A LlamaIndex response has `metadata`, as a chunk does.
    if let Some(nodes) = item.get("source_nodes").filter(|nodes| nodes.is_array()) {
        return Some(vec![nodes]);
    }
    let mut chunk_fields = DOCUMENT_FIELDS.iter().chain(&["metadata", "payload", "_source"]);
    if chunk_fields.any(|name| item.get(name).is_some_and(|value| value.is_string() || value.is_object())) {
        return None;
    }
    // Weaviate's GraphQL API has one list for each collection.
    if let Some(collections) = item.get("Get").and_then(Value::as_object) {
        return Some(collections.values().collect());
    }
    let mut contents = RESPONSE_FIELDS.iter().filter_map(|name| item.get(name));
    if let Some(content) = contents.find(|content| content.is_array() || content.is_object()) {
        return Some(vec![content]);
    }
    // A Haystack pipeline has one output for each component.
    let documents: Vec<_> = item.as_object()?.values().filter_map(|output| output.get("documents")).collect();
    (!documents.is_empty() && documents.iter().all(|list| list.is_array())).then_some(documents)
}

/// Whether the chunk has a field such as `article_id` or `postId`.
fn has_foreign_id(chunk: &Value) -> bool {
    let metadata = METADATA_PREFIXES.iter().filter_map(|prefix| get_field(chunk, prefix.strip_suffix('.')?));
    let mut names = metadata.chain([chunk]).filter_map(Value::as_object).flat_map(|fields| fields.keys());
    names.any(|name| {
        let mut entities = ["_id", "Id", "ID"].into_iter().filter_map(|suffix| name.strip_suffix(suffix));
        entities.any(|entity| !matches!(entity, "" | "chunk"))
    })
}

/// Chroma returns the parallel arrays `ids` and `metadatas`, nested in one more array for each query.
fn transpose_chroma_result(item: &Value) -> Option<Value> {
    fn zip_rows(ids: &Value, metadatas: &Value) -> Value {
        match ids {
            Value::Array(ids) => ids.iter().enumerate().map(|(index, id)| zip_rows(id, &metadatas[index])).collect(),
            id => serde_json::json!({"id": id, "metadata": metadatas}),
        }
    }
    let ids = item.get("ids").filter(|ids| ids.is_array())?;
    Some(zip_rows(ids, &item["metadatas"]))
}

/// Returns the value at a dotted path. A field's own name may contain dots.
fn get_field<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    value.get(path).or_else(|| {
        let (first, rest) = path.split_once('.')?;
        get_field(value.get(first)?, rest)
    })
}

fn as_key(value: &Value) -> Option<&str> {
    match value {
        Value::String(text) => Some(text),
        Value::Number(number) => Some(number.as_str()).filter(|digits| !digits.contains(['.', 'e', 'E'])),
        _ => None,
    }
}

fn get_key<'a>(chunk: &'a Value, path: &str) -> Option<&'a str> {
    let value = match get_field(chunk, path)? {
        // Elasticsearch returns each of `fields` as an array.
        Value::Array(values) if let [value] = values.as_slice() => value,
        value => value,
    };
    // Pinecone stores every number as a float, so document 7 is returned as 7.0.
    as_key(value).or_else(|| value.as_number()?.as_str().strip_suffix(".0")).filter(|key| trim_key(key).is_some())
}

/// Lists the names of a chunk's fields, two levels deep.
fn list_field_names(chunk: &Value) -> String {
    let Some(fields) = chunk.as_object() else { return chunk.to_string() };
    let names = fields.iter().flat_map(|(name, value)| match value.as_object() {
        Some(nested) => nested.keys().map(|nested_name| format!("{name}.{nested_name}")).collect(),
        None => vec![name.clone()],
    });
    names.collect::<Vec<_>>().join(", ")
}
