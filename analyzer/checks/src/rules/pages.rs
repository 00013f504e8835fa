//! The rules' manual pages, generated from the registry.

use std::fmt::Write;

use super::{Group, Level, Manual, Rule, all};

impl Rule {
    /// The manual page, in Markdown.
    pub fn page(&self) -> String {
        let Manual { text, bad, good } = self.manual;
        let level = match self.level {
            Level::Off => format!("off; `-W{}` turns it on", self.name),
            level => level.name().to_string(),
        };
        let fix = if self.fixable { " Has a fix." } else { "" };
        format!(
            "# {}\n\n{}\n\nGroup: `{}`. Default: {level}.{fix}\n\n{}\n\n\
             ## Bad\n\n```cpp\n{}\n```\n\n## Good\n\n```cpp\n{}\n```\n",
            self.name,
            self.summary,
            self.group.name(),
            text.trim(),
            bad.trim(),
            good.trim(),
        )
    }
}

/// The table of all rules, in Markdown, with links to their pages.
pub fn index_page() -> String {
    let mut page = String::from(
        "# Rules\n\nA rule reports only what follows from the code that was analysed, under the \
         assumptions in [Limits](../limits.md). One cause gets one diagnostic.\n\
         `syclcheck explain RULE` prints a rule's page. The examples leave out `#include \
         <sycl/sycl.hpp>`.\n",
    );
    for group in Group::ALL {
        let _ = write!(
            page,
            "\n## {} (`{}`)\n\n| rule | default | fix | finds |\n|---|---|---|---|\n",
            group.title(),
            group.name()
        );
        for rule in all().iter().filter(|rule| rule.group == group) {
            let (name, level, summary) = (rule.name, rule.level.name(), rule.summary);
            let fix = if rule.fixable { "yes" } else { "" };
            let _ = writeln!(
                page,
                "| [{name}]({name}.md) | {level} | {fix} | {summary} |"
            );
        }
    }
    page
}
