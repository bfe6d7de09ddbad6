//! Kernel enforcement: once [`confine`] returns, a fault in this program or in a dependency
//! cannot write a file, open a socket or start a process.
//!
//! Landlock restricts files and seccomp restricts system calls. Both are needed: Landlock leaves `chmod`,
//! `utime`, `io_uring` and most sockets open, and seccomp cannot see a path.

use std::fmt;
use std::path::Path;

/// What the program may still read.
#[derive(Clone, Copy)]
pub enum ReadScope<'a> {
    Anywhere,
    Inside(&'a [&'a Path]),
}

/// Which mechanisms the kernel applied. `Display` gives one line for each.
#[derive(Debug)]
pub struct SandboxStatus {
    /// The version of Landlock in use, or why there is none.
    pub landlock: Result<u8, String>,
    pub seccomp: Result<(), String>,
    can_read_anywhere: bool,
}

/// Permanently restricts the calling thread and every thread that it starts. So call it before any
/// thread starts, and after loading whatever is outside `read_scope`, such as the time zone.
///
/// A kernel without these mechanisms is not an error: `fs` enforces the boundary without them.
pub fn confine(read_scope: ReadScope) -> SandboxStatus {
    let landlock = filesystem::restrict(read_scope);
    // Landlock restricts truncation from its third version on.
    let seccomp = system_calls::restrict(landlock.as_ref().is_ok_and(|version| *version >= 3));
    SandboxStatus { landlock, seccomp, can_read_anywhere: matches!(read_scope, ReadScope::Anywhere) }
}

impl fmt::Display for SandboxStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let read_scope = if self.can_read_anywhere { "" } else { ", or read outside the granted folders" };
        match &self.landlock {
            Ok(version) => {
                writeln!(formatter, "Landlock: in force (version {version}). No file can be written{read_scope}.")?
            }
            Err(reason) => writeln!(formatter, "Landlock: not in force ({reason}).")?,
        }
        match &self.seccomp {
            Ok(()) => {
                write!(formatter, "seccomp: in force. No file can be changed, no socket opened, no process started.")
            }
            Err(reason) => write!(formatter, "seccomp: not in force ({reason})."),
        }
    }
}

#[cfg(target_os = "linux")]
mod filesystem {
    use landlock::{
        ABI, Access, AccessFs, AccessNet, LandlockStatus, RestrictionStatus, Ruleset, RulesetAttr, RulesetCreatedAttr,
        RulesetError, RulesetStatus, Scope, path_beneath_rules,
    };

    use super::ReadScope;

    /// An older kernel applies the subset of rights that it supports.
    const LATEST_ABI: ABI = ABI::V10;

    pub fn restrict(read_scope: ReadScope) -> Result<u8, String> {
        let status = apply_ruleset(read_scope).map_err(|error| error.to_string())?;
        match status.landlock {
            LandlockStatus::Available { effective_abi, .. } if status.ruleset != RulesetStatus::NotEnforced => {
                Ok(effective_abi as u8)
            }
            _ => Err("this kernel does not offer it".into()),
        }
    }

    fn apply_ruleset(read_scope: ReadScope) -> Result<RestrictionStatus, RulesetError> {
        let read = AccessFs::ReadFile | AccessFs::ReadDir;
        let (restricted_access, directories) = match read_scope {
            ReadScope::Anywhere => (AccessFs::from_all(LATEST_ABI) & !read, &[][..]),
            ReadScope::Inside(directories) => (AccessFs::from_all(LATEST_ABI), directories),
        };
        Ruleset::default()
            .handle_access(restricted_access)?
            .handle_access(AccessNet::from_all(LATEST_ABI))?
            .scope(Scope::from_all(LATEST_ABI))?
            .create()?
            .add_rules(path_beneath_rules(directories, read))?
            .restrict_self()
    }
}

#[cfg(not(target_os = "linux"))]
mod filesystem {
    pub fn restrict(_: super::Reading) -> Result<u8, String> {
        Err("it needs Linux".into())
    }
}

/// An allowlist, so that a system call that Linux adds later is denied too.
#[cfg(all(target_os = "linux", target_pointer_width = "64", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod system_calls {
    use std::collections::BTreeMap;

    use seccompiler::SeccompCmpOp::{Eq, Le, MaskedEq};
    use seccompiler::{
        BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule,
    };

    #[rustfmt::skip]
    const ALWAYS_ALLOWED: &[i64] = &[
        // Reading.
        libc::SYS_read, libc::SYS_readv, libc::SYS_pread64, libc::SYS_lseek, libc::SYS_close, libc::SYS_getdents64,
        libc::SYS_statx, libc::SYS_fstat, libc::SYS_newfstatat, libc::SYS_readlinkat, libc::SYS_getcwd,
        // Output. Nothing can be opened for writing, so these reach only inherited descriptors.
        libc::SYS_write, libc::SYS_writev,
        // Memory.
        libc::SYS_brk, libc::SYS_mmap, libc::SYS_mremap, libc::SYS_munmap, libc::SYS_mprotect, libc::SYS_madvise,
        // Threads.
        libc::SYS_futex, libc::SYS_set_robust_list, libc::SYS_rseq, libc::SYS_sched_yield, libc::SYS_sched_getaffinity,
        libc::SYS_getpid, libc::SYS_gettid, libc::SYS_getuid, libc::SYS_exit, libc::SYS_exit_group,
        // Signals.
        libc::SYS_rt_sigaction, libc::SYS_rt_sigprocmask, libc::SYS_rt_sigreturn, libc::SYS_sigaltstack,
        libc::SYS_restart_syscall,
        // Time, and the seeds of hash tables.
        libc::SYS_clock_gettime, libc::SYS_gettimeofday, libc::SYS_clock_nanosleep, libc::SYS_nanosleep,
        libc::SYS_getrandom,
    ];

    pub fn restrict(does_landlock_check_every_open: bool) -> Result<(), String> {
        let filter = build_filter(does_landlock_check_every_open).map_err(|error| error.to_string())?;
        seccompiler::apply_filter(&filter).map_err(|error| error.to_string())
    }

    fn build_filter(does_landlock_check_every_open: bool) -> Result<BpfProgram, BackendError> {
        let build_rule = |argument, comparison, value| {
            SeccompRule::new(vec![SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, value)?])
        };
        let build_read_only_rule =
            |flags| build_rule(flags, MaskedEq((libc::O_ACCMODE | libc::O_CREAT | libc::O_TRUNC) as u64), 0);
        let thread = libc::CLONE_THREAD as u64;
        // Whether a stream is a terminal, and how wide. The type of a request differs between C libraries.
        let terminal =
            [libc::TCGETS, libc::TCGETS2, libc::TIOCGWINSZ].map(|request| build_rule(1, Eq, (request as u32).into()));

        let mut allowed: BTreeMap<_, _> = ALWAYS_ALLOWED.iter().map(|call| (*call, Vec::new())).collect();
        allowed.extend([
            (libc::SYS_openat, vec![build_read_only_rule(2)?]),
            (libc::SYS_clone, vec![build_rule(0, MaskedEq(thread), thread)?]),
            // Copies and flags of a descriptor, but no locks or leases.
            (
                libc::SYS_fcntl,
                vec![build_rule(1, Le, libc::F_SETFL as u64)?, build_rule(1, Eq, libc::F_DUPFD_CLOEXEC as u64)?],
            ),
            (libc::SYS_ioctl, terminal.into_iter().collect::<Result<_, _>>()?),
            (libc::SYS_prctl, vec![build_rule(0, Eq, libc::PR_SET_NAME as u64)?]),
            // How `abort` signals its own process.
            (libc::SYS_tgkill, vec![build_rule(0, Eq, std::process::id().into())?]),
        ]);
        #[cfg(target_arch = "x86_64")]
        allowed.extend([
            (libc::SYS_open, vec![build_read_only_rule(1)?]),
            (libc::SYS_stat, Vec::new()),
            (libc::SYS_lstat, Vec::new()),
            (libc::SYS_readlink, Vec::new()),
        ]);
        // The flags of `openat2` are behind a pointer, which a filter cannot read. Without it cap-std is slower.
        if does_landlock_check_every_open {
            allowed.insert(libc::SYS_openat2, Vec::new());
        }
        // "No such call" rather than "not permitted": it makes the C library fall back from `clone3`, whose
        // flags are behind a pointer too, to `clone`.
        let default_action = SeccompAction::Errno(libc::ENOSYS as u32);
        SeccompFilter::new(allowed, default_action, SeccompAction::Allow, std::env::consts::ARCH.try_into()?)?
            .try_into()
    }
}

#[cfg(not(all(
    target_os = "linux",
    target_pointer_width = "64",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
mod system_calls {
    pub fn restrict(_: bool) -> Result<(), String> {
        Err("it needs Linux on x86-64 or 64-bit Arm".into())
    }
}
