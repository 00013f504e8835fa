use serde_json::json;
use syclcheck_analyzer::MacroFlag::Define;
use syclcheck_analyzer::command::PreprocessorFlags;
use syclcheck_analyzer::rules::{self, Level};
use syclcheck_metadata::Target;
use syclcheck_project::Settings;

use super::*;

fn options(tree: &Tree, file: &str) -> Vec<Options> {
    tree.project().options(Path::new(file)).unwrap()
}

fn of_command(options: &Options) -> &PreprocessorFlags {
    &options.command.host.flags
}

fn error(tree: &Tree) -> String {
    tree.project()
        .options(Path::new("a.cpp"))
        .unwrap_err()
        .to_string()
}

#[test]
fn a_wrong_description_of_a_function_is_told_with_its_line() {
    for (entry, parts) in [
        (
            "name = 'send<int>'\narguments = 'read'",
            [":2", "is not a function's name"],
        ),
        (
            "name = 'send'\narguments = 'raed'",
            [":3", "`raed` is not a role"],
        ),
        (
            "name = 'send'\narguments = 'to from'",
            ["`send`", "a copy or fill needs"],
        ),
        ("name = 'send'", ["syclcheck.toml", "arguments"]),
    ] {
        let tree = Tree::new(&[("syclcheck.toml", &format!("[[functions]]\n{entry}"))]);
        let error = error(&tree);
        assert!(parts.iter().all(|it| error.contains(it)), "{error}");
    }
}

#[test]
fn flags_win_over_the_configuration_and_that_over_the_database() {
    let database = json!([{"directory": ".", "file": "../a.cpp", "command": "icpx -Idb -DX=db -std=c++14 -fintelfpga"}]);
    let tree = Tree::new(&[
        ("build/compile_commands.json", &database.to_string()),
        (
            "syclcheck.toml",
            "include-dir = ['config']\ndefine = ['X=config']\nstd = 'c++20'\ntarget = 'amdgcn'",
        ),
    ]);
    let settings = Settings {
        include_dirs: vec!["flag".into()],
        macros: vec![Define("X=flag".into())],
        target: Some(Target::Nvptx64),
        ..Settings::default()
    };
    let project = Project::new(
        &tree.root,
        Flags {
            settings,
            ..Flags::default()
        },
    );
    let [options] = &project.options(Path::new("a.cpp")).unwrap()[..] else {
        panic!("not one way");
    };
    let folders = ["flag", "config", "build/db"].map(|name| tree.root.join(name));
    assert_eq!(options.include_dirs, folders[..2]);
    assert_eq!(of_command(options).folders.angled, folders[2..]);
    assert_eq!(
        options.macros,
        ["X=config", "X=flag"].map(|text| Define(text.into()))
    );
    assert_eq!(of_command(options).macros, [Define("X=db".into())]);
    assert_eq!(options.standard.as_deref(), Some("c++20"));
    assert_eq!(options.target, Target::Nvptx64);
}

#[test]
fn levels_come_from_the_nearest_configuration_and_its_overrides() {
    let config = "[rules]\nredundant-copy-in = 'warning'\ncopies = 'error'\n\
                  [[overrides]]\npaths = ['tests/', '!tests/keep.cpp']\nrules = { copies = 'off' }";
    let tree = Tree::new(&[("syclcheck.toml", config), ("own/syclcheck.toml", "")]);
    for (rule, file, expected) in [
        (RULE, "a.cpp", Level::Warning),
        ("unused-buffer", "src/a.cpp", Level::Error),
        (RULE, "tests/deep/a.cpp", Level::Off),
        ("unused-buffer", "tests/keep.cpp", Level::Error),
        ("unused-buffer", "own/a.cpp", Level::Warning),
    ] {
        let level = tree
            .project()
            .level(rules::find(rule).unwrap(), &tree.root.join(file));
        assert_eq!(level, Ok(expected), "{rule} in {file}");
    }
}

#[test]
fn a_fault_in_the_configuration_has_its_line_and_the_nearest_name() {
    for (text, expected) in [
        (
            "\nexclud = []",
            ":2: unknown key `exclud`; the nearest is `exclude`",
        ),
        (
            "\ndevice = ['intel-arc']",
            ":2: unknown device `intel-arc`; the nearest is `intel-arc-a`. \
             Define others as `[devices.NAME]` in syclcheck.toml",
        ),
        (
            "[devices.card]\nlocal-mem = 1",
            ":2: unknown key `local-mem`; the nearest is `local-mem-size`",
        ),
        (
            "board_spec = 'x'",
            ":1: unknown key `board_spec`; the nearest is `board-spec`",
        ),
        (
            "[rules]\n\nunused-bufer = 'off'",
            ":3: unknown rule `unused-bufer`; the nearest is `unused-buffer`",
        ),
        (
            "[[overrides]]\npath = []",
            ":2: unknown key `path`; the nearest is `paths`",
        ),
        ("[rules]\ncopies = 'warn'", ":2: unknown value `warn`"),
        ("exclude = [\n'ok',\n'{a']", ":3: error parsing glob"),
        (
            &format!("exclude = [{}]", "'a',".repeat(1001)),
            ":1: past the limit of 1000 patterns",
        ),
        ("base-alignment = 0", ":1: invalid value"),
        (&format!("a = {}", "[".repeat(100_000)), ":1: "),
        (
            &"#".repeat(2 << 20),
            ": larger than the file size limit of 1 MiB",
        ),
    ] {
        let error = error(&Tree::new(&[("syclcheck.toml", text)]));
        assert!(
            error.starts_with(&format!("syclcheck.toml{expected}")),
            "{error}"
        );
    }
}

#[test]
fn a_configuration_may_be_saved_as_windows_does() {
    let text = "\u{feff}# café\r\nstd = 'c++20'\r\n";
    for bytes in [
        text.as_bytes().to_vec(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        let tree = Tree::new(&[]);
        tree.write("syclcheck.toml", bytes);
        assert_eq!(
            options(&tree, "a.cpp")[0].standard.as_deref(),
            Some("c++20")
        );
    }
}

#[test]
fn a_file_is_checked_once_for_each_distinct_command() {
    let entry = |flag| json!({"directory": ".", "file": "a.cpp", "arguments": ["acpp", flag, "@flags.rsp", "@later.modmap"]});
    let phony = json!({"directory": ".", "file": "a.cpp", "command": ""});
    let database = json!([entry("-DA"), phony, entry("-DB"), entry("-DA")]).to_string();
    let tree = Tree::new(&[
        ("compile_commands.json", &database),
        ("flags.rsp", "-I'my headers'\r\n"),
    ]);
    let ways = options(&tree, "a.cpp");
    assert_eq!(
        Vec::from_iter(ways.iter().map(|way| &of_command(way).macros[..])),
        [[Define("A".into())], [Define("B".into())]]
    );
    let borrowed = &options(&tree, "new.cpp")[0];
    for way in [&ways[0], borrowed] {
        assert_eq!(
            of_command(way).folders.angled,
            [tree.root.join("my headers")]
        );
        assert_eq!(way.command.implementation.name(), "AdaptiveCpp");
        assert!(!way.command.has_unseen_flags);
    }
    assert_eq!(of_command(borrowed).macros, []);
}

#[test]
fn configuration_files_come_before_the_commands_own_flags() {
    let tree = Tree::new(&[
        ("bin/icpx.cfg", "-DA"),
        ("bin/named.cfg", "-DB"),
        ("site/main.cfg", "# -DNO\n-DC @more.cfg\n-I<CFGDIR>/include"),
        ("site/more.cfg", "-DD"),
    ]);
    let compiler = tree.root.join("bin/icpx");
    let arguments = json!([
        compiler,
        "-DE",
        "--config",
        "named.cfg",
        "--config=site/main.cfg"
    ]);
    let database = json!([{"directory": ".", "file": "a.cpp", "arguments": arguments}]);
    tree.write("compile_commands.json", database.to_string());
    let ways = options(&tree, "a.cpp");
    let flags = of_command(&ways[0]);
    assert_eq!(
        flags.macros,
        ["A", "B", "C", "D", "E"].map(|name| Define(name.into()))
    );
    assert_eq!(flags.folders.angled, [tree.root.join("site/include")]);
}

#[cfg(unix)]
#[test]
fn a_database_may_name_the_project_through_a_link() {
    let database =
        json!([{"directory": "link", "file": "a.cpp", "command": "icpx -DA"}]).to_string();
    let tree = Tree::new(&[("compile_commands.json", &database), ("real/a.cpp", "")]);
    std::os::unix::fs::symlink("real", tree.root.join("link")).unwrap();
    assert_eq!(
        of_command(&options(&tree, "real/a.cpp")[0]).macros,
        [Define("A".into())]
    );
}

#[test]
fn a_damaged_database_names_the_cause() {
    for (text, cause) in [
        (
            "[\n{\"file\": 1}]",
            "compile_commands.json:2: not a compile database",
        ),
        (
            r#"[{"file": "a.cpp"}]"#,
            "neither `command` nor `arguments`",
        ),
        (
            r#"[{"file": "a.cpp", "command": "cc \"x"}]"#,
            "a quote is not closed",
        ),
        (
            r#"[{"file": "a.cpp", "command": "cc @self.rsp"}]"#,
            "limit of 32 response files",
        ),
        (
            r#"[{"file": "a.cpp", "command": "cc @."}]"#,
            "not a regular file",
        ),
    ] {
        let error = error(&Tree::new(&[
            ("compile_commands.json", text),
            ("self.rsp", "@self.rsp @self.rsp"),
        ]));
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn devices_are_built_in_or_the_configurations_own_and_flags_replace_them() {
    let text = "device = ['card', 'amd-mi250']\n[devices.card]\nsub-group-sizes = [4]";
    let tree = Tree::new(&[("syclcheck.toml", text)]);
    let [card, amd] = &options(&tree, "a.cpp")[0].devices[..] else {
        panic!("not two devices");
    };
    assert_eq!(card.sub_group_sizes, Some(vec![4]));
    assert_eq!(card.aspects, None);
    assert_eq!(amd.sub_group_sizes, Some(vec![64]));

    let with_flag = |name: &str| {
        let mut flags = Flags::default();
        flags.settings.devices.push(name.into());
        Project::new(&tree.root, flags).options(Path::new("a.cpp"))
    };
    assert_eq!(
        with_flag("card").unwrap()[0].devices,
        std::slice::from_ref(card)
    );
    let error = with_flag("cart").unwrap_err().to_string();
    assert!(error.starts_with("unknown device `cart`; the nearest is `card`"));
}
