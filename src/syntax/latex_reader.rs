//! LaTeX, as Desmos and textbooks write it, to the plain text that a person would type.

use std::iter::Peekable;
use std::slice::Iter;

use super::lexer::Letter;
use super::{Error, MAX_NESTING, Span};

pub fn is_latex(text: &str) -> bool {
    text.contains(['\\', '$']) || text.contains("^{") || text.contains("_{")
}

pub fn to_plain(letters: &[Letter]) -> Result<Vec<Letter>, Error> {
    Writer::convert(&items(&mut letters.iter().peekable(), None, 0)?, 0)
}

pub(super) const COMMANDS: &[(&str, &str)] = &[
    ("pi", "π"),
    ("tau", "τ"),
    ("theta", "θ"),
    ("vartheta", "θ"),
    ("alpha", "α"),
    ("beta", "β"),
    ("gamma", "γ"),
    ("delta", "δ"),
    ("epsilon", "ε"),
    ("varepsilon", "ε"),
    ("zeta", "ζ"),
    ("eta", "η"),
    ("kappa", "κ"),
    ("lambda", "λ"),
    ("mu", "μ"),
    ("nu", "ν"),
    ("xi", "ξ"),
    ("rho", "ρ"),
    ("sigma", "σ"),
    ("phi", "φ"),
    ("varphi", "φ"),
    ("chi", "χ"),
    ("psi", "ψ"),
    ("omega", "ω"),
    ("infty", "∞"),
    ("Gamma", "gamma"),
    ("cdot", "*"),
    ("times", "*"),
    ("ast", "*"),
    ("div", "/"),
    ("bmod", "%"),
    ("%", "%"),
    ("pm", "±"),
    ("sim", "∼"),
    ("le", "<="),
    ("leq", "<="),
    ("leqslant", "<="),
    ("ge", ">="),
    ("geq", ">="),
    ("geqslant", ">="),
    ("ne", "≠"),
    ("neq", "≠"),
    ("lt", "<"),
    ("gt", ">"),
    ("prime", "'"),
    ("circ", "°"),
    ("degree", "°"),
    ("land", " and "),
    ("wedge", " and "),
    ("cap", " and "),
    ("lor", " or "),
    ("vee", " or "),
    ("cup", " or "),
    ("oplus", " xor "),
    ("veebar", " xor "),
    ("neg", " not "),
    ("lnot", " not "),
    ("ldots", "..."),
    ("dots", "..."),
    ("cdots", "..."),
    ("{", "{"),
    ("}", "}"),
    ("lbrace", "{"),
    ("rbrace", "}"),
    ("lbrack", "["),
    ("rbrack", "]"),
    ("vert", "|"),
    ("lvert", "|"),
    ("rvert", "|"),
    ("mid", "|"),
    ("lfloor", "⌊"),
    ("rfloor", "⌋"),
    ("lceil", "⌈"),
    ("rceil", "⌉"),
    (" ", " "),
    (",", " "),
    (";", " "),
    (":", " "),
    ("quad", " "),
    ("qquad", " "),
    ("space", " "),
    ("!", ""),
    ("(", ""),
    (")", ""),
    ("[", ""),
    ("]", ""),
    ("\\", ""),
    ("displaystyle", ""),
    ("limits", ""),
    ("big", ""),
    ("Big", ""),
    ("bigl", ""),
    ("bigr", ""),
    ("Bigl", ""),
    ("Bigr", ""),
];

#[derive(Clone, Debug)]
enum Piece {
    /// One character, or what a command stands for.
    Text(String),
    Command(String),
    Group(Vec<Item>),
}

#[derive(Clone, Debug)]
struct Item {
    piece: Piece,
    span: Span,
}

impl Item {
    fn text(&self) -> &str {
        match &self.piece {
            Piece::Text(text) => text,
            _ => "",
        }
    }

    fn is_command(&self, name: &str) -> bool {
        matches!(&self.piece, Piece::Command(command) if command == name)
    }

    /// How this item changes the depth of brackets.
    fn depth_change(&self) -> i32 {
        i32::from(matches!(self.text(), "(" | "[" | "{" | "abs(" | "⌊" | "⌈"))
            - i32::from(matches!(self.text(), ")" | "]" | "}" | "⌋" | "⌉"))
    }

    fn ends_term(&self) -> bool {
        let text = self.text();
        matches!(text, "+" | "-" | "=" | "≠" | "," | ":" | " and " | " or " | " xor ") || text.starts_with(['<', '>'])
    }
}

/// The items up to the brace that closes `opening`.
fn items(letters: &mut Peekable<Iter<'_, Letter>>, opening: Option<&Span>, depth: usize) -> Result<Vec<Item>, Error> {
    let mut list: Vec<Item> = Vec::new();
    while let Some(letter) = letters.next() {
        let mut span = letter.span.clone();
        let mut piece = match letter.value {
            '{' if depth >= MAX_NESTING => return Err(Error::too_deep(span)),
            '{' => Piece::Group(items(letters, Some(&span), depth + 1)?),
            '}' if opening.is_some() => return Ok(list),
            '$' | '&' => continue,
            '~' => Piece::Text(" ".into()),
            '\\' => {
                let mut name: Vec<&Letter> =
                    std::iter::from_fn(|| letters.next_if(|next| next.value.is_ascii_alphabetic())).collect();
                if name.is_empty() {
                    name.extend(letters.next());
                } else {
                    letters.next_if(|next| next.is(' '));
                }
                span.end = name.last().map_or(span.end, |last| last.span.end);
                let name: String = name.iter().map(|letter| letter.value).collect();
                let plain = COMMANDS.iter().find(|(command, _)| *command == name);
                plain.map_or(Piece::Command(name), |(_, text)| Piece::Text((*text).into()))
            }
            other => Piece::Text(other.into()),
        };
        if let Some(fence) = list.pop_if(|last| last.is_command("left") || last.is_command("right")) {
            match &piece {
                Piece::Text(bar) if bar == "|" => {
                    piece = Piece::Text(if fence.is_command("left") { "abs(" } else { ")" }.into())
                }
                Piece::Text(dot) if dot == "." => continue,
                _ => {}
            }
        }
        list.push(Item { piece, span });
    }
    opening.map_or(Ok(list), |span| Err(Error::unfinished(span.clone(), "Close this bracket with }")))
}

struct Writer<'a> {
    rest: &'a [Item],
    out: Vec<Letter>,
    /// The item being converted, which added characters point at.
    span: Span,
    depth: usize,
}

fn text_of(letters: &[Letter]) -> String {
    letters.iter().map(|letter| letter.value).collect()
}

/// Whether these letters need no brackets around them: one symbol or one number.
fn is_atom(letters: &[Letter]) -> bool {
    letters.len() == 1
        || (!letters.is_empty() && letters.iter().all(|letter| letter.value.is_ascii_digit() || letter.is('.')))
}

impl<'a> Writer<'a> {
    fn convert(items: &'a [Item], depth: usize) -> Result<Vec<Letter>, Error> {
        let mut writer = Self { rest: items, out: Vec::new(), span: 0..0, depth };
        while let Some(item) = writer.rest.split_off_first() {
            if depth > MAX_NESTING {
                return Err(Error::too_deep(item.span.clone()));
            }
            writer.span = item.span.clone();
            writer.item(item)?;
        }
        Ok(writer.out)
    }

    fn inner(&self, items: &[Item]) -> Result<Vec<Letter>, Error> {
        let mut letters = Writer::convert(items, self.depth + 1)?;
        letters.drain(..letters.iter().take_while(|letter| letter.is(' ')).count());
        while letters.pop_if(|letter| letter.is(' ')).is_some() {}
        Ok(letters)
    }

    fn write(&mut self, text: &str) {
        let span = &self.span;
        let text = if self.out.last().is_none_or(|last| last.is(' ')) { text.trim_start() } else { text };
        self.out.extend(text.chars().map(|value| Letter { value, span: span.clone() }));
    }

    fn write_operand(&mut self, letters: Vec<Letter>) {
        if is_atom(&letters) { self.out.extend(letters) } else { self.write_call("", [letters]) }
    }

    fn write_call<const N: usize>(&mut self, name: &str, arguments: [Vec<Letter>; N]) {
        if !name.is_empty() {
            self.part_from_letters();
        }
        self.write(name);
        for (index, argument) in arguments.into_iter().enumerate() {
            self.write(if index == 0 { "(" } else { ", " });
            self.out.extend(argument);
        }
        self.write(")");
    }

    fn part_from_letters(&mut self) {
        if self.out.last().is_some_and(|last| last.value.is_alphabetic()) {
            self.write(" ");
        }
    }

    /// Keeps what follows from running into a name or an exponent.
    fn part_from_next(&mut self, before_digit: &str) {
        match self.rest.first().and_then(|next| next.text().chars().next()) {
            Some('0'..='9') => self.write(before_digit),
            Some(next) if next.is_alphabetic() => self.write(" "),
            None if self.rest.first().is_some_and(|next| matches!(next.piece, Piece::Command(_))) => self.write(" "),
            _ => {}
        }
    }

    fn skip_spaces(&mut self) {
        self.rest = &self.rest[self.rest.iter().take_while(|item| item.text() == " ").count()..];
    }

    fn eat(&mut self, text: &str) -> bool {
        self.skip_spaces();
        self.rest.first().is_some_and(|item| item.text() == text) && self.rest.split_off_first().is_some()
    }

    fn argument(&mut self) -> Result<Vec<Letter>, Error> {
        self.skip_spaces();
        match self.rest.split_off_first() {
            Some(Item { piece: Piece::Group(items), .. }) => self.inner(items),
            Some(item) => self.inner(std::slice::from_ref(item)),
            None => Err(Error::unfinished(self.span.clone(), "Something is missing after this.")),
        }
    }

    /// The items before the first one outside brackets for which `ends` holds.
    fn take_until(&mut self, mut ends: impl FnMut(usize, &[Item]) -> bool) -> &'a [Item] {
        let mut depth = 0;
        let length = (0..self.rest.len()).position(|index| {
            let stops = depth == 0 && (self.rest[index].depth_change() < 0 || ends(index, self.rest));
            depth += self.rest[index].depth_change();
            stops
        });
        self.rest.split_off(..length.unwrap_or(self.rest.len())).unwrap_or_default()
    }

    fn item(&mut self, item: &Item) -> Result<(), Error> {
        let before_group = matches!(self.rest.first(), Some(Item { piece: Piece::Group(_), .. }));
        match (&item.piece, item.text()) {
            (Piece::Command(name), _) => return self.command(name),
            (Piece::Group(items), _) => self.write_operand(self.inner(items)?),
            (_, "^") if self.rest.first().is_some_and(|next| next.text() == "°") => {}
            (_, script @ ("^" | "_")) if before_group => {
                let (is_name, argument) = (script == "_" && !text_of(&self.out).ends_with("log"), self.argument()?);
                let is_mark = argument.iter().all(|letter| matches!(letter.value, '°' | '\''));
                self.write(if is_mark { "" } else { script });
                if is_name || is_mark {
                    self.out.extend(argument)
                } else {
                    self.write_operand(argument)
                }
                let on_function = text_of(&self.out).rsplit(script).nth(1).is_some_and(|stem| {
                    crate::math::Function::named(stem.rsplit(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or(""))
                        .is_some()
                });
                self.part_from_next(if on_function { " " } else { "*" });
            }
            // LaTeX has no 2e3 notation.
            (_, "e") if self.out.last().is_some_and(|last| last.value.is_ascii_digit()) && !self.next_is("^") => {
                self.write(" e")
            }
            (_, "abs(" | "gamma") => {
                self.part_from_letters();
                self.write(item.text());
            }
            (_, text) => self.write(text),
        }
        Ok(())
    }

    fn next_is(&self, text: &str) -> bool {
        self.rest.first().is_some_and(|next| next.text() == text)
    }

    fn command(&mut self, name: &str) -> Result<(), Error> {
        match name {
            "frac" | "dfrac" | "tfrac" => return self.fraction(),
            "sum" | "prod" | "int" => return self.big_operator(name),
            "binom" => {
                let arguments = [self.argument()?, self.argument()?];
                self.write_call("nCr", arguments);
            }
            "sqrt" if self.eat("[") => {
                let degree = self.take_until(|_, _| false);
                self.eat("]");
                let arguments = [self.inner(degree)?, self.argument()?];
                self.write_call("root", arguments);
            }
            "sqrt" => {
                let argument = self.argument()?;
                self.write_call("sqrt", [argument]);
            }
            "operatorname" | "mathrm" | "text" | "mathit" | "mathbf" | "textrm" => {
                let word = self.argument()?;
                self.part_from_letters();
                self.out.extend(word);
                self.part_from_next(" ");
            }
            _ if crate::math::Function::named(name).is_some() => {
                self.part_from_letters();
                self.write(name);
                self.part_from_next(" ");
            }
            _ => {
                return Err(Error::unfinished(
                    self.span.clone(),
                    format!("The LaTeX command \\{name} is not known here."),
                ));
            }
        }
        Ok(())
    }

    fn fraction(&mut self) -> Result<(), Error> {
        let (above, below) = (self.argument()?, self.argument()?);
        let (top, bottom) = (text_of(&above), text_of(&below).replace(' ', ""));
        if (top == "d" || top.starts_with("d^")) && bottom.starts_with('d') && bottom.len() > 1 {
            self.write(&format!(" {top}/{bottom} "));
            return Ok(());
        }
        let starts_term = text_of(&self.out).trim_end().chars().last().is_none_or(|last| "+-=<>(,:[{".contains(last));
        let ends_term = self.rest.first().is_none_or(|next| next.ends_term() || next.depth_change() < 0);
        let follows_function =
            text_of(&self.out).rsplit(|c: char| !c.is_ascii_alphabetic()).next().is_some_and(|word| word.len() == 1);
        let stands_alone = starts_term && ends_term;
        self.write(if stands_alone {
            ""
        } else if follows_function {
            " ("
        } else {
            "("
        });
        self.write_operand(above);
        self.write("/");
        self.write_operand(below);
        self.write(if stands_alone { "" } else { ")" });
        Ok(())
    }

    fn big_operator(&mut self, name: &str) -> Result<(), Error> {
        let span = self.span.clone();
        let example = if name == "int" { "_{0}^{1}t\\ dt" } else { "_{n=1}^{9}n" };
        let incomplete =
            || Error::unfinished(span.clone(), format!("Write it with its limits, as in \\{name}{example}."));
        let (mut from, mut to) = (None, None);
        for _ in 0..2 {
            self.take_until(|index, rest| !matches!(&rest[index].piece, Piece::Text(text) if text.is_empty()));
            if self.eat("_") {
                from = Some(self.argument()?);
            } else if self.eat("^") {
                to = Some(self.argument()?);
            }
        }
        let (mut from, to) = from.zip(to).ok_or_else(incomplete)?;
        let (variable, body) = if name == "int" {
            let mut open = 1;
            let body = self.take_until(|index, rest| {
                let is_d = |item: &Item| {
                    item.text() == "d" || matches!(&item.piece, Piece::Group(d) if d.len() == 1 && d[0].text() == "d")
                };
                let differential = is_d(&rest[index])
                    && rest.get(index + 1).is_some_and(|next| next.text().starts_with(char::is_alphabetic));
                open += i32::from(rest[index].is_command("int")) - i32::from(differential);
                open == 0
            });
            let body = body.split_last().filter(|(last, _)| last.is_command("mathrm")).map_or(body, |(_, body)| body);
            let differential =
                self.rest.split_off(..2).filter(|items| items[0].depth_change() == 0).ok_or_else(incomplete)?;
            (self.inner(&differential[1..])?, body)
        } else {
            let equals = from.iter().position(|letter| letter.is('=')).ok_or_else(incomplete)?;
            let variable = from.drain(..=equals).take(equals).collect();
            self.skip_spaces();
            (variable, self.take_until(|index, rest| index > 0 && rest[index].ends_term()))
        };
        let mut body = self.inner(body)?;
        if body.is_empty() && name == "int" {
            body.push(Letter { value: '1', span });
        }
        self.write_call(name, [variable, from, to, body]);
        Ok(())
    }
}
