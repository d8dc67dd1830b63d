//! The methods of strings, and input and output.

use winnable_core::Result;

use super::Translator;
use super::builtin::Arguments;
use super::code::{Code, Level};
use super::frame::Effects;
use super::iterate::Arg;
use super::types::{Kind, Type};

impl<'a> Translator<'a> {
    pub(super) fn string_method(
        &mut self,
        receiver: Code,
        name: &str,
        arguments: &Arguments<'a>,
    ) -> Result<Code> {
        let text =
            self.string(receiver, !matches!(name, "join" | "startswith" | "endswith" | "encode"))?;
        if let ("join", [source]) = (name, &arguments.positional[..]) {
            return self.joined(text, source);
        }
        let (mut texts, mut shape) = (vec![text.text.clone()], String::new());
        let values = self.plain_values(arguments)?;
        for value in values.iter().cloned() {
            let value = self.unwrapped(value)?;
            shape.push(if value.ty.is_int() { 'i' } else { 's' });
            texts.push(if value.ty.is_int() { value } else { self.string(value, true)? }.text);
        }
        let (all, own) = (texts.join(", "), text.ty.clone());
        let bool = |text: String| Code::new(text, Type::Bool).at(Level::And);
        Ok(match (name, shape.as_str()) {
            ("split", "" | "s") | ("splitlines", "") => {
                let function = match (name, shape.is_empty()) {
                    ("split", true) => "words_of",
                    ("split", false) => "split_at",
                    _ => "lines_of",
                };
                self.container_of(
                    Kind::List,
                    Code::new(format!("{function}({all})"), Type::sequence(own)),
                )?
            }
            ("strip", "") => Code::new(format!("strip({all})"), own),
            ("strip" | "lstrip" | "rstrip", "" | "s") => {
                let chars =
                    texts.get(1).map(|it| format!(", string({it}).c_str()")).unwrap_or_default();
                Code::new(
                    format!(
                        "strip({}, {}, {}{chars})",
                        text.text,
                        name != "rstrip",
                        name != "lstrip"
                    ),
                    own,
                )
            }
            ("decode", "" | "s") => Code { ty: Type::Str, ..text },
            ("encode", "") => Code { ty: Type::Bytes, ..text },
            ("count", "s") => Code::new(format!("count_text({all})"), Type::Int),
            ("find", "s" | "si") | ("rfind", "s") => {
                Code::new(format!("{name}_text({all})"), Type::Int)
            }
            ("index", "s" | "si") => Code::new(format!("was_found(find_text({all}))"), Type::Int),
            ("rindex", "s") => Code::new(format!("was_found(rfind_text({all}))"), Type::Int),
            ("replace", "ss" | "ssi") => Code::new(format!("replaced({all})"), own),
            ("startswith", "s") => Code::new(format!("starts_with({all})"), Type::Bool),
            ("endswith", "s") => Code::new(format!("ends_with({all})"), Type::Bool),
            ("upper", "") => Code::new(format!("recased({all}, 'a', 'A')"), own),
            ("lower", "") => Code::new(format!("recased({all}, 'A', 'a')"), own),
            ("zfill", "i") => Code::new(format!("padded({all}, '=', '0')"), own),
            ("ljust" | "rjust", "i" | "is") => {
                let fill = texts.get(2).map(|it| format!(", only_char({it})")).unwrap_or_default();
                let side = if name == "ljust" { '<' } else { '>' };
                Code::new(format!("padded({}, {}, '{side}'{fill})", texts[0], texts[1]), own)
            }
            ("isupper" | "islower", "") => {
                let text = self.pin(text, "text")?.text;
                let (own, other) = if name == "isupper" { ("AZ", "az") } else { ("az", "AZ") };
                bool(format!("tally({text}, \"{own}\") && !tally({text}, \"{other}\")"))
            }
            ("isdigit" | "isdecimal" | "isnumeric" | "isalpha" | "isalnum" | "isspace", "") => {
                let ranges = match name {
                    "isalpha" => "azAZ",
                    "isalnum" => "azAZ09",
                    "isspace" => "\\t\\r\\034 ",
                    _ => "09",
                };
                let text = self.pin(self.exact(&text), "text")?.text;
                bool(format!("len({text}) && tally({text}, \"{ranges}\") == len({text})"))
            }
            _ => return Err(self.refusal(&format!("this call of `{name}` on a string"))),
        })
    }

    fn joined(&mut self, separator: Code, source: &Arg<'a>) -> Result<Code> {
        let items = self.sequence(source)?;
        let item = self.types.item(&items.ty);
        let ty = match item {
            Type::Unknown if separator.ty == Type::Bytes => Type::Bytes,
            Type::Unknown | Type::Char | Type::Str | Type::Text | Type::Bytes => {
                self.join(&separator.ty, &item)?
            }
            _ => return Err(self.refusal(&format!("`join` of {}", item.name()))),
        };
        // A list that never gets an item is a list of ints in C++.
        let items = if item == Type::Unknown {
            self.convert(items, &Type::sequence(Type::Str))?
        } else {
            items
        };
        Ok(Code::new(format!("joined({}, {})", separator.text, items.text), ty))
    }

    /// A call such as `sys.stdin.readline()`.
    pub(super) fn read(&mut self, path: &str) -> Result<Code> {
        let (file, method) = path.rsplit_once('.').unwrap_or(("", path));
        let ty = if file.ends_with("buffer") { Type::Bytes } else { Type::Str };
        self.effect(Effects::ACTS, true);
        match method {
            "input" => Ok(Code::new("input()", ty)),
            "readline" => Ok(Code::new("read_line()", ty)),
            "read" => Ok(Code::new("read_all()", ty)),
            "readlines" => {
                let lines =
                    self.sequence(&Arg::Code(Code::constant("None", Type::Known(file.into()))))?;
                self.container_of(Kind::List, lines)
            }
            _ => Err(self.refusal(&format!("`{path}`"))),
        }
    }

    pub(super) fn input_or_output(
        &mut self,
        path: &str,
        arguments: &Arguments<'a>,
    ) -> Result<Code> {
        if !self.in_main {
            return Err(self
                .outline
                .error(self.at, "only `main` and what it calls may read or print"));
        } else if path == "print" {
            return self.print(arguments);
        } else if let (Some(file), [lines]) =
            (path.strip_suffix(".writelines"), &arguments.positional[..])
        {
            self.each(lines, None, &mut |this, line| this.write(file, line))?;
            return Ok(Code::none());
        }
        let values = self.plain_values(arguments)?;
        let (file, method) = path.rsplit_once('.').unwrap_or(("", path));
        match (method, &values[..]) {
            ("flush", []) => self.line("fflush(stdout);"),
            ("close", []) => {}
            ("write", [text]) => self.write(file, text.clone())?,
            ("exit", [] | [_]) => {
                let status = values
                    .first()
                    .cloned()
                    .filter(|it| it.ty != Type::None)
                    .unwrap_or(Code::int(0));
                let status = self.int(status)?.text;
                self.effect(Effects::ACTS, true);
                self.line(format!("stop({status});"));
            }
            ("input", [prompt]) => {
                self.text_of(prompt.clone(), false).and_then(|it| self.write("sys.stdout", it))?;
                return self.read(path);
            }
            (_, []) => return self.read(path),
            _ => return Err(self.refusal(&format!("this call of `{path}`"))),
        }
        Ok(Code::none())
    }

    fn write(&mut self, file: &str, text: Code) -> Result<()> {
        let text = self.string(text, false)?;
        self.effect(Effects::ACTS, true);
        match file {
            "sys.stderr" => {
                self.line(format!("fputs({}, stderr);", self.exact(&text).member("c_str()")))
            }
            _ => self.line(format!("write_text({});", text.text)),
        }
        Ok(())
    }

    fn print(&mut self, arguments: &Arguments<'a>) -> Result<Code> {
        let file = match arguments.function("file") {
            Some(Arg::Expr(file)) => self.known(file).ok_or_else(|| self.refusal("this file"))?,
            _ => "sys.stdout".into(),
        };
        let setting = |this: &mut Self, name, default| match arguments.function(name) {
            Some(text) => this
                .argument(text)
                .and_then(|it| this.string(it, false))
                .and_then(|it| this.pin(it, name)),
            None => Ok(Code::string(default)),
        };
        let (given, mut pieces) = (&arguments.positional, Vec::new());
        let end = if given.iter().any(Arg::is_starred) {
            let words = self.gather(|this, add| {
                this.each_argument(given, &mut |this, it| {
                    this.text_of(it, false).and_then(|it| add(this, it))
                })
            })?;
            let separator = setting(self, "sep", " ")?;
            pieces.push(self.joined(separator, &Arg::Code(words))?);
            setting(self, "end", "\n")?
        } else {
            let (values, separator) = (self.operands(given)?, setting(self, "sep", " ")?);
            for (index, value) in values.into_iter().enumerate() {
                pieces.extend((index > 0).then(|| separator.clone()));
                pieces.push(self.text_of(value, false)?);
            }
            setting(self, "end", "\n")?
        };
        if file == "sys.stdout" && end.string.as_deref() == Some("\n") {
            let text = self.concatenated(pieces)?;
            self.effect(Effects::ACTS, true);
            self.line(format!("print({});", text.text));
        } else {
            pieces.push(end);
            self.concatenated(pieces).and_then(|it| self.write(&file, it))?;
        }
        self.frame.lines.extend(arguments.keyword("flush").map(|_| "fflush(stdout);".into()));
        Ok(Code::none())
    }
}
