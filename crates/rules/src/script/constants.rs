//! A choice of constants, as a key that costs the same however large their values are.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use crate::Datum;

/// Names and their values. Cloning is cheap, and so is comparing a clone with its original.
#[derive(Clone, Debug)]
pub struct Constants {
    digest: u64,
    values: Arc<[(String, Datum)]>,
}

impl Constants {
    pub fn new(values: Vec<(String, Datum)>) -> Self {
        let digest = foldhash::quality::FixedState::default().hash_one(&values);
        Self { digest, values: values.into() }
    }

    /// Equal choices have equal digests.
    pub fn digest(&self) -> u64 {
        self.digest
    }
}

impl Deref for Constants {
    type Target = [(String, Datum)];

    fn deref(&self) -> &Self::Target {
        &self.values
    }
}

impl PartialEq for Constants {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.values, &other.values)
            || self.digest == other.digest && self.values == other.values
    }
}

impl Eq for Constants {}

impl Hash for Constants {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.digest);
    }
}
