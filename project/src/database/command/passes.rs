//! Which flags reach the host pass and which the device pass, in the order that each gets them.

use super::devices::Device;
use super::flags::{Flag, Flags};

/// The driver keeps these from a SYCL device pass.
const HOST_ONLY: &str = "-fopenmp -fiopenmp -qopenmp -fiopenmp-simd -qopenmp-simd -fopenmp-targets \
    -fasync-exceptions -fsanitize -fno-sanitize";

pub(super) fn of_host(flags: &Flags) -> Flags {
    assemble(flags, "-Xarch_host", |flag| flag.is("-Xarch_x86_64"))
}

pub(super) fn of_device(flags: &Flags, device: &Device) -> Flags {
    assemble(flags, "-Xarch_device", |flag| {
        let frontend = flag.name.strip_prefix("-Xsycl-target-frontend");
        let named = frontend.or(flag.name.strip_prefix("-Xarch_"));
        named.is_some_and(|name| name.is_empty() || device.answers_to(name.trim_start_matches('=')))
    })
}

pub(super) fn of_sycl_device(flags: &Flags, device: &Device) -> Flags {
    let mut shared = flags.clone();
    shared.0.retain(|flag| !flag.is(HOST_ONLY));
    of_device(&shared, device)
}

/// `is_opened` picks the flags that wrap others for this pass, besides those called `wrapper`.
fn assemble(flags: &Flags, wrapper: &str, is_opened: impl Fn(&Flag) -> bool) -> Flags {
    // DPC++ moves these to the end once one of them holds several words.
    let come_last = flags.values(wrapper).any(|value| value.contains(' '));
    let (mut own, mut last) = (Flags::default(), Vec::new());
    for flag in &flags.0 {
        if !flag.is(wrapper) && !is_opened(flag) {
            own.0.push(flag.clone());
            continue;
        }
        let mut inner = Flags::read(&words_of([flag.value.as_str()])).0;
        // The command's own standard follows the flags for one target.
        inner.retain(|it| !(it.is("-std") && flag.name.contains('=')));
        inner.iter_mut().for_each(|it| it.is_for_one_pass = true);
        match come_last && flag.is(wrapper) {
            true => last.append(&mut inner),
            false => own.0.append(&mut inner),
        }
    }
    own.0.append(&mut last);

    let for_preprocessor = own.all("-Wp, -Xpreprocessor").flat_map(|flag| {
        let is_list = flag.is("-Wp,");
        flag.value
            .split(move |character| is_list && character == ',')
    });
    let for_front_end = for_preprocessor.chain(own.values("-Xclang"));
    let words: Vec<_> = for_front_end.map(String::from).collect();
    own.0.extend(Flags::read(&words).0);
    own
}

/// Each value may hold several words.
pub(super) fn words_of<'a>(values: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let split = crate::database::quoting::split_like_clang;
    values.into_iter().flat_map(split).collect()
}
