//! A drainage forest in topological order, so that values can be carried along its rivers by several threads.
//!
//! A *donor* of a sample is a neighbour that has it as its receiver. Kahn's algorithm lists each sample after all its
//! donors. Each band of rows runs it alone, and so orders its *local* samples: those whose donors are all local, and
//! whose receiver is in the band. The rest are the *trunks*: the few rivers that cross between bands. One thread orders
//! those afterwards. Roots are in neither list, since they have no receiver.

use super::field::{CpuField, Pool};
use crate::constants::OUTLET;
use rayon::prelude::*;

/// The samples in a band, roughly. Larger bands leave fewer trunks, and smaller ones stay in a core's cache.
const BAND_SAMPLES: usize = 1 << 17;
const MIN_BAND_ROWS: usize = 64;

/// These flags are added to a sample's count of donors that are not yet listed, which is at most 8.
const IS_ROOT: u8 = 16;
const LEAVES_BAND: u8 = 32;

pub struct Forest {
    pub(super) receivers: CpuField,
    /// The samples in each band but the last.
    pub(super) band_samples: usize,
    /// Each band's part starts with its local samples, as indices within the band.
    local_order: CpuField,
    local_counts: Vec<usize>,
    trunk_order: Vec<u32>,
}

impl Forest {
    pub(super) fn new(pool: &Pool, receivers: CpuField) -> Self {
        let [columns, _] = receivers.size;
        let band_samples = columns * MIN_BAND_ROWS.max(BAND_SAMPLES / columns);
        let mut local_order = pool.take(receivers.size);
        let mut scratch = pool.take(receivers.size);
        let waiting = &mut bytemuck::cast_slice_mut(&mut scratch.values)[..receivers.values.len()];

        let bands = local_order.words_mut().par_chunks_mut(band_samples).zip(waiting.par_chunks_mut(band_samples));
        let count_and_order = |(band, (order, waiting)): (usize, (&mut [u32], &mut [u8]))| {
            count_donors(receivers.words(), columns, band * band_samples, waiting);
            order_band(receivers.words(), band * band_samples, waiting, order)
        };
        let local_counts = bands.enumerate().map(count_and_order).collect();
        let trunk_order = order_trunks(receivers.words(), columns, band_samples, waiting);
        Self { receivers, band_samples, local_order, local_counts, trunk_order }
    }

    pub(super) fn into_receivers(self) -> CpuField {
        self.receivers
    }

    /// From the springs down, replaces each receiver's value with `merge(its value, the donor's value, the donor)`.
    pub(super) fn push_downstream(&self, values: &mut [u32], merge: impl Fn(u32, u32, usize) -> u32 + Sync) {
        self.for_each_band(values, |start, order, receivers, values| {
            for &sample in order {
                let receiver = receivers[sample as usize] as usize - start;
                values[receiver] = merge(values[receiver], values[sample as usize], start + sample as usize);
            }
        });
        for &sample in &self.trunk_order {
            let receiver = self.receivers.words()[sample as usize] as usize;
            values[receiver] = merge(values[receiver], values[sample as usize], sample as usize);
        }
    }

    /// From the springs down, adds each donor's value to its receiver's. A value has a low and a high word.
    pub(super) fn add_downstream(&self, lows: &mut [u32], highs: &mut [u32]) {
        let add = |lows: &mut [u32], highs: &mut [u32], donor: usize, receiver: usize| {
            let (low, carries) = lows[receiver].overflowing_add(lows[donor]);
            lows[receiver] = low;
            highs[receiver] += highs[donor] + u32::from(carries);
        };
        let receivers = self.receivers.words();
        let bands = lows.par_chunks_mut(self.band_samples).zip(highs.par_chunks_mut(self.band_samples));
        bands.enumerate().for_each(|(band, (lows, highs))| {
            let start = band * self.band_samples;
            for &sample in self.local_samples(band) {
                add(lows, highs, sample as usize, receivers[start + sample as usize] as usize - start);
            }
        });
        for &sample in &self.trunk_order {
            add(lows, highs, sample as usize, receivers[sample as usize] as usize);
        }
    }

    /// From the roots up, replaces each donor's value with `merge(its value, the receiver's value, the donor)`.
    pub(super) fn pull_upstream(&self, values: &mut [u32], merge: impl Fn(u32, u32, usize) -> u32 + Sync) {
        for &sample in self.trunk_order.iter().rev() {
            let receiver = self.receivers.words()[sample as usize] as usize;
            values[sample as usize] = merge(values[sample as usize], values[receiver], sample as usize);
        }
        self.for_each_band(values, |start, order, receivers, values| {
            for &sample in order.iter().rev() {
                let receiver = receivers[sample as usize] as usize - start;
                values[sample as usize] = merge(values[sample as usize], values[receiver], start + sample as usize);
            }
        });
    }

    /// Calls `work` with each band's first index, its local samples, its receivers and its values.
    fn for_each_band(&self, values: &mut [u32], work: impl Fn(usize, &[u32], &[u32], &mut [u32]) + Sync) {
        values.par_chunks_mut(self.band_samples).enumerate().for_each(|(band, values)| {
            let start = band * self.band_samples;
            work(start, self.local_samples(band), &self.receivers.words()[start..][..values.len()], values);
        });
    }

    /// A band's local samples, in order.
    fn local_samples(&self, band: usize) -> &[u32] {
        &self.local_order.words()[band * self.band_samples..][..self.local_counts[band]]
    }
}

/// Sets `waiting` to the count of donors and the flags, for each sample of the band that begins at index `start`.
fn count_donors(receivers: &[u32], columns: usize, start: usize, waiting: &mut [u8]) {
    let band_samples = waiting.len() as u32;
    for ((waiting, &receiver), sample) in waiting.iter_mut().zip(&receivers[start..]).zip(start as u32..) {
        let is_root = receiver == sample || receiver == OUTLET;
        let leaves_band = receiver.wrapping_sub(start as u32) >= band_samples;
        *waiting = if is_root { IS_ROOT } else { u8::from(leaves_band) * LEAVES_BAND };
    }
    // Donors also lie in the rows just before and after the band. A pit counts itself, which does no harm.
    let end = receivers.len().min(start + waiting.len() + columns);
    for &receiver in &receivers[start.saturating_sub(columns)..end] {
        if let Some(waiting) = waiting.get_mut((receiver as usize).wrapping_sub(start)) {
            *waiting += 1;
        }
    }
}

/// Lists a band's local samples at the start of `order`, and gives their number.
///
/// Whether a sample is ready cannot be predicted. So each is written to the list, and only the list's end depends on it.
fn order_band(receivers: &[u32], start: usize, waiting: &mut [u8], order: &mut [u32]) -> usize {
    // A band has samples on the map's edge, which are roots. So the list never fills `order`.
    let mut end = 0;
    for (sample, &waiting) in (0..).zip(waiting.iter()) {
        order[end] = sample;
        end += usize::from(waiting == 0);
    }
    let receivers = &receivers[start..];
    let mut next = 0;
    while next < end {
        let receiver = receivers[order[next] as usize] as usize - start;
        waiting[receiver] -= 1;
        order[end] = receiver as u32;
        end += usize::from(waiting[receiver] == 0);
        next += 1;
    }
    end
}

/// Lists the samples that the bands have left.
fn order_trunks(receivers: &[u32], columns: usize, band_samples: usize, waiting: &mut [u8]) -> Vec<u32> {
    let mut order = Vec::new();
    for boundary in (band_samples..receivers.len()).step_by(band_samples) {
        let rows_beside = boundary - columns..boundary + columns;
        order.extend(rows_beside.filter(|&sample| waiting[sample] == LEAVES_BAND).map(|sample| sample as u32));
    }
    let mut end = order.len();
    let mut next = 0;
    while next < end {
        if end == order.len() {
            order.resize(2 * end, 0);
        }
        let receiver = receivers[order[next] as usize] as usize;
        waiting[receiver] -= 1;
        order[end] = receiver as u32;
        end += usize::from(waiting[receiver] & !LEAVES_BAND == 0);
        next += 1;
    }
    order.truncate(end);
    order
}
