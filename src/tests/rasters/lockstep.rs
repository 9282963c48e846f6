//! Each pass gives the same bits on the CPU and the GPU, and on any instruction set and number of threads.

use super::{CELL, EROSION, OPERATIONS, bits, cpu_passes, grounds, job, open_gpu, run_on_cpu};
use crate::error::Result;
use crate::raster::{Axis, CpuPasses, ErosionSettings, Job, Operation, Passes, Pin, Raster, SortKeys, Stencil, Taps};
use crate::tests::{instruction_sets, on_gpu};
use crate::wgsl::RasterShader;
use crate::{Backend, Generator, Graph, MapGrid, Options};
use std::cell::RefCell;
use std::collections::BTreeSet;

/// A back end that runs each pass on two others, and panics at the first whose results differ.
struct Lockstep<'a, A, B> {
    first: &'a A,
    second: &'a B,
    /// The names of the shaders whose passes have been compared.
    compared: RefCell<BTreeSet<&'static str>>,
}

impl<A: Passes, B: Passes> Lockstep<'_, A, B> {
    fn compare(&self, pass: &'static str, first: &A::Field, second: &B::Field) {
        let expected = peek(self.first, first);
        let actual = peek(self.second, second);
        let difference = bits(&expected).iter().zip(bits(&actual)).position(|(expected, actual)| expected != actual);
        assert_eq!(difference, None, "`{pass}` differs at this sample of {:?}", expected.size);
        self.compared.borrow_mut().insert(pass);
    }

    fn compared(&self, pass: &'static str, fields: (A::Field, B::Field)) -> (A::Field, B::Field) {
        self.compare(pass, &fields.0, &fields.1);
        fields
    }
}

/// A field's sort keys, which differ wherever its bits do. Unlike a download, this leaves the field as it is.
fn peek<P: Passes>(passes: &P, field: &P::Field) -> Raster {
    let [keys] = passes.download(passes.stencil(SortKeys::default(), [field])).unwrap();
    keys
}

/// Routes hold no field of pairs, so the receivers are kept beside them.
struct RoutesOfBoth<A: Passes, B: Passes> {
    first: A::Routes,
    second: B::Routes,
    receivers: (A::Field, B::Field),
}

impl<A: Passes, B: Passes> Passes for Lockstep<'_, A, B> {
    type Field = (A::Field, B::Field);
    type Routes = RoutesOfBoth<A, B>;

    fn upload(&self, raster: Raster) -> Self::Field {
        (self.first.upload(raster.clone()), self.second.upload(raster))
    }

    fn download<const N: usize>(&self, fields: [Self::Field; N]) -> Result<[Raster; N]> {
        self.second.download(fields.map(|(_, second)| second))
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }

    fn free_spare_memory(&self) {}

    fn stencil<S: Stencil<INPUTS, OUTPUTS>, const INPUTS: usize, const OUTPUTS: usize>(
        &self,
        stencil: S,
        inputs: [&Self::Field; INPUTS],
    ) -> [Self::Field; OUTPUTS] {
        let firsts = self.first.stencil(stencil, inputs.map(|(first, _)| first));
        let mut seconds = self.second.stencil(stencil, inputs.map(|(_, second)| second)).into_iter();
        firsts.map(|first| self.compared(S::NAME, (first, seconds.next().unwrap())))
    }

    fn filter(&self, (first, second): &Self::Field, axis: Axis, taps: &Taps) -> Self::Field {
        self.compared("filter", (self.first.filter(first, axis, taps), self.second.filter(second, axis, taps)))
    }

    fn connect_basins(&self, ground: &Self::Field, receivers: Self::Field) -> Self::Routes {
        let first = self.first.connect_basins(&ground.0, receivers.0);
        let second = self.second.connect_basins(&ground.1, receivers.1);
        self.compare("connect_basins", A::receivers(&first), B::receivers(&second));
        let mut copy = peek(self.first, A::receivers(&first));
        copy.update(|key| crate::raster::from_sort_key(key.to_bits()));
        RoutesOfBoth { first, second, receivers: self.upload(copy) }
    }

    fn receivers(routes: &Self::Routes) -> &Self::Field {
        &routes.receivers
    }

    fn into_receivers(routes: Self::Routes) -> Self::Field {
        routes.receivers
    }

    fn accumulate(&self, routes: &Self::Routes, weights: Option<&Self::Field>, unit: f32) -> Self::Field {
        let first = self.first.accumulate(&routes.first, weights.map(|(first, _)| first), unit);
        let second = self.second.accumulate(&routes.second, weights.map(|(_, second)| second), unit);
        self.compared("accumulate", (first, second))
    }

    fn fill(&self, routes: &Self::Routes, heights: Self::Field, tilts: Option<&Self::Field>) -> Self::Field {
        let first = self.first.fill(&routes.first, heights.0, tilts.map(|(first, _)| first));
        let second = self.second.fill(&routes.second, heights.1, tilts.map(|(_, second)| second));
        self.compared("fill_and_cut", (first, second))
    }

    fn cut(&self, routes: &Self::Routes, heights: Self::Field, tilts: &Self::Field) -> Self::Field {
        let first = self.first.cut(&routes.first, heights.0, &tilts.0);
        let second = self.second.cut(&routes.second, heights.1, &tilts.1);
        self.compared("fill_and_cut", (first, second))
    }
}

/// An erosion in which every input varies, and which has a coast.
fn erosion_with_everything(size: [usize; 2]) -> Job {
    let settings = ErosionSettings { valley_size: Some(32.0 * CELL), sea_level: Some(-30.0), ..EROSION };
    Job {
        hardness: Pin::Varying(Raster::from_fn(size, |column, _| column as f32 / 20.0 - 1.5)),
        rain: Pin::Varying(Raster::from_fn(size, |_, row| row as f32 / 10.0 - 0.5)),
        ..job(Operation::Erode(settings), grounds::hills(size))
    }
}

#[test]
fn each_pass_has_the_same_bits_on_the_gpu() {
    let size = [71, 46];
    let mut jobs = Vec::from(OPERATIONS.map(|operation| job(operation, grounds::hills(size))));
    jobs.push(erosion_with_everything(size));

    let compared = open_gpu().with_passes(|gpu_passes| {
        let lockstep = Lockstep { first: &cpu_passes(), second: gpu_passes, compared: RefCell::default() };
        for job in jobs {
            job.run(&lockstep, &|_| Ok(()))?;
        }
        Ok(lockstep.compared.take())
    });
    assert_eq!(compared.unwrap(), RasterShader::all().map(|(name, _)| name).collect());
}

#[test]
fn awkward_ground_has_the_same_bits_on_the_gpu() {
    let gpu = open_gpu();
    let thin = [[2, 2], [2, 37], [150, 3]].map(|size| ("thin", grounds::hills(size)));
    for (name, ground) in grounds::awkward([37, 26]).into_iter().chain(thin) {
        for operation in OPERATIONS.into_iter().filter(|operation| operation.has_passes()) {
            let job = job(operation, ground.clone());
            let on_gpu = gpu.run_raster_job(&job, &|_| Ok(())).unwrap();
            let is_same = on_gpu.iter().map(bits).eq(run_on_cpu(job).iter().map(bits));
            assert!(is_same, "{operation:?} differs on {name} ground of {:?}", ground.size);
        }
    }
}

#[test]
fn heavy_rain_on_a_large_catchment_has_the_same_bits_on_the_gpu() {
    // All of it drains down one valley, so the sum of the weights needs more than 32 bits.
    let size = [101, 200];
    let valley = Raster::from_fn(size, |column, row| (10 * column.abs_diff(50) + row) as f32);
    let job = Job { rain: Pin::Varying(grounds::white_noise(size)), ..job(Operation::Flow, valley) };
    assert_eq!(open_gpu().run_raster_job(&job, &|_| Ok(())).unwrap(), run_on_cpu(job));
}

#[test]
fn erosion_has_the_same_bits_on_any_instruction_set_and_threads() {
    // It is large enough to be cut into several bands.
    let job = erosion_with_everything([530, 601]);
    let expected = run_on_cpu(job.clone());
    for (index, instruction_set) in instruction_sets().into_iter().enumerate() {
        let threads = 1 + 2 * index;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let actual = pool.install(|| job.clone().run(&CpuPasses::new(instruction_set), &|_| Ok(()))).unwrap();
        assert!(actual.iter().map(bits).eq(expected.iter().map(bits)), "{instruction_set:?} on {threads} threads");
    }
}

/// Three levels of erosion.
const GRAPH: &str = r#"
extent = { min = 0, max = 256, cell = 4 }
nodes.height = "erode(40 * fbm(p.xz, size = 150), valley_size = 128)"
"#;

#[test]
fn the_host_waits_for_the_device_twice_on_each_level() {
    let generator = Generator::new(&Graph::parse(GRAPH).unwrap(), on_gpu().exact(true)).unwrap();
    let before = generator.stats().waits;
    generator.compute_maps().unwrap();
    assert_eq!(generator.stats().waits - before, 6);
}

#[test]
fn an_adapter_that_fails_the_self_test_leaves_maps_to_the_cpu() {
    let graph = Graph::parse(GRAPH).unwrap();
    let heights = |generator: &Generator| generator.heightmap(MapGrid::new(65, 65).spacing(4.0)).unwrap().values;
    let sound = Generator::new(&graph, on_gpu()).unwrap();
    // This imitates a device whose exact sums are off by a little.
    let fault = Some(["return pin(a + b);", "return pin(a + b * 1.000001);"]);
    let faulty = Generator::new(&graph, Options { fault, ..on_gpu() }).unwrap();

    assert_eq!(heights(&faulty), heights(&sound));
    assert_eq!(faulty.backend(), Backend::Gpu);
    assert!(faulty.take_warnings()[0].contains("computing maps on the CPU"));
    assert!(sound.take_warnings().is_empty());
}
