#include <future>

#include "daemon.hpp"

namespace orrery::e2e {
namespace {

constexpr std::size_t mebibyte = 1 << 20;

/// Returns the daemon's peak resident memory so far.
std::size_t peak_bytes(Daemon& daemon) {
  const std::string status = read_file(substitute("/proc/$0/status", daemon.process().pid()));
  return std::stoull(status.substr(status.find("VmHWM:") + 6)) * 1024;
}

}  // namespace

TEST_CASE("a request far past the limit is cut off while it arrives, and other streams go on") {
  Daemon daemon({"--paused"}, {"ORRERY_LIMITS_REQUEST_BYTES=1MiB"});
  const auto ticks = daemon.call<WatchTicksRequest>();
  ticks->next();
  const std::size_t before = peak_bytes(daemon);
  SpawnRequest request;
  request.mutable_bundle()->assign(768 * mebibyte, 'x');
  CHECK_THAT(daemon.failure_status(request),
             StartsWith("RESOURCE_EXHAUSTED") && Contains("limits.request_bytes"));
  CHECK(peak_bytes(daemon) - before < 600 * mebibyte);
  daemon.step();
  CHECK(ticks->next().value().ticks_size() == 1);
}

TEST_CASE(
    "a stream's oversized request is cut off, and other calls' bytes do not count against it") {
  Daemon daemon({"--paused"}, {"ORRERY_LIMITS_REQUEST_BYTES=1MiB"});
  const auto watch = daemon.call<WatchRequest>();
  watch->next();
  SpawnRequest other_request;
  other_request.mutable_bundle()->assign(mebibyte - 100, 'x');
  for (int i = 0; i < 200; ++i) {
    REQUIRE_THAT(status_of([&] { daemon.client.call(other_request); }),
                 StartsWith("INVALID_ARGUMENT"));
  }
  watch->send({});
  CHECK(watch->next().value().requests_applied() == 2);

  WatchRequest request;
  request.add_set()->add_fields()->assign(768 * mebibyte, 'x');
  watch->send(request);
  CHECK_THAT(status_of([&] { watch->next(); }), Contains("limits.request_bytes"));
}

TEST_CASE("an anonymous request is cut off far below the request limit") {
  const Daemon daemon({"--paused"}, {"ORRERY_LIMITS_REQUEST_BYTES=1GiB"});
  CHECK_THAT(status_of([&] { (void)daemon.client.serving(std::string(512 * mebibyte, 'x')); }),
             StartsWith("RESOURCE_EXHAUSTED") && Contains("far larger"));
}

TEST_CASE("a small request that would decode into a huge one is refused before it does") {
  Daemon daemon({"--paused"}, {"ORRERY_LIMITS_DECODED_BYTES=1MiB"});
  const auto over_decoded_limit = Contains("limits.decoded_bytes");
  const std::size_t before = peak_bytes(daemon);
  EmitRequest emit;
  auto& list = *(*emit.add_inputs()->mutable_value()->mutable_fields())["x"].mutable_list_value();
  for (int i = 0; i < 1'000'000; ++i) list.add_values();
  CHECK_THAT(daemon.failure_status(emit), over_decoded_limit);
  CHECK(peak_bytes(daemon) - before < 24 * mebibyte);

  QueryRequest query;
  for (int i = 0; i < 30'000; ++i) query.add_fields();
  CHECK_THAT(daemon.failure_status(query), over_decoded_limit);

  daemon.call<DefineTypeRequest>(
      "{schema: {name: 'Age', fields: [{name: 'years', type: 'FIELD_TYPE_U8'}]}}");
  auto spawn = parse<SpawnRequest>("{columns: [{field: 'Age.years'}]}");
  spawn.mutable_columns(0)->mutable_uints()->Resize(140'000, 200);
  CHECK_THAT(daemon.failure_status(spawn), over_decoded_limit);
  spawn.mutable_columns(0)->mutable_uints()->Truncate(130'000);
  CHECK(daemon.client.call(spawn).entities_size() == 130'000);
}

TEST_CASE("calls past the limit are refused, while health and the calls before them are answered") {
  const Daemon daemon({"--paused", "--tick-rate", "1000"}, {"ORRERY_LIMITS_CALLS=8"});
  const auto ticks = daemon.call<WatchTicksRequest>();
  ticks->next();
  // Steps run one after another, so all of these wait for the first.
  const client::Client short_timeout(daemon.address(), std::chrono::seconds(3));
  std::vector<std::future<std::string>> steps(12);
  for (auto& step : steps) {
    step = std::async(std::launch::async, [&] {
      return status_of([&] { short_timeout.call(parse<StepRequest>("{ticks: 4000000000}")); });
    });
  }
  ticks->next();
  CHECK(daemon.client.serving());
  const auto refused = Contains("RESOURCE_EXHAUSTED: 8 calls are in progress");
  CHECK(std::ranges::count_if(steps, [&](auto& step) { return refused.match(step.get()); }) == 4);
  CHECK(wait_until([&] { return status_of([&] { daemon.status(); }) == "OK"; }, test_timeout));
}

}  // namespace orrery::e2e
