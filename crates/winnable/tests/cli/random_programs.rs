//! Random rules files, whose helpers mix aliased lists, effects, jumps and generators.

use fastrand::Rng;

/// More might pass the limit on a program's size.
const FUNCTIONS: usize = 7;

const HEAD: &str = "
K = 2
STEPS = [k * k for k in range(1, K + 1)]

def push(items, value):
    items.append(value % 9)
    return len(items)

def evens(limit):
    for k in range(limit % 5):
        yield 2 * k
";

struct Writer {
    rng: Rng,
    text: String,
    /// Whether lists may change inside expressions.
    acts: bool,
}

impl Writer {
    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.rng.usize(..choices.len())].into()
    }

    /// Fills each `I`, `B` and `L` of a pattern with an int, a test or a list, and each `V` and `N`
    /// with the name of an int or a list.
    fn filled(&mut self, patterns: &[&str], depth: u32) -> String {
        let pattern = self.pick(patterns);
        let part = |c| match c {
            'I' => self.int(depth),
            'B' => self.test(depth),
            'L' => self.list(depth),
            'V' => self.pick(&["a", "b", "c"]),
            'N' => self.pick(&["p", "q"]),
            other => other.into(),
        };
        pattern.chars().map(part).collect()
    }

    fn int(&mut self, depth: u32) -> String {
        const PLAIN: [&str; 22] = [
            "(I + I)",
            "(I - I)",
            "(I * I % 11)",
            "(I // (I % 3 * 2 - 3))",
            "(I % -4)",
            "(I ^ I)",
            "(I & I | 1)",
            "(I >> 1)",
            "(-I)",
            "min(I, I)",
            "(I if B else I)",
            "(I or I)",
            "(I and I)",
            "len(L)",
            "sum(L)",
            "N[I % 3 - 1]",
            "max(L, default=I)",
            "sum(x * V for x in L if x != V)",
            "next((x for x in evens(I) if x > V), I)",
            "(B + 0)",
            "L.count(I)",
            "len(set(L) - {I})",
        ];
        match self.rng.u32(..10) {
            _ if depth == 0 => self.filled(&["V", "V", "1", "-2", "3"], 0),
            0 if self.acts => self.filled(&["push(N, I)", "N.pop()"], depth - 1),
            1 | 2 => self.int(0),
            _ => self.filled(&PLAIN, depth - 1),
        }
    }

    fn test(&mut self, depth: u32) -> String {
        const TESTS: [&str; 9] = [
            "(I < I)",
            "(I == I)",
            "(I <= I < I)",
            "(B and B)",
            "(B or B)",
            "(not I)",
            "(I in L)",
            "(L < L)",
            "any(x > V for x in L)",
        ];
        self.filled(
            if depth == 0 { &["(V < 2)", "(V != b + 1)"] } else { &TESTS },
            depth.saturating_sub(1),
        )
    }

    fn list(&mut self, depth: u32) -> String {
        const LISTS: [&str; 10] = [
            "N",
            "[I, I]",
            "L[I:]",
            "L[:I][::-1]",
            "(L + L)[:6]",
            "sorted(L)",
            "(L if B else L)",
            "[x + V for x in L if x % 2]",
            "list(evens(I))",
            "list({x * 9 for x in L})",
        ];
        self.filled(if depth == 0 { &["N"] } else { &LISTS }, depth.saturating_sub(1))
    }

    fn block(&mut self, indent: usize, in_loop: bool) {
        const SIMPLE: [&str; 12] = [
            "V = I % 50",
            "V += I % 7",
            "a, b = I % 9, I % 9",
            "N = L",
            "N.append(I % 9)",
            "p, q = q, p",
            "N[I % 2] = I % 9",
            "N[0] -= I % 3",
            "print(I, L, B)",
            "rows.append(L)",
            "N = rows[-1]",
            "if B: return I",
        ];
        const LOOPS: [&str; 5] = [
            "for V in L[:4]:",
            "for V in range(I % 4, I % 3 - 1, -1):",
            "for V in evens(I):",
            "for a, (b, c) in enumerate(zip(L[:3], L)):",
            "for V in (x + y for x in evens(V) for y in (0, 1)):",
        ];
        for _ in 0..self.rng.usize(1..4) + if indent == 1 { 3 } else { 0 } {
            let kind = if indent < 3 { self.rng.u32(..9) } else { self.rng.u32(3..9) };
            let line = match kind {
                0 => self.filled(&["if B:"], 2),
                1 | 2 => self.filled(&LOOPS, 1),
                3 if in_loop => self.filled(&["if B: break", "if B: continue"], 1),
                _ => self.filled(&SIMPLE, 2),
            };
            self.text += &format!("{}{line}\n", "    ".repeat(indent));
            if kind < 3 {
                self.block(indent + 1, in_loop || kind > 0);
                if self.rng.u32(..3) == 0 {
                    self.text += &format!("{}else:\n", "    ".repeat(indent));
                    self.block(indent + 1, in_loop);
                }
            }
        }
    }
}

pub fn random_program(seed: u64) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), text: HEAD.into(), acts: false };
    writer.text +=
        "\ndef moves(a, b):\n    c, p, q = K, [a, b, 1], STEPS + [0, 0]\n    for step in STEPS:\n";
    for _ in 0..3 {
        let line = writer.filled(&["        if a >= step and B: yield a - step, I % 5\n"], 2);
        writer.text += &line;
    }
    let mut main = String::from(
        "\ndef main():\n    for k in (1, 3, 2):\n        \
        print([grundy(a, a % 5, K=k) for a in range(30)], wins(9, 1), winning_moves(12, k, K=k))\n",
    );
    for index in 0..FUNCTIONS {
        writer.acts = index % 2 == 0;
        writer.text += &format!(
            "\ndef f{index}(a, b):\n    c, p, q = 1, [a, 2, b], [4, 0, 7, 1]\n    rows = [[5, 6, 7]]\n"
        );
        writer.block(1, false);
        writer.text += "    print(a, b, c, p, q, rows)\n";
        main += &format!(
            "    for a in range(-2, 4):\n        try:\n            print({index}, f{index}(a, a * a - 3))\n        \
            except IndexError:\n            print('no such item')\n"
        );
    }
    writer.text + &main
}
