//! Input that is too large, half typed or noise.

use glam::DVec2;
use zeroset::document::Document;
use zeroset::export::{Export, Options, Progress};
use zeroset::scene::Scene;
use zeroset::syntax;
use zeroset::ui::{EXAMPLES, TOPICS};

use crate::support::cases;

fn draw(document: &Document) -> Scene {
    let (scene, options) =
        (Scene::of(document), Options { size: DVec2::new(48.0, 32.0), bare: true, ..Options::default() });
    Export { document, scene: &scene, options, progress: &Progress::default() }.image().unwrap();
    scene
}

#[test]
fn a_row_past_a_limit_is_refused_alone() {
    let chain = |first: &str, next: &dyn Fn(usize) -> String, count: usize| {
        [first.to_owned()].into_iter().chain((1..=count).map(next)).collect::<Vec<_>>().join(";")
    };
    for (rows, words) in [
        ("(".repeat(30_000), "at most 20000"),
        ("(".repeat(9000) + "x" + &")".repeat(9000), "100 levels"),
        ("x^".repeat(9000) + "x", "100 levels"),
        ("-".repeat(9000) + "x", "100 levels"),
        ("sin ".repeat(4000) + "x", "100 levels"),
        ("not ".repeat(4000) + "x>0", "100 levels"),
        ("√".repeat(4000) + "x", "100 levels"),
        ("|".repeat(9000) + "x", "100 levels"),
        ("x".to_owned() + &"!".repeat(9000), "100 levels"),
        (r"\sqrt{".repeat(2000), "100 levels"),
        (r"\sum_{n=1}^{2}".repeat(1000) + "x", "100 levels"),
        ("sum(n,1,1e12,x)".into(), "100000 terms"),
        ("sum(n,1,999,sum(k,1,999,x))".into(), "100000 terms"),
        ("y=[1...1e9]".into(), "10000 items"),
        ("y=[1...5000]x".into(), "1000 curves"),
        ("ring(x>1,1e99)".into(), "copies"),
        ("r<θ {0<θ<1e9}".into(), "100 times"),
        (format!("f(x)=x^x/sin(x);f{}(x)", "'".repeat(60)), "operations"),
        (chain("f_0(x)=sin x", &|n| format!("f_{n}(x)=f_{}(x)+f_{0}(x+1/{n})", n - 1), 15), "operations"),
        (chain("A_0: x>0", &|n| format!("A_{n}: A_{} xor A_{0}", n - 1), 14), "comparisons"),
    ] {
        let mut document = Document::of(["y=x"].into_iter().chain(rows.split(';')));
        document.rows.iter_mut().skip(1).for_each(|row| std::sync::Arc::make_mut(row).hidden = true);
        let scene = draw(&document);
        let error = scene.rows.iter().find_map(|row| row.error.as_ref());
        assert!(
            error.is_some_and(|error| error.message.contains(words)),
            "{}: {error:?}",
            rows.chars().take(40).collect::<String>()
        );
        assert_eq!(scene.rows[0].plots.len(), 1);
    }
}

#[test]
fn a_picture_too_heavy_for_one_submission_is_refused() {
    let document = Document::of(["x<[100...1099]"; 3]);
    let options = Options { size: DVec2::new(2048.0, 1024.0), ..Options::default() };
    let image =
        Export { document: &document, scene: &Scene::of(&document), options, progress: &Progress::default() }.image();
    assert!(matches!(image, Err(zeroset::export::Error::TooHeavy(2))));
}

#[test]
fn a_family_of_curves_too_dense_to_hold_is_refused() {
    let image = |row: &str| {
        let (document, options) =
            (Document::of([row]), Options { size: DVec2::new(1280.0, 960.0), ..Options::default() });
        Export { document: &document, scene: &Scene::of(&document), options, progress: &Progress::default() }.image()
    };
    assert!(image("y=9sin(200x)+[1...30]/300").is_ok());
    assert!(matches!(image("y=9sin(200x)+[1...999]/300"), Err(zeroset::export::Error::TooHeavy(1))));
}

#[test]
fn the_window_shows_whole_curves_of_a_family_too_dense_to_hold() {
    use crate::support::{GPU, picture, pixels};
    let mut studio = zeroset::render::Studio::new(GPU.clone(), zeroset::render::Compile::Never);
    let picture = picture(&mut studio, &Document::of(["y=9sin(400x)+[1...999]/3000"]));
    assert_eq!(picture.rows[0].1.doubt, Some(zeroset::analysis::Doubt::Unfinished));
    let pixels = pixels(&picture);
    assert!(pixels[4 * 640 * 240..][..4 * 640].chunks(4).all(|pixel| pixel[3] == 255));
}

#[test]
fn long_rows_and_chains_below_the_limits_work() {
    assert_eq!(draw(&Document::of(["x".to_owned() + &"+x".repeat(9000)])).rows[0].plots.len(), 1);
    let chain = (0..9000).map(|n| format!("a_{n}=a_{}+1", n + 1)).chain(["a_9000=0".into()]);
    assert_eq!(Scene::of(&Document::of(chain)).rows[0].answer.as_ref().unwrap().text(9), "9000");
}

#[test]
fn every_prefix_of_every_example_is_safe() {
    let examples = EXAMPLES.iter().map(|(_, text)| Document::from_text(text).unwrap());
    for whole in examples.chain(TOPICS.iter().map(|(row, _)| Document::of([*row]))) {
        for (index, row) in whole.rows.iter().enumerate().filter(|(_, row)| syntax::note(&row.text).is_none()) {
            for (end, _) in row.text.char_indices() {
                let mut document = whole.clone();
                document.rows[index] = row.with_text(&row.text[..end]).into();
                let scene = Scene::of(&document);
                match &scene.rows[index].error {
                    Some(error) => {
                        assert!(row.text[..end].get(error.span.clone()).is_some(), "{}: {error:?}", &row.text[..end])
                    }
                    None => drop(draw(&document)),
                }
            }
        }
    }
}

#[test]
fn errors_in_noise_point_inside_the_row() {
    let words: Vec<&str> = r"x y t r θ a f A 1 0 .5 e ( ) ( ) [ ] { } | , : = < + - * / ^ ! ' ... _ and not sin sum( int( d/dx grid( disc( ² √ \frac \left \int \sum $".split(' ').collect();
    for seed in cases(5000) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let text: String = (0..rng.usize(1..12)).map(|_| *rng.choice(&words).unwrap()).collect();
        if let Some(error) = &Scene::of(&Document::of([&text, "a=2", "f(x)=x^2", "A: x^2+y^2<1"])).rows[0].error {
            assert!(text.get(error.span.clone()).is_some(), "{text}: {error:?}");
        }
    }
}
