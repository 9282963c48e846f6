//! Numbers that Rust and WGSL share. The build script reads this file too, so it imports nothing.

macro_rules! shared {
    ($($(#[$doc:meta])* $name:ident: $kind:ty = $value:expr;)+) => {
        $($(#[$doc])* pub const $name: $kind = $value;)+

        /// The same constants as WGSL.
        #[allow(dead_code, reason = "the build script calls it")]
        pub fn wgsl() -> String {
            [$(format!("const {} = {};\n", stringify!($name), $name.literal())),+].concat()
        }
    };
}

shared! {
    /// Exact mode flushes magnitudes below this to zero. It lies above the smallest normal number, so that it does
    /// not matter whether a device flushes before or after it rounds.
    TINY: f32 = 2.0 * f32::MIN_POSITIVE;
    /// Past this, what rounding took from a result is not worked out: it might overflow.
    HUGE: f32 = 1e30;
    SIGN_BIT: u32 = 1 << 31;
    EXPONENT_BITS: u32 = 0x7f80_0000;
    /// The sign, the exponent and the leading twelve bits. Products of such halves are exact.
    HIGH_HALF: u32 = 0xffff_f000;
    /// Less a float's bits, these are first guesses for Newton's method.
    RECIPROCAL_GUESS: u32 = 0x7ef3_11c7;
    INVERSE_SQRT_GUESS: u32 = 0x5f37_5a86;

    /// An axis's hash is its cell times this, plus the octave's salt.
    PRIMES: [u32; 3] = [0x9e37_79b1, 0x85eb_ca77, 0xc2b2_ae3d];
    MIXERS: [u32; 3] = [0x2c1b_3c6d, 0x297a_2d39, 0x27d4_eb2f];
    /// Cuts the range of an i32 into thirds.
    THIRD: i32 = i32::MAX / 3;
    /// The long leg of a 2D gradient whose short leg is 1, which puts eight of them 45° apart.
    LONG_LEG: f32 = 1.0 + std::f32::consts::SQRT_2;
    /// The sides of the box in which a simplex lattice repeats: √3 and 1, or √2, √3 / 2 and √6.
    SIMPLEX2_CELL: [f32; 2] = [1.732_050_8, 1.0];
    SIMPLEX3_CELL: [f32; 3] = [std::f32::consts::SQRT_2, 0.866_025_4, 2.449_489_8];
    /// These bring the largest value that any choice of gradients can give to just under 1.
    PERLIN2_SCALE: f32 = 0.579;
    PERLIN3_SCALE: f32 = 0.964;
    SIMPLEX2_SCALE: f32 = 3.087;
    SIMPLEX3_SCALE: f32 = 29.36;

    /// Segments in a leaf of their tree. A leaf with fewer repeats its last.
    BVH_LEAF_SIZE: usize = 4;
    /// A branch is passed over only if it is farther than the best by more than rounding could explain.
    BVH_PRUNE_FACTOR: f32 = 0.999_99;

    /// These bring a top surface within a hundredth of a step, however the density bends.
    BISECTIONS: u32 = 7;
    /// Fewer levels than this are cheaper to evaluate than to bound.
    MIN_SEARCH_STRIDE: usize = 4;

    /// Samples along a block's side. Its samples are the bits of a u64: x varies fastest, then z, then y.
    BLOCK_SIDE: usize = 4;
    /// Samples before a chunk's first. The cells around its edges need one on each side.
    MARGIN: usize = 2;
    /// A vertex's offset in its cell is a whole number of these parts, so two chunks that share it agree to the bit.
    OFFSET_STEPS: f32 = 32_768.0;
    /// A cell's corners are scaled so that the largest is near 1, and none counts as smaller than this.
    MIN_CORNER_MAGNITUDE: f32 = 1.0 / (1u64 << 40) as f32;
    /// A scaled gradient whose squared length is under this counts as zero.
    MIN_GRADIENT_SQUARED: f32 = 1.0 / (1u64 << 60) as f32;
    /// Meshes with up to this many vertices have 16-bit indices. It leaves out 65,535, which restarts a strip.
    MAX_U16_VERTICES: usize = 65_535;

    /// An edit changes only the samples that lie within this many voxels of its shape, at the level being meshed.
    EDIT_REACH: f32 = 2.0;
    /// What a stroke does to the density, and the bit that says whether it sets the material.
    EFFECT_ADD: u32 = 1;
    EFFECT_REMOVE: u32 = 2;
    EFFECT_SET: u32 = 3;
    EFFECT_PAINT_BIT: u32 = 4;

    /// Invocations in a workgroup.
    WORKGROUP_SIZE: usize = 256;
    /// A dispatch with more workgroups goes on in a second row.
    MAX_WORKGROUPS_PER_ROW: usize = 1024;
    /// Chunks in one submission.
    MAX_BATCH_CHUNKS: usize = 512;
}

/// A value as WGSL text.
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
        if *self < 1 << 16 { format!("{self}u") } else { format!("{self:#x}u") }
    }
}

impl<T: Literal, const N: usize> Literal for [T; N] {
    fn literal(&self) -> String {
        format!("vec{N}({})", self.each_ref().map(T::literal).join(", "))
    }
}
