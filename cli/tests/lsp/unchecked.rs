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
