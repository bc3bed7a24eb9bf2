//! A picture as a shape that egui can paint.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use eframe::egui_wgpu::{Callback, CallbackResources, CallbackTrait, ScreenDescriptor};

use crate::render::{Canvas, Gpu, Picture, Sheet};

/// Holds the last picture on the GPU, so that a repaint uploads nothing.
pub struct Easel {
    gpu: Arc<Gpu>,
    loaded: Mutex<(Sheet, Weak<Picture>, bool)>,
}

impl Easel {
    pub fn new(gpu: Arc<Gpu>) -> Arc<Self> {
        Arc::new(Self { loaded: Mutex::new((Sheet::new(&gpu), Weak::new(), false)), gpu })
    }
}

pub struct Plots {
    pub easel: Arc<Easel>,
    pub picture: Arc<Picture>,
    pub dark: bool,
    /// What the viewport shows. It differs from the picture's canvas while an earlier view stands in.
    pub canvas: Canvas,
}

impl Plots {
    pub fn callback(self, rect: egui::Rect) -> egui::PaintCallback {
        Callback::new_paint_callback(rect, self)
    }
}

impl CallbackTrait for Plots {
    fn prepare(
        &self,
        _: &wgpu::Device,
        _: &wgpu::Queue,
        _: &ScreenDescriptor,
        encoder: &mut wgpu::CommandEncoder,
        _: &mut CallbackResources,
    ) -> Vec<wgpu::CommandBuffer> {
        let (sheet, picture, dark) = &mut *self.easel.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if picture.as_ptr() != Arc::as_ptr(&self.picture) || *dark != self.dark {
            sheet.load(&self.easel.gpu, encoder, &self.picture, self.dark);
            // eframe drops the encoder when it gets no surface, so the picture counts as loaded only once it is painted.
            *picture = Weak::new();
        }
        sheet.place(
            &self.easel.gpu,
            self.canvas.window_from(&self.picture.canvas),
            self.canvas.window.max - self.canvas.window.min,
        );
        Vec::new()
    }

    fn paint(&self, _: egui::PaintCallbackInfo, pass: &mut wgpu::RenderPass<'static>, _: &CallbackResources) {
        let (sheet, picture, dark) = &mut *self.easel.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        sheet.draw(pass);
        (*picture, *dark) = (Arc::downgrade(&self.picture), self.dark);
    }
}
