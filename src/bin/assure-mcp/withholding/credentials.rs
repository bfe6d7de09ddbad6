//! Recognizes credentials by file name and by pattern.

use regex::{Captures, Regex, regex};

use super::get_extension;

const LOCAL_ONLY_FILE_NAMES: &[&str] = &[
    "redaction-manifest.json",
    ".envrc",
    ".git-credentials",
    ".htpasswd",
    ".my.cnf",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    "credentials",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "id_rsa",
    "pgpass",
    "pgpass.conf",
];
const LOCAL_ONLY_EXTENSIONS: &[&str] = &["env", "jks", "key", "keystore", "keytab", "p12", "pem", "pfx", "ppk"];
const LOCAL_ONLY_PREFIXES: &[&str] = &[".env.", ".env-", ".env_"];

pub struct Credential {
    pub kind: CredentialKind,
    /// A byte offset on the credential's line.
    pub offset: usize,
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum CredentialKind {
    #[error("a private key")]
    PrivateKey,
    #[error("an Assure API key")]
    AssureKey,
    #[error("an access token or a password hash")]
    Token,
    #[error("a password in a connection string")]
    ConnectionPassword,
    #[error("a password or secret in a setting")]
    SecretSetting,
}

/// `base_name` is in lower case.
pub fn is_local_only_file(base_name: &str) -> bool {
    LOCAL_ONLY_FILE_NAMES.contains(&base_name)
        || LOCAL_ONLY_EXTENSIONS.contains(&get_extension(base_name))
        || LOCAL_ONLY_PREFIXES.iter().any(|prefix| base_name.starts_with(prefix))
}

/// Applies the patterns that hold for any text, including source code, where `password=password` is no credential.
pub fn find_credential(text: &str) -> Option<Credential> {
    find_key_or_token(text).or_else(|| {
        let offset = find_url_password(text).or_else(|| find_keyword_password(text))?;
        Some(Credential { kind: CredentialKind::ConnectionPassword, offset })
    })
}

/// Applies the stricter patterns for one line of PostgreSQL configuration, where every value is a constant.
pub fn find_secret_setting(line: &str) -> Option<Credential> {
    let offset = find_secret_assignment(line).or_else(|| find_secret_argument(line))?;
    Some(Credential { kind: CredentialKind::SecretSetting, offset })
}

/// Whether a setting, an option or a variable called `name` holds a secret.
pub fn is_secret_name(name: &str) -> bool {
    regex!(
        r"(?ix) (?: password | passwd | passphrase | secrets? | _pwd | [._] token
                  | (?: api | access | secret | private | license | encryption ) _? key ) $"
    )
    .is_match(name)
}

/// False for an empty value, a boolean or a placeholder.
pub fn is_secret_value(value: &str) -> bool {
    !is_placeholder(value) && !regex!(r"(?i)^(?:on|off|true|false)?$").is_match(value)
}

/// `app.jwt_secret = 'x'`, `ldapbindpasswd=x`, or `password=x` inside a quoted value. A custom setting may omit `=`.
fn find_secret_assignment(line: &str) -> Option<usize> {
    for assignment in regex!(r"^\s*\w+\.[\w.]+\s+=?\s*|[\w.]+\s*=\s*").find_iter(line) {
        let name = assignment.as_str().trim_end().trim_end_matches('=').trim_end();
        if is_secret_name(name) && is_secret_value(read_value(&line[assignment.end()..])) {
            return Some(assignment.start());
        }
    }
    None
}

/// The start of the first word of the value that `text` begins with. In a quoted setting, a quote is `''` or `\'`.
fn read_value(text: &str) -> &str {
    let empty_value = regex!(r#"^(?:(?:\\?')+|"")(?:\s*$|\s+\w+=)"#);
    // The length is limited so that a line of many assignments takes linear time.
    let first_word = regex!(r#"^(?:\\?['"]|\s)*(?<value>[^\s'"]{0,64})"#);
    match first_word.captures(text).and_then(|captures| captures.name("value")) {
        Some(value) if !empty_value.is_match(text) => value.as_str(),
        _ => "",
    }
}

/// An argument in `archive_command`, `restore_command` or `ssl_passphrase_command`.
fn find_secret_argument(line: &str) -> Option<usize> {
    let argument = regex!(
        r#"(?x) (?: --password \s+ | sshpass \s+ -p \s* | curl \s [^|;&]*? (?: -u | --user ) \s+ [^\s:]+ :
                  | ssl_passphrase_command [\s=']+ (?: /bin/ )? (?: echo | printf ) \s+ )
           ['"\\]* (?<value> [^\s'"\\]+ )"#
    );
    find_value(argument, line, is_secret_value)
}

fn find_key_or_token(text: &str) -> Option<Credential> {
    let patterns: [(CredentialKind, &Regex); 3] = [
        (CredentialKind::PrivateKey, regex!(r"-- ?BEGIN [A-Z0-9 ]*PRIVATE KEY|PuTTY-User-Key-File-[0-9]")),
        (CredentialKind::AssureKey, regex!(r"asr_[0-9a-fA-F]{8}_[A-Za-z0-9_-]{20}")),
        (
            CredentialKind::Token,
            regex!(
                r"(?x-u) \b (?: gh[pousr]_\w{36} | github_pat_\w{40} | glpat-[\w-]{20} | xox[abpr]-\d[\w-]{20}
                              | [rs]k_live_\w{20} | sk-(?:ant|proj)-[\w-]{30} | AKIA[A-Z2-7]{16}\b
                              | SCRAM-SHA-256\$\d+: )"
            ),
        ),
    ];
    patterns.into_iter().find_map(|(kind, pattern)| Some(Credential { kind, offset: pattern.find(text)?.start() }))
}

/// `scheme://user:password@host`, MySQL's `user:password@tcp(host)` and Oracle's `user/password@host`.
fn find_url_password(text: &str) -> Option<usize> {
    // The first alternative is the syntax as documentation writes it, and has no `value`.
    let user_info = regex!(r#"://(?:user(?:name)?:password@|[^\s/:'"\[]*:(?<value>[^\s@'"]+)@)"#);
    let mysql_dsn = regex!(r#"\w:(?<value>[^\s@:'"]+)@(?:tcp|unix)\("#);
    let oracle_url = regex!(r#"jdbc:oracle:\w+:[^\s/@]+/(?<value>[^\s@'"]+)@"#);
    // In `https://host:8080/@scope`, the text after the colon is a port and a path.
    let is_password = |value: &str| is_constant(value) && !regex!(r"^[0-9]{1,5}[/?#]").is_match(value);
    [user_info, mysql_dsn, oracle_url].into_iter().find_map(|pattern| find_value(pattern, text, is_password))
}

/// `password=value` as a parameter of a libpq, ODBC or JDBC connection string, or as a client's environment variable.
fn find_keyword_password(text: &str) -> Option<usize> {
    let after_other_parameter = regex!(
        r#"(?ix) (?-u:\b)
           (?: host | hostaddr | port | dbname | user | sslmode | server | data\ source | database | uid | user\ id
             | username )
           \ * = \ * (?: '[^'\n]*' | [^\s,;()]+ ) (?: [\ ;]+ [a-z_\ ]+ = [^\s,;()]+ )* [\ ;]+
           (?: password | sslpassword | pwd ) \ * = \ * (?: \\?'{1,2} )? (?<value> [^\s;'"+,)] [^\s;'"]* )"#
    );
    let after_quote_or_semicolon = regex!(r#"(?i)['";] ?(?:password|pwd)='{0,2}(?<value>[^\s;'"+,()\[\\][^\s;'"]*)"#);
    // As in a connection service file. Keyword arguments on separate lines have commas.
    let on_separate_line =
        regex!(r#"(?im)(?:host|port|dbname|user)=[^\s,()]+\r?\n[ \t]*password=(?<value>[^\s,()'"]+)(?:['"]|\r?$)"#);
    let query_parameter = regex!(r#"(?i)://[^\s'"]*[?&;](?:password|sslpassword|pwd)=(?<value>[^\s&;'"]+)"#);
    let variable = regex!(r#"(?:PGPASSWORD|MYSQL_PWD|AWS_SECRET_ACCESS_KEY)='?(?<value>[^\s'"]+)"#);
    let patterns: [&Regex; 5] =
        [after_other_parameter, after_quote_or_semicolon, on_separate_line, query_parameter, variable];
    patterns.into_iter().find_map(|pattern| find_value(pattern, text, is_constant))
}

/// The offset of the first `value` group of `pattern` that `is_secret` accepts.
fn find_value(pattern: &Regex, text: &str, is_secret: impl Fn(&str) -> bool) -> Option<usize> {
    let mut values = pattern.captures_iter(text).filter_map(|captures: Captures| captures.name("value"));
    values.find(|value| is_secret(value.as_str())).map(|value| value.start())
}

/// False for a format string's field, such as `{password}` or `%(password)s`, and for a placeholder.
fn is_constant(value: &str) -> bool {
    !is_placeholder(value) && !regex!(r"^(?:#?\{[^}]*\}|\{\{?[\w.(\[]*$|%(?:\(\w+\))?[sv](?:\W|$))").is_match(value)
}

/// A shell expansion, or a value that has already been redacted.
fn is_placeholder(value: &str) -> bool {
    regex!(r"^(?:\$[{(]|\$[A-Z_][A-Z0-9_]*$|\*+$|<[\w-]+>|(?i:[<\[](?:withheld|redacted|collect_pg)))").is_match(value)
}
