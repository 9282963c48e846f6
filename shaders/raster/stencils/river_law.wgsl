// The graded rise across one cell, and the thickness of sediment that rivers drop in one step.

struct Settings {
    relative_cell: f32,
    relative_area: f32,
    max_rise: f32,
    cover_per_sediment: f32,
    fan_slope: f32,
    supply: f32,
}

@group(0) @binding(2) var<uniform> settings: Settings;
@group(0) @binding(3) var<storage> areas: array<f32>;
@group(0) @binding(4) var<storage> steepnesses: array<f32>;
@group(0) @binding(5) var<storage> catchment_steepnesses: array<f32>;
@group(0) @binding(6) var<storage> sediment: array<f32>;
@group(0) @binding(7) var<storage> softness: array<f32>;
@group(0) @binding(8) var<storage, read_write> graded_rises: array<f32>;
@group(0) @binding(9) var<storage, read_write> supplies: array<f32>;

const CREST_SLOPE = 2.6f;
const RILL_EXPONENT = -9i;
const FLOOR_SLOPE = 0.05f;
const FLOOR_ONSET = 0.025f;
const FAN_ONSET = 0.3f;
const FAN_CONTRAST = 1.6f;
const FAN_SUPPLY = 3.0f;

fn apply(site: vec2i, sample: u32) {
    let area = clamp_area(areas[sample]);
    let steepness = steepnesses[sample];
    let catchment_steepness = catchment_steepnesses[sample];
    let relative_area = mul(area, settings.relative_area);

    // Bedrock stands as steep as its own surroundings. Sediment lies nearly flat, unless a stream builds it up.
    let river_law = rough_inverse_sqrt(relative_area);
    let on_rock = mul(min(river_law, mul(rough_power(area, RILL_EXPONENT), CREST_SLOPE)), steepness);
    let sediment_slope = mad(min(relative_area, 1.0), settings.fan_slope, FLOOR_SLOPE);
    let on_sediment = mul(min(river_law, sediment_slope), catchment_steepness);
    let cover = min(mul(sediment[sample], settings.cover_per_sediment), 1.0);
    let graded_rise = mul(lerp(on_rock, on_sediment, cover), settings.relative_cell);
    graded_rises[sample] = flush(min(graded_rise, settings.max_rise));

    // Large rivers drop sediment everywhere. Smaller ones drop it where they leave steep land.
    let for_floor = mul(steepness, min(mul(relative_area, FLOOR_ONSET), 1.0));
    let surplus = max(min(sub(catchment_steepness, mul(steepness, FAN_CONTRAST)), steepness), 0.0);
    let for_fan = mul(mul(surplus, min(mul(relative_area, FAN_ONSET), 1.0)), FAN_SUPPLY);
    supplies[sample] = flush(mul(mul(flush(add(for_floor, for_fan)), settings.supply), square(softness[sample])));
}
