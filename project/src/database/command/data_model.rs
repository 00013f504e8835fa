//! The flags that change the layout of types.

use syclcheck_analyzer::data_model::{Abi, Changes, DataModel, StandardLibrary, UnmodelledFlag};

use super::devices::Device;
use super::flags::{Flag, Flags};
use super::platform::Platform;

const UNSIGNED_CHAR: [&str; 2] = [
    "-funsigned-char -fno-signed-char",
    "-fsigned-char -fno-unsigned-char",
];
const SHORT_WCHAR: [&str; 2] = ["-fshort-wchar", "-fno-short-wchar"];
const SHORT_ENUMS: [&str; 2] = ["-fshort-enums", "-fno-short-enums"];
const PACKING: [&str; 2] = ["-fpack-struct", "-fno-pack-struct"];
const MODELLED: [[&str; 2]; 4] = [UNSIGNED_CHAR, SHORT_WCHAR, SHORT_ENUMS, PACKING];

/// Any other `-f` or `-m` flag with one of these words in its name may change layout. Matching
/// words also catches the flags of other compilers and of later versions.
const TELLING_WORDS: &[(&str, Changes)] = &[
    ("long-double align-double", Changes::LongDouble),
    ("wchar", Changes::WideChar),
    (
        "pack layout bitfield bitfields abi memptr sso field-padding structure-size",
        Changes::Classes,
    ),
    (
        "enum enums endian double long32 long64 int8 default-integer",
        Changes::Everything,
    ),
    ("decompose-functor", Changes::Parameters),
];

/// With or without `no-`, these change no layout, whatever their words.
const HARMLESS: &str = "fine-grained-bitfield-accesses strict-enums signed-bitfields amx-int8 \
    sanitize-stable-abi sanitize-hwaddress-abi double-square-bracket-attributes \
    ipa-struct-layout reorder-layout";

/// `unseen` names a missing response file.
pub(super) fn read(
    flags: &Flags,
    platform: &Platform,
    device: &Device,
    unseen: Option<&str>,
) -> DataModel {
    let is_on = |[on, off]: [&str; 2]| flags.switch(on, off);
    let narrow_device = device.is_32_bit().then(|| device.names.join(","));
    let wholesale = [
        platform.foreign.clone(),
        narrow_device,
        unseen.map(String::from),
    ];
    let wholesale = wholesale
        .into_iter()
        .flatten()
        .map(|written| UnmodelledFlag {
            written,
            changes: Changes::Everything,
        });
    let mut unmodelled: Vec<_> = wholesale
        .chain(flags.0.iter().filter_map(unmodelled))
        .collect();

    // A flag with a size overrides the plain flag and its opposite, wherever it appears.
    let sized = flags.all(PACKING[0]).rfind(|flag| !flag.value.is_empty());
    let packing = match sized.map(|flag| (flag, flag.value.parse::<u8>())) {
        None => (is_on(PACKING) == Some(true)).then_some(1),
        Some((_, Ok(0))) => None,
        Some((_, Ok(bytes))) if bytes.is_power_of_two() => Some(bytes),
        Some((flag, _)) => {
            unmodelled.push(named(flag, Changes::Classes));
            None
        }
    };
    // With Microsoft's ABI only the device pass obeys this flag.
    if platform.is_windows && is_on(SHORT_ENUMS) == Some(true) {
        unmodelled.extend(
            flags
                .last(SHORT_ENUMS[0])
                .map(|it| named(it, Changes::Everything)),
        );
    }
    let has_old_abi = flags
        .values("-D")
        .any(|it| it == "_GLIBCXX_USE_CXX11_ABI=0");
    let is_libcxx = flags
        .last("-stdlib")
        .is_some_and(|flag| flag.value == "libc++");
    DataModel {
        abi: if platform.is_windows {
            Abi::Microsoft
        } else {
            Abi::Itanium
        },
        unsigned_char: is_on(UNSIGNED_CHAR).unwrap_or(false),
        short_wchar: is_on(SHORT_WCHAR).unwrap_or(platform.is_windows),
        short_enums: is_on(SHORT_ENUMS).unwrap_or(false),
        packing,
        standard_library: match platform.is_windows || is_libcxx || has_old_abi {
            true => StandardLibrary::Other,
            false => StandardLibrary::Libstdcxx,
        },
        unmodelled,
    }
}

/// If the host and the device lay a type out differently, no single size is right.
pub(super) fn of_both(
    (mut model, on_host): (DataModel, Flags),
    (device, on_device): (DataModel, Flags),
) -> DataModel {
    let modelled = |it: &DataModel| {
        [
            it.unsigned_char.into(),
            it.short_wchar.into(),
            it.short_enums.into(),
            it.packing.unwrap_or(0),
        ]
    };
    let differs = modelled(&model)
        .into_iter()
        .zip(modelled(&device))
        .map(|(a, b)| a != b);
    for ([on, off], _) in MODELLED
        .into_iter()
        .zip(differs)
        .filter(|(_, differs)| *differs)
    {
        let names = format!("{on} {off}");
        let flag = on_device.last(&names).or(on_host.last(&names));
        model.unmodelled.extend(flag.map(|flag| UnmodelledFlag {
            written: format!("{} in one pass only", flag.written),
            changes: Changes::Everything,
        }));
    }
    if model.unmodelled != device.unmodelled {
        model.unmodelled.extend(device.unmodelled);
    }
    model
}

fn unmodelled(flag: &Flag) -> Option<UnmodelledFlag> {
    let name = (flag.name.strip_prefix("-f")).or(flag.name.strip_prefix("-m"))?;
    let name = name.trim_start_matches("no-");
    let is_default = flag.is("-mno-ms-bitfields -mlittle-endian -fsycl-decompose-functor");
    let is_modelled = MODELLED.as_flattened().iter().any(|names| flag.is(names));
    if is_default || is_modelled || HARMLESS.split_ascii_whitespace().any(|it| it == name) {
        return None;
    }
    let name = format!("-{name}-");
    let tells = |words: &str| {
        words
            .split(' ')
            .any(|word| name.contains(&format!("-{word}-")))
    };
    let (_, changes) = TELLING_WORDS.iter().find(|(words, _)| tells(words))?;
    Some(named(flag, *changes))
}

fn named(flag: &Flag, changes: Changes) -> UnmodelledFlag {
    UnmodelledFlag {
        written: flag.written.clone(),
        changes,
    }
}
