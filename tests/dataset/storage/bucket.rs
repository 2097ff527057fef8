//! What is special to S3: lost replies, conditional puts, credentials and the cache.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::mock::{Fault, Mock};
use super::*;
use crate::minio::Prefix;

fn mock_with_sample() -> (Mock, Location) {
    let mock = Mock::start();
    let location = mock.prefix.location();
    sample("old", 4).save(&location).unwrap();
    (mock, location)
}

fn part_keys(mock: &Mock) -> Vec<String> {
    mock.state().objects.keys().filter(|key| !key.contains("manifests/")).cloned().collect()
}

fn cached(prefix: &Prefix) -> Vec<PathBuf> {
    let folder = prefix.cache.path().join("parts");
    files_in(&folder).iter().map(|name| folder.join(name)).collect()
}

fn count_requests(mock: &Mock, start: &str) -> usize {
    std::mem::take(&mut mock.state().log).iter().filter(|line| line.starts_with(start)).count()
}

#[test]
fn a_commit_whose_reply_is_lost_counts_once() {
    // After 500 the client sends it again and is refused; after 400 it gives up.
    for (status, is_superseded) in [(500, false), (500, true), (400, false), (400, true)] {
        let (mock, location) = mock_with_sample();
        let (is_first, other) = (AtomicBool::new(true), location.clone());
        mock.set_hook(move |request| {
            if !request.is_commit() || !is_first.swap(false, Relaxed) {
                return Fault::None;
            }
            let other = other.clone();
            let meanwhile = move || drop(is_superseded.then(|| tag(other, 2, "later")));
            Fault::LoseReply(status, Box::new(meanwhile))
        });
        let mut runs = 0;
        let saved = Dataset::change(&location, |dataset| {
            runs += 1;
            tagged(dataset, 1, "new")
        });
        assert_eq!((saved.unwrap().version(), runs), (Some(2), 1));
        assert_eq!(tags_at(&location), if is_superseded { "later new old" } else { "new old" });
        assert_eq!(part_keys(&mock).len(), 4);
    }
}

#[test]
fn parts_that_may_be_committed_are_kept() {
    let (mock, location) = mock_with_sample();
    let is_down = AtomicBool::new(false);
    mock.set_hook(move |request| match request.method.as_str() {
        "GET" if is_down.load(Relaxed) => Fault::Refuse(400, String::new()),
        _ if request.is_commit() => {
            is_down.store(true, Relaxed);
            Fault::LoseReply(400, Box::new(|| ()))
        }
        _ => Fault::None,
    });
    assert_says(Dataset::change(&location, |it| tagged(it, 1, "new")), &["unknown whether"]);
    mock.set_hook(|_| Fault::None);
    assert_eq!(tags_at(&location), "new old");
    assert_eq!(Dataset::vacuum(&location).unwrap().files, 1);
}

#[test]
fn a_failed_clean_up_is_reported_as_committed() {
    let (mock, location) = mock_with_sample();
    let is_committed = AtomicBool::new(false);
    mock.set_hook(move |request| {
        is_committed.fetch_or(request.is_commit(), Relaxed);
        let is_refused = request.method == "POST" && is_committed.load(Relaxed);
        if is_refused { Fault::Refuse(403, String::new()) } else { Fault::None }
    });
    let changed = Dataset::change(&location, |it| tagged(it, 1, "new"));
    assert_says(changed, &["committed as version 2", "s3:DeleteObject"]);
    assert_eq!(tags_at(&location), "new old");
}

#[test]
fn a_store_without_conditional_puts_is_only_read() {
    let (mock, location) = mock_with_sample();
    let before = mock.state().objects.clone();
    let assert_refused = |location: &Location| {
        assert_eq!(problem(sample("new", 2).save(location)), DatasetProblem::NoConditionalPut);
        assert_eq!(problem(Dataset::vacuum(location)), DatasetProblem::NoConditionalPut);
        assert_says(Dataset::change(location, |it| tagged(it, 1, "new")), &["conditional puts"]);
        assert_eq!(tags_at(location), "old");
        assert!(mock.state().objects == before);
    };
    assert_refused(&location.clone().storage_option("aws_conditional_put", "disabled"));
    mock.set_hook(|_| Fault::IgnoreCondition);
    assert_refused(&location);
}

#[test]
fn no_message_has_a_credential() {
    let (mock, location) = mock_with_sample();
    let Prefix { key, secret, endpoint, .. } = &mock.prefix;
    let assert_hidden = |location: Location, words: &str| {
        let error = Dataset::open(&location).unwrap_err();
        let all = format!("{error} {error:?} {location} {location:?}");
        assert!(all.contains(words), "{all}");
        assert!(![key, secret, "other-key"].iter().any(|it| all.contains(it)), "{all}");
    };
    let at = |url: String| mock.prefix.location_of(&url);
    assert_hidden(at(format!("s3://{key}:{secret}@bucket/shop")), "AWS_ACCESS_KEY_ID");
    assert_hidden(at(format!("s3://bucket/shop?X-Amz-Credential={key}")), "query");
    assert_hidden(at(format!("gs://{key}:{secret}@bucket/shop")), "gs:// is not supported");
    let with_user = endpoint.replace("://", &format!("://{key}:{secret}@"));
    assert_hidden(location.clone().storage_option("aws_endpoint", with_user), "endpoint");
    assert_hidden(location.clone().storage_option("aws_secrte", secret), "aws_secrte");
    assert_hidden(location.clone().storage_option("access_key_id", format!("{key}\n")), "line end");

    let echo =
        format!("<Error><Code>BadKey</Code><Id>{key}</Id><Message>other-key</Message></Error>");
    mock.set_hook(move |_| Fault::Refuse(403, echo.clone()));
    assert_hidden(location.clone(), "403 Forbidden (BadKey)");
    let echo = format!("no such user: {key} other-key");
    mock.set_hook(move |_| Fault::Refuse(400, echo.clone()));
    assert_hidden(location, "400");
}

#[test]
fn every_spelling_of_a_prefix_is_one_dataset() {
    let (mock, _) = mock_with_sample();
    for url in ["s3://bucket/shop/", "s3a://bucket/shop", "S3://bucket/shop"] {
        assert_eq!(tags_at(mock.prefix.location_of(url)), "old");
    }
    assert_eq!(cached(&mock.prefix).len(), 4);
    for url in ["s3://", "s3:///shop", "s3://bucket/a//b", "s3://bucket/../shop"] {
        let refusal = problem(Dataset::open(mock.prefix.location_of(url)));
        assert!(matches!(refusal, DatasetProblem::BadLocation(_)), "{url}");
    }
    let neighbour = mock.prefix.location_of("s3://bucket/sho");
    assert_eq!(problem(Dataset::open(neighbour)), DatasetProblem::NoDataset);
}

#[test]
fn objects_of_others_are_never_touched() {
    let (mock, location) = mock_with_sample();
    let whole_bucket = mock.prefix.location_of("s3://bucket");
    assert_eq!(
        problem(sample("new", 2).save(whole_bucket)),
        DatasetProblem::Foreign("shop".into())
    );
    for name in ["notes.txt", "manifests/notes.txt"] {
        mock.state().objects.insert(format!("shop/{name}"), b"mine".into());
        assert_eq!(problem(sample("new", 2).save(&location)), DatasetProblem::Foreign(name.into()));
        Dataset::vacuum(&location).unwrap();
        assert!(mock.state().objects.remove(&format!("shop/{name}")).is_some());
    }
}

#[test]
fn the_newest_of_many_versions_takes_few_requests() {
    let (mock, location) = mock_with_sample();
    let key = |version: u64| format!("shop/manifests/version-{version:012}.json");
    let first = String::from_utf8(mock.state().objects[&key(1)].clone()).unwrap();
    for newest in [1000, 1001, 2000, 2001, 4000, 10_500] {
        mock.state().objects.extend((1..newest).map(|version| (key(version), Vec::new())));
        let text = first.replace("\"version\": 1,", &format!("\"version\": {newest},"));
        mock.state().objects.insert(key(newest), signed(&text).into());
        count_requests(&mock, "");
        assert_eq!(Dataset::open(&location).unwrap().version(), Some(newest));
        assert!(count_requests(&mock, "") <= 10);
    }
}

#[test]
fn the_cache_saves_downloads_mends_itself_and_forgets_old_parts() {
    let (mock, location) = mock_with_sample();
    let downloads = || {
        count_requests(&mock, "");
        tags_at(&location);
        count_requests(&mock, "GET shop/part-")
    };
    assert_eq!([downloads(), downloads()], [4, 0]);

    let copies = cached(&mock.prefix);
    let mut bytes = fs::read(&copies[0]).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(&copies[0], bytes).unwrap();
    fs::write(&copies[1], "").unwrap();
    fs::copy(&copies[3], &copies[2]).unwrap();
    assert_eq!([downloads(), downloads()], [3, 0]);

    let elsewhere = tempfile::tempdir().unwrap();
    tag(location.clone().cache_dir(elsewhere.path()), 1, "new");
    Dataset::open(&location).unwrap();
    assert_eq!(cached(&mock.prefix).len(), 3);
    mock.state().objects.clear();
    assert!(Dataset::open(&location).is_err() && cached(&mock.prefix).is_empty());
}

#[test]
fn the_cache_stays_within_its_size() {
    let (mock, location) = mock_with_sample();
    let half = Dataset::open(&location).unwrap().size_in_bytes() / 2;
    for size in [0, half] {
        assert_eq!(tags_at(location.clone().cache_size(size)), "old");
        let used: u64 = cached(&mock.prefix).iter().map(|it| it.metadata().unwrap().len()).sum();
        assert!(used <= size && (used > 0) == (size > 0));
    }
}

#[test]
fn many_small_parts_stay_within_the_size_of_the_cache() {
    let mock = Mock::start();
    let mut builder = TagIndex::builder();
    for id in 0..1000 {
        builder.add(id, ["old"]).unwrap();
    }
    let dataset = Dataset::from(builder.build().unwrap()).with_parts(150.try_into().unwrap());
    let dataset = dataset.unwrap();
    let size = dataset.size_in_bytes() / 10 * 9;
    let location = mock.prefix.location().cache_size(size);
    dataset.save(&location).unwrap();
    let (opened, mut used) = (Dataset::open(location).unwrap(), 0);
    for number in 0..opened.part_count() {
        opened.part(number).unwrap();
        used = cached(&mock.prefix).iter().map(|it| it.metadata().unwrap().len()).sum();
        assert!(used <= size);
    }
    assert!(used > size / 10 * 9);
}

#[test]
fn verify_reads_the_bucket_and_not_the_cache() {
    let (mock, location) = mock_with_sample();
    let verify = || Dataset::read(&location, Dataset::verify);
    verify().unwrap();
    let key = &part_keys(&mock)[0];
    mock.state().objects.get_mut(key).unwrap()[300] ^= 1;
    assert_says(verify(), &[key, "damaged"]);
    mock.state().objects.remove(key);
    assert_says(verify(), &[key, "missing"]);
    assert_eq!(tags_at(&location), "old", "the good copy is still cached");
}

#[cfg(unix)]
#[test]
fn the_cache_is_private() {
    use std::os::unix::fs::PermissionsExt;
    let (mock, location) = mock_with_sample();
    tags_at(&location);
    let folder = mock.prefix.cache.path().join("parts");
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    fs::set_permissions(&folder, PermissionsExt::from_mode(0o755)).unwrap();
    assert_says(Dataset::read(&location, tags_of), &["700", "EWAH_CACHE_DIR"]);
}

#[test]
fn a_missing_damaged_or_swapped_object_is_named_and_not_cached() {
    let (mock, location) = mock_with_sample();
    let keys = part_keys(&mock);
    let mut flipped = mock.state().objects.remove(&keys[0]).unwrap();
    assert_says(Dataset::read(&location, tags_of), &["s3://bucket/", &keys[0], "missing"]);
    flipped[300] ^= 1;
    let swapped = mock.state().objects[&keys[1]].clone();
    for damaged in [flipped, swapped, Vec::new()] {
        mock.state().objects.insert(keys[0].clone(), damaged);
        assert_says(Dataset::read(&location, tags_of), &[&keys[0]]);
    }
    assert!(cached(&mock.prefix).is_empty());
}

#[test]
fn it_works_within_a_runtime() {
    let (_mock, location) = mock_with_sample();
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let tags = runtime.block_on(async { tags_of(tag(&location, 1, "new").load().unwrap()) });
    assert_eq!(tags.unwrap(), "new old");
}

#[test]
#[ignore = "needs MinIO"]
fn a_large_part_goes_to_minio_in_pieces() {
    let (prefix, mut random) = (Prefix::on_minio(), fastrand::Rng::with_seed(1));
    let mut builder = TagIndex::builder();
    for _ in 0..100_000 {
        let id: String = (0..200).map(|_| random.alphanumeric()).collect();
        builder.profile(id).unwrap();
    }
    let index = builder.build().unwrap();
    assert!(index.as_bytes().len() > 16 << 20);
    Dataset::from(&index).save(prefix.location()).unwrap();
    let opened = Dataset::open(prefix.location()).unwrap();
    assert!(opened.part(0).unwrap().unwrap().as_bytes() == index.as_bytes());
}

#[test]
#[ignore = "needs MinIO"]
fn refusals_by_minio_are_clear() {
    let prefix = Prefix::on_minio();
    let wrong = prefix.location().storage_option("aws_secret_access_key", "wrong");
    assert_says(Dataset::open(wrong), &[&prefix.url, "SignatureDoesNotMatch"]);
    assert_says(Dataset::open(prefix.location_of("s3://no-such-bucket/shop")), &["NoSuchBucket"]);
    let odd = prefix.location_of(&format!("{}/a b+c%20é/x=1", prefix.url));
    sample("old", 2).save(&odd).unwrap();
    assert_eq!(tags_of(&tag(&odd, 1, "new")).unwrap(), "new old");
}

#[test]
fn a_server_that_keeps_failing_is_an_error() {
    let (mock, location) = mock_with_sample();
    mock.set_hook(|_| Fault::Refuse(503, String::new()));
    assert_says(Dataset::open(location), &["s3://bucket/shop", "503"]);
}

#[test]
fn a_server_that_never_answers_is_named() {
    let (mock, listener) = (Mock::start(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let silent = format!("http://{}", listener.local_addr().unwrap());
    let location = mock.prefix.location().storage_option("aws_endpoint", &silent);
    assert_says(
        Dataset::open(location.storage_option("aws_read_timeout", "20ms")),
        &[&format!("s3://bucket/shop: no answer from {silent}: "), "timed out; check the endpoint"],
    );
}

#[test]
fn a_save_stops_at_the_first_part_that_fails() {
    let (mock, puts) = (Mock::start(), Arc::new(AtomicUsize::new(0)));
    let seen = Arc::clone(&puts);
    mock.set_hook(move |request| {
        if request.method != "PUT" || !request.key.contains("part-") {
            return Fault::None;
        }
        seen.fetch_add(1, Relaxed);
        Fault::Refuse(403, String::new())
    });
    let saved = ewah::Threads::one().run(|| sample("old", 4).save(mock.prefix.location()));
    assert_says(saved, &["part-00000", "403", "s3:PutObject"]);
    assert_eq!((puts.load(Relaxed), mock.state().objects.len()), (1, 0));
}

#[test]
fn a_write_outlives_a_broken_connection_at_any_request() {
    let (mock, location) = mock_with_sample();
    for broken in 0.. {
        let requests = Arc::new(AtomicUsize::new(0));
        let seen = Arc::clone(&requests);
        mock.set_hook(move |_| {
            if seen.fetch_add(1, Relaxed) == broken { Fault::HangUp } else { Fault::None }
        });
        assert_eq!(tag(&location, 1, &format!("t{broken}")).version(), Some(broken as u64 + 2));
        assert_eq!(part_keys(&mock).len(), 4);
        if requests.load(Relaxed) <= broken {
            break;
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
#[allow(unsafe_code)]
fn both_sides_of_a_fork_go_on_reading() {
    let Ok(url) = std::env::var("EWAH_TEST_FORK_AT") else {
        // In a process of its own, where no other test's thread holds a lock.
        let (mock, _) = mock_with_sample();
        let mut command = std::process::Command::new(std::env::current_exe().unwrap());
        command.args(["--exact", "storage::bucket::both_sides_of_a_fork_go_on_reading"]);
        let output = mock
            .prefix
            .set_up(&mut command)
            .env("EWAH_TEST_FORK_AT", &mock.prefix.url)
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        return assert_eq!(count_requests(&mock, "GET shop/part-"), 3);
    };
    let dataset = Dataset::open(url).unwrap();
    dataset.part(0).unwrap();
    let mut status = 0;
    // SAFETY: the other threads are idle, and the child ends without returning to the harness.
    unsafe {
        let child = libc::fork();
        libc::alarm(60);
        if child == 0 {
            let has_failed = dataset.part(1).is_err();
            drop(dataset);
            libc::_exit(has_failed.into());
        }
        libc::waitpid(child, &mut status, 0);
    }
    assert!(status == 0 && dataset.part(2).is_ok());
}
