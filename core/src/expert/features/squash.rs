//! Quick functions that bring a sum into the range of a feature.

/// Nearly `sign(x) · log2(1 + |x|)`. It takes the float's exponent and fits a parabola to its
/// mantissa, which is quick and gives the same bits on every platform.
#[inline(always)]
pub(super) fn signed_log(x: f32) -> f32 {
    let bits = (x.abs() + 1.0).to_bits();
    let exponent = (bits >> 23) as i32 - 127;
    let mantissa = (bits & 0x7f_ffff) as i32 as f32 / (1 << 23) as f32;
    (exponent as f32 + mantissa * (4.0 / 3.0 - mantissa * (1.0 / 3.0))).copysign(x)
}

/// [`signed_log`] of several values at once, so that it is vectorised.
#[inline(always)]
pub(super) fn signed_logs<const N: usize>(mut values: [f32; N]) -> [f32; N] {
    for value in &mut values {
        *value = signed_log(*value);
    }
    values
}

/// The softsign function: 0 at 0, a half at `half`, and towards 1 beyond it.
#[inline(always)]
pub(super) fn softsign(x: f32, half: f32) -> f32 {
    x / (x.abs() + half)
}

/// Quicker than `f32::max`, which must handle NaN.
#[inline(always)]
pub(super) fn fast_max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
