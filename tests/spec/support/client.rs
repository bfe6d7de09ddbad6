//! A small MCP client for the built servers.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use serde_json::{Value, json};

use super::{CommandOutput, get_project_path};

/// Far above any response time on a busy machine: it only turns a hang into a failure.
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(90);

pub struct Client {
    process: Child,
    input: Option<ChildStdin>,
    output: Receiver<String>,
    errors: Option<JoinHandle<String>>,
    /// Every line that the server has sent.
    received_text: String,
    last_id: u64,
    /// The directories that the command line names, and the start directory if one was set.
    pub(super) directories: Vec<PathBuf>,
}

impl Client {
    pub fn create_server_command() -> Command {
        let server = env!("CARGO_BIN_EXE_assurance-mcp");
        let mut command = Command::new(server);
        // `.ci/run` sets this, and then reads every system call that the server made.
        if let Some(directory) = std::env::var_os("SPEC_TRACES") {
            command = Command::new("strace");
            command.args(["-D", "-ff", "-qq", "-A", "-o"]).arg(Path::new(&directory).join("server")).arg(server);
        }
        command.env_remove("ASSURANCE_MCP_ROOTS");
        command
    }

    pub fn spawn(command: &mut Command) -> Self {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (stdout, mut stderr) = (process.stdout.take().unwrap(), process.stderr.take().unwrap());
        let (lines, output) = channel();
        thread::spawn(move || BufReader::new(stdout).lines().try_for_each(|line| lines.send(line.unwrap())));
        let errors = thread::spawn(move || {
            let mut text = String::new();
            stderr.read_to_string(&mut text).unwrap();
            text
        });
        let start = command.get_current_dir().map(Path::to_owned);
        let named = command.get_args().map(|argument| start.clone().unwrap_or(get_project_path("")).join(argument));
        let directories = named.chain(start.clone()).filter(|path| path.is_dir()).collect();
        Self {
            input: process.stdin.take(),
            process,
            output,
            errors: Some(errors),
            received_text: String::new(),
            last_id: 0,
            directories,
        }
    }

    pub fn initialize(mut self) -> Self {
        let client = json!({"name": "spec", "version": "1"});
        self.request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
        self.notify("notifications/initialized", json!({}));
        self
    }

    #[cfg(target_os = "linux")]
    pub fn process_id(&self) -> u32 {
        self.process.id()
    }

    pub fn send_line(&mut self, line: &str) {
        writeln!(self.input.as_mut().unwrap(), "{line}").unwrap();
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_line(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// Sends a request without waiting, and returns its id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send_line(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}).to_string());
        self.last_id
    }

    #[track_caller]
    pub fn receive(&mut self) -> Value {
        let line = self.output.recv_timeout(RESPONSE_TIMEOUT).expect("the server sent nothing");
        self.received_text += &format!("{line}\n");
        serde_json::from_str(&line).expect("stdout carries nothing but JSON")
    }

    /// The whole response. Other messages are skipped.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        loop {
            let message = self.receive();
            if message["id"] == id {
                return message;
            }
        }
    }

    /// The `result` of a tool call.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let mut response = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        assert!(response["result"].is_object(), "{response}");
        response["result"].take()
    }

    /// Ends the input, waits for the exit, and returns everything that the server ever printed.
    #[track_caller]
    pub fn finish(&mut self) -> CommandOutput {
        self.input = None;
        loop {
            match self.output.recv_timeout(RESPONSE_TIMEOUT) {
                Ok(line) => self.received_text += &format!("{line}\n"),
                Err(std::sync::mpsc::RecvTimeoutError::Disconnected) => break,
                Err(_) => panic!("the server outlived its input"),
            }
        }
        let code = self.process.wait().unwrap().code().expect("the server died of a signal");
        let stderr = self.errors.take().map(|errors| errors.join().unwrap()).unwrap_or_default();
        CommandOutput { code, stdout: self.received_text.clone(), stderr }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
