use proptest::test_runner::{Config, RngSeed};

const DEFAULT_SEED: u64 = 20_240_229;

/// A fixed seed, so that a failure reproduces on every machine. `PROPTEST_RNG_SEED` sets another.
pub fn create_seeded_config(cases: u32) -> Config {
    let seed = std::env::var("PROPTEST_RNG_SEED").map_or(DEFAULT_SEED, |seed| seed.parse().expect("an integer seed"));
    Config { cases, rng_seed: RngSeed::Fixed(seed), failure_persistence: None, ..Config::default() }
}
