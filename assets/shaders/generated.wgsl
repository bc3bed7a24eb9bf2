// Shaders around a generated `fn evaluate(point: vec2f) -> vec3f`: a value and its two slopes.
// They run only on tiles where intervals have shown that f32 is enough.

struct Shaded {
    @builtin(position) position: vec4f,
    @location(0) local: vec2f,
    // The function's plane at the quad's top left, then the quad's place in the picture.
    @location(1) @interpolate(flat) origins: vec4f,
    // The step in the function's plane for a pixel right, then for a pixel down.
    @location(2) @interpolate(flat) steps: vec4f,
    // The fill below and above zero, the outline (0 none, 1 solid, 2 dashed), and a scale for the value.
    @location(3) @interpolate(flat) rule: vec4f,
}

// Partner: `Layer::shade` in render/layer.rs.
@vertex
fn shaded_vertex(@builtin(vertex_index) vertex: u32) -> Shaded {
    let at = corner(vertex);
    let origins = vec4(float(at.data), float(at.data + 1u), at.origin);
    let steps = vec4(float(at.data + 2u), float(at.data + 3u), float(at.data + 4u), float(at.data + 5u));
    let outline = f32(has(at.detail, OUTLINED)) + f32(has(at.detail, DASHED));
    let rule = vec4(f32(has(at.detail, FILLS_BELOW)), f32(has(at.detail, FILLS_ABOVE)), outline, float(at.data + 6u));
    return Shaded(at.position, at.local, origins, steps, rule);
}

// The scaled value, and its gradient in pixels.
fn sample_at(tile: Shaded, local: vec2f) -> vec3f {
    let dual = evaluate(tile.origins.xy + (tile.steps.xy * local.x + tile.steps.zw * local.y)) * tile.rule.w;
    return vec3(dual.x, dot(dual.yz, tile.steps.xy), dot(dual.yz, tile.steps.zw));
}

// How far along the curve the nearest dash is. Partner: `Pen::dashes` in render/pen.rs.
fn dash_gap(place: vec2f, normal: vec2f) -> f32 {
    let is_steep = abs(normal.x) > STEEP * abs(normal.y);
    let phase = (place + paint.dash_phase) / paint.dash_period;
    let along = select(vec2(phase.x, normal.y), vec2(phase.y, normal.x), is_steep);
    return max(abs(along.x - floor(along.x + 0.5)) * paint.dash_period - 0.5 * paint.dash_length, 0.0) / abs(along.y);
}

// The tile holds one gently bent arc. A Newton step lands beside it, and the tangent there gives the distance.
@fragment
fn edge(tile: Shaded) -> @location(0) vec4f {
    let first = sample_at(tile, tile.local);
    let rough = first.x * inverseSqrt(dot(first.yz, first.yz));
    let step = normalize(first.yz) * clamp(rough, -paint.reach, paint.reach);
    let second = sample_at(tile, tile.local - step);
    let normal = normalize(second.yz);
    let distance = second.x * inverseSqrt(dot(second.yz, second.yz)) + dot(normal, step);

    let gap = select(0.0, dash_gap(tile.origins.zw + tile.local - normal * distance, normal), tile.rule.z == 2.0);
    let stroke = ink(length(vec2(distance, gap))) * min(tile.rule.z, 1.0);
    return blend(stroke, mix(tile.rule.x, tile.rule.y, square_beyond(distance, abs(normal))));
}

// Partner: `FieldPainter::pixel` in render/field.rs. The value is scaled to count contours.
@fragment
fn field(tile: Shaded) -> @location(0) vec4f {
    let level = sample_at(tile, tile.local);
    let density = length(level.yz);
    let distance = abs(level.x - floor(level.x + 0.5)) / max(density, 1e-30);
    let contour = ink(distance) * saturate(2.0 - 4.0 * paint.reach * density) * f32(density > 1e-9);
    return blend_field(u32(saturate((level.x - paint.low) / paint.span) * 255.0 + 0.5), contour);
}
