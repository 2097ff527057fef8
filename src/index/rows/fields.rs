//! Which columns the rows have, worked out once for all parts.

use std::sync::Arc;

use crate::index::describe::Source;
use crate::index::plan::Measured;
use crate::index::{IndexError, Selection};
use crate::value::text::fold;

/// One column of the rows.
#[derive(Clone)]
pub(super) struct Field {
    pub(super) name: String,
    pub(super) origin: Origin,
}

#[derive(Clone)]
pub(super) enum Origin {
    /// They are all text if any part has one that is.
    Ids {
        are_text: bool,
    },
    /// By its folded name, as is a tag.
    Attribute(String),
    Tag(String),
    Measure(Arc<Source>),
}

impl Field {
    /// The id, and then each of the `chosen` names or else every attribute. If the members are
    /// events, the id is that of their profiles.
    pub(super) fn all(
        members: &Selection,
        chosen: Option<&[String]>,
    ) -> Result<Vec<Self>, IndexError> {
        let (scope, parts) = (members.scope(), &members.whole().parts);
        let mut are_text = false;
        for number in members.whole().numbers() {
            are_text = are_text || parts.has_text_ids(number)?;
        }
        let id = scope.profiles().form().schema()?.id.name;
        let mut known = vec![Self { name: id, origin: Origin::Ids { are_text } }];
        let form = scope.full_form()?;
        for (attribute, column) in
            form.schema()?.attributes.into_iter().zip(form.catalogue()?.columns())
        {
            let origin = Origin::Attribute(fold(column?.name).into_owned());
            known.push(Self { name: attribute.name, origin });
        }
        match chosen {
            Some(names) => choose(members, &known, names),
            None => Ok(known),
        }
    }
}

/// The id, and the columns that `names` stand for.
fn choose(
    members: &Selection,
    known: &[Field],
    names: &[String],
) -> Result<Vec<Field>, IndexError> {
    let mut by_key = foldhash::HashMap::default();
    for field in known {
        by_key.insert(fold(&field.name), field);
    }
    by_key.entry("@id".into()).or_insert(&known[0]);
    let (scope, mut fields) = (members.scope(), vec![known[0].clone()]);
    for name in names {
        let key = fold(name);
        let field = if let Some(&field) = by_key.get(&key) {
            field.clone()
        } else if let Some(spelling) = scope.tag(&key)? {
            Field { name: spelling, origin: Origin::Tag(key.into_owned()) }
        } else if !scope.is_log() && Measured::query(scope, name)?.is_some() {
            let values = Arc::new(Source::for_members(&[members], name)?);
            Field { name: name.clone(), origin: Origin::Measure(values) }
        } else {
            return Err(scope.unknown_name(name)?.into());
        };
        let is_id = |field: &Field| matches!(field.origin, Origin::Ids { .. });
        if !fields.iter().any(|other| other.name == field.name && is_id(other) == is_id(&field)) {
            fields.push(field);
        }
    }
    Ok(fields)
}
