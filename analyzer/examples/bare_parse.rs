//! The benchmark's floor: tree-sitter alone, on each file named on a line of standard input.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&tree_sitter_cpp::LANGUAGE.into())?;
    for path in std::io::stdin().lines() {
        let path = path?;
        let text = std::fs::read(&path).map_err(|error| format!("{path}: {error}"))?;
        parser.parse(text, None).ok_or("the parse was cancelled")?;
    }
    Ok(())
}
