//! Parquet files, written here by the `parquet` crate, and in `writers` by other programs.

use std::sync::Arc;

use ewah::ingest::{Options, Reader};
use ewah::{Kind, Source};
use parquet::basic::Compression;
use parquet::data_type::*;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;

use crate::sources::gzip;
use crate::{ids, names, read, try_read};

type Group<'a, 'b> = SerializedRowGroupWriter<'a, &'b mut Vec<u8>>;

fn file(fields: &str, groups: i64, fill: impl Fn(&mut Group, i64)) -> Vec<u8> {
    let schema = parse_message_type(&format!("message m {{ {fields} }}")).unwrap();
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut bytes = Vec::new();
    let mut writer =
        SerializedFileWriter::new(&mut bytes, Arc::new(schema), Arc::new(properties)).unwrap();
    for place in 0..groups {
        let mut group = writer.next_row_group().unwrap();
        fill(&mut group, place);
        group.close().unwrap();
    }
    writer.close().unwrap();
    bytes
}

fn column<T: DataType>(group: &mut Group, values: &[T::T], definition: &[i16], repetition: &[i16]) {
    let mut column = group.next_column().unwrap().unwrap();
    let [definition, repetition] =
        [definition, repetition].map(|levels| (!levels.is_empty()).then_some(levels));
    column.typed::<T>().write_batch(values, definition, repetition).unwrap();
    column.close().unwrap();
}

/// Checks that `value`, in a column declared as `field`, is of `kind` and equals `expected`.
#[track_caller]
fn check<T: DataType>(field: &str, value: T::T, kind: Kind, expected: &str) {
    let values = [value];
    let bytes = file(&format!("optional {field};"), 1, |group, _| {
        column::<T>(group, &values, &[0, 1], &[])
    });
    let (index, summary) = read(bytes, &Options::new());
    assert_eq!(summary.columns[0].kind, kind);
    assert_eq!(ids(&index, &*format!("v = {expected}")), "2");
    assert_eq!(ids(&index, "v IS NULL"), "1");
}

#[test]
fn logical_types_keep_their_meaning() {
    use Kind::*;
    let fixed = |bytes: &[u8]| FixedLenByteArray::from(bytes.to_vec());
    check::<BoolType>("boolean v", true, Flag, "true");
    check::<Int32Type>("int32 v (INTEGER(32,false))", -1, Int, "4294967295");
    check::<Int64Type>("int64 v", 1, Int, "1");
    for text in ["007", "1e02", "31", "NULL", "2026-03-01"] {
        check::<ByteArrayType>("binary v (STRING)", text.into(), Category, &format!("'{text}'"));
    }
    check::<Int32Type>("int32 v (DECIMAL(9,3))", -5, Decimal, "-0.005");
    check::<FixedLenByteArrayType>(
        "fixed_len_byte_array(2) v (DECIMAL(4,2))",
        fixed(&[0xfe, 0x0c]),
        Decimal,
        "-5",
    );
    check::<FloatType>("float v", 0.1, Float, "0.1");
    check::<DoubleType>("double v", f64::INFINITY, Float, "inf");
    check::<DoubleType>("double v", 1e300, Float, "1e300");
    check::<FixedLenByteArrayType>(
        "fixed_len_byte_array(2) v (FLOAT16)",
        fixed(&[0, 0xc1]),
        Float,
        "-2.5",
    );
    check::<Int32Type>("int32 v (DATE)", -1, Date, "1969-12-31");
    let time = "'1970-01-01T00:00:01.5Z'";
    check::<Int64Type>("int64 v (TIMESTAMP_MILLIS)", 1500, Time, time);
    check::<Int64Type>("int64 v (TIMESTAMP(NANOS,false))", 1_500_000_000, Time, time);
    check::<Int96Type>("int96 v", vec![1_500_000_000, 0, 2_440_588].into(), Time, time);
    check::<Int32Type>("int32 v (TIME(MILLIS,true))", 3_600_000, Category, "'01:00:00'");
    check::<ByteArrayType>("binary v (STRING)", "北京".into(), Category, "北京");
    let uuid = "'abababab-abab-abab-abab-abababababab'";
    check::<FixedLenByteArrayType>(
        "fixed_len_byte_array(16) v (UUID)",
        fixed(&[0xab; 16]),
        Category,
        uuid,
    );
}

#[test]
fn a_stored_notation_does_not_misread_numbers_and_dates() {
    let options = Options::new().decimal_comma(true).date_format("%Y-%d-%m".parse().unwrap());
    let (index, _) = read("n;day\n2,5;1970-13-02", &options);
    let bytes = file("required double n; required int32 day (DATE);", 1, |group, _| {
        column::<DoubleType>(group, &[1.234], &[], &[]);
        column::<Int32Type>(group, &[1], &[], &[]);
    });
    let source = Source::reader("later", &bytes[..]);
    let (index, _) = Reader::new(&Options::new()).update(&index, [source]).unwrap();
    assert_eq!(ids(&index, "n = 1.234 AND day = 1970-01-02"), "2");
}

/// Two groups of three rows, whose lists have two items, none, and a null and an item.
fn nested() -> Vec<u8> {
    let fields = "required int64 id;
        optional group likes (LIST) { repeated group list { optional binary element (STRING); } }
        optional group home { required int32 floor; }";
    file(fields, 2, |group, place| {
        column::<Int64Type>(group, &[1, 2, 3].map(|id| id + 10 * place), &[], &[]);
        let likes = ["go", "a,\"b", "go"].map(ByteArray::from);
        column::<ByteArrayType>(group, &likes, &[3, 3, 1, 2, 3], &[0, 1, 0, 0, 1]);
        column::<Int32Type>(group, &[7], &[0, 1, 0], &[]);
    })
}

#[test]
fn lists_and_structs_are_read_from_a_file_or_a_stream() {
    let options = Options::new().id("id").list("likes");
    let saved = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&saved, nested()).unwrap();
    let from_path = Reader::new(&options).read([saved.path()]).unwrap();
    for (index, summary) in [from_path, read(nested(), &options), read(gzip(&nested()), &options)] {
        assert_eq!(names(&summary), ["likes", "home.floor"]);
        assert_eq!(ids(&index, "likes = go"), "1 3 11 13");
        assert_eq!(ids(&index, "likes = 'a,\"b'"), "1 11");
        assert_eq!(ids(&index, "likes IS NULL AND home.floor = 7"), "2 12");
    }
    assert_eq!(names(&read(nested(), &options.exclude(["home"])).1), ["likes"]);
}

#[test]
fn groups_may_be_long_or_absent() {
    let values: Vec<i64> = (1..=5000).collect();
    let with_groups = |groups| {
        file("required int64 n;", groups, |group, _| column::<Int64Type>(group, &values, &[], &[]))
    };
    assert_eq!(ids(&read(with_groups(2), &Options::new()).0, "n = 4999"), "4999 9999");
    assert_eq!(names(&read(with_groups(0), &Options::new()).1), ["n"]);
}

#[test]
fn bytes_that_are_not_text_are_refused_unless_excluded() {
    let values = ["a".into(), vec![0xff].into()];
    let bytes =
        file("required binary v;", 1, |group, _| column::<ByteArrayType>(group, &values, &[], &[]));
    crate::assert_stops(&bytes, &Options::new(), 2, "`v`");
    assert_eq!(read(&bytes, &Options::new().exclude(["v"])).1.rows, 2);
}

#[test]
fn a_bad_value_names_its_row_once_and_the_way_out() {
    let bytes = file("required binary x;", 1, |group, _| {
        column::<ByteArrayType>(group, &["a".into(), vec![0xff].into()], &[], &[]);
    });
    let message = try_read(bytes, &Options::new()).unwrap_err().message_in(crate::FLAGS);
    assert!(message.starts_with("data.csv, row 2: `"), "{message}");
    assert!(message.ends_with("(--exclude)"), "{message}");
}

#[test]
fn damage_never_panics_or_loses_rows() {
    let whole = nested();
    for place in 5..whole.len() {
        assert!(try_read(&whole[..place], &Options::new()).is_err(), "{place}");
        for mask in [1, 0xff] {
            let mut damaged = whole.clone();
            damaged[place] ^= mask;
            if let Ok((_, summary)) = try_read(damaged, &Options::new()) {
                assert_eq!(summary.rows, 6, "{place}");
            }
        }
    }
}

#[test]
fn files_of_other_writers_give_the_index_of_their_csv() {
    let csv = "id,vip,spend,share,joined,seen,city,likes,home.floor\n\
        1,true,1.25,0.1,2026-03-02,2026-03-01 02:00,c1,a;b1,-1\n\
        2,false,2.50,0.2,2026-03-03,2026-03-01 02:00,,a;b2,-2";
    let options = Options::new().id("id").list("likes");
    let expected =
        read(csv, &options.clone().kind("share", Kind::Float)).0.profiles([1, 2]).unwrap();
    for name in ["duckdb-v1", "duckdb-v2", "pyarrow", "pyarrow-old"] {
        let path = format!("{}/tests/ingest/writers/{name}.parquet", env!("CARGO_MANIFEST_DIR"));
        let (index, _) = read(std::fs::read(path).unwrap(), &options);
        assert_eq!(index.profiles([1, 2]).unwrap(), expected, "{name}");
    }
}

#[cfg(feature = "cli")]
#[test]
fn the_command_reports_a_decoders_panic_as_one_error() {
    let whole = nested();
    let changes = (5..whole.len()).flat_map(|place| [1, 2, 4, 0xff].map(|mask| (place, mask)));
    let mut damaged = changes.map(|(place, mask)| {
        let mut damaged = whole.clone();
        damaged[place] ^= mask;
        damaged
    });
    let is_caught = |bytes: &Vec<u8>| {
        let outcome = try_read(bytes, &Options::new());
        outcome.is_err_and(|error| error.to_string().contains("cannot be decoded"))
    };
    let bytes = damaged.find(is_caught).expect("some damage makes the decoder panic");
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_ewah"));
    let output = command.args(["count", "-"]).write_stdin(bytes).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), stderr.lines().count()), (Some(1), 1), "{stderr}");
}

fn numbers(ids: &[i64], values: &[f64]) -> Vec<u8> {
    file("required int64 id; required double x;", 1, |group, _| {
        column::<Int64Type>(group, ids, &[], &[]);
        column::<DoubleType>(group, values, &[], &[]);
    })
}

#[test]
fn options_and_other_formats_apply_to_typed_columns() {
    let bytes = numbers(&[1, -2, 3], &[1.0, f64::NAN, -1.0]);
    let by_id = || Options::new().id("id");
    for (options, query, members) in [
        (by_id(), "x IS NULL", "-2"),
        (by_id().null("-1"), "x IS NULL", "-2 3"),
        (by_id().kind("x", Kind::Int), "x = -1", "3"),
        (by_id().kind("x", Kind::Category), "x = '1'", "1"),
        (by_id().null_in("id", "-2").skip_missing_ids(true), "x < 0 OR x IS NULL", "3"),
    ] {
        assert_eq!(ids(&read(&bytes, &options).0, query), members, "{options}");
    }
    for order in [[&bytes[..], b"id;x\n4;2,5"], [b"id;x\n4;2,5", &bytes[..]]] {
        let sources = order.map(|bytes| Source::reader("part", bytes));
        let (index, summary) = Reader::new(&by_id()).read(sources).unwrap();
        assert_eq!(summary.columns[0].kind, Kind::Float);
        assert_eq!(index.select("*").unwrap().sum("x").unwrap(), 2.5.into());
    }
    let infinite = numbers(&[1], &[f64::INFINITY]);
    let beside = |csv: &[u8]| {
        let sources = [&infinite[..], csv].map(|bytes| Source::reader("part", bytes));
        Reader::new(&by_id()).read(sources).map(|(index, _)| index)
    };
    assert_eq!(ids(&beside(b"id,x\n2,7").unwrap(), "x > 8"), "1");
    assert!(beside(b"id,x\n2,9007199254740993").unwrap_err().to_string().contains("rounded"));

    let (index, _) = read("id,x\n1,7\n3,8", &by_id());
    let (_, summary) = crate::try_update(&index, &bytes, &Options::new()).unwrap();
    assert_eq!(summary.columns[0].kind, Kind::Int);
}

#[test]
fn a_folder_is_its_files_and_its_partitions_are_columns() {
    let folder = tempfile::tempdir().unwrap();
    let write = |path: &str, bytes: &[u8]| {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).map(|()| path).unwrap()
    };
    write("_SUCCESS", b"not data");
    let files = [
        write("year=2025/city=New%20York/a.parquet", &numbers(&[1, 2], &[0.5, 1.5])),
        write("year=2026/city=__HIVE_DEFAULT_PARTITION__/b.parquet", &numbers(&[3], &[2.5])),
        write("year=2026/city=Oslo/c.csv", b"id,city\n4,Rome"),
    ];
    let options = Options::new().id("id").kind("year", Kind::Int);
    for sources in [vec![folder.path().to_owned()], files.to_vec()] {
        let (index, _) = Reader::new(&options).read(sources.iter().map(Source::path)).unwrap();
        let queries = ["year < 2026 AND city = 'New York'", "city IS NULL", "city = Rome"];
        assert_eq!(queries.map(|query| ids(&index, query)), ["1 2", "3", "4"]);
    }
}
