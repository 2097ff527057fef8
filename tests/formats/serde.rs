//! Bitmaps and queries under bincode and JSON.

use bincode::config::standard;
use bincode::serde::{decode_from_slice, decode_from_std_read, encode_to_vec};
use ewah::{Query, attr, tag};

use super::*;

#[test]
fn a_bitmap_is_compact_under_bincode_and_ranges_under_json() {
    for line in (0..200).map(random_ranges).chain(["7-1099511627776".into()]) {
        let sent = bitmap(&line);
        let bytes = encode_to_vec(&sent, standard()).unwrap();
        assert!(bytes.len() <= sent.size_in_bytes() + 9, "{line}");
        assert_eq!(decode_from_slice::<Bitmap, _>(&bytes, standard()).unwrap().0, sent);
        let json = serde_json::to_string(&sent).unwrap();
        assert_eq!(json, format!("\"{line}\""));
        assert_eq!(serde_json::from_str::<Bitmap>(&json).unwrap(), sent);
    }
}

#[test]
fn a_bad_bitmap_is_an_error() {
    let is_refused =
        |mut bytes: &[u8]| decode_from_std_read::<Bitmap, _, _>(&mut bytes, standard()).is_err();
    let bytes = encode_to_vec(bitmap("1,700-9000"), standard()).unwrap();
    assert!((0..bytes.len()).all(|end| is_refused(&bytes[..end])));
    assert!(is_refused(&encode_to_vec(u64::MAX >> 4, standard()).unwrap()));
    assert!(is_refused(&encode_to_vec(vec![(1_u64 << 33).to_le_bytes()], standard()).unwrap()));
    for json in [r#""9-5""#, r#""x""#, r#""9007199254740992""#, "[1]", "7"] {
        assert!(serde_json::from_str::<Bitmap>(json).is_err(), "{json}");
    }
}

#[test]
fn a_query_travels_as_its_text() {
    let query = attr("city").is_in(["北京", "it's"]) & !tag("churned");
    let bytes = encode_to_vec(&query, standard()).unwrap();
    assert_eq!(bytes, encode_to_vec(query.to_string(), standard()).unwrap());
    assert_eq!(decode_from_slice::<Query, _>(&bytes, standard()).unwrap().0, query);
    let json = serde_json::to_string(&query).unwrap();
    assert_eq!(serde_json::from_str::<Query>(&json).unwrap(), query);

    assert!(serde_json::from_str::<Query>(r#""a AND""#).is_err());
    let too_deep = (0..1000).fold(tag("a"), |query, _| !(query & tag("b")));
    assert!(serde_json::to_string(&too_deep).is_err());
}
