#include <csignal>
#include <ctime>
#include <regex>

#include "certificate_authority.hpp"
#include "daemon.hpp"

namespace orrery::e2e {
namespace {

/// Runs a daemon with TLS and a token for each role. Each token is the role's name plus a fixed
/// suffix.
struct SecuredDaemon {
  static std::string token_of(const std::string& role) { return role + "-5f0c1e7a9b3d4c68"; }

  /// Returns a client with the token of `role`, or with no token if `role` is empty.
  [[nodiscard]] client::Client client_as(const std::string& role,
                                         client::Endpoint endpoint = {}) const {
    endpoint.target = daemon.address();
    if (endpoint.tls_ca.empty()) endpoint.tls_ca = authority.cert();
    if (!role.empty()) endpoint.token_file = folder.write("token", token_of(role) + "\r\n");
    return {endpoint, test_timeout};
  }

  /// Replaces a file atomically, as tools that renew secrets do.
  void replace(const std::string& path, const std::string& text) const {
    std::filesystem::rename(folder.write("next", text), path);
  }

  void wait_for_log(const std::string& text) const {
    REQUIRE(wait_until([&] { return daemon.log().find(text) != std::string::npos; }, test_timeout));
  }

  Arguments more_flags;
  Folder folder;
  CertificateAuthority authority;
  CertificateAuthority::Identity identity = authority.issue("world");
  std::string tokens =
      folder.write("tokens", substitute("reader $0\ngateway $1\nadmin $2\n", token_of("reader"),
                                        token_of("gateway"), token_of("admin")));
  CheckedDaemon daemon{Arguments{"--paused", "--tls-cert", identity.cert, "--tls-key", identity.key,
                                 "--tokens-file", tokens} +
                           more_flags,
                       {}};
};

template <class Request>
std::string status_of_empty_request(const client::Client& client) {
  return status_of([&] {
    auto response = client.call(Request());
    if constexpr (requires { response->next(); }) response->next();
  });
}

std::string scrape_of(const CheckedDaemon& daemon) {
  return fetch("http://" + daemon.address("metrics") + "/metrics").output;
}

}  // namespace

TEST_CASE("every method, streams included, admits the roles that it should and no others") {
  struct Rule {
    const char* method;
    std::string (*call)(const client::Client&);
    std::size_t minimum_role;
  };
  const Lines roles{"reader", "gateway", "admin"};
  const std::vector<Rule> rules{
      {"Describe", status_of_empty_request<DescribeRequest>, 0},
      {"Get", status_of_empty_request<GetRequest>, 0},
      {"Query", status_of_empty_request<QueryRequest>, 0},
      {"Observe", status_of_empty_request<ObserveRequest>, 0},
      {"Watch", status_of_empty_request<WatchRequest>, 0},
      {"GetStatus", status_of_empty_request<GetStatusRequest>, 0},
      {"GetSchedule", status_of_empty_request<GetScheduleRequest>, 0},
      {"ListTimers", status_of_empty_request<ListTimersRequest>, 0},
      {"WatchTicks", status_of_empty_request<WatchTicksRequest>, 0},
      {"GetTrace", status_of_empty_request<GetTraceRequest>, 0},
      {"Hash", status_of_empty_request<HashRequest>, 0},
      {"ListAssets", status_of_empty_request<ListAssetsRequest>, 0},
      {"GetAsset", status_of_empty_request<GetAssetRequest>, 0},
      {"GetPlayerSchema", status_of_empty_request<GetPlayerSchemaRequest>, 0},
      {"ListWorlds", status_of_empty_request<ListWorldsRequest>, 0},
      {"Spawn", status_of_empty_request<SpawnRequest>, 2},
      {"Despawn", status_of_empty_request<DespawnRequest>, 2},
      {"Update", status_of_empty_request<UpdateRequest>, 2},
      {"Pause", status_of_empty_request<PauseRequest>, 2},
      {"Step", status_of_empty_request<StepRequest>, 2},
      {"DefineType", status_of_empty_request<DefineTypeRequest>, 2},
      {"SetSystemEnabled", status_of_empty_request<SetSystemEnabledRequest>, 2},
      {"AllowInput", status_of_empty_request<AllowInputRequest>, 2},
      {"CancelTimer", status_of_empty_request<CancelTimerRequest>, 2},
      {"Snapshot", status_of_empty_request<SnapshotRequest>, 2},
      {"ReloadPlugin", status_of_empty_request<ReloadPluginRequest>, 2},
      {"PushAsset", status_of_empty_request<PushAssetRequest>, 2},
      {"Resume", status_of_empty_request<ResumeRequest>, 2},
      {"ListSessions", status_of_empty_request<ListSessionsRequest>, 2},
      {"KickPlayer", status_of_empty_request<KickPlayerRequest>, 2},
      {"ResolveWorld", status_of_empty_request<ResolveWorldRequest>, 2},
      {"Emit", status_of_empty_request<EmitRequest>, 1},
  };
  REQUIRE(std::ssize(rules) ==
          SpawnRequest::descriptor()->file()->service(0)->method_count() +
              PauseRequest::descriptor()->file()->service(0)->method_count() +
              ListWorldsRequest::descriptor()->file()->service(0)->method_count() +
              KickPlayerRequest::descriptor()->file()->service(0)->method_count());

  const SecuredDaemon secured;
  const std::array clients{secured.client_as(roles[0]), secured.client_as(roles[1]),
                           secured.client_as(roles[2])};
  const std::array unauthenticated{secured.client_as(""), secured.client_as("intruder")};
  for (const auto& [method, call, minimum_role] : rules) {
    CAPTURE(method);
    for (const client::Client& caller : unauthenticated) {
      CHECK_THAT(call(caller), StartsWith("UNAUTHENTICATED"));
    }
    for (std::size_t role = 0; role < roles.size(); ++role) {
      CAPTURE(roles[role]);
      if (role < minimum_role) {
        CHECK_THAT(call(clients[role]),
                   StartsWith("PERMISSION_DENIED") && Contains(roles[minimum_role]));
      } else {
        CHECK_THAT(call(clients[role]), StartsWith("OK") || StartsWith("INVALID_ARGUMENT") ||
                                            StartsWith("NOT_FOUND") ||
                                            StartsWith("FAILED_PRECONDITION"));
      }
    }
  }
  CHECK(unauthenticated[0].serving());
  CHECK(clients[0].call(GetStatusRequest()).entities() == 1);
  CHECK_THAT(secured.daemon.log() + scrape_of(secured.daemon), !Contains("5f0c1e7a"));
}

TEST_CASE("reflection needs a token") {
  if (lacks_grpcurl()) return;
  const SecuredDaemon secured;
  const Arguments grpcurl{"grpcurl", "-cacert", secured.authority.cert()};
  const Arguments list{secured.daemon.address(), "list"};
  CHECK_THAT(run(grpcurl + list).errors, Contains("Unauthenticated"));
  const Arguments header{"-H", "authorization: bearer " + SecuredDaemon::token_of("reader")};
  CHECK_THAT(run(grpcurl + header + list).output, Contains("orrery.v1.WorldService"));
}

TEST_CASE(
    "a daemon with TLS answers no plain-text client, and none that expects another identity") {
  const SecuredDaemon secured;
  const CertificateAuthority other;
  const auto status = status_of_empty_request<GetStatusRequest>;
  CHECK_THAT(status({secured.daemon.address(), test_timeout}), StartsWith("UNAVAILABLE"));
  CHECK_THAT(status(secured.client_as("admin", {.tls_ca = other.cert()})),
             StartsWith("UNAVAILABLE"));
  CHECK_THAT(status(secured.client_as("admin", {.tls_server_name = "moon"})),
             StartsWith("UNAVAILABLE"));
  CHECK(status(secured.client_as("admin", {.tls_server_name = "world"})) == "OK");
}

TEST_CASE("a verified client is an admin, unless there are tokens") {
  const CertificateAuthority clients;
  const CertificateAuthority::Identity member = clients.issue("member");
  const client::Endpoint verified{.tls_cert = member.cert, .tls_key = member.key};
  const bool with_tokens = GENERATE(false, true);
  const SecuredDaemon secured{Arguments{"--tls-client-ca", clients.cert()} +
                              (with_tokens ? Arguments{} : Arguments{"--tokens-file", "off"})};
  const auto spawn = status_of_empty_request<SpawnRequest>;
  CHECK_THAT(spawn(secured.client_as("", verified)),
             StartsWith(with_tokens ? "UNAUTHENTICATED" : "OK"));
  CHECK_THAT(spawn(secured.client_as("reader", verified)),
             StartsWith(with_tokens ? "PERMISSION_DENIED" : "OK"));
  CHECK(spawn(secured.client_as("admin", verified)) == "OK");
  CHECK_THAT(spawn(secured.client_as("admin")), StartsWith("UNAVAILABLE"));
  CHECK_THAT(spawn(secured.client_as(
                 "admin", {.tls_cert = secured.identity.cert, .tls_key = secured.identity.key})),
             StartsWith("UNAVAILABLE"));
}

TEST_CASE("a new certificate is served without a restart, and a bad one leaves the old in use") {
  SecuredDaemon secured;
  const client::Client before = secured.client_as("admin");
  const auto ticks = before.call(WatchTicksRequest());
  ticks->next();

  const CertificateAuthority next;
  const CertificateAuthority::Identity renewed = next.issue("world", {"-newkey", "rsa:2048"});
  secured.replace(secured.identity.cert, read_file(renewed.cert));
  secured.wait_for_log("is not the key of");
  CHECK(secured.client_as("").serving());
  CHECK(wait_until(
      [&] { return Contains("\norrery_access_reload_failed 1").match(scrape_of(secured.daemon)); },
      test_timeout));

  secured.replace(secured.identity.key, read_file(renewed.key));
  secured.daemon.process().signal(SIGHUP);
  secured.wait_for_log("reloaded the certificates");
  CHECK(secured.client_as("", {.tls_ca = next.cert()}).serving());
  CHECK_THAT(status_of_empty_request<GetStatusRequest>(secured.client_as("admin")),
             StartsWith("UNAVAILABLE"));
  CHECK(wait_until(
      [&] { return Contains("\norrery_access_reload_failed 0").match(scrape_of(secured.daemon)); },
      test_timeout));

  before.call(StepRequest());
  CHECK(ticks->next().value().ticks_size() == 1);
}

TEST_CASE("taking a token out of the file ends its streams, and no others") {
  const SecuredDaemon secured;
  const std::array clients{secured.client_as("reader"), secured.client_as("admin")};
  const auto revoked = clients[0].call(WatchTicksRequest());
  const auto kept = clients[1].call(WatchTicksRequest());
  revoked->next();
  kept->next();

  secured.replace(secured.tokens, "");
  secured.wait_for_log("keeping the tokens in use");
  CHECK(status_of_empty_request<HashRequest>(clients[0]) == "OK");

  secured.replace(secured.tokens,
                  substitute("admin $0\nreader $1", SecuredDaemon::token_of("admin"),
                             SecuredDaemon::token_of("new")));
  CHECK_THAT(status_of([&] { revoked->next(); }), StartsWith("UNAUTHENTICATED"));
  CHECK(status_of_empty_request<HashRequest>(secured.client_as("new")) == "OK");
  clients[1].call(StepRequest());
  CHECK(kept->next().value().ticks_size() == 1);
}

TEST_CASE("a bad certificate or key stops start-up with its path and line") {
  const CertificateAuthority authority;
  const CertificateAuthority::Identity identity = authority.issue("world");
  const std::string cert = read_file(identity.cert);
  const std::string key = read_file(identity.key);
  const Folder folder;
  const auto error_with = [&](const char* flag, const std::string& text) {
    return startup_error(
        {"--tls-cert", identity.cert, "--tls-key", identity.key, flag, folder.write("bad", text)});
  };
  const std::string cut = cert.substr(0, cert.size() / 2);
  const std::size_t after_cert = lines_of(cert).size() + 1;
  const auto openssl = [](const Arguments& words) {
    return run(Arguments{"openssl"} + words).output;
  };

  CHECK_THAT(error_with("--tls-cert", ""), Contains("bad:1: ") && Contains("PEM"));
  CHECK_THAT(error_with("--tls-cert", key), Contains("bad:1: ") && Contains("BEGIN CERTIFICATE"));
  CHECK_THAT(error_with("--tls-cert", "# ours\n\n" + cut),
             Contains("bad:3: ") && Contains("damaged"));
  for (const char* flag : {"--tls-cert", "--tls-client-ca"}) {
    CHECK_THAT(error_with(flag, cert + cut), Contains(substitute("bad:$0: ", after_cert)));
  }
  const std::string expired =
      openssl({"x509", "-in", identity.cert, "-key", identity.key, "-days", "0"});
  // OpenSSL 3.5 refuses a negative lifetime, so the certificate expires with the current second.
  const std::time_t issued = std::time(nullptr);
  REQUIRE(wait_until([&] { return std::time(nullptr) > issued; }, test_timeout));
  for (const char* flag : {"--tls-cert", "--tls-client-ca"}) {
    CHECK_THAT(error_with(flag, expired), Contains("bad:1: ") && Contains("expired"));
  }
  CHECK_THAT(error_with("--tls-cert", cert + expired),
             Contains(substitute("bad:$0: ", after_cert)) && Contains("expired"));
  CHECK_THAT(
      error_with("--tls-cert", read_file(authority.issue("weak", {"-newkey", "rsa:512"}).cert)),
      Contains("bad:1: ") && Contains("too small"));
  CHECK_THAT(error_with("--tls-key", read_file(authority.issue("other").key)),
             Contains("bad:1: ") && Contains("not the key of"));
  CHECK_THAT(error_with("--tls-key",
                        openssl({"pkey", "-in", identity.key, "-aes128", "-passout", "pass:word"})),
             Contains("bad:1: ") && Contains("passphrase"));
  CHECK_THAT(startup_error({"--tls-cert", identity.cert, "--tls-key", folder.path("none")}),
             Contains(folder.path("none")) && Contains("No such file"));
  CHECK_THAT(startup_error({"--tls-cert", identity.cert}), Contains("--tls-key"));
  CHECK_THAT(startup_error({"--check", "--tokens-file", folder.write("tokens", "\nroot abc")}),
             Contains(folder.path("tokens") + ":2: "));
}

TEST_CASE("certificates work as Windows saves them, and with the key in the same file") {
  const CertificateAuthority authority;
  const CertificateAuthority::Identity identity = authority.issue("world");
  const auto as_windows = [](const std::string& text) {
    return "\uFEFF" + std::regex_replace(text + "\n# ours\n", std::regex("\n"), "\r\n");
  };
  const Folder folder;
  const std::string both = folder.write(
      "both.pem", as_windows(read_file(identity.key)) + as_windows(read_file(identity.cert)));
  const std::string ca = folder.write("ca.pem", as_windows(read_file(authority.cert())));
  const std::string config = folder.write(
      "world.toml", "tls_cert = 'both.pem'\ntls_key = 'both.pem'\ntls_client_ca = 'ca.pem'\n");
  const CheckedDaemon daemon({"--config", config}, {});
  const client::Endpoint endpoint{
      .target = daemon.address(), .tls_ca = ca, .tls_cert = both, .tls_key = both};
  CHECK(client::Client(endpoint, test_timeout).serving());
}

TEST_CASE("with TLS, health has a port in plain text for probes") {
  const SecuredDaemon secured{{"--health-listen", "127.0.0.1:0"}};
  const Arguments probe{ORRERYD,     "--probe",           "--tls-cert", secured.identity.cert,
                        "--tls-key", secured.identity.key};
  CHECK(run(probe + Arguments{"--health-listen", secured.daemon.address("health")}).exit_code == 0);
  CHECK_THAT(run(probe + Arguments{"--listen", secured.daemon.address()}).errors,
             Contains("--health-listen"));
}

}  // namespace orrery::e2e
