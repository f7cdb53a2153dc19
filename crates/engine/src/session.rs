//! What every command that runs a subject has to hand.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use dissent_results::{Confinement, Report, Reporter};
use dissent_subjects::{CargoConfig, Library, Workshop, confine};

use crate::advisory_db::AdvisoryDb;
use crate::catalogue;
use crate::config::Config;
use crate::options::{ProjectOptions, Trust};

pub struct Session {
    pub workshop: Workshop,
    pub config: Config,
    pub advisory_db: Option<AdvisoryDb>,
    pub libraries: Vec<Library>,
    pub reporter: &'static dyn Reporter,
    /// The mirrors that Cargo would use in the current folder.
    pub mirrors: String,
    /// `dissent.toml`'s, with the command line's laid over them.
    pub project: ProjectOptions,
}

impl Session {
    pub fn open(trust: &Trust, reporter: &'static dyn Reporter, report: &mut Report) -> Result<Self> {
        report.confinement = Some(match (trust.no_sandbox, confine::level()) {
            (true, _) => Confinement::Declined,
            (false, Ok(mechanisms)) => Confinement::Confined { mechanisms },
            (false, Err(_)) => Confinement::Unavailable,
        });
        report.cpu_features = crate::cpu::features();
        let config = Config::find()?;
        let advisory_db = AdvisoryDb::find(trust.advisory_db.as_deref())?;
        let mut banned = catalogue::malicious();
        banned.extend(advisory_db.as_ref().map(AdvisoryDb::malicious).transpose()?.unwrap_or_default());
        let mut workshop = Workshop::open(!trust.no_sandbox, banned)?;
        if trust.offline || config.offline {
            workshop.go_offline();
        }
        let project = ProjectOptions {
            selection: config.selection(),
            toolchain: config.toolchain.clone(),
            installs_toolchain: false,
        };
        Ok(Session {
            project,
            libraries: config.libraries()?,
            config,
            advisory_db,
            workshop,
            reporter,
            mirrors: mirrors()?,
        })
    }

    /// Lays the command line's options over those of `dissent.toml`.
    pub fn choose(&mut self, options: &ProjectOptions) {
        self.project.selection.overlay(&options.selection);
        self.project.toolchain = options.toolchain.clone().or(self.project.toolchain.take());
        self.project.installs_toolchain = options.installs_toolchain;
    }

    /// Workers are confined wherever they can be, as that is also how side effects are seen.
    pub fn confines_workers(&self) -> bool {
        self.workshop.sandbox && confine::level().is_ok()
    }
}

/// Maps `work` over `items`, on a few threads. Cargo has its own, so more would gain nothing.
pub fn in_parallel<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let slots: Vec<Mutex<(Option<T>, Option<R>)>> =
        items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    let next = AtomicUsize::new(0);
    let threads = std::thread::available_parallelism().map_or(2, |cores| cores.get().clamp(2, 4));
    std::thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                while let Some(Ok(mut slot)) =
                    slots.get(next.fetch_add(1, Ordering::Relaxed)).map(Mutex::lock)
                {
                    slot.1 = slot.0.take().map(&work);
                }
            });
        }
    });
    slots.into_iter().filter_map(|slot| slot.into_inner().ok()?.1).collect()
}

/// A vendor folder holds only the project's own crates, so it is no source for any others.
fn mirrors() -> Result<String> {
    let mut settings = CargoConfig::read(std::env::current_dir()?.ancestors())?.sources();
    let sources = settings.get("source").and_then(toml::Value::as_table).into_iter().flatten();
    if sources.into_iter().any(|(_, source)| source.get("directory").is_some()) {
        settings.remove("source");
    }
    settings.remove("patch");
    Ok(settings.to_string())
}
