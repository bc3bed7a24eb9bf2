// Finds the crowded zeros of a generated `fn evaluate(point: vec2f) -> Estimate`. A workgroup splits the pixels of one
// tile into squares, until a sample at each centre proves what the square holds. crowd_ink.wgsl draws that.
// A generated `fn fence` is the same function at a wave's crests, or else zero.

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
    // How many samples may be taken in each pixel before any is split.
    samples: u32,
    rule: u32,
    // The squares that a tile may split, and what each takes from the budget.
    allowance: u32,
    cost: f32,
}

@group(0) @binding(3) var<storage> crowds: array<Bounds>;
// The index of each tile's crowd, then its row and column in that.
@group(0) @binding(4) var<storage> tiles: array<u32>;
@group(0) @binding(5) var<storage, read_write> opacities: array<u32>;
@group(0) @binding(6) var<storage, read_write> verdicts: array<u32>;
@group(0) @binding(7) var<storage, read_write> budget: atomic<i32>;

const THREADS = 256u;
// The proven limit on a piece's distance from the curve. The true distance is far less.
const SAG = 0.1;
// Half the side of a square that is small enough to count as a point.
const SPECK = 1.0 / 16.0;
const SMALLEST = 1.0 / 512.0;

// A square that is to be split: its centre in units from the apron's top left, then its sign if that is certain.
// The lowest set bit of a coordinate is half its side.
const UNITS = 1024.0;
const APRON = 8.0;
const DEPTH = 2560u;
var<workgroup> squares: array<u32, DEPTH>;
// Pieces wait until there is one for each thread to stroke.
var<workgroup> pieces: array<vec4f, 2u * THREADS>;
// How many squares and pieces are waiting.
const PIECE = 65536u;
var<workgroup> waiting: atomic<u32>;

// A bit for each pixel of the tile and its apron, row by row: whether samples have failed to show a zero in it.
var<workgroup> open: array<atomic<u32>, 32>;

var<private> crowd: Bounds;
// The tile's top left in its crowd.
var<private> offset: vec2f;

@compute @workgroup_size(THREADS)
fn search(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let index = paint.base + group.x;
    let tile = tiles[index];
    crowd = crowds[tile >> 6u];
    offset = 16.0 * vec2f(vec2(tile, tile >> 3u) & vec2(7u));
    clear_pixel(thread);
    start(thread);
    workgroupBarrier();
    scatter(thread);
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
        atomicSub(&budget, i32(f32(spent + 32u * crowd.samples) * crowd.cost));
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
    squares[thread] = square(2.0 * (vec2f(vec2(thread % side, thread / side)) - f32(rings)) + 1.0, 0u);
    atomicStore(&open[thread % 32u], select(~0u, 0u, crowd.samples > 0u));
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

// The function at one place, scaled and in pixels.
struct Sample {
    value: f32,
    gradient: vec2f,
    noise: f32,
    slope_noise: f32,
}

fn steps() -> mat2x2f {
    return mat2x2(crowd.steps.xy, crowd.steps.zw);
}

fn point(place: vec2f) -> vec2f {
    return crowd.origin + steps() * (offset + place);
}

fn sample(place: vec2f) -> Sample {
    let estimate = evaluate(point(place));
    let dual = estimate.dual * crowd.scale;
    let error = estimate.error * crowd.scale;
    return Sample(dual.x, dual.yz * steps(), error.x, dot(error.yz, abs(steps()[0]) + abs(steps()[1])));
}

// 1 if it is certainly positive, 2 if negative.
fn sign_of(at: Sample) -> u32 {
    return u32(at.value > at.noise) | (u32(at.value < -at.noise) << 1u);
}

// Looks for both signs in each pixel. Partner: `sampled` in analysis/band.rs.
fn scatter(thread: u32) {
    let rings = u32(ceil(margin()));
    let side = select(0u, 16u + 2u * rings, crowd.samples > 0u && atomicLoad(&waiting) < DEPTH);
    for (var index = thread; index < side * side; index += THREADS) {
        let pixel = vec2(index % side, index / side) + u32(APRON) - rings;
        var signs = 0u;
        for (var n = 0u; n < crowd.samples && signs != 3u; n++) {
            let shares = vec2f((vec2(0xc13fa9a9u, 0x91e10da5u) * (n + 1u)) >> vec2(16u)) / 65536.0;
            signs |= sign_of(sample(vec2f(pixel) - APRON + shares));
        }
        atomicOr(&open[pixel.y], u32(signs != 3u) << pixel.x);
    }
}

// Whether a pixel and those around it all hold a zero, which makes it solid.
fn is_surrounded(place: vec2f) -> bool {
    let first = clamp(vec2i(place + APRON) - 1, vec2(0), vec2(29));
    let rows = atomicLoad(&open[first.y]) | atomicLoad(&open[first.y + 1]) | atomicLoad(&open[first.y + 2]);
    return ((rows >> u32(first.x)) & 7u) == 0u;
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
    if half == 0.5 && is_surrounded(centre) {
        draw_solid(centre);
        return;
    }
    let at = sample(centre);
    let radius = half + crowd.blur;
    let swing = (abs(at.gradient.x) + abs(at.gradient.y) + at.slope_noise + crowd.bend * radius) * radius;
    let sign = sign_of(at);
    let envelope = fence(point(centre));
    let outside = envelope.dual.x * crowd.fence_scale - envelope.error.x * abs(crowd.fence_scale);
    if abs(at.value) > swing + at.noise || (outside > 1.5 * radius && sign != 0u) {
        fill(centre, half, f32(at.value > 0.0));
        return;
    }

    let steepness = max(length(at.gradient), 1e-18);
    let normal = select(at.gradient / steepness, vec2(1.0, 0.0), steepness == 1e-18);
    let distance = at.value / steepness;
    let stray = strays(at, radius);
    // A band narrower than its wave may hold no crest.
    let is_wide = steepness > crowd.bend * crowd.wavelength;
    // The normal here is only near the curve's, which must not change how dashes are counted.
    let is_clear_cut = half <= SPECK || is_dashed_alike(normal, 2.0 * crowd.bend * abs(distance) / steepness);
    var piece = centre.xyxy;
    if is_wide && stray < SAG && is_clear_cut {
        piece += clipped(-normal * distance, normal, radius + stray);
    } else if is_wide && half <= SPECK && (sign | (parent >> 30u)) == 3u {
        // There is a zero between this centre and the parent's.
        let share = saturate(abs(at.value) / max(abs(dot(at.gradient, outwards)), 1e-18));
        piece += clipped(vec2(0.0), normal, half) - share * outwards.xyxy;
    } else if half > SPECK || (half > SMALLEST && swing > 0.5 * at.noise) {
        squares[atomicAdd(&waiting, 1u) % PIECE] = square(centre, sign);
        return;
    } else {
        add_area(UNPROVEN, centre, half, 1.0);
    }
    if has(crowd.rule, OUTLINED) {
        pieces[atomicAdd(&waiting, PIECE) / PIECE] = piece;
    }
    fill(centre, half, square_beyond(distance / (2.0 * half), abs(normal)));
}

// The least t for which the function's zeros and its tangent plane's are within t of each other, out to t beyond a
// square. The plane must then be good to `radius + 2t`, or a crest that just misses zero would pass for a curve.
fn strays(at: Sample, radius: f32) -> f32 {
    let rise = 0.5 * length(at.gradient) - at.slope_noise;
    let height = 0.5 * length(at.gradient) * radius + at.noise;
    let room = rise * rise - 4.0 * crowd.bend * height;
    return select(1e9, height / max(rise + sqrt(abs(room)), 1e-18) - 0.5 * radius, rise > 0.0 && room > 0.0);
}

// The ends of a line inside a square around the origin.
fn clipped(point: vec2f, normal: vec2f, half: f32) -> vec4f {
    let along = vec2(normal.y, -normal.x);
    let pace = 1.0 / select(along, vec2(1e-18), abs(along) < vec2(1e-18));
    let enters = -point * pace - half * abs(pace);
    let leaves = -point * pace + half * abs(pace);
    let span = vec2(max(enters.x, enters.y), min(leaves.x, leaves.y));
    return select(NOWHERE, point.xyxy + along.xyxy * span.xxyy, span.x <= span.y);
}
