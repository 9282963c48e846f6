//! Writes one of a graph's exports on another thread, with the very code of `landform build`.

use super::worker::{Task, Worker};
use super::{Progress, Resources};
use crate::common::Common;
use crate::console::{Failure, Outcome};
use crate::saved_export::ExportJob;
use landform::Generator;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub struct Order {
    /// A graph that has the export among its `[exports]`.
    pub text: String,
    pub path: PathBuf,
    pub export: String,
    pub folder: PathBuf,
}

/// What was written and how to import it, or why that failed.
pub type Receipt = Result<String, String>;

/// An export that is under way. Dropping it cancels it.
pub struct Exporting {
    pub progress: Progress,
    cancel_flag: Arc<AtomicBool>,
    worker: Worker<Order, Receipt>,
}

impl Exporting {
    pub fn start(resources: &Resources, order: Order) -> Self {
        let progress = Progress::default();
        let cancel_flag = Arc::new(AtomicBool::new(false));
        let writer =
            Writer { common: resources.common.clone(), progress: progress.clone(), cancel_flag: cancel_flag.clone() };
        let mut worker = Worker::spawn(&resources.context, move |order, task: &Task<Receipt>| {
            task.reply(writer.write(&order).map_err(Failure::into_message));
        });
        worker.submit(order);
        Self { progress, cancel_flag, worker }
    }

    /// Asks it to stop. Its receipt says when it has.
    pub fn cancel(&self) {
        self.cancel_flag.store(true, Ordering::Relaxed);
    }

    pub fn receipt(&mut self) -> Option<Receipt> {
        self.worker.replies().pop()
    }
}

impl Drop for Exporting {
    fn drop(&mut self) {
        self.cancel();
    }
}

struct Writer {
    common: Common,
    progress: Progress,
    cancel_flag: Arc<AtomicBool>,
}

impl Writer {
    fn write(&self, order: &Order) -> Outcome<String> {
        let graph = self.common.loader().parse_as_file(&order.path, &order.text)?;
        let saved = graph.exports().iter().find(|saved| saved.name() == order.export);
        let saved = saved.ok_or_else(|| Failure::BadInput(format!("the graph has no export `{}`", order.export)))?;
        let job = ExportJob::parse(saved, &graph, &order.path, &order.folder, &self.common)?;

        // It has a generator of its own, on the back end that its command would choose, so that the bytes are the same.
        let options = job.common.options().backend(job.choose_backend(&graph).backend());
        let options = self.progress.follow_maps(options).cancel_flag(self.cancel_flag.clone());
        let generator = job.configure(&Generator::new(&graph, options)?, &graph)?;
        job.check(&generator)?;
        let report = job.write(&generator, |fraction| self.progress.set("Writing", fraction))?;
        let warnings =
            report.fields["warnings"].as_array().into_iter().flatten().filter_map(|warning| warning.as_str());
        let warnings: String = warnings.map(|warning| format!("\nWarning: {warning}")).collect();
        Ok(format!("{}{}{warnings}", report.summary.trim_end_matches(','), report.details))
    }
}
