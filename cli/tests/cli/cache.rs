//! The cache never changes a result.

use std::time::SystemTime;

use super::*;

const MAIN: &str = "#include \"size.h\"
#include \"steps.hpp\"
#if __has_include(\"extra.h\")
#include \"extra.h\"
#endif
#define MAKE(name) sycl::buffer<int> name{sycl::range<1>{SIZE}}
int main() {
  sycl::queue q;
  MAKE(spare);
  int *data = sycl::malloc_shared<int>(SIZE, q);
  start(q, data);
#ifdef WAIT
  q.wait();
#endif
  int first = data[0];
  q.wait();
  sycl::free(data, q);
  return first;
}
";
const STEPS: &str = "#include <sycl/sycl.hpp>\nvoid start(sycl::queue &q, int *data);\n";
const START: &str = "#include \"steps.hpp\"
void start(sycl::queue &q, int *data) {
  q.parallel_for(sycl::range<1>{64}, [=](sycl::id<1> i) { data[i] = 1; });
}
";

fn program() -> Folder {
    Folder::new(&[
        ("src/main.cpp", MAIN),
        ("src/steps.hpp", STEPS),
        ("src/start.cpp", START),
        ("other/fill.cpp", FILL),
        ("far/away/size.h", "#define SIZE 64\n"),
    ])
}

fn entries(folder: &Folder) -> Vec<(PathBuf, SystemTime)> {
    let files = std::fs::read_dir(folder.path("kept/reports")).unwrap();
    let files = files.map(|entry| entry.unwrap().path());
    let reports = files.filter(|path| path.extension().is_some_and(|it| it == "report"));
    let mut all =
        Vec::from_iter(reports.map(|it| (it.clone(), it.metadata().unwrap().modified().unwrap())));
    all.sort();
    all
}

/// How many entries a run writes.
fn written_by(folder: &Folder, arguments: &str) -> usize {
    for (path, _) in entries(folder) {
        let file = std::fs::File::options().append(true).open(path).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    same_as_uncached(folder, arguments);
    let all = entries(folder);
    all.iter()
        .filter(|it| it.1 != SystemTime::UNIX_EPOCH)
        .count()
}

#[track_caller]
fn same_as_uncached(folder: &Folder, arguments: &str) -> String {
    let whole = |ran: Ran| format!("{}\n{}{}", ran.status, ran.out, ran.err);
    let cached = whole(folder.run(&format!("{arguments} --cache-dir kept")));
    assert_eq!(
        cached,
        whole(folder.run(&format!("{arguments} --no-cache"))),
        "{arguments}"
    );
    cached
}

#[test]
fn only_the_units_that_an_edit_reaches_are_analysed_again() {
    let folder = program();
    let first = same_as_uncached(&folder, ".");
    assert!(
        first.contains("missing-wait") && first.contains("expanded from macro"),
        "{first}"
    );
    assert_eq!(written_by(&folder, "."), 0);
    folder.write("src/notes.txt", "");
    folder.write("build/main.o", "");
    assert_eq!(written_by(&folder, "."), 0);
    folder.write("other/fill.cpp", format!("\n{FILL}"));
    assert_eq!(written_by(&folder, "."), 1);
    folder.write("src/start.cpp", START.replace("; });", "; }).wait();"));
    assert_eq!(written_by(&folder, "."), 2);
}

#[test]
fn seeded_edits_new_and_deleted_files_and_flags_change_nothing() {
    let waiting = START.replace("; });", "; }).wait();");
    let (moved, in_db) = (
        format!("\n\n{MAIN}"),
        r#"[{"file": "src/main.cpp", "command": "icpx -fsycl -DWAIT src/main.cpp"}]"#,
    );
    // Each text has its twin's length where it can, as an edit within one clock tick would.
    let states: [(&str, &[Option<&str>]); 10] = [
        ("src/main.cpp", &[Some(MAIN), Some(&moved)]),
        ("src/start.cpp", &[Some(START), Some(&waiting), None]),
        ("src/again.cpp", &[Some(&waiting), None, None]),
        (
            "src/extra.h",
            &[Some("#define WAIT\n"), Some("#define WAIL\n"), None],
        ),
        (
            "src/size.h",
            &[Some("#define SIZE 32\n"), Some("#define SIZE 64\n"), None],
        ),
        ("src/SIZE.H", &[Some("#define SIZE 16\n"), None]),
        ("include/size.h", &[Some("#define SIZE 48\n"), None]),
        (
            "far/away/size.h",
            &[Some("#define SIZE 64\n"), Some("#define SIZE 63\n"), None],
        ),
        (
            "syclcheck.toml",
            &[
                Some("[rules]\nextra = 'warning'"),
                Some("exclude = ['start.cpp']"),
                None,
            ],
        ),
        ("compile_commands.json", &[Some(in_db), None, None]),
    ];
    let calls = [
        ".",
        ". -v --format json",
        "src/main.cpp -I include",
        ". -DWAIT",
        "metadata .",
        "--diff .",
    ];
    let mut results = std::collections::HashSet::new();
    for seed in 0..3 {
        let (folder, mut random) = (program(), fastrand::Rng::with_seed(seed));
        let calls = random.choose_multiple(calls, 2);
        for _ in 0..25 {
            let (name, texts) = random.choice(states).unwrap();
            match random.choice(texts).unwrap() {
                Some(text) => folder.write(name, text),
                None => _ = std::fs::remove_file(folder.path(name)),
            }
            results.insert(same_as_uncached(&folder, random.choice(&calls).unwrap()));
        }
    }
    assert!(results.len() > 15, "{}", results.len());
}

#[test]
fn a_damaged_or_foreign_entry_is_a_miss() {
    let folder = program();
    same_as_uncached(&folder, ".");
    let all = entries(&folder);
    let good = Vec::from_iter(all.iter().map(|(path, _)| std::fs::read(path).unwrap()));
    let damages: [&dyn Fn(usize) -> Vec<u8>; 4] = [
        &|_| Vec::new(),
        &|at| good[at][..good[at].len() / 2].to_vec(),
        &|at| {
            good[at]
                .iter()
                .map(|&byte| if byte == b'1' { b'2' } else { byte })
                .collect()
        },
        &|at| good[(at + 1) % good.len()].clone(),
    ];
    for damage in damages {
        for (at, (path, _)) in all.iter().enumerate() {
            std::fs::write(path, damage(at)).unwrap();
        }
        assert_eq!(written_by(&folder, "."), all.len());
    }
}

#[test]
fn a_cache_that_cannot_be_written_is_no_failure() {
    let folder = program();
    folder.write("kept", "a file");
    same_as_uncached(&folder, ".");
    assert_eq!(folder.read("kept"), "a file");
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link_in_the_cache() {
    let folder = program();
    same_as_uncached(&folder, ".");
    folder.write("precious.txt", "mine");
    let names = entries(&folder).into_iter().map(|(path, _)| path);
    for path in names.chain([folder.path("kept/reports/written")]) {
        std::fs::remove_file(&path).unwrap();
        std::os::unix::fs::symlink(folder.path("precious.txt"), path).unwrap();
    }
    same_as_uncached(&folder, ".");
    assert_eq!(folder.read("precious.txt"), "mine");
}

#[test]
fn runs_share_one_cache() {
    let folder = program();
    let expected = folder.run(". --no-cache").out;
    let runs =
        Vec::from_iter((0..6).map(|_| folder.command(". --cache-dir kept").spawn().unwrap()));
    for run in runs {
        assert_eq!(Ran::from(run.wait_with_output().unwrap()).out, expected);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_cache_is_on_and_private_unless_it_is_turned_off() {
    use std::os::unix::fs::PermissionsExt;
    let folder = program();
    let is_kept = |arguments: &str, no_cache: &str| {
        let mut command = folder.command(arguments);
        command
            .env_remove("SYCLCHECK_CACHE_DIR")
            .env("SYCLCHECK_NO_CACHE", no_cache);
        command
            .env("XDG_CACHE_HOME", folder.path(".users"))
            .output()
            .unwrap();
        folder.path(".users").exists()
    };
    assert!(!is_kept(". --no-cache", "") && !is_kept(".", "1"));
    folder.write("syclcheck.toml", "no-cache = true");
    assert!(!is_kept(".", ""));
    folder.write("syclcheck.toml", "cache-dir = 'kept'");
    assert!(!is_kept(".", "") && !entries(&folder).is_empty());
    folder.write("syclcheck.toml", "");
    assert!(is_kept(".", "0"));
    let mode = folder
        .path(".users/syclcheck")
        .metadata()
        .unwrap()
        .permissions()
        .mode();
    assert_eq!(mode & 0o077, 0);
}
