//! SVG. Curves and regions are paths, labels are text, and only colour maps are bitmaps.

use std::io::Write;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use egui::{Color32, Shape};
use glam::DVec2;
use svg::Node;
use svg::node::element::{Circle, Image, Path, Rectangle};

use super::lettering::lettering;
use super::stage::{Stage, is_mark};
use super::{Error, Export, Format, Options, contour, device, paths};
use crate::analysis::{Cell, Doubt, Effort, Piece, Term, simplified};
use crate::document::{Document, Row};
use crate::figure::{Inks, color32};
use crate::render::{self, Canvas, Compile, Studio};
use crate::scene::Plot;

/// Paths are found on a canvas this many times finer than the picture.
const FINENESS: f64 = 8.0;
const LARGEST_CANVAS: f64 = 32_000.0;
/// How far simplifying may move a path, in points.
const TOLERANCE: f64 = 0.04;
const MAX_POINTS: usize = 6_000_000;

pub fn write_svg(export: &Export<'_>, out: &mut dyn Write) -> Result<(), Error> {
    let (size, inks) = (export.options.size, Inks::new(export.options.dark));
    let mut svg =
        svg::Document::new().set("width", size.x).set("height", size.y).set("viewBox", (0, 0, size.x, size.y));
    if !export.options.transparent {
        svg.append(painted(Rectangle::new().set("width", size.x).set("height", size.y), "fill", inks.paper));
    }
    let is_field = |row: &Row| {
        export.scene.row(row.id).is_some_and(|reading| matches!(reading.plots.first(), Some(Plot::Field(..))))
    };
    let fields = Document {
        rows: export.document.rows.iter().filter(|row| !row.hidden && is_field(row)).cloned().collect(),
        ..export.document.clone()
    };
    // Drawing one pixel of the fields is enough to learn their colour scales.
    let pixel = Canvas { window: Cell::square(DVec2::ZERO, 1.0), ..export.options.canvas(&fields) };
    let studio = (!fields.rows.is_empty()).then(device::gpu).transpose()?.map(|gpu| Studio::new(gpu, Compile::Never));
    let picture = studio.map(|mut studio| studio.finished(&fields, export.scene, pixel, export.options.deadline()));

    let options = Options { scale: 4.0, ..export.options };
    let (mut output, labels) = Stage::new(options).run(&Export { options, ..*export }, picture.as_ref(), false);
    output.textures_delta.clear();
    for clipped in &output.shapes {
        if !is_mark(clipped) {
            append_shape(&mut svg, &clipped.shape);
            continue;
        }
        if picture.is_some() {
            svg.append(bitmap(&Export { document: &fields, ..*export })?);
        }
        append_rows(&mut svg, export)?;
    }
    if !labels.is_empty() {
        svg.append(lettering(&labels, inks.paper));
    }
    Ok(svg::write(out, &svg)?)
}

pub fn painted<N: Node>(mut node: N, part: &str, color: Color32) -> N {
    let [r, g, b, a] = color.to_srgba_unmultiplied();
    node.assign(part, format!("#{r:02x}{g:02x}{b:02x}"));
    if a < 255 {
        node.assign(format!("{part}-opacity"), format!("{:.3}", f32::from(a) / 255.0));
    }
    node
}

fn append_shape(svg: &mut svg::Document, shape: &Shape) {
    let line = |points: &[egui::Pos2], width: f32, color: Color32| {
        let mut data = String::new();
        paths::write_line(
            &mut data,
            &points.iter().map(|point| DVec2::new(point.x.into(), point.y.into())).collect::<Vec<_>>(),
            1.0,
            false,
        );
        painted(Path::new().set("d", data).set("fill", "none").set("stroke-width", width), "stroke", color)
    };
    match shape {
        Shape::LineSegment { points, stroke } => svg.append(line(points, stroke.width, stroke.color)),
        Shape::Path(path) => {
            if let egui::epaint::ColorMode::Solid(color) = path.stroke.color {
                svg.append(line(&path.points, path.stroke.width, color));
            }
        }
        Shape::Circle(circle) => {
            svg.append(painted(
                Circle::new().set("cx", circle.center.x).set("cy", circle.center.y).set("r", circle.radius),
                "fill",
                circle.fill,
            ));
        }
        Shape::Rect(shape) => {
            svg.append(painted(rectangle(shape.rect).set("rx", shape.corner_radius.nw), "fill", shape.fill))
        }
        _ => {}
    }
}

fn rectangle(rect: egui::Rect) -> Rectangle {
    Rectangle::new().set("x", rect.min.x).set("y", rect.min.y).set("width", rect.width()).set("height", rect.height())
}

fn bitmap(export: &Export<'_>) -> Result<Image, Error> {
    let size = export.options.size;
    let scale = export.options.scale.max(2.0).min(8192.0 / size.max_element());
    let (options, mut png) =
        (Options { bare: true, transparent: true, with_document: false, scale, ..export.options }, Vec::new());
    Export { options, ..*export }.write(Format::Png, &mut png)?;
    Ok(Image::new()
        .set("width", size.x)
        .set("height", size.y)
        .set("href", format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png))))
}

fn append_rows(svg: &mut svg::Document, export: &Export<'_>) -> Result<(), Error> {
    let finely = |fineness: f64| {
        Options { scale: fineness.min(LARGEST_CANVAS / export.options.size.max_element()), ..export.options }
            .canvas(export.document)
    };
    // Strokes are placed far more exactly than a pixel, so they need less magnifying than fills.
    let (for_fills, for_strokes, deadline) = (finely(FINENESS), finely(FINENESS / 4.0), export.options.deadline());
    let rows: Vec<&Arc<Row>> = export.document.rows.iter().filter(|row| !row.hidden).collect();
    for (index, row) in rows.iter().enumerate() {
        export.progress.report(index as f64 / rows.len() as f64)?;
        let effort = Effort::new(Effort::THOROUGH, deadline, export.progress.cancelled.clone());
        let color = color32(row.style.color, export.options.dark);
        for plot in export.scene.row(row.id).iter().flat_map(|reading| reading.plots.iter()) {
            if let (Plot::Shape(shape), true) = (plot, row.style.fill > 0.0) {
                let setting = for_fills.setting(&effort);
                let borders = contour::borders(
                    &Term::new(shape, for_fills.chart, false, setting),
                    for_fills.size,
                    setting,
                    MAX_POINTS,
                );
                let too_fine = || {
                    Error::Refused(format!(
                        "Row {} has too much detail for paths. Export it as PNG.",
                        export.document.position(row.id).unwrap_or(0) + 1
                    ))
                };
                append_fill(
                    svg,
                    &borders.ok_or_else(too_fine)?,
                    for_fills.pixels_per_point,
                    color.gamma_multiply(row.style.fill as f32),
                );
            }
            if row.style.width > 0.0 {
                append_stroke(svg, render::outline(row, plot, &for_strokes, &effort), &for_strokes, color);
            }
        }
        if effort.doubt() == Some(Doubt::Unfinished) {
            return Err(export.too_heavy(row.id));
        }
    }
    Ok(())
}

fn append_fill(svg: &mut svg::Document, borders: &contour::Borders, fineness: f64, color: Color32) {
    let mut data = String::new();
    for border in &borders.loops {
        let closed = [border.as_slice(), &border[..1]].concat();
        paths::write_line(&mut data, &simplified(&closed, TOLERANCE * fineness), fineness, true);
    }
    if !data.is_empty() {
        svg.append(painted(Path::new().set("d", data).set("fill-rule", "evenodd"), "fill", color));
    }
    for (cell, share) in &borders.tones {
        let [min, max] =
            [cell.min, cell.max].map(|corner| egui::pos2((corner.x / fineness) as f32, (corner.y / fineness) as f32));
        svg.append(painted(
            rectangle(egui::Rect { min, max }).set("shape-rendering", "crispEdges"),
            "fill",
            color.gamma_multiply(*share as f32),
        ));
    }
}

fn append_stroke(svg: &mut svg::Document, (pen, pieces): (render::Pen, Vec<Piece>), canvas: &Canvas, color: Color32) {
    let (mut inked, mut data, fineness) = (Vec::new(), String::new(), canvas.pixels_per_point);
    for piece in pieces {
        if let Some(ends) = canvas.window.grown(pen.reach()).clip(piece.ends[0], piece.ends[1]) {
            pen.dashes(Piece { ends, ..piece }, |ends| inked.push(ends));
        }
    }
    for line in paths::chained(&inked) {
        paths::write_line(&mut data, &simplified(&line, TOLERANCE * fineness), fineness, paths::is_closed(&line));
    }
    if !data.is_empty() {
        let path = Path::new().set("d", data).set("fill", "none").set("stroke-width", (pen.width / fineness) as f32);
        svg.append(painted(path.set("stroke-linecap", "round").set("stroke-linejoin", "round"), "stroke", color));
    }
}
