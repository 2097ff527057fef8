//! What the options make of each column.

use std::collections::HashMap;

use super::held::Held;
use super::{Options, Problem};
use crate::batch::can_hold;
use crate::value::Shape;
use crate::value::text::{fold, nearest};
use crate::{AttributeSchema, Kind, Schema};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Id,
    Skipped,
    Indexed(Shape, Option<Kind>),
}

/// The options that name one column.
#[derive(Clone, Copy, Default)]
struct Mentions {
    is_id: bool,
    is_other_id: bool,
    is_list: bool,
    is_tags: bool,
    is_chosen: bool,
    is_excluded: bool,
    kind: Option<Kind>,
}

pub(super) struct Roles {
    /// By folded name.
    mentions: HashMap<String, Mentions>,
    takes_all: bool,
    /// Under a schema: its attributes, by folded name.
    schema: Option<HashMap<String, AttributeSchema>>,
}

impl Roles {
    pub(super) fn new(options: &Options, held: &Held) -> Result<Self, Problem> {
        let takes_all = options.columns.is_empty();
        let mut roles = Self { mentions: HashMap::new(), takes_all, schema: None };
        options.id.iter().for_each(|name| roles.mention(name).is_id = true);
        options.other_ids.iter().for_each(|name| roles.mention(name).is_other_id = true);
        options.lists.iter().for_each(|name| roles.mention(name).is_list = true);
        options.tags.iter().for_each(|name| roles.mention(name).is_tags = true);
        options.columns.iter().for_each(|name| roles.mention(name).is_chosen = true);
        options.excluded.iter().for_each(|name| roles.mention(name).is_excluded = true);
        options.check_event_roles()?;
        for name in options.events.iter().chain(&options.event_id) {
            roles.mention(name).is_chosen = true;
        }
        // Ids that differ in letter case or in leading zeros are those of different events.
        if let Some(name) = options.event_id.as_ref().filter(|_| options.schema.is_none()) {
            roles.mention(name).kind = Some(held.kind(name).unwrap_or(Kind::Exact));
        }
        options.kinds.iter().for_each(|(name, kind)| roles.mention(name).kind = Some(*kind));
        options.names().try_for_each(|name| roles.mentions_of(name).check(name))?;
        if let Some(schema) = &options.schema {
            roles.follow(schema, options)?;
        }
        Ok(roles)
    }

    fn follow(&mut self, schema: &Schema, options: &Options) -> Result<(), Problem> {
        self.mention(&schema.id.name).is_other_id = true;
        let mut attributes = HashMap::new();
        for attribute in options.schema_columns() {
            let mentions = self.mention(&attribute.name);
            let (is_list, is_tags) =
                (attribute.shape == Shape::List, attribute.shape == Shape::Tags);
            if mentions.is_id
                || mentions.is_list && !is_list
                || mentions.is_tags && !is_tags
                || mentions.kind.is_some_and(|kind| kind != attribute.kind)
            {
                return Err(Problem::AgainstSchema { column: attribute.name.clone() });
            }
            *mentions = Mentions { is_list, is_tags, kind: Some(attribute.kind), ..*mentions };
            attributes.insert(fold(&attribute.name).into_owned(), attribute.clone());
        }
        if options.id_matching() != schema.id.matching {
            return Err(Problem::AgainstSchema { column: schema.id.name.clone() });
        }
        self.schema = Some(attributes);
        Ok(())
    }

    /// The scale that the schema gives a column, if there is a schema.
    pub(super) fn fixed_scale(&self, name: &str) -> Result<Option<u8>, Problem> {
        let Some(attributes) = &self.schema else { return Ok(None) };
        match attributes.get(&*fold(name)) {
            Some(attribute) => Ok(Some(attribute.scale)),
            None => {
                let mut names = Vec::from_iter(attributes.values().map(|it| &it.name));
                names.sort_unstable();
                Err(Problem::NotInSchema { column: name.to_owned(), nearest: nearest(name, names) })
            }
        }
    }

    pub(super) fn of(&self, name: &str) -> Role {
        match self.mentions_of(name) {
            Mentions { is_id: true, .. } => Role::Id,
            Mentions { is_excluded: true, .. } => Role::Skipped,
            Mentions { is_chosen: false, .. } if !self.takes_all => Role::Skipped,
            Mentions { is_list: true, kind, .. } => Role::Indexed(Shape::List, kind),
            Mentions { is_tags: true, kind, .. } => Role::Indexed(Shape::Tags, kind),
            Mentions { kind, .. } => Role::Indexed(Shape::One, kind),
        }
    }

    /// Whether a column with this header is left out, whatever name it gets.
    pub(super) fn excludes(&self, header: &str) -> bool {
        let mentions = self.mentions_of(header);
        mentions.is_excluded && !mentions.is_id
    }

    /// Whether the cells under this header may be needed, before it is known which name it gets.
    pub(super) fn may_use(&self, header: &str) -> bool {
        let renamed = format!("{}_", fold(header));
        let is_renamed =
            |(key, it): (&String, &Mentions)| it.is_chosen && key.starts_with(&renamed);
        self.of(header) != Role::Skipped
            || self.mentions_of(header).is_other_id
            || !self.excludes(header) && self.mentions.iter().any(is_renamed)
    }

    /// Whether the fields of a struct of this name may be needed.
    #[cfg(feature = "parquet")]
    pub(super) fn uses_within(&self, name: &str) -> bool {
        let start = format!("{}.", fold(name));
        !self.excludes(name) && self.mentions.keys().any(|key| key.starts_with(&start))
    }

    /// The positions of the columns that can be the id among `names`, the likeliest first.
    pub(super) fn ids_among(&self, names: &[String]) -> Vec<usize> {
        let mut positions = Vec::from_iter(0..names.len());
        positions.retain(|&at| {
            let mentions = self.mentions_of(&names[at]);
            mentions.is_id || mentions.is_other_id
        });
        positions.sort_by_key(|&at| !self.mentions_of(&names[at]).is_id);
        positions
    }

    fn mention(&mut self, name: &str) -> &mut Mentions {
        self.mentions.entry(fold(name).into()).or_default()
    }

    fn mentions_of(&self, name: &str) -> Mentions {
        self.mentions.get(&*fold(name)).copied().unwrap_or_default()
    }
}

impl Mentions {
    fn check(self, name: &str) -> Result<(), Problem> {
        let shape = match (self.is_id, self.is_list, self.is_tags) {
            (_, false, false) => return Ok(()),
            (false, true, false) => Shape::List,
            (false, false, true) => Shape::Tags,
            _ => return Err(Problem::TwoRoles { column: name.into() }),
        };
        match self.kind.filter(|&kind| !can_hold(shape, kind)) {
            Some(kind) => Err(Problem::ItemKind { column: name.into(), kind }),
            None => Ok(()),
        }
    }
}

pub(super) fn unknown_column(name: &str, known: &[String]) -> Problem {
    let first = known.iter().take(5).cloned().collect();
    Problem::UnknownColumn { name: name.into(), nearest: nearest(name, known), first }
}
