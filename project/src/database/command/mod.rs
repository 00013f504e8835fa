//! Reads a compile command as the drivers of icpx, icx-cl, clang++ and acpp do.

mod adaptive_cpp;
mod cl_style;
mod cpu;
mod data_model;
mod devices;
mod flags;
mod implied;
mod passes;
mod platform;
mod preprocessor;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use syclcheck_analyzer::command::{Command, Compiler, Invocation, Language};
use syclcheck_analyzer::preprocess::{Implementation, Pass};
use syclcheck_metadata::Target;

use super::driver::Driver;
use super::words::Words;
use devices::Device;
use flags::Flags;
pub use flags::flag_takes_next_word;
pub(super) use flags::with_paths;
use implied::Implied;
use platform::Platform;

/// One way that a command compiles its file.
#[derive(Debug, PartialEq)]
pub(super) struct Way {
    pub command: Command,
    pub target: Option<Target>,
}

/// What holds for all passes of one compiler invocation.
#[derive(Clone, Copy)]
struct Context<'a> {
    pass: Pass,
    compiler: Compiler,
    language: Language,
    platform: &'a Platform,
    is_cl: bool,
}

/// One way for each device that the command compiles for. `absolute` resolves its paths.
pub(super) fn read(words: &Words, absolute: &dyn Fn(&Path) -> PathBuf) -> Result<Vec<Way>, String> {
    let driver = &words.driver;
    let flags = match driver.is_cl {
        true => cl_style::read(&words.arguments),
        false => Flags::read(&words.arguments),
    };
    let platform = Platform::of(driver, &flags);
    let devices = devices::of(&flags)?;
    let way = |device: &Device| {
        let of_pass = |pass| {
            let (context, own) = context_and_flags(driver, &flags, &platform, device, pass);
            let model = data_model::read(&own, &platform, device, words.unseen.as_deref());
            let mut implied = implied::read(&own, context);
            if driver.is_adaptive_cpp {
                adaptive_cpp::add_macros(&mut implied, &flags, device, pass);
            } else if context.language == Language::Sycl {
                devices::add_macros(&mut implied, &flags, device, pass);
            }
            let invocation = invocation(&own, context, implied, absolute);
            (invocation, (model, own))
        };
        let ((host, on_host), (device_pass, on_device)) =
            (of_pass(Pass::Host), of_pass(Pass::Device));
        let command = Command {
            host,
            device: device_pass,
            has_unseen_flags: words.unseen.is_some() || preprocessor::has_lone_pch(&on_host.1),
            data_model: data_model::of_both(on_host, on_device),
            implementation: match driver.is_adaptive_cpp {
                true => Implementation::AdaptiveCpp,
                false => Implementation::Dpcpp,
            },
            library_dir: driver.library_dir(),
        };
        Way {
            command,
            target: device.target,
        }
    };
    Ok(devices.iter().map(way).collect())
}

fn context_and_flags<'a>(
    driver: &Driver,
    flags: &Flags,
    platform: &'a Platform,
    device: &Device,
    pass: Pass,
) -> (Context<'a>, Flags) {
    let is_sycl = flags.switch(
        "-fsycl -fsycl-device-only -fintelfpga -fsyclbin",
        "-fno-sycl",
    );
    let is_sycl = is_sycl.unwrap_or(driver.implies_sycl) && !driver.is_adaptive_cpp;
    let context = Context {
        pass,
        compiler: match driver.is_adaptive_cpp {
            true => adaptive_cpp::compiler(flags),
            false => driver.compiler,
        },
        language: if is_sycl {
            Language::Sycl
        } else {
            Language::Cpp
        },
        platform,
        is_cl: driver.is_cl,
    };
    match (pass, flags.last("-fsycl-host-compiler")) {
        // A separate host compiler gets only the flags that are meant for it.
        (Pass::Host, Some(other)) if is_sycl => {
            let other = Driver::named(&other.value);
            let words = passes::words_of(flags.values("-fsycl-host-compiler-options"));
            let own = match other.is_cl {
                true => cl_style::read(&words),
                false => Flags::read(&words),
            };
            let context = Context {
                compiler: other.compiler,
                language: Language::Cpp,
                is_cl: other.is_cl,
                ..context
            };
            (context, passes::of_host(&own))
        }
        (Pass::Device, _) if is_sycl => (context, passes::of_sycl_device(flags, device)),
        (Pass::Device, _) if driver.is_adaptive_cpp && device.target.is_some() => {
            (context, passes::of_device(flags, device))
        }
        _ => (
            Context {
                pass: Pass::Host,
                ..context
            },
            passes::of_host(flags),
        ),
    }
}

fn invocation(
    flags: &Flags,
    context: Context,
    implied: Implied,
    absolute: &dyn Fn(&Path) -> PathBuf,
) -> Invocation {
    let mut preprocessor = preprocessor::read(flags, context.compiler, absolute);
    preprocessor.standard = preprocessor.standard.or(implied.standard.map(String::from));
    Invocation {
        compiler: context.compiler,
        language: context.language,
        flags: preprocessor,
        implied_macros: implied.macros,
        unknown_macros: implied.unknown,
        sanitizers: implied::sanitizers(flags),
    }
}
