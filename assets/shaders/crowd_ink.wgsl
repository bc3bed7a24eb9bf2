// The pixels of the tile that a workgroup of crowd.wgsl searches. What is unproven is drawn apart from the rest,
// and if it could change the picture the tile goes back to the CPU. Places count from the tile's top left.

// Partner: `INKED` in render/compute.rs. A tile with neither bit is blank.
const INKED = 1u;
const UNSURE = 2u;
var<workgroup> verdict: atomic<u32>;

// How much of a pixel's opacity may be in doubt, from its line and from its fill.
const INK_DOUBT = 0.25;
const FILL_DOUBT = 0.0625;

// For each pixel, the bits of its squared distance to the nearest piece, dash and unproven speck.
const PIECES = 0u;
const DASHES = 256u;
const SPECKS = 512u;
var<workgroup> nearest: array<atomic<u32>, 768>;

// For each pixel, the area that is filled and the area that is unproven.
const FILLED = 0u;
const UNPROVEN = 256u;
const WHOLE = 1048576.0;
var<workgroup> areas: array<atomic<u32>, 512>;

// A piece that inks nothing.
const NOWHERE = vec4(-99.0);

fn clear_pixel(pixel: u32) {
    for (var plane = PIECES; plane <= SPECKS; plane += 256u) {
        atomicStore(&nearest[plane + pixel], bitcast<u32>(1e9f));
    }
    atomicStore(&areas[FILLED + pixel], 0u);
    atomicStore(&areas[UNPROVEN + pixel], 0u);
}

fn is_in_tile(place: vec2f) -> bool {
    return all(abs(place - 8.0) < vec2(8.0));
}

fn pixel_at(place: vec2f) -> u32 {
    return 16u * u32(place.y) + u32(place.x);
}

// Equal ends stand for an unproven speck.
fn stroke(piece: vec4f) {
    let is_unproven = all(piece.xy == piece.zw);
    draw(select(PIECES, SPECKS, is_unproven), piece);
    if has(crowd.rule, DASHED) && !is_unproven {
        draw(DASHES, dashed(piece));
    }
}

fn draw(plane: u32, piece: vec4f) {
    let run = piece.zw - piece.xy;
    let scaled = run / (dot(run, run) + 1e-12);
    let first = max(vec2i(ceil(min(piece.xy, piece.zw) - paint.reach - 0.5)), vec2(0));
    let last = min(vec2i(floor(max(piece.xy, piece.zw) + paint.reach - 0.5)), vec2(15));
    for (var y = first.y; y <= last.y; y++) {
        for (var x = first.x; x <= last.x; x++) {
            let to_pixel = vec2f(vec2(x, y)) + 0.5 - piece.xy;
            let off = to_pixel - run * saturate(dot(to_pixel, scaled));
            let pixel = &nearest[plane + u32(16 * y + x)];
            let squared = bitcast<u32>(dot(off, off));
            // Threads may read one word all at once, but must take turns to change it.
            if squared < atomicLoad(pixel) {
                atomicMin(pixel, squared);
            }
        }
    }
}

fn draw_solid(place: vec2f) {
    if is_in_tile(place) {
        atomicStore(&nearest[PIECES + pixel_at(place)], 0u);
        atomicStore(&nearest[DASHES + pixel_at(place)], 0u);
    }
}

// The part of a short piece that the nearest dash covers. Partner: `Pen::dashes` in render/pen.rs.
fn dashed(piece: vec4f) -> vec4f {
    let run = piece.zw - piece.xy;
    let places = (piece + (crowd.corner + offset + paint.dash_phase).xyxy) / paint.dash_period;
    let ends = select(places.xz, places.yw, abs(run.y) > STEEP * abs(run.x));
    let half = 0.5 * paint.dash_length / paint.dash_period;
    let dash = floor(0.5 * (ends.x + ends.y) + 0.5);
    let shares = saturate((dash + vec2(-half, half) - ends.x) / select(ends.y - ends.x, 1.0, ends.x == ends.y));
    let meets = dash - half <= max(ends.x, ends.y) && dash + half >= min(ends.x, ends.y);
    return select(NOWHERE, piece.xyxy + run.xyxy * shares.xxyy, meets);
}

// Whether dashes are counted along the same axis if a curve turns a little.
fn is_dashed_alike(normal: vec2f, turn: f32) -> bool {
    return !has(crowd.rule, DASHED) || abs(abs(normal.x) - STEEP * abs(normal.y)) > turn;
}

// For a square in which the function is above zero on this `share`.
fn fill(centre: vec2f, half: f32, share: f32) {
    add_area(FILLED, centre, half, mix(f32(has(crowd.rule, FILLS_BELOW)), f32(has(crowd.rule, FILLS_ABOVE)), share));
}

fn add_area(plane: u32, centre: vec2f, half: f32, share: f32) {
    if has(crowd.rule, FILLS_BELOW | FILLS_ABOVE) && is_in_tile(centre) {
        atomicAdd(&areas[plane + pixel_at(centre)], u32(4.0 * half * half * share * WHOLE));
    }
}

fn ink_of(index: u32) -> f32 {
    return ink(sqrt(bitcast<f32>(atomicLoad(&nearest[index]))));
}

fn area_of(index: u32) -> f32 {
    return f32(atomicLoad(&areas[index])) / WHOLE;
}

// Also adds to the tile's verdict.
fn opacity(pixel: u32) -> f32 {
    let is_band = crowd.wavelength > 0.0;
    let area = area_of(FILLED + pixel);
    let line = max(ink_of(select(PIECES, DASHES, has(crowd.rule, DASHED)) + pixel), f32(is_band && area > 0.5));
    let ground = select(area, 0.0, is_band);
    let proven = blend(line, ground).a;
    let is_unsure = ink_of(SPECKS + pixel) > max(ink_of(PIECES + pixel), line) + INK_DOUBT
        || blend(line, ground + area_of(UNPROVEN + pixel)).a > proven + FILL_DOUBT;
    atomicOr(&verdict, select(0u, UNSURE, is_unsure) | select(0u, INKED, proven > 0.0));
    return proven;
}
