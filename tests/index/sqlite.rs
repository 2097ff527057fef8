//! Random tables and filters, against SQLite.

use ewah::TagIndex;
use fastrand::Rng;
use rusqlite::types::Value as Sql;
use rusqlite::{Connection, params_from_iter};

use crate::check::{self, Copies};
use crate::filter::{Filter, Test};
use crate::random::{self, IdForm};
use crate::table::{Key, Table};

/// A table in SQLite: `profiles(row, id)`, and `cN(row, key)` for column N.
pub struct Database(Connection);

impl Database {
    pub fn of(table: &Table) -> rusqlite::Result<Self> {
        let db = Connection::open_in_memory()?;
        db.execute_batch("BEGIN; CREATE TABLE profiles(row INTEGER PRIMARY KEY, id TEXT UNIQUE)")?;
        for (id, row) in table.ids.iter().zip(0_i64..) {
            db.execute("INSERT INTO profiles VALUES (?, ?)", (row, id.to_string()))?;
        }
        for (number, column) in table.columns.iter().enumerate() {
            db.execute(&format!("CREATE TABLE c{number}(row, key)"), ())?;
            let mut insert = db.prepare(&format!("INSERT INTO c{number} VALUES (?, ?)"))?;
            for &(row, place) in &column.cells {
                insert.execute((row as i64, sql(&column.values[place].first)))?;
            }
        }
        db.execute_batch("COMMIT")?;
        Ok(Self(db))
    }

    /// The rows that `select` gives. It can use the table `audience(row)` of `filter`'s matches.
    pub fn ask(&self, filter: &Filter, select: &str) -> rusqlite::Result<Vec<Vec<Key>>> {
        let mut parameters = Parameters::default();
        let audience = format!("SELECT row FROM profiles WHERE {}", parameters.condition(filter));
        let mut statement = self.0.prepare(&format!("WITH audience AS ({audience}) {select}"))?;
        let width = statement.column_count();
        let keys = |row: &rusqlite::Row| (0..width).map(|place| row.get(place).map(key)).collect();
        statement.query_map(params_from_iter(parameters.0), keys)?.collect()
    }

    /// For each row, whether it matches.
    pub fn matches(&self, filter: &Filter) -> rusqlite::Result<Vec<bool>> {
        let mut parameters = Parameters::default();
        let text = format!("SELECT {} FROM profiles ORDER BY row", parameters.condition(filter));
        self.0
            .prepare(&text)?
            .query_map(params_from_iter(parameters.0), |row| row.get(0))?
            .collect()
    }
}

fn sql(key: &Key) -> Sql {
    match key.clone() {
        Key::Int(int) => int.into(),
        Key::Real(real) => real.into(),
        Key::Text(text) => text.into(),
    }
}

fn key(value: Sql) -> Key {
    match value {
        Sql::Integer(int) => Key::Int(int),
        Sql::Real(real) => Key::Real(real),
        Sql::Text(text) => Key::Text(text),
        other => panic!("{other:?} is no key"),
    }
}

/// Calls `check` on random tables of every kind, each with its database and its index.
pub fn with_random_tables(
    count: usize,
    check: impl Fn(&Table, &Database, &TagIndex, &mut Rng) -> rusqlite::Result<()>,
) -> rusqlite::Result<()> {
    (0..count).try_for_each(|seed| {
        println!("seed {seed}");
        let rng = &mut Rng::with_seed(seed as u64);
        let table =
            random::table([0, 1, 17, 65, 130, 200, 300][seed % 7], IdForm::ALL[seed % 4], rng);
        check(&table, &Database::of(&table)?, &table.index(), rng)
    })
}

/// The values for the `?`s in the SQL made so far.
#[derive(Default)]
struct Parameters(Vec<Sql>);

impl Parameters {
    fn bind(&mut self, text: &str, keys: &[&Key]) -> String {
        self.0.extend(keys.iter().copied().map(sql));
        text.to_owned()
    }

    fn list(&mut self, values: impl Iterator<Item = Sql>) -> String {
        let before = self.0.len();
        self.0.extend(values);
        vec!["?"; self.0.len() - before].join(",")
    }

    fn condition(&mut self, filter: &Filter) -> String {
        let has = |column, test: &str| format!("row IN (SELECT row FROM c{column} WHERE {test})");
        let text = match filter {
            Filter::Everyone => "1".to_owned(),
            Filter::Tag(column, tag) => has(column, &self.bind("key = ?", &[&tag.first])),
            Filter::Has(column, test) => has(column, &self.test(test)),
            Filter::HasOnlyOthers(column, test) => {
                format!("{} AND NOT {}", has(column, "1"), has(column, &self.test(test)))
            }
            Filter::IsNull(column) => format!("NOT {}", has(column, "1")),
            Filter::Ids(ids) => {
                format!("id IN ({})", self.list(ids.iter().map(|id| id.to_string().into())))
            }
            Filter::Not(operand) => format!("NOT {}", self.condition(operand)),
            Filter::And(operands) => self.join(operands, " AND "),
            Filter::Or(operands) => self.join(operands, " OR "),
            Filter::Xor(operands) => format!("({}) % 2", self.join(operands, "+")),
            Filter::AtLeast(needed, operands) => {
                format!("{} >= {needed}", self.join(operands, "+"))
            }
        };
        format!("({text})")
    }

    fn join(&mut self, operands: &[Filter], operator: &str) -> String {
        Vec::from_iter(operands.iter().map(|operand| self.condition(operand))).join(operator)
    }

    fn test(&mut self, test: &Test) -> String {
        const BETWEEN: &str = "key BETWEEN ? AND ?";
        match test {
            Test::In(values) => {
                let (single, days): (Vec<_>, _) = values.iter().partition(|v| v.first == v.last);
                let single =
                    format!("key IN ({})", self.list(single.iter().map(|v| sql(&v.first))));
                let days = days.iter().map(|day| self.bind(BETWEEN, &[&day.first, &day.last]));
                Vec::from_iter([single].into_iter().chain(days)).join(" OR ")
            }
            Test::Between(low, high) => self.bind(BETWEEN, &[&low.first, &high.last]),
            Test::Less(high) => self.bind("key < ?", &[&high.first]),
            Test::AtMost(high) => self.bind("key <= ?", &[&high.last]),
            Test::Greater(low) => self.bind("key > ?", &[&low.last]),
            Test::AtLeast(low) => self.bind("key >= ?", &[&low.first]),
        }
    }
}

#[test]
fn random_filters_select_what_sqlite_does() -> rusqlite::Result<()> {
    const SIZES: [usize; 9] = [0, 1, 2, 17, 63, 64, 65, 128, 250];
    for seed in 0..72 {
        println!("seed {seed}");
        let rng = &mut Rng::with_seed(seed as u64);
        let table = random::table(SIZES[seed % SIZES.len()], IdForm::ALL[seed % 4], rng);
        let database = Database::of(&table)?;
        let copies =
            Copies::of(if seed < 36 { table.index() } else { table.index_with_repeated_ids(rng) });
        let strangers = random::strangers(&table, rng);
        for round in 0..60 {
            let filter = random::filter(&table, [0, 0, 0, 1, 2, 3][round % 6], rng);
            let (query, matches) = (filter.query(&table), database.matches(&filter)?);
            assert_eq!(filter.matches(&table), matches, "the two oracles on {query}");
            for index in &copies.indexes {
                check::selects(index, &query, &table.ids, &matches, rng);
            }
            let [index, ..] = &copies.indexes;
            let from_text = index.select(query.to_string()).unwrap();
            assert_eq!(from_text.count(), matches.iter().filter(|&&m| m).count() as u64, "{query}");
            assert_eq!(index.explain(&query).unwrap().count(), from_text.count(), "{query}");
            assert!(strangers.iter().all(|id| !from_text.contains(id).unwrap()), "{query}");
        }
    }
    Ok(())
}
