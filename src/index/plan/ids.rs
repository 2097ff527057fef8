//! Finds the rows of the ids that a query lists, or picks by their buckets.

use super::Planner;
use crate::index::IndexError;
use crate::index::eval::{BucketTest, Mask, Node};
use crate::index::sets::Set;
use crate::query::tree::{Buckets, Test, Word};
use crate::{Bitmap, FileError, Id};

impl<'a> Planner<'a, '_> {
    #[inline(never)]
    pub(super) fn ids<T>(
        &mut self,
        list: &[T],
        id_of: impl Fn(&T) -> Id,
    ) -> Result<Node<'a>, IndexError> {
        match self.routes.and_then(|(routes, part)| routes.of_list(list, part)) {
            Some(own) => self.rows_of(own.iter().map(|it| (it.position as usize, it.id.clone()))),
            None => self.rows_of(list.iter().map(id_of).enumerate()),
        }
    }

    /// Takes ids with their positions in their list.
    fn rows_of(&mut self, ids: impl Iterator<Item = (usize, Id)>) -> Result<Node<'a>, IndexError> {
        let (map, live, mut rows) = (self.file.ids()?, self.live_unless_all()?, Vec::new());
        for (step, (position, id)) in ids.enumerate() {
            self.options.cancellation.check_at(step)?;
            match map.row(&id)?.filter(|&row| live.as_ref().is_none_or(|live| live.contains(row))) {
                Some(row) => rows.push(row),
                None => self.doubts.unknown_id(position, id),
            }
        }
        Ok(Node::set(Set::of_rows(rows), self.file.rows()))
    }

    /// A run of ids costs nothing to its length, which may be far more than there are profiles.
    #[inline(never)]
    pub(super) fn id_set(&mut self, ids: &Bitmap) -> Result<Node<'a>, IndexError> {
        let own = self.routes.map_or(Some(ids), |(routes, part)| routes.of_set(ids, part));
        let Some(ids) = own else { return Ok(Node::constant(false)) };
        let (rows, known) = match self.file.ids()?.shift() {
            Some(first) => self.shifted(ids, first)?,
            None => self.looked_up(ids)?,
        };
        self.doubts.unknown_ids(ids - &known);
        Ok(rows)
    }

    /// Hashes no id yet: a count hashes the rows that other operands leave, and a test of one id that id.
    #[inline(never)]
    pub(super) fn bucket(&mut self, salt: &Word, test: &Test) -> Result<Node<'a>, IndexError> {
        if let Test::Between(ends) | Test::NotBetween(ends) = test
            && Buckets::number(&ends[0]) > Buckets::number(&ends[1])
        {
            self.doubts.reversed_range("@bucket", &ends[0], &ends[1]);
        }
        let buckets = Buckets::passing(test);
        if let 0 | Id::BUCKETS = buckets.len() {
            return Ok(Node::constant(buckets.len() > 0));
        }
        let (ids, rows) = (self.file.ids()?, self.file.rows());
        Ok(Node::bucket(BucketTest::new(ids, rows, salt.text().into_owned(), buckets)?))
    }

    /// The rows of `ids`, and the ids that have one, where row 0 has the id `first` and so on.
    fn shifted(&self, ids: &Bitmap, first: u64) -> Result<(Node<'a>, Bitmap), FileError> {
        let all = self.file.rows();
        let mut rows = ids >> first;
        rows.remove_range(u64::from(all)..);
        if rows.is_empty() {
            return Ok((Node::constant(false), rows));
        }
        if let Some(live) = self.live_unless_all()? {
            let deleted = Node::and([Node::given(rows.clone(), all), !Node::set(live, all)]);
            rows -= Bitmap::from_iter(Mask::of(&deleted, all).rows_after(0).map(u64::from));
        }
        let known = &rows << first;
        Ok((Node::given(rows, all), known))
    }

    /// As `shifted`, for any ids. It steps through `ids` or the rows, whichever are fewer.
    fn looked_up(&self, ids: &Bitmap) -> Result<(Node<'a>, Bitmap), IndexError> {
        let (map, live) = (self.file.ids()?, self.live_unless_all()?);
        let (mut rows, mut known) = (Vec::new(), Vec::new());
        let mut keep = |row, id| {
            if live.as_ref().is_none_or(|live| live.contains(row)) {
                rows.push(row);
                known.push(id);
            }
        };
        if ids.len() <= self.file.rows().into() {
            for (step, id) in ids.iter().enumerate() {
                self.options.cancellation.check_at(step)?;
                if let Some(row) = map.row(&id.into())? {
                    keep(row, id);
                }
            }
        } else {
            for row in 0..self.file.rows() {
                self.options.cancellation.check_at(row as usize)?;
                if let Some(id) = map.id(row)?.as_u64().filter(|&id| ids.contains(id)) {
                    keep(row, id);
                }
            }
        }
        Ok((Node::set(Set::of_rows(rows), self.file.rows()), Bitmap::from_iter(known)))
    }

    /// The rows that hold a profile, unless all do.
    pub(super) fn live_unless_all(&self) -> Result<Option<Set<'a>>, FileError> {
        let has_deleted_rows = self.file.profiles() < self.file.rows();
        has_deleted_rows.then(|| self.file.live()?.load(self.file)).transpose()
    }
}
