//! Files of every format, against the plain PNG.

use std::io::Cursor;
use std::process::Command;
use std::sync::Arc;

use glam::DVec2;
use zeroset::document::Document;
use zeroset::export::{Error, Export, Format, Options, Progress};
use zeroset::ui::EXAMPLES;

use crate::support::{differing, image, read, rgba};

fn written(document: &Document, format: Format, options: Options) -> Vec<u8> {
    let (scene, mut bytes) = (read(document), Vec::new());
    Export { document, scene: &scene, options, progress: &Progress::default() }.write(format, &mut bytes).unwrap();
    bytes
}

fn svg(document: &Document, options: Options) -> String {
    String::from_utf8(written(document, Format::Svg, options)).unwrap()
}

fn documents() -> impl Iterator<Item = (&'static str, Document)> {
    let mixed = Document::of(["x^2+y^2<=25 xor y>tan x", "y=3sin x", "(1,2)", "(x-6)^2+(y-6)^2=0"]);
    EXAMPLES.iter().map(|(title, text)| (*title, Document::from_text(text).unwrap())).chain([("Mixed", mixed)])
}

#[test]
fn a_finer_picture_is_the_same_picture() {
    for (title, document) in documents() {
        // Wider than a tile, so that a seam would show.
        let (plain, fine) =
            (image(&document, Options::default()), image(&document, Options { scale: 4.0, ..Options::default() }));
        let block = |index: usize| {
            let corner = (index / 3200 * 4 * 3200 + index % 3200 / 4 * 4) * 4 + index % 4;
            ((0..16).map(|k| u32::from(fine.bytes[corner + 4 * (k / 4 * 3200 + k % 4)])).sum::<u32>() / 16) as u8
        };
        let share = differing(&plain.bytes, &(0..plain.bytes.len()).map(block).collect::<Vec<_>>(), 0.3);
        assert!(share < 0.002, "{title}: {share}");
        assert!(
            differing(&plain.bytes, &image(&Document { rows: Vec::new(), ..document }, Options::default()).bytes, 0.3)
                > 0.002,
            "{title} draws something"
        );
    }
}

#[test]
fn svg_is_the_same_picture() {
    let folder = tempfile::tempdir().unwrap();
    // Words are drawn in the viewer's fonts, so it gets ours and no others.
    let (path, fonts) = (folder.path().join("a.svg"), folder.path().join("fonts.conf"));
    let listed = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/fonts");
    let cache = folder.path().display();
    std::fs::write(&fonts, format!("<fontconfig><dir>{listed}</dir><cachedir>{cache}</cachedir></fontconfig>"))
        .unwrap();
    for (title, document) in documents() {
        std::fs::write(&path, svg(&document, Options::default())).unwrap();
        let drawn = Command::new("rsvg-convert")
            .env("FONTCONFIG_FILE", &fonts)
            .env("PANGOCAIRO_BACKEND", "fc")
            .arg(&path)
            .output()
            .expect("rsvg-convert is installed");
        let share = differing(&image(&document, Options::default()).bytes, &rgba(drawn.stdout), 0.3);
        assert!(share < 0.002, "{title}: {share}");
    }
}

#[test]
fn svg_keeps_edges_that_lie_between_its_pixels() {
    for row in ["x<=0", "x>0", "y<=0", "0<=y"] {
        let text = svg(&Document::of([row]), Options { bare: true, ..Options::default() });
        assert!(text.contains("stroke-linecap"), "{row} has no outline: {text}");
    }
}

#[test]
fn svg_paths_are_closed_joined_compact_and_exact() {
    let text = svg(&Document::of(["(x+2)^2+y^2<=16 or (x-2)^2+y^2<=16"]), Options { bare: true, ..Options::default() });
    let paths: Vec<&str> = text.split(" d=\"").skip(1).map(|rest| rest.split('"').next().unwrap()).collect();
    assert!(paths.len() == 2 && text.len() < 8000 && !text.contains("<image"), "{text}");
    for path in paths {
        assert!(path.matches('M').count() == 1 && path.ends_with('Z'), "{path}");
        let numbers: Vec<f64> = path.split(['M', 'L', 'Z', ' ']).filter_map(|number| number.parse().ok()).collect();
        let points: Vec<DVec2> =
            numbers.chunks(2).map(|pair| DVec2::from_slice(pair) - DVec2::new(400.0, 300.0)).collect();
        for point in points.windows(2).flat_map(|ends| [ends[0], ends[0].midpoint(ends[1])]) {
            assert!((point.abs().distance(DVec2::new(80.0, 0.0)) - 160.0).abs() < 0.1, "{point}");
        }
    }
}

#[test]
fn labels_stay_text_in_svg() {
    let mut document = Document::of(["(1,2)"]);
    Arc::make_mut(&mut document.rows[0]).label = "<script>&\u{1}".into();
    document.axes.x.title = "]]></svg>\"".into();
    let text = svg(&document, Options::default());
    assert!(
        text.contains("&lt;script&gt;&amp;")
            && !text.contains("<script")
            && text.matches("</svg>").count() == 1
            && !text.contains('\u{1}')
    );
}

#[test]
fn a_png_carries_its_document_only_when_asked() {
    let (document, folder) = (Document::of(["secret=4", "y=secret x"]), tempfile::tempdir().unwrap());
    let path = folder.path().join("a.png");
    for with_document in [false, true] {
        std::fs::write(&path, written(&document, Format::Png, Options { with_document, ..Options::default() }))
            .unwrap();
        assert_eq!(
            Document::open(&path).ok().map(|opened| opened.to_text()),
            with_document.then(|| document.to_text())
        );
    }
    assert!(!svg(&document, Options::default()).contains("secret"));
}

#[test]
fn a_png_records_its_density_and_can_be_transparent() {
    let bytes = written(
        &Document::of(["x>0"]),
        Format::Png,
        Options { scale: 3.125, size: DVec2::splat(64.0), transparent: true, bare: true, ..Options::default() },
    );
    assert_eq!(png::Decoder::new(Cursor::new(&bytes)).read_info().unwrap().info().pixel_dims.unwrap().xppu, 11811);
    let pixels = rgba(bytes);
    assert_eq!((pixels[3], pixels[4 * 199 + 3]), (0, 64));
    assert!(pixels[4 * 199 + 2].abs_diff(0xb2) < 4);
}

#[test]
fn animations_sweep_the_slider() {
    let mut document = Document::of(["a=0", "x<a"]);
    Arc::make_mut(&mut document.rows[0]).slider.speed = 25.0;
    let options =
        Options { size: DVec2::new(80.0, 60.0), bare: true, slider: Some(document.rows[0].id), ..Options::default() };
    let mut reader = png::Decoder::new(Cursor::new(written(&document, Format::Apng, options))).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let mut covered = || {
        reader
            .next_frame(&mut pixels)
            .ok()
            .map(|_| (pixels.iter().step_by(3).filter(|&&red| red < 250).count() as f64 / 960.0).round())
    };
    assert_eq!(
        std::iter::from_fn(&mut covered).take(10).collect::<Vec<_>>(),
        [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 4.0, 3.0, 2.0, 1.0]
    );
    assert_eq!(
        gif::Decoder::new(Cursor::new(written(&document, Format::Gif, options))).unwrap().into_iter().count(),
        10
    );
}

#[test]
fn a_cancelled_export_leaves_no_file() {
    let (document, folder, progress) = (Document::of(["y=x"]), tempfile::tempdir().unwrap(), Progress::default());
    progress.cancel();
    let export =
        Export { document: &document, scene: &read(&document), options: Options::default(), progress: &progress };
    assert!(matches!(export.save(Format::Png, &folder.path().join("a.png")), Err(Error::Cancelled)));
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}
