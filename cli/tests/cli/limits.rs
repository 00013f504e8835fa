//! Programs that would never end or fit, from fixtures/limits. See docs/testing.md.

use super::*;

const PRELUDE: &str = include_str!("../../../fixtures/limits/prelude.hpp");
const PROGRAMS: &str = include_str!("../../../fixtures/limits/programs.txt");

/// Writes out each `«COUNT|text»`, where `@` counts from 1 and `^` from 0.
fn expanded(text: &str) -> String {
    let Some((start, after)) = text.split_once('»') else {
        return text.into();
    };
    let (before, innermost) = start.rsplit_once('«').unwrap();
    let (count, body) = innermost.split_once('|').unwrap();
    let line = |number: u32| {
        let line = body.replace('@', &number.to_string());
        line.replace('^', &(number - 1).to_string()) + "\n"
    };
    let lines: String = (1..=count.parse().unwrap()).map(line).collect();
    expanded(&format!("{before}{lines}{after}"))
}

/// The run must end well in 2 GB, name the limit, say what is `wanted`, and go on to the next file.
fn fault(program: &str, flags: &str, note: &str, wanted: &[&str]) -> Option<String> {
    let text = format!("{PRELUDE}{}", expanded(program));
    let folder = Folder::new(&[("a.cpp", &text), ("b.cpp", FILL)]);
    let script = format!("ulimit -v 2000000; exec \"$0\" -j1 --format short {flags}");
    let output = Command::new("sh")
        .args(["-c", &script, env!("CARGO_BIN_EXE_syclcheck")])
        .current_dir(folder.path("."))
        .output()
        .unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    let is_noted = match note {
        "-" => !said.contains("not analysed:"),
        _ => (said.lines()).any(|line| line.contains("not analysed:") && line.contains(note)),
    };
    let is_fine = matches!(output.status.code(), Some(0 | 1))
        && said.contains("b.cpp:10:")
        && wanted.iter().all(|text| said.contains(text));
    (!is_fine || !is_noted).then(|| format!("{}\n{said:.600}", output.status))
}

fn run(cost: &str) {
    let mut faults = Vec::new();
    for case in PROGRAMS.split("=== ").skip(1) {
        let (heading, program) = case.split_once('\n').unwrap();
        let [name, its_cost, note, ref wanted @ ..] = heading.split(" | ").collect::<Vec<_>>()[..]
        else {
            panic!("not `name | cost | note`: {heading}");
        };
        let (its_cost, flags) = its_cost.split_once(' ').unwrap_or((its_cost, ""));
        assert!(["quick", "slow"].contains(&its_cost), "{heading}");
        if its_cost == cost {
            faults.extend(
                fault(program, flags, note, wanted).map(|fault| format!("{name}: {fault}")),
            );
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_program_past_a_limit_gets_a_note() {
    run("quick");
}

#[test]
#[ignore = "takes minutes without optimisation; .ci/limits runs it"]
fn a_program_that_spends_a_whole_budget_gets_a_note() {
    run("slow");
}
