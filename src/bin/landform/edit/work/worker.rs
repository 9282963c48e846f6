//! A thread that does only the newest of the jobs that it is given.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;

/// Jobs are numbered from 1, and each message names the job that it is about.
type Numbered<T> = (u64, T);

pub struct Worker<Job, Reply> {
    /// Dropping it ends the thread.
    jobs: Option<Sender<Numbered<Job>>>,
    /// A `None` says that the job is over.
    messages: Receiver<Numbered<Option<Reply>>>,
    /// The number of the one job that is still wanted.
    newest: Arc<AtomicU64>,
    is_busy: bool,
    thread: Option<JoinHandle<()>>,
}

/// How a job in progress talks to the window.
pub struct Task<Reply> {
    number: u64,
    newest: Arc<AtomicU64>,
    messages: Sender<Numbered<Option<Reply>>>,
    pub context: egui::Context,
}

impl<Reply> Task<Reply> {
    pub fn is_wanted(&self) -> bool {
        self.newest.load(Ordering::Relaxed) == self.number
    }

    pub fn reply(&self, reply: Reply) {
        self.send(Some(reply));
    }

    fn send(&self, message: Option<Reply>) {
        // The worker has been dropped if this fails.
        _ = self.messages.send((self.number, message));
        self.context.request_repaint();
    }
}

impl<Job: Send + 'static, Reply: Send + 'static> Worker<Job, Reply> {
    pub fn spawn(context: &egui::Context, mut work: impl FnMut(Job, &Task<Reply>) + Send + 'static) -> Self {
        let (jobs, job_receiver) = mpsc::channel();
        let (message_sender, messages) = mpsc::channel();
        let newest = Arc::new(AtomicU64::new(0));
        let mut task = Task { number: 0, newest: newest.clone(), messages: message_sender, context: context.clone() };
        let thread = std::thread::spawn(move || {
            for (number, job) in job_receiver {
                task.number = number;
                if task.is_wanted() {
                    work(job, &task);
                    task.send(None);
                }
            }
        });
        Self { jobs: Some(jobs), messages, newest, is_busy: false, thread: Some(thread) }
    }
}

impl<Job, Reply> Worker<Job, Reply> {
    /// Starts a job, and cancels any before it.
    pub fn submit(&mut self, job: Job) {
        self.cancel();
        let number = self.newest.load(Ordering::Relaxed);
        self.is_busy = self.jobs.as_ref().is_some_and(|jobs| jobs.send((number, job)).is_ok());
    }

    pub fn cancel(&mut self) {
        self.newest.fetch_add(1, Ordering::Relaxed);
        self.is_busy = false;
    }

    /// Whether the newest job has more to say.
    pub fn is_busy(&self) -> bool {
        self.is_busy
    }

    /// What the newest job has replied since the last call.
    pub fn replies(&mut self) -> Vec<Reply> {
        let newest = self.newest.load(Ordering::Relaxed);
        let mut replies = Vec::new();
        for (_, message) in self.messages.try_iter().filter(|&(number, _)| number == newest) {
            self.is_busy &= message.is_some();
            replies.extend(message);
        }
        replies
    }
}

/// It waits for the thread, since a driver can crash if its device is closed while the process exits.
impl<Job, Reply> Drop for Worker<Job, Reply> {
    fn drop(&mut self) {
        self.cancel();
        self.jobs = None;
        if let Some(thread) = self.thread.take() {
            // A panic has printed its own message.
            _ = thread.join();
        }
    }
}
