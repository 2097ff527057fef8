//! What a facet counts by, and in which order.

use ewah::index::{self, FacetOrder, Step};
use pyo3::prelude::*;

use crate::error::{Failure, Result, parse};

#[pyclass(frozen, module = "pyewah._core")]
pub struct Facet(pub index::Facet);

#[pymethods]
impl Facet {
    /// A step may come with the attribute that it is for.
    #[new]
    fn new(
        attributes: Vec<String>,
        steps: Vec<(Option<String>, String)>,
        sums: Vec<String>,
        means: Vec<String>,
        sort: &str,
        missing: bool,
    ) -> Result<Self> {
        let order = match sort {
            "count" => FacetOrder::Count,
            "value" => FacetOrder::Value,
            "lift" => FacetOrder::Lift,
            "sum" if !sums.is_empty() => FacetOrder::Sum,
            "mean" if !means.is_empty() => FacetOrder::Mean,
            _ => {
                let orders = "count, value, lift, or with sum= or mean= the first of those";
                return Err(Failure::request(format!("sort={sort:?}: expected {orders}")));
            }
        };
        let mut facet = index::Facet::by(attributes).sort(order).missing(missing);
        for (attribute, step) in steps {
            let step: Step = parse("step", &step)?;
            facet = match attribute {
                Some(attribute) => facet.step_of(attribute, step),
                None => facet.step(step),
            };
        }
        facet = sums.into_iter().fold(facet, index::Facet::sum);
        Ok(Self(means.into_iter().fold(facet, index::Facet::mean)))
    }
}
