#include "ledger_fixture.hpp"

namespace orrery::e2e {

TEST_CASE("stored potions stay potions, and a name that goes is refused while it is stored") {
  const std::string way = GENERATE("reload", "restart", "crash");
  CAPTURE(way);
  const Folder folder;
  const Arguments flags{"--paused", "--data-dir", folder.path("data"), "--plugin",
                        folder.path("armoury.so")};
  const auto install = [&](int version) {
    folder.write("armoury.so", read_file(test_plugin(substitute("armoury$0", version))));
  };
  install(1);
  auto daemon = std::make_unique<Daemon>(flags);
  const auto stop = [&] {
    if (daemon && way == "crash") daemon->kill();
    daemon.reset();
  };
  const auto upgrade = [&](const Lines& discard) {
    if (way == "reload") {
      ReloadPluginRequest request;
      request.set_name("armoury");
      request.mutable_discard()->Assign(discard.begin(), discard.end());
      daemon->client.call(request);
      return;
    }
    stop();
    daemon = std::make_unique<Daemon>(discard.empty() ? flags
                                                      : flags + Arguments{"--discard", discard[0]});
  };
  const std::uint64_t bag = daemon->spawn("{components: {Bag: {held: 1, spares: [1, 0]}}}");

  install(2);
  upgrade({});
  CHECK_THAT(daemon->component(bag, "Bag"), Is("{held: 2, spares: [2, 0]}"));
  install(1);
  upgrade({});
  CHECK_THAT(daemon->component(bag, "Bag"), Is("{held: 1, spares: [1, 0]}"));

  install(2);
  upgrade({});
  const std::uint64_t with_axe = daemon->spawn("{components: {Bag: {held: 2, spares: [1, 2]}}}");
  install(1);
  if (way != "reload") stop();
  CHECK_THAT(
      way == "reload" ? daemon->failure_status<ReloadPluginRequest>("{name: 'armoury'}")
                      : LedgerFixture::startup_failure(flags),
      Contains("Item::axe is gone, and Bag.spares holds it") && Contains("--discard Item::axe"));
  upgrade({"Item::axe"});
  CHECK_THAT(daemon->component(with_axe, "Bag"), Is("{held: 1, spares: [0, 1]}"));
}

}  // namespace orrery::e2e
