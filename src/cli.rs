//! The command line, for scripts and tests.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{Args, Parser, Subcommand};
use glam::DVec2;

use crate::document::{Color, Document, MAX_ROWS, PALETTE, Row, Style, View};
use crate::export::{self, Export, Format, Options, Progress};
use crate::scene::{self, Misread, Scene};
use crate::syntax;

#[derive(Parser)]
#[command(version, about, args_conflicts_with_subcommands = true)]
struct Arguments {
    /// A document to open in the window
    file: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Write a picture; no display is needed
    Render(Box<Render>),
    /// Print a number, true, false or undefined
    Eval(Eval),
}

#[derive(Args)]
struct Render {
    /// A document to draw
    file: Option<PathBuf>,
    /// The file to write: .png, .svg, .gif or .apng
    #[arg(long, short)]
    output: PathBuf,
    /// A row to draw (repeatable)
    #[arg(long, value_name = "ROW", allow_hyphen_values = true)]
    expr: Vec<String>,
    /// A hidden row: a name, function or shape (repeatable)
    #[arg(long, value_name = "ROW", allow_hyphen_values = true)]
    define: Vec<String>,
    /// Exactly these bounds at the picture's edges
    #[arg(long, value_name = "X0,X1,Y0,Y1", allow_hyphen_values = true, value_parser = numbers::<4>)]
    view: Option<[f64; 4]>,
    /// In points
    #[arg(long, value_name = "WxH", default_value = "800x600", value_parser = size)]
    size: DVec2,
    /// Pixels for each point
    #[arg(long, value_name = "S", default_value_t = 1.0)]
    scale: f64,
    /// No grid, axes or labels
    #[arg(long)]
    bare: bool,
    /// For every row
    #[arg(long, value_name = "#RRGGBB")]
    color: Option<Color>,
    /// For every row; 0 for no lines
    #[arg(long, value_name = "POINTS", value_parser = |text: &str| up_to(text, Style::MAX_WIDTH))]
    line_width: Option<f64>,
    /// For every row
    #[arg(long, value_name = "0..1", value_parser = |text: &str| up_to(text, 1.0))]
    fill_opacity: Option<f64>,
    /// The dark theme
    #[arg(long)]
    dark: bool,
    /// No background
    #[arg(long)]
    transparent: bool,
    /// Store the document in the PNG, hidden rows included, so that zeroset can open it
    #[arg(long)]
    include_document: bool,
    /// The slider that a .gif or .apng sweeps; the first by default
    #[arg(long, value_name = "NAME")]
    animate: Option<String>,
}

#[derive(Args)]
struct Eval {
    #[arg(allow_hyphen_values = true)]
    expr: String,
    /// The values of x and y
    #[arg(long, value_name = "X,Y", default_value = "0,0", allow_hyphen_values = true, value_parser = numbers::<2>)]
    at: [f64; 2],
    /// A name, function or shape (repeatable)
    #[arg(long, value_name = "ROW", allow_hyphen_values = true)]
    define: Vec<String>,
}

fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let number = |part: &str| part.trim().replace('−', "-").parse().ok().filter(|number: &f64| number.is_finite());
    let numbers: Option<Vec<f64>> = text.split(',').map(number).collect();
    numbers
        .and_then(|numbers| numbers.try_into().ok())
        .ok_or_else(|| format!("give {N} finite numbers with commas between them"))
}

fn size(text: &str) -> Result<DVec2, String> {
    numbers(&text.replace(['x', 'X', '×'], ","))
        .map(DVec2::from_array)
        .map_err(|_| "give a width and a height, such as 800x600".into())
}

fn up_to(text: &str, most: f64) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|number| (0.0..=most).contains(number))
        .ok_or_else(|| format!("give a number from 0 to {most}"))
}

enum Failure {
    Input(String),
    System(String),
}

pub fn run() -> ExitCode {
    let arguments = Arguments::parse();
    let result = match arguments.command {
        None => crate::ui::run(arguments.file).map_err(Failure::System),
        Some(Command::Render(render)) => render.run(),
        Some(Command::Eval(eval)) => eval.run(),
    };
    let (code, message) = match result {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Input(message)) => (2, message),
        Err(Failure::System(message)) => (1, message),
    };
    eprintln!("error: {message}");
    ExitCode::from(code)
}

/// An error with its place underlined.
fn explained(row: usize, text: &str, error: &syntax::Error) -> Failure {
    const CONTEXT: usize = 40;
    let count = |end: usize| text.char_indices().take_while(|(index, _)| *index < end).count();
    let (start, end) = (count(error.span.start), count(error.span.end));
    let skipped = start.saturating_sub(CONTEXT);
    let shown: String =
        text.chars().skip(skipped).take(3 * CONTEXT).map(|c| if c.is_control() { ' ' } else { c }).collect();
    let marks = " ".repeat(start - skipped) + &"^".repeat(end.saturating_sub(start).clamp(1, 2 * CONTEXT));
    Failure::Input(format!("row {}, column {}: {error}\n  {shown}\n  {marks}", row + 1, start + 1))
}

impl Eval {
    fn run(self) -> Result<(), Failure> {
        let definitions: Vec<&str> = self.define.iter().map(String::as_str).collect();
        let answer = scene::evaluate(&self.expr, &definitions, self.at).map_err(|Misread(row, error)| {
            explained(row, definitions.get(row).unwrap_or(&self.expr.as_str()), &error)
        })?;
        writeln!(std::io::stdout(), "{}", answer.text(15)).map_err(|error| Failure::System(error.to_string()))
    }
}

impl Render {
    fn run(self) -> Result<(), Failure> {
        let format = match Format::of(&self.output) {
            Some(Format::Png) if self.animate.is_some() => Format::Apng,
            Some(Format::Svg) if self.animate.is_some() => {
                return Err(Failure::Input("An animation needs a .gif or .apng file.".into()));
            }
            format => format
                .ok_or_else(|| Failure::Input("The output's name must end in .png, .svg, .gif or .apng.".into()))?,
        };
        let mut options = Options {
            size: self.size,
            scale: self.scale,
            bare: self.bare,
            dark: self.dark,
            transparent: self.transparent,
            with_document: self.include_document,
            slider: None,
        };
        options.check().map_err(|error| Failure::Input(error.to_string()))?;
        let document = self.document()?;
        let scene = Scene::of(&document);
        // The cause comes before the rows that merely depend on it.
        let errors = scene
            .rows
            .iter()
            .enumerate()
            .filter_map(|(index, reading)| Some((index, reading, reading.error.as_ref()?)));
        if let Some((index, reading, error)) = errors.min_by_key(|(.., error)| error.cause == syntax::Cause::Inherited)
        {
            return Err(explained(index, &reading.text, error));
        }
        let mut sliders = scene.rows.iter().filter(|reading| reading.slider.is_some());
        options.slider = sliders
            .find(|reading| self.animate.is_none() || reading.name() == self.animate.as_deref())
            .map(|reading| reading.id);

        Export { document: &document, scene: &scene, options, progress: &Progress::default() }
            .save(format, &self.output)
            .map_err(|error| match error {
                export::Error::NoAdapter(_) | export::Error::Device(_) => Failure::System(error.to_string()),
                export::Error::Io(_) => Failure::Input(format!("{}: {error}", self.output.display())),
                _ => Failure::Input(error.to_string()),
            })
    }

    fn document(&self) -> Result<Document, Failure> {
        let open = |path: &PathBuf| {
            Document::open(path).map_err(|error| Failure::Input(format!("{}: {error}", path.display())))
        };
        let mut document = self.file.as_ref().map(open).transpose()?.unwrap_or_default();
        if self.expr.iter().any(|text| syntax::is_blank(text)) {
            return Err(Failure::Input("An --expr is empty. Give it a row to draw.".into()));
        }
        let colors = PALETTE.iter().cycle().skip(document.rows.len());
        let drawn = self.expr.iter().zip(colors).map(|(text, swatch)| Row::new(text, swatch.light));
        let hidden = self.define.iter().map(|text| Row { hidden: true, ..Row::new(text, PALETTE[0].light) });
        document.rows.extend(hidden.chain(drawn).map(Arc::new));
        if document.rows.len() > MAX_ROWS {
            return Err(Failure::Input(format!("A document holds at most {MAX_ROWS} rows.")));
        }
        for Row { style, .. } in document.rows.iter_mut().map(Arc::make_mut) {
            style.color = self.color.unwrap_or(style.color);
            style.width = self.line_width.unwrap_or(style.width);
            style.fill = self.fill_opacity.unwrap_or(style.fill);
        }
        if let Some([x0, x1, y0, y1]) = self.view {
            document.view = View::bounded([x0, x1], [y0, y1], document.axes.log(), self.size)
                .map_err(|message| Failure::Input(format!("--view: {message}")))?;
        }
        Ok(document)
    }
}
