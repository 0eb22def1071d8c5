#include <orrery/v1/control.pb.h>

#include <deque>
#include <orrery/orrery.hpp>
#include <set>

#include "../catch.hpp"
#include "grpc/services.hpp"
#include "node/node.hpp"
#include "scratch_folder.hpp"

namespace orrery::server {
namespace {

/// The builds of the plugin below that are loaded, and the one that was loaded last.
std::set<int> loaded_motto_builds;
int latest_motto_build = 0;
std::function<void()> during_motto_tick;

struct Motto {
  Motto(std::string_view given, int made_by) : text(given), build(made_by) {}
  Motto(const Motto&) = delete;
  Motto& operator=(const Motto&) = delete;
  ~Motto() {
    if (!loaded_motto_builds.contains(build)) FAIL_CHECK("a value has outlived its plugin");
  }

  std::string_view text;
  int build;
};

LoadedPlugin load_motto_plugin() {
  const int build = ++latest_motto_build;
  loaded_motto_builds.insert(build);
  const auto declare = [](App& app) {
    app.asset<Motto>("motto.txt", [made_by = latest_motto_build](std::string_view text) {
      return Motto(text, made_by);
    });
    app.system("idle").run([] { during_motto_tick(); });
  };
  return {.entry = {.name = "motto", .build = declare},
          .digest = std::to_string(build),
          .library = {nullptr, [build](const void*) { loaded_motto_builds.erase(build); }},
          .load_again = load_motto_plugin};
}

/// A node in memory, whose tick thread and background thread run only when the test says so.
class MottoNode {
 public:
  MottoNode() {
    std::ignore = folder_.write("motto.txt", "from the file");
    node.open(nullptr);
  }

  void push(const std::string& text) {
    v1::PushAssetRequest message;
    message.set_name("motto.txt");
    message.set_content(text);
    const auto request = std::make_shared<const Request>(
        Request{Request::Method::push_asset, message.SerializeAsString()});
    node.write(wire_codec.decode_write(request, *node.state().catalog(), host::Format::current),
               [this](const Status& status, const auto&) { done += status.ok() ? 1 : 0; });
  }
  bool run_task(bool on_tick_thread) {
    std::function<void()> task;
    if (on_tick_thread) {
      task = node.inbox().pop();
    } else if (!background_.empty()) {
      task = std::move(background_.front());
      background_.pop_front();
    }
    if (task) task();
    return task != nullptr;
  }

 private:
  ScratchFolder folder_;
  const Settings settings_{.workers = 1, .asset_dir = folder_.path()};
  Metrics metrics_;
  std::deque<std::function<void()>> background_;

 public:
  Node node{settings_,
            std::make_unique<Game>(settings_, std::array{load_motto_plugin()}),
            metrics_,
            {nullptr, [this](auto task) { background_.push_back(std::move(task)); }, nullptr, [] {},
             wire_codec}};
  int done = 0;
};

}  // namespace

TEST_CASE("a push that races a reload is kept, and parsed by the new build, in any interleaving") {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    Random random(seed, 0);
    MottoNode motto_node;
    motto_node.node.reload("motto", {}, [&](const Reloader::Result& result) {
      motto_node.done += result.status.ok() ? 1 : 0;
    });
    for (std::uint64_t left = seed % 8; left > 0; --left) motto_node.run_task(random.chance(0.5));
    motto_node.push("pushed");
    for (int left = 12; left > 0; --left) motto_node.run_task(random.chance(0.5));
    while (motto_node.run_task(true) || motto_node.run_task(false)) continue;

    CHECK(motto_node.done == 2);
    const auto& motto = motto_node.node.state().world().asset<Motto>();
    CHECK(motto.text == "pushed");
    CHECK(motto.build == latest_motto_build);
    CHECK(*motto_node.node.state().game().config.assets.at(0).content == "pushed");
    CHECK(loaded_motto_builds.size() == 1);
  }
}

TEST_CASE("a parser's crash is not blamed on the tick that runs beside it") {
  MottoNode motto_node;
  CrashReport report{.kind = host::GameCodeSite::Kind::asset_parser, .name = {"motto.txt"}};
  during_motto_tick = [&] { motto_node.node.record_crash(report); };
  REQUIRE(motto_node.node.tick().ok());
  during_motto_tick = nullptr;
  CHECK(report.tick == 1);
  CHECK(report.activity == Activity::Kind::idle);
}

TEST_CASE("only so many pushes wait for their parsers") {
  MottoNode motto_node;
  for (int push = 0; push < 16; ++push) motto_node.push(std::to_string(push));
  CHECK_THROWS_WITH(motto_node.push("one more"), Contains("PushAsset calls that wait"));
  while (motto_node.run_task(true) || motto_node.run_task(false)) continue;
  CHECK(motto_node.done == 16);
  CHECK(motto_node.node.state().world().asset<Motto>().text == "15");
}

}  // namespace orrery::server
