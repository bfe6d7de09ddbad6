//! The parameters of the table check.

use assurance_core::column::ColumnRole;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::tools::directory::periods::PeriodArguments;
use crate::tools::pagination::PageInput;
use crate::tools::table_source::{SourceInput, TableInput};
use crate::tools::{DirectoryInput, ToolError};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    #[serde(flatten)]
    pub directory: DirectoryInput,
    #[serde(flatten)]
    pub source: SourceInput,
    /// Column of dates, timestamps or numbers (INV-0042).
    #[schemars(example = &"date")]
    pub column: Option<String>,
    /// Column whose values are each a series, such as a store or account.
    #[schemars(example = &"store", extend("x-placeholder" = "COLUMN"))]
    pub group_by: Option<String>,
    #[serde(flatten)]
    pub periods: PeriodArguments,
    /// Running balance to check. column then orders the files.
    #[schemars(example = &"Balance")]
    pub balance_column: Option<String>,
    /// Signed amounts.
    #[schemars(example = &"Amount")]
    pub amount_column: Option<String>,
    /// Or amounts to subtract,
    #[schemars(example = &"Debit")]
    pub debit_column: Option<String>,
    /// and amounts to add.
    #[schemars(example = &"Credit")]
    pub credit_column: Option<String>,
    #[serde(flatten)]
    pub table: TableInput,
    #[serde(flatten)]
    pub page: PageInput,
}

/// A column that the caller named.
#[derive(Clone, Copy)]
pub(super) struct NamedColumn<'a> {
    pub role: ColumnRole,
    pub parameter: &'static str,
    pub name: &'a str,
}

impl Input {
    pub(super) fn list_columns(&self) -> Vec<NamedColumn<'_>> {
        let columns = [
            (ColumnRole::Key, "column", &self.column),
            (ColumnRole::Group, "group_by", &self.group_by),
            (ColumnRole::Balance, "balance_column", &self.balance_column),
            (ColumnRole::Credit, "amount_column", &self.amount_column),
            (ColumnRole::Credit, "credit_column", &self.credit_column),
            (ColumnRole::Debit, "debit_column", &self.debit_column),
        ];
        columns
            .into_iter()
            .filter_map(|(role, parameter, name)| Some(NamedColumn { role, parameter, name: name.as_deref()? }))
            .collect()
    }

    pub(super) fn get_column_name(&self, role: ColumnRole) -> &str {
        self.list_columns().into_iter().find(|column| column.role == role).map_or("", |column| column.name)
    }

    /// Rejects arguments that would have no effect, or that contradict each other.
    pub(super) fn check_combination(&self) -> Result<(), ToolError> {
        let columns = self.list_columns();
        for (index, column) in columns.iter().enumerate() {
            if let Some(earlier) =
                columns[..index].iter().find(|earlier| earlier.name.eq_ignore_ascii_case(column.name))
            {
                let reason = format!("is also given as {}, and each needs its own column", earlier.parameter);
                return Err(ToolError::invalid_argument(column.parameter, column.name, reason));
            }
        }
        let amounts: Vec<_> =
            columns.iter().filter(|column| matches!(column.role, ColumnRole::Credit | ColumnRole::Debit)).collect();
        match (amounts.as_slice(), &self.balance_column) {
            ([], None) if self.column.is_none() => Err(ToolError::missing_argument(&["column", "balance_column"])),
            ([], None) if self.table.decimal.is_some() => {
                Err(ToolError::dependent_argument("decimal", "balance_column"))
            }
            ([], None) => Ok(()),
            ([amount, ..], None) => Err(ToolError::dependent_argument(amount.parameter, "balance_column")),
            ([], Some(_)) => Err(ToolError::missing_argument(&["amount_column", "debit_column"])),
            ([first, second, ..], _) if self.amount_column.is_some() => {
                Err(ToolError::conflicting_arguments(first.parameter, second.parameter))
            }
            ([_], _) if self.credit_column.is_some() => {
                Err(ToolError::dependent_argument("credit_column", "debit_column"))
            }
            _ => self.check_periods_with_balance(),
        }
    }

    fn check_periods_with_balance(&self) -> Result<(), ToolError> {
        let periods = &self.periods;
        let checks_periods = periods.range.period_range.is_some() || periods.range.cadence.is_some();
        let dependencies = [
            ("period_range", periods.range.period_range.is_some(), "column", self.column.is_some()),
            ("cadence", periods.range.cadence.is_some(), "column", self.column.is_some()),
            ("date_order", periods.range.date_order.is_some(), "column", self.column.is_some()),
            ("skip", periods.skip.as_ref().is_some_and(|skips| !skips.is_empty()), "cadence", checks_periods),
            ("skip_file", periods.skip_file.is_some(), "cadence", checks_periods),
            ("fiscal_year_start", periods.range.fiscal_year_start.is_some(), "cadence", checks_periods),
        ];
        match dependencies.into_iter().find(|&(_, is_given, _, is_satisfied)| is_given && !is_satisfied) {
            Some((parameter, _, required, _)) => Err(ToolError::dependent_argument(parameter, required)),
            None => Ok(()),
        }
    }
}
