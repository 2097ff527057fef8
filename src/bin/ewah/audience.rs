//! The arguments that choose profiles from an index.

use std::collections::BTreeSet;

use ewah::index::Selection;
use ewah::ingest::MAX_RECORD_BYTES;
use ewah::{Id, Query, TagIndex};

use crate::failure::{Failure, Result};
use crate::input::Input;
use crate::input_options::InputOptions;
use crate::{index_file, output};

/// `INDEX [QUERY]`, for the commands that are about the members themselves.
#[derive(clap::Args)]
pub struct AudienceArguments {
    /// An index, or a data file to index on the fly
    pub index: Input,
    /// Which profiles; everyone if omitted
    pub query: Option<String>,
    /// Read the query from this file
    #[arg(long, value_name = "FILE", conflicts_with = "query")]
    query_file: Option<Input>,
    #[command(flatten)]
    scope: Scope,
}

/// `[--where QUERY]`, for the commands that are about an attribute.
#[derive(clap::Args)]
pub struct WhereArguments {
    /// Which profiles; everyone if omitted
    #[arg(long = "where", value_name = "QUERY")]
    query: Option<String>,
    /// Read the query from this file
    #[arg(long, value_name = "FILE", conflicts_with = "query")]
    query_file: Option<Input>,
    #[command(flatten)]
    pub scope: Scope,
}

/// `--where QUERY | --ids FILE`, for the commands that change profiles. Everyone is never implied.
#[derive(clap::Args)]
#[group(id = "chosen", required = true, multiple = false)]
pub struct Chosen {
    /// The profiles that match; a value or id that nobody has is an error
    #[arg(long = "where", value_name = "QUERY")]
    query: Option<String>,
    /// As --where, with the query in this file
    #[arg(long, value_name = "FILE")]
    query_file: Option<Input>,
    /// The profiles whose ids are in this file, one a line; a warning counts unknown ones
    #[arg(long, value_name = "FILE")]
    ids: Option<Input>,
}

/// How to read the index, and which of its profiles queries choose from.
#[derive(clap::Args)]
pub struct Scope {
    /// Keep only the profiles whose ids are in this file, one a line
    #[arg(long, value_name = "FILE")]
    ids: Option<Input>,
    #[command(flatten)]
    options: InputOptions,
}

/// An index, and the ids that `--ids` narrows it to.
pub struct Profiles {
    pub index: TagIndex,
    within: Option<Query>,
}

impl AudienceArguments {
    pub fn query(&self) -> Result<Query> {
        given_query(self.query.as_deref(), self.query_file.as_ref())
    }

    pub fn open(&self) -> Result<Profiles> {
        self.scope.open(&self.index)
    }
}

impl WhereArguments {
    pub fn query(&self) -> Result<Query> {
        given_query(self.query.as_deref(), self.query_file.as_ref())
    }
}

impl Chosen {
    pub fn query(&self, index: &TagIndex) -> Result<Query> {
        match &self.ids {
            Some(file) => listed_in(file, index),
            None => given_query(self.query.as_deref(), self.query_file.as_ref()),
        }
    }
}

impl Scope {
    /// Parse the query before this, so that a slip shows before a data file is indexed.
    pub fn open(&self, index: &Input) -> Result<Profiles> {
        let index = index_file::open(index)?.index_or_build(&self.options)?;
        let within = self.ids.as_ref().map(|file| listed_in(file, &index)).transpose()?;
        Ok(Profiles { index, within })
    }
}

impl Profiles {
    /// The members, after a warning for each value in `query` that no profile has.
    pub fn select(&self, query: &Query) -> Result<Selection<'_>> {
        // Alone first: joined to the ids, the query would no longer point into its text.
        let selection = self.index.select(query)?;
        output::warn(selection.unknown_values().map(|unknown| Ok(unknown?)), 5)?;
        match self.within {
            Some(_) => Ok(self.index.select(self.narrowed(query))?),
            None => Ok(selection),
        }
    }

    /// `query` within the ids, after the warnings and errors that point into its text.
    pub fn checked(&self, query: &Query) -> Result<Query> {
        self.select(query).map(|_| self.narrowed(query))
    }

    fn narrowed(&self, query: &Query) -> Query {
        self.within.iter().cloned().fold(query.clone(), |query, ids| query & ids)
    }
}

fn given_query(text: Option<&str>, file: Option<&Input>) -> Result<Query> {
    match (text, file) {
        (Some(text), _) => Ok(Query::parse(text)?),
        (None, Some(file)) => query_in(file),
        (None, None) => Ok(Query::everyone()),
    }
}

pub fn query_in(file: &Input) -> Result<Query> {
    Query::parse(&file.text(Query::MAX_TEXT_BYTES)?).map_err(|error| Failure::at(file, error))
}

/// The query for those ids in `file` that `index` has, after a warning if it lacks some.
fn listed_in(file: &Input, index: &TagIndex) -> Result<Query> {
    let mut lines = file.lines(MAX_RECORD_BYTES)?;
    let everyone = index.select(Query::everyone())?;
    let (mut known, mut unknown) = (Vec::new(), BTreeSet::new());
    let mut sort = |line: &str| {
        // The line may be as `ewah ids` printed it.
        for id in [Some(Id::from(line)), output::unescape(line).map(Id::from)].into_iter().flatten()
        {
            if everyone.contains(&id)? {
                known.push(id);
                return Ok(());
            }
        }
        unknown.extend((!line.trim().is_empty()).then(|| Id::from(line)));
        Ok(())
    };
    while lines.read(&mut sort)?.is_some() {}
    known.sort_unstable();
    known.dedup();
    if let Some(example) = unknown.first() {
        let listed = output::counted((known.len() + unknown.len()) as u64, "id");
        let (absent, example) = (unknown.len(), example.to_string());
        output::note(format_args!(
            "warning: {file}: the index lacks {absent} of its {listed}, such as `{example:.80}`"
        ));
    }
    Ok(ewah::query::ids(known))
}
