use crate::editor::Editor;
use crate::*;

#[test]
fn half_typed_text_is_quiet_and_other_damage_is_not() {
    for (name, open) in [("a.cpp", "/* soon"), ("b.cpp", "#if SOON")] {
        let mut editor = Editor::new();
        editor.open(name, &format!("{SCALE}\n{open}"));
        assert_eq!(editor.rules(name), [COPY_IN]);
    }
    let mut editor = Editor::new();
    editor.write("h.hpp", "/* open");
    editor.open("a.cpp", &format!("#include \"h.hpp\"\n{SCALE}"));
    assert_eq!(editor.rules("a.cpp"), ["unchecked-file"]);
    editor.open("b.cpp", &format!("<<<<<<< HEAD\n{SCALE}"));
    assert_eq!(editor.rules("b.cpp"), ["unchecked-file"]);
}

#[test]
fn an_unclosed_start_above_a_finding_changes_nothing_while_it_is_typed() {
    let mut editor = Editor::new();
    editor.open("a.cpp", SCALE);
    assert_eq!(editor.rules("a.cpp"), [COPY_IN]);
    let mut version = 1;
    for typed in ["/* a; b", "#if 0", "#ifdef A", "auto s = R\"(a;"] {
        for below in ["int main", "  return"] {
            for end in 1..=typed.len() {
                let text = SCALE.replace(below, &format!("{}\n{below}", &typed[..end]));
                version += 1;
                editor.replace("a.cpp", version, &text);
                assert_eq!(editor.rules("a.cpp"), [COPY_IN], "{text}");
            }
            version += 1;
            editor.replace("a.cpp", version, SCALE);
            assert_eq!(editor.rules("a.cpp"), [COPY_IN]);
        }
    }
}

#[test]
fn a_conflict_that_comes_into_an_open_document_is_shown_until_it_is_resolved() {
    let mut editor = Editor::new();
    editor.open("a.cpp", SCALE);
    assert_eq!(editor.rules("a.cpp"), [COPY_IN]);
    let conflict = "<<<<<<< HEAD\n// ours\n=======\n// theirs\n>>>>>>> other\n";
    editor.replace("a.cpp", 2, &format!("{SCALE}{conflict}"));
    assert_eq!(editor.rules("a.cpp"), ["unchecked-file"]);
    editor.replace("a.cpp", 3, SCALE);
    assert_eq!(editor.rules("a.cpp"), [COPY_IN]);
}
