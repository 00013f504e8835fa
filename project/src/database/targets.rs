//! The CMake targets that a database builds its files for.

use std::path::Path;

use super::{Database, Entry};

impl Entry {
    /// CMake writes each object below `CMakeFiles/TARGET.dir`.
    fn cmake_target(&self) -> Option<&str> {
        let texts = self.command.iter().chain(self.arguments.iter().flatten());
        let mut rests = texts.flat_map(|text| text.split("CMakeFiles").skip(1));
        rests.find_map(|rest| {
            rest.split(['/', '\\'])
                .find(|it| !it.is_empty())?
                .strip_suffix(".dir")
        })
    }
}

impl Database {
    pub fn cmake_targets(&self, file: &Path) -> Vec<&str> {
        let entries = self.entries_of(file).into_iter();
        entries.filter_map(Entry::cmake_target).collect()
    }

    pub fn share_cmake_target(&self, a: &Path, b: &Path) -> bool {
        let others = self.cmake_targets(b);
        self.cmake_targets(a).iter().any(|it| others.contains(it))
    }
}
