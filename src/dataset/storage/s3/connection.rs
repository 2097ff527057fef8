//! Blocking calls of an asynchronous client, from any thread and after a fork.

use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{io, process, thread};

use arc_swap::ArcSwapOption;
use futures_util::future::{AbortHandle, abortable, pending};
use object_store::aws::AmazonS3;
use tokio::runtime;

use super::settings::Settings;

const SILENCE: Duration = Duration::from_secs(30);

/// A server says nothing until it has the whole of a request.
const SILENCE_IN_UPLOADS: Duration = Duration::from_secs(300);

/// What even a slow line sends well within the usual silence.
const SMALL_UPLOAD_BYTES: usize = 256 << 10;

/// A client, and the thread that serves its sockets and timers.
pub(super) struct Connection {
    pub(super) settings: Settings,
    current: ArcSwapOption<Driver>,
}

struct Driver {
    /// A forked process has neither the thread nor a right to the sockets.
    process: u32,
    runtime: runtime::Handle,
    stop: AbortHandle,
    client: AmazonS3,
    uploader: OnceLock<AmazonS3>,
}

impl Connection {
    pub(super) fn new(settings: Settings) -> Self {
        Self { settings, current: ArcSwapOption::empty() }
    }

    /// Waits for `request`.
    pub(super) fn run<T: Send>(
        &self,
        request: impl AsyncFnOnce(&AmazonS3) -> object_store::Result<T> + Send,
    ) -> io::Result<T> {
        let driver = self.driver()?;
        self.wait(&driver, &driver.client, request)
    }

    /// As [`run`](Self::run), for a request that sends so many `bytes`, which may take long.
    pub(super) fn upload<T: Send>(
        &self,
        bytes: usize,
        request: impl AsyncFnOnce(&AmazonS3) -> object_store::Result<T> + Send,
    ) -> io::Result<T> {
        if bytes <= SMALL_UPLOAD_BYTES {
            return self.run(request);
        }
        let driver = self.driver()?;
        let uploader = match driver.uploader.get() {
            Some(uploader) => uploader,
            None => {
                let uploader = self.settings.client(SILENCE_IN_UPLOADS)?;
                driver.uploader.get_or_init(|| uploader)
            }
        };
        self.wait(&driver, uploader, request)
    }

    /// On a thread of its own, since the caller's may be one of another runtime and must not block
    /// on this one. That costs far less than the request.
    fn wait<T: Send>(
        &self,
        driver: &Driver,
        client: &AmazonS3,
        request: impl AsyncFnOnce(&AmazonS3) -> object_store::Result<T> + Send,
    ) -> io::Result<T> {
        let result = thread::scope(|scope| {
            let waiter = thread::Builder::new()
                .spawn_scoped(scope, || driver.runtime.block_on(request(client)))?;
            waiter.join().map_err(|_| io::Error::other("the S3 client failed; check its settings"))
        });
        result?.map_err(|error| self.settings.explain(&error))
    }

    fn driver(&self) -> io::Result<Arc<Driver>> {
        if let Some(driver) = self.current.load_full().filter(|it| it.process == process::id()) {
            return Ok(driver);
        }
        let driver = Arc::new(Driver::start(&self.settings)?);
        release(self.current.swap(Some(Arc::clone(&driver))));
        Ok(driver)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        release(self.current.swap(None));
    }
}

/// Dropping the parent's driver in a forked process would take its sockets out of the parent's poll.
fn release(driver: Option<Arc<Driver>>) {
    std::mem::forget(driver.filter(|driver| driver.process != process::id()));
}

impl Driver {
    fn start(settings: &Settings) -> io::Result<Self> {
        let client = settings.client(SILENCE)?;
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        let (handle, (stopped, stop)) = (runtime.handle().clone(), abortable(pending::<()>()));
        thread::Builder::new().name("ewah-s3".into()).spawn(move || runtime.block_on(stopped))?;
        let (process, uploader) = (process::id(), OnceLock::new());
        Ok(Self { process, runtime: handle, stop, client, uploader })
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.stop.abort();
    }
}
