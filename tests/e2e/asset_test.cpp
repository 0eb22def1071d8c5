#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <future>

#include "ctl.hpp"
#include "ledger_fixture.hpp"
#include "payroll_fixture.hpp"

namespace orrery::e2e {
namespace {

/// Runs the plugin `shop`, paused, on a data directory. A sword costs 1 until a test says
/// otherwise.
class ShopFixture {
 public:
  ShopFixture() {
    const rlimit no_core_dumps{};
    setrlimit(RLIMIT_CORE, &no_core_dumps);
    install("plain");
    edit("sword,1\n");
  }

  void install(const std::string& flavour) const { builds.place("shop.so", "shop", flavour); }
  void edit(const std::string& text) const { folder.write("items.csv", text); }
  [[nodiscard]] Arguments flags(const Arguments& more = {}) const {
    return Arguments{"--paused",      "--data-dir", folder.path("data"),   "--asset-dir",
                     folder.path(""), "--plugin",   folder.path("shop.so")} +
           more;
  }
  void start(const Arguments& more = {}, const Arguments& environment = {}) {
    daemon.reset();
    daemon = std::make_unique<Daemon>(flags(more), environment);
  }
  /// Ends the daemon, with SIGKILL or with SIGTERM.
  void stop(bool killed) {
    if (killed) daemon->kill();
    daemon.reset();
  }
  [[nodiscard]] std::string start_failure() const {
    return LedgerFixture::startup_failure(flags());
  }
  /// Waits for the daemon to end by itself, and returns what it logged.
  std::string await_death(int signal) {
    CHECK(daemon->process().wait(test_timeout) == 128 + signal);
    std::string log = daemon->log();
    stop(true);
    return log;
  }

  static PushAssetRequest push_of(const std::string& text, const std::string& id = "") {
    auto request = parse<PushAssetRequest>("{name: 'items.csv', options: {requestId: '$0'}}", id);
    request.set_content(text);
    return request;
  }
  Stamp push(const std::string& text, const std::string& id = "") const {
    return daemon->client.call(push_of(text, id)).stamp();
  }
  /// Starts a push whose parser waits for `release`.
  [[nodiscard]] std::future<std::string> hold_push(const std::string& text) const {
    auto status = std::async(std::launch::async, [this, request = push_of(text + awaiting)] {
      return status_of([&] { daemon->client.call(request); });
    });
    await_text(daemon->process(), "the parser waits");
    return status;
  }
  void release() const { folder.write("go", ""); }
  [[nodiscard]] Lines reload() const {
    return to_vector(daemon->call<ReloadPluginRequest>("{name: 'shop'}").migrations());
  }
  [[nodiscard]] std::string reload_failure() const {
    return daemon->failure_status<ReloadPluginRequest>("{name: 'shop'}");
  }

  [[nodiscard]] double till(const std::string& field = "takings") const {
    return daemon->resource("Till").fields().at(field).number_value();
  }
  /// Runs a tick, and returns what it took.
  [[nodiscard]] double price() const {
    const double before = till();
    daemon->step();
    return till() - before;
  }

  /// It supplies the folder, and places a flavour of any plugin there.
  const PayrollFixture builds;
  const Folder& folder = builds.folder;
  const std::string items = folder.path("items.csv");
  const std::string awaiting = "!await," + folder.path("go") + "\n";
  std::unique_ptr<Daemon> daemon;
};

}  // namespace

TEST_CASE_METHOD(ShopFixture,
                 "an edited asset applies after the replay, which uses the old bytes") {
  const bool killed = GENERATE(true, false);
  start();
  daemon->step(3);
  stop(killed);
  edit("sword,10\n");
  start();
  CHECK(till() == 3);
  CHECK(price() == 10);
  CHECK_THAT(daemon->log(), Contains("takes its edited file"));

  const std::uint64_t hash = daemon->hash();
  const std::uint64_t revision = daemon->status().stamp().revision();
  stop(killed);
  start();
  CHECK(daemon->hash() == hash);
  CHECK(daemon->status().stamp().revision() == revision);
}

TEST_CASE_METHOD(ShopFixture, "recovery, time travel and a saved past need no asset's file") {
  start();
  daemon->step(2);
  push("sword,10\n");
  daemon->step(2);
  stop(true);
  edit("sword,100\n");
  start();
  daemon->step(2);
  stop(true);
  std::filesystem::remove(items);

  start({"--replay-to", "1"});
  for (const int then : {1, 10, 10, 100}) CHECK(price() == then);
  CHECK_THAT(daemon->failure_status(push_of("sword,5\n")), StartsWith("FAILED_PRECONDITION"));
  start();
  CHECK(till() == 222);
  CHECK(price() == 100);
  CHECK_THAT(daemon->log(), Contains(items + " does not exist"));
  stop(false);

  const std::string past = folder.path("past");
  REQUIRE(run(Arguments{ORRERYD} + flags({"--replay-to", "3", "--save-to", past})).exit_code == 0);
  start({"--data-dir", past});
  CHECK(price() == 10);
}

TEST_CASE_METHOD(ShopFixture,
                 "a push lasts through restarts and reloads until the file is edited") {
  const bool killed = GENERATE(true, false);
  start();
  // This edit is older than the push, although no start has seen it.
  edit("sword,2\n");
  const std::uint64_t hash = daemon->hash();
  push("sword,10\n");
  CHECK(daemon->hash() != hash);
  CHECK(price() == 10);
  stop(killed);
  start();
  CHECK(price() == 10);
  CHECK_THAT(reload().at(0), Contains("is older than the last push"));
  CHECK(price() == 10);

  stop(killed);
  edit("sword,1\n");
  start();
  CHECK(price() == 1);
  CHECK_THAT(daemon->log(), Contains("in place of what was pushed"));
}

TEST_CASE_METHOD(ShopFixture, "a push that is refused names the file and changes nothing") {
  start({}, {"ORRERY_LIMITS_ASSET_BYTES=100"});
  CHECK_THAT(daemon->failure_status(push_of("sword,2\naxe\n")),
             StartsWith("INVALID_ARGUMENT") &&
                 Contains("the plugin shop cannot parse \"items.csv\": line 2 has no price"));
  CHECK_THAT(daemon->failure_status(push_of(std::string(101, 'x'))),
             StartsWith("RESOURCE_EXHAUSTED") && Contains("limits.asset_bytes"));
  CHECK_THAT(daemon->failure_status<PushAssetRequest>("{name: 'item.csv'}"),
             StartsWith("INVALID_ARGUMENT") && Contains("did you mean \"items.csv\""));
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
  // A sanitizer's allocator ends the process at such a request.
  CHECK_THAT(daemon->failure_status(push_of("!hoard\n")), Contains("bad_alloc"));
#endif
  CHECK(price() == 1);
}

TEST_CASE_METHOD(ShopFixture, "a retry of a push does not undo a later one") {
  start();
  const Stamp first = push("sword,10\n", "sale");
  push("sword,20\n");
  stop(true);
  start();
  CHECK(push("sword,10\n", "sale").revision() == first.revision());
  CHECK(price() == 20);
}

TEST_CASE_METHOD(ShopFixture, "ticks go on while a slow parser works on a push") {
  start();
  std::future<std::string> pushed = hold_push("sword,10\n");
  CHECK(price() == 1);
  release();
  CHECK(pushed.get() == "OK");
  CHECK(price() == 10);
}

TEST_CASE_METHOD(ShopFixture, "a bad file stops a start, names itself and leaves the world alone") {
  std::filesystem::remove(items);
  CHECK_THAT(start_failure(), Contains(items + " does not exist") && Contains("--asset-dir"));
  edit("sword,1\n");
  start();
  daemon->step(3);
  stop(GENERATE(true, false));

  edit("sword,dear\n");
  CHECK_THAT(start_failure(), StartsWith("orreryd: the plugin shop cannot parse") &&
                                  Contains("line 1 has no price") && Contains("Mend " + items));
  std::filesystem::resize_file(items, (16 << 20) + 1);
  CHECK_THAT(start_failure(), Contains(items) && Contains("16777216 (limits.asset_bytes)"));
  std::filesystem::remove(items);
  REQUIRE(mkfifo(items.c_str(), 0600) == 0);
  CHECK_THAT(start_failure(), Contains("cannot read the asset " + items));

  std::filesystem::remove(items);
  start();
  CHECK(till() == 3);
  CHECK(price() == 1);
}

TEST_CASE_METHOD(ShopFixture, "an asset may be empty, or saved with a byte-order mark and CRLF") {
  edit("");
  start({"--data-dir", "off"});
  CHECK(price() == 0);
  push("sword,7\naxe,8\n");
  const std::uint64_t clean = daemon->hash();
  const std::string saved = "\xEF\xBB\xBFsword,7\r\naxe,8\r\n";
  push(saved);
  CHECK(daemon->hash() == clean);
  CHECK(price() == 7);
  CHECK(daemon->call<GetAssetRequest>("{name: 'items.csv'}").content() == saved);
}

TEST_CASE_METHOD(ShopFixture, "a new parser that rejects the stored bytes needs an edited file") {
  start();
  push("sword,10\n");
  daemon->step();
  install("semicolons");
  CHECK_THAT(reload_failure(), Contains("cannot parse \"items.csv\"") && Contains("from a push") &&
                                   Contains("edit " + items));
  CHECK(price() == 10);

  if (GENERATE(true, false)) {
    edit("sword;30\n");
    CHECK_THAT(reload().back(), Contains("takes its edited file"));
  } else {
    stop(true);
    CHECK_THAT(start_failure(), Contains("edit " + items));
    edit("sword;30\n");
    start();
  }
  CHECK(till("price_at_upgrade") == 30);
  CHECK(price() == 30);
  stop(true);
  start({"--replay-to", "0"});
  for (const int then : {10, 10, 30}) CHECK(price() == then);
}

TEST_CASE_METHOD(ShopFixture, "a reload adds and drops assets, and a binary one comes untouched") {
  start();
  install("tiles");
  CHECK_THAT(reload_failure(), Contains(folder.path("tiles.bin") + " does not exist"));
  folder.write("tiles.bin", std::string("\xEF\xBB\xBF\r\n\0", 6));
  CHECK(reload() == Lines{"the asset \"tiles.bin\" is new"});
  daemon->step();
  stop(true);
  std::filesystem::remove(folder.path("tiles.bin"));
  start();
  CHECK(till("tiles") == 0xEF + 0xBB + 0xBF + '\r' + '\n');

  install("bare");
  CHECK(std::ranges::count(reload(), "the asset \"items.csv\" is dropped, as no plugin names it") ==
        1);
  stop(true);
  start();
  CHECK(daemon->call<ListAssetsRequest>().assets().empty());
}

TEST_CASE_METHOD(ShopFixture,
                 "a build that replays another's journal takes the files that it needs") {
  start();
  daemon->step(2);
  stop(true);
  const bool adds = GENERATE(true, false);
  install(adds ? "tiles" : "semicolons");
  adds ? static_cast<void>(folder.write("tiles.bin", "a")) : edit("sword;1\n");
  start({"--accept-divergence"});
  CHECK(till() == 2);
  stop(true);
  start();
  CHECK(price() == 1);
}

TEST_CASE_METHOD(ShopFixture, "two plugins that name one file each parse the same bytes") {
  builds.place("stall.so", "shop", "stall");
  start({"--plugin", folder.path("stall.so")});
  push("sword,10\n");
  CHECK(price() == 20);
  CHECK(reload().size() == 1);
  CHECK(price() == 20);
  const auto listed = daemon->call<ListAssetsRequest>();
  REQUIRE(listed.assets_size() == 1);
  CHECK(to_vector(listed.assets(0).plugins()) == Lines{"shop", "stall"});
}

TEST_CASE_METHOD(ShopFixture, "a parser that crashes or hangs in a push is named, and no tick is") {
  const bool hangs = GENERATE(true, false);
  start({"--paused=false"}, {hangs ? "ORRERY_LIMITS_STUCK_SECONDS=1" : "ORRERY_WORKERS=2"});
  CHECK_THAT(status_of([&] { push(hangs ? awaiting : "!crash\n"); }), StartsWith("UNAVAILABLE"));
  CHECK_THAT(await_death(hangs ? SIGABRT : SIGSEGV),
             Contains(R"(the parser of the asset \"items.csv\" of the plugin \"shop\" crashed)"));
  start();
  CHECK(daemon->status().crash().empty());
  CHECK(price() == 1);
}

TEST_CASE_METHOD(ShopFixture,
                 "an edit that crashes its parser leaves the world with its old bytes") {
  start();
  daemon->step();
  stop(GENERATE(true, false));
  edit("!crash\n");
  CHECK(run(on_free_ports() + flags()).exit_code == 128 + SIGSEGV);
  if (GENERATE(true, false)) {
    edit("sword,10\n");
    start();
    CHECK(daemon->status().crash().empty());
  } else {
    start({"--paused=false"});
    CHECK(daemon->status().paused());
    CHECK_THAT(daemon->status().crash(), Contains("the parser of the asset \"items.csv\""));
    CHECK(price() == 1);
    push("sword,10\n");
    start();
  }
  CHECK(price() == 10);
}

TEST_CASE_METHOD(ShopFixture,
                 "the flag --check parses the assets, from the folder that it prints") {
  const auto check = [&](const std::string& working_folder, const Arguments& more) {
    const ProcessResult result =
        run(Arguments{"env", "-C", working_folder, ORRERYD, "--check"} + more);
    return result.output + result.errors;
  };
  const auto found = Contains("asset " + items + " (8 bytes)\n");
  const std::string config = folder.write("game.toml", "plugins = ['shop.so']");
  CHECK_THAT(check(folder.path(""), {"--plugin", "shop.so"}), found);
  CHECK_THAT(check("/", {"--config", config}), found);
  folder.write("game.toml", "plugins = ['shop.so']\nasset_dir = 'art'");
  CHECK_THAT(check("/", {"--config", config}),
             Contains(folder.path("art/items.csv does not exist")));
  CHECK_THAT(check(folder.path(""), {"--config", config, "--asset-dir", "."}), found);
  edit("sword\n");
  CHECK_THAT(check("/", flags()), Contains("line 1 has no price") && Contains(items));
}

TEST_CASE_METHOD(ShopFixture,
                 "orreryctl lists, pushes and fetches assets, even past one response") {
  install("tiles");
  folder.write("tiles.bin", "");
  start();
  const Ctl ctl(*daemon);
  edit("sword,10\n");
  CHECK(ctl("asset push $0", items) == "pushed items.csv (9 B) at tick 0\n");
  CHECK(price() == 10);
  CHECK(ctl("asset get items.csv") == "sword,10\n");

  std::string tiles(5 << 20, '\0');
  tiles.back() = '\r';
  const std::string other = folder.write("other.bin", tiles);
  CHECK_THAT(ctl.failure("asset push $0", other), StartsWith("2 ") && Contains("unknown asset") &&
                                                      Contains("tiles.bin") &&
                                                      Contains("push NAME FILE"));
  ctl("asset push tiles.bin $0", other);
  ctl("asset get tiles.bin $0", folder.path("copy.bin"));
  CHECK((read_file(folder.path("copy.bin")) == tiles));

  const Lines listed = table_lines(ctl("asset list"));
  REQUIRE(listed.size() == 3);
  CHECK_THAT(listed[1], StartsWith("items.csv 9 B file shop xxh128:"));
  CHECK_THAT(listed[2], StartsWith("tiles.bin 5.0 MiB push shop xxh128:"));
  CHECK_THAT(ctl.failure("asset push items.csv $0", folder.path("none.csv")),
             StartsWith("1 ") && Contains("cannot read"));
  CHECK_THAT(ctl.failure("asset pull"), StartsWith("2 "));
}

}  // namespace orrery::e2e
