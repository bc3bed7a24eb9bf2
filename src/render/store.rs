//! Buffers that are used again in the next picture. Getting a large one from the driver takes as long as a search.

use std::sync::{Arc, Mutex, PoisonError};

use super::Gpu;

#[derive(Default)]
pub struct Store(Mutex<Vec<Stored>>);

struct Stored {
    buffer: Arc<wgpu::Buffer>,
    idle_pictures: u8,
}

impl Stored {
    fn is_idle(&self) -> bool {
        Arc::strong_count(&self.buffer) == 1
    }
}

impl Store {
    /// One of at least this size.
    pub fn buffer(&self, gpu: &Gpu, bytes: usize, usage: wgpu::BufferUsages) -> Arc<wgpu::Buffer> {
        let (mut all, size) = (self.0.lock().unwrap_or_else(PoisonError::into_inner), bytes.next_power_of_two());
        let suits = |stored: &Stored| {
            stored.is_idle() && stored.buffer.size() == size as u64 && stored.buffer.usage().contains(usage)
        };
        let buffer = all
            .iter()
            .position(suits)
            .map_or_else(|| Arc::new(gpu.buffer(size, usage)), |index| all.swap_remove(index).buffer);
        all.push(Stored { buffer: buffer.clone(), idle_pictures: 0 });
        buffer
    }

    pub fn holding(&self, gpu: &Gpu, bytes: &[u8], usage: wgpu::BufferUsages) -> Arc<wgpu::Buffer> {
        let buffer = self.buffer(gpu, bytes.len(), usage);
        gpu.queue.write_buffer(&buffer, 0, bytes);
        buffer
    }

    /// After each picture.
    pub fn trim(&mut self) {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner).retain_mut(|stored| {
            stored.idle_pictures = if stored.is_idle() { stored.idle_pictures + 1 } else { 0 };
            stored.idle_pictures < 3
        });
    }
}
