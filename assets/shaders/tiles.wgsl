// The fixed shaders: even fills, strokes along a few pieces, and pixels worked out on the CPU.

struct Even {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
}

@vertex
fn even_vertex(@builtin(vertex_index) vertex: u32) -> Even {
    let at = corner(vertex);
    let shares = halves(at.detail) / 255.0;
    return Even(at.position, blend(shares.x, shares.y));
}

@fragment
fn even(tile: Even) -> @location(0) vec4f {
    return tile.color;
}

// Up to eight pieces, in two groups of four with one piece in each lane.
struct Stroked {
    @builtin(position) position: vec4f,
    @location(0) local: vec2f,
    @location(1) @interpolate(flat) count_and_fill: vec2f,
    @location(2) @interpolate(flat) from_x: vec4f,
    @location(3) @interpolate(flat) from_y: vec4f,
    @location(4) @interpolate(flat) run_x: vec4f,
    @location(5) @interpolate(flat) run_y: vec4f,
    @location(6) @interpolate(flat) more_from_x: vec4f,
    @location(7) @interpolate(flat) more_from_y: vec4f,
    @location(8) @interpolate(flat) more_run_x: vec4f,
    @location(9) @interpolate(flat) more_run_y: vec4f,
}

// The start and the run of a piece. Partner: `packed` in render/stroke.rs.
fn piece(at: Corner, index: u32) -> vec4f {
    let start = at.data + 2u * min(index, (at.detail & 0xffffu) - 1u);
    let ends = vec4(halves(word(start)), halves(word(start + 1u))) * ((16.0 + 2.0 * paint.reach) / 65535.0) - paint.reach;
    return vec4(ends.xy, ends.zw - ends.xy);
}

fn four_pieces(at: Corner, first: u32) -> mat4x4f {
    return transpose(mat4x4(piece(at, first), piece(at, first + 1u), piece(at, first + 2u), piece(at, first + 3u)));
}

@vertex
fn stroked_vertex(@builtin(vertex_index) vertex: u32) -> Stroked {
    let at = corner(vertex);
    let a = four_pieces(at, 0u);
    let b = four_pieces(at, 4u);
    return Stroked(at.position, at.local, halves(at.detail), a[0], a[1], a[2], a[3], b[0], b[1], b[2], b[3]);
}

fn squared_distances(x: vec4f, y: vec4f, run_x: vec4f, run_y: vec4f) -> vec4f {
    let share = saturate((x * run_x + y * run_y) / (run_x * run_x + run_y * run_y + 1e-12));
    let off_x = x - share * run_x;
    let off_y = y - share * run_y;
    return off_x * off_x + off_y * off_y;
}

@fragment
fn stroked(tile: Stroked) -> @location(0) vec4f {
    let at = tile.local;
    let nearest = min(
        squared_distances(at.x - tile.from_x, at.y - tile.from_y, tile.run_x, tile.run_y),
        squared_distances(at.x - tile.more_from_x, at.y - tile.more_from_y, tile.more_run_x, tile.more_run_y),
    );
    let distance = sqrt(min(min(nearest.x, nearest.y), min(nearest.z, nearest.w)));
    return blend(ink(distance), tile.count_and_fill.y / 255.0);
}

struct Baked {
    @builtin(position) position: vec4f,
    @location(0) local: vec2f,
    @location(1) @interpolate(flat) data: u32,
    @location(2) @interpolate(flat) last_column: f32,
}

@vertex
fn baked_vertex(@builtin(vertex_index) vertex: u32) -> Baked {
    let at = corner(vertex);
    return Baked(at.position, at.local, at.data, at.size.x - 1.0);
}

// A quad is a row of tiles, one after another in memory.
fn pixel_index(tile: Baked) -> u32 {
    let pixel = vec2u(clamp(tile.local, vec2(0.0), vec2(tile.last_column, 15.0)));
    return (pixel.x >> 4u) * 256u + pixel.y * 16u + (pixel.x & 15u);
}

// A byte of opacity to a pixel.
@fragment
fn baked(tile: Baked) -> @location(0) vec4f {
    let index = pixel_index(tile);
    let pixel = word(tile.data + (index >> 2u)) >> ((index & 3u) << 3u);
    return vec4(paint.color, 1.0) * (f32(pixel & 255u) / 255.0);
}

// A word to a pixel: shade, contour and coverage.
@fragment
fn baked_field(tile: Baked) -> @location(0) vec4f {
    let pixel = word(tile.data + pixel_index(tile));
    return blend_field(pixel & 255u, f32((pixel >> 8u) & 255u) / 255.0) * (f32(pixel >> 16u) / 255.0);
}
