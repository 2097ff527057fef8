//! Indexes that change: edits and merges against a plain map, writers of one file, and its readers.

mod campaigns;
mod editor;
mod ids;
mod kinds;
mod live;
mod merges;
mod model;
mod partial;
mod patches;
mod random;
mod run;
mod sequences;
#[cfg(feature = "serde")]
mod serde;
mod shared;
mod unique;
mod writers;

use ewah::index::{Builder, Editor};
use ewah::{Id, IndexError, TagIndex};

/// The index of the profiles that `fill` adds.
fn index_of(fill: impl FnOnce(&mut Builder) -> Result<(), IndexError>) -> TagIndex {
    let mut builder = TagIndex::builder();
    fill(&mut builder).unwrap();
    builder.build().unwrap()
}

/// Profiles 1 to `profiles`, each with its id as its `number`.
fn numbered(profiles: u32) -> TagIndex {
    index_of(|builder| {
        (1..=profiles).try_for_each(|n| builder.profile(u64::from(n))?.set("number", n).map(drop))
    })
}

fn edited(index: &TagIndex, change: impl FnOnce(&mut Editor)) -> Result<TagIndex, IndexError> {
    let mut editor = index.edit();
    change(&mut editor);
    editor.apply().inspect(|edited| edited.verify().unwrap())
}

fn members<'q>(index: &TagIndex, query: impl ewah::query::IntoQuery<'q>) -> Vec<Id> {
    index.select(query).unwrap().ids().map(Result::unwrap).collect()
}
