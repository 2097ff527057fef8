//! `LIKE`, over a dictionary's keys, over text that is stored by row, or over ids.

use super::{Match, Planner, split};
use crate::index::eval::{Mask, Node};
use crate::index::layout::{Column, Dictionary, Storage, TextColumn, key_of};
use crate::index::sets::{TILE_WORDS, first_row, tiles};
use crate::index::{IndexError, QueryProblem};
use crate::query::tree::{Expr, Like};
use crate::sys::threads;
use crate::value::pattern::{IdPattern, Pattern, PatternProblem};
use crate::value::text::fold;
use crate::{FileError, Kind};

/// A `LIKE` whose plan would read every row, for those who want one.
pub(in crate::index) enum RowPattern {
    /// With the folded name of the attribute.
    Text(String, Pattern),
    Id(IdPattern),
}

impl<'a> Planner<'a, '_> {
    /// The pattern of `expr` if it is such a `LIKE`, and whether the other values pass instead.
    pub(in crate::index) fn row_pattern(
        &self,
        expr: &Expr,
    ) -> Result<Option<(RowPattern, bool)>, IndexError> {
        let (name, test) = match expr {
            Expr::IdLike(like) => return Ok(Some((RowPattern::Id(self.id_pattern(like)?), false))),
            Expr::Attribute(condition) => &**condition,
            _ => return Ok(None),
        };
        let (Some(Match::Like(like)), opposite) = split(test) else { return Ok(None) };
        let key = fold(&name.text()).into_owned();
        let pattern = match self.catalogue.find(&key)? {
            Some(Column { kind, storage: Storage::Texts(_), .. }) => {
                RowPattern::Text(key, self.pattern(like, kind)?)
            }
            None if self.file.is_id(&key) => RowPattern::Id(self.id_pattern(like)?),
            _ => return Ok(None),
        };
        Ok(Some((pattern, opposite)))
    }

    /// The positions of the values that match. Only those with the pattern's prefix are read.
    pub(super) fn values_like(
        &mut self,
        column: &Column<'a>,
        values: &Dictionary<'a>,
        like: &Like,
    ) -> Result<Vec<u64>, IndexError> {
        let pattern = self.pattern(like, column.kind)?;
        let (prefix, mut positions) = (pattern.prefix(), Vec::new());
        for (step, position) in (values.lower_bound(&prefix)?..values.len()).enumerate() {
            self.cancellation().check_at(step)?;
            let key = values.key(position)?;
            if !key.starts_with(&prefix) {
                break;
            }
            if pattern.matches(key) {
                positions.push(position);
            }
        }
        if positions.is_empty() {
            self.doubts.unmatched_pattern(column.name, &like.pattern);
        }
        Ok(positions)
    }

    pub(super) fn texts_like(
        &mut self,
        column: &Column<'a>,
        texts: &TextColumn<'a>,
        like: &Like,
    ) -> Result<Node<'a>, IndexError> {
        let pattern = &self.pattern(like, column.kind)?;
        self.scan(column.name, like, || {
            let mut reader = texts.reader()?;
            Ok(move |row| {
                let text = reader.text(row)?;
                Ok(!text.is_empty() && pattern.matches(&key_of(column.kind, text)))
            })
        })
    }

    #[inline(never)]
    pub(super) fn ids_like(&mut self, like: &Like) -> Result<Node<'a>, IndexError> {
        let (file, pattern) = (self.file, self.id_pattern(like)?);
        let (ids, live) = (file.ids()?, self.live_unless_all()?);
        let matches = |row| -> Result<bool, FileError> {
            Ok(live.as_ref().is_none_or(|live| live.contains(row))
                && pattern.matches(&ids.id(row)?))
        };
        self.scan(file.id_name().unwrap_or("@id"), like, || Ok(&matches))
    }

    /// Tests every row, on several threads. `start` makes the test for one tile.
    fn scan<T: FnMut(u32) -> Result<bool, FileError>>(
        &mut self,
        name: &str,
        like: &Like,
        start: impl Fn() -> Result<T, FileError> + Sync,
    ) -> Result<Node<'a>, IndexError> {
        let (rows, cancellation) = (self.file.rows(), self.cancellation());
        let scanned = threads::map(tiles(rows).len(), tiles(rows), |tile| {
            let (mut matches, mut words) = (start()?, vec![0; TILE_WORDS]);
            for (offset, row) in (first_row(tile)..rows).take(TILE_WORDS * 64).enumerate() {
                cancellation.check_at(offset)?;
                words[offset / 64] |= u64::from(matches(row)?) << (offset % 64);
            }
            Ok::<_, IndexError>(words)
        });
        let matches = Mask::of_words(scanned.into_iter().collect::<Result<_, _>>()?);
        if matches.len() == 0 {
            self.doubts.unmatched_pattern(name, &like.pattern);
        }
        Ok(Node::known(matches, rows))
    }

    fn pattern(&self, like: &Like, kind: Kind) -> Result<Pattern, IndexError> {
        Pattern::new(&like.pattern.text(), like.escape, kind)
            .map_err(|problem| self.bad_pattern(like, problem))
    }

    fn id_pattern(&self, like: &Like) -> Result<IdPattern, IndexError> {
        IdPattern::new(&like.pattern.text(), like.escape, self.file.overview().id_matching)
            .map_err(|problem| self.bad_pattern(like, problem))
    }

    fn bad_pattern(&self, like: &Like, problem: PatternProblem) -> IndexError {
        self.error(&like.pattern, QueryProblem::BadPattern(problem))
    }
}
