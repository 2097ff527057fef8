//! Each Arrow type as a column of a batch.

use std::sync::Arc;

use ewah::Batch;
use ewah::arrow::ColumnarError;
use ewah::arrow::arrow_array::types::*;
use ewah::arrow::arrow_array::*;
use ewah::arrow::arrow_buffer::i256;
use ewah::arrow::arrow_schema::{DataType, Field, TimeUnit};
use ewah::batch::{Column, Values, Zoning};

use crate::{batch_of, ints, lists, texts};

fn convert(array: impl Array + 'static) -> Result<Vec<Column>, ColumnarError> {
    let records = RecordBatch::try_from_iter([("v", Arc::new(array) as ArrayRef)]).unwrap();
    Batch::try_from(&records).map(Batch::into_columns)
}

#[track_caller]
fn check(array: impl Array + 'static, expected: Values) {
    assert_eq!(convert(array).unwrap(), [Column::new("v", expected)]);
}

#[track_caller]
fn check_second_row_is_refused(array: impl Array + 'static) {
    let error = convert(array).unwrap_err();
    assert_eq!((error.column(), error.row()), (Some("v"), Some(2)), "{error}");
}

fn decimal(units: i128, scale: u8) -> Values {
    Values::Decimals { units: vec![Some(units)], scale }
}

#[test]
fn integers_keep_their_extremes() {
    check(Int8Array::from(vec![i8::MIN]), ints(&[-128]));
    check(Int16Array::from(vec![i16::MIN]), ints(&[-32_768]));
    check(Int32Array::from(vec![i32::MIN]), ints(&[-(1 << 31)]));
    check(Int64Array::from(vec![i64::MIN]), ints(&[i64::MIN]));
    check(UInt8Array::from(vec![u8::MAX]), ints(&[255]));
    check(UInt16Array::from(vec![u16::MAX]), ints(&[65_535]));
    check(UInt32Array::from(vec![u32::MAX]), ints(&[(1 << 32) - 1]));
    check(UInt64Array::from(vec![u64::MAX]), Values::Unsigned(vec![Some(u64::MAX)]));
    check(NullArray::new(2), Values::Missing(2));
}

#[test]
fn durations_of_every_unit_count_microseconds() {
    let micros = || ints(&[90_000_000, -1_000_000]);
    check(DurationSecondArray::from(vec![90, -1]), micros());
    check(DurationMillisecondArray::from(vec![90_000, -1000]), micros());
    check(DurationMicrosecondArray::from(vec![90_000_000, -1_000_000]), micros());
    check(DurationNanosecondArray::from(vec![90_000_000_999, -999_999_001]), micros());
    check_second_row_is_refused(DurationSecondArray::from(vec![0, i64::MAX / 1_000_000 + 1]));
    check_second_row_is_refused(DurationMillisecondArray::from(vec![0, i64::MIN / 1000 - 1]));
}

#[test]
fn narrow_floats_have_their_shortest_digits_and_nan_is_missing() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut floats = vec![0.0, 0.1, 1e-4, 1e7, f32::MAX, f32::NAN, f32::NEG_INFINITY];
    for _ in 0..20_000 {
        floats.extend([f32::from_bits(random.u32(..)), random.i32(-9999..9999) as f32 / 100.0]);
    }
    let printed = |float: &f32| float.to_string().parse().ok().filter(|_| !float.is_nan());
    let expected = Values::Floats(floats.iter().map(printed).collect());
    check(Float32Array::from(floats), expected);

    let half = <Float16Type as ArrowPrimitiveType>::Native::from_f32(-2.5);
    check(Float16Array::from(vec![half]), Values::Floats(vec![Some(-2.5)]));
}

#[test]
fn decimals_of_every_width_and_scale_are_exact() {
    check(Decimal32Array::from(vec![-5]).with_data_type(DataType::Decimal32(9, 3)), decimal(-5, 3));
    let hundreds = Decimal64Array::from(vec![7]).with_data_type(DataType::Decimal64(9, -2));
    check(hundreds, decimal(700, 0));

    let wide = |units: &[i256], scale| {
        Decimal256Array::from(units.to_vec()).with_data_type(DataType::Decimal256(76, scale))
    };
    let power = |exponent| i256::from_i128(10).wrapping_pow(exponent);
    check(wide(&[power(40)], 38), decimal(10_i128.pow(20), 18));
    check(wide(&[i256::ONE], 38), decimal(1, 38));
    check_second_row_is_refused(wide(&[i256::ONE, power(40)], 2));
    check_second_row_is_refused(wide(&[i256::ONE, power(40) + i256::ONE], 38));
}

#[test]
fn times_of_every_unit_and_zone_are_read() {
    let time = |text: &str, zoning| Values::Times(vec![text.parse().ok()], zoning);
    let before = "1969-12-31T23:59:59Z";
    check(TimestampSecondArray::from(vec![-1]), time(before, Zoning::Local));
    let millis = TimestampMillisecondArray::from(vec![-1000]);
    check(millis.with_timezone("+00:00"), time(before, Zoning::Utc));
    let micros = TimestampMicrosecondArray::from(vec![-1_000_000]);
    check(micros.with_timezone("Asia/Tokyo"), time(before, Zoning::Offset));
    let nanos = TimestampNanosecondArray::from(vec![-1]);
    check(nanos, time("1969-12-31T23:59:59.999999Z", Zoning::Local));

    let day = Values::Dates(vec!["1969-12-31".parse().ok()]);
    check(Date32Array::from(vec![-1]), day.clone());
    check(Date64Array::from(vec![-86_400_000]), day);

    check(Time32SecondArray::from(vec![3600]), texts(&[Some("01:00:00")]));
    check(Time32MillisecondArray::from(vec![1500]), texts(&[Some("00:00:01.5")]));
    check(Time64MicrosecondArray::from(vec![1]), texts(&[Some("00:00:00.000001")]));
    check(Time64NanosecondArray::from(vec![1]), texts(&[Some("00:00:00.000000001")]));
}

#[test]
fn every_form_of_text_is_the_same_text() {
    let words = vec![Some("007"), None, Some(""), Some("007"), Some("北京, and a long tail")];
    let bytes = || words.iter().map(|word| word.map(str::as_bytes));
    check(StringArray::from(words.clone()), texts(&words));
    check(LargeStringArray::from(words.clone()), texts(&words));
    check(StringViewArray::from(words.clone()), texts(&words));
    check(BinaryArray::from_iter(bytes()), texts(&words));
    check(LargeBinaryArray::from_iter(bytes()), texts(&words));
    check(BinaryViewArray::from_iter(bytes()), texts(&words));
    check(Int8DictionaryArray::from_iter(words.clone()), texts(&words));
    check(Int8DictionaryArray::from_iter([None::<&str>]), texts(&[None]));
    check(Int16RunArray::from_iter(words.clone()).slice(1, 4), texts(&words[1..]));

    let fixed = FixedSizeBinaryArray::try_from_iter([[0x0a, 0xff]].into_iter()).unwrap();
    check(fixed, texts(&[Some("0aff")]));
}

#[test]
fn every_form_of_list_is_the_same_list_also_when_sliced() {
    let rows = || [Some(vec![Some(1), Some(2)]), None, Some(vec![Some(3), None])];
    let arrays: [ArrayRef; 5] = [
        Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(rows())),
        Arc::new(LargeListArray::from_iter_primitive::<Int32Type, _, _>(rows())),
        Arc::new(ListViewArray::from_iter_primitive::<Int32Type, _, _>(rows())),
        Arc::new(LargeListViewArray::from_iter_primitive::<Int32Type, _, _>(rows())),
        Arc::new(FixedSizeListArray::from_iter_primitive::<Int32Type, _, _>(rows(), 2)),
    ];
    for array in arrays {
        let expected = lists("v", Values::Ints(vec![Some(3), None]), &[0, 2]);
        assert_eq!(convert(array.slice(1, 2)).unwrap(), [expected], "{}", array.data_type());
    }
}

#[test]
fn values_under_a_null_struct_are_not_read() {
    let days = Arc::new(Date32Array::from(vec![0, i32::MAX]));
    let fields = vec![Field::new("day", DataType::Date32, false)];
    let structs = StructArray::new(fields.into(), vec![days], Some(vec![true, false].into()));
    let expected = Values::Dates(vec!["1970-01-01".parse().ok(), None]);
    assert_eq!(convert(structs).unwrap(), [Column::new("v.day", expected)]);
}

#[test]
fn a_value_out_of_range_names_its_row_and_column() {
    check_second_row_is_refused(Date32Array::from(vec![0, i32::MAX]));
    check_second_row_is_refused(TimestampSecondArray::from(vec![0, i64::MAX]));
    check_second_row_is_refused(Time32SecondArray::from(vec![0, 86_400]));
    check_second_row_is_refused(Time32SecondArray::from(vec![0, -1]));
    check_second_row_is_refused(BinaryArray::from(vec![&b"a"[..], &[0xff]]));
    let days = [Some(vec![Some(0); 3]), Some(vec![Some(i32::MAX)])];
    check_second_row_is_refused(ListArray::from_iter_primitive::<Date32Type, _, _>(days));
}

#[test]
fn a_dictionary_cannot_stand_for_unbounded_text() {
    let long = Arc::new(StringArray::from(vec!["x".repeat(1 << 20)]));
    let error = convert(Int8DictionaryArray::new(vec![0; 4096].into(), long)).unwrap_err();
    assert!(matches!(error, ColumnarError::TooLarge { .. }), "{error}");
}

#[test]
fn the_arrow_type_follows_from_the_type_alone() {
    let micros =
        |zone: Option<&str>| DataType::Timestamp(TimeUnit::Microsecond, zone.map(Into::into));
    for (values, expected) in [
        (Values::Unsigned(vec![None]), DataType::UInt64),
        (decimal(1, 2), DataType::Decimal128(38, 2)),
        (Values::Dates(vec![]), DataType::Date32),
        (Values::Times(vec![None], Zoning::Utc), micros(Some("UTC"))),
        (Values::Times(vec![None], Zoning::Offset), micros(Some("UTC"))),
        (Values::Times(vec![None], Zoning::Local), micros(None)),
        (texts(&[Some("a")]), DataType::Utf8),
    ] {
        let records = RecordBatch::try_from(&batch_of(values)).unwrap();
        assert_eq!(records.schema().field(0), &Field::new("v", expected, true));
    }
}

#[test]
fn an_empty_list_goes_out_as_null() {
    let batch = Batch::new(vec![lists("v", ints(&[1]), &[0, 1])]).unwrap();
    let expected = ListArray::from_iter_primitive::<Int64Type, _, _>([None, Some([Some(1)])]);
    assert_eq!(RecordBatch::try_from(&batch).unwrap().column(0).as_ref(), &expected);
}

#[test]
fn a_decimal_that_arrow_cannot_hold_is_refused() {
    for values in [decimal(i128::MAX, 0), decimal(1, 39), decimal(1, 200)] {
        assert_eq!(RecordBatch::try_from(&batch_of(values)).unwrap_err().column(), Some("v"));
    }
}
