#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

#include "ledger_fixture.hpp"

namespace orrery::e2e {
namespace {

class DirectoryFixture : public LedgerFixture {
 public:
  /// The paths of the files with that extension, oldest first.
  [[nodiscard]] Lines paths_of(const std::string& extension) const {
    Lines paths;
    for (const auto& [name, bytes] : files()) {
      if (name.ends_with(extension)) paths.push_back(data + "/" + name);
    }
    return paths;
  }
  [[nodiscard]] std::string status_of_write() const {
    return status_of([&] { open_account(7); });
  }
  [[nodiscard]] std::string status_of_resume() const {
    return status_of([&] { daemon->call<ResumeRequest>(); });
  }
  /// Stops a daemon that must exit with 1, and returns the last line of its log.
  static std::string stop_failure(Daemon& stopping) {
    CHECK(stopping.stop() == 1);
    stopping.kill();
    return lines_of(stopping.log()).back();
  }
};

/// Locks a directory as a daemon of format 1 does, by its file alone.
class FileLock {
 public:
  explicit FileLock(const std::string& directory)
      : file_(open((directory + "/lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)),
        held_(flock(file_, LOCK_EX | LOCK_NB) == 0) {}
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock() { close(file_); }

  [[nodiscard]] bool held() const { return held_; }

 private:
  int file_;
  bool held_;
};

}  // namespace

TEST_CASE_METHOD(DirectoryFixture,
                 "no write is acknowledged without the files that recovery needs, until a Resume") {
  namespace fs = std::filesystem;
  start();
  const std::uint64_t first = open_account(1);
  crash_and_start();
  open_account(2);
  const Lines segments = paths_of(".journal");
  REQUIRE(segments.size() == 2);

  SECTION("the directory is removed") { fs::remove_all(data); }
  SECTION("the directory is moved") { fs::rename(data, folder.path("moved")); }
  SECTION("the directory is emptied") { run({"sh", "-c", R"(rm "$0"/*)", data}); }
  SECTION("the only snapshot is removed") { fs::remove(paths_of(".snapshot").at(0)); }
  SECTION("the running build is removed") { fs::remove(paths_of(".so").at(0)); }
  SECTION("an earlier segment is removed") { fs::remove(segments[0]); }
  SECTION("the open segment is removed") { fs::remove(segments[1]); }
  SECTION("the open segment is cut short") { fs::resize_file(segments[1], 60); }
  SECTION("the open segment is replaced by a copy") {
    fs::copy(segments[1], folder.path("copy"));
    fs::rename(folder.path("copy"), segments[1]);
  }
  CHECK_THAT(status_of_write(), StartsWith("UNAVAILABLE") && Contains(data));
  // If the periodic check saw the loss before that write, no revision is waiting for the journal,
  // and a snapshot can still be written.
  const std::string snapshot = status_of([&] { daemon->call<SnapshotRequest>(); });
  if (snapshot == "OK") {
    CHECK_FALSE(paths_of(".snapshot").empty());
  } else {
    CHECK_THAT(snapshot, StartsWith("UNAVAILABLE"));
  }
  CHECK(daemon->metrics()["orrery_journal_failed"] == 1);

  REQUIRE(status_of_resume() == "OK");
  const std::uint64_t last = open_account(3);
  daemon->call<PauseRequest>();
  const std::uint64_t hash = daemon->hash();
  CHECK_THAT(startup_failure(flags()), Contains("another daemon"));
  crash_and_start();
  CHECK(daemon->hash() == hash);
  for (const std::uint64_t id : {first, last})
    CHECK(daemon->get(id).components().contains("Owner"));
}

TEST_CASE_METHOD(DirectoryFixture, "files that recovery does not need may be removed") {
  start();
  open_account(1);
  daemon->call<SnapshotRequest>();
  std::filesystem::remove(paths_of(".snapshot").at(0));
  std::filesystem::remove(paths_of(".journal").at(0));
  CHECK(status_of_write() == "OK");
}

TEST_CASE_METHOD(DirectoryFixture, "an idle daemon reports a lost directory, and takes it back") {
  start();
  std::filesystem::rename(data, folder.path("moved"));
  REQUIRE(
      wait_until([&] { return daemon->metrics()["orrery_journal_failed"] == 1; }, test_timeout));
  std::filesystem::rename(folder.path("moved"), data);
  CHECK(status_of_resume() == "OK");
  CHECK(status_of_write() == "OK");
}

TEST_CASE_METHOD(DirectoryFixture, "a second daemon is kept out although the lock file is gone") {
  start();
  std::filesystem::remove(data + "/lock");
  CHECK_THROWS_WITH(Daemon(flags()), Contains("another daemon"));
  CHECK(status_of_write() == "OK");
}

TEST_CASE_METHOD(DirectoryFixture, "a daemon never touches a directory that took its own's place") {
  start();
  open_account(1);
  const std::unique_ptr<Daemon> old = std::move(daemon);
  std::filesystem::remove_all(data);
  start();
  const std::uint64_t account = open_account(2);
  if (GENERATE(false, true)) daemon.reset();
  const auto before = files();

  CHECK_THAT(status_of([&] { old->spawn(); }), StartsWith("UNAVAILABLE"));
  CHECK_THAT(status_of([&] { old->call<SnapshotRequest>(); }), StartsWith("UNAVAILABLE"));
  CHECK_THAT(status_of([&] { old->call<ResumeRequest>(); }),
             StartsWith("UNAVAILABLE") && Contains("another daemon"));
  CHECK_THAT(stop_failure(*old), Contains(data) && Contains("does not hold this world"));
  CHECK(files() == before);
  start();
  CHECK(daemon->component(account, "Account").fields().at("coins").number_value() == 2);
}

TEST_CASE_METHOD(DirectoryFixture, "a daemon that locks only the file is never a second writer") {
  std::filesystem::create_directory(data);
  {
    const FileLock earlier(data);
    CHECK_THAT(startup_failure(flags()), Contains("another daemon"));
  }
  start();
  CHECK_FALSE(FileLock(data).held());

  std::filesystem::remove(data + "/lock");
  const FileLock later(data);
  const auto before = files();
  CHECK_THAT(status_of_write(), StartsWith("UNAVAILABLE") && Contains("another daemon"));
  CHECK_THAT(status_of_resume(), StartsWith("UNAVAILABLE"));
  CHECK_THAT(stop_failure(*daemon), Contains("another daemon"));
  CHECK(files() == before);
}

TEST_CASE_METHOD(DirectoryFixture,
                 "a stop that cannot store the world exits with 1 and the cause") {
  start();
  // Random letters keep the snapshot larger than the limit, which leaves room for the log.
  std::string name(200'000, 'a');
  std::uint32_t state = 1;
  for (char& letter : name) {
    state = state * 1'664'525 + 1'013'904'223;
    letter = static_cast<char>('a' + (state >> 24) % 26);
  }
  const auto write = [&] { daemon->spawn("{components: {Owner: {name: '$0'}}}", name); };
  const auto fill_disk = [&] {
    const rlimit limit{50'000, RLIM_INFINITY};
    REQUIRE(prlimit(daemon->process().pid(), RLIMIT_FSIZE, &limit, nullptr) == 0);
  };

  SECTION("the journal has failed") {
    fill_disk();
    REQUIRE_THAT(status_of(write), StartsWith("UNAVAILABLE"));
    CHECK_THAT(stop_failure(*daemon), StartsWith("orreryd: ") && Contains("File too large") &&
                                          Contains("may lack the last 1 revisions"));
  }
  SECTION("only the last snapshot fails") {
    write();
    fill_disk();
    CHECK_THAT(stop_failure(*daemon), Contains("File too large") && Contains("every revision"));
    start();
    CHECK(daemon->status().entities() == 1);
  }
  SECTION("the directory is gone") {
    std::filesystem::remove_all(data);
    CHECK_THAT(stop_failure(*daemon), Contains("was removed"));
    CHECK_FALSE(std::filesystem::exists(data));
  }
}

}  // namespace orrery::e2e
