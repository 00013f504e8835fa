//! An FPGA board's `board_spec.xml`.

use std::path::Path;

use crate::Error;
use crate::files::Files;

const LIMIT_MIB: u64 = 4;
/// The parser's time grows with their cube. Real boards have none.
const MAX_NAMESPACES: usize = 100;

/// The names of the board's global memories. A buffer location is an index into them.
pub(crate) fn read_memories(path: &Path, files: &Files) -> Result<Vec<String>, Error> {
    let text = files.text(path, LIMIT_MIB)?;
    memories(&text).map_err(|(line, message)| files.error(path, message).at_line(line as usize))
}

fn memories(text: &str) -> Result<Vec<String>, (u32, String)> {
    if text.matches("xmlns").count() > MAX_NAMESPACES {
        return Err((0, format!("past the limit of {MAX_NAMESPACES} namespaces")));
    }
    let document = roxmltree::Document::parse(text)
        .map_err(|error| (error.pos().row, format!("not valid XML: {error}")))?;
    let root = document.root_element();
    let line = document.text_pos_at(root.range().start).row;
    if !root.has_tag_name("board") {
        return Err((
            line,
            "not a board specification: the root element is not <board>".into(),
        ));
    }
    let memories = root
        .children()
        .filter(|node| node.has_tag_name("global_mem"));
    let names: Vec<String> = (memories.enumerate())
        .map(|(index, memory)| match memory.attribute("name") {
            Some(name) => name.to_string(),
            None => format!("memory {index}"),
        })
        .collect();
    if names.is_empty() {
        return Err((line, "the board has no <global_mem> element".into()));
    }
    Ok(names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memories_come_in_the_order_of_the_file() {
        let text = r#"<board><global_mem name="DDR"><interface name="x"/></global_mem>
            <!-- <global_mem name="HBM"/> --><global_mem name="QDR"/><global_mem/></board>"#;
        assert_eq!(memories(text).unwrap(), ["DDR", "QDR", "memory 2"]);
    }

    #[test]
    fn another_file_is_refused_with_its_line() {
        assert_eq!(
            memories("<board>\n<global_mem>\n</board>").unwrap_err().0,
            3
        );
        assert!(memories("<html/>").unwrap_err().1.contains("<board>"));
        assert!(memories("<board/>").unwrap_err().1.contains("<global_mem>"));
    }

    #[test]
    fn deep_nesting_ends_in_an_error() {
        let text = format!("<board>{}", "<a>".repeat(500_000));
        assert!(memories(&text).is_err());
        let text = "<a xmlns:n='u'>".repeat(MAX_NAMESPACES + 1);
        assert!(memories(&text).unwrap_err().1.contains("limit"));
    }
}
