// Shared by every shader: the bindings, and the quads that a layer is made of.

// Partner: `Placement` in render/sheet.rs. Maps picture pixels to clip space.
struct Placement {
    scale: vec2f,
    offset: vec2f,
}

// Partner: `Paint` in render/sheet.rs.
struct Paint {
    color: vec3f,
    fill: f32,
    // Ink is full up to `reach - 1` pixels from a curve and gone at `reach`.
    reach: f32,
    // Below 1 for lines thinner than a pixel.
    strength: f32,
    dash_period: f32,
    dash_length: f32,
    dash_phase: vec2f,
    // Carries a layer that was drawn for an earlier view into the picture.
    zoom: vec2f,
    shift: vec2f,
    // The values, counted in contours, that a field's colours span.
    low: f32,
    span: f32,
    // Where this layer's words and colours start.
    base: u32,
    colors: u32,
    // The constants of the generated function.
    numbers: array<vec4f, 16>,
}

@group(0) @binding(0) var<uniform> placement: Placement;
@group(0) @binding(1) var<uniform> paint: Paint;
// An array of words. It is a texture because GL may lack storage buffers.
@group(0) @binding(2) var words: texture_2d<u32>;

fn word(index: u32) -> u32 {
    return textureLoad(words, vec2(index & 8191u, index >> 13u), 0).x;
}

fn float(index: u32) -> f32 {
    return bitcast<f32>(word(index));
}

fn halves(packed: u32) -> vec2f {
    return vec2f(vec2(packed & 0xffffu, packed >> 16u));
}

// One of the six vertices of a quad. Partner: `Quad` in render/layer.rs.
struct Corner {
    position: vec4f,
    origin: vec2f,
    size: vec2f,
    // Pixels from the quad's top left.
    local: vec2f,
    detail: u32,
    data: u32,
}

fn corner(vertex: u32) -> Corner {
    let quad = vertex / 6u * 4u;
    let which = vec2((0x32u >> (vertex % 6u)) & 1u, (0x2cu >> (vertex % 6u)) & 1u);
    let origin = halves(word(quad));
    let size = halves(word(quad + 1u));
    let local = size * vec2f(which);
    let position = vec4(((origin + local) * paint.zoom + paint.shift) * placement.scale + placement.offset, 0.0, 1.0);
    return Corner(position, origin, size, local, word(quad + 2u), paint.base + word(quad + 3u));
}

// Partner: `Rule::bits` in render/rule.rs.
const FILLS_BELOW = 1u;
const FILLS_ABOVE = 2u;
const OUTLINED = 4u;
const DASHED = 8u;

// Dashes are counted along y where a curve is steeper than this. Partner: `Pen::dashes` in render/pen.rs.
const STEEP = 1.2;

fn has(rule: u32, bits: u32) -> bool {
    return (rule & bits) != 0u;
}

fn ink(distance: f32) -> f32 {
    return saturate(paint.reach - distance);
}

// The share of a pixel on the positive side of a line.
fn square_beyond(distance: f32, normal: vec2f) -> f32 {
    let long = max(normal.x, normal.y);
    let short = max(min(normal.x, normal.y), 1e-4);
    let depth = max(0.5 * (long + short) - abs(distance), 0.0);
    let lesser = select(depth - 0.5 * short, 0.5 * depth * depth / short, depth < short) / long;
    return select(lesser, 1.0 - lesser, distance > 0.0);
}

// A stroke over a fill, premultiplied. Partner: `bake` in render/stroke.rs.
fn blend(stroke: f32, fill: f32) -> vec4f {
    return vec4(paint.color, 1.0) * mix(fill * paint.fill, 1.0, stroke * paint.strength);
}

// A contour over a field's colour. `shade` runs from 0 to 255.
fn blend_field(shade: u32, contour: f32) -> vec4f {
    let packed = word(paint.colors + shade);
    let color = vec4f((vec4(packed) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u)) / 255.0;
    return mix(color, vec4(paint.color, 1.0), contour * paint.strength);
}
