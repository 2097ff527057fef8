//! The arguments that choose profiles from an index.

use std::sync::OnceLock;

use ewah::index::{Editor, SelectOptions, Selection};
use ewah::{Dataset, Date, FoundIds, IdList, Query, TimeZone};

use crate::cli::failure::{Failure, Result};
use crate::cli::input::Input;
use crate::cli::input_options::InputOptions;
use crate::cli::names;
use crate::cli::{index_file, output};

/// `[QUERY | --where QUERY | --query-file FILE]`.
#[derive(clap::Args)]
#[group(multiple = false)]
pub struct QueryArguments {
    /// Which profiles; everyone if omitted
    query: Option<String>,
    /// The query, as an option
    #[arg(long = "where", value_name = "QUERY")]
    named_query: Option<String>,
    /// Read the query from this file
    #[arg(long, value_name = "FILE")]
    query_file: Option<Input>,
}

/// `INDEX [QUERY]`, for the commands that are about the members themselves.
#[derive(clap::Args)]
pub struct AudienceArguments {
    /// An index or dataset, or a data file to index on the fly
    pub index: Input,
    #[command(flatten)]
    pub query: QueryArguments,
    #[command(flatten)]
    pub scope: Scope,
}

/// `QUERY | --ids FILE`, for the commands that change profiles. Everyone is never implied.
#[derive(clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("chosen").required(true))]
pub struct Chosen {
    /// The profiles that match; a value or id that nobody has is an error
    #[arg(group = "chosen")]
    query: Option<String>,
    /// The query, as an option
    #[arg(long = "where", value_name = "QUERY", group = "chosen")]
    named_query: Option<String>,
    /// Read the query from this file
    #[arg(long, value_name = "FILE", group = "chosen")]
    query_file: Option<Input>,
    /// The profiles whose ids are in this list, data file or bitmap; a warning counts unknown ones
    #[arg(long, value_name = "FILE", group = "chosen")]
    ids: Option<Input>,
    /// The column of --ids that has the ids [default: the one named as the index's id]
    #[arg(long, value_name = "NAME", conflicts_with_all = ["query", "named_query", "query_file"])]
    ids_column: Option<String>,
    /// Row numbers are the ids, even if a column is named like an id
    #[arg(long)]
    row_numbers: bool,
    /// Where the query's days begin, such as Europe/Oslo
    #[arg(long, value_name = "ZONE")]
    time_zone: Option<TimeZone>,
    #[command(flatten)]
    as_of: AsOf,
}

/// `[--as-of DATE]`.
#[derive(clap::Args)]
struct AsOf {
    /// The last of the days of IN LAST, such as 2026-03-31 [default: today]
    #[arg(long, value_name = "DATE")]
    as_of: Option<Date>,
}

/// What a [`Chosen`] names, read once for all attempts at an edit.
pub enum Choice<'a> {
    Query(Query),
    Ids(Listed<'a>),
}

/// What a [`Chosen`] does with a list that has no id of the index.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IfNobody {
    Proceed,
    Refuse,
}

/// How to read the index, and which of its profiles queries choose from.
#[derive(clap::Args)]
pub struct Scope {
    /// Keep only the profiles whose ids are in this list, data file or bitmap
    #[arg(long, value_name = "FILE")]
    ids: Option<Input>,
    /// The column of --ids that has the ids [default: the one named as the index's id]
    #[arg(long, value_name = "NAME", requires = "ids")]
    ids_column: Option<String>,
    #[command(flatten)]
    as_of: AsOf,
    #[command(flatten)]
    pub options: InputOptions,
}

/// The list that `--ids` names.
pub struct Listed<'a> {
    file: &'a Input,
    ids: IdList,
}

/// An index, and the ids that `--ids` narrows it to.
pub struct Profiles {
    pub index: Dataset,
    pub options: SelectOptions,
    row_numbers: bool,
    within: Option<Query>,
}

impl AudienceArguments {
    pub fn query(&self) -> Result<Query> {
        self.query.parse()
    }

    /// As [`Scope::read`].
    pub fn read<T>(&self, ask: impl FnMut(&Profiles) -> Result<T>) -> Result<T> {
        self.scope.read(&self.index, ask)
    }

    /// For a command that prints the members' ids.
    pub fn read_for_ids<T>(&self, mut ask: impl FnMut(&Profiles) -> Result<T>) -> Result<T> {
        self.read(|profiles| {
            check_ids_are_meant(&profiles.index, profiles.row_numbers)?;
            ask(profiles)
        })
    }

    /// Every file that is read.
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        [&self.index].into_iter().chain(&self.query.query_file).chain(self.scope.ids_file())
    }
}

impl QueryArguments {
    pub fn text(&self) -> Option<&str> {
        self.query.as_deref().or(self.named_query.as_deref())
    }

    pub fn parse(&self) -> Result<Query> {
        given_query(self.text(), self.query_file.as_ref())
    }
}

impl Chosen {
    pub fn read(&self) -> Result<Choice<'_>> {
        let text = self.query.as_deref().or(self.named_query.as_deref());
        Ok(match &self.ids {
            Some(file) => Choice::Ids(Listed::read(file, self.ids_column.as_deref())?),
            None => Choice::Query(given_query(text, self.query_file.as_ref())?),
        })
    }

    pub fn query(&self, choice: &Choice, index: &Dataset, if_nobody: IfNobody) -> Result<Query> {
        match choice {
            Choice::Query(query) => {
                if query.mentions_ids() {
                    check_ids_are_meant(index, self.row_numbers)?;
                }
                Ok(query.clone())
            }
            Choice::Ids(listed) => {
                let FoundIds { known, unknown, .. } = listed.find_in(index, self.row_numbers)?;
                if known.is_empty() && if_nobody == IfNobody::Refuse {
                    return Err(Failure::at(listed.file, Failure::NoKnownId { unknown }));
                }
                Ok(ewah::query::ids(known))
            }
        }
    }

    pub fn options(&self, index: &Dataset) -> SelectOptions {
        self.as_of.select_options(index, self.time_zone.as_ref())
    }

    /// An editor that answers queries as these arguments ask.
    pub fn editor(&self, index: &Dataset) -> Editor<Dataset> {
        let mut editor = index.edit();
        editor.select_options(self.options(index));
        editor
    }
}

impl Scope {
    /// Runs `ask` as [`Index::read`](index_file::Index::read) does, so print its answer afterwards.
    ///
    /// Parse the query before this, so that a typo shows before a data file is indexed.
    pub fn read<T>(&self, index: &Input, mut ask: impl FnMut(&Profiles) -> Result<T>) -> Result<T> {
        // The list first: it may be slow to come, and the index may change meanwhile.
        let listed = self.listed()?;
        let index = index_file::open(index)?.index_or_build(&self.options)?;
        index.read(|index| ask(&self.narrow(index.clone(), listed.as_ref())?))
    }

    pub fn ids_file(&self) -> Option<&Input> {
        self.ids.as_ref()
    }

    pub fn listed(&self) -> Result<Option<Listed<'_>>> {
        self.ids.as_ref().map(|file| Listed::read(file, self.ids_column.as_deref())).transpose()
    }

    pub fn narrow(&self, index: Dataset, listed: Option<&Listed>) -> Result<Profiles> {
        let row_numbers = self.options.row_numbers;
        let found = listed.map(|listed| listed.find_in(&index, row_numbers)).transpose()?;
        let within = found.map(|found| ewah::query::ids(found.known));
        let options = self.as_of.select_options(&index, self.options.time_zone.as_ref());
        Ok(Profiles { index, options, row_numbers, within })
    }
}

impl<'a> Listed<'a> {
    fn read(file: &'a Input, column: Option<&str>) -> Result<Self> {
        let mut ids = IdList::read(file.source()?)?;
        if let Some(column) = column {
            ids = ids.column(column);
        }
        Ok(Self { file, ids })
    }

    /// Warns if `index` lacks some of the ids.
    fn find_in(&self, index: &Dataset, row_numbers: bool) -> Result<FoundIds> {
        check_ids_are_meant(index, row_numbers)?;
        let found = self.ids.find_in(index)?;
        if let Some(example) = &found.first_unknown {
            let listed =
                output::counted(found.unknown.saturating_add(found.known.len() as u64), "id");
            let (file, absent, example) = (self.file, found.unknown, example.to_string());
            output::note(format_args!(
                "warning: {file}: the index lacks {absent} of its {listed}, such as `{example:.80}`"
            ));
        }
        Ok(found)
    }
}

impl Profiles {
    /// The members, after a warning for each value in `query` that no profile has.
    pub fn select(&self, query: &Query) -> Result<Selection> {
        if self.within.is_none() {
            return self.select_among_everyone(query);
        }
        self.check_ids_in(query)?;
        let selection = self.index.select_with(self.narrowed(query), &self.options);
        // Joined to the ids, the query no longer points into its text. But alone, it opens every part.
        if !selection.as_ref().is_ok_and(|selection| selection.unknown_values().len() == 0) {
            self.select_among_everyone(query)?;
        }
        Ok(selection?)
    }

    /// As [`select`](Self::select), but not narrowed to the ids.
    pub fn select_among_everyone(&self, query: &Query) -> Result<Selection> {
        self.check_ids_in(query)?;
        let selection = self.index.select_with(query, &self.options)?;
        output::warn(selection.unknown_values().map(|unknown| Ok(unknown?)), 5)?;
        Ok(selection)
    }

    /// Warns of each value that no event has, in those of `names` that are measures.
    pub fn warn_of_typos_in<'n>(&self, names: impl IntoIterator<Item = &'n String>) -> Result {
        for name in names.into_iter().filter(|name| names::starts_as_measure(name)) {
            // Whatever else is wrong with it, the job itself says.
            if let Ok(query) = Query::parse(&format!("{name} IS NULL"))
                && let Ok(planned) = self.index.select_with(self.narrowed(&query), &self.options)
            {
                output::warn(planned.unknown_values().map(|unknown| Ok(unknown?)), 5)?;
            }
        }
        Ok(())
    }

    /// `query` within the ids, after the warnings and errors that point into its text.
    pub fn checked(&self, query: &Query) -> Result<Query> {
        self.select(query).map(|_| self.narrowed(query))
    }

    fn check_ids_in(&self, query: &Query) -> Result {
        if query.mentions_ids() {
            check_ids_are_meant(&self.index, self.row_numbers)?;
        }
        Ok(())
    }

    fn narrowed(&self, query: &Query) -> Query {
        match &self.within {
            Some(ids) => query.clone() & ids.clone(),
            None => query.clone(),
        }
    }
}

/// Stops whatever prints or takes ids, where a row number would pass for the value of a column.
pub fn check_ids_are_meant(index: &Dataset, row_numbers: bool) -> Result {
    if !row_numbers && let Some(column) = index.overlooked_id_column()? {
        return Err(Failure::OverlookedIds { column });
    }
    Ok(())
}

impl AsOf {
    fn select_options(&self, index: &Dataset, time_zone: Option<&TimeZone>) -> SelectOptions {
        // All the queries of a command end on one day, even if it runs past midnight.
        static TODAY: OnceLock<Date> = OnceLock::new();
        let today = || time_zone.or(index.time_zone()).unwrap_or(&TimeZone::UTC).today();
        let last_day = self.as_of.unwrap_or_else(|| *TODAY.get_or_init(today));
        time_zone
            .cloned()
            .into_iter()
            .fold(SelectOptions::default().as_of(last_day), SelectOptions::time_zone)
    }
}

pub fn given_query(text: Option<&str>, file: Option<&Input>) -> Result<Query> {
    match (text, file) {
        (Some(text), _) => Ok(Query::parse(text)?),
        (None, Some(file)) => query_in(file),
        (None, None) => Ok(Query::everyone()),
    }
}

pub fn query_in(file: &Input) -> Result<Query> {
    Query::parse(&file.text(Query::MAX_TEXT_BYTES)?).map_err(|error| Failure::at(file, error))
}
