#include "../catch.hpp"
#include "grpc/access_control.hpp"
#include "running_daemon.hpp"
#include "scratch_folder.hpp"

namespace orrery::server {
namespace {

TEST_CASE("the table of roles has every method that is served, and opens health alone") {
  RunningDaemon running([](App&) {});
  const std::vector<Route> routes = running.daemon.routes();
  REQUIRE(routes.size() >= 25);
  for (const Route& route : routes) {
    CAPTURE(route.service, route.method);
    const std::optional<Role> required = required_role(route.service, route.method);
    REQUIRE(required);
    CHECK((required == Role::anonymous) == (route.service == "grpc.health.v1.Health"));
    const bool open = required == Role::anonymous;
    CHECK(includes(Role::world, *required) == (open || route.method == "Exchange"));
    CHECK(includes(Role::standby, *required) == (open || route.method == "Follow"));
  }
}

TEST_CASE("a method that the table lacks is denied even to an admin") {
  Metrics metrics;
  const AccessControl open({}, metrics);
  CHECK(open.admit({"orrery.v1.WorldService", "Spawn"}, {}).code == Code::ok);
  CHECK(open.admit({"orrery.v1.WorldService", "Unlisted"}, {}).code == Code::permission_denied);
  CHECK(open.admit({"orrery.v1.ControlService", "Spawn"}, {}).code == Code::permission_denied);
}

TEST_CASE("a tokens file means the same however it was saved") {
  const std::string text =
      GENERATE("reader abc\nadmin x#y\n", "reader abc\nadmin x#y",
               "\uFEFFreader abc\r\nadmin x#y\r\n", "reader abc\radmin x#y\r",
               "# Zo\u00EB's\n\n  Reader\t abc  # map\n \nADMIN x#y\nreader abc\n");
  CAPTURE(text);
  const ScratchFolder folder;
  Metrics metrics;
  const AccessControl access({.tokens_file = folder.write("tokens", text)}, metrics);
  const auto spawn_with = [&](const char* header) {
    return access.admit({"orrery.v1.WorldService", "Spawn"}, access.credentials_of(header)).code;
  };
  CHECK(spawn_with("Bearer x#y") == Code::ok);
  CHECK(spawn_with("Bearer abc") == Code::permission_denied);
  for (const char* header :
       {"", "Bearer ", "Bearer x", "Bearer x#yz", "Bearer X#Y", "x#y", "Basic x#y"}) {
    CHECK(spawn_with(header) == Code::unauthenticated);
  }
}

TEST_CASE("an error in a tokens file gives the line and the cause, and never a token") {
  std::string too_many;
  for (int i = 0; i <= 4096; ++i) too_many += fmt::format("reader secret{}\n", i);
  const auto [text, place, cause] = GENERATE_COPY(table<std::string, std::string, std::string>({
      {"# none\n", ":1:", "no token"},
      {"admin a\r\n\r\nsecret", ":3:", "two words"},
      {"secret admin", ":1:", "must be a role"},
      {"admin secret too", ":1:", "two words"},
      {"admin\u00A0secret", ":1:", "no-break space"},
      {"admin \"secret\"", ":1:", "quotes"},
      {"reader secret\nadmin secret", ":2:", "line 1"},
      {"admin secret" + std::string(1024, 'x'), ":1:", "1024"},
      {too_many, ":4097:", "4096"},
  }));
  CHECK_THROWS_WITH(Tokens(text, "file"),
                    StartsWith("file" + place) && Contains(cause) && !Contains("secret"));
}

TEST_CASE("a token that is short enough to guess gets a warning") {
  const Tokens tokens("admin 0123456789abcdef\nreader secret", "file");
  REQUIRE(tokens.warnings().size() == 1);
  CHECK_THAT(tokens.warnings()[0], StartsWith("file:2:") && !Contains("secret"));
}

}  // namespace
}  // namespace orrery::server
