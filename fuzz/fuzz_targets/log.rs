#![no_main]

#[path = "../invariants/log.rs"]
mod invariants;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    invariants::check_invariants(data);
});
