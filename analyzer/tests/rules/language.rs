//! Overloads, specialisations and constraints: each check in `language` must get the compiler's answer.

use std::collections::BTreeMap;

use crate::program::Program;

#[test]
fn calls_and_specialisations_are_chosen_as_the_compiler_does() {
    let mut faults = Vec::new();
    for path in crate::fixtures("language") {
        let program = Program::read(&path);
        // Each kernel's parameter is a `Check<LINE, GOT, WANTED>`.
        let mut answers = BTreeMap::new();
        for kernel in program.analyse().report.kernels {
            let Some(check) = kernel.entry.parameters.first() else {
                continue;
            };
            let check = serde_json::to_value(check).unwrap();
            let parts: Vec<_> = check["type"]
                .as_str()
                .unwrap()
                .split(['<', ',', '>'])
                .map(|it| it.trim().to_owned())
                .collect();
            answers.insert(
                parts[1].parse::<usize>().unwrap(),
                (parts[2].clone(), parts[3].clone()),
            );
        }
        for (line, text) in (1..).zip(program.text.lines().map(str::trim)) {
            let holds = match (text.split('(').next(), answers.get(&line)) {
                (Some("IS" | "GIVES" | "CONVERTS" | "SAME"), answer) => {
                    answer.is_some_and(|(got, wanted)| got == wanted)
                }
                (Some("UNKNOWN"), answer) => answer.is_none_or(|(got, _)| got == "?"),
                _ => true,
            };
            if !holds {
                faults.push(format!(
                    "{}:{line}: {text} gave {:?}",
                    program.name(),
                    answers.get(&line)
                ));
            }
        }
    }
    crate::assert_no_faults(&faults);
}
