//! Merges the entries that several translation units give for one kernel.

use crate::{Kernel, Parameter};

impl Kernel {
    /// Sets to null each fact that one unit may prove and another not. The signature stays.
    pub fn forget_optional_facts(&mut self) {
        self.retain_facts(None);
    }

    /// Keeps only the facts that `other`, a reading with the same signature, proves too.
    pub fn keep_agreed_facts(&mut self, other: &Kernel) {
        self.retain_facts(Some(other));
    }

    fn retain_facts(&mut self, other: Option<&Kernel>) {
        agree(&mut self.launch, other.map(|it| &it.launch));
        agree(&mut self.dimensions, other.map(|it| &it.dimensions));
        let sizes = other.map(|it| &it.required_work_group_size);
        agree(&mut self.required_work_group_size, sizes);
        let size = other.map(|it| &it.required_sub_group_size);
        agree(&mut self.required_sub_group_size, size);
        self.kernel_args_restrict &= other.is_some_and(|it| it.kernel_args_restrict);
        for (index, parameter) in self.parameters.iter_mut().enumerate() {
            parameter.retain_facts(other.and_then(|it| it.parameters.get(index)));
        }
    }
}

impl Parameter {
    fn retain_facts(&mut self, other: Option<&Parameter>) {
        agree(&mut self.allocation, other.map(|it| &it.allocation));
        agree(&mut self.always_zero, other.map(|it| &it.always_zero));
        agree(&mut self.constant, other.map(|it| &it.constant));
        agree(&mut self.properties, other.map(|it| &it.properties));
    }
}

fn agree<T: PartialEq>(ours: &mut Option<T>, theirs: Option<&Option<T>>) {
    if Some(&*ours) != theirs {
        *ours = None;
    }
}
