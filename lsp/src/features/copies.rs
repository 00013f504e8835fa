//! Copies in words, for hovers and hints.

use syclcheck_analyzer::transfers::{Amount, Transfer};

use super::markup::Markup;

/// "↑ 4 MB", "↑ 4 MB × 10", or "↑ 4 MB?" where it is not certain.
pub fn label(copy: &Transfer) -> String {
    let times = match &copy.count {
        Amount::Known(1) | Amount::Unknown => String::new(),
        count => format!(" × {count}"),
    };
    let has_count = copy.count != Amount::Unknown;
    let is_sure = copy.certain && has_count && copy.has_proved_direction;
    let doubt = if is_sure { "" } else { "?" };
    format!("{}{times}{doubt}", copy.arrow_and_size())
}

/// "upload of `a`: accessor `in` of kernel `Saxpy`", and what is doubtful or wasteful about the
/// copy.
pub fn explanation(copy: &Transfer, markup: Markup) -> String {
    let (direction, subject) = (copy.direction.name(), &copy.subject);
    let mut words = format!("{direction} of `{subject}`: {}", copy.reason);
    if !copy.certain {
        words += "; not proved for every run";
    } else if copy.count == Amount::Unknown {
        words += "; how often is unknown";
    }
    if !copy.has_proved_direction {
        words += "; one end's memory is not known";
    }
    if let Some(waste) = &copy.waste {
        words += &format!("; {} ({})", markup.bold("avoidable"), waste.rule);
    }
    words
}
