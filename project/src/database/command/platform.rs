//! The system that the host code is compiled for.

use syclcheck_analyzer::command::Compiler;

use super::flags::Flags;
use crate::database::driver::Driver;

#[derive(Debug)]
pub(super) struct Platform {
    /// The platform has Microsoft's ABI and headers.
    pub is_windows: bool,
    /// The part of the command that makes the platform neither x86-64 Linux nor x86-64 Windows.
    pub foreign: Option<String>,
}

impl Platform {
    pub fn of(driver: &Driver, flags: &Flags) -> Platform {
        let given = flags.last("--target -target");
        let given = given.map(|flag| (flag.value.as_str(), flag.written.as_str()));
        let in_name = driver.triple.as_deref().zip(Some(driver.name.as_str()));
        let mut platform = match given.or(in_name) {
            Some((triple, written)) => {
                let has = |part| triple.contains(part);
                let is_windows = (has("windows") || has("win32")) && !has("gnu") && !has("cygnus");
                let is_linux = has("linux") && !has("x32") && !has("android");
                let is_x86_64 = triple.starts_with("x86_64") || triple.starts_with("amd64");
                let is_known = is_x86_64 && (is_windows || is_linux);
                Platform {
                    is_windows,
                    foreign: (!is_known).then(|| written.into()),
                }
            }
            None => {
                let is_mingw = driver.runs_on_windows
                    && !driver.is_cl
                    && driver.compiler == Compiler::NotClang;
                Platform {
                    is_windows: (driver.runs_on_windows || driver.is_cl) && !is_mingw,
                    foreign: is_mingw.then(|| driver.name.clone()),
                }
            }
        };
        let word_size = flags.last("-m64 -m32 -m16 -mx32 -miamcu");
        if let Some(flag) = word_size.filter(|flag| !flag.is("-m64")) {
            platform.foreign = Some(flag.written.clone());
        }
        platform
    }
}
