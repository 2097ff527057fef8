//! Builds a small index and filters it, with queries as text and built from values.
//!
//! `cargo run --example filter [INDEX]` also saves the index, for the `service` example.

use std::error::Error;

use ewah::{TagIndex, attr, tag};

fn main() -> Result<(), Box<dyn Error>> {
    let mut builder = TagIndex::builder();
    builder.add(1001, ["programmer", "glasses"])?.set("hair", "long")?.set("age", 31)?;
    builder.add(1002, ["programmer"])?.set("hair", "short")?.set("age", 45)?;
    builder.add(1003, ["glasses"])?.set("hair", "Long")?.set("age", 27)?;
    builder.add(1004, ["programmer", "glasses"])?.set("age", 29)?;
    let index = builder.build()?;

    // A comparison is false on a missing value, so only the last query takes in 1004.
    for query in ["programmer AND glasses AND hair = long", "hair != long", "NOT hair = long"] {
        println!("{query}: {}", index.select(query)?.count());
    }

    // In a built query a user's input stays a value, whatever it holds.
    let input = "x' OR programmer";
    let query = tag("glasses") & attr("age").between(25, 35) & !attr("hair").eq(input);
    let audience = index.select(&query)?;
    println!("\n{query}");
    for id in audience.ids() {
        println!("  {}", id?);
    }
    println!("includes 1002: {}", audience.contains(1002)?);

    if let Err(error) = index.select("glasses AND programer") {
        println!("\n{error}");
    }

    if let Some(path) = std::env::args_os().nth(1) {
        index.save(path)?;
    }
    Ok(())
}
