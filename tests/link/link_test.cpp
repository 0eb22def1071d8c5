#include <future>

#include "../e2e/certificate_authority.hpp"
#include "client/client.hpp"
#include "grpc/cluster_service.hpp"
#include "grpc/dialer.hpp"
#include "grpc/exchange_service.hpp"
#include "grpc/grpc_server.hpp"

namespace orrery::server {
namespace {

/// Sends each message back twice. It closes the link for "stop", and names another leader.
class Echo final : public ClusterControl {
 public:
  void describe(Described done) override { done({}); }
  void switchover(std::string /*to*/, SwitchedOver done) override { done({}, {}); }
  Link::Listener accept(std::shared_ptr<Link> link) override {
    const auto echo = [link](const std::string& message) {
      if (message == "stop") return link->close({Code::unavailable, "stopped", "next:1"});
      link->send(message);
      link->send(message);
    };
    ++open;
    return {echo, [this](const Status&) { --open; }};
  }

  std::atomic<int> open = 0;
};

struct EchoDaemon {
  explicit EchoDaemon(const AccessFiles& files = {}, const Limits& limits = {})
      : access(files, metrics),
        server({"127.0.0.1", 0}, Port::grpc, routes(), limits, access, metrics) {}

  std::vector<Route> routes() {
    std::vector<Route> all = cluster_routes([this] { return &echo; });
    all.push_back(exchange_route([] { return Status(); }, std::bind_front(&Echo::accept, &echo)));
    return all;
  }

  [[nodiscard]] std::string address() const { return server.address().text(); }

  Echo echo;
  Metrics metrics;
  AccessControl access;
  GrpcServer server;
};

struct Heard {
  std::vector<std::string> messages;
  Status closed;
};

/// Sends the messages and "stop", and waits until the link closes.
Heard talk(Dialer& dialer, const std::string& address,
           const std::vector<std::string>& messages = {}) {
  const auto received = std::make_shared<std::vector<std::string>>();
  const auto closed = std::make_shared<std::promise<Status>>();
  std::future<Status> status = closed->get_future();
  const auto link =
      dialer.dial(address, {[=](std::string message) { received->push_back(std::move(message)); },
                            [=](const Status& why) { closed->set_value(why); }});
  for (const std::string& message : messages) link->send(message);
  link->send("stop");
  status.wait();
  return {*received, status.get()};
}

const auto for_leader = &DialerOptions::for_leader;
const auto for_worlds = &DialerOptions::for_worlds;

std::string why_closed(const DialerOptions& options, const std::string& address) {
  Dialer dialer(options);
  return talk(dialer, address).closed.message;
}

TEST_CASE("a link carries messages in order, then its leader's status, whatever clients fill") {
  const EchoDaemon leader({}, {.calls = 0, .streams = 0});
  Dialer dialer(GENERATE(for_leader({}), for_worlds({})));
  const std::string large(10 * mebibyte, 'x');
  const Heard heard = talk(dialer, leader.address(), {"a", large, "", "b"});
  CHECK((heard.messages == std::vector<std::string>{"a", "a", large, large, "", "", "b", "b"}));
  CHECK(heard.closed.code == Code::unavailable);
  CHECK(heard.closed.leader == "next:1");
}

TEST_CASE("both ends of a link are told when its dialer is destroyed") {
  const EchoDaemon leader;
  std::optional<Status> closed;
  std::shared_ptr<Link> link;
  {
    Dialer dialer(for_leader({}));
    link = dialer.dial(leader.address(), {[](auto) {}, [&](const Status& why) { closed = why; }});
    link->send("hello");
    REQUIRE(e2e::wait_until([&] { return leader.echo.open == 1; }, e2e::test_timeout));
  }
  CHECK(closed.value_or(Status()).code == Code::cancelled);
  link->send("too late");
  CHECK(e2e::wait_until([&] { return leader.echo.open == 0; }, e2e::test_timeout));
}

TEST_CASE("only the role standby may follow, and it may do nothing else") {
  const e2e::Folder folder;
  const EchoDaemon leader({.tokens_file = folder.write("tokens", "admin a\nstandby s\nworld w")});
  Settings settings;
  settings.cluster.token_file = folder.write("token", "a");
  Dialer dialer(for_leader(settings));
  const auto follow_with = [&](const std::string& token) {
    folder.write("token", token);
    return talk(dialer, leader.address()).closed.message;
  };
  CHECK_THAT(follow_with("a"), Contains("--cluster-token-file") && Contains("role standby"));
  CHECK_THAT(follow_with("w"), Contains("role standby"));
  CHECK_THAT(follow_with("x"), Contains("does not know the token"));
  CHECK_THAT(follow_with("standby s"), Contains("one token alone"));
  CHECK(follow_with("\uFEFFs\r\n") == "stopped");

  const client::Client client(
      client::Endpoint{.target = leader.address(), .token_file = settings.cluster.token_file},
      e2e::test_timeout);
  CHECK_THROWS_WITH(client.call(v1::GetClusterRequest()), StartsWith("PERMISSION_DENIED"));
  CHECK_THROWS_WITH(client.call(v1::SwitchoverRequest()), StartsWith("PERMISSION_DENIED"));
}

TEST_CASE("without an authority, a standby dials nothing but loopback, even with --insecure") {
  const EchoDaemon leader;
  const std::string port = std::to_string(leader.server.address().port);
  CHECK(why_closed(for_leader({}), "localhost:" + port) == "stopped");
  // Each of these would reach the leader, if it were dialed.
  for (const char* host : {"0.0.0.0:", "[::ffff:127.0.0.1]:", "ipv4:127.0.0.1:"}) {
    CHECK_THAT(why_closed(for_leader({.insecure = true}), host + port),
               Contains("beyond loopback"));
  }
}

TEST_CASE("a standby verifies its leader against the cluster's authority, and shows its own") {
  const e2e::CertificateAuthority ours;
  const e2e::CertificateAuthority theirs;
  const auto [cert, key] = ours.issue("member");
  const AccessFiles files{.tls_cert = cert, .tls_key = key, .tls_client_ca = ours.cert()};
  const EchoDaemon leader(files);
  const auto trusting = [&](const std::string& ca, const AccessFiles& own) {
    return why_closed(for_leader({.access = own, .cluster = {.ca = ca}}), leader.address());
  };
  CHECK(trusting(ours.cert(), files) == "stopped");
  CHECK_THAT(trusting(theirs.cert(), files), Contains("not verified"));
  CHECK_THAT(trusting(ours.cert(), {}), Contains("--tls-client-ca"));
  CHECK_THAT(trusting("", files), Contains("--cluster-ca"));
  CHECK_THROWS_WITH(trusting(key, files), Contains(key));
}

TEST_CASE("only the role world may send messages, and it may do nothing else") {
  const e2e::Folder folder;
  const EchoDaemon other({.tokens_file = folder.write("tokens", "admin a\nstandby s\nworld w")});
  const auto send_with = [&](const std::string& token) {
    return why_closed(for_worlds({.worlds = {.token_file = folder.write("token", token)}}),
                      other.address());
  };
  for (const char* token : {"a", "s"}) {
    CHECK_THAT(send_with(token), Contains("--worlds-token-file") && Contains("role world"));
  }
  CHECK_THROWS_WITH(send_with("# none"), Contains("(--worlds-token-file) holds no token"));
  CHECK(send_with("w\n") == "stopped");

  const client::Client client(
      client::Endpoint{.target = other.address(), .token_file = folder.path("token")},
      e2e::test_timeout);
  CHECK_THROWS_WITH(client.call(v1::GetClusterRequest()), StartsWith("PERMISSION_DENIED"));
}

TEST_CASE("a world speaks plain text beyond loopback only with --insecure, and never with a CA") {
  const EchoDaemon other;
  const e2e::CertificateAuthority authority;
  // It reaches this machine, but is not known to.
  const std::string beyond = "[::ffff:127.0.0.1]:" + std::to_string(other.server.address().port);
  CHECK_THAT(why_closed(for_worlds({}), beyond),
             Contains("beyond loopback") && Contains("--worlds-ca"));
  CHECK(why_closed(for_worlds({.insecure = true}), beyond) == "stopped");
  CHECK_THAT(why_closed(for_worlds({.insecure = true, .worlds = {.ca = authority.cert()}}),
                        other.address()),
             Contains("not verified against --worlds-ca"));

  const auto [cert, key] = authority.issue("world");
  const EchoDaemon secured({.tls_cert = cert, .tls_key = key});
  CHECK(why_closed(for_worlds({.worlds = {.ca = authority.cert()}}), secured.address()) ==
        "stopped");
}

TEST_CASE("dialling, sending and closing do not wait for the dialer's thread") {
  const EchoDaemon other;
  std::promise<void> entered;
  std::promise<void> released;
  std::promise<Status> closed;
  Dialer dialer(for_worlds({}));
  dialer.dial("not an address", {[](auto) {},
                                 [&](const Status&) {
                                   entered.set_value();
                                   released.get_future().wait();
                                 }});
  entered.get_future().wait();
  const auto link = dialer.dial(other.address(),
                                {[](auto) {}, [&](const Status& why) { closed.set_value(why); }});
  link->send("hello");
  link->close({Code::aborted, "not wanted"});
  released.set_value();
  CHECK(closed.get_future().get().message == "not wanted");
  CHECK(other.echo.open == 0);
}

}  // namespace
}  // namespace orrery::server
