//! The time of a frame while the view moves, beside the peers.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use glam::{DAffine2, DVec2};
use zeroset::analysis::{Chart, TIME_LIMIT};
use zeroset::document::{Document, View};
use zeroset::render::{Canvas, Compile, Gpu, Pass, Sheet, Studio, Target};
use zeroset::scene::Scene;

use crate::peers::{self, FullScreen};
use crate::{Arguments, median, milliseconds};

struct Case {
    kind: String,
    name: String,
    document: Document,
}

fn case(kind: &str, name: &str, rows: impl IntoIterator<Item = impl Into<String>>, centre: DVec2, width: f64) -> Case {
    Case {
        kind: kind.into(),
        name: name.into(),
        document: Document { view: View::around(centre, DVec2::splat(width), 1.0), ..Document::of(rows) },
    }
}

/// A mixture of what people usually type, all different.
pub fn everyday_rows(count: usize) -> Vec<String> {
    let row = |index: usize| {
        let [a, b] = [37, 61].map(|step| (index * step % 1009) as f64 / 63.0 - 8.0);
        match index % 6 {
            0 => format!("y=2sin(x+{a:.2})+{b:.2}"),
            1 => format!("(x-{a:.2})^2+(y-{b:.2})^2=6"),
            2 => format!("y={a:.2}x/4+{b:.2}"),
            3 => format!("(x-{a:.2})^2/3+(y-{b:.2})^2<=1"),
            4 => format!("y=(x-{a:.2})^2/3+{b:.2}"),
            _ => format!("(x-{a:.2})(y-{b:.2})=2"),
        }
    };
    (0..count).map(row).collect()
}

fn generated() -> Vec<Case> {
    let disc = |index: u32| {
        format!(
            "(x-{:.2})^2+(y-{:.2})^2<=0.4",
            f64::from(index * 37 % 199) / 11.0 - 9.0,
            f64::from(index * 71 % 197) / 11.0 - 9.0
        )
    };
    let dots = |name: &str, row: &str, width: f64| {
        let mut dots = case("pattern", name, [row], DVec2::ZERO, width);
        Arc::make_mut(&mut dots.document.rows[0]).style.width = 0.0;
        dots
    };
    vec![
        case("large", "100-rows", everyday_rows(100), DVec2::ZERO, 20.0),
        case("large", "200-discs", [(0..200).map(disc).collect::<Vec<_>>().join(" or ")], DVec2::ZERO, 20.0),
        case("large", "deep-circle", ["x^2+y^2=25"], DVec2::new(3.0, 4.0), 1e-10),
        dots("1e3-dots", "sunflower(disc((0,0),0.18),1e3,0.3)", 20.0),
        dots("3e4-dots", "sunflower(disc((0,0),0.033),3e4,0.055)", 20.0),
        dots("1e6-dots", "sunflower(disc((0,0),0.0057),1e6,0.0095)", 20.0),
        dots("dot-spiral", "spiral(x^2+y^2<=0.011^2,1400,0.01,0.0015,0.2pi)", 4.4),
    ]
}

pub fn run(arguments: &Arguments) -> Result<(), Box<dyn Error>> {
    let (width, height) = arguments.size.split_once('x').ok_or("give the size as WxH")?;
    let pixels: [u32; 2] = [width.parse()?, height.parse()?];
    let table = arguments.scenes.as_ref().map_or(Ok(include_str!("../scenes.tsv").into()), std::fs::read_to_string)?;
    let lines = table.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()).filter(|cells| cells.len() >= 3);
    let mut cases: Vec<Case> =
        lines.map(|cells| case(cells[0], cells[1], cells[2].split(';'), DVec2::ZERO, 20.0)).collect();
    cases.extend(arguments.scenes.is_none().then(generated).into_iter().flatten());
    cases.retain(|case| {
        arguments.only.is_empty() || arguments.only.contains(&case.kind) || arguments.only.contains(&case.name)
    });

    let gpu = Gpu::headless()?;
    eprintln!("{}, {} threads, {width} x {height}", gpu.device.adapter_info().name, rayon::current_num_threads());
    let (target, size) = (Target::new(&gpu, pixels), glam::UVec2::from(pixels).as_dvec2());
    println!(
        "kind\tscene\tzeroset_ms\tclassic_ms\tfidget_jit_ms\tfidget_wgpu_ms\tzeroset_read_ms\tfidget_wgpu_read_ms\tzeroset_cpu_ms"
    );
    let mut results = Vec::new();
    for Case { kind, name, document } in cases {
        let scene = Scene::of(&document);
        if let Some(error) = scene.rows.iter().find_map(|row| row.error.as_ref()) {
            return Err(format!("{name}: {error}").into());
        }
        let chart = |frame: u32| {
            let shift = document.view.size() / 20.0 * DVec2::new(0.0137, 0.0071) * f64::from(frame);
            Chart::new(document.view.panned(shift).fitted(size), [false; 2], size)
        };
        let timed = |frames: u32, draw: &mut dyn FnMut(Chart)| {
            median(
                (0..frames + 3)
                    .map(|frame| milliseconds(|| draw(chart(frame))))
                    .collect::<Vec<_>>()
                    .into_iter()
                    .skip(3),
            )
        };

        let (mut studio, mut sheet, mut searches) =
            (Studio::new(gpu.clone(), Compile::Now), Sheet::new(&gpu), Vec::new());
        let [own, own_read] = [false, true].map(|reads_back| {
            timed(arguments.frames, &mut |chart| {
                let start = Instant::now();
                let picture =
                    studio.draw(&document, &scene, Canvas::new(chart, size, 1.0), Pass::Full, start + TIME_LIMIT);
                searches.push(start.elapsed().as_secs_f64() * 1e3);
                let mut encoder = gpu.encoder();
                sheet.load(&gpu, &mut encoder, &picture, false);
                sheet.place(&gpu, DAffine2::IDENTITY, size);
                target.draw(&gpu, encoder, |pass| sheet.draw(pass));
                if reads_back {
                    target.read(&gpu, |_, row| drop(std::hint::black_box(row.to_vec())))
                } else {
                    gpu.finish()
                }
                .expect("the frame finishes");
            })
        });
        let (source, frames) = if name == "dot-spiral" {
            (Some(peers::LOOPING_SPIRAL.into()), 3)
        } else {
            (peers::classic(&document), arguments.frames)
        };
        let classic = source.map(|source: String| {
            let shader = FullScreen::new(&gpu, &source);
            timed(frames, &mut |chart| shader.draw(&gpu, &target, chart))
        });
        results.push((kind, name, scene, [own, own_read, median(searches.into_iter())], classic));
    }
    // Fidget comes last, since the card slows down while its JIT leaves it idle.
    for (kind, name, scene, [own, own_read, search], classic) in results {
        let program = arguments.fidget.as_ref().filter(|_| kind != "large" && kind != "pattern");
        let [jit, on_gpu, read] = program
            .and_then(|program| peers::fidget(program, &scene, pixels, arguments.frames))
            .map_or([None; 3], |times| times.map(Some));
        let cells = [Some(own), classic, jit, on_gpu, Some(own_read), read, Some(search)];
        println!(
            "{kind}\t{name}\t{}",
            cells.map(|time| time.map_or("-".into(), |time| format!("{time:.2}"))).join("\t")
        );
    }
    Ok(())
}
