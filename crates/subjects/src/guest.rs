//! A subject for another processor, running under its emulator. `runtime/guest/serve.rs` is the other side.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use dissent_oracles::{Case, Outcome, Spec, Status};

use crate::confine::{self, Access};
use crate::entries::{self, Entries, LIST};
use crate::pipe::Pipe;
use crate::processor::{Architecture, Processor, folders_of};
use crate::{Artifact, Error, Plan, Workshop, process};

const WASM_HOST: &str = include_str!("../runtime/guest/wasm.js");
const STARTING_PATIENCE: Duration = Duration::from_secs(60);
/// In place of an entry's position: leak on purpose.
const CANARY: u32 = u32::MAX - 1;
/// Of what a subject prints during one call.
const MOST_STRAY_LINES: usize = 1 << 20;

/// A built guest, and what it offers.
#[derive(Clone)]
pub struct Guest {
    pub processor: Processor,
    pub program: PathBuf,
    emulator: PathBuf,
    is_confined: bool,
    entries: Entries,
}

/// One run of the emulator. It must stay on the thread that started it.
pub struct GuestProcess(Pipe);

/// One call, as a guest reads it.
#[derive(Clone)]
pub struct GuestCall(Vec<u8>);

/// What QEMU is to write down as it runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Logging {
    /// Each block of instructions, the first time that it runs.
    NewBlocks,
    /// The address of each block, every time.
    Blocks,
    /// The registers, before every instruction.
    Registers,
}

/// A line of the output of a guest that is logged.
pub enum Logged<'a> {
    Line(&'a [u8]),
    Answer(Outcome),
}

impl Guest {
    /// Runs it once, to learn its functions.
    pub fn open(
        workshop: &Workshop,
        plan: &Plan,
        artifact: &Artifact,
        spec: &Spec,
        mode: &str,
    ) -> Result<Self, Error> {
        let processor = plan.processor().ok_or(Error::Load("it was built for this machine".to_owned()))?;
        let mut guest = Guest {
            processor,
            program: artifact.library(),
            emulator: processor.emulator().find(processor)?,
            is_confined: workshop.must_confine(plan) || (workshop.sandbox && confine::level().is_ok()),
            entries: Entries::new(),
        };
        let listing = guest.start(None)?.call(&GuestCall::new(LIST, &[]), STARTING_PATIENCE);
        if process::interrupted() {
            return Err(Error::Interrupted);
        } else if !listing.is_ok() {
            return Err(Error::Load(format!("under {}, it {}", guest.emulator.display(), listing.detail)));
        }
        guest.entries = entries::bind(&listing.bytes, spec, mode)?;
        Ok(guest)
    }

    pub fn offers(&self, operation: u16, route: u16) -> bool {
        self.entries[usize::from(operation)][usize::from(route)].is_some()
    }

    /// By the case's own route. `None` if the adapter can't take it.
    pub fn call_for(&self, case: &Case) -> Option<GuestCall> {
        GuestCall::of(&self.entries, case)
    }

    pub fn start(&self, logging: Option<Logging>) -> Result<GuestProcess, Error> {
        let mut command = Command::new(&self.emulator);
        command.current_dir("/").env_clear();
        match self.processor.architecture {
            // Node's stack, in KiB, is otherwise an eighth of a native one.
            Architecture::Wasm32 => {
                command.env("OPENSSL_CONF", "/dev/null").args(["--stack-size=6000", "-e", WASM_HOST])
            }
            // With these, the guest's addresses and random bytes are the same in every run.
            Architecture::Aarch64 => command.args(["-seed", "1", "-R", "16G"]),
            Architecture::Thumb | Architecture::Riscv32 => command.args(["-seed", "1"]),
        };
        if let Some(logging) = logging {
            let items = match logging {
                Logging::NewBlocks => "in_asm",
                Logging::Blocks => "exec,nochain",
                Logging::Registers => "cpu,nochain",
            };
            command.args(["-D", "/dev/stdout", "-d", items]);
        }
        if logging == Some(Logging::Registers) {
            // QEMU 8.1 renamed the setting. A variable that it doesn't know is no error, as a flag is.
            command.envs([("QEMU_SINGLESTEP", "1"), ("QEMU_ONE_INSN_PER_TB", "1")]);
        }
        command.arg(&self.program);
        if self.is_confined {
            let read = folders_of(&self.emulator).into_iter().chain([self.program.clone()]).collect();
            confine::build(&mut command, &Access { read, own_process: true, ..Access::default() })?;
        }
        let mut pipe = Pipe::start(command).map_err(Error::at(&self.emulator))?;
        pipe.is_log = logging.is_some_and(|logging| logging != Logging::NewBlocks);
        Ok(GuestProcess(pipe))
    }
}

impl GuestCall {
    pub(crate) fn of(entries: &Entries, case: &Case) -> Option<Self> {
        let entry = entries[usize::from(case.operation())][usize::from(case.route())].as_ref()?;
        let fields: Vec<&[u8]> = entry.binding.fields.iter().map(|&at| case.field(at)).collect();
        entry.binding.takes(case).then(|| GuestCall::new(entry.position, &fields))
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub(crate) fn new(entry: u32, fields: &[&[u8]]) -> Self {
        let mut bytes = [entry, fields.len() as u32].map(u32::to_le_bytes).concat();
        for field in fields {
            bytes.extend((field.len() as u32).to_le_bytes());
            bytes.extend_from_slice(field);
        }
        GuestCall(bytes)
    }

    /// A call that looks `secret` up in a table, and then counts to it.
    pub fn canary(secret: u8) -> Self {
        GuestCall::new(CANARY, &[&[secret]])
    }
}

impl GuestProcess {
    /// After a panic, a crash or a hang, the process is of no more use.
    pub fn call(&mut self, call: &GuestCall, patience: Duration) -> Outcome {
        self.send(call);
        for _ in 0..MOST_STRAY_LINES {
            if let Logged::Answer(outcome) = self.next(patience) {
                return outcome;
            }
        }
        Outcome::explained(Status::Hang, "it printed without end")
    }

    pub fn send(&mut self, call: &GuestCall) {
        self.0.send(call.0.clone());
    }

    pub fn next(&mut self, patience: Duration) -> Logged<'_> {
        match self.0.line(patience) {
            Ok(line) => answer(line).map_or(Logged::Line(line), Logged::Answer),
            Err(end) => Logged::Answer(end),
        }
    }
}

pub(crate) fn answer(line: &[u8]) -> Option<Outcome> {
    let mut words = line.strip_prefix(b"dissent ")?.split(|&byte| byte == b' ');
    let status = match words.next()? {
        b"0" => Status::Ok,
        b"1" => Status::Rejected,
        b"2" => Status::Unsupported,
        _ => Status::Panic,
    };
    let mut next_bytes = || hex::decode(words.next().unwrap_or_default()).ok();
    let (bytes, detail) = (next_bytes()?, next_bytes()?);
    Some(Outcome {
        status,
        bytes,
        detail: String::from_utf8_lossy(&detail[..detail.len().min(2000)]).into_owned(),
    })
}
