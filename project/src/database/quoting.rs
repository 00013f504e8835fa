//! Splits a command line into words, by the rules of each tool that writes or reads one.

/// Splits as a POSIX shell does, or failing that by the format of compile databases, in which only
/// `"` and `\` are special.
pub(super) fn split_posix(command: &str) -> Result<Vec<String>, String> {
    if let Some(words) = shlex::split(command) {
        return Ok(words);
    }
    match split_with_quotes(command, &['"']) {
        (words, true) => Ok(words),
        (_, false) => Err("a quote is not closed".into()),
    }
}

/// Splits as Clang reads a response file, where a backslash also escapes inside both kinds of
/// quotes.
pub(super) fn split_like_clang(text: &str) -> Vec<String> {
    split_with_quotes(text, &['"', '\'']).0
}

/// A configuration file has comment lines too, and lines that a backslash continues.
pub(super) fn split_configuration(text: &str) -> Vec<String> {
    let lines = text
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'));
    let joined = lines.collect::<Vec<_>>().join("\n").replace("\\\n", "");
    joined.lines().flat_map(split_like_clang).collect()
}

/// Also returns whether every quote was closed.
fn split_with_quotes(text: &str, quotes: &[char]) -> (Vec<String>, bool) {
    let (mut words, mut word, mut open) = (Vec::new(), None::<String>, None);
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        if character.is_ascii_whitespace() && open.is_none() {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match character {
            '\\' => word.push(characters.next().unwrap_or('\\')),
            _ if open == Some(character) => open = None,
            _ if open.is_none() && quotes.contains(&character) => open = Some(character),
            _ => word.push(character),
        }
    }
    words.extend(word);
    (words, open.is_none())
}

/// Backslashes are literal, except before a quote: there each pair is one backslash, and an odd one
/// escapes the quote. Within quotes, two quotes are one.
pub(super) fn split_windows(command: &str) -> Vec<String> {
    let (mut words, mut word) = (Vec::new(), None::<String>);
    let (mut quoted, mut backslashes) = (false, 0usize);
    let mut characters = command.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '"' => {
                let word = word.get_or_insert_default();
                word.truncate(word.len() - backslashes.div_ceil(2));
                if backslashes % 2 == 1 || quoted && characters.next_if_eq(&'"').is_some() {
                    word.push('"');
                } else {
                    quoted = !quoted;
                }
            }
            _ if character.is_ascii_whitespace() && !quoted => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
        backslashes = if character == '\\' {
            backslashes + 1
        } else {
            0
        };
    }
    words.extend(word);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_command_keeps_its_backslashes() {
        let command =
            r#""C:\Program Files\icx-cl.exe" /I"C:\a b\\" -DA=\"x\" "/DB=""y""" "" src\a.cpp"#;
        let expected = [
            r"C:\Program Files\icx-cl.exe",
            r"/IC:\a b\",
            r#"-DA="x""#,
            r#"/DB="y""#,
            "",
            r"src\a.cpp",
        ];
        assert_eq!(split_windows(command), expected);
    }

    #[test]
    fn an_apostrophe_quotes_only_where_it_has_a_partner() {
        assert_eq!(
            split_posix(r#"'-DA="x y"' -DB"#).unwrap(),
            [r#"-DA="x y""#, "-DB"]
        );
        assert_eq!(
            split_posix(r#"-DA=\"it's\" -DB"#).unwrap(),
            [r#"-DA="it's""#, "-DB"]
        );
        assert!(split_posix(r#"-DA="x"#).is_err());
    }

    #[test]
    fn only_a_configuration_has_comments() {
        let text = "  # -DA\n-DB=\\\n1 '-DC=\\'c\\'' #\n";
        assert_eq!(split_configuration(text), ["-DB=1", "-DC='c'", "#"]);
        assert_eq!(split_like_clang("# -DA"), ["#", "-DA"]);
    }
}
