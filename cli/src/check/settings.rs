//! `--show-settings`.

use std::path::Path;

use syclcheck_project::{Error, Project, ShownSetting};

use crate::{Status, output};

pub fn show(project: &Project, file: &Path) -> Result<Status, Error> {
    let settings = project.show_settings(file)?;
    let mut text = table(
        &format!("Settings of {}", project.shown(file)),
        &settings.files,
    );
    for (index, way) in settings.ways.iter().enumerate() {
        let title = match settings.ways.len() {
            1 => "Flags".into(),
            count => format!("Flags, command {} of {count}", index + 1),
        };
        text += &format!("\n{}", table(&title, way));
    }
    text += &format!("\n{}", table("Rules", &settings.rules));
    output::print(text)?;
    Ok(Status::Clean)
}

fn table(title: &str, rows: &[ShownSetting]) -> String {
    /// One long macro should not push every origin off the screen.
    const WIDEST_VALUE: usize = 48;
    let names = rows.iter().map(|row| row.name.len()).max().unwrap_or(0);
    let values = rows.iter().map(|row| row.value.chars().count());
    let values = values.max().unwrap_or(0).min(WIDEST_VALUE);
    let lines = rows.iter().map(
        |ShownSetting {
             name,
             value,
             origin,
         }| { format!("  {name:names$}  {value:values$}  # {origin}") },
    );
    let lines = [title.to_string()].into_iter().chain(lines);
    lines
        .map(|line| output::printable(&line).into_owned() + "\n")
        .collect()
}
