//! The numbers that Rust and WGSL must agree on.
//!
//! Each is declared once here. The build script compiles this file too, and appends the constants to every shader under
//! the same names. So this file must import nothing from the crate.

/// Declares each constant in Rust, and a function `wgsl` that declares them all in WGSL.
macro_rules! shared {
    ($($(#[$doc:meta])* $name:ident: $kind:ty = $value:expr;)+) => {
        $($(#[$doc])* pub const $name: $kind = $value;)+

        /// The same constants as WGSL declarations.
        #[allow(dead_code, reason = "the build script calls it")]
        pub fn wgsl() -> String {
            [$(format!("const {} = {};\n", stringify!($name), $name.literal())),+].concat()
        }
    };
}

shared! {
    // Float arithmetic: `simd/` and `shaders/arithmetic/`.

    /// Exact mode flushes magnitudes below this to zero. It lies above the smallest normal number, so that it does
    /// not matter whether a device flushes before or after it rounds.
    TINY: f32 = 2.0 * f32::MIN_POSITIVE;
    /// Above this magnitude the rounding error of a sum or a product is taken as 0, since finding it might overflow.
    HUGE: f32 = 1e30;
    SIGN_BIT: u32 = 1 << 31;
    EXPONENT_BITS: u32 = 0x7f80_0000;
    /// Keeps an f32's sign, exponent and twelve leading significant bits. The product of two such halves is exact.
    HIGH_HALF: u32 = 0xffff_f000;
    /// Subtracting an f32's bits from this gives a first guess at its reciprocal, for Newton's method.
    RECIPROCAL_GUESS: u32 = 0x7ef3_11c7;
    /// Subtracting half of an f32's bits from this gives a first guess at its inverse square root.
    INVERSE_SQRT_GUESS: u32 = 0x5f37_5a86;

    // Whole maps: `raster/` and `shaders/raster/`.

    /// A stencil flushes magnitudes below this to zero. It is 2^-30.
    NEGLIGIBLE: f32 = 1.0 / 1_073_741_824.0;
    /// The receiver of a sample whose water leaves the map.
    OUTLET: u32 = u32::MAX;
    /// The greatest weight that is summed along rivers. The sum over the largest map is then below 2^48.
    MAX_WEIGHT: f32 = 1_048_575.0;
    /// The multiplier of the hash that breaks ties between saddles. It must be odd.
    SADDLE_HASH_FACTOR: u32 = 0x2c1b_3c6d;
    /// Multiplying by this undoes a multiplication by that factor.
    SADDLE_HASH_INVERSE: u32 = 0x64ea_2d65;
    /// The columns and rows of a workgroup.
    RASTER_TILE: [u32; 2] = [32, 8];
    /// The factor by which a round of pointer jumping lengthens each pointer.
    JUMP_RADIX: u32 = 4;

    // Noise: `docs/noise.md` defines how these are used.

    /// For each axis, what a lattice index is multiplied by to start its hash.
    PRIMES: [u32; 3] = [0x9e37_79b1, 0x85eb_ca77, 0xc2b2_ae3d];
    /// The multiplier of each round that mixes a hash.
    MIXERS: [u32; 3] = [0x2c1b_3c6d, 0x297a_2d39, 0x27d4_eb2f];
    /// This and its negative cut the range of an i32 into thirds, so that a hash can pick one of three axes.
    THIRD: i32 = i32::MAX / 3;
    /// The longer component of a 2D gradient whose shorter one is 1. It puts the eight gradients 45° apart.
    LONG_LEG: f32 = 1.0 + std::f32::consts::SQRT_2;
    /// The sides of the rectangle in which the 2D simplex lattice repeats: √3 and 1.
    SIMPLEX2_CELL: [f32; 2] = [1.732_050_8, 1.0];
    /// The sides of the box in which the 3D simplex lattice repeats: √2, √3 / 2 and √6.
    SIMPLEX3_CELL: [f32; 3] = [std::f32::consts::SQRT_2, 0.866_025_4, 2.449_489_8];
    // Each scale brings the largest value that any choice of gradients can give to just under 1.
    PERLIN2_SCALE: f32 = 0.579;
    PERLIN3_SCALE: f32 = 0.964;
    SIMPLEX2_SCALE: f32 = 3.087;
    SIMPLEX3_SCALE: f32 = 29.36;
    /// The side of the square around a cell's middle in which phasor noise puts its feature point, in cells.
    PHASOR_JITTER: f32 = 0.5;
    /// One over the squared distance at which a wave's weight reaches 0. That is 1.25 cells, the nearest that a feature
    /// point from outside the 3 by 3 cells can be.
    PHASOR_FALLOFF: f32 = 0.64;
    /// The coefficients of t, t³ and t⁵ in a polynomial that is close to sin(πt / 2). It is 1 and level at t = 1.
    QUARTER_SINE: [f32; 3] = [1.57, -0.64, 0.07];

    // Tubes: `assets/tube.rs`.

    /// The round cones between two points of a path.
    CONES_PER_SECTION: usize = 16;
    /// An offset from a tube is clamped to this many metres on each axis, so that its square suits `inverse_sqrt`.
    MAX_TUBE_OFFSET: f32 = 1e14;
    /// A squared length is raised to this before its inverse root is taken, so that 0 does not give NaN.
    MIN_SQUARED_LENGTH: f32 = 1e-28;

    // The bounding volume hierarchy (BVH) that finds the nearest of a set of line segments.

    /// The segments in a leaf. A leaf with fewer repeats its last.
    BVH_LEAF_SIZE: usize = 4;
    /// Shrinks the squared distance to a node's box, so that rounding never prunes the node with the nearest segment.
    BVH_PRUNE_FACTOR: f32 = 0.999_99;

    /// How far beyond its ends a piece of road carries on its slope, in its own lengths. Without that, blending the
    /// pieces of an even slope would give a staircase.
    MAX_ROAD_EXTRAPOLATION: f32 = 2.0;
    /// A node has no share in a box while the squares of its distance and of the box's radius, summed and times its
    /// share rate, are under this. It is a little under a half, since (a + b)² is at most 2a² + 2b².
    ROAD_SHARE_THRESHOLD: f32 = 0.49;

    // The search that steps down through a list of heights to find a density's top surface.

    /// How often the step that holds the surface is halved. Seven halvings leave under a hundredth of it.
    BISECTIONS: u32 = 7;
    /// The fewest heights that are skipped at once. Fewer are cheaper to evaluate than to bound.
    MIN_SEARCH_STRIDE: usize = 4;

    // Meshing: `mesher/` and `shaders/chunks/`.

    /// The samples along a block's side. A block's 64 samples are the bits of a u64: x varies fastest, then z, then y.
    BLOCK_SIDE: usize = 4;
    /// How many samples before a chunk's origin its blocks start. The cells around the chunk's first edges need one,
    /// and a coarser neighbour's cells need two.
    MARGIN: usize = 2;
    /// A vertex's offset in its cell is rounded to this many steps, so two chunks that share it agree to the bit.
    OFFSET_STEPS: f32 = 32_768.0;
    /// The least magnitude of a cell's corner densities, once they are scaled so that the largest is near 1.
    MIN_CORNER_MAGNITUDE: f32 = 1.0 / (1u64 << 40) as f32;
    /// The squared length of a cell's scaled gradient below which its normal follows a crossed edge instead.
    MIN_GRADIENT_SQUARED: f32 = 1.0 / (1u64 << 60) as f32;
    /// The most samples along a chunk's side, margins included, at which a face of a cube can start.
    FACE_POSITIONS_PER_SIDE: u32 = 68;
    /// The most vertices in a mesh with u16 indices. The index 65,535 stays unused, since it restarts a strip.
    MAX_U16_VERTICES: usize = 65_535;

    // Surface values: `cpu/surface.rs` and `shaders/chunks/surface.wgsl`. Their plan has these roots, in this order.

    /// The root of the red byte, which green and blue follow. It is negative if the graph has no `surface.color`.
    COLOR_ROOT: usize = 0;
    /// The root of the material. It is negative if the graph has no `surface.material`.
    MATERIAL_ROOT: usize = 3;
    /// The root of the first layer's byte. A layer that the graph lacks has 0.
    FIRST_LAYER_ROOT: usize = 4;
    MAX_LAYERS: usize = 8;
    WATER_DEPTH_ROOT: usize = FIRST_LAYER_ROOT + MAX_LAYERS;
    /// While a world is meshed, this is added to the graph's materials, to tell them from those that an edit has set.
    UNEDITED_MARK: u32 = 256;

    // Edits: `edit/` and `shaders/chunks/edits.wgsl`. A stroke is one edit's shape and effect.

    /// An edit changes only the samples that lie within this many voxels of its shape, at the level being meshed.
    EDIT_REACH: f32 = 2.0;
    /// The stroke fills its shape with ground.
    EFFECT_ADD: u32 = 1;
    /// The stroke fills its shape with air.
    EFFECT_REMOVE: u32 = 2;
    /// The stroke sets the density inside its shape to one value.
    EFFECT_SET: u32 = 3;
    /// The stroke makes the surface within its shape a plane.
    EFFECT_FLATTEN: u32 = 4;
    /// Combined with an effect or alone, it makes the stroke set the material inside its shape.
    EFFECT_PAINT_BIT: u32 = 8;

    // Dispatches on the GPU.

    /// The invocations in a workgroup.
    WORKGROUP_SIZE: usize = 256;
    /// The most workgroups along a dispatch's x. A larger dispatch has several such rows, along y.
    MAX_WORKGROUPS_PER_ROW: usize = 1024;
    /// The most chunks in one submission to the device.
    MAX_BATCH_CHUNKS: usize = 512;
}

/// A value that can be written as a WGSL literal of the same type.
pub trait Literal {
    fn literal(&self) -> String;
}

impl Literal for f32 {
    fn literal(&self) -> String {
        // The shortest digits of the largest f32 lie above it, which a strict compiler refuses.
        if self.abs() == f32::MAX { format!("{:e}f", f64::from(*self)) } else { format!("{self:?}f") }
    }
}

impl Literal for i32 {
    fn literal(&self) -> String {
        format!("{self}i")
    }
}

impl Literal for usize {
    fn literal(&self) -> String {
        format!("{self}u")
    }
}

impl Literal for u32 {
    fn literal(&self) -> String {
        // Large values are bit patterns, which read better in hexadecimal.
        if *self < 1 << 16 { format!("{self}u") } else { format!("{self:#x}u") }
    }
}

impl<T: Literal, const N: usize> Literal for [T; N] {
    fn literal(&self) -> String {
        format!("vec{N}({})", self.each_ref().map(T::literal).join(", "))
    }
}
