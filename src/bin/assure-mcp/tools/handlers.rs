//! The five tools: the description of each, and the request that it sends.

use std::mem;

use assurance::tools::ToolError;
use serde_json::{Value, json};

use super::inputs::{CheckInput, EmptyInput, FeedbackInput, TreeInput};
use super::{AssureTool, CallContext, create_argument_failure};
use crate::api::{ApiClient, Request};
use crate::check::{CheckId, requires_resubmit};
use crate::failure::Failure;
use crate::retry::RequestKind;
use crate::submission::Submission;
use crate::withholding::Upload;

const RESUBMIT_NOTICE: &str = "This input is not submitted again, because a second run would be charged too. \
    Reduce the input or, if the user agrees to the charge, call again with resubmit: true.";

pub struct UsageTool;

impl AssureTool for UsageTool {
    const NAME: &'static str = "assure_usage";
    const TITLE: &'static str = "Assure account usage";
    const DESCRIPTION: &'static str = "The account's tier, charged checks, remaining credit and limits. Free.";
    const IS_READ_ONLY: bool = true;
    type Input = EmptyInput;

    fn handle_call(_: EmptyInput, context: &mut CallContext) -> Result<Value, Failure> {
        fetch_json(&mut context.api, "/v1/usage", "the account's usage", |_| true)
    }
}

pub struct ProfilesTool;

impl AssureTool for ProfilesTool {
    const NAME: &'static str = "assure_profiles";
    const TITLE: &'static str = "Assure profiles";
    const DESCRIPTION: &'static str = "The profiles that this account may check against, with the file names, size \
        limits and fail_on words that each takes. Call it before assure_check. Free.";
    const IS_READ_ONLY: bool = true;
    type Input = EmptyInput;

    fn handle_call(_: EmptyInput, context: &mut CallContext) -> Result<Value, Failure> {
        fetch_json(&mut context.api, "/v1/profiles", "the list of profiles", |body| body["profiles"].is_array())
    }
}

pub struct CheckTool;

impl AssureTool for CheckTool {
    const NAME: &'static str = "assure_check";
    const TITLE: &'static str = "Run an Assure check";
    const DESCRIPTION: &'static str = "Sends files to the hosted Assure API, checks them against a profile and returns \
        the verdict. Spends credit. Credential files, keys and connection passwords are refused, and for a postgresql \
        profile comments and SQL literals are withheld; all other text is sent. Input that already has a verdict \
        replays it free of charge for 30 days, whatever fail_on is. policy.exit is 0 for go, 1 for stop and 3 when \
        nothing could be read; read counts and not_established too, since green can come with nothing established. \
        On the outcome still_running, send the same call again: it waits for the same check. checker_timeout is \
        charged, and running that input again needs resubmit and is charged again.";
    const IS_READ_ONLY: bool = false;
    type Input = CheckInput;

    fn handle_call(mut input: CheckInput, context: &mut CallContext) -> Result<Value, Failure> {
        if input.files.is_empty() {
            return Err(create_argument_failure::<CheckInput>(ToolError::unusable_argument("files", "is empty")));
        }
        let upload = Upload::prepare(&input.profile, mem::take(&mut input.files))?;
        context.notices.extend(upload.get_withheld_counts().map(ToString::to_string));
        let submission = Submission::new(&input, &upload);
        let result = context.checks.run_check(&mut context.api, &submission, input.resubmit);
        if result.as_ref().is_err_and(requires_resubmit) {
            context.notices.push(RESUBMIT_NOTICE.into());
        }
        result
    }
}

pub struct FeedbackTool;

impl AssureTool for FeedbackTool {
    const NAME: &'static str = "assure_feedback";
    const TITLE: &'static str = "Send feedback to Assure";
    const DESCRIPTION: &'static str = "Sends a note to the makers of Assure: something that got in the way, a wrong \
        reading, or a gap in what it covers. Free. The note is stored, so leave out secrets and private code.";
    const IS_READ_ONLY: bool = false;
    type Input = FeedbackInput;

    fn handle_call(mut input: FeedbackInput, context: &mut CallContext) -> Result<Value, Failure> {
        // The API rejects a carriage return.
        input.text = input.text.replace("\r\n", "\n");
        let body = json!(input).to_string();
        let request = Request { body: Some(&body), ..Request::new(RequestKind::Feedback, "/v1/feedback") };
        let response = context.api.send_request(&request)?;
        request.validate_response(response, "a receipt", |body| body["schema"] == "assure.serve.feedback/v1")
    }
}

pub struct TreeTool;

impl AssureTool for TreeTool {
    const NAME: &'static str = "assure_tree";
    const TITLE: &'static str = "Assure proof tree";
    const DESCRIPTION: &'static str = "The proof tree of a finished check: what holds, what is disproven and what is \
        not established, with the evidence. Runs nothing. Needs the Premium plan or above.";
    const IS_READ_ONLY: bool = true;
    type Input = TreeInput;

    fn handle_call(input: TreeInput, context: &mut CallContext) -> Result<Value, Failure> {
        let Some(id) = CheckId::parse(&input.check_id) else {
            let error = ToolError::unusable_argument("check_id", "must be 32 lower-case hex digits");
            return Err(create_argument_failure::<TreeInput>(error));
        };
        let is_expected = |tree: &Value| {
            tree["schema"] == "assure.proof-tree/v1"
                && tree["check_id"] == id.as_str()
                && tree["header"]["check_id"] == id.as_str()
        };
        fetch_json(&mut context.api, &format!("{}/tree", id.to_url_path()), "this check's proof tree", is_expected)
    }
}

fn fetch_json(
    api: &mut ApiClient,
    path: &str,
    expected: &str,
    is_expected: impl Fn(&Value) -> bool,
) -> Result<Value, Failure> {
    let request = Request::new(RequestKind::Read, path);
    request.validate_response(api.send_request(&request)?, expected, is_expected)
}
