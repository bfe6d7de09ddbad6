//! Sets of keys.

mod chunks;
mod comparison;
mod contains;
mod key_list;
mod near_miss;
mod range;
