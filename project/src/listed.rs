//! The sources that a compile database lists, which may not all be there.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::database::Database;
use crate::discover::is_cpp_unit;
use crate::{CONFIG_NAME, Error, Project, is_source};

impl Project {
    /// The C++ files of the database that `-p` names, if it names one. Some may be missing.
    pub fn database_files(&self) -> Result<Option<Vec<PathBuf>>, Error> {
        let Some(path) = &self.flags.settings.compile_commands else {
            return Ok(None);
        };
        let database = self.database(path)?;
        if database.files().next().is_none() {
            return Err(self.files.error(path, "the compile database lists no file"));
        }
        self.check_is_from_here(path)?;
        self.sources_among(database.files()).map(Some)
    }

    /// Fails if the database that the user gave for a file or folder is for another tree. One that
    /// was only found nearby may be a leftover, so its error is returned as a warning.
    pub fn check_database(&self, path: &Path) -> Result<Option<Error>, Error> {
        let mut file = self.absolute(path);
        if file.is_dir() {
            file.push(CONFIG_NAME);
        }
        if let Some(given) = self.given_database(&file)? {
            return self.check_is_from_here(&given).map(|()| None);
        }
        // A database that can't be read is reported where a file needs it.
        let found = (self.nearest_database(&file)).filter(|found| self.database(found).is_ok());
        Ok(found.and_then(|found| self.check_is_from_here(&found).err()))
    }

    /// The C++ files below a folder that the database given for it lists, and that don't exist.
    pub(crate) fn missing_sources(&self, folder: &Path) -> Result<Vec<PathBuf>, Error> {
        let Some(path) = self.given_database(&folder.join(CONFIG_NAME))? else {
            return Ok(Vec::new());
        };
        let database = self.database(&path)?;
        let below = database.files().filter(|file| file.starts_with(folder));
        self.sources_among(below.filter(|file| !file.exists()))
    }

    /// The database that gives a file its flags.
    pub(crate) fn database_of(&self, file: &Path) -> Option<Arc<Database>> {
        let given = self.given_database(file).ok()?;
        let path = given.or_else(|| self.nearest_database(file))?;
        self.database(&path).ok()
    }

    fn given_database(&self, file: &Path) -> Result<Option<PathBuf>, Error> {
        let configured = self.config(file)?.settings.compile_commands.clone();
        Ok(self.flags.settings.compile_commands.clone().or(configured))
    }

    fn check_is_from_here(&self, path: &Path) -> Result<(), Error> {
        let database = self.database(path)?;
        match database.files().next() {
            Some(first) if is_for_another_tree(&database) => {
                let message = format!(
                    "none of the compile database's sources exists, such as {}; if it was written \
                     for another folder or machine, configure the build again",
                    first.display()
                );
                Err(self.files.error(path, message))
            }
            _ => Ok(()),
        }
    }

    fn sources_among<'a>(
        &self,
        files: impl Iterator<Item = &'a Path>,
    ) -> Result<Vec<PathBuf>, Error> {
        let mut sources = Vec::new();
        for file in files {
            // A missing CUDA or HIP source is unlikely to be SYCL.
            let is_wanted = is_source(file) || is_cpp_unit(file) && file.exists();
            if is_wanted && !self.is_excluded(file)? {
                sources.push(file.to_path_buf());
            }
        }
        sources.dedup();
        Ok(sources)
    }
}

pub(crate) fn is_for_another_tree(database: &Database) -> bool {
    !database.files().any(Path::exists)
}
