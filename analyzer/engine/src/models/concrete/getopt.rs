//! How the GNU C library's `getopt` and `getopt_long` scan a command line.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Scan {
    /// The next word: `optind`.
    pub word: usize,
    /// The next letter of a word such as `-abc`, or zero.
    pub letter: usize,
    /// The non-option words that were skipped, and will be moved to the end.
    pub skipped: (usize, usize),
}

/// A word, and its position in the command line as it was given to this call.
pub(super) type Word = (Vec<u8>, usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Takes {
    Nothing,
    Argument,
    OptionalArgument,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Found {
    End,
    /// An option's letter, or the character that signals an error.
    Letter(u8),
    /// A long option, by its index.
    Long(usize),
}

/// Where an option's argument starts: a word's original position, and an offset in that word.
pub(super) type Argument = Option<(usize, usize)>;

pub(super) struct Options<'o> {
    pub letters: &'o [u8],
    pub long: Option<&'o [(Vec<u8>, Takes)]>,
}

impl Scan {
    pub const START: Scan = Scan {
        word: 1,
        letter: 0,
        skipped: (1, 1),
    };

    pub fn next(&mut self, words: &mut [Word], options: &Options) -> (Found, Argument) {
        if self.word == 0 {
            *self = Scan::START;
        }
        if self.letter == 0 && !self.find_option(words, options.letters.starts_with(b"+")) {
            return (Found::End, None);
        }
        let text = &words[self.word].0;
        let (found, takes, attached) = match options.long {
            Some(long) if self.letter == 0 && text.starts_with(b"--") => long_option(text, long),
            _ => {
                let at = self.letter.max(1);
                let (found, takes) = short_option(text[at], options.letters);
                let rest = Some(at + 1).filter(|&next| next < text.len());
                if let (Takes::Nothing, Some(next)) = (takes, rest) {
                    self.letter = next;
                    return (found, None);
                }
                (found, takes, rest)
            }
        };
        let own = words[self.word].1;
        (self.word, self.letter) = (self.word + 1, 0);
        match (takes, attached, words.get(self.word)) {
            (Takes::Nothing, Some(_), _) => (Found::Letter(b'?'), None),
            (_, Some(at), _) => (found, Some((own, at))),
            (Takes::Argument, _, Some(&(_, following))) => {
                self.word += 1;
                (found, Some((following, 0)))
            }
            (Takes::Argument, ..) => match options.letters {
                [b':', ..] | [b'+', b':', ..] => (Found::Letter(b':'), None),
                _ => (Found::Letter(b'?'), None),
            },
            _ => (found, None),
        }
    }

    /// Advances to the next option. If there is none, it goes to the first non-option word.
    fn find_option(&mut self, words: &mut [Word], stops_at_others: bool) -> bool {
        let is_option = |word: &Word| word.0.len() > 1 && word.0[0] == b'-';
        self.skipped = (self.skipped.0.min(self.word), self.skipped.1.min(self.word));
        self.put_skipped_last(words);
        while !stops_at_others && words.get(self.word).is_some_and(|it| !is_option(it)) {
            self.word += 1;
        }
        self.skipped.1 = self.word;
        match words.get(self.word) {
            Some(word) if word.0 == b"--" => {
                self.word += 1;
                self.put_skipped_last(words);
            }
            Some(word) if is_option(word) => return true,
            _ => {}
        }
        self.word = self.skipped.0;
        false
    }

    /// Moves the options that have been read in front of the skipped words.
    fn put_skipped_last(&mut self, words: &mut [Word]) {
        let count = self.skipped.1 - self.skipped.0;
        words[self.skipped.0..self.word].rotate_left(count);
        self.skipped = (self.word - count, self.word);
    }
}

fn short_option(letter: u8, letters: &[u8]) -> (Found, Takes) {
    let listed = letters.iter().position(|&it| it == letter && it != b':');
    match listed.map(|at| &letters[at + 1..]) {
        None => (Found::Letter(b'?'), Takes::Nothing),
        Some([b':', b':', ..]) => (Found::Letter(letter), Takes::OptionalArgument),
        Some([b':', ..]) => (Found::Letter(letter), Takes::Argument),
        Some(_) => (Found::Letter(letter), Takes::Nothing),
    }
}

/// Matches a long option, which may be abbreviated to a unique prefix. Also returns the position
/// after a `=`.
fn long_option(word: &[u8], long: &[(Vec<u8>, Takes)]) -> (Found, Takes, Option<usize>) {
    let sign = word.iter().position(|&it| it == b'=');
    let name = &word[2..sign.unwrap_or(word.len())];
    let fitting = Vec::from_iter((0..long.len()).filter(|&at| long[at].0.starts_with(name)));
    let whole = fitting.iter().find(|&&at| long[at].0 == name);
    match (whole, &fitting[..]) {
        (Some(&at), _) | (_, &[at]) => (Found::Long(at), long[at].1, sign.map(|it| it + 1)),
        _ => (Found::Letter(b'?'), Takes::Nothing, None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each option with its argument, and then the words that are left.
    fn scanned(line: &str, letters: &str) -> String {
        let given: Vec<_> = line.split(' ').collect();
        let mut words: Vec<Word> = given.iter().map(|&it| it.into()).zip(0..).collect();
        let long = [
            (b"size".to_vec(), Takes::Argument),
            (b"silent".to_vec(), Takes::Nothing),
        ];
        let options = Options {
            letters: letters.as_bytes(),
            long: Some(&long),
        };
        let (mut scan, mut shown) = (Scan::START, String::new());
        loop {
            let (found, argument) = scan.next(&mut words, &options);
            match found {
                Found::End => break,
                Found::Letter(letter) => shown.push(letter.into()),
                Found::Long(at) => shown += &at.to_string(),
            }
            shown += &argument.map_or(" ".into(), |(word, at)| format!("={} ", &given[word][at..]));
        }
        let left = words[scan.word..].iter().map(|word| given[word.1]);
        format!("{shown}| {}", left.collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn letters_take_their_arguments() {
        assert_eq!(scanned("p -vn5 -n 6 -x -n", "vn:"), "v n=5 n=6 ? ? | ");
        assert_eq!(scanned("p -n", ":n:"), ": | ");
    }

    #[test]
    fn other_words_end_up_last() {
        assert_eq!(scanned("p a -n 1 b -v c", "vn:"), "n=1 v | a b c");
        assert_eq!(scanned("p a -v -- -n b", "vn:"), "v | a -n b");
        assert_eq!(scanned("p -v a -n 1", "+vn:"), "v | a -n 1");
    }

    #[test]
    fn long_names_may_be_cut_short() {
        assert_eq!(
            scanned("p --size=4 --siz 5 --si --silent", ""),
            "0=4 0=5 ? 1 | "
        );
    }
}
