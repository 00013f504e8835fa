use serde_json::json;

use crate::editor::Editor;
use crate::*;

/// The finding is there only with `-DWASTE`.
fn conditional() -> String {
    format!("#ifdef WASTE\n{SCALE}#endif\n")
}

#[test]
fn a_configuration_is_reloaded_without_word_from_the_client() {
    let mut editor = Editor::new();
    editor.open("src/a.cpp", SCALE);
    assert_eq!(
        editor.published("src/a.cpp")["diagnostics"][0]["severity"],
        2
    );
    editor.write("syclcheck.toml", "[rules]\ncopies = 'error'");
    assert_eq!(
        editor.published("src/a.cpp")["diagnostics"][0]["severity"],
        1
    );
    editor.write("syclcheck.toml", "\nno-such-key = 1");
    let found = editor.published("src/a.cpp")["diagnostics"].take();
    let message = each(&found, "message")[0];
    assert!(message.contains("syclcheck.toml:2") && message.contains("no-such-key"));
    editor.write("syclcheck.toml", "exclude = ['src']");
    assert_eq!(editor.rules("src/a.cpp"), NONE);
    std::fs::remove_file(editor.path("syclcheck.toml")).unwrap();
    assert_eq!(editor.rules("src/a.cpp"), [COPY_IN]);
}

#[test]
fn a_compile_database_is_reloaded_when_the_client_reports_it() {
    let watching = json!({ "didChangeWatchedFiles": { "dynamicRegistration": true } });
    let mut editor = Editor::with(json!({ "workspace": watching }));
    let registered = editor.heard("client/registerCapability").to_string();
    assert!(registered.contains("**/compile_commands.json"));
    editor.open("a.cpp", &conditional());
    assert_eq!(editor.rules("a.cpp"), NONE);
    let entry =
        json!({ "directory": editor.path(""), "file": "a.cpp", "command": "icpx -DWASTE a.cpp" });
    editor.write("build/compile_commands.json", &json!([entry]).to_string());
    let event = json!({ "uri": editor.uri("build/compile_commands.json"), "type": 1 });
    editor.notify(
        "workspace/didChangeWatchedFiles",
        json!({ "changes": [event] }),
    );
    let report = editor.ask_about("a.cpp", "diagnostic", json!({}));
    assert_eq!(each(&report["items"], "code"), [COPY_IN]);
}

#[test]
fn flags_and_baselines_count_as_on_the_command_line() {
    let editor = Editor::uninitialized(&["--stdio", "-DWASTE"]);
    let mut editor = editor.initialize(json!({ "capabilities": {} }));
    editor.write("a.cpp", &conditional());
    editor.open("a.cpp", &conditional());
    assert_eq!(editor.rules("a.cpp"), [COPY_IN]);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_syclcheck"));
    command.args(["-DWASTE", "--write-baseline", "known.json", "a.cpp"]);
    command.current_dir(editor.path("")).output().unwrap();
    editor.write("syclcheck.toml", "baseline = 'known.json'");
    assert_eq!(editor.rules("a.cpp"), NONE);
}

#[test]
fn each_folder_has_its_own_settings_and_headers() {
    let editor = Editor::uninitialized(&[]);
    let [one, two] = ["one", "two"].map(|name| json!({ "uri": editor.uri(name), "name": name }));
    let mut editor = editor.initialize(json!({ "capabilities": {}, "workspaceFolders": [one] }));
    editor.write("one/syclcheck.toml", "[rules]\ncopies = 'error'");
    editor.write("one/include/fill.hpp", FILL_HEADER);
    editor.write("two/include/fill.hpp", FILL_HEADER);
    editor.open("one/src/a.cpp", FILL_SOURCE);
    assert_eq!(
        editor.published("one/src/a.cpp")["diagnostics"][0]["severity"],
        1
    );
    editor.open("two/src/a.cpp", FILL_SOURCE);
    assert_eq!(editor.rules("two/src/a.cpp"), NONE);

    let changed = "workspace/didChangeWorkspaceFolders";
    editor.notify(
        changed,
        json!({ "event": { "added": [two], "removed": [] } }),
    );
    assert_eq!(
        editor.published("two/src/a.cpp")["diagnostics"][0]["severity"],
        2
    );
    editor.notify(
        changed,
        json!({ "event": { "added": [], "removed": [two] } }),
    );
    assert_eq!(editor.rules("two/src/a.cpp"), NONE);
}

#[test]
fn a_header_that_appears_in_a_new_folder_is_found_without_word_from_the_client() {
    let mut editor = Editor::new();
    editor.open(
        "src/a.cpp",
        &format!("#include \"waste.h\"\n{}", conditional()),
    );
    assert!(!editor.rules("src/a.cpp").contains(&COPY_IN.into()));
    editor.write("build/generated/waste.h", "#define WASTE\n");
    while !editor.rules("src/a.cpp").contains(&COPY_IN.into()) {}
}

#[test]
fn what_is_kept_between_checks_follows_an_edited_header() {
    let mut editor = Editor::new();
    let text = format!("#include \"waste.h\"\n{}", conditional());
    editor.write("waste.h", "#define WASTE\n");
    editor.open("a.cpp", &text);
    assert_eq!(editor.rules("a.cpp"), [COPY_IN]);
    for (version, (header, rules)) in [("", &NONE[..]), ("#define WASTE\n", &[COPY_IN])]
        .into_iter()
        .enumerate()
    {
        editor.write("waste.h", header);
        editor.replace("a.cpp", version + 2, &format!("{text}// {version}\n"));
        let report = editor.ask_about("a.cpp", "diagnostic", json!({}));
        assert_eq!(each(&report["items"], "code"), rules);
    }
}
