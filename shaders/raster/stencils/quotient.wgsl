// One field over another, which must be positive.

@group(0) @binding(3) var<storage> dividends: array<f32>;
@group(0) @binding(4) var<storage> divisors: array<f32>;
@group(0) @binding(5) var<storage, read_write> quotients: array<f32>;

fn apply(site: vec2i, sample: u32) {
    quotients[sample] = flush(mul(dividends[sample], reciprocal(divisors[sample])));
}
