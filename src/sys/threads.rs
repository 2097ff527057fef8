//! Spreads work over threads, as many as the caller allows.

use std::cell::RefCell;
use std::io;
use std::num::NonZeroUsize;
use std::sync::{Mutex, PoisonError};

/// The threads that large builds, queries and jobs may use.
///
/// By default they share rayon's pool, which has a thread for each core. Within
/// [`run`](Self::run) they use these threads instead. Results never depend on the number. Without
/// the feature `parallel`, everything runs on the calling thread.
///
/// ```
/// # let index = ewah::TagIndex::builder().build()?;
/// // A busy service has a request for every core already.
/// let count = ewah::Threads::one().run(|| index.select("*").map(|everyone| everyone.count()))?;
/// # assert_eq!(count, 0);
/// # Ok::<(), ewah::IndexError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Threads(Pool);

#[derive(Clone, Debug)]
enum Pool {
    Caller,
    #[cfg(feature = "parallel")]
    Shared,
    #[cfg(feature = "parallel")]
    Own(std::sync::Arc<rayon::ThreadPool>),
}

thread_local! {
    #[cfg(feature = "parallel")]
    static CURRENT: RefCell<Pool> = const { RefCell::new(Pool::Shared) };
    #[cfg(not(feature = "parallel"))]
    static CURRENT: RefCell<Pool> = const { RefCell::new(Pool::Caller) };
}

impl Threads {
    /// Only the calling thread. It costs nothing to make.
    pub fn one() -> Self {
        Self(Pool::Caller)
    }

    /// At most `count` threads at a time, and no more than 1,024. This starts a pool, so keep it.
    ///
    /// # Errors
    ///
    /// If the system refuses to start them.
    pub fn new(count: NonZeroUsize) -> io::Result<Self> {
        match count.get() {
            #[cfg(feature = "parallel")]
            count @ 2.. => {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(count.min(1024)).build();
                Ok(Self(Pool::Own(pool.map_err(io::Error::other)?.into())))
            }
            _ => Ok(Self::one()),
        }
    }

    /// Calls `work` on this thread. What it asks of this crate uses these threads.
    pub fn run<R>(&self, work: impl FnOnce() -> R) -> R {
        struct Restore(Pool);
        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.with_borrow_mut(|current| std::mem::swap(current, &mut self.0));
            }
        }
        let _outer = Restore(CURRENT.replace(self.0.clone()));
        work()
    }
}

/// How many threads may work at once.
pub(crate) fn count() -> usize {
    CURRENT.with_borrow(|pool| match pool {
        Pool::Caller => 1,
        #[cfg(feature = "parallel")]
        Pool::Shared => rayon::current_num_threads(),
        #[cfg(feature = "parallel")]
        Pool::Own(pool) => pool.current_num_threads(),
    })
}

/// Calls `work` once on each of up to `most` threads. The calling thread is one of them, so work
/// starts before any other has woken. A busy pool may run the calls one after another.
pub(crate) fn each<R: Send>(most: usize, work: impl Fn() -> R + Sync) -> Vec<R> {
    let others = if most > 1 { most.min(count()) - 1 } else { 0 };
    match CURRENT.with_borrow(|pool| (others > 0).then(|| pool.clone())) {
        #[cfg(feature = "parallel")]
        Some(pool) => {
            let mut results: Vec<Option<R>> = (0..=others).map(|_| None).collect();
            let (slots, work) = (&mut results, &work);
            match pool {
                Pool::Own(pool) => pool.in_place_scope(move |scope| fill(scope, slots, work)),
                _ => rayon::in_place_scope(move |scope| fill(scope, slots, work)),
            }
            results.into_iter().flatten().collect()
        }
        _ => vec![work()],
    }
}

#[cfg(feature = "parallel")]
fn fill<'a, R: Send>(
    scope: &rayon::Scope<'a>,
    slots: &'a mut [Option<R>],
    work: &'a (impl Fn() -> R + Sync),
) {
    let Some((own, others)) = slots.split_first_mut() else { return };
    for slot in others {
        scope.spawn(move |_| *slot = Some(work()));
    }
    *own = Some(work());
}

/// Shares `items` among up to `most` threads. Each calls `work` once, with an iterator that takes
/// the next item that no thread has taken.
pub(crate) fn share<T, R: Send>(
    most: usize,
    items: impl Iterator<Item = T> + Send,
    work: impl Fn(&mut dyn Iterator<Item = T>) -> R + Sync,
) -> Vec<R> {
    let items = Mutex::new(items.fuse());
    let next = || items.lock().unwrap_or_else(PoisonError::into_inner).next();
    each(most, || work(&mut std::iter::from_fn(&next)))
}

/// `work` of each item, in the items' order, on up to `most` threads.
pub(crate) fn map<T, R: Send>(
    most: usize,
    items: impl Iterator<Item = T> + Send,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    if most <= 1 {
        return items.map(work).collect();
    }
    let by_thread = share(most, items.enumerate(), |items| {
        items.map(|(index, item)| (index, work(item))).collect::<Vec<_>>()
    });
    let mut results: Vec<_> = by_thread.into_iter().flatten().collect();
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(all(test, feature = "parallel"))]
mod tests {
    use std::collections::HashSet;
    use std::sync::Barrier;
    use std::thread;

    use super::*;

    #[test]
    fn the_caller_decides_how_many_threads_work() {
        for allowed in [1, 3] {
            let all_there = Barrier::new(allowed);
            let workers = Threads::new(allowed.try_into().unwrap()).unwrap().run(|| {
                Threads::one().run(|| assert_eq!(count(), 1));
                each(usize::MAX, || (all_there.wait(), thread::current().id()).1)
            });
            assert_eq!(workers.iter().collect::<HashSet<_>>().len(), allowed);
            assert!(workers.contains(&thread::current().id()));
        }
    }

    #[test]
    fn mapping_keeps_the_order() {
        let threads = Threads::new(4.try_into().unwrap()).unwrap();
        let squares = threads.run(|| map(4, 0..10_000_u64, |number| number * number));
        assert!(squares.into_iter().eq((0..10_000).map(|number| number * number)));
    }
}
