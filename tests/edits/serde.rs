//! An index through serde.

use bincode::config::standard;
use bincode::serde::{decode_from_slice, encode_to_vec};
use ewah::TagIndex;

use crate::{edited, numbered};

#[test]
fn an_index_comes_back_byte_for_byte() {
    let with_gap = edited(&numbered(300), |edit| _ = edit.delete(7).profile("ann").tag("new"));
    for index in [numbered(0), numbered(300).cluster().unwrap(), with_gap.unwrap()] {
        let binary = encode_to_vec(&index, standard()).unwrap();
        assert!(binary.len() <= index.as_bytes().len() + 9);
        let (from_binary, _): (TagIndex, _) = decode_from_slice(&binary, standard()).unwrap();
        let json = serde_json::to_string(&index).unwrap();
        let from_json: TagIndex = serde_json::from_str(&json).unwrap();
        assert!([from_binary, from_json].iter().all(|back| back.as_bytes() == index.as_bytes()));
    }
}

#[test]
fn damage_anywhere_is_refused_on_reading() {
    // It has several blocks, of which opening would check only the first.
    let index = numbered(100_000);
    let (binary, json) =
        (encode_to_vec(&index, standard()).unwrap(), serde_json::to_vec(&index).unwrap());
    for at in (0..binary.len()).step_by(7919) {
        let (mut binary, mut json) = (binary.clone(), json.clone());
        assert!(decode_from_slice::<TagIndex, _>(&binary[..at], standard()).is_err(), "{at}");
        binary[at] ^= 1;
        assert!(decode_from_slice::<TagIndex, _>(&binary, standard()).is_err(), "{at}");
        json[at / 3 * 4] ^= 1;
        assert!(serde_json::from_slice::<TagIndex>(&json).is_err(), "{at}");
    }
    let claims_much = encode_to_vec(u64::MAX / 2, standard()).unwrap();
    assert!(decode_from_slice::<TagIndex, _>(&claims_much, standard()).is_err());
    assert!(serde_json::from_str::<TagIndex>("\"\"").is_err());
}
