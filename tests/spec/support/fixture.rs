//! A temporary directory named `reports` inside a root of its own, and the ways to run a tool on it.

use std::fs;
use std::path::PathBuf;

use assurance::fs::{Access, Roots};
use assurance::tools::{self, Context, OutputMode};
use assurance_core::task::TaskState;
use jiff::tz::TimeZone;
use serde_json::Value;
use tempfile::TempDir;

use super::Client;
use super::schema::find_schema_violation;

pub struct Fixture {
    /// Holds `root`. Anything else in it is outside the boundary.
    pub outside: PathBuf,
    pub root: PathBuf,
    pub directory: PathBuf,
    _guard: TempDir,
}

/// All that a user of the command sees.
#[derive(Debug)]
pub struct CommandOutput {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Fixture {
    pub fn new() -> Self {
        let guard = tempfile::Builder::new().prefix("spec").tempdir().unwrap();
        let outside = dunce::canonicalize(guard.path()).unwrap();
        let root = outside.join("root");
        let directory = root.join("reports");
        fs::create_dir_all(&directory).unwrap();
        Self { outside, root, directory, _guard: guard }
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.directory.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// Calls a tool in this process, as the server would. `reports` is the one root, so `folder`
    /// can be left out.
    pub fn try_call(&self, tool: &str, arguments: Value) -> Result<Value, String> {
        let roots = Roots::from_paths(std::slice::from_ref(&self.directory));
        let access = Access::Granted { roots, logs: Roots::default() };
        let context = Context {
            access: &access,
            output_mode: OutputMode::Mcp,
            time_zone: &TimeZone::UTC,
            task: &TaskState::default(),
            session_id: None,
        };
        let tool = tools::find_tool(tool).expect("no such tool");
        let Value::Object(arguments) = arguments else { panic!("arguments are an object") };
        let output =
            tool.call(arguments, &context).map(Value::Object).map_err(|error| tool.format_error(&error, &context))?;
        let schema = (tool.build_output_schema)().into();
        assert_eq!(find_schema_violation(&output, &schema), None, "the output of {} violates its schema", tool.name);
        Ok(output)
    }

    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        self.try_call(tool, arguments).unwrap()
    }

    /// The text of the error that this call must give.
    #[track_caller]
    pub fn call_expecting_error(&self, tool: &str, arguments: Value) -> String {
        self.try_call(tool, arguments).unwrap_err()
    }

    /// The built server with `root` granted, after the handshake.
    pub fn start_server(&self) -> Client {
        Client::spawn(Client::create_server_command().arg("--root").arg(&self.root)).initialize()
    }

    /// Runs the built `assurance` command in `reports`.
    pub fn run(&self, arguments: &[&str]) -> CommandOutput {
        self.run_with_input(arguments, "")
    }

    pub fn run_with_input(&self, arguments: &[&str], input: &str) -> CommandOutput {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_assurance"));
        let output = command.current_dir(&self.directory).args(arguments).write_stdin(input).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        CommandOutput { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl CommandOutput {
    #[track_caller]
    pub fn parse_json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }
}
