//! The graphics device and its pipelines.

use std::error::Error;
use std::hash::{BuildHasher, RandomState};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::gate::Gate;
use super::wgsl;
use crate::math::Tape;

pub const NO_ADAPTER: &str = "zeroset found no graphics driver that it can use. Install or update your graphics card's driver. \
    On Debian or Ubuntu, `sudo apt install mesa-vulkan-drivers libvulkan1` also works without a graphics card.";

/// Beyond this many, a new shader replaces those that have been idle longest. A driver may hold 2 MB for each.
const KEPT_SHADERS: usize = 16;
const IDLE: Duration = Duration::from_secs(2);
/// The CPU draws what would need more at once.
const MAX_SHADERS: usize = 512;

#[derive(Debug, thiserror::Error)]
#[error("{NO_ADAPTER} ({0})")]
pub struct NoAdapter(pub String);

/// How to get a shader that is not ready. Until it is, the CPU draws the same picture.
#[derive(Clone, Copy, PartialEq)]
pub enum Compile {
    Now,
    InBackground,
    Never,
}

/// What a generated shader draws.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    Edge,
    Field,
    Crowd,
}

#[derive(Clone)]
pub enum Pipeline {
    Render(wgpu::RenderPipeline),
    Compute(wgpu::ComputePipeline),
}

/// A pipeline, or the driver's complaint. Neither, if the function is not for the GPU.
type Compiled = Result<Option<Pipeline>, String>;

struct Cached {
    slot: Arc<OnceLock<Compiled>>,
    last_used: Instant,
}

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub format: wgpu::TextureFormat,
    pub gate: Gate,
    pub(super) bindings: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    /// In the order of `layer::Kind`.
    fixed: [OnceLock<wgpu::RenderPipeline>; 4],
    generated: Mutex<FxHashMap<u64, Cached>>,
    hasher: RandomState,
    compiler: rayon::ThreadPool,
}

/// The workgroup memory that crowd.wgsl takes, rounded up to what graphics cards have.
const SEARCH_MEMORY: u32 = 32 << 10;

/// The limits of WebGL 2, which every back end meets, with large textures, and what a search needs if the adapter has it.
pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    let searching = wgpu::Limits {
        max_compute_workgroup_storage_size: SEARCH_MEMORY,
        max_storage_buffers_per_shader_stage: 5,
        ..wgpu::Limits::downlevel_defaults()
    };
    let limits =
        if searching.check_limits(&adapter.limits()) { searching } else { wgpu::Limits::downlevel_webgl2_defaults() };
    let required_limits = limits.using_resolution(adapter.limits());
    // The default blocks of 128 MB fill by degrees and are never given back.
    let memory_hints = wgpu::MemoryHints::MemoryUsage;
    wgpu::DeviceDescriptor { label: Some("zeroset"), required_limits, memory_hints, ..Default::default() }
}

impl Gpu {
    pub fn headless() -> Result<Arc<Self>, NoAdapter> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter =
            pollster::block_on(instance.request_adapter(&options)).map_err(|error| NoAdapter(error.to_string()))?;
        let request = adapter.request_device(&device_descriptor(&adapter));
        let (device, queue) = pollster::block_on(request).map_err(|error| NoAdapter(error.to_string()))?;
        Ok(Self::new(device, queue, wgpu::TextureFormat::Rgba8Unorm))
    }

    pub fn new(device: wgpu::Device, queue: wgpu::Queue, format: wgpu::TextureFormat) -> Arc<Self> {
        let uniform = |has_dynamic_offset| wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset,
            min_binding_size: None,
        };
        let words = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Uint,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let entries = [(0, uniform(false)), (1, uniform(true)), (2, words)].map(|(binding, ty)| {
            wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::VERTEX_FRAGMENT, ty, count: None }
        });
        let bindings =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&bindings)],
            immediate_size: 0,
        });
        let compiler = rayon::ThreadPoolBuilder::new()
            .num_threads(1)
            .stack_size(32 << 20)
            .build()
            .expect("threads can be started");
        Arc::new(Self {
            device,
            queue,
            format,
            gate: Gate::default(),
            bindings,
            layout,
            fixed: Default::default(),
            generated: Mutex::default(),
            hasher: RandomState::new(),
            compiler,
        })
    }

    pub(super) fn fixed(&self, kind: usize) -> &wgpu::RenderPipeline {
        let entries = [
            ["even_vertex", "even"],
            ["stroked_vertex", "stroked"],
            ["baked_vertex", "baked"],
            ["baked_vertex", "baked_field"],
        ];
        self.fixed[kind].get_or_init(|| {
            self.pipeline(&[wgsl::COMMON_SOURCE, wgsl::TILES_SOURCE].concat(), entries[kind], Some(&self.layout))
        })
    }

    /// Builds the fixed pipelines ahead of the first picture, off this thread. A refused one fails when it is used.
    pub fn warm_up(self: &Arc<Self>) {
        let gpu = self.clone();
        self.compiler.spawn(move || _ = gpu.guarded(|| (0..gpu.fixed.len()).for_each(|kind| _ = gpu.fixed(kind))));
    }

    /// How many different shaders are held.
    pub fn shader_count(&self) -> usize {
        self.generated.lock().unwrap_or_else(PoisonError::into_inner).len()
    }

    /// The pipeline for a function, and perhaps its fence. Functions that differ only in their numbers share one.
    pub(super) fn generated(self: &Arc<Self>, tapes: &[Tape], purpose: Purpose, compile: Compile) -> Compiled {
        if compile == Compile::Never || !tapes.iter().all(wgsl::is_affordable) {
            return Ok(None);
        }
        let forms = Vec::from_iter(tapes.iter().map(|tape| (&tape.steps, tape.outputs, tape.constants.len())));
        let key = self.hasher.hash_one((forms, purpose));
        let mut cache = self.generated.lock().unwrap_or_else(PoisonError::into_inner);
        let (is_new, now) = (!cache.contains_key(&key), Instant::now());
        if is_new && cache.len() >= KEPT_SHADERS {
            let mut uses: Vec<Instant> = cache.values().map(|cached| cached.last_used).collect();
            let last_to_go = *uses.select_nth_unstable(cache.len() - KEPT_SHADERS).1;
            cache.retain(|_, cached| cached.last_used > last_to_go || now - cached.last_used < IDLE);
            if cache.len() >= MAX_SHADERS {
                return Ok(None);
            }
        }
        let cached = cache.entry(key).or_insert_with(|| Cached { slot: Arc::default(), last_used: now });
        cached.last_used = now;
        let slot = cached.slot.clone();
        drop(cache);
        if compile == Compile::Now {
            slot.get_or_init(|| self.compile(tapes, purpose));
        } else if is_new {
            // A shader that is replaced while it waits its turn is never compiled.
            let (gpu, tapes, slot) = (self.clone(), tapes.to_vec(), Arc::downgrade(&slot));
            self.compiler
                .spawn(move || _ = slot.upgrade().map(|slot| _ = slot.get_or_init(|| gpu.compile(&tapes, purpose))));
        }
        slot.get().cloned().unwrap_or(Ok(None))
    }

    fn compile(&self, tapes: &[Tape], purpose: Purpose) -> Compiled {
        let render = |fragment: &str| {
            let source = wgsl::shader_source(&tapes[0])?;
            Some(Pipeline::Render(self.pipeline(&source, ["shaded_vertex", fragment], Some(&self.layout))))
        };
        self.guarded(|| match purpose {
            Purpose::Edge => render("edge"),
            Purpose::Field => render("field"),
            Purpose::Crowd => {
                Some(Pipeline::Compute(self.compute_pipeline(&wgsl::search_source(&tapes[0], tapes.get(1))?)))
            }
        })
    }

    /// Whether compute shaders are likely to outrun the CPU. On GL another thread's work would stall the window.
    pub fn is_strong(&self) -> bool {
        let info = self.device.adapter_info();
        info.device_type == wgpu::DeviceType::DiscreteGpu
            && info.backend != wgpu::Backend::Gl
            && self.device.limits().max_compute_workgroup_storage_size >= SEARCH_MEMORY
    }

    /// Turns the device's errors during `work`, on this thread, into a result.
    pub fn guarded<T>(&self, work: impl FnOnce() -> T) -> Result<T, String> {
        use wgpu::ErrorFilter::*;
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        // wgpu and egui panic on a device that has been lost.
        let result = catch_unwind(AssertUnwindSafe(work)).map_err(|_| "it stopped responding".to_owned());
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.first().map_or(result, |error| Err(error.to_string()))
    }

    /// A pipeline that blends premultiplied colour over its target.
    pub fn pipeline(
        &self,
        source: &str,
        [vertex, fragment]: [&str; 2],
        layout: Option<&wgpu::PipelineLayout>,
    ) -> wgpu::RenderPipeline {
        let module = self.module(source, fragment);
        let target = wgpu::ColorTargetState {
            blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            ..self.format.into()
        };
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(fragment),
            layout,
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: Some(fragment),
                compilation_options: Default::default(),
                targets: &[Some(target)],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }

    fn compute_pipeline(&self, source: &str) -> wgpu::ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("search"),
            layout: None,
            module: &self.module(source, "search"),
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        })
    }

    fn module(&self, source: &str, label: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
    }

    pub(super) fn texture(
        &self,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    }

    pub fn buffer(&self, size: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: size as u64,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Submits work that fills a buffer, and waits to read that.
    pub(super) fn read<T>(
        &self,
        encoder: wgpu::CommandEncoder,
        buffer: &wgpu::Buffer,
        take: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, String> {
        let (sender, mapped) = std::sync::mpsc::channel();
        encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        let index = self.gate.pass(|| self.queue.submit([encoder.finish()])).ok_or("the window is not drawing")?;
        let wait = wgpu::PollType::Wait { submission_index: Some(index), timeout: None };
        let read = || -> Result<T, Box<dyn Error>> {
            self.device.poll(wait)?;
            mapped.recv()??;
            Ok(take(&buffer.get_mapped_range(..)?))
        };
        let result = read().map_err(|error| error.to_string());
        buffer.unmap();
        result
    }

    /// Waits for all submitted work.
    pub fn finish(&self) -> Result<(), String> {
        self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop).map_err(|error| error.to_string())
    }
}
