//! Sets of keys: their sources, their equality, and the comparison of an expected set with a found one.

pub mod chunks;
mod comparison;
mod contains;
pub mod globs;
pub mod key_list;
mod key_set;
mod near_miss;
mod normalizer;
mod range;

pub use comparison::{ExpectedSet, SetComparison};
pub use contains::{KeyTooLong, MAX_CONTAINED_KEY_BYTES};
pub use key_set::KeySet;
pub use near_miss::{Difference, NearMiss};
pub use normalizer::{KeyNormalizer, to_nfc, trim_key};
pub use range::{KeyRange, KeyRangeError};
