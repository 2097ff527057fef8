//! A dataset that is taken apart and put together again.

use ewah::{Dataset, TagIndex};

fn index(attribute: &str) -> TagIndex {
    let mut builder = TagIndex::builder();
    for id in -9..9 {
        builder.profile(id).unwrap().set(attribute, id).unwrap();
    }
    builder.build().unwrap()
}

#[test]
fn the_pieces_make_the_same_dataset_and_others_are_refused() {
    let lone = Dataset::from(index("age"));
    assert_eq!(lone.pieces().unwrap().len(), 1);
    for dataset in [lone.with_parts(30.try_into().unwrap()).unwrap(), lone] {
        let copy = Dataset::from_pieces(dataset.pieces().unwrap()).unwrap();
        copy.verify().unwrap();
        assert_eq!(copy.part_count(), dataset.part_count());
        assert_eq!(copy.select("age < 0").unwrap().count(), 9);
        assert_eq!(copy.id_type().unwrap(), ewah::index::IdType::Signed);
    }
    assert!(Dataset::from_pieces(Vec::new()).is_err());
    assert!(Dataset::from_pieces(vec![index("age"), index("size")]).is_err());
}

#[test]
fn verify_finds_an_id_in_the_wrong_part() {
    let dataset = Dataset::from(index("age")).with_parts(3.try_into().unwrap()).unwrap();
    let mut pieces = dataset.pieces().unwrap();
    pieces.swap(2, 3);
    let error = Dataset::from_pieces(pieces).unwrap().verify().unwrap_err();
    assert!(error.to_string().contains("share of the ids"), "{error}");
}
