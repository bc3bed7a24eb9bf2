//! What typed text means.

use zeroset::document::Document;
use zeroset::scene::{Misread, Plot, Scene, evaluate};
use zeroset::syntax;

fn answer(text: &str, definitions: &[&str]) -> String {
    evaluate(text, definitions, [2.0, 3.0])
        .map_or_else(|Misread(_, error)| format!("error: {error}"), |answer| answer.text(10))
}

/// Each line is `rows; with the last evaluated => its value at (2, 3)`.
fn lines(table: &str) -> impl Iterator<Item = (&str, Vec<&str>, &str)> {
    table.lines().filter_map(|line| line.rsplit_once(" => ")).map(|(rows, expected)| {
        let mut rows: Vec<&str> = rows.split("; ").collect();
        (rows.pop().unwrap(), rows, expected)
    })
}

const VALUES: &str = include_str!("../data/values.txt");

#[test]
fn typed_text_has_its_value() {
    let wrong = lines(VALUES)
        .map(|(text, rows, expected)| (text, answer(text, &rows), expected))
        .filter(|(_, got, expected)| got != expected);
    assert_eq!(wrong.collect::<Vec<_>>(), []);
    assert!(lines(VALUES).count() > 150);
}

#[test]
fn copying_as_latex_and_pasting_back_keeps_the_value() {
    for (text, rows, expected) in lines(VALUES) {
        let latex = syntax::to_latex(&syntax::parse(text, &syntax::names_in(rows.iter().copied())).unwrap());
        assert_eq!(answer(&latex, &rows), expected, "{text} as {latex}");
        assert_eq!(answer(&syntax::readable(&latex), &rows), expected, "{text} as {latex}");
    }
}

#[test]
fn pasted_latex_reads_as_if_typed() {
    for (latex, plain) in [
        (r"y=\frac{1}{2}x^{2}+\sqrt{x+1}", "y=(1/2)x^2+sqrt(x+1)"),
        (r"f\left(x\right)=\frac{\sin\left(x\right)}{x}", "f(x)=(sin(x))/x"),
        (r"$$r=a_{1}\cos\theta$$", "r=a_1 cos θ"),
        (r"y\le\left|x\right|\left\{0<x<2\right\}", "y<=abs(x){0<x<2}"),
        (r"\sum_{n=1}^{4}nx+1", "sum(n, 1, 4, nx)+1"),
    ] {
        assert_eq!(syntax::readable(latex), plain);
    }
}

#[test]
fn errors_name_their_cause_and_place() {
    for (rows, place, words) in [
        ("y=1,5x", ",", "1.5"),
        ("y=sqr(x)", "sqr", "sqrt"),
        ("y=sine(x)", "sine", "sin?"),
        ("y=(x+1", "(", "Close"),
        ("y=x+1)", ")", "closes nothing"),
        ("y=x+", "+", "missing after"),
        ("y=*x", "*", "missing before"),
        ("y=x for x>0", "for", "braces"),
        ("g(a)=a+sin(1,2)", "sin(1,2)", "sin(x)"),
        ("y=x2", "x2", "x^2"),
        ("y=2 3", "3", "operator"),
        ("y=x@2", "@", "no meaning"),
        ("y=1e999", "1e999", "1e308"),
        ("y=sin(1,5)", "sin(1,5)", "not a comma"),
        ("y=mx+b", "m", "m, b are not defined"),
        ("x and y>1", "x and y>1", "shape or a comparison"),
        ("a=b;b=a", "a", "itself"),
        ("f(x)=f(x-1)", "f(x-1)", "itself"),
        ("a=1;a=2", "a=", "more than one row"),
        ("a=1+;y=a", "a", "row 1 has a problem"),
        ("grid(y<x,1,1)", "grid(y<x,1,1)", "no end"),
        ("cos θ", "cos θ", "r ="),
        (r"y=\foo{x}", r"\foo", "not known"),
    ] {
        let reading = Scene::of(&Document::of(rows.split(';'))).rows.pop().unwrap();
        let error = reading.error.unwrap_or_else(|| panic!("{rows} was accepted"));
        assert_eq!(&reading.text[error.span.clone()], place, "{rows}");
        assert!(error.message.contains(words), "{rows}: {error}");
    }
}

#[test]
fn rows_draw_as_their_kind() {
    let kind = |plot: &Plot| format!("{plot:?}").split('(').next().unwrap().to_owned();
    for (rows, kinds) in [
        ("x^2", "Path"),
        ("x=y^2", "Path"),
        ("2x+3y=6", "Path"),
        ("f(x)=2", "Path"),
        ("g(a,b)=a+b", ""),
        ("r=3", ""),
        ("r=3;x^2+y^2=r^2", "Shape"),
        ("r=3;r=cos(3theta)", "Path"),
        ("r<2", "Shape"),
        ("t=1;(cos t,sin t)", "Point"),
        ("t=1;(cos t,sin t) {0<t<1}", "Path"),
        ("z=xy", "Field"),
        ("(y,-x)", "Flow"),
        ("([1,2],0)", "Point Point"),
        ("a=[1,2];x^2+y^2<a", "Shape Shape"),
        ("a=2;axy=1", "Shape"),
        ("sinx=0.5", "Shape"),
        ("# y=x", ""),
    ] {
        let scene = crate::support::read(&Document::of(rows.split(';')));
        assert_eq!(scene.rows.last().unwrap().plots.iter().map(kind).collect::<Vec<_>>().join(" "), kinds, "{rows}");
    }
}

#[test]
fn degree_mode_changes_angles_and_their_slopes() {
    let scene =
        Scene::of(&Document { degrees: true, ..Document::of(["sin 30", "arctan 1", "cos(60°)", "sin'(0)180/pi"]) });
    assert_eq!(
        scene.rows.iter().map(|row| row.answer.as_ref().unwrap().text(12)).collect::<Vec<_>>(),
        ["0.5", "45", "0.5", "1"]
    );
}
