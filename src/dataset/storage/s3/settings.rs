//! How to reach a bucket: from the URL, the `AWS_*` variables and a location's options.

use std::collections::HashMap;
use std::error::Error;
use std::io::{self, ErrorKind};
use std::time::Duration;

use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey as Key};
use object_store::{Certificate, ClientOptions, RetryConfig};

use super::refusal::Refusal;
use crate::dataset::Location;
use crate::store::Bytes;
use crate::value::text::{Quoted, is_control};

/// Pairs of keys where an option for the first must not be mixed with a variable for the second.
const DISPLACES: [(Key, Key); 3] = [
    (Key::Endpoint, Key::S3Endpoint),
    (Key::AccessKeyId, Key::Token),
    (Key::DefaultRegion, Key::Region),
];

/// It holds credentials, so it has no `Debug`.
pub(super) struct Settings {
    pub(super) bucket: String,
    /// Without a slash at either end.
    pub(super) prefix: object_store::path::Path,
    options: HashMap<Key, String>,
}

impl Settings {
    /// `path` is what follows `s3://`. A refusal repeats no part of it, and no option's value.
    pub(super) fn new(location: &Location, path: &str) -> Result<Self, String> {
        let (bucket, prefix) = path.split_once('/').unwrap_or((path, ""));
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b".-_".contains(&byte);
        if bucket.contains([':', '@']) || path.contains('?') {
            return Err("an S3 location has no user, password or query; put the keys in \
                        AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
                .into());
        } else if bucket.trim_matches('.').is_empty() || !bucket.bytes().all(is_plain) {
            return Err("it names no bucket; write s3://bucket/prefix".into());
        }
        let prefix = object_store::path::Path::parse(prefix)
            .map_err(|_| "its prefix has an empty step, `.`, `..` or a control character")?;
        let settings = Self { bucket: bucket.to_owned(), prefix, options: options_of(location)? };
        if let Some(endpoint) = settings.endpoint() {
            let is_web = endpoint.starts_with("http://") || endpoint.starts_with("https://");
            if !is_web || endpoint.contains(['@', '?', '#', ' ']) {
                return Err("the endpoint must start with http:// or https://, and have no user, \
                            password or query"
                    .into());
            }
        }
        Ok(settings)
    }

    pub(super) fn endpoint(&self) -> Option<&str> {
        let endpoint = self.options.get(&Key::S3Endpoint).or(self.options.get(&Key::Endpoint));
        endpoint.map(|endpoint| endpoint.trim_end_matches('/'))
    }

    /// A client that gives up on a server after this much `silence`, however long a transfer takes.
    pub(super) fn client(&self, silence: Duration) -> io::Result<AmazonS3> {
        let is_plain_http = self.endpoint().is_some_and(|it| it.starts_with("http://"));
        let mut client = ClientOptions::new()
            .with_allow_http(is_plain_http)
            .with_timeout_disabled()
            .with_read_timeout(silence);
        if is_plain_http && self.options.contains_key(&Key::AccessKeyId) {
            // Nothing will use TLS, and reading the certificates takes longer than a request.
            client = client.with_no_system_certificates(true);
        } else {
            client =
                own_authorities()?.into_iter().fold(client, ClientOptions::with_root_certificate);
        }
        let retry_timeout = Duration::from_secs(20);
        let retry = RetryConfig { max_retries: 7, retry_timeout, ..RetryConfig::default() };
        let mut builder = AmazonS3Builder::new().with_client_options(client).with_retry(retry);
        for (&key, value) in &self.options {
            builder = builder.with_config(key, value);
        }
        builder.with_bucket_name(&self.bucket).build().map_err(|error| self.explain(&error))
    }

    /// The same failure with its way out, and without any credential.
    pub(super) fn explain(&self, error: &object_store::Error) -> io::Error {
        let has_keys = self.options.contains_key(&Key::AccessKeyId);
        let (mut report, mut root_cause) = (error.to_string(), String::new());
        for cause in std::iter::successors(error.source(), |&cause| cause.source()) {
            root_cause = cause.to_string();
            if !report.contains(&root_cause) {
                report = format!("{report}: {root_cause}");
            }
        }
        let refusal = Refusal::parse(&report);
        let mut text = refusal.as_ref().map_or_else(|| report.clone(), Refusal::to_string);
        let advice = if !has_keys && report.contains("/api/token") {
            Some(
                "no credentials were found, so set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
                    .into(),
            )
        } else if let Some(refusal) = &refusal {
            refusal.advice()
        } else if report.contains("redirect without LOCATION") {
            text = "the bucket is in another region".into();
            Some("set AWS_REGION to its own".into())
        } else if report.contains("HTTP error: ") {
            // Without keys, the server may be one that hands them out, which only the text names.
            if has_keys {
                text = format!("no answer from {}: {root_cause}", self.endpoint().unwrap_or("S3"));
            }
            Some("check the endpoint, the region and the network".into())
        } else {
            None
        };
        for secret in self.secrets() {
            text = text.replace(secret, "***");
        }
        text.retain(|c| !is_control(c));
        text.extend(advice.map(|advice| format!("; {advice}")));
        let is_denied = refusal.is_some_and(|refusal| refusal.is_denial());
        let kind = if is_denied { ErrorKind::PermissionDenied } else { ErrorKind::Other };
        io::Error::new(kind, text)
    }

    /// The longest first, since one may contain another.
    fn secrets(&self) -> Vec<&str> {
        let is_secret = |key: &Key| {
            ["access_key", "session_token", "customer_key", "proxy_url"]
                .iter()
                .any(|word| key.as_ref().contains(word))
        };
        let secrets = self.options.iter().filter(|(key, _)| is_secret(key));
        let mut secrets: Vec<_> = secrets.map(|(_, value)| value.as_str()).collect();
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        secrets
    }
}

/// The certificates in `AWS_CA_BUNDLE`, which are trusted beside the system's.
fn own_authorities() -> io::Result<Vec<Certificate>> {
    let Some(path) = std::env::var_os("AWS_CA_BUNDLE").filter(|path| !path.is_empty()) else {
        return Ok(Vec::new());
    };
    let read = || {
        Certificate::from_pem_bundle(&Bytes::read_unnamed(path.as_ref())?).map_err(io::Error::other)
    };
    read().map_err(|error| {
        io::Error::new(
            error.kind(),
            format!("cannot read AWS_CA_BUNDLE, {}: {error}", path.display()),
        )
    })
}

fn options_of(location: &Location) -> Result<HashMap<Key, String>, String> {
    let mut options = HashMap::new();
    for (name, value) in std::env::vars_os() {
        if let Some((name, value)) = name.to_str().zip(value.to_str())
            && name.starts_with("AWS_")
            && let Ok(key) = name.to_ascii_lowercase().parse::<Key>()
        {
            options.insert(key, value.to_owned());
        }
    }
    let mut given = HashMap::new();
    for (name, value) in &location.storage_options {
        let key = name.to_ascii_lowercase().parse::<Key>();
        let key = key.map_err(|_| format!("there is no storage option {}", Quoted(name)))?;
        given.insert(key, value.clone());
    }
    for (key, displaced) in DISPLACES {
        if given.contains_key(&key) {
            options.remove(&displaced);
        }
    }
    options.extend(given);
    options.retain(|_, value| !value.is_empty());
    let in_headers = [Key::AccessKeyId, Key::Token, Key::Region, Key::DefaultRegion];
    for key in in_headers.into_iter().chain([Key::Endpoint, Key::S3Endpoint]) {
        if options.get(&key).is_some_and(|value| value.contains(char::is_control)) {
            return Err(format!("{} has a line end or another control character", key.as_ref()));
        }
    }
    Ok(options)
}
