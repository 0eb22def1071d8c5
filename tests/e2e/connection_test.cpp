#include <netdb.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <list>
#include <map>
#include <optional>

#include "ctl.hpp"
#include "own_network.hpp"

namespace orrery::e2e {
namespace {

std::string port_in(const std::string& address) { return address.substr(address.rfind(':') + 1); }

/// A TCP connection that says nothing.
class SilentConnection {
 public:
  SilentConnection(const std::string& host, const std::string& port) {
    const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (getaddrinfo(host.c_str(), port.c_str(), &hints, &found) != 0) return;
    socket_ = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    connected_ = connect(socket_, found->ai_addr, found->ai_addrlen) == 0;
    freeaddrinfo(found);
  }
  SilentConnection(const SilentConnection&) = delete;
  SilentConnection& operator=(const SilentConnection&) = delete;
  ~SilentConnection() { close(socket_); }

  [[nodiscard]] bool connected() const { return connected_; }
  /// Waits until the daemon has accepted the connection, and either greeted or closed it.
  void await_answer() const {
    pollfd answer{socket_, POLLIN, 0};
    REQUIRE(poll(&answer, 1, std::chrono::milliseconds(test_timeout).count()) == 1);
  }

 private:
  int socket_ = -1;
  bool connected_ = false;
};

/// Opens 1,100 connections to an address on loopback.
std::list<SilentConnection> crowd_at(const std::string& address) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  std::list<SilentConnection> crowd;
  while (crowd.size() < 1100) {
    if (!crowd.emplace_back("127.0.0.1", port_in(address)).connected()) FAIL("cannot connect");
  }
  crowd.back().await_answer();
  return crowd;
}

bool eventually_serves(const std::string& address) {
  return wait_until(
      [&] {
        return status_of([&] { (void)client::Client(address, test_timeout).serving(); }) == "OK";
      },
      test_timeout);
}

bool has_ipv6_loopback() {
  if (read_file("/proc/net/if_inet6").find(" lo") != std::string::npos) return true;
  WARN("SKIPPED: there is no IPv6");
  return false;
}

/// Lets the name world.test lead to an address of the test's choice, with no name server to ask.
class HostsFile {
 public:
  explicit HostsFile(const std::string& address) {
    point_at(address);
    mount_over("/etc/hosts", folder_.path("hosts"));
    mount_over("/etc/nsswitch.conf", folder_.write("nsswitch.conf", "hosts: files\n"));
    mount_over("/etc/resolv.conf", folder_.write("resolv.conf", "nameserver 127.0.0.1\n"));
  }

  void point_at(const std::string& address) const {
    folder_.write("hosts", address + " world.test\n");
  }

 private:
  Folder folder_;
};

/// With gRPC's defaults, a client asks DNS again only after 30 s.
constexpr std::chrono::seconds before_default_dns_retry(25);

}  // namespace

TEST_CASE("the soft limit on open files is raised, so that it turns no client away") {
  const Daemon daemon({"--paused"}, {"prlimit", "--nofile=1024:4096"});
  const auto crowd = crowd_at(daemon.address());
  CHECK(daemon.client.serving());
  const auto metrics = daemon.metrics();
  CHECK(metrics.at("process_max_fds") == 4096);
  CHECK(metrics.at(R"(orrery_connections_refused_total{service="grpc"})") == 0);
}

TEST_CASE(
    "a crowd past the hard limit leaves room for the disk and the other ports, and its port "
    "recovers") {
  const std::string crowded = GENERATE("grpc", "health", "metrics");
  CAPTURE(crowded);
  const Folder folder;
  const Daemon daemon({"--paused", "--health-listen", "127.0.0.1:0", "--data-dir",
                       folder.path("data"), "--plugin", test_plugin("referee")},
                      {"prlimit", "--nofile=1024:1024"});
  daemon.status();
  {
    const auto crowd = crowd_at(daemon.address(crowded));
    daemon.call<SnapshotRequest>();
    daemon.call<ReloadPluginRequest>("{name: 'referee'}");
    daemon.spawn();
    CHECK(daemon.status().data_directory().journal_failure().empty());
    if (crowded != "grpc") CHECK(daemon.connect().serving());
    if (crowded != "health")
      CHECK(client::Client(daemon.address("health"), test_timeout).serving());
    if (crowded != "metrics") CHECK(daemon.metrics().at("process_open_fds") < 1024);
  }
  CHECK(eventually_serves(daemon.address()));
  CHECK(eventually_serves(daemon.address("health")));
  const std::string url = "http://" + daemon.address("metrics") + "/metrics";
  REQUIRE(wait_until([&] { return fetch(url).exit_code == 0; }, test_timeout));
  CHECK(daemon.metrics().at(
            substitute(R"(orrery_connections_refused_total{service="$0"})", crowded)) > 0);
  CHECK_THAT(daemon.log(), Contains("refusing connections"));
}

TEST_CASE("a port accepts again after the process has had no descriptor left") {
  Daemon daemon({"--paused"}, {"prlimit", "--nofile=1024:1024"});
  const auto set_limit = [&](rlim_t descriptors) {
    const rlimit limit{descriptors, 1024};
    REQUIRE(prlimit(daemon.process().pid(), RLIMIT_NOFILE, &limit, nullptr) == 0);
  };
  set_limit(3);
  const client::Client impatient(daemon.address(), std::chrono::milliseconds(200));
  CHECK(status_of([&] { (void)impatient.serving(); }) != "OK");
  set_limit(1024);
  CHECK(eventually_serves(daemon.address()));
}

TEST_CASE("each port binds the addresses that were asked for and no others") {
  if (!in_own_network() || !has_ipv6_loopback()) return;
  using Reached = std::vector<std::string>;
  for (const auto& [host, expected] :
       std::map<std::string, Reached>{{"0.0.0.0", {"127.0.0.1", "127.0.0.2"}},
                                      {"[::]", {"::1"}},
                                      {"*", {"127.0.0.1", "127.0.0.2", "::1"}},
                                      {"localhost", {"127.0.0.1"}},
                                      {"[::1]", {"::1"}}}) {
    const std::string address = host + ":0";
    const CheckedDaemon daemon({"--paused", "--insecure", "--listen", address, "--health-listen",
                                address, "--metrics-listen", address},
                               {});
    for (const char* service : {"grpc", "health", "metrics"}) {
      Reached reached;
      for (const char* from : {"127.0.0.1", "127.0.0.2", "::1"}) {
        if (SilentConnection(from, port_in(daemon.address(service))).connected()) {
          reached.emplace_back(from);
        }
      }
      CAPTURE(address, service);
      CHECK(reached == expected);
    }
    CHECK(run({ORRERYD, "--probe", "--listen", daemon.address()}).exit_code == 0);
  }
}

TEST_CASE("calls and scrapes work over IPv6") {
  if (!has_ipv6_loopback()) return;
  const Daemon daemon({"--paused", "--listen", "[::1]:0", "--metrics-listen", "[::1]:0"});
  daemon.spawn();
  CHECK(daemon.metrics().at("orrery_writes_total") == 1);
}

TEST_CASE("the metrics port answers GET and HEAD of its one page, while other clients are silent") {
  const Daemon daemon({"--paused"});
  std::list<SilentConnection> silent;
  while (silent.size() < 20) silent.emplace_back("127.0.0.1", port_in(daemon.address("metrics")));
  const auto answer = [&](const std::string& flag, const std::string& path) {
    return run({"curl", "--silent", "--noproxy", "*", "--include", flag,
                "http://" + daemon.address("metrics") + path})
        .output;
  };
  CHECK_THAT(answer("-XGET", "/metrics?a=b"),
             StartsWith("HTTP/1.1 200") && Contains("orrery_paused 1"));
  CHECK_THAT(answer("--head", "/metrics"), StartsWith("HTTP/1.1 200") && EndsWith("\r\n\r\n"));
  CHECK_THAT(answer("-XGET", "/"), StartsWith("HTTP/1.1 404") && Contains("/metrics"));
  CHECK_THAT(answer("-XDELETE", "/metrics"), StartsWith("HTTP/1.1 501"));
  silent.back().await_answer();
}

TEST_CASE("a client finds a daemon that has come back at a new address") {
  if (!in_own_network()) return;
  const HostsFile hosts("127.0.0.2");
  std::optional<Daemon> daemon(Arguments{"--paused", "--listen", "127.0.0.2:7460"});
  std::optional<client::Client> client(std::in_place, "world.test:7460", test_timeout);
  const auto answers = [&] { return status_of([&] { client->call(GetStatusRequest()); }) == "OK"; };
  REQUIRE(answers());
  daemon->kill();
  CHECK_FALSE(answers());

  daemon.emplace(Arguments{"--paused", "--listen", "127.0.0.3:7460"});
  hosts.point_at("127.0.0.3");
  CHECK(wait_until(answers, before_default_dns_retry));
}

TEST_CASE("the TypeScript gateway finds a daemon that has come back at a new address") {
  if (!in_own_network()) return;
  const HostsFile hosts("127.0.0.2");
  const Arguments battle{"--plugin", "skirmish", "--set", "skirmish.units=40", "--listen"};
  std::optional<Daemon> daemon(battle + Arguments{"127.0.0.2:7460"});
  client::Process gateway({"node", SOURCE_DIR "/examples/gateway/dist/main.js", "world.test:7460"});
  await_text(gateway, "joined as commander");
  daemon->kill();
  await_text(gateway, "out of reach");

  daemon.emplace(battle + Arguments{"127.0.0.3:7460"});
  hosts.point_at("127.0.0.3");
  CHECK(wait_until([&] { return !daemon->select("{allOf: ['Commander']}").empty(); },
                   before_default_dns_retry));
}

}  // namespace orrery::e2e
