//! Names a Parquet file's columns as the same data in JSON would have them.

use parquet::basic::{ConvertedType, Repetition};
use parquet::schema::types::Type;

use crate::ingest::{MAX_NESTING, Problem};

/// A name for each leaf of `root`, in order. Leaves within an excluded group take its name.
pub(super) fn leaf_names(
    root: &Type,
    excludes: &dyn Fn(&str) -> bool,
) -> Result<Vec<String>, Problem> {
    let mut walk = Walk { names: Vec::new(), excludes };
    if root.is_group() {
        root.get_fields().iter().try_for_each(|field| walk.visit(field, field.name(), 1))?;
    }
    Ok(walk.names)
}

struct Walk<'a> {
    names: Vec<String>,
    excludes: &'a dyn Fn(&str) -> bool,
}

impl Walk<'_> {
    fn visit(&mut self, node: &Type, name: &str, depth: usize) -> Result<(), Problem> {
        if node.is_primitive() {
            self.names.push(name.to_owned());
            return Ok(());
        }
        if depth == MAX_NESTING {
            return Err(Problem::TooDeep { column: name.to_owned() });
        }
        if let Some(item) = item_of(node) {
            return self.visit(item, name, depth + 1);
        }
        let is_excluded = (self.excludes)(name);
        node.get_fields().iter().try_for_each(|field| match is_excluded {
            true => self.visit(field, name, depth + 1),
            false => self.visit(field, &format!("{name}.{}", field.name()), depth + 1),
        })
    }
}

/// The type of a list's items or a map's entries, without the levels that only wrap it.
fn item_of(group: &Type) -> Option<&Type> {
    let [repeated] = group.get_fields() else { return None };
    let info = repeated.get_basic_info();
    if !info.has_repetition() || info.repetition() != Repetition::REPEATED {
        return None;
    }
    match group.get_basic_info().converted_type() {
        ConvertedType::LIST if repeated.is_group() => match repeated.get_fields() {
            // Older writers have no middle level, and give the item one of these names.
            [item] if info.name() != "array" && !info.name().ends_with("_tuple") => Some(item),
            _ => Some(repeated),
        },
        ConvertedType::LIST | ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE => Some(repeated),
        _ => None,
    }
}
