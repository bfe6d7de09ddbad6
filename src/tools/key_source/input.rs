//! The parameters of an expected set, which tools flatten into their inputs.

use assurance_core::keys::KeyNormalizer;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{KeySource, SourceArguments, check_read_options};
use crate::tools::table_source::TextInput;
use crate::tools::{Context, DirectoryInput, ToolError};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct ExpectedInput {
    /// Every key that should be covered.
    #[schemars(example = ["a.md", "b.md"], extend("x-list-only" = true))]
    pub expected: Option<Vec<String>>,
    #[serde(flatten)]
    pub files: ExpectedFileInput,
    /// Such as INV-0001..INV-0500, or dates.
    #[schemars(example = &"INV-0001..INV-0500", extend("x-placeholder" = "FIRST..LAST"))]
    pub expected_range: Option<String>,
}

/// The sources of an expected set that are on disk.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct ExpectedFileInput {
    /// Expect the matching files. ! excludes.
    #[serde(default)]
    #[schemars(example = ["src/**/*.rs", "!src/generated/**"])]
    pub expected_glob: Vec<String>,
    /// A file of keys: lines, JSON or a table.
    #[schemars(example = &"orders.csv")]
    pub expected_file: Option<String>,
    /// Its column or JSON field.
    #[schemars(example = &"order_id")]
    pub expected_column: Option<String>,
    /// Its sheet.
    #[schemars(example = &"Orders")]
    pub expected_sheet: Option<String>,
    #[serde(flatten)]
    pub text: TextInput,
}

impl ExpectedInput {
    /// For a tool whose own `source_parameter` gives the expected set.
    ///
    /// # Errors
    /// Fails if any parameter here has a value other than an empty list.
    pub fn check_unused(&self, source_parameter: &str) -> Result<(), ToolError> {
        let arguments = self.to_arguments()?;
        if let Some(parameter) = arguments.list_given_sources().first() {
            return Err(ToolError::conflicting_arguments(parameter, source_parameter));
        }
        arguments.check_combination()?;
        check_read_options(&[&arguments])
    }

    /// # Errors
    /// As [`SourceArguments::load`].
    pub fn load(
        &self,
        directory: &DirectoryInput,
        normalizer: &KeyNormalizer,
        context: &Context,
    ) -> Result<KeySource, ToolError> {
        let arguments = self.to_arguments()?;
        check_read_options(&[&arguments])?;
        arguments.load(directory, normalizer, context)
    }

    /// # Errors
    /// Fails if a read option is invalid.
    pub fn to_arguments(&self) -> Result<SourceArguments<'_>, ToolError> {
        Ok(SourceArguments {
            source_parameters: &["expected", "expected_glob", "expected_file", "expected_range"],
            list: self.expected.as_deref(),
            range: self.expected_range.as_deref(),
            ..self.files.to_arguments()?
        })
    }
}

impl ExpectedFileInput {
    /// The caller adds its list and `source_parameters`.
    ///
    /// # Errors
    /// Fails if a read option is invalid.
    pub fn to_arguments(&self) -> Result<SourceArguments<'_>, ToolError> {
        Ok(SourceArguments {
            globs: &self.expected_glob,
            file: self.expected_file.as_deref(),
            column: self.expected_column.as_deref(),
            sheet: self.expected_sheet.as_deref(),
            read_options: self.text.to_read_options()?,
            ..SourceArguments::default()
        })
    }
}
