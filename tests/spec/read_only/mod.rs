//! The local programs cannot write, connect or leave their directory, and no input crashes them.

#[cfg(unix)]
mod boundary;
mod discovery;
#[cfg(unix)]
mod faults;
#[cfg(target_os = "linux")]
mod kernel;
mod limits;
mod linked;
mod listing_file;
mod protocol;
mod roots;
mod scan;
mod usage;

use std::process::Command;

use serde_json::Value;

use crate::support::{Client, Fixture};

/// Starts the server. On Linux it is limited to 1 GiB of memory and macOS's 256 open files,
/// and has none of root's capabilities.
pub fn start_limited_server(fixture: &Fixture) -> Client {
    if cfg!(not(target_os = "linux")) {
        return fixture.start_server();
    }
    let script = r#"
        ulimit -d 1048576 && ulimit -n 256 || exit
        [ "$(id -u)" != 0 ] || set -- setpriv --bounding-set=-all --inh-caps=-all "$@"
        exec "$@""#;
    let mut command = Command::new("sh");
    command.args(["-c", script, "sh", env!("CARGO_BIN_EXE_assurance-mcp"), "--root"]).arg(&fixture.root);
    Client::spawn(command.env_remove("ASSURANCE_MCP_ROOTS")).initialize()
}

/// The result for the directory `reports`, or `null` for an error.
fn call_tool(server: &mut Client, tool: &str, mut arguments: Value) -> Value {
    arguments["folder"] = "reports".into();
    server.call(tool, arguments)["structuredContent"].take()
}

fn is_all_clear(result: &Value) -> bool {
    result["complete"] == true || result["verdict"] == "current"
}

/// Repeats `mutate` for as long as `run` takes on another thread.
#[cfg(unix)]
fn run_during_mutation<T: Send>(mut mutate: impl FnMut(), run: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let worker = scope.spawn(run);
        while !worker.is_finished() {
            mutate();
        }
        worker.join().unwrap()
    })
}
