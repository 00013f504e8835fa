//! Shell completions and the manual page, made from the command line's own description.

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;
use syclcheck_project::Error;

use crate::arguments::{Cli, EXAMPLES};
use crate::{Status, output};

pub fn completions(shell: Shell) -> Result<Status, Error> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "syclcheck", &mut script);
    output::print(script)?;
    Ok(Status::Clean)
}

/// One page for all subcommands, each with the options that it alone has.
pub fn man_page() -> Result<Status, Error> {
    let command = Cli::command();
    let mut page = Vec::new();
    let top = Man::new(command.clone());
    let sections = [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_options_section,
    ];
    for section in sections {
        section(&top, &mut page).map_err(Error::new)?;
    }
    for subcommand in command.get_subcommands() {
        page.extend(subcommand_section(subcommand, &command)?.bytes());
    }
    page.extend(format!(".SH EXAMPLES\n.nf\n{}\n.fi\n", examples()).bytes());
    output::print(page)?;
    Ok(Status::Clean)
}

fn subcommand_section(subcommand: &clap::Command, top: &clap::Command) -> Result<String, Error> {
    let is_shared =
        |id: &clap::Id| id != "output" && top.get_arguments().any(|shared| shared.get_id() == id);
    let own = subcommand
        .get_arguments()
        .filter(|argument| subcommand.get_name() != "check" && !is_shared(argument.get_id()));
    let own = clap::Command::new("").args(own.map(|argument| argument.clone().help_heading(None)));
    let mut options = Vec::new();
    Man::new(own.disable_help_flag(true))
        .render_options_section(&mut options)
        .map_err(Error::new)?;
    let options = String::from_utf8_lossy(&options);
    let options = options
        .split_once(".SH OPTIONS\n")
        .map_or("", |(_, list)| list);
    let about = subcommand.get_about().unwrap_or_default();
    Ok(format!(
        ".SH \"SYCLCHECK {}\"\n{about}.\n{options}",
        subcommand.get_name().to_uppercase()
    ))
}

fn examples() -> String {
    EXAMPLES
        .trim_start_matches("Examples:\n")
        .replace('-', "\\-")
}
