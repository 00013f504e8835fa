//! The bits of a captured constant.

use crate::{Class, Parameter};

impl Parameter {
    /// `constant` as the low `size` bytes of a number. `None` if it is absent, or no value of
    /// the parameter's `class` and `size`.
    pub fn constant_bits(&self) -> Option<u64> {
        let text = self.constant.as_deref()?;
        let size = self.size.filter(|size| matches!(size, 1 | 2 | 4 | 8))?;
        let count = 1_i128 << (8 * size);
        let integer = |lowest: i128| {
            let value = text.parse::<i128>().ok()?;
            let fits = (lowest..lowest + count).contains(&value);
            fits.then_some(value.rem_euclid(count) as u64)
        };
        match (self.class?, size) {
            (Class::Signed, _) => integer(-count / 2),
            (Class::Unsigned, _) => integer(0),
            (Class::Bool | Class::BoolEnum, 1) => text.parse::<bool>().ok().map(u64::from),
            (Class::Float, 4) => Some(text.parse::<f32>().ok()?.to_bits().into()),
            (Class::Float, 8) => Some(text.parse::<f64>().ok()?.to_bits()),
            _ => None,
        }
    }
}
