//! A set of token indexes.

/// One bit for each token.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TokenSet(u128);

impl TokenSet {
    /// The most tokens in a name. One bit is spare, so the index after the last token is valid.
    pub(super) const CAPACITY: usize = u128::BITS as usize - 1;

    pub(super) fn from_range(first: usize, count: usize) -> Self {
        Self(((1 << count) - 1) << first)
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn contains(self, token: usize) -> bool {
        self.0 >> token & 1 == 1
    }

    pub fn is_superset(self, other: Self) -> bool {
        self.union(other) == self
    }

    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn count(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn first(self) -> usize {
        self.0.trailing_zeros() as usize
    }

    pub fn last(self) -> usize {
        self.0.checked_ilog2().unwrap_or_default() as usize
    }

    pub fn ends_before(self, token: usize) -> bool {
        self.last() < token
    }
}

impl FromIterator<Self> for TokenSet {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::default(), Self::union)
    }
}
