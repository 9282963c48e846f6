//! Finds the candidates near a point. They are sorted into square *buckets* on x and z, and by y within each.

use super::candidates::Candidate;
use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

/// Where a row of buckets has more candidates than this, each is searched by bisection. Walls need that.
const MAX_SCANNED: usize = 8;

pub struct PointGrid {
    /// The candidates, bucket by bucket.
    candidates: Vec<Candidate>,
    /// Where each bucket starts in `candidates`, and then where the last one ends. x varies fastest.
    starts: Vec<u32>,
    /// The lowest x and z of any candidate.
    origin: DVec2,
    buckets_per_metre: f64,
    /// The number of buckets along x and z.
    size: IVec2,
}

impl PointGrid {
    /// A grid for searches that reach up to `max_distance` metres. The candidates must all be of about one patch.
    pub fn new(candidates: &[Candidate], max_distance: f64) -> Self {
        let points = || candidates.iter().map(|candidate| candidate.position.xz());
        let origin = points().reduce(DVec2::min).unwrap_or_default();
        let far_corner = points().reduce(DVec2::max).unwrap_or_default();
        let mut grid = Self {
            candidates: candidates.to_vec(),
            starts: Vec::new(),
            origin,
            buckets_per_metre: 1.0 / max_distance,
            size: IVec2::ZERO,
        };
        grid.size = grid.bucket_at(far_corner) + 1;

        // A counting sort. Each bucket is filled from its end, which leaves its counter at its start.
        let buckets: Vec<usize> = points().map(|point| grid.index_of(grid.bucket_at(point))).collect();
        grid.starts = vec![0; grid.size.element_product() as usize + 1];
        for &bucket in &buckets {
            grid.starts[bucket] += 1;
        }
        for bucket in 1..grid.starts.len() {
            grid.starts[bucket] += grid.starts[bucket - 1];
        }
        for (&candidate, bucket) in candidates.iter().zip(buckets) {
            grid.starts[bucket] -= 1;
            grid.candidates[grid.starts[bucket] as usize] = candidate;
        }
        for ends in grid.starts.windows(2) {
            let bucket = &mut grid.candidates[ends[0] as usize..ends[1] as usize];
            bucket.sort_unstable_by(|a, b| a.position.y.total_cmp(&b.position.y));
        }
        grid
    }

    /// All the candidates, with neighbours near each other.
    pub fn candidates(&self) -> &[Candidate] {
        &self.candidates
    }

    /// Whether any candidate that `counts` is closer to a point than `distance`.
    #[inline]
    pub fn any_within(&self, point: DVec3, distance: f64, counts: impl Fn(&Candidate) -> bool) -> bool {
        let is_near =
            |other: &Candidate| counts(other) & (other.position.distance_squared(point) < distance * distance);
        let first = self.bucket_at(point.xz() - distance).max(IVec2::ZERO);
        let last = self.bucket_at(point.xz() + distance).min(self.size - 1);
        if first.x > last.x {
            return false;
        }
        (first.y..=last.y).any(|row| {
            let starts = &self.starts[self.index_of(first.with_y(row))..=self.index_of(last.with_y(row)) + 1];
            let in_row = &self.candidates[starts[0] as usize..starts[starts.len() - 1] as usize];
            if in_row.len() <= MAX_SCANNED {
                // Stopping at the first would cost more in mispredicted branches than it saves.
                return in_row.iter().fold(false, |found, other| found | is_near(other));
            }
            starts.windows(2).any(|ends| {
                let bucket = &self.candidates[ends[0] as usize..ends[1] as usize];
                let below = bucket.partition_point(|other| other.position.y < point.y - distance);
                bucket[below..].iter().take_while(|other| other.position.y <= point.y + distance).any(is_near)
            })
        })
    }

    /// The bucket that holds a point. Just before the origin it is 0 too, which does no harm.
    #[inline]
    fn bucket_at(&self, point: DVec2) -> IVec2 {
        ((point - self.origin) * self.buckets_per_metre).as_ivec2()
    }

    #[inline]
    fn index_of(&self, bucket: IVec2) -> usize {
        (bucket.x + self.size.x * bucket.y) as usize
    }
}
