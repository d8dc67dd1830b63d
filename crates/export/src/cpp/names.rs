//! Python's names as C++ names: no keyword, macro or helper, and only ASCII.

use std::collections::{HashMap, HashSet};

use super::{RUNTIME, SOLVER};
use crate::template::{is_word, pieces};

/// Keywords, macros of common C libraries, and what translations call. A `*` ends a prefix.
const RESERVED: &str = include_str!("reserved.txt");

/// A call with a standard container would also find these, in `std`.
const FOUND_BY_ARGUMENT: &str = "accumulate addressof advance all_of any_of apply as_const begin \
    binary_search cbegin cend clamp copy copy_if count_if crbegin crend cref data distance empty end \
    equal erase erase_if exchange fill find_if for_each forward generate includes invoke iota \
    is_heap is_permutation is_sorted make_heap make_pair make_tuple merge minmax mismatch move next \
    none_of partition prev rbegin reduce ref remove rend replace sample search shuffle size ssize \
    stod stoi stol stoll tie to_array transform unique visit";

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Global {
    Variable(usize, usize),
    /// Whether that variable has a value.
    Flag(usize, usize),
    Function(usize),
    /// Something that a function or a constant needs besides itself.
    Extra(&'static str, usize),
}

pub(super) struct Names {
    reserved: HashSet<&'static str>,
    prefixes: Vec<&'static str>,
    /// What the solver's text names, which shares a namespace with the file's top level.
    in_solver: HashSet<&'static str>,
    globals: HashMap<Global, String>,
    taken: HashSet<String>,
}

impl Names {
    pub fn new() -> Self {
        let listed = RESERVED.split_whitespace();
        let in_solver = pieces(SOLVER.text, "//").into_iter().filter(|(_, is_name)| *is_name);
        // Its parameters and locals hide nothing that it needs.
        let is_written = |name: &str, after: &str| {
            let text = format!("{name}{after}");
            SOLVER.text.match_indices(&text).any(|(at, _)| !SOLVER.text[..at].ends_with(is_word))
        };
        let is_declared = |name: &&str| {
            name.len() > 1
                && ["(", "<", "::", ".value_of", "_SCORE"].iter().any(|it| is_written(name, it))
                || name.ends_with("_SCORE")
        };
        let mut own: HashSet<_> = in_solver.map(|(name, _)| name).filter(is_declared).collect();
        own.extend(["state", "visit", "value", "Value", "Rule", "Point"]);
        Self {
            prefixes: listed.clone().filter_map(|name| name.strip_suffix('*')).collect(),
            reserved: listed.chain(RUNTIME.conditions()).collect(),
            in_solver: own,
            globals: HashMap::new(),
            taken: HashSet::new(),
        }
    }

    pub fn forget(&mut self) {
        self.globals.clear();
        self.taken.clear();
    }

    pub fn global(&mut self, key: Global, wanted: &str) -> String {
        if let Some(name) = self.globals.get(&key) {
            return name.clone();
        }
        let is_function = !matches!(key, Global::Variable(..));
        let mut plain = self.plain(wanted);
        let is_found = is_function && FOUND_BY_ARGUMENT.split(' ').any(|it| it == plain);
        if is_found || self.in_solver.contains(plain.as_str()) {
            plain.push('_');
        }
        let name = self.numbered(plain, |_| false);
        self.taken.insert(name.clone());
        self.globals.insert(key, name.clone());
        name
    }

    pub fn local(&self, wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
        self.numbered(self.plain(wanted), is_taken)
    }

    fn numbered(&self, plain: String, is_taken: impl Fn(&str) -> bool) -> String {
        let gap = if plain.ends_with(|c: char| c.is_ascii_digit()) { "_" } else { "" };
        let others = (2..).map(|number| format!("{plain}{gap}{number}"));
        let is_free = |name: &String| {
            !is_taken(name) && !self.taken.contains(name) && !self.reserved.contains(name.as_str())
        };
        [plain.clone()].into_iter().chain(others).find(is_free).expect("the names have no end")
    }

    fn plain(&self, wanted: &str) -> String {
        let mut name = String::new();
        // What follows a `%` only makes a hidden name unique.
        for c in wanted.chars().take_while(|&c| c != '%') {
            match c {
                '_' if name.is_empty() || name.ends_with('_') => {}
                _ if c.is_ascii() => name.push(c),
                _ => name += &format!("u{:x}", u32::from(c)),
            }
        }
        if name.is_empty() {
            name = "unused".into();
        } else if name.starts_with(|c: char| c.is_ascii_digit())
            || self.prefixes.iter().any(|prefix| name.starts_with(prefix))
        {
            name.insert_str(0, "my_");
        } else if self.reserved.contains(name.as_str()) {
            name.push('_');
        }
        name
    }
}
