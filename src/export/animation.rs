//! One sweep of a slider as a GIF or an APNG.

use std::io::{self, Write};

use rayon::prelude::*;

use super::raster::{Press, png_encoder, png_samples};
use super::{Error, Export, Format, Image, Options};
use crate::document::{Edit, History, Playback, Slider};
use crate::scene::Scene;

const FRAMES_PER_SECOND: u16 = 25;
const MAX_FRAMES: f64 = 500.0;
const MAX_SIDE: u32 = 4096;

pub fn write(export: &Export<'_>, format: Format, out: &mut dyn Write) -> Result<(), Error> {
    let options = Options { transparent: export.options.transparent && format == Format::Apng, ..export.options };
    let found = options.slider.and_then(|id| export.document.row(id).zip(export.scene.row(id)?.slider.as_ref()));
    let (row, literal) = found.ok_or_else(|| Error::Refused("An animation needs a slider to sweep.".into()))?;
    if options.pixels().max_element() > MAX_SIDE {
        return Err(Error::Refused(format!("An animation's sides may be at most {MAX_SIDE} pixels.")));
    }
    let sweeps = if row.slider.playback == Playback::Bounce { 2.0 } else { 1.0 };
    let count = (sweeps * Slider::SWEEP_SECONDS / row.slider.speed * f64::from(FRAMES_PER_SECOND))
        .clamp(2.0, MAX_FRAMES)
        .round() as u32;
    let plays_once = row.slider.playback == Playback::Once;

    let mut press = Press::new(options)?;
    let mut frame = |index: u32| -> Result<Image, Error> {
        export.progress.report(f64::from(index) / f64::from(count))?;
        let value = row
            .slider
            .reaching(literal.value)
            .after(sweeps * f64::from(index) / f64::from(count - u32::from(plays_once)));
        let mut edited = History::new(export.document.clone());
        edited.apply(vec![Edit::Update(row.with_text(literal.set_in(&row.text, value, 0.0)))], None);
        press.image(&Export { document: edited.document(), scene: &Scene::of(edited.document()), options, ..*export })
    };

    if format == Format::Apng {
        let mut encoder = png_encoder(export, out)?;
        encoder.set_animated(count, plays_once.into())?;
        encoder.set_frame_delay(1, FRAMES_PER_SECOND)?;
        let mut writer = encoder.write_header()?;
        for index in 0..count {
            writer.write_image_data(png_samples(&mut frame(index)?.bytes, options))?;
        }
        return Ok(writer.finish()?);
    }
    let [width, height] = options.pixels().as_u16vec2().to_array();
    let mut encoder = gif::Encoder::new(out, width, height, &[]).map_err(io::Error::other)?;
    if !plays_once {
        encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
    }
    // Choosing a palette takes longer than drawing, so several frames do it at once.
    for batch in (0..count).collect::<Vec<_>>().chunks(4) {
        let images: Vec<Image> = batch.iter().map(|&index| frame(index)).collect::<Result<_, _>>()?;
        let quantise = |mut image: Image| gif::Frame {
            delay: 100 / FRAMES_PER_SECOND,
            ..gif::Frame::from_rgba_speed(width, height, &mut image.bytes, 15)
        };
        for frame in images.into_par_iter().map(quantise).collect::<Vec<_>>() {
            encoder.write_frame(&frame).map_err(io::Error::other)?;
        }
    }
    encoder.into_inner().map_err(io::Error::other)?;
    Ok(())
}
