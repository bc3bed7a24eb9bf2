use std::sync::{Arc, LazyLock};
use std::time::Instant;

use glam::{DAffine2, DVec2};
use zeroset::analysis::{Chart, Doubt, TIME_LIMIT};
use zeroset::document::{Color, Document, View};
use zeroset::export::{Export, Image, Options, Progress};
use zeroset::render::{Canvas, Compile, Gpu, Picture, Sheet, Studio, Target};
use zeroset::scene::Scene;

pub const LINE: f64 = 2.5;

/// Expressions that reach every op that shaders have, with spaces between them.
pub const EVERY_OP: &str = "x+y x-y xy x/y -x x^2 x^3 |x|^y sqrt(x) cbrt(x) hypot(x,y) exp(x) ln(x) sin(x) cos(x) tan(x) \
    asin(x/3) acos(x/3) atan(x) atan2(y,x) sinh(x) cosh(x) tanh(x) asinh(x) acosh(x) atanh(x/3) sign(x) floor(x) ceil(x) \
    round(x) mod(x,y+4) min(x,y) max(x,y) {x<y:x,x<=1:2x,y} x-x sum(n,1,4,sin(nx)/n) prod(n,1,3,x/n)";

pub static GPU: LazyLock<Arc<Gpu>> = LazyLock::new(|| Gpu::headless().unwrap());

/// Raises a test's seeded case count, for a long run.
pub fn cases(usual: u64) -> std::ops::Range<u64> {
    let number = |name: &str| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    let first = number("ZEROSET_FIRST_CASE").unwrap_or(0);
    first..first + number("ZEROSET_CASES").unwrap_or(usual)
}

pub fn around(x: f64, y: f64, width: f64) -> View {
    View::around(DVec2::new(x, y), DVec2::new(width, 0.75 * width), 1.0)
}

/// Rows with `;` between them. The last is drawn in black, as lines or as a fill.
pub fn document(rows: &str, view: View, filled: bool) -> Document {
    let mut document = Document { view, ..Document::of(rows.split(';')) };
    let last = document.rows.len() - 1;
    for (index, row) in document.rows.iter_mut().map(Arc::make_mut).enumerate() {
        (row.hidden, row.style.color) = (index < last, Color([0; 3]));
        (row.style.width, row.style.fill) = if filled { (0.0, 1.0) } else { (LINE, 0.0) };
    }
    document
}

pub fn read(document: &Document) -> Scene {
    let scene = Scene::of(document);
    scene.rows.iter().for_each(|row| assert_eq!(row.error, None, "{}", row.text));
    scene
}

pub fn image(document: &Document, options: Options) -> Image {
    Export { document, scene: &read(document), options, progress: &Progress::default() }.image().unwrap()
}

pub fn picture(studio: &mut Studio, document: &Document) -> Picture {
    sized_picture(studio, document, DVec2::new(640.0, 480.0))
}

pub fn sized_picture(studio: &mut Studio, document: &Document, size: DVec2) -> Picture {
    let canvas = Canvas::new(Chart::new(document.view.fitted(size), document.axes.log(), size), size, 1.0);
    studio.finished(document, &read(document), canvas, Instant::now() + 10 * TIME_LIMIT)
}

/// What the last row would say of its picture.
pub fn doubt(document: &Document) -> Option<Doubt> {
    picture(&mut Studio::new(GPU.clone(), Compile::Never), document).rows.pop().unwrap().1.doubt
}

/// Premultiplied RGBA.
pub fn pixels(picture: &Picture) -> Vec<u8> {
    assert_eq!(picture.rows.iter().find_map(|(_, drawing)| drawing.shader_error.as_ref()), None);
    let (mut sheet, target, mut pixels) =
        (Sheet::new(&GPU), Target::new(&GPU, picture.canvas.size.as_uvec2().into()), Vec::new());
    let mut encoder = GPU.encoder();
    sheet.load(&GPU, &mut encoder, picture, false);
    sheet.place(&GPU, DAffine2::IDENTITY, picture.canvas.size);
    target.draw(&GPU, encoder, |pass| sheet.draw(pass));
    target.read(&GPU, |_, row| pixels.extend_from_slice(row)).unwrap();
    pixels
}

/// How dark each pixel of a bare picture is.
pub struct Ink {
    pub chart: Chart,
    pub width: usize,
    pub height: usize,
    pub values: Vec<f64>,
}

impl Ink {
    pub fn of(document: &Document, width: usize) -> Self {
        let size = DVec2::new(width as f64, 0.75 * width as f64);
        let image = image(document, Options { size, bare: true, ..Options::default() });
        let values = image.bytes.chunks(4).map(|pixel| 1.0 - f64::from(pixel[0]) / 255.0).collect();
        Self {
            chart: Chart::new(document.view.fitted(size), document.axes.log(), size),
            width,
            height: size.y as usize,
            values,
        }
    }

    /// Each pixel's centre and ink.
    pub fn pixels(&self) -> impl Iterator<Item = (DVec2, f64)> {
        self.values
            .iter()
            .enumerate()
            .map(|(index, &ink)| (DVec2::new((index % self.width) as f64, (index / self.width) as f64) + 0.5, ink))
    }
}

/// The share of pixels whose brightness differs by more than `by`.
pub fn differing(a: &[u8], b: &[u8], by: f64) -> f64 {
    assert_eq!(a.len(), b.len());
    let differs =
        |(a, b): &(&[u8], &[u8])| (0..3).any(|channel| f64::from(a[channel].abs_diff(b[channel])) > 255.0 * by);
    a.chunks(4).zip(b.chunks(4)).filter(differs).count() as f64 / (a.len() / 4) as f64
}

/// Random text in x and y that reaches every kind of op.
pub fn random_expression(rng: &mut fastrand::Rng, depth: u32) -> String {
    if depth == 0 || rng.u8(0..8) == 0 {
        return rng
            .choice(["x", "y", "x", "y", "x", "y", "1", "2", "0.5", "3", "1.7", "(x-1)", "(x+y)", "(xy)"])
            .unwrap()
            .into();
    }
    let (a, b) = (random_expression(rng, depth - 1), random_expression(rng, depth - 1));
    let functions = "sin cos tan exp ln sqrt abs atan floor cbrt asin tanh sign cosh erf gamma fract sin cos";
    match rng.u8(0..12) {
        0..4 => format!("{}({a})", rng.choice(functions.split(' ').collect::<Vec<_>>()).unwrap()),
        4 => format!("({a})^{}", rng.choice(["2", "3", "2", "-1", "(1/3)", "0.5", "(2/3)", "4"]).unwrap()),
        5 => format!("{}({a},{b})", rng.choice(["min", "max", "mod", "atan2", "hypot"]).unwrap()),
        _ => format!("({a}{}{b})", rng.choice(["+", "-", "*", "/", "+", "-", "*"]).unwrap()),
    }
}

pub fn rgba(png: Vec<u8>) -> Vec<u8> {
    let mut decoder = png::Decoder::new(std::io::Cursor::new(png));
    decoder.set_transformations(png::Transformations::ALPHA);
    let mut reader = decoder.read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    pixels
}
