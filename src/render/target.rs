//! An image to draw into and read back.

use std::sync::OnceLock;

use super::Gpu;

pub struct Target {
    texture: wgpu::Texture,
    view: wgpu::TextureView,
    read_back: OnceLock<wgpu::Buffer>,
}

impl Target {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        let texture =
            gpu.texture(size, gpu.format, wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC);
        Self { view: texture.create_view(&Default::default()), texture, read_back: OnceLock::new() }
    }

    /// Submits the `encoder`, and with it one pass over the cleared image.
    pub fn draw(
        &self,
        gpu: &Gpu,
        mut encoder: wgpu::CommandEncoder,
        draw: impl FnOnce(&mut wgpu::RenderPass<'static>),
    ) {
        let attachment = wgpu::RenderPassColorAttachment {
            view: &self.view,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let descriptor = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
        draw(&mut encoder.begin_render_pass(&descriptor).forget_lifetime());
        gpu.queue.submit([encoder.finish()]);
    }

    /// Hands each row of premultiplied RGBA to `take`, with its index.
    pub fn read(&self, gpu: &Gpu, mut take: impl FnMut(usize, &[u8])) -> Result<(), String> {
        let row = 4 * self.texture.width() as usize;
        let stride = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let buffer = self
            .read_back
            .get_or_init(|| gpu.buffer(stride * self.texture.height() as usize, wgpu::BufferUsages::MAP_READ));
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride as u32), ..Default::default() };
        let mut encoder = gpu.encoder();
        encoder.copy_texture_to_buffer(
            self.texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout },
            self.texture.size(),
        );
        gpu.read(encoder, buffer, |bytes| {
            bytes.chunks_exact(stride).enumerate().for_each(|(index, line)| take(index, &line[..row]))
        })
    }
}
