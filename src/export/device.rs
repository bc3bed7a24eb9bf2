//! The graphics device of exports. It is not the window's, so that nothing the window does can disturb them.

use std::sync::{Arc, Mutex, PoisonError};

use super::Error;
use crate::render::{Gpu, NoAdapter};

static GPU: Mutex<Option<Arc<Gpu>>> = Mutex::new(None);

pub fn gpu() -> Result<Arc<Gpu>, NoAdapter> {
    let mut held = GPU.lock().unwrap_or_else(PoisonError::into_inner);
    let gpu = held.take().map_or_else(Gpu::headless, Ok)?;
    Ok(held.insert(gpu).clone())
}

/// Gives the device up, so that the next export starts with a new one.
pub fn failed(cause: String) -> Error {
    GPU.lock().unwrap_or_else(PoisonError::into_inner).take();
    Error::Device(cause)
}

#[cfg(test)]
mod tests {
    use crate::document::Document;
    use crate::export::{Error, Export, Format, Options, Progress};
    use crate::scene::Scene;

    #[test]
    fn a_lost_device_fails_one_export_and_spares_the_old_file() {
        let (document, folder) = (Document::of(["x^2+y^2<25"]), tempfile::tempdir().unwrap());
        let (scene, path) = (Scene::of(&document), folder.path().join("a.png"));
        let export =
            Export { document: &document, scene: &scene, options: Options::default(), progress: &Progress::default() };
        export.save(Format::Png, &path).unwrap();
        let before = std::fs::read(&path).unwrap();
        super::gpu().unwrap().device.destroy();
        assert!(matches!(export.save(Format::Png, &path), Err(Error::Device(_))));
        assert_eq!(std::fs::read(&path).unwrap(), before);
        export.save(Format::Png, &path).unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), before);
    }
}
