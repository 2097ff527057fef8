//! Matches each source's headers to the columns met so far: by exact spelling, and then in any
//! letter case.

use foldhash::{HashMap, HashSet};

use super::held::Held;
use super::{Options, Problem, Warning, header};
use crate::TagIndex;
use crate::value::text::fold;

#[derive(Default)]
pub(super) struct Names {
    /// For each header that was met, the name of its column.
    by_header: HashMap<String, String>,
    /// By folded header: the names of the columns that its spellings lead to.
    by_key: HashMap<String, Vec<String>>,
    /// The same names, by folded header and folded name.
    by_keys: HashMap<[String; 2], Vec<String>>,
    /// The names as the options spell them.
    mentioned: HashSet<String>,
    /// The names that were made up, each with its header.
    made_up: HashMap<String, String>,
}

impl Names {
    pub(super) fn new(options: &Options, held: &Held) -> Self {
        let mut names = Self { mentioned: options.names().cloned().collect(), ..Self::default() };
        if let Some(id) = held.index.as_ref().and_then(TagIndex::id_name) {
            names.learn(id, id);
        }
        for name in held.names() {
            let header = options.own.get(&*fold(name)).and_then(|own| own.header.as_deref());
            names.learn(header.unwrap_or(name), name);
        }
        names
    }

    /// The header of the column of this name, if that differs from it by more than letter case.
    pub(super) fn header_of(&self, name: &str) -> Option<&str> {
        let header = self.made_up.get(name)?;
        (self.by_header.get(header).is_some_and(|it| it == name)).then_some(header)
    }

    /// A name for each of `headers`, no two of which fold alike.
    pub(super) fn resolve(
        &mut self,
        headers: &[String],
        warnings: &mut Vec<Warning>,
    ) -> Result<Vec<String>, Problem> {
        let headers: Vec<&str> = headers.iter().map(|header| header.trim()).collect();
        let mut names = vec![String::new(); headers.len()];
        // By folded name: the header that has it in this source.
        let mut claims = HashMap::<String, &str>::default();
        for (name, &header) in names.iter_mut().zip(&headers) {
            let Some(known) = self.by_header.get(header) else { continue };
            match claims.insert(fold(known).into(), header) {
                None => name.clone_from(known),
                Some(rival) if rival == header => {}
                Some(rival) => return Err(twins(rival, header)),
            }
        }
        // Of new headers that differ in letter case, one that an option spells keeps its name.
        let mut rest = Vec::from_iter((0..headers.len()).filter(|&at| names[at].is_empty()));
        rest.sort_by_key(|&at| !self.mentioned.contains(headers[at]));
        let mut guessed = HashSet::default();
        for &at in rest.iter().filter(|&&at| !headers[at].is_empty()) {
            let (header, key) = (headers[at], fold(headers[at]).into_owned());
            match (claims.get(&key), self.by_key.get(&key).map(Vec::as_slice)) {
                (Some(&rival), _) if rival != header && guessed.contains(&key) => {
                    return Err(twins(rival, header));
                }
                (Some(_), _) => continue,
                (None, None) => names[at] = header.to_owned(),
                // That column was renamed to keep it apart from a spelling such as this one.
                (None, Some([only])) if fold(only) != key => names[at] = header.to_owned(),
                (None, Some([only])) => {
                    names[at].clone_from(only);
                    guessed.insert(key.clone());
                }
                (None, Some(several)) => return Err(twins(&several[0], header)),
            }
            claims.insert(key, header);
            self.learn(header, &names[at]);
        }
        rest.retain(|&at| names[at].is_empty());
        rest.sort_unstable();
        let mut last_suffixes = HashMap::<String, usize>::default();
        for at in rest {
            let header = headers[at];
            let stem = if header.is_empty() { header::numbered(at) } else { header.to_owned() };
            let suffix = last_suffixes.entry(fold(&stem).into()).or_insert(1);
            let mut name = stem.clone();
            while claims.contains_key(&*fold(&name)) || self.is_of_other(&name, header) {
                *suffix += 1;
                name = format!("{stem}_{suffix}");
            }
            claims.insert(fold(&name).into(), header);
            if self.made_up.insert(name.clone(), header.to_owned()).is_none() {
                warnings.push(Warning::Renamed { header: header.to_owned(), name: name.clone() });
            }
            if !header.is_empty() && !self.by_header.contains_key(header) {
                self.learn(header, &name);
            }
            names[at] = name;
        }
        Ok(names)
    }

    /// Whether a name like `name` was already made up for another spelling of `header`.
    fn is_of_other(&self, name: &str, header: &str) -> bool {
        let alike = self.by_keys.get(&[header, name].map(|it| fold(it).into_owned()));
        alike.into_iter().flatten().any(|other| other != name)
    }

    fn learn(&mut self, header: &str, name: &str) {
        self.by_header.insert(header.to_owned(), name.to_owned());
        let alike = self.by_keys.entry([header, name].map(|it| fold(it).into_owned())).or_default();
        if !alike.iter().any(|other| other == name) {
            alike.push(name.to_owned());
            self.by_key.entry(fold(header).into()).or_default().push(name.to_owned());
        }
    }
}

fn twins(first: &str, second: &str) -> Problem {
    Problem::TwinHeaders { headers: [first.to_owned(), second.to_owned()] }
}
