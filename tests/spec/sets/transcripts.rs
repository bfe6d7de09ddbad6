//! Golden transcripts of the set and retrieval tools.

use super::*;
use crate::support::transcript::replay_transcript;

fn replay_in_fixture(name: &str, fixture: &Fixture) {
    replay_transcript(name, &mut fixture.start_server(), &[(fixture.root.to_str().unwrap(), "[root]")]);
}

#[test]
fn the_set_tool_matches_its_transcript() {
    let fixture = create_fixture(&["src/a.rs", "src/deep/b.rs", "src/generated/c.rs", "src/.fixture.rs"]);
    fixture.write("orders.csv", "order_id,amount\n007,1\n008,2\n009,3\n");
    fixture.write("done.txt", "007\n8\n009\n");
    replay_in_fixture("sets", &fixture);
}

#[test]
fn the_retrieval_tool_matches_its_transcript() {
    replay_in_fixture("retrieval", &Fixture::new());
}

/// Separate from the transcript, so that accepting a snapshot cannot change it.
#[test]
fn the_documented_summary_is_unchanged() {
    let arguments = json!({
        "expected": ["acme/msa.md", "acme/amendment-1.md", "acme/amendment-2.md", "acme/amendment-3.md"],
        "found": ["acme/msa.md", "acme/amendment-1.md", "globex/msa.md"],
        "scope": "documents this question spans",
        "where": "the retrieved set",
        "derivation": "metadata filter tenant=acme, top_k=3",
    });
    assert_eq!(
        Fixture::new().call(SETS, arguments)["summary"],
        "2 of 4 documents this question spans — not in the retrieved set: acme/amendment-2.md, acme/amendment-3.md — \
         metadata filter tenant=acme, top_k=3"
    );
}
