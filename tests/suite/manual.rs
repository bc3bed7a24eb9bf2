//! The examples in the docs and in the app's help.

use zeroset::document::Document;
use zeroset::export::Options;
use zeroset::math::FUNCTIONS;
use zeroset::scene::evaluate;
use zeroset::syntax::FORMS;
use zeroset::ui::TOPICS;

use crate::support::image;

const LANGUAGE: &str = include_str!("../../docs/language.md");
const PAGES: [&str; 4] = [
    include_str!("../../README.md"),
    include_str!("../../docs/guide.md"),
    include_str!("../../docs/file-format.md"),
    LANGUAGE,
];

fn blocks(kind: &str) -> Vec<&'static str> {
    let fenced = PAGES.iter().flat_map(|page| page.split("```").skip(1).step_by(2));
    let blocks: Vec<_> = fenced.filter_map(|block| block.strip_prefix(kind)).map(str::trim).collect();
    assert!(!blocks.is_empty());
    blocks
}

#[test]
fn rows_and_documents_are_read_and_drawn() {
    let table = LANGUAGE.split("## ").nth(1).unwrap().lines().filter(|line| line.starts_with("| `"));
    let single = table.flat_map(|line| line.split('`').skip(1).step_by(2)).chain(TOPICS.iter().map(|(row, _)| *row));
    let documents =
        single.map(|row| Document::of([row])).chain(blocks("rows").into_iter().map(|rows| Document::of(rows.lines())));
    for document in documents.chain(blocks("toml").into_iter().map(|text| Document::from_text(text).unwrap())) {
        let is_drawn =
            image(&document, Options { bare: true, ..Options::default() }).bytes.iter().any(|&byte| byte < 255);
        assert_eq!(
            is_drawn,
            crate::support::read(&document).rows.iter().any(|row| !row.plots.is_empty()),
            "{:?}",
            document.rows
        );
    }
}

#[test]
fn values_are_as_stated() {
    for (text, value) in
        blocks("values").iter().flat_map(|block| block.lines()).map(|line| line.split_once(" => ").unwrap())
    {
        assert_eq!(evaluate(text, &[], [2.0, 3.0]).unwrap().text(10), value, "{text}");
    }
}

#[test]
fn commands_run_as_shown() {
    let folder = tempfile::tempdir().unwrap();
    for session in blocks("console").iter().flat_map(|block| block.split("$ zeroset ").skip(1)) {
        let (line, printed) = session.split_once('\n').unwrap_or((session, ""));
        let words = line
            .split('"')
            .enumerate()
            .flat_map(|(index, part)| if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() });
        let output = std::process::Command::new(env!("CARGO_BIN_EXE_zeroset"))
            .current_dir(&folder)
            .args(words)
            .output()
            .unwrap();
        assert!(
            output.status.success() && String::from_utf8_lossy(&output.stdout).trim() == printed.trim(),
            "{line}: {output:?}"
        );
    }
}

#[test]
fn the_reference_lists_every_function() {
    let functions = FUNCTIONS
        .iter()
        .map(|function| (function.names[0], function.parameters, function.names[1..].join(", "), function.help));
    for (name, parameters, also, help) in
        functions.chain(FORMS.iter().map(|form| (form.name, form.parameters, String::new(), form.help)))
    {
        let line = format!("| `{name}({parameters})` | {also} | {help} |");
        assert!(LANGUAGE.contains(&line), "docs/language.md needs the line {line}");
    }
}
