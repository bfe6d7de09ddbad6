//! The specification of the core. It starts no process, so mutation testing can run it thousands of times.

#[path = "../../../../tests/spec/support/seeded.rs"]
mod seeded;

mod column;
mod coverage;
mod interval;
mod keys;
mod number;
mod reading;
mod series;
mod text;
mod transcript;
