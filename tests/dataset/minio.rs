//! A prefix of its own for each test, on the MinIO that `.ci/with-minio` starts or on a mock.
//!
//! A test that needs MinIO is `#[ignore]`d, and has `minio` in its name or its module's.

use std::process::Command;

use ewah::dataset::Location;
use tempfile::TempDir;

/// Everything is given, so that nothing looks for credentials or an endpoint elsewhere.
pub struct Prefix {
    /// `s3://bucket/prefix`, with nothing under it yet.
    pub url: String,
    pub endpoint: String,
    pub key: String,
    pub secret: String,
    pub cache: TempDir,
}

impl Prefix {
    pub fn on_minio() -> Self {
        let [endpoint, bucket, key, secret] = ["ENDPOINT", "BUCKET", "KEY", "SECRET"].map(|name| {
            std::env::var(format!("EWAH_TEST_S3_{name}")).expect("run this under .ci/with-minio")
        });
        let url = format!("s3://{bucket}/test-{:016x}", fastrand::u64(..));
        Self { url, endpoint, key, secret, cache: tempfile::tempdir().unwrap() }
    }

    pub fn location(&self) -> Location {
        self.location_of(&self.url)
    }

    /// Another URL on the same server.
    pub fn location_of(&self, url: &str) -> Location {
        let location = Location::from(url).cache_dir(self.cache.path()).cache_size(1 << 30);
        self.variables()
            .into_iter()
            .fold(location, |it, (key, value)| it.storage_option(key, value))
    }

    /// Gives a command these settings as variables, and no other `AWS_*` variable.
    pub fn set_up<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        for (name, _) in std::env::vars_os() {
            if name.as_encoded_bytes().starts_with(b"AWS_") {
                command.env_remove(name);
            }
        }
        command.envs(self.variables()).env("EWAH_CACHE_DIR", self.cache.path())
    }

    fn variables(&self) -> [(&'static str, &str); 6] {
        [
            ("AWS_ENDPOINT_URL", &self.endpoint),
            ("AWS_REGION", "us-east-1"),
            ("AWS_ACCESS_KEY_ID", &self.key),
            ("AWS_SECRET_ACCESS_KEY", &self.secret),
            // A proxy that is set and then excluded takes the place of any in the environment.
            ("AWS_PROXY_URL", "http://127.0.0.1:1"),
            ("AWS_PROXY_EXCLUDES", "127.0.0.1"),
        ]
    }
}
