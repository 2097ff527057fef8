//! The order in which operands are shown.

use crate::index_of;

#[test]
fn operands_are_listed_in_the_order_that_they_run() {
    let mut rng = fastrand::Rng::with_seed(3);
    let index = index_of(|builder| {
        for id in 0..20_000 {
            let tags = [("run", id < 15_000), ("rare", rng.u8(..20) == 0), ("common", rng.bool())];
            builder.add(id, tags.iter().filter(|(_, has)| *has).map(|(name, _)| name))?;
        }
        Ok(())
    });
    for (query, expected) in [
        // Long runs go first, however many profiles they hold.
        ("common AND rare AND run", &["run", "rare", "common"][..]),
        ("rare OR common OR NOT run", &["NOT", "common", "rare"]),
        ("AT LEAST 3 OF (common, rare, run)", &["run", "rare", "common"]),
        ("AT LEAST 1 OF (rare, common)", &["common", "rare"]),
        ("AT LEAST 2 OF (common, rare, run)", &["common", "rare", "run"]),
        ("common XOR rare XOR run", &["common", "rare", "run"]),
        ("* AND common AND run AND @id IN ()", &["@id IN ()", "run", "common", "*"]),
        // The steps of a negated OR join those of the AND.
        ("rare AND NOT (common OR run)", &["NOT", "rare"]),
        // Short lists are merged into one step.
        ("@id = 1 OR @id IN (2, 3) OR rare", &["rare", "@id = 1", "@id IN (2, 3)"]),
    ] {
        let explanation = index.explain(query).unwrap();
        let labels = Vec::from_iter(explanation.operands().iter().map(|operand| operand.label()));
        assert_eq!(labels, expected, "{query}");
    }
}
