//! A file that is still being typed.

use super::text::{Kind, closing, joined, pieces};
use super::{programs, random, try_analyse};
use crate::assert_no_faults;

const SAMPLES_PER_FIXTURE: usize = 4;

#[test]
fn any_prefix_of_any_fixture_is_analysed_without_a_panic() {
    let (mut random, mut faults) = (random(), Vec::new());
    for mut program in programs() {
        let pieces = pieces(&program.text);
        let mut cuts: Vec<usize> = (0..pieces.len())
            .filter(|&index| pieces[index].kind != Kind::Gap)
            .collect();
        if std::env::var_os("TROUBLE_ALL_PREFIXES").is_none() {
            cuts = random.choose_multiple(cuts, SAMPLES_PER_FIXTURE);
        }
        for cut in cuts {
            let prefix = joined(&pieces[..=cut]);
            // An editor closes the open brackets, which takes the text further into the analysis.
            let closers: String = (0..=cut)
                .rev()
                .filter(|&index| ["(", "[", "{"].contains(&pieces[index].text.as_str()))
                .map(|open| closing(&pieces, open))
                .filter(|&close| close > cut)
                .map(|close| pieces[close].text.as_str())
                .collect();
            for text in [format!("{prefix}{closers}"), prefix] {
                program.text = text;
                if try_analyse(&program).is_none() {
                    faults.push(format!("{}:\n{}", program.name(), program.text));
                }
            }
        }
    }
    assert_no_faults(&faults);
}
