//! Every command that reads an index, and how far its output on a dataset may differ.

/// What must be the same on a dataset as on one index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Same {
    Bytes,
    /// Any member's spelling may label a value.
    ButForSpelling,
    /// The members are unsorted.
    Lines,
    /// Members tie, so only their values have an order.
    LastColumn,
    /// Profiles are unsorted, but each one's events are in order.
    EventsOfEachProfile,
    /// A sample or a page of the lines that this other command prints.
    ShareOf(&'static str),
    /// All but the sizes, the parts and the version.
    Facts,
    /// Both fail, in the same words.
    Error,
}

use Same::*;

/// `ID1` and `ID2` stand for the ids of the first two profiles.
pub const OF_PROFILES: &[(&str, Same)] = &[
    ("count INDEX", Bytes),
    ("count INDEX 'rare OR sparse > 100'", Bytes),
    ("count INDEX 'NOT rare AND (city = oslo OR age BETWEEN 20 AND 30) AND languages = C'", Bytes),
    ("count INDEX \"email LIKE '%.org' AND joined < 2025-07-01 AND spend IS NOT NULL\"", Bytes),
    ("count INDEX \"@bucket('a') < 50 OR @id IN ('ID1', 'nobody')\"", Bytes),
    ("count INDEX 'seen IN LAST 20 DAYS' --as-of 2026-02-10 --time-zone Asia/Tokyo", Bytes),
    ("count INDEX 'hair IN (lnog, short)'", Bytes),
    ("count INDEX vip --ids some.txt --json", Bytes),
    ("count INDEX - < queries.txt", Bytes),
    ("count INDEX rarre", Error),
    ("count INDEX 'age = old'", Error),
    ("ids INDEX 'vip OR rare'", Lines),
    ("ids INDEX --ids - < some.txt", Lines),
    ("ids INDEX --by @id --after ID1 --offset 2 --limit 9", Bytes),
    ("ids INDEX 'score IS NOT NULL' --by score --offset 1 --limit 7", Bytes),
    ("ids INDEX 'score IS NOT NULL' --by score --ascending --after ID2", Bytes),
    ("ids INDEX chess --sample 6 --seed 3", ShareOf("ids INDEX chess")),
    ("ids INDEX chess --offset 3 --limit 5", ShareOf("ids INDEX chess")),
    ("ids INDEX --after nobody", Error),
    ("rows INDEX", Lines),
    ("rows INDEX hiking --by @id --json", Bytes),
    ("rows INDEX --select age --by age --limit 12", LastColumn),
    ("rows INDEX --select rare,sparse --by sparse --ascending", LastColumn),
    ("rows INDEX --sample 4 --seed 1", ShareOf("rows INDEX")),
    ("portrait INDEX vip --min-count 2", ButForSpelling),
    ("portrait INDEX 'age < 30' --base chess --top 8 --min-count 1", ButForSpelling),
    ("facet INDEX city --share --missing", ButForSpelling),
    ("facet INDEX hair --top 1", Bytes),
    ("facet INDEX languages vip --lift --sort lift --top 3", Bytes),
    ("facet INDEX hair --ids some.txt --lift", Bytes),
    ("facet INDEX interests --base vip --min-count 1", Bytes),
    ("facet INDEX email --top 4", Bytes),
    ("facet INDEX hair,rare --sum spend --sum ratio --mean age --sort sum --csv", Bytes),
    ("facet INDEX age,joined --step age=10 --step joined=quarter --min-count 2", Bytes),
    ("facet INDEX sparse --missing --sort value", Bytes),
    ("facet INDEX citty", Error),
    ("stats INDEX spend", Bytes),
    ("stats INDEX ratio vip", Bytes),
    ("stats INDEX seen --ids some.txt", Bytes),
    ("stats INDEX sparse", Bytes),
    ("stats INDEX age 'NOT *'", Bytes),
    ("overlap INDEX vip 'rare OR age < 30'", Bytes),
    ("show INDEX ID2 ID1", Bytes),
    ("show INDEX ID1 nobody", Error),
    ("export INDEX \"vip AND @id NOT LIKE 'user%'\" --to ranges -o -", Bytes),
    ("explain INDEX 'vip AND NOT (rare OR age < 30)' --json", Lines),
    ("schema INDEX", Bytes),
    ("info INDEX --json", Facts),
    ("verify INDEX", Bytes),
];

pub const OF_EVENTS: &[(&str, Same)] = &[
    ("count INDEX 'COUNT(event = cart) >= 2 AND NOT DID(event = refund)'", Bytes),
    ("count INDEX 'FUNNEL(event = view, event = cart WITHIN 20 DAYS) >= 2'", Bytes),
    ("count INDEX 'DID(event = refnud)'", Bytes),
    ("stats INDEX 'SUM(amount)' vip", Bytes),
    ("facet INDEX 'DISTINCT(page)' --mean 'DAYS(*)' --sum 'MAX(amount)'", Bytes),
    ("rows INDEX --select 'COUNT(*)' --by 'COUNT(*)' --limit 5", LastColumn),
    ("funnel INDEX 'event = view' 'event = cart' 'event = purchase' --within 30d", Bytes),
    ("funnel INDEX 'event = view' 'event = refund' --within 40d --group hair --where chess", Bytes),
    ("retention INDEX --step week", Bytes),
    ("retention INDEX --step week --start 'event = cart' --periods 3 --ids some.txt", Bytes),
    ("trend INDEX --step week --sum amount", Bytes),
    ("trend INDEX 'event = refund' --step day", Bytes),
    ("trend INDEX 'age > 30' --step day", Error),
    ("events INDEX", EventsOfEachProfile),
    ("events INDEX 'amount > 100' --select time,amount --where \"@id = 'ID1'\"", Bytes),
    ("events INDEX --offset 5 --limit 20", ShareOf("events INDEX")),
];

/// These show all that an index holds.
pub const OF_CONTENTS: &[(&str, Same)] = &[
    ("rows INDEX --by @id", Bytes),
    ("events INDEX", EventsOfEachProfile),
    ("schema INDEX", Bytes),
];

impl Same {
    /// `stdout` without what may differ.
    pub fn essence(self, stdout: &str) -> Vec<String> {
        let mut lines = Vec::from_iter(stdout.lines().map(str::to_owned));
        match self {
            Bytes | Error => return vec![stdout.to_owned()],
            ButForSpelling => return vec![stdout.to_lowercase()],
            ShareOf(_) => return vec![lines.len().to_string()],
            Lines => lines.sort(),
            EventsOfEachProfile => {
                lines.sort_by_key(|line| line.split(',').next().map(String::from))
            }
            LastColumn => lines.iter_mut().for_each(|it| *it = it.rsplit(',').take(1).collect()),
            Facts => lines.iter_mut().for_each(|line| *line = without_sizes(line)),
        }
        lines
    }
}

fn without_sizes(record: &str) -> String {
    let mut record: serde_json::Map<_, _> = serde_json::from_str(record).unwrap();
    record.retain(|key, _| !["size", "id_map", "parts", "version"].contains(&key.as_str()));
    // Each of the commonest values is a facet's row.
    if let Some(serde_json::Value::String(commonest)) = record.get_mut("commonest") {
        *commonest = commonest.to_lowercase();
    }
    serde_json::to_string(&record).unwrap()
}
