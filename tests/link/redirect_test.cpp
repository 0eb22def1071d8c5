#include "../e2e/certificate_authority.hpp"
#include "client/client.hpp"
#include "grpc/grpc_server.hpp"
#include "grpc/health_service.hpp"

#ifdef __SANITIZE_ADDRESS__
// Debian 12's c-ares leaks the name each time that gRPC has it look up localhost.
extern "C" const char* __lsan_default_suppressions() { return "leak:libcares.so"; }
#endif

namespace orrery::server {
namespace {

/// Answers as a member of a cluster would, and notes the calls that it serves.
class ScriptedMember {
 public:
  enum class State { follows, leads, freezes_in_a_write, frozen };

  explicit ScriptedMember(State initial, std::string leader = "", const AccessFiles& files = {})
      : state(initial), leader_(std::move(leader)), access_(files, metrics_) {
    std::vector<Route> routes = health_routes(
        {.ready = [] { return true; }, .leads = [this] { return state == State::leads; }},
        streams_);
    for (const char* method : {"Spawn", "Observe"}) routes.push_back(route("World", method));
    for (const char* method : {"GetStatus", "Step"}) routes.push_back(route("Control", method));
    for (Route& route : routes) {
      route.serve = [this, serve = route.serve](const CallPtr& call, std::string request) {
        if (state != State::frozen) serve(call, std::move(request));
      };
    }
    server_.emplace(Address{"127.0.0.1", 0}, Port::grpc, routes, Limits(), access_, metrics_);
    address = server_->address().text();
  }

  void stop() { server_.reset(); }
  /// Returns each call's method, and a Spawn's request id after it.
  std::vector<std::string> served() {
    const std::lock_guard lock(mutex_);
    return served_;
  }

  std::string address;
  std::atomic<State> state;
  std::atomic<int> refusals = 0;

 private:
  Route route(const std::string& service, const std::string& method) {
    return {"orrery.v1." + service + "Service",
            method,
            method,
            CallType::unary,
            [] { return Status(); },
            std::bind_front(&ScriptedMember::serve, this, method)};
  }

  void serve(const std::string& method, const CallPtr& call, const std::string& bytes) {
    if (method == "Observe") return call->write("", [] {});
    if (method != "GetStatus" && state == State::follows) {
      ++refusals;
      return call->finish({Code::unavailable, "a standby", leader_});
    }
    v1::SpawnRequest spawn;
    if (method == "Spawn") spawn.ParseFromString(bytes);
    const std::lock_guard lock(mutex_);
    served_.push_back(method + spawn.options().request_id());
    if (method == "GetStatus" || state == State::leads) return call->reply("", {});
    state = State::frozen;
  }

  std::string leader_;
  std::mutex mutex_;
  std::vector<std::string> served_;
  Metrics metrics_;
  AccessControl access_;
  Encoders encoders_{1};
  StreamSet streams_{encoders_, 1, metrics_.encode_time};
  std::optional<GrpcServer> server_;
};

using Served = std::vector<std::string>;
using State = ScriptedMember::State;

TEST_CASE("a client follows the trailer, and then reads where it wrote") {
  ScriptedMember leader(State::leads);
  ScriptedMember standby(State::follows, leader.address);
  const client::Client client(standby.address, e2e::test_timeout);
  CHECK_FALSE(client.serving("leader"));
  client.call(v1::GetStatusRequest());
  client.call(v1::StepRequest());
  client.call(v1::GetStatusRequest());
  CHECK(client.serving("leader"));
  CHECK(standby.served() == Served{"GetStatus"});
  CHECK(leader.served() == Served{"Step", "GetStatus"});
}

TEST_CASE("a write gets past dead and frozen members, and waits for a takeover") {
  ScriptedMember dead(State::leads);
  ScriptedMember frozen(State::frozen);
  // A leader that cannot be an address is sent as unknown.
  ScriptedMember standby(State::follows, GENERATE("", "not\nan address"));
  dead.stop();
  CHECK_THROWS_WITH(
      client::Client(dead.address, client::Client::no_timeout).call(v1::StepRequest()),
      Contains("Connection refused"));

  const client::Client client(dead.address + ',' + frozen.address + ", " + standby.address,
                              e2e::test_timeout);
  const std::jthread takeover([&] {
    e2e::wait_until([&] { return standby.refusals > 2; }, e2e::test_timeout);
    standby.state = State::leads;
  });
  client.call(v1::StepRequest());
  CHECK(standby.served() == Served{"Step"});
}

TEST_CASE("a write that may have been applied is sent again only with a request id") {
  ScriptedMember first(State::freezes_in_a_write);
  ScriptedMember second(State::follows, first.address);
  const bool with_id = GENERATE(false, true);
  const client::Client client(
      client::Endpoint{.target = second.address, .adds_request_ids = with_id}, e2e::test_timeout);
  const std::jthread takeover([&] {
    e2e::wait_until([&] { return first.state == State::frozen; }, e2e::test_timeout);
    second.state = State::leads;
  });
  if (with_id) {
    client.call(v1::SpawnRequest());
    CHECK(first.served().at(0) != "Spawn");
    CHECK(second.served() == first.served());
  } else {
    CHECK_THROWS_WITH(client.call(v1::SpawnRequest()), EndsWith("may have been applied"));
    CHECK(second.served().empty());
  }
}

TEST_CASE("a stream ends when its member freezes, and the next opens on another") {
  ScriptedMember first(State::leads);
  ScriptedMember second(State::leads);
  const client::Client client(first.address + ',' + second.address, e2e::test_timeout);
  const auto stream = client.call(v1::ObserveRequest());
  REQUIRE(stream->next());
  (second.served().empty() ? first : second).state = State::frozen;
  CHECK_THROWS_WITH(stream->next(), StartsWith("UNAVAILABLE") && Contains("stopped answering"));
  CHECK(client.call(v1::ObserveRequest())->next());
}

TEST_CASE("a redirect takes no token beyond loopback in plain text, and names only a host") {
  ScriptedMember leader(State::leads);
  const std::string port = leader.address.substr(leader.address.find(':'));
  const auto [host, refusal] = GENERATE(table<std::string, std::string>(
      {{"0.0.0.0", "in plain text"}, {"dns:///127.0.0.1", "not HOST:PORT"}}));
  const ScriptedMember standby(State::follows, host + port);
  const e2e::Folder folder;
  const client::Client client(
      client::Endpoint{.target = standby.address, .token_file = folder.write("token", "t")},
      e2e::test_timeout);
  CHECK_THROWS_WITH(client.call(v1::StepRequest()), Contains(refusal));
  CHECK(leader.served().empty());
}

TEST_CASE("a redirect is verified for its own host, whatever name the target was given") {
  const e2e::CertificateAuthority authority;
  const auto [cert, key] = authority.issue("world");
  const AccessFiles files{.tls_cert = cert, .tls_key = key};
  ScriptedMember leader(State::leads, "", files);
  const auto step_by = [&](const std::string& host, std::chrono::milliseconds timeout) {
    const ScriptedMember standby(State::follows,
                                 host + leader.address.substr(leader.address.find(':')), files);
    client::Client(
        client::Endpoint{
            .target = standby.address, .tls_ca = authority.cert(), .tls_server_name = "world"},
        timeout)
        .call(v1::StepRequest());
  };
  CHECK_THROWS_AS(step_by("localhost", std::chrono::seconds(1)), client::CallError);
  step_by("127.0.0.1", e2e::test_timeout);
  CHECK(leader.served() == Served{"Step"});
}

}  // namespace
}  // namespace orrery::server
