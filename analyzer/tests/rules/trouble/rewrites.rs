//! Ways to rewrite a program that keep its meaning.
//!
//! Each changes the pieces in place, and returns the declarations that the result needs.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::text::{Kind, Piece, closing, joined, occurrences, replace};

pub type Rewrite = fn(&mut [Piece], &mut Rng) -> String;

/// A word after one of these is being declared.
const DECLARING: &str = "auto int float double size_t unsigned void struct class queue handler \
                         buffer accessor host_accessor event";
/// Words that may stand there and are not the program's to rename.
const RESERVED: &str = "get main const char short int long operator sizeof static constexpr inline \
                        struct class using auto void bool float double size_t unsigned typename \
                        template return final value type reference pointer data size";

fn is_among(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|listed| listed == word)
}

pub fn rename(pieces: &mut [Piece], random: &mut Rng) -> String {
    let code: Vec<&Piece> = pieces.iter().filter(|p| p.kind != Kind::Gap).collect();
    let (mut declared, mut kept) = (BTreeSet::new(), BTreeSet::new());
    for window in code.windows(3) {
        let [before, word, after] = [0, 1, 2].map(|index| window[index].text.as_str());
        // Members and qualified names may be a library's, and a directive's words a flag's.
        if [".", ":"].contains(&before) || [":", "<"].contains(&after) || window[1].in_directive {
            kept.insert(word.to_string());
        } else if window[1].kind == Kind::Word && is_among(DECLARING, before) {
            declared.insert(word.to_string());
        }
    }
    declared.retain(|word| !is_among(RESERVED, word) && !is_among(DECLARING, word));
    for (number, old) in declared.difference(&kept).enumerate() {
        let new = format!("{}{number}_", random.choice(["v", "Näme", "x_"]).unwrap());
        let uses = pieces.iter_mut().filter(|piece| piece.text == *old);
        uses.for_each(|piece| piece.text = new.clone());
    }
    String::new()
}

pub fn reformat(pieces: &mut [Piece], random: &mut Rng) -> String {
    let gaps = [" ", "\t", "\n", "\r\n", " /* ; } */ ", " // {\n", " \\\n"];
    for piece in pieces.iter_mut().filter(|piece| !piece.in_directive) {
        let gap = random.choice(gaps).unwrap();
        match piece.text.as_str() {
            " " => piece.text = gap.into(),
            "(" | ")" | "{" | "}" | "," | ";" => piece.text = format!("{gap}{}{gap}", piece.text),
            _ if piece.kind == Kind::Word && random.u8(..8) == 0 => {
                piece.text.insert_str(0, "\\\n");
                piece.text.push_str("\\\n");
            }
            _ => {}
        }
    }
    String::new()
}

/// Replaces some of the places that read `old`.
fn replace_some(pieces: &mut [Piece], random: &mut Rng, old: &str, new: &str) {
    for range in occurrences(pieces, old) {
        let before = range.start.checked_sub(1).map(|index| &pieces[index].text);
        if before.is_none_or(|text| text != ":") && random.u8(..4) != 0 {
            replace(&mut pieces[range], new);
        }
    }
}

pub fn behind_aliases(pieces: &mut [Piece], random: &mut Rng) -> String {
    let mut declarations = String::from("namespace gpu_ = sycl;");
    let types = "sycl::queue,sycl::handler,sycl::event,sycl::buffer<int>,sycl::buffer<float>,\
                 sycl::range<1>,sycl::id<1>";
    for (number, ty) in types.split(',').enumerate() {
        declarations += &format!("using Type{number}_ = {ty};");
        replace_some(pieces, random, ty, &format!("Type{number}_"));
    }
    for tag in ["read_only", "write_only", "read_write", "no_init"] {
        declarations += &format!("constexpr auto {tag}_ = sycl::{tag};");
        replace_some(pieces, random, &format!("sycl::{tag}"), &format!("{tag}_"));
    }
    replace_some(pieces, random, "sycl::", "gpu_::");
    declarations
}

pub fn behind_macros(pieces: &mut [Piece], random: &mut Rng) -> String {
    let mut definitions = String::from("#define SAME_(...) __VA_ARGS__\n");
    for open in occurrences(pieces, "(").into_iter().rev().map(|r| r.start) {
        let close = closing(pieces, open);
        let is_macro_call = pieces[open - 1].text.starts_with(char::is_uppercase);
        let has_directive = pieces[open..close].iter().any(|piece| piece.in_directive);
        if !is_macro_call && !has_directive && random.bool() {
            let inside = joined(&pieces[open + 1..close]);
            pieces[open..=close].iter_mut().for_each(|p| p.text.clear());
            pieces[open].text = format!("(SAME_({inside}))");
        }
    }
    let phrases = "sycl::accessor sycl::buffer sycl::host_accessor submit parallel_for wait";
    for (number, phrase) in phrases.split(' ').enumerate() {
        definitions += &format!("#define PHRASE{number}_ {phrase}\n");
        replace_some(pieces, random, phrase, &format!("PHRASE{number}_"));
    }
    definitions
}

/// Each call gets a helper of its own, because findings at one source location are merged.
pub fn behind_helpers(pieces: &mut [Piece], random: &mut Rng) -> String {
    let mut functions = String::new();
    for method in ["submit", "wait", "memcpy", "parallel_for", "single_task"] {
        for call in occurrences(pieces, &format!(".{method}(")) {
            let (before, object) = (&pieces[call.start - 2], &pieces[call.start - 1]);
            if object.kind == Kind::Word && before.kind == Kind::Gap && random.u8(..4) != 0 {
                let helper = format!("helper{}_", call.start);
                let has_arguments = pieces[call.end].text != ")";
                let comma = if has_arguments { "," } else { "" };
                let text = format!("{helper}({}{comma}", object.text);
                replace(&mut pieces[call.start - 1..call.end], &text);
                functions += &format!(
                    "template <class O, class... A> auto {helper}(O &object, A &&...arguments) {{ \
                     return object.{method}(std::forward<A>(arguments)...); }}\n"
                );
            }
        }
    }
    functions
}
