#include <iterator>
#include <regex>
#include <set>
#include <sstream>

#include "certificate_authority.hpp"
#include "daemon.hpp"

namespace orrery::e2e {
namespace {

/// Finds the port that a process listens on, because Prometheus does not report which port the
/// system gave it.
std::optional<int> listening_port(pid_t pid) {
  const std::filesystem::path process = substitute("/proc/$0", pid);
  std::set<std::string> open_files;
  for (const auto& file : std::filesystem::directory_iterator(process / "fd")) {
    std::error_code closed;
    open_files.insert(std::filesystem::read_symlink(file, closed));
  }
  for (const std::string& line : lines_of(read_file(process / "net/tcp"))) {
    std::istringstream text(line);
    const Lines columns(std::istream_iterator<std::string>(text), {});
    const std::string& address = columns.at(1);
    const bool listening = columns.at(3) == "0A";
    if (listening && open_files.contains(substitute("socket:[$0]", columns.at(9)))) {
      return std::stoi(address.substr(address.find(':') + 1), nullptr, 16);
    }
  }
  return std::nullopt;
}

std::string shipped_file(const std::string& name) { return SOURCE_DIR "/docker/" + name; }

/// Returns the first capture group of each match.
std::set<std::string> captures_in(const std::string& text, const std::regex& pattern) {
  return {std::sregex_token_iterator(text.begin(), text.end(), pattern, 1), {}};
}

/// Returns the metric selectors that appear in a text, such as `up{job="orrery"}`.
std::set<std::string> series_in(const std::string& text) {
  static const std::regex selector(R"(\b((?:orrery_\w+|process_\w+|up(?=\{))(?:\{[^}]*\})?))");
  return captures_in(text, selector);
}

/// Runs the real Prometheus with the shipped configuration and rules, but with shorter intervals.
class Prometheus {
 public:
  explicit Prometheus(const std::string& target)
      : process_({"prometheus", "--config.file=" + configure(target),
                  "--storage.tsdb.path=" + folder_.path("data"),
                  "--web.listen-address=127.0.0.1:0"}) {
    wait_until([&] { return (port_ = listening_port(process_.pid())) || process_.exit_code(); },
               test_timeout);
    INFO(process_.errors());
    REQUIRE(port_);
  }

  [[nodiscard]] std::string query_json(const std::string& query) const {
    return run({"curl", "--silent", "--noproxy", "*", "--data-urlencode", "query=" + query,
                substitute("http://127.0.0.1:$0/api/v1/query", port_.value_or(0))})
        .output;
  }

  /// Returns whether the query parses and gives at least one value that is not NaN.
  [[nodiscard]] bool has_data(const std::string& query) const {
    static const std::regex number(R"("value":\[[\d.]+,"-?\d)");
    return std::regex_search(query_json(query), number);
  }

 private:
  [[nodiscard]] std::string configure(const std::string& target) const {
    std::filesystem::copy(shipped_file("prometheus/alerts.yml"), folder_.path("alerts.yml"));
    std::string config = read_file(shipped_file("prometheus/prometheus.yml"));
    REQUIRE_THAT(config, Contains("orrery:7461"));
    config = std::regex_replace(config, std::regex("orrery:7461"), target);
    return folder_.write("prometheus.yml", std::regex_replace(config, std::regex("5s"), "500ms"));
  }

  Folder folder_;
  client::Process process_;
  std::optional<int> port_;
};

/// Returns every query of the dashboard, as Grafana would send it for `world`.
std::set<std::string> dashboard_queries(const std::string& world) {
  google::protobuf::Struct dashboard;
  parse_into(dashboard, read_file(shipped_file("grafana/dashboards/orrery.json")));
  std::set<std::string> queries;
  const auto add = [&](const std::string& query) {
    const std::string chosen = std::regex_replace(query, std::regex(R"(\$world)"), world);
    queries.insert(std::regex_replace(chosen, std::regex(R"(\$__rate_interval)"), "1m"));
  };
  for (const auto& panel : dashboard.fields().at("panels").list_value().values()) {
    const auto& fields = panel.struct_value().fields();
    if (fields.at("type").string_value() == "row") continue;
    for (const auto& target : fields.at("targets").list_value().values()) {
      const std::string& query = target.struct_value().fields().at("expr").string_value();
      const std::string& legend = target.struct_value().fields().at("legendFormat").string_value();
      // The result must also have every label that its legend shows. Each `unless` clause drops the
      // series that lack one label.
      std::string labelled = "(" + query + ")";
      for (const std::string& label : captures_in(legend, std::regex(R"(\{\{(\w+)\}\})"))) {
        labelled += substitute(R"( unless on ($0) vector(0))", label);
      }
      add(labelled);
      // Each series is also checked alone, because one side of an `or` could be misspelt and still
      // leave a result.
      for (const std::string& series : series_in(query)) add(series);
    }
  }
  const auto& variables = dashboard.fields().at("templating").struct_value();
  const auto choices =
      captures_in(json_of(variables), std::regex(R"(label_values\((.*?), instance\))"));
  REQUIRE(choices.size() == 1);
  add(std::regex_replace(*choices.begin(), std::regex(R"(\\")"), "\""));
  return queries;
}

}  // namespace

TEST_CASE("each alert fires in its cases and is quiet in the others") {
  const std::string cases = shipped_file("prometheus/alerts_test.yml");
  const ProcessResult outcome = run({"promtool", "test", "rules", cases});
  INFO(outcome.output << outcome.errors);
  CHECK(outcome.exit_code == 0);
  CHECK(captures_in(read_file(shipped_file("prometheus/alerts.yml")),
                    std::regex(R"(alert: (\w+))")) ==
        captures_in(read_file(cases), std::regex(R"(alertname(?:="|: )(\w+))")));
}

TEST_CASE("every query of the dashboard and the alerts has data from a daemon under load") {
  const Folder folder;
  const CertificateAuthority authority;
  // The certificate expires within the week, which gives the dashboard an alert to show.
  const CertificateAuthority::Identity identity = authority.issue("world");
  const Arguments players{"--plugin",          "million_players",    "--players-listen",
                          "127.0.0.1:0",       "--players-tls-cert", identity.cert,
                          "--players-tls-key", identity.key};
  const CheckedDaemon daemon(
      Arguments{"--plugin", "million", "--set", "million.entities=2000", "--workers", "2",
                "--data-dir", folder.path("world"), "--snapshot-seconds", "1", "--tls-cert",
                identity.cert, "--tls-key", identity.key} +
          players,
      {});
  const client::Client client({.target = daemon.address(), .tls_ca = authority.cert()},
                              test_timeout);
  const auto from_another_timeline =
      parse<ObserveRequest>("{onSpawned: true, after: {timeline: 1}}");
  REQUIRE_THAT(status_of([&] { client.call(from_another_timeline)->next(); }),
               StartsWith("OUT_OF_RANGE"));
  const client::Process load({ORRERY_LOAD, "gateways", "--target", daemon.address(), "--tls-ca",
                              authority.cert(), "--seconds=120", "--rate=200", "--batch=20",
                              "--streams=1", "--gateways=1", "--views=2", "--held=20",
                              "--inputs=40"});
  const Prometheus prometheus(daemon.address("metrics"));

  std::set<std::string> queries = dashboard_queries(daemon.address("metrics"));
  queries.merge(series_in(read_file(shipped_file("prometheus/alerts.yml"))));
  REQUIRE(queries.contains("orrery_journal_failed"));

  // Once this holds, the load has run through several scrapes and a snapshot, so a query that still
  // has no data never will.
  const bool settled = wait_until(
      [&] {
        return prometheus.has_data(
            "changes(orrery_watch_frames_total[1m]) > 1 and changes(orrery_writes_total[1m]) > 1 "
            "and changes(orrery_snapshots_total[1m]) > 1");
      },
      test_timeout);
  if (!settled) FAIL("the load never showed in Prometheus: " << load.errors());
  for (const std::string& query : queries) {
    if (!prometheus.has_data(query)) FAIL_CHECK(query << " gives " << prometheus.query_json(query));
  }
}

}  // namespace orrery::e2e
