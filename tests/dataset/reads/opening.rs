use std::path::{Path, PathBuf};

use ewah::index::{Facet, RowOptions, Shape};
use ewah::{Bitmap, Dataset, Id, IdList, Kind, Source, TagIndex};

use super::{in_parts, lines};

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

#[test]
fn a_question_about_given_ids_needs_only_their_parts() {
    let mut builder = TagIndex::builder();
    builder.id_name("user").unwrap();
    builder.declare("labels", Kind::Category, Shape::Tags).unwrap();
    for id in 0..60 {
        builder
            .profile(id)
            .unwrap()
            .set("vip", true)
            .unwrap()
            .set("city", format!("c{id}"))
            .unwrap();
    }
    let (folder, parts) = (tempfile::tempdir().unwrap(), in_parts(&builder.build().unwrap(), 4));
    let path = folder.path().join("shop");
    parts.save(&path).unwrap();
    let own = Id::from(7).part(4);
    for file in files_in(&path) {
        if TagIndex::open(&file).is_ok_and(|part| part.profile(7).unwrap().is_none()) {
            std::fs::remove_file(file).unwrap();
        }
    }

    let dataset = Dataset::open(&path).unwrap();
    for query in ["user = 7", "@id IN (7) AND vip AND city = c7"] {
        let members = dataset.select(query).unwrap();
        assert_eq!(
            lines(members.rows(&RowOptions::new()).unwrap()),
            ["user,labels,vip,city", "7,,true,c7"]
        );
        assert_eq!(members.facet(&Facet::by(["city"])).unwrap().len(), 1);
        assert!(members.not().is_err() && members.facet(&Facet::by(["city"]).lift(true)).is_err());
    }
    let set = Bitmap::from([7]);
    assert_eq!(dataset.select(ewah::query::ids(&set)).unwrap().count(), 1);
    assert!(dataset.profile(7).unwrap().is_some());
    let list = IdList::read(Source::reader("ids", "7\n".as_bytes())).unwrap();
    assert_eq!(list.find_in(&dataset).unwrap().known, [Id::from(7)]);

    let stranger = (0..60).find(|&id| Id::from(id).part(4) != own).unwrap();
    for query in ["vip".into(), "user != 7".into(), format!("user = 7 AND city != c{stranger}")] {
        assert!(dataset.select(&query).is_err(), "{query}");
    }
    assert!(dataset.verify().is_err());
}
