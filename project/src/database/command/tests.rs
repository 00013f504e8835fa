use syclcheck_analyzer::MacroFlag::{Define, Undefine};
use syclcheck_analyzer::command::{PreprocessorFlags, SearchFolders};
use syclcheck_analyzer::data_model::{Abi, Changes, DataModel};

use super::*;
use crate::database::{Entry, words};
use crate::files::Files;

fn ways(command: &str) -> Vec<Way> {
    let entry = Entry {
        directory: "/nowhere".into(),
        file: "/Data/a.cpp".into(),
        command: Some(command.into()),
        arguments: None,
    };
    let words = words::of(&entry, &[], &Files::new("/nowhere".into())).unwrap();
    read(&words, &Path::to_path_buf).unwrap()
}

fn command(text: &str) -> Command {
    ways(text).remove(0).command
}

/// The names after `-D`, for the host and for the device.
fn defined(command: &Command) -> [String; 2] {
    [&command.host, &command.device].map(|pass| {
        let names = pass
            .flags
            .macros
            .iter()
            .map(|(Define(it) | Undefine(it))| it.as_str());
        names.collect()
    })
}

fn paths(names: &str) -> Vec<PathBuf> {
    names.split_whitespace().map(PathBuf::from).collect()
}

#[test]
fn gnu_style_flags_are_read_behind_a_launcher() {
    let text = "cd x && ccache /usr/bin/clang++ -Ia -I b -cxx-isystem e -isystem c -Wp,-DY,-DZ -DX=1 -U X \
         --include-directory=d -Xclang -include-pch -Xclang p.pch -Xclang -include -Xclang p.h \
         -iquoteq -idirafter f -iprefix p/ -iwithprefix g -iwithprefixbefore h --sysroot=/r -I=i -imacros m.h \
         -std=gnu++20 -Xsycl-target-backend -DNOT -fno-such-flag -o /Dir/a.o -c /Data/a.cpp && cmake -DNOR";
    let expected = PreprocessorFlags {
        folders: SearchFolders {
            quoted: paths("q"),
            angled: paths("a b d /r/i p/h"),
            external: Vec::new(),
            system: paths("c e"),
            after: paths("p/g f"),
        },
        macros: vec![
            Define("X=1".into()),
            Undefine("X".into()),
            Define("Y".into()),
            Define("Z".into()),
        ],
        macro_files: paths("m.h"),
        forced_includes: paths("p.h"),
        standard: Some("gnu++20".into()),
    };
    assert_eq!(command(text).host.flags, expected);
}

#[test]
fn cl_style_flags_are_read() {
    let text = r"sccache icx-cl /nologo /Iinc\sub /imsvc sdk -external:I ext /clang:-DY /D X#2 /FIp.h
         -Qstd:c++20 -std=c++23 /EHsc /c /Data/a.cpp /link /DLL";
    let expected = PreprocessorFlags {
        folders: SearchFolders {
            angled: paths("inc/sub ext"),
            external: paths("ext"),
            system: paths("sdk"),
            ..SearchFolders::default()
        },
        macros: vec![Define("X=2".into()), Define("Y".into())],
        forced_includes: paths("p.h"),
        standard: Some("c++20".into()),
        ..PreprocessorFlags::default()
    };
    assert_eq!(command(text).host.flags, expected);
}

#[test]
fn each_pass_gets_its_own_flags_in_the_drivers_order() {
    let text = "icpx -fsycl -Xsycl-target-frontend -Da -Xclang -Db -Wp,-Dc -Xarch_device '-Dd -De' \
        -Xarch_host -Df -Dg -Xsycl-target-frontend=spir64_gen -Dh -Xarch_spir64 -Di";
    assert_eq!(defined(&command(text)), ["fgcb", "agidecb"]);
    let text = "icpx -fsycl -Da -fsycl-host-compiler=g++ '-fsycl-host-compiler-options=-Db -Dc'";
    assert_eq!(defined(&command(text)), ["bc", "a"]);
    assert_eq!(command(text).host.compiler, Compiler::NotClang);
    let text = "icpx -fsycl -fsycl-targets=spir64,spir64_gen -Xsycl-target-frontend=spir64_gen -Da";
    let each: Vec<_> = ways(text).iter().map(|way| defined(&way.command)).collect();
    assert_eq!(each, [["", ""], ["", "a"]]);
}

#[test]
fn each_sycl_target_is_a_way_to_compile() {
    use Target::*;
    for (command, expected) in [
        ("icpx -fsycl -fintelfpga", &[Some(Spir64Fpga)][..]),
        (
            "icpx -fsycl-targets=spir64_fpga-unknown-unknown",
            &[Some(Spir64Fpga)],
        ),
        (
            "icpx -fsycl-targets=nvptx64-nvidia-cuda,intel_gpu_pvc,intel_gpu_dg2",
            &[Some(Spir64), Some(Nvptx64)],
        ),
        ("clang++ -fsycl-targets=amd_gpu_gfx90a", &[Some(Amdgcn)]),
        (
            "acpp '--acpp-targets=omp;cuda:sm_70,sm_80'",
            &[Some(Nvptx64)],
        ),
        ("acpp --acpp-targets=generic", &[None]),
    ] {
        let targets: Vec<_> = ways(command).iter().map(|way| way.target).collect();
        assert_eq!(targets, expected, "{command}");
    }
}

#[test]
fn the_compiler_and_its_platform_are_told_from_the_command() {
    use Abi::*;
    for (text, compiler, abi) in [
        ("/opt/bin/icpx -fsycl", Compiler::Intel, Itanium),
        ("/opt/bin/compiler/clang++ -fsycl", Compiler::Intel, Itanium),
        (
            "clang++-19 --target=x86_64-pc-windows-msvc",
            Compiler::Clang,
            Microsoft,
        ),
        (r"C:\oneAPI\bin\icpx.exe -fsycl", Compiler::Intel, Microsoft),
        ("icx /nologo -fsycl", Compiler::Intel, Microsoft),
        ("icx-cl --target=x86_64-linux-gnu", Compiler::Intel, Itanium),
        (
            "x86_64-conda-linux-gnu-g++ -c a.c++",
            Compiler::NotClang,
            Itanium,
        ),
        ("CC -I /opt/clang -o icx.o", Compiler::Unknown, Itanium),
    ] {
        let Command {
            host, data_model, ..
        } = command(text);
        assert_eq!(
            (host.compiler, data_model.abi, data_model.unmodelled),
            (compiler, abi, vec![]),
            "{text}"
        );
    }
}

#[test]
fn layout_flags_are_modelled_and_the_last_wins() {
    let model = |flags: &str| command(&format!("icpx -fsycl {flags}")).data_model;
    let expected = DataModel {
        unsigned_char: true,
        short_wchar: true,
        short_enums: true,
        packing: Some(2),
        ..DataModel::default()
    };
    assert_eq!(
        model(
            "-fno-signed-char -fshort-wchar -Xclang -fshort-enums -fpack-struct=2 -fno-pack-struct"
        ),
        expected
    );
    let undone = "-fpack-struct -fno-pack-struct -fshort-enums -fno-short-enums -m32 -m64 -mavx2 \
        -falign-functions -fstrict-enums -fno-strict-aliasing -mpacked-stack -fsycl-device-code-split=per_kernel";
    assert_eq!(model(undone), DataModel::default());
    let windows = command("icx-cl /J /Zp -fshort-enums").data_model;
    assert_eq!(
        (windows.unsigned_char, windows.packing, windows.short_enums),
        (true, Some(1), false)
    );
}

#[test]
fn other_layout_flags_are_named() {
    for (flags, written, changes) in [
        ("-m32", "-m32", Changes::Everything),
        (
            "-target aarch64-linux-gnu",
            "-target aarch64-linux-gnu",
            Changes::Everything,
        ),
        (
            "@missing.rsp @a.cpp.o.modmap",
            "@missing.rsp",
            Changes::Everything,
        ),
        (
            "--config site.cfg",
            "--config=site.cfg",
            Changes::Everything,
        ),
        (
            "-Xarch_device -fshort-enums",
            "-fshort-enums in one pass only",
            Changes::Everything,
        ),
        ("-mms-bitfields", "-mms-bitfields", Changes::Classes),
        ("-fpack-struct=3", "-fpack-struct=3", Changes::Classes),
        (
            "-Xarch_device -fclang-abi-compat=6",
            "-fclang-abi-compat=6",
            Changes::Classes,
        ),
        ("-mlong-double-64", "-mlong-double-64", Changes::LongDouble),
        (
            "-Xclang -fwchar-type=char",
            "-fwchar-type=char",
            Changes::WideChar,
        ),
        (
            "-fno-sycl-decompose-functor",
            "-fno-sycl-decompose-functor",
            Changes::Parameters,
        ),
    ] {
        let found = command(&format!("icpx -fsycl {flags}"))
            .data_model
            .unmodelled;
        let found: Vec<_> = found.iter().map(|it| (&*it.written, it.changes)).collect();
        assert_eq!(found, [(written, changes)]);
    }
}
