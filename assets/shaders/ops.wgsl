// The ops for which WGSL has nothing, or promises too little. render/single.rs bounds their errors.

const PI = 3.14159265358979;

fn is_odd(whole: f32) -> f32 {
    return whole - 2.0 * floor(0.5 * whole);
}

fn sine_of_half_turns(half_turns: f32) -> f32 {
    let whole = floor(half_turns + 0.5);
    let x = (half_turns - whole) * PI;
    let s = x * x;
    let series = 1.0 + s * (-1.0 / 6.0 + s * (1.0 / 120.0 + s * (-1.0 / 5040.0 + s * (1.0 / 362880.0 - s / 39916800.0))));
    return x * series * (1.0 - 2.0 * is_odd(whole));
}

fn sine(x: f32) -> f32 {
    return sine_of_half_turns(x * (1.0 / PI));
}

fn cosine(x: f32) -> f32 {
    return sine_of_half_turns(x * (1.0 / PI) + 0.5);
}

// A rough arctangent, then two corrections, each of which cubes the error.
fn angle(y: f32, x: f32) -> f32 {
    var result = select(0.5, -0.5, y < 0.0) * PI * (1.0 - x / max(abs(x) + abs(y), 1e-37));
    for (var round = 0; round < 2; round++) {
        let along = vec2(cosine(result), sine(result));
        result += (y * along.x - x * along.y) / max(x * along.x + y * along.y, 1e-37);
    }
    return result;
}

// Finite for any number, since a bound on rounding errors may ask for one where the function would not.
fn logarithm(x: f32) -> f32 {
    return log(max(abs(x), 1e-37));
}

// A negative base needs a whole exponent.
fn power(base: f32, exponent: f32) -> f32 {
    let size = exp2(max(exponent * log2(max(abs(base), 1e-37)), -126.0));
    return select(size, -size, base < 0.0 && is_odd(exponent) == 1.0);
}
