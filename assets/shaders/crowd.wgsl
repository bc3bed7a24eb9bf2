// Finds and strokes the crowded zeros of a generated `fn evaluate(point: vec2f) -> Estimate`. Its `fn fence` is the
// function at a wave's crests, or else zero.
// A workgroup splits the pixels of one tile into squares until a sample at each centre proves what the square holds.
// If what stays unproven could change the picture, it hands the tile back.

// A value and its two slopes, and bounds on what f32 has done to them.
struct Estimate {
    dual: vec3f,
    error: vec3f,
}

// Partner: `Bounds` in render/crowd.rs. Lengths are in pixels.
struct Bounds {
    // The step in the function's plane for a pixel right, then for a pixel down.
    steps: vec4f,
    origin: vec2f,
    // The crowd's top left in the window.
    corner: vec2f,
    // Makes the slopes at most 1.
    scale: f32,
    // Within r of a place on both axes, the function is within `bend r²` of its tangent plane.
    bend: f32,
    // How far rounding may move a sample.
    blur: f32,
    // Above zero if the function is only the envelope of a wave this short, which inks all of the side that is filled.
    wavelength: f32,
    // Makes `fence` a lower bound on the distance outside the band in which a wave reaches zero.
    fence_scale: f32,
    // This far inside that band, every pixel is fully inked.
    solid_depth: f32,
    rule: u32,
    // The squares that a tile may split, and what each takes from the budget.
    allowance: u32,
    cost: f32,
}

// Partner: `INKED` in render/compute.rs. A tile with neither bit is blank.
const INKED = 1u;
const UNSURE = 2u;

@group(0) @binding(3) var<storage> crowds: array<Bounds>;
// The index of each tile's crowd, then its column and row in that.
@group(0) @binding(4) var<storage> tiles: array<u32>;
@group(0) @binding(5) var<storage, read_write> opacities: array<u32>;
@group(0) @binding(6) var<storage, read_write> verdicts: array<u32>;
@group(0) @binding(7) var<storage, read_write> budget: atomic<i32>;

const THREADS = 256u;
// The proven limit on a piece's distance from the curve. The true distance is far less.
const SAG = 0.08;
// Half the side of a square that is small enough to count as a point.
const SPECK = 1.0 / 16.0;
const SMALLEST = 1.0 / 512.0;
// How much a pixel's ink, and its fill, may be in doubt.
const INK_DOUBT = 0.25;
const FILL_DOUBT = 0.0625;

// A square that is to be split: its centre in units from the apron's top left, then its sign if that is certain.
// The lowest set bit of a coordinate is half its side.
const UNITS = 1024.0;
const APRON = 8.0;
const DEPTH = 2560u;
var<workgroup> squares: array<u32, DEPTH>;
// Pieces wait until there is one for each thread to stroke. Equal ends stand for an unproven speck.
var<workgroup> pieces: array<vec4f, 2u * THREADS>;
// How many squares and pieces are waiting.
const PIECE = 65536u;
var<workgroup> waiting: atomic<u32>;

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
var<workgroup> verdict: atomic<u32>;

var<private> crowd: Bounds;
// The tile's top left in its crowd.
var<private> offset: vec2f;

@compute @workgroup_size(THREADS)
fn search(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let index = paint.base + group.x;
    let tile = tiles[index];
    crowd = crowds[tile >> 6u];
    offset = 16.0 * vec2f(vec2(tile, tile >> 3u) & vec2(7u));
    start(thread);
    var spent = 0u;
    loop {
        let both = workgroupUniformLoad(&waiting);
        let count = both % PIECE;
        if both == 0u || spent > crowds[tile >> 6u].allowance || count + THREADS > DEPTH {
            break;
        } else if count == 0u || both / PIECE >= THREADS {
            let taken = min(both / PIECE, THREADS);
            if thread < taken {
                stroke(pieces[both / PIECE - 1u - thread]);
            }
            if thread == 0u {
                atomicSub(&waiting, taken * PIECE);
            }
        } else {
            let taken = min(count, THREADS / 4u);
            let parent = squares[count - 1u - min(thread / 4u, taken - 1u)];
            if thread == 0u {
                atomicSub(&waiting, taken);
            }
            workgroupBarrier();
            if thread / 4u < taken {
                examine(parent, vec2(thread & 1u, (thread >> 1u) & 1u));
            }
            spent += taken;
        }
    }
    if atomicLoad(&waiting) > 0u {
        atomicOr(&verdict, UNSURE);
    } else if thread < 64u {
        let first = 4u * thread;
        let four = vec4(opacity(first), opacity(first + 1u), opacity(first + 2u), opacity(first + 3u));
        opacities[64u * index + thread] = pack4x8unorm(four);
    }
    workgroupBarrier();
    if thread == 0u {
        verdicts[index] = atomicLoad(&verdict);
        atomicSub(&budget, i32(f32(spent) * crowd.cost));
    }
}

// How far outside the tile a zero can ink it.
fn margin() -> f32 {
    return select(0.0, paint.reach - 0.5, has(crowd.rule, OUTLINED));
}

// Stacks the squares of two pixels that cover the tile and its margin.
fn start(thread: u32) {
    let rings = u32(ceil(0.5 * margin()));
    let side = 8u + 2u * rings;
    for (var index = thread; index < 768u; index += THREADS) {
        atomicStore(&nearest[index], bitcast<u32>(1e9f));
        if index < 512u {
            atomicStore(&areas[index], 0u);
        }
        if index < side * side {
            squares[index] = square(2.0 * (vec2f(vec2(index % side, index / side)) - f32(rings)) + 1.0, 0u);
        }
    }
    if thread == 0u {
        // A full stack ends the search at once.
        atomicStore(&waiting, select(DEPTH, side * side, atomicLoad(&budget) > 0));
        atomicStore(&verdict, 0u);
    }
}

fn square(centre: vec2f, sign: u32) -> u32 {
    let units = vec2u((centre + APRON) * UNITS);
    return units.x | (units.y << 15u) | (sign << 30u);
}

// Settles one quarter of a square, or stacks it.
fn examine(parent: u32, quarter: vec2u) {
    let units = vec2(parent, parent >> 15u) & vec2(0x7fffu);
    let half = f32(units.x & (0u - units.x)) * (0.5 / UNITS);
    let outwards = (2.0 * vec2f(quarter) - 1.0) * half;
    let centre = vec2f(units) / UNITS - APRON + outwards;
    if any(abs(centre - 8.0) - half >= vec2(8.0 + margin())) {
        return;
    }
    let steps = mat2x2(crowd.steps.xy, crowd.steps.zw);
    let point = crowd.origin + steps * (offset + centre);
    let radius = half + crowd.blur;
    let envelope = fence(point);
    let outside = envelope.dual.x * crowd.fence_scale;
    let leeway = envelope.error.x * abs(crowd.fence_scale) + 1.5 * radius;
    if half == 0.5 && -outside > crowd.solid_depth + leeway - 1.5 * half {
        draw_solid(centre);
    }
    if -outside > crowd.solid_depth + paint.reach + leeway {
        return;
    }

    let estimate = evaluate(point);
    let value = estimate.dual.x * crowd.scale;
    let gradient = estimate.dual.yz * steps * crowd.scale;
    let noise = estimate.error.x * crowd.scale;
    let slope_noise = dot(estimate.error.yz, abs(steps[0]) + abs(steps[1])) * crowd.scale;
    let steepness = max(length(gradient), 1e-18);
    let normal = gradient / steepness;

    let swing = (abs(gradient.x) + abs(gradient.y) + slope_noise + crowd.bend * radius) * radius;
    // How far the zeros in and just around the square can be from those of the tangent plane.
    let limit = min(SAG, half);
    let stray = (noise + (slope_noise + crowd.bend * (radius + limit)) * (radius + limit)) / steepness;
    let sign = u32(value > noise) | (u32(value < -noise) << 1u);

    var share = f32(value > 0.0);
    if !(abs(value) > swing + noise || (outside > leeway && sign != 0u)) {
        var piece: vec4f;
        // Dashes are counted along x or y, and the normal here is only near the curve's.
        let turn = 2.0 * crowd.bend * abs(value) / (steepness * steepness);
        let is_dashed_surely = !has(crowd.rule, DASHED) || half <= SPECK || abs(abs(normal.x) - 1.2 * abs(normal.y)) > turn;
        // A band narrower than its wave may hold no crest.
        let is_wide = steepness > crowd.bend * crowd.wavelength;
        if stray < limit && is_dashed_surely && is_wide {
            piece = clipped(-normal * (value / steepness), normal, half + stray) + centre.xyxy;
        } else if half <= SPECK && (sign | (parent >> 30u)) == 3u && is_wide {
            // There is a zero between this centre and the parent's.
            piece = clipped(vec2(0.0), normal + vec2(1e-18, 0.0), half) + (centre - saturate(abs(value) / max(abs(dot(gradient, outwards)), 1e-18)) * outwards).xyxy;
        } else if half > SPECK || (half > SMALLEST && swing > 0.5 * noise) {
            squares[atomicAdd(&waiting, 1u) % PIECE] = square(centre, sign);
            return;
        } else {
            add_area(UNPROVEN, centre, 4.0 * half * half);
            piece = centre.xyxy;
        }
        if has(crowd.rule, OUTLINED) {
            pieces[atomicAdd(&waiting, PIECE) / PIECE] = piece;
        }
        share = square_beyond(value / (2.0 * half * steepness), max(abs(normal), vec2(1e-4)));
    }
    add_area(FILLED, centre, 4.0 * half * half * mix(f32(has(crowd.rule, FILLS_BELOW)), f32(has(crowd.rule, FILLS_ABOVE)), share));
}

const NOWHERE = vec4(-99.0);

// The ends of a line inside a square around the origin.
fn clipped(point: vec2f, normal: vec2f, half: f32) -> vec4f {
    let along = vec2(normal.y, -normal.x);
    let pace = 1.0 / select(along, vec2(1e-18), abs(along) < vec2(1e-18));
    let enters = -point * pace - half * abs(pace);
    let leaves = -point * pace + half * abs(pace);
    let span = vec2(max(enters.x, enters.y), min(leaves.x, leaves.y));
    return select(NOWHERE, point.xyxy + along.xyxy * span.xxyy, span.x <= span.y);
}

// The part of a short piece that the nearest dash covers. Partner: `Pen::dashes` in render/pen.rs.
fn dashed(piece: vec4f) -> vec4f {
    let run = piece.zw - piece.xy;
    let places = (piece + (crowd.corner + offset + paint.dash_phase).xyxy) / paint.dash_period;
    let ends = select(places.xz, places.yw, abs(run.y) > 1.2 * abs(run.x));
    let half = 0.5 * paint.dash_length / paint.dash_period;
    let dash = floor(0.5 * (ends.x + ends.y) + 0.5);
    let shares = saturate((dash + vec2(-half, half) - ends.x) / select(ends.y - ends.x, 1.0, ends.x == ends.y));
    let meets = dash - half <= max(ends.x, ends.y) && dash + half >= min(ends.x, ends.y);
    return select(NOWHERE, piece.xyxy + run.xyxy * shares.xxyy, meets);
}

fn stroke(piece: vec4f) {
    let is_unproven = all(piece.xy == piece.zw);
    draw(select(PIECES, SPECKS, is_unproven), piece);
    if has(crowd.rule, DASHED) && !is_unproven {
        draw(DASHES, dashed(piece));
    }
}

fn draw_solid(pixel: vec2f) {
    if is_in_tile(pixel) {
        atomicStore(&nearest[PIECES + index_of(pixel)], 0u);
        atomicStore(&nearest[DASHES + index_of(pixel)], 0u);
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

fn add_area(plane: u32, centre: vec2f, area: f32) {
    if has(crowd.rule, FILLS_BELOW | FILLS_ABOVE) && is_in_tile(centre) {
        atomicAdd(&areas[plane + index_of(centre)], u32(area * WHOLE));
    }
}

fn is_in_tile(place: vec2f) -> bool {
    return all(abs(place - 8.0) < vec2(8.0));
}

fn index_of(place: vec2f) -> u32 {
    return 16u * u32(place.y) + u32(place.x);
}

fn ink_of(index: u32) -> f32 {
    return ink(sqrt(bitcast<f32>(atomicLoad(&nearest[index]))));
}

fn area_of(index: u32) -> f32 {
    return f32(atomicLoad(&areas[index])) / WHOLE;
}

// Also adds to the tile's verdict.
fn opacity(pixel: u32) -> f32 {
    let is_in_band = crowd.wavelength > 0.0 && area_of(FILLED + pixel) > 0.5;
    let line = max(ink_of(select(PIECES, DASHES, has(crowd.rule, DASHED)) + pixel), f32(is_in_band));
    let fill = select(area_of(FILLED + pixel), 0.0, crowd.wavelength > 0.0);
    let opacity = blend(line, fill).a;
    let is_unsure = ink_of(SPECKS + pixel) > max(ink_of(PIECES + pixel), line) + INK_DOUBT
        || blend(line, fill + area_of(UNPROVEN + pixel)).a > opacity + FILL_DOUBT;
    atomicOr(&verdict, select(0u, UNSURE, is_unsure) | select(0u, INKED, opacity > 0.0));
    return opacity;
}
