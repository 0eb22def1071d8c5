#include "daemon.hpp"

#include <algorithm>
#include <csignal>
#include <utility>

namespace orrery::e2e {

std::string status_of(const std::function<void()>& action) {
  try {
    action();
    return "OK";
  } catch (const client::CallError& error) {
    return error.what();
  }
}

Arguments on_free_ports() {
  return {ORRERYD, "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"};
}

std::string startup_error(const Arguments& flags, const Arguments& environment) {
  const ProcessResult outcome = run(Arguments{"env"} + environment + on_free_ports() + flags);
  CAPTURE(flags, outcome.errors);
  CHECK((outcome.exit_code == 1 || outcome.exit_code == 2));
  CHECK(outcome.output.empty());
  CHECK(lines_of(outcome.errors).size() == 1);
  return outcome.errors;
}

bool lacks_grpcurl() {
  if (run({"grpcurl", "-version"}).exit_code == 0) return false;
  if (run({"printenv", "REQUIRE_TEST_TOOLS"}).exit_code == 0) FAIL("grpcurl is not on PATH");
  WARN("SKIPPED: grpcurl is not on PATH");
  return true;
}

CheckedDaemon::CheckedDaemon(const Arguments& flags, const Arguments& environment)
    : LocalDaemon(Arguments{"env"} + environment + Arguments{ORRERYD}, flags) {}

void CheckedDaemon::kill() {
  process().signal(SIGKILL);
  process().wait(test_timeout);
  killed_ = true;
}

CheckedDaemon::~CheckedDaemon() {
  if (killed_) return;
  try {
    const int exit_code = stop();
    INFO(log());
    CHECK(exit_code == 0);
  } catch (const std::exception& error) {
    FAIL_CHECK(error.what());
  }
}

Entity Daemon::get(std::uint64_t entity) const {
  return call<GetRequest>("{entities: [$0]}", entity).entities().at(0);
}

google::protobuf::Struct Daemon::component(std::uint64_t entity, const std::string& type) const {
  const Entity found = get(entity);
  REQUIRE(found.components().contains(type));
  return found.components().at(type);
}

google::protobuf::Struct Daemon::resource(const std::string& type) const {
  return call<GetRequest>("{resources: ['$0']}", type).resources().at(type);
}

std::string Daemon::scrape() const {
  const ProcessResult curl = fetch("http://" + address("metrics") + "/metrics");
  INFO(curl.errors);
  REQUIRE(curl.exit_code == 0);
  return curl.output;
}

std::map<std::string, double> Daemon::metrics() const {
  std::map<std::string, double> samples;
  for (const std::string& line : lines_of(scrape())) {
    if (line.empty() || line.starts_with('#')) continue;
    const std::size_t space = line.rfind(' ');
    samples[line.substr(0, space)] = std::stod(line.substr(space));
  }
  return samples;
}

std::string Daemon::failure_status_of(const std::function<void()>& action) const {
  const std::string before = json_of(call<HashRequest>());
  std::string status = status_of(action);
  INFO(status);
  CHECK(json_of(call<HashRequest>()) == before);
  return status;
}

Lines Daemon::sorted_rows(const QueryRequest& request) const {
  Lines rows;
  const auto stream = client.call(request);
  while (const auto response = stream->next()) {
    for (const Table& table : response->tables()) {
      std::ranges::move(rows_of(table), std::back_inserter(rows));
    }
  }
  std::ranges::sort(rows);
  return rows;
}

Ids Daemon::sorted_ids(const Selector& selector) const {
  QueryRequest request;
  *request.mutable_selector() = selector;
  Ids ids;
  for (const std::string& row : sorted_rows(request)) ids.push_back(std::stoull(row));
  std::ranges::sort(ids);
  return ids;
}

Sandbox::Sandbox(const Arguments& environment) : Daemon({"--paused"}, environment) {
  for (const char* schema : {
           "{name: 'Position', fields: [{name: 'x', type: 'FIELD_TYPE_F32'},"
           "                            {name: 'y', type: 'FIELD_TYPE_F32'}]}",
           "{name: 'Health', fields: [{name: 'current', type: 'FIELD_TYPE_U8', defaultValue: 100},"
           "                          {name: 'max', type: 'FIELD_TYPE_U8', defaultValue: 100}]}",
           "{name: 'Frozen'}",
           "{name: 'Name', kind: 'KIND_SPARSE_COMPONENT',"
           " fields: [{name: 'text', type: 'FIELD_TYPE_STRING'}]}",
           "{name: 'Likes', kind: 'KIND_RELATION',"
           " fields: [{name: 'amount', type: 'FIELD_TYPE_I32', defaultValue: 1}]}",
           "{name: 'ChildOf', kind: 'KIND_RELATION', cascade: true}",
           "{name: 'Weather', kind: 'KIND_RESOURCE',"
           " fields: [{name: 'wind', type: 'FIELD_TYPE_F64', defaultValue: 3},"
           "          {name: 'sky', type: 'FIELD_TYPE_STRING'}]}",
       }) {
    call<DefineTypeRequest>("{schema: $0}", schema);
  }
}

Lines Subscription::until(const Stamp& stamp) {
  while (latest_.partial() || latest_.stamp().revision() < stamp.revision()) read();
  return std::exchange(rows_, {});
}

const ObserveResponse& Subscription::read() {
  latest_ = stream_->next().value();
  for (const Notification& notification : latest_.notifications()) {
    std::ranges::move(rows_of(notification), std::back_inserter(rows_));
  }
  return latest_;
}

}  // namespace orrery::e2e
