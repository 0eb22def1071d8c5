// An input's first byte chooses a method, and the rest is its request. It goes through all that a
// client's would, except the socket: scanning, parsing, decoding, the world, and a first response.
#include <iostream>

#include "base/text.hpp"
#include "fleet.hpp"
#include "seed.hpp"

namespace orrery::server {
namespace {

// Every method whose request has fields, but Step, which takes as long as it is asked to.
constexpr std::array methods{"Spawn",        "Despawn",
                             "Update",       "Get",
                             "Query",        "Emit",
                             "Observe",      "Watch",
                             "DefineType",   "SetSystemEnabled",
                             "Health.Check", "ServerReflectionInfo",
                             "ReloadPlugin", "AllowInput",
                             "GetAsset",     "PushAsset",
                             "ListTimers",   "CancelTimer"};

void require(bool holds, const Status& status) {
  if (holds) return;
  std::cerr << name_of(status.code) << ": " << status.message << '\n';
  std::abort();
}

void try_request(const std::string& method, const std::string& request) {
  // The daemon is reused only while it is unchanged, so that each input is reproducible alone.
  static std::optional<RunningDaemon> daemon;
  static std::uint64_t hash = 0;
  if (!daemon) {
    daemon.emplace(build_fleet, Limits{.decoded_bytes = 32'768,
                                       .write_bytes = 16 * mebibyte,
                                       .entities = 1000,
                                       .fields = 16,
                                       .value_bytes = 16'384});
    hash = daemon->hash();
  }
  const Status status = outcome_of(*daemon, method, request);
  if (status.code != Code::ok) {
    require(status.code != Code::internal && !status.message.empty(), status);
    require(one_line(status.message) == status.message, status);
    require(daemon->hash() == hash && daemon->metrics.writes == 0, status);
  } else if (daemon->metrics.writes != 0) {
    require(daemon->send("Step")->status().code == Code::ok, status);
    daemon.reset();
  }
}

}  // namespace
}  // namespace orrery::server

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  using namespace orrery::server;
  int number = 0;
  for (const auto& [method, request] : valid_requests()) {
    write_seed(method + std::to_string(++number),
               static_cast<char>(std::ranges::find(methods, method) - methods.begin()) + request);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace orrery::server;
  if (size == 0) return 0;
  try_request(methods.at(data[0] % methods.size()),
              {reinterpret_cast<const char*>(data) + 1, size - 1});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
