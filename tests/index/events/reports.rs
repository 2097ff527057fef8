//! Funnels, retention, trends and listings of random logs, against a model and SQLite.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use ewah::index::{EventListing, Funnel, Retention, RowFormat, Selection, Step, Trend};
use ewah::{TagIndex, Threads, Time};
use fastrand::Rng;
use rusqlite::Connection;

use crate::index_of;

const SECOND: i64 = 1_000_000;
const DAY: i64 = 86_400 * SECOND;
/// Monday, 2026-03-02.
const START: i64 = 20_514 * DAY;

#[derive(Clone, Copy)]
struct Event {
    user: u64,
    time: i64,
    kind: u8,
    amount: Option<i64>,
}

/// A bit for each kind that matches.
#[derive(Clone, Copy)]
struct Kinds(u8);

impl Kinds {
    fn has(self, event: &Event) -> bool {
        self.0 >> event.kind & 1 == 1
    }

    /// As a query, and as SQL.
    fn text(self) -> String {
        let kinds = (0..4).filter(|kind| self.0 >> kind & 1 == 1).map(|kind| format!("'k{kind}'"));
        format!("kind IN ({})", Vec::from_iter(kinds).join(", "))
    }
}

#[derive(Clone, Copy)]
struct Questions {
    steps: [Kinds; 3],
    window: i64,
    /// The days of a period.
    days: i64,
    periods: usize,
}

#[derive(Debug, Default, PartialEq)]
struct Answers {
    funnel: Vec<u64>,
    /// By `user % 3`, which is missing where it is 0.
    groups: BTreeMap<String, Vec<u64>>,
    /// By first day: the size and the returns.
    retention: Vec<(String, Vec<u64>)>,
    /// By first day: profiles, events and the sum.
    trend: Vec<(String, [i64; 3])>,
    /// Sorted, since events with one time have no order.
    events: Vec<String>,
}

fn time(micros: i64) -> Time {
    Time::from_unix_micros(micros).unwrap()
}

fn index(users: impl Iterator<Item = u64> + Clone, events: &[Event]) -> TagIndex {
    let known = BTreeSet::from_iter(users.clone());
    index_of(|builder| {
        for user in users {
            let team = Some(user % 3).filter(|&team| team > 0).map(|team| format!("t{team}"));
            builder.profile(user)?.set("number", user as i64)?.set("team", team)?;
        }
        for event in events.iter().filter(|event| known.contains(&event.user)) {
            let mut added = builder.event(event.user)?;
            added.set("time", time(event.time))?.set("kind", format!("k{}", event.kind))?;
            added.set("amount", event.amount)?;
        }
        Ok(())
    })
}

impl Questions {
    fn period(self, event: &Event) -> i64 {
        (event.time - START) / (self.days * DAY)
    }

    fn label(self, period: i64) -> String {
        time(START + period * self.days * DAY).date().to_string()
    }

    fn ask(self, members: &Selection, parts: usize) -> Answers {
        let [first, second, _] = self.steps.map(Kinds::text);
        let window = Duration::from_micros(self.window as u64);
        let funnel = Funnel::new(self.steps.map(Kinds::text), window).unwrap();
        let step = if self.days == 1 { Step::Day } else { Step::Week };
        let retention = Retention::by(step).start(&first).unwrap().returning(&second).unwrap();
        let trend = Trend::by(step).of(&first).unwrap().sum("amount");

        let mut answers = Answers::default();
        answers.funnel.clone_from(&members.funnel(&funnel).unwrap()[0].reached);
        for row in members.funnel(&funnel.group("team")).unwrap() {
            assert!(answers.groups.insert(row.group.unwrap().to_string(), row.reached).is_none());
        }
        for row in members.retention(&retention.periods(self.periods)).unwrap().rows {
            answers
                .retention
                .push((row.period.to_string(), [vec![row.size], row.returned].concat()));
        }
        for row in members.trend(&trend).unwrap() {
            let sum = row.sum.unwrap().to_string().parse().unwrap();
            answers
                .trend
                .push((row.period.to_string(), [row.profiles as i64, row.events as i64, sum]));
        }
        let (columns, mut csv) = (EventListing::new().columns(["time", "kind"]), Vec::new());
        members.events(&second, &columns).unwrap().write_to(&mut csv, RowFormat::Csv).unwrap();
        let lines = Vec::from_iter(str::from_utf8(&csv).unwrap().lines().skip(1));
        assert!(lines.is_sorted_by_key(|line| {
            let mut cells = line.split(',');
            let user = cells.next().unwrap().parse::<u64>().unwrap();
            (ewah::Id::from(user).part(parts), user, cells.next().unwrap().parse::<Time>().unwrap())
        }));
        answers.events.extend(lines.into_iter().map(String::from));
        answers.events.sort();
        answers
    }

    /// Tries every way to go on from the events in `taken`. They are in order of time.
    fn level(self, events: &[Event], taken: &mut Vec<usize>) -> usize {
        let Some(step) = self.steps.get(taken.len()) else { return taken.len() };
        let earliest = taken.last().map_or(i64::MIN, |&last| events[last].time);
        let latest = taken.first().map_or(i64::MAX, |&first| events[first].time + self.window);
        let mut best = taken.len();
        for next in events.partition_point(|event| event.time < earliest)..events.len() {
            if events[next].time > latest {
                break;
            }
            if step.has(&events[next]) && !taken.contains(&next) {
                taken.push(next);
                best = best.max(self.level(events, taken));
                taken.pop();
            }
        }
        best
    }

    fn model(self, log: &[Event], is_member: impl Fn(u64) -> bool) -> Answers {
        let ([first, second, _], mut answers) = (self.steps, Answers::default());
        let end = log.iter().map(|event| self.period(event)).max().unwrap();
        let mut events = Vec::from_iter(log.iter().copied().filter(|event| is_member(event.user)));
        events.sort_by_key(|event| (event.user, event.time));
        let (mut cohorts, mut trend) = (BTreeMap::new(), BTreeMap::<_, [i64; 3]>::new());
        answers.funnel = vec![0; 3];
        for own in events.chunk_by(|a, b| a.user == b.user) {
            for step in 0..self.level(own, &mut Vec::new()) {
                let team = ["", "t1", "t2"][own[0].user as usize % 3];
                answers.funnel[step] += 1;
                answers.groups.entry(team.into()).or_insert(vec![0; 3])[step] += 1;
            }
            let periods = |kinds: Kinds| {
                BTreeSet::from_iter(own.iter().filter(|it| kinds.has(it)).map(|it| self.period(it)))
            };
            let (starts, returns) = (periods(first), periods(second));
            if let Some(&start) = starts.first() {
                let width = 1 + self.periods.min((end - start) as usize);
                for (later, count) in (0..).zip(cohorts.entry(start).or_insert(vec![0; width])) {
                    *count += u64::from(later == 0 || returns.contains(&(start + later)));
                }
            }
            for period in starts {
                trend.entry(period).or_default()[0] += 1;
            }
            for event in own.iter().filter(|event| first.has(event)) {
                let figures = trend.entry(self.period(event)).or_default();
                figures[1] += 1;
                figures[2] += event.amount.unwrap_or(0);
            }
        }
        answers.retention.extend(cohorts.into_iter().map(|(start, row)| (self.label(start), row)));
        if let Some((&low, &high)) = trend.keys().next().zip(trend.keys().next_back()) {
            let row = |period| (self.label(period), trend.remove(&period).unwrap_or_default());
            answers.trend.extend((low..=high).map(row));
        }
        let line = |it: &Event| format!("{},{},k{}", it.user, time(it.time), it.kind);
        answers.events.extend(events.iter().filter(|event| second.has(event)).map(line));
        answers.events.sort();
        answers
    }

    /// SQL gives no rows for what is 0.
    fn check_with_sqlite(self, log: &[Event], least_user: u64, answers: &Answers) {
        let db = Connection::open_in_memory().unwrap();
        db.execute("CREATE TABLE e(user, time, kind, amount, day, text)", ()).unwrap();
        let start = if self.days == 1 { "" } else { ", '-6 days', 'weekday 1'" };
        let insert = format!(
            "INSERT INTO e VALUES (?1, ?2, 'k' || ?3, ?4, date(?2 / {SECOND}, 'unixepoch'{start}), \
             strftime('%Y-%m-%dT%H:%M:%SZ', ?2 / {SECOND}, 'unixepoch'))"
        );
        for it in log.iter().filter(|event| event.user >= least_user) {
            db.execute(&insert, (it.user as i64, it.time, it.kind, it.amount)).unwrap();
        }
        let [a, b, c] =
            self.steps.map(|it| format!("(SELECT rowid n, * FROM e WHERE {})", it.text()));
        let ask = |sql: String| {
            let mut statement = db.prepare(&sql).unwrap();
            let lines = statement.query_map((), |row| row.get::<_, String>(0)).unwrap();
            Vec::from_iter(lines.map(Result::unwrap))
        };
        let Self { window, days, periods, .. } = self;

        let funnel = ask(format!(
            "SELECT format('[%d, %d, %d]', count(DISTINCT a.user), count(DISTINCT b.user), count(DISTINCT c.user))
             FROM {a} a
             LEFT JOIN {b} b ON b.user = a.user AND b.n != a.n AND b.time BETWEEN a.time AND a.time + {window}
             LEFT JOIN {c} c ON c.user = a.user AND c.n NOT IN (a.n, b.n) AND c.time BETWEEN b.time AND a.time + {window}"
        ));
        assert_eq!(funnel, [format!("{:?}", answers.funnel)]);

        let retention = ask(format!(
            "WITH s AS (SELECT user, min(day) first FROM {a} GROUP BY user),
             r AS (SELECT user, first, 0 later FROM s UNION
                   SELECT user, first, (unixepoch(day) - unixepoch(first)) / 86400 / {days} FROM s JOIN {b} USING (user))
             SELECT format('%s %d %d', first, later, count(*)) FROM r
             WHERE later BETWEEN 0 AND {periods} GROUP BY first, later ORDER BY first, later"
        ));
        let cells = answers.retention.iter().flat_map(|(day, row)| {
            let counted = row.iter().enumerate().filter(|(_, count)| **count > 0);
            counted.map(move |(later, count)| format!("{day} {later} {count}"))
        });
        assert_eq!(retention, Vec::from_iter(cells));

        let trend = ask(format!(
            "SELECT format('%s [%d, %d, %d]', day, count(DISTINCT user), count(*), sum(amount))
             FROM {a} GROUP BY day ORDER BY day"
        ));
        let rows = answers.trend.iter().filter(|(_, figures)| figures[1] > 0);
        assert_eq!(trend, Vec::from_iter(rows.map(|(day, figures)| format!("{day} {figures:?}"))));

        let events =
            ask(format!("SELECT format('%d,%s,%s', user, text, kind) FROM {b} ORDER BY 1"));
        assert_eq!(events, answers.events);
    }
}

fn event(rng: &mut Rng, user: u64, time: i64) -> Event {
    let amount = Some(rng.i64(-50..1000)).filter(|_| rng.u8(..4) > 0);
    Event { user, time: START + time, kind: rng.u8(..4), amount }
}

#[test]
fn small_logs_agree_with_the_model_and_sqlite_whole_and_in_parts() {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        // Few times make ties, and the last users have no events.
        let (users, unit, times) =
            (rng.u64(2..30), [SECOND, DAY / 2, 3 * DAY][rng.usize(..3)], rng.i64(1..20));
        let mut log = Vec::new();
        for user in 0..2 {
            log.push(Event { amount: Some(1), ..event(rng, user, 0) });
        }
        for _ in 0..rng.usize(..200) {
            let (user, time) = (rng.u64(..users), rng.i64(0..times) * unit);
            log.push(event(rng, user, time));
        }
        let questions = Questions {
            steps: [(); 3].map(|()| Kinds(rng.u8(1..16))),
            window: rng.i64(0..4) * unit,
            days: [1, 7][rng.usize(..2)],
            periods: rng.usize(..12),
        };
        let least = [0, rng.u64(..users + 3)][rng.usize(..2)];
        let (whole, query) = (index(0..users + 3, &log), format!("number >= {least}"));

        let answers = questions.ask(&whole.select(&query).unwrap(), 1);
        assert_eq!(answers, questions.model(&log, |user| user >= least), "seed {seed}");
        questions.check_with_sqlite(&log, least, &answers);
        let parts = crate::in_parts(&whole, rng);
        assert_eq!(
            questions.ask(&parts.select(&query).unwrap(), parts.part_count()),
            answers,
            "seed {seed}"
        );
    }
}

#[test]
fn a_profile_with_half_of_a_large_log_counts_once_on_any_number_of_threads() {
    const USERS: u64 = 70_000;
    const BUSY: u64 = 65_000;
    let rng = &mut Rng::with_seed(1);
    // Enough events and bits of time for the work to be shared.
    let log = Vec::from_iter((0..400_000).map(|number| {
        let (user, time) =
            (if number % 2 == 0 { BUSY } else { rng.u64(..USERS) }, rng.i64(0..90 * DAY));
        event(rng, user, time)
    }));
    let index = index(0..USERS, &log);
    let steps = [Kinds(0b1111), Kinds(0b0010), Kinds(0b0110)];
    let questions = Questions { steps, window: 100 * SECOND, days: 7, periods: 20 };
    let four = Threads::new(4.try_into().unwrap()).unwrap();
    for (users, threads) in
        [(0..USERS, &four), (1..BUSY + 1, &four), (BUSY..BUSY + 9, &Threads::one())]
    {
        let members = index.select(format!("number >= {} AND number < {}", users.start, users.end));
        let members = members.unwrap();
        let answers = threads.run(|| questions.ask(&members, 1));
        assert!(answers == questions.model(&log, |user| users.contains(&user)), "{users:?}");
    }
}
