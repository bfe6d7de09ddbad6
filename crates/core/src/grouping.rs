//! Groups items by key.

use std::hash::Hash;

use foldhash::HashMap;

/// Groups and their items keep the order of their first occurrence.
pub fn group_by_key<T, K: Hash + Eq + Copy>(
    items: impl IntoIterator<Item = T>,
    get_key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let (mut groups, mut group_indexes) = (Vec::<Vec<T>>::new(), HashMap::default());
    for item in items {
        let index = *group_indexes.entry(get_key(&item)).or_insert(groups.len());
        match groups.get_mut(index) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}
