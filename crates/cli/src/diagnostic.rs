//! Errors on standard error, in the style of rustc.

use std::io::{self, IsTerminal, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use winnable_api::Error;
use winnable_core::text::printable;

pub(super) fn print(Error(error): &Error) {
    let mut group = Group::with_title(Level::ERROR.primary_title(printable(error.message())));
    if let Some(place) = error.place() {
        let text = place.source.text();
        let [start, end] =
            [place.bytes.start, place.bytes.end].map(|at| printable(&text[..at]).len());
        let snippet = Snippet::source(printable(text)).path(printable(place.source.name()));
        group = group.element(snippet.annotation(AnnotationKind::Primary.span(start..end)));
    }
    group = group.elements(error.notes().iter().map(|note| Level::NOTE.message(printable(note))));
    group = group.elements(error.help().map(|help| Level::HELP.message(printable(help))));
    let renderer = if coloured(&io::stderr()) { Renderer::styled() } else { Renderer::plain() };
    let _ = writeln!(io::stderr(), "{}", renderer.render(&[group]));
}

pub(super) fn coloured(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}
