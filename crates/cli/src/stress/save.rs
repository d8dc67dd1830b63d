//! Test files for problem setters.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use winnable_core::{Error, Outcome, Result};

use super::trial::Trial;

pub(super) struct Folder<'a> {
    path: &'a Path,
}

impl<'a> Folder<'a> {
    /// Refuses a folder that holds tests already, before any work is done.
    pub fn new(path: &'a Path, overwrite: bool) -> Result<Self> {
        fs::create_dir_all(path).map_err(|cause| unwritable(path, &cause))?;
        let folder = Self { path };
        match folder.numbered_files()?.first() {
            Some(file) if !overwrite => {
                Err(Error::input(format!("{} exists already", file.display()))
                    .with_help("choose another folder, or add --overwrite"))
            }
            _ => Ok(folder),
        }
    }

    pub fn path(&self) -> &Path {
        self.path
    }

    /// Removes what an earlier run saved and whatever is in the way of `total` new tests, and
    /// counts the numbered files that are left.
    ///
    /// A run saves an unbroken series of pairs from 1, padded to the width of its last number.
    /// Any other file is the user's own.
    pub fn clear(&self, total: usize) -> Result<usize> {
        let mut files = self.numbered_files()?;
        let earlier = (2..=7).filter_map(|digits| {
            let is_there =
                |&number: &usize| self.pair(number, digits).iter().all(|file| files.contains(file));
            (1..).take_while(is_there).last().filter(|&last| width(last) == digits)
        });
        for last in earlier.chain([total]).collect::<Vec<_>>() {
            for file in (1..=last).flat_map(|number| self.pair(number, width(last))) {
                if files.remove(&file) {
                    fs::remove_file(&file).map_err(|cause| unwritable(&file, &cause))?;
                }
            }
        }
        Ok(files.len())
    }

    pub fn write(&self, number: usize, total: usize, trial: &Trial) -> Result<()> {
        let texts = [&trial.input, &format!("{}\n", trial.expected)];
        for (path, text) in self.pair(number, width(total)).iter().zip(texts) {
            let written =
                File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes()));
            written.map_err(|cause| unwritable(path, &cause))?;
        }
        Ok(())
    }

    fn pair(&self, number: usize, width: usize) -> [PathBuf; 2] {
        ["in", "out"].map(|ending| self.path.join(format!("{number:0width$}.{ending}")))
    }

    fn numbered_files(&self) -> Result<BTreeSet<PathBuf>> {
        let entries = fs::read_dir(self.path).map_err(|cause| unwritable(self.path, &cause))?;
        Ok(entries.flatten().map(|entry| entry.path()).filter(|file| is_test(file)).collect())
    }
}

fn width(total: usize) -> usize {
    total.to_string().len().max(2)
}

fn is_test(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending == "in" || ending == "out")
        && file
            .file_stem()
            .is_some_and(|stem| stem.as_encoded_bytes().iter().all(u8::is_ascii_digit))
}

fn unwritable(path: &Path, cause: &io::Error) -> Error {
    Error::input(format!("cannot write {}: {cause}", path.display()))
}

/// The indices of `wanted` cases of a pool that is ordered by size. Each outcome gets an equal
/// share as far as it can fill it.
pub(super) fn balanced(outcomes: &[Outcome], wanted: usize) -> Vec<usize> {
    let having =
        |outcome| (0..outcomes.len()).filter(|&index| outcomes[index] == outcome).collect();
    let mut classes: [Vec<usize>; 3] = [Outcome::Loss, Outcome::Draw, Outcome::Win].map(having);
    classes.sort_by_key(Vec::len);
    let mut chosen = Vec::new();
    for (done, class) in classes.iter().enumerate() {
        let share = (wanted - chosen.len()) / (classes.len() - done);
        chosen.extend(spread(class, share.min(class.len())));
    }
    chosen.sort_unstable();
    chosen
}

/// The few smallest, the few largest, and the rest at even steps between them.
fn spread(class: &[usize], count: usize) -> impl Iterator<Item = usize> {
    let largest = count.div_ceil(5);
    let smallest = largest.min(count - largest);
    let (middle, between) = (&class[smallest..class.len() - largest], count - smallest - largest);
    let steps = (1..=between).map(move |step| middle[step * middle.len() / between - 1]);
    class[..smallest].iter().chain(&class[class.len() - largest..]).copied().chain(steps)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rare_outcomes_get_their_share_and_both_ends_are_kept() {
        let outcomes: Vec<_> = (0..1000).map(|index| Outcome::win_if(index % 50 != 0)).collect();
        for wanted in [4, 5, 30, 100, 1000, 2000] {
            let mut chosen = balanced(&outcomes, wanted);
            chosen.dedup();
            let losses = chosen.iter().filter(|&index| index % 50 == 0).count();
            assert_eq!((chosen.len(), losses), (wanted.min(1000), (wanted / 2).min(20)));
            assert_eq!((chosen[0], chosen[chosen.len() - 1]), (0, 999));
        }
    }
}
