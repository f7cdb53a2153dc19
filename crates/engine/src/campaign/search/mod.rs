//! Runs the jobs of one search side by side.

mod job;
mod peer_inputs;
mod peers;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::Result;

use self::job::Job;
pub use self::job::{News, Search, Searched};

impl Search<'_> {
    /// `hear` runs on this thread while the jobs go on.
    pub fn run(&self, mut hear: impl FnMut(News) -> Result<()>) -> Result<Searched> {
        let (sender, receiver) = mpsc::sync_channel(4096);
        let (started, comparisons, abandoned) = (Instant::now(), AtomicU64::new(0), AtomicBool::new(false));
        std::thread::scope(|scope| {
            let spawn = |(index, peers): (usize, Option<usize>)| {
                let job = Job {
                    search: self,
                    index,
                    started,
                    made_up: Default::default(),
                    news: sender.clone(),
                    comparisons: &comparisons,
                    abandoned: &abandoned,
                };
                scope.spawn(move || {
                    let searched = peers.map_or_else(|| job.run(), |subject| peers::search(&job, subject));
                    searched.inspect_err(|_| job.abandoned.store(true, Relaxed))
                })
            };
            let loaded = std::iter::repeat_n(None, if self.members.is_empty() { 0 } else { self.jobs });
            let jobs: Vec<_> =
                loaded.chain(self.peers.iter().copied().map(Some)).enumerate().map(spawn).collect();
            drop(sender);
            let heard = loop {
                let news = match receiver.recv_timeout(Duration::from_millis(200)) {
                    Ok(news) => news,
                    Err(mpsc::RecvTimeoutError::Disconnected) => break Ok(()),
                    Err(mpsc::RecvTimeoutError::Timeout) => {
                        let share = self.time.map_or(0.0, |time| started.elapsed().div_duration_f64(time));
                        News::Progress(share, comparisons.load(Relaxed))
                    }
                };
                if let Err(error) = hear(news) {
                    break Err(error);
                }
            };
            abandoned.store(true, Relaxed);
            drop(receiver);
            let mut whole = Searched::default();
            for job in jobs {
                let part = job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
                whole.tally.add(part.tally);
                whole.elapsed = whole.elapsed.max(part.elapsed);
                whole.mishaps.extend(part.mishaps);
                whole.looks = (whole.looks.0 + part.looks.0, whole.looks.1 + part.looks.1);
                whole.peers.extend(part.peers);
                whole.profiles.extend(part.profiles);
                whole.offers.resize(whole.offers.len().max(part.offers.len()), Vec::new());
                whole
                    .offers
                    .iter_mut()
                    .zip(part.offers)
                    .filter(|(_, own)| !own.is_empty())
                    .for_each(|(all, own)| *all = own);
            }
            heard.map(|()| whole)
        })
    }
}
