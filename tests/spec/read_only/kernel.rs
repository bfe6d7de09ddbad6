//! The sandbox restricts the calling thread, so a test can enter it on a thread of its own.

use std::fs::{self, File, Permissions};
use std::io;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixDatagram;
use std::path::Path;
use std::process::Command;
use std::thread;
use std::time::SystemTime;

use assurance::sandbox::{ReadScope, confine};
use cap_std::fs::{Dir, OpenOptions};
use serde_json::json;

use crate::support::{Client, Fixture};

type Operation = fn(&Path) -> io::Result<()>;

/// Each is given a directory that holds `a.csv` and an empty `sub`.
const FORBIDDEN_OPERATIONS: &[(&str, Operation)] = &[
    ("create", |directory| fs::write(directory.join("new.csv"), "x")),
    ("append", |directory| File::options().append(true).open(directory.join("a.csv")).map(drop)),
    ("open to write through openat2", |directory| {
        let dir = Dir::open_ambient_dir(directory, cap_std::ambient_authority())?;
        dir.open_with("a.csv", OpenOptions::new().write(true)).map(drop)
    }),
    ("truncate while opening to read", |directory| {
        let mut options = File::options();
        std::os::unix::fs::OpenOptionsExt::custom_flags(options.read(true), libc::O_TRUNC);
        options.open(directory.join("a.csv")).map(drop)
    }),
    ("rename", |directory| fs::rename(directory.join("a.csv"), directory.join("b.csv"))),
    ("delete", |directory| fs::remove_file(directory.join("a.csv"))),
    ("make a folder", |directory| fs::create_dir(directory.join("new"))),
    ("remove a folder", |directory| fs::remove_dir(directory.join("sub"))),
    ("link", |directory| fs::hard_link(directory.join("a.csv"), directory.join("b.csv"))),
    ("link by name", |directory| symlink("a.csv", directory.join("b.csv"))),
    ("chmod", |directory| fs::set_permissions(directory.join("a.csv"), Permissions::from_mode(0o600))),
    ("chown", |directory| std::os::unix::fs::chown(directory.join("a.csv"), None, None)),
    ("set a time", |directory| File::open(directory.join("a.csv"))?.set_modified(SystemTime::UNIX_EPOCH)),
    ("lock", |directory| File::open(directory.join("a.csv"))?.lock()),
    ("spawn", |_| Command::new("true").status().map(drop)),
    ("open a TCP socket", |_| TcpListener::bind("127.0.0.1:0").map(drop)),
    ("open a UDP socket", |_| UdpSocket::bind("127.0.0.1:0").map(drop)),
    ("open a Unix socket", |_| UnixDatagram::unbound().map(drop)),
];

fn create_fixture() -> Fixture {
    let fixture = Fixture::new();
    fixture.write("a.csv", "amount\n1\n");
    fs::create_dir(fixture.directory.join("sub")).unwrap();
    fs::write(fixture.outside.join("private.csv"), "amount\n2\n").unwrap();
    fixture
}

/// Runs `job` on a thread that a confined thread started, as a tool call runs.
fn run_confined<T: Send>(read_scope: ReadScope, run: impl FnOnce() -> T + Send) -> T {
    run_on_new_thread(|| {
        let status = confine(read_scope);
        assert!(status.landlock.is_ok() && status.seccomp.is_ok(), "this kernel cannot run the test: {status}");
        run_on_new_thread(run)
    })
}

fn run_on_new_thread<T: Send>(run: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| scope.spawn(run).join().unwrap())
}

#[test]
fn the_kernel_denies_every_write_socket_and_process_that_works_without_it() {
    for (name, operation) in FORBIDDEN_OPERATIONS {
        let fixture = create_fixture();
        for read_scope in [ReadScope::Anywhere, ReadScope::Inside(&[&fixture.root])] {
            assert!(
                run_confined(read_scope, || operation(&fixture.directory)).is_err(),
                "the sandbox let a thread {name}"
            );
        }
        operation(&fixture.directory).unwrap_or_else(|error| panic!("\"{name}\" fails with no sandbox too: {error}"));
    }
}

#[test]
fn the_kernel_lets_the_server_read_inside_its_roots_and_nowhere_else() {
    let fixture = create_fixture();
    symlink(fixture.outside.join("private.csv"), fixture.directory.join("leaves.csv")).unwrap();
    let reads = || {
        [
            fs::read(fixture.directory.join("a.csv")).is_ok(),
            fs::read_dir(&fixture.directory).is_ok(),
            fs::read(fixture.outside.join("private.csv")).is_ok(),
            fs::read(fixture.directory.join("leaves.csv")).is_ok(),
            fs::read_dir(&fixture.outside).is_ok(),
        ]
    };
    assert_eq!(run_confined(ReadScope::Inside(&[&fixture.root]), reads), [true, true, false, false, false]);
    assert_eq!(run_confined(ReadScope::Inside(&[]), reads), [false; 5]);
    assert_eq!(run_confined(ReadScope::Anywhere, reads), [true; 5]);
}

#[test]
fn every_thread_of_the_running_server_is_confined() {
    let fixture = Fixture::new();
    let mut server = fixture.start_server();
    server.request("tools/call", json!({"name": "check_coverage_tool", "arguments": {}}));
    let threads = fs::read_dir(format!("/proc/{}/task", server.process_id())).unwrap();
    // A thread may end between the listing and the read.
    let statuses: Vec<_> =
        threads.filter_map(|task| fs::read_to_string(task.ok()?.path().join("status")).ok()).collect();
    assert!(statuses.len() > 1);
    for status in statuses {
        assert!(
            count_seccomp_filters(&status)
                > count_seccomp_filters(&fs::read_to_string("/proc/thread-self/status").unwrap()),
            "{status}"
        );
    }
}

/// A container may have put filters of its own on the tests.
fn count_seccomp_filters(status: &str) -> u32 {
    status.lines().find_map(|line| line.strip_prefix("Seccomp_filters:")).unwrap().trim().parse().unwrap()
}

#[test]
fn the_selftest_reports_the_sandbox_status() {
    let fixture = Fixture::new();
    let run = Client::spawn(Client::create_server_command().arg("--selftest").current_dir(&fixture.root)).finish();
    assert_eq!(run.code, 0);
    assert!(run.stdout.contains("Landlock: in force") && run.stdout.contains("seccomp: in force"), "{run:?}");
    assert!(run.stdout.contains("or read outside the granted folders"), "{run:?}");
}
