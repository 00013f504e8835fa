//! A document whose calls lead into other files.

use crate::editor::Editor;
use crate::*;

const MAIN: &str = "#include <sycl/sycl.hpp>
void clear(sycl::queue &q, int *p);
int main() {
  sycl::queue q;
  int *p = sycl::malloc_device<int>(64, q);
  clear(q, p);
  sycl::free(p, q);
}
";
const CLEAR: &str = "#include <sycl/sycl.hpp>
void clear(sycl::queue &q, int *p) { q.memset(p, 0, 64 * sizeof(int)).wait(); }
";

#[test]
fn an_unsaved_edit_of_an_imported_file_checks_its_caller_again() {
    let mut editor = Editor::new();
    editor.write("clear.cpp", CLEAR);
    editor.open("main.cpp", MAIN);
    assert_eq!(editor.rules("main.cpp"), NONE);
    editor.open("clear.cpp", &CLEAR.replace("64", "65"));
    let found = editor.published("main.cpp")["diagnostics"].take();
    assert_eq!(each(&found, "code"), ["out-of-bounds"]);
    assert!(each(&found, "message")[0].starts_with("in clear.cpp:2"));
    assert_ne!(found[0]["range"]["start"]["line"], 0);
    editor.replace("clear.cpp", 2, CLEAR);
    assert_eq!(editor.rules("main.cpp"), NONE);
}

#[test]
fn a_document_that_is_not_on_disk_gives_definitions() {
    let mut editor = Editor::new();
    editor.open("main.cpp", MAIN);
    assert_eq!(editor.rules("main.cpp"), NONE);
    editor.open("clear.cpp", &CLEAR.replace("64", "65"));
    assert_eq!(editor.rules("main.cpp"), ["out-of-bounds"]);
}

#[test]
fn a_document_shows_what_its_closed_caller_does_to_it() {
    let mut editor = Editor::new();
    editor.write("main.cpp", MAIN);
    editor.write("clear.cpp", CLEAR);
    editor.open("clear.cpp", &CLEAR.replace("64", "65"));
    assert_eq!(editor.rules("clear.cpp"), ["out-of-bounds"]);
}
