//! An FPGA board's `board_spec.xml`.

use std::path::Path;

use roxmltree::Node;
use syclcheck_analyzer::BoardMemory;

use crate::Error;
use crate::files::Files;

const LIMIT_MIB: u64 = 4;
/// The XML parser's time is cubic in the number of namespaces. Real boards have none.
const MAX_NAMESPACES: usize = 100;

/// The board's global memories. A buffer location is an index into them.
pub(crate) fn read_memories(path: &Path, files: &Files) -> Result<Vec<BoardMemory>, Error> {
    let text = files.text(path, LIMIT_MIB)?;
    memories(&text).map_err(|(line, message)| files.error(path, message).at_line(line as usize))
}

fn memories(text: &str) -> Result<Vec<BoardMemory>, (u32, String)> {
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
    let memories = Vec::from_iter(memories.enumerate().map(memory));
    if memories.is_empty() {
        return Err((line, "the board has no <global_mem> element".into()));
    }
    Ok(memories)
}

fn memory((index, element): (usize, Node)) -> BoardMemory {
    let name = element.attribute("name");
    let interfaces = element.children().filter(|it| it.has_tag_name("interface"));
    let mut sizes = interfaces.map(|it| number(it.attribute("size")?.trim()));
    let bytes = sizes.try_fold(0u64, |sum, size| sum.checked_add(size?));
    let kinds = element.attribute("allocation_type").unwrap_or_default();
    let kinds = kinds.split([',', ' ']).filter(|word| !word.is_empty());
    BoardMemory {
        name: name.map_or_else(|| format!("memory {index}"), String::from),
        bytes: bytes.filter(|&bytes| bytes > 0),
        allocation_types: kinds.map(str::to_lowercase).collect(),
    }
}

fn number(text: &str) -> Option<u64> {
    match text.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => u64::from_str_radix(digits, 16).ok(),
        _ => text.parse().ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memories_come_in_the_order_of_the_file() {
        let text = r#"<board><global_mem name="DDR"><interface name="x"/></global_mem>
            <!-- <global_mem name="HBM"/> --><global_mem name="QDR"/><global_mem/></board>"#;
        let names = memories(text).unwrap().into_iter().map(|it| it.name);
        assert_eq!(Vec::from_iter(names), ["DDR", "QDR", "memory 2"]);
    }

    #[test]
    fn a_memory_is_as_large_as_all_its_interfaces() {
        let text = r#"<board><global_mem allocation_type="host, shared">
              <interface size="0x100"/><interface size="16"/></global_mem>
            <global_mem><interface size="0x100"/><interface size="large"/></global_mem></board>"#;
        let [sized, vague] = &memories(text).unwrap()[..] else {
            panic!("not two memories");
        };
        assert_eq!((sized.bytes, vague.bytes), (Some(272), None));
        assert_eq!(sized.allocation_types, ["host", "shared"]);
        assert!(vague.allocation_types.is_empty());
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
