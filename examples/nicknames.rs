//! A filter in front of a slow store: most free nicknames are granted without asking it.
//!
//! Run it with `cargo run --example nicknames`.

use std::collections::HashSet;

use ewah::filter::{CuckooFilter, Filter, FilterError};

struct Registry {
    /// Stands in for a database.
    store: HashSet<String>,
    lookups: u64,
    taken: CuckooFilter,
}

impl Registry {
    fn is_taken(&mut self, nickname: &str) -> bool {
        // "No" is certain. "Yes" is wrong once in a thousand times, so the store has the last word.
        self.taken.contains(nickname) && {
            self.lookups += 1;
            self.store.contains(nickname)
        }
    }

    fn register(&mut self, nickname: &str) -> Result<bool, FilterError> {
        if self.is_taken(nickname) {
            return Ok(false);
        }
        self.taken.insert(nickname)?;
        Ok(self.store.insert(nickname.to_owned()))
    }

    fn release(&mut self, nickname: &str) {
        // Removing a key that was never added could lose another, so the store is asked first.
        if self.store.remove(nickname) {
            self.taken.remove(nickname);
        }
    }
}

fn main() -> Result<(), FilterError> {
    let taken = CuckooFilter::new(200_000, 0.001)?;
    let mut registry = Registry { store: HashSet::new(), lookups: 0, taken };

    for nickname in ["张三", "李四", "张三"] {
        let answer = if registry.register(nickname)? { "granted" } else { "taken" };
        println!("{nickname}: {answer}");
    }
    registry.release("李四");
    println!("李四 is taken after its release: {}", registry.is_taken("李四"));

    for number in 0..100_000 {
        registry.register(&format!("user{number}"))?;
    }
    println!("{} nicknames took {} lookups in the store", registry.store.len(), registry.lookups);
    Ok(())
}
