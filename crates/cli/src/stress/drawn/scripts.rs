//! A rules file's `generate` makes the inputs, and its `main` answers them.

use std::io::{self, Write};

use winnable_core::{Budget, Error, Outcome, Reservation, Result};
use winnable_planner::{Backend, Queries};
use winnable_rules::{Datum, ParsedRules, Script, World};

use super::{Choose, Source};

pub(crate) struct Scripts<'a> {
    generate: Script,
    main: Script,
    queries: Queries,
    /// The first two outputs of one word, which stand for the outcomes in balancing saved tests.
    words: Vec<String>,
    budget: &'a Budget,
}

impl<'a> Scripts<'a> {
    pub fn new(parsed: &ParsedRules, budget: &'a Budget) -> Result<Self> {
        Ok(Self {
            generate: parsed.script("generate", budget)?,
            main: parsed.script("main", budget)?,
            // How large the inputs get is decided in steps, which must not depend on the back end.
            queries: Queries::new(parsed, Backend::Auto, budget),
            words: Vec::new(),
            budget,
        })
    }
}

impl Source for Scripts<'_> {
    type Made = ();

    fn make(&mut self, size: u64, random: Choose) -> Result<Option<(String, ())>> {
        let world = (&b""[..], random, &mut self.queries);
        let printed = printed(&self.generate, &[size as i64], world, self.budget);
        let mut input = printed.map_err(|error| error.note(format!("in `generate({size})`")))?;
        if input.trim().is_empty() {
            return Err(Error::input(format!("`generate({size})` printed nothing"))
                .with_help("`print` the input, as the judge would give it"));
        }
        input.extend((!input.ends_with('\n')).then_some('\n'));
        Ok(Some((input, ())))
    }

    fn answer(&mut self, input: &str, (): &()) -> Result<(String, Outcome)> {
        const SHOWN: usize = 200;
        let mut rng = fastrand::Rng::with_seed(0);
        let random: Choose = &mut |bound| Ok(rng.u64(..bound));
        let world = (input.as_bytes(), random, &mut self.queries);
        let output = printed(&self.main, &[], world, self.budget).map_err(|error| {
            let start = &input[..input.floor_char_boundary(SHOWN)];
            let rest = if start.len() < input.len() { "..." } else { "" };
            error.note(format!("`generate` made this input:\n{}{rest}", start.trim_end()))
        })?;
        let output = output.trim_end().to_owned();
        if self.words.len() < 2
            && !output.contains(char::is_whitespace)
            && !self.words.contains(&output)
        {
            self.words.push(output.clone());
        }
        let place = self.words.iter().position(|word| *word == output);
        Ok((output, place.map_or(Outcome::Draw, |place| Outcome::win_if(place == 0))))
    }

    fn winning_move(&mut self, (): &()) -> Result<Option<[Vec<Datum>; 2]>> {
        self.queries.winning_move()
    }

    fn prove(&mut self, (): &()) -> Result<()> {
        self.queries.prove_around()
    }

    fn reason(&mut self, (): &()) -> Result<String> {
        Ok("That is what `main` prints.".into())
    }
}

fn printed(
    script: &Script,
    arguments: &[i64],
    (mut input, random, oracle): (&[u8], Choose, &mut Queries),
    budget: &Budget,
) -> Result<String> {
    let mut output = Printed { bytes: Vec::new(), memory: budget.reservation("the printed text") };
    let world =
        World { input: &mut input, output: &mut output, errors: &mut io::sink(), random, oracle };
    script.run(arguments, world, budget)?;
    Ok(String::from_utf8(output.bytes).expect("a script prints UTF-8"))
}

struct Printed {
    bytes: Vec<u8>,
    memory: Reservation,
}

impl Write for Printed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.memory.make_room(&mut self.bytes, bytes.len()).map_err(io::Error::other)?;
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
