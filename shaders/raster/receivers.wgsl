// What both stencils that choose receivers share. The twin is in `src/raster/stencils/receivers.rs`.

// Marks an outlet, and lets a sample that has no lower neighbour take a level one whose hash is less than its own.
fn finish(site: vec2i, lower_receiver: u32, is_outlet: bool) -> u32 {
    if is_outlet {
        return OUTLET;
    }
    let sample = at(site);
    var receiver = lower_receiver;
    if receiver == sample {
        var least_hash = random(site, 0u);
        for (var neighbour = 0; neighbour < 8; neighbour++) {
            let other = site + NEIGHBOURS[neighbour];
            let hash = random(other, 0u);
            if ground[at(other)] == ground[sample] && hash < least_hash {
                receiver = at(other);
                least_hash = hash;
            }
        }
    }
    return receiver;
}
