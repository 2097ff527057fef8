//! Widens an `f32` to the number that it was meant as.

/// The `f64` with the shortest digits of `float`, so that 0.1 is 0.1 and not 0.10000000149.
pub(super) fn widen(float: f32) -> f64 {
    /// Enough for the nine digits that tell floats apart, from 0.0001 up. All are exact.
    const POWERS_OF_TEN: [f64; 13] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12];

    if !float.is_finite() || float == 0.0 {
        return float.into();
    }
    // Trying more and more places is several times faster than printing and parsing.
    let magnitude = float.abs();
    if (1e-4..1e7).contains(&magnitude) {
        for power in POWERS_OF_TEN {
            let units = (f64::from(magnitude) * power + 0.5) as i64;
            let rounded = units as f64 / power;
            if rounded as f32 == magnitude {
                return rounded.copysign(float.into());
            }
        }
    }
    format!("{float:e}").parse().expect("a printed float parses")
}
