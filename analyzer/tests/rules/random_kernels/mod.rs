//! `data-race` and `divergent-group-call` on random kernels, against a plain interpreter.
//!
//! `KERNEL_SEEDS=5000` runs more kernels, and `--nocapture` prints the shares that were found.

mod kernel;
mod reference;

use syclcheck_analyzer::source::Overlay;

use crate::program::Program;
use kernel::Kernel;
use reference::Truth;

const SEEDS: u64 = 80;

/// The bugs that some size and some input trigger.
fn truth_of(kernel: &Kernel) -> Truth {
    let mut truth = Truth::default();
    for count in kernel.count.map_or(vec![256, 301], |it| vec![it]) {
        // The last is above every constant that a kernel compares its input with.
        for same in [0, 1, 2, 3, 17] {
            truth.add(kernel, count, &|_| same);
        }
        for shift in 0..4 {
            truth.add(kernel, count, &|index| (index >> shift) % 2 * 3);
            truth.add(kernel, count, &|index| (index + shift) % 4);
        }
    }
    truth
}

/// The kernels with a bug, and how many of them got a finding.
#[derive(Default)]
struct Share {
    real: u32,
    found: u32,
}

impl Share {
    fn count(&mut self, is_real: bool, is_found: bool) {
        self.real += u32::from(is_real);
        self.found += u32::from(is_real && is_found);
    }

    fn percent(&self) -> u32 {
        100 * self.found / self.real
    }
}

#[test]
fn each_finding_is_real_and_most_faults_are_found() {
    let seeds = std::env::var("KERNEL_SEEDS").map_or(SEEDS, |it| it.parse().unwrap());
    let (mut races, mut divergences, mut faults) = (Share::default(), Share::default(), Vec::new());
    for seed in 0..seeds {
        let kernel = Kernel::generate(seed);
        let (text, truth) = (kernel.to_string(), truth_of(&kernel));
        let path = crate::repository().join("random.cpp");
        let analysis = Program {
            path,
            text: text.clone(),
            files: Overlay::on_disk(),
        }
        .analyse();
        let number = |span| {
            let line = text.lines().nth(analysis.spelled_line(span) as usize - 1)?;
            line.rsplit_once("// ")?.1.parse::<u32>().ok()
        };
        let of_rule = |rule| {
            analysis
                .report
                .diagnostics
                .iter()
                .filter(move |it| it.rule == rule)
        };
        let false_races = of_rule("data-race").filter(|it| {
            let other = it
                .labels
                .iter()
                .find(|it| it.message.starts_with("work-item"));
            let pair = number(it.span).zip(number(other.map_or(it.span, |it| it.span)));
            !pair.is_some_and(|(a, b)| truth.races.contains(&(a.min(b), a.max(b))))
        });
        let false_divergences = of_rule("divergent-group-call").filter(|it| {
            !number(it.span).is_some_and(|line| truth.divergent_calls.contains(&line))
        });
        for wrong in false_races.chain(false_divergences) {
            faults.push(format!("seed {seed}: {}\n{text}", analysis.describe(wrong)));
        }
        // What a kernel does after its work-items have diverged is undefined.
        let diverges = !truth.divergent_calls.is_empty();
        races.count(
            !diverges && !truth.races.is_empty(),
            of_rule("data-race").next().is_some(),
        );
        divergences.count(diverges, of_rule("divergent-group-call").next().is_some());
    }
    println!(
        "of {seeds} kernels: a race found in {} of {}, a divergent call in {} of {}",
        races.found, races.real, divergences.found, divergences.real
    );
    crate::assert_no_faults(&faults);
    assert!(races.percent() >= 80 && divergences.percent() >= 75);
}
