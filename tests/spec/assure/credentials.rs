//! Credentials are rejected before any request, and text that only resembles one is sent.

use super::*;

const PYTHON_PROFILE: &str = "python-auth-declared-model";
const PASSWORD: &str = "Tr0ub4dor";

#[track_caller]
fn assert_line_rejected(session: &mut Session, profile: &str, name: &str, line: &str) {
    let failure = session.assert_file_rejected(profile, name, &format!("\n\r\n{}\n", line.replace("PW", PASSWORD)));
    assert_eq!(failure["outcome"], "secret_in_input", "{line}");
    assert_contains(&failure["reason"], &format!("{name:?} line 3 "));
    assert!(!failure.to_string().contains(PASSWORD));
}

#[test]
fn credential_files_are_rejected_by_name() {
    let mut session = Session::new();
    for name in [
        "raw/.env",
        "raw/repository/.ENV.production",
        "raw/repository/prod.env",
        "raw\\.env",
        "raw/server.key",
        "raw/repository/.ssh/id_ed25519",
        "raw/.pgpass",
        "raw/REDACTION-MANIFEST.json",
        "redaction-manifest.json",
    ] {
        for profile in [PYTHON_PROFILE, POSTGRESQL_PROFILE] {
            let failure = session.assert_file_rejected(profile, name, "{}");
            assert_eq!(failure["outcome"], "secret_in_input");
            assert_contains(&failure["reason"], &format!("{name:?}"));
        }
    }
    let files = json!({"raw/migrations/env.py": "", "raw/key.py": "", "raw/credentials.py": "", "raw/id_rsa.pub": ""});
    assert_eq!(session.upload_files(PYTHON_PROFILE, files).len(), 4);
}

#[test]
fn credential_is_rejected_with_its_file_and_line_but_not_its_value() {
    let mut session = Session::new();
    // Assembled at run time, so that secret scanners do not report this file.
    let private_keys =
        ["", "RSA ", "OPENSSH ", "ENCRYPTED "].map(|kind| format!("-----BEGIN {kind}PRIVATE KEY-----\nPW"));
    let tokens = [format!("asr_1234abcd_PW{}", "x".repeat(34)), format!("ghp_PW{}", "x".repeat(27)), KEY.into()];
    let connection_strings = [
        "URL = 'postgresql://app:PW@db.invalid/app'",
        "redis://:PW@cache.invalid",
        "mysql+pymysql://me@corp:a/PW@db.invalid",
        "app:PW@tcp(db.invalid)/app",
        "jdbc:postgresql://db.invalid/app?user=app&password=PW",
        "connect(\"host=db.invalid user=app password=PW\")",
        "connect(\"dbname = app password = 'PW and more'\")",
        "connect(\"user=app connect_timeout=5 password=PW\")",
        "connect('password=PW host=db.invalid')",
        "Server=db.invalid;User Id=app;Pwd=PW;",
        "'Server=tcp:db.invalid,1433;Password=PW'",
        "'Password=PW;Initial Catalog=app'",
        "dsn += ' password=PW'",
        "jdbc:oracle:thin:app/PW@//db.invalid",
        "PGPASSWORD=PW psql",
        r#"{"url": "postgres:\/\/app:PW\u0040db.invalid"}"#,
    ];
    for line in private_keys.iter().chain(&tokens).map(String::as_str).chain(connection_strings) {
        assert_line_rejected(&mut session, PYTHON_PROFILE, "raw/repository/settings.py", line);
    }
    let failure = session.assert_file_rejected(PYTHON_PROFILE, "raw/service.ini", "[app]\nuser=app\npassword=a\n");
    assert_contains(&failure["reason"], "line 3 ");
    assert_line_rejected(&mut session, "mysql-declared-model", "raw/submission.json", r#"{"password": "PW"}"#);
}

#[test]
fn secret_in_a_postgresql_setting_is_rejected() {
    let mut session = Session::new();
    for (name, line) in [
        ("raw/postgresql.auto.conf", "primary_conninfo = 'user=replica password=PW host=db.invalid'"),
        ("raw/postgresql.auto.conf", "primary_conninfo = 'password=''PW'''"),
        ("raw/postgresql.conf", r"primary_conninfo 'password = \'PW\''"),
        ("raw/postgresql.conf", "primary_conninfo = 'postgresql://replica:PW@db.invalid'"),
        ("raw/postgresql.conf", "archive_command = 'sshpass -p PW scp %p backup.invalid:'"),
        ("raw/postgresql.conf", "archive_command = 'curl -T %p -u backup:PW backup.invalid'"),
        ("raw/postgresql.conf", "ssl_passphrase_command = 'echo PW'"),
        ("raw/conf.d/app.conf", "app.jwt_secret = 'PW'"),
        ("raw/conf.d/app.conf", "app.jwt_secret 'PW'"),
        ("raw/pg_hba.conf", "host all all all ldap ldapbindpasswd=\"PW\""),
        ("raw/pg_hba.conf", "host all all all radius radiussecrets=PW"),
        ("raw/catalog_snapshot.json", r#"{"rolconfig": ["app.api_key=PW"]}"#),
        ("raw/pg_hba.conf", "host all all all ldap ldapbindpasswd=\" PW\""),
        ("raw/pg_hba.conf", "host all all all ldap ldapbindpasswd=\\\nPW"),
        ("raw/postgresql.conf", "primary_conninfo = 'password='' PW'''"),
        ("raw/catalog_snapshot.json", r#"[{"name": "app.jwt_secret", "setting": "PW"}]"#),
        ("raw/catalog_snapshot.json", r#"{"app.jwt_secret": "PW"}"#),
        ("raw/clients.json", r#"{"user": "app", "password": "PW"}"#),
        ("raw/catalog_snapshot.json", r#"{"subconninfo": "password=PW"}"#),
    ] {
        assert_line_rejected(&mut session, POSTGRESQL_PROFILE, name, line);
    }
}

#[test]
fn text_that_only_resembles_a_credential_is_sent_unchanged() {
    let mut session = Session::new();
    let source_code = [
        "connect(host=host, user=user, password=password)",
        "connect(\n    host=host,\n    password=password,\n)",
        "password = request.form['password']  # check the password",
        "f'postgresql://{user}:{password}@{host}/app'",
        "f'postgresql://app:{settings.DB_PASSWORD}@db.invalid'",
        r"re.sub(r'password=(\S+)', 'password=***', 'password='+text)",
        "'host=%s password=%s' % (host, password)",
        "'host=db.invalid password=' + password",
        "f\"host={host} password='{password}'\"",
        "`mysql://app:${process.env.PASSWORD}@db.invalid`",
        "postgresql://app:<password>@db.invalid postgresql://app:***@db.invalid postgresql://app@db.invalid",
        "# Parses postgresql://user:password@host:port/database",
        r#"{"password": "Enter your password"}"#,
        "https://registry.invalid:4873/@scope/package",
        "-----BEGIN CERTIFICATE----- -----BEGIN PUBLIC KEY-----",
    ];
    let settings = [
        "password_encryption = scram-sha-256",
        "ssl_key_file = 'server.key'",
        "primary_conninfo = 'user=replica passfile=''/var/lib/postgresql/.pgpass'' host=db.invalid'",
        "archive_command = 'PGPASSWORD=$BACKUP_PASSWORD backup %p'",
        "primary_conninfo = 'password='''' user=replica'",
        "app.require_password = on",
        "app.jwt_secret = ''",
        "!collect_pg-withheld line 1 reason secret setting app.jwt_secret",
    ];
    let snapshots =
        [r#"[{"name": "app.secret", "setting": "<withheld>"}, {"name": "ssl_ciphers", "setting": "HIGH"}]"#];
    let rules = ["host all all 10.0.0.0/8 password clientcert=verify-full"];
    for (profile, name, texts) in [
        (PYTHON_PROFILE, "raw/repository/app.py", &source_code[..]),
        (POSTGRESQL_PROFILE, "raw/postgresql.conf", &settings),
        (POSTGRESQL_PROFILE, "raw/catalog_snapshot.json", &snapshots),
        (POSTGRESQL_PROFILE, "raw/pg_hba.conf", &rules),
    ] {
        for text in texts {
            assert_eq!(session.upload_files(profile, json!({name: text}))[name], *text);
        }
    }
}

#[test]
fn credential_in_any_other_argument_is_rejected() {
    let mut session = Session::new();
    let url = format!("postgres://app:{PASSWORD}@db.invalid");
    for (tool, arguments) in [
        ("assure_feedback", json!({"text": format!("It fails for {url}")})),
        ("assure_check", with_field(create_check_arguments("{}"), "scope_binding", json!({"tokens": [url]}))),
        ("assure_check", with_field(create_check_arguments("{}"), "files", json!({&url: ""}))),
        ("assure_check", with_field(create_check_arguments("{}"), "files", json!({"raw/a": url}).to_string().into())),
    ] {
        let failure = session.call_error(tool, arguments);
        assert_eq!(failure["outcome"], "secret_in_input");
        assert!(!failure.to_string().contains(PASSWORD));
    }
    assert!(session.api.take_requests().is_empty());
}
