#include "base/cluster_settings.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <orrery/host/quote.hpp>

#include "base/origin.hpp"

namespace orrery::server {
namespace {

[[noreturn]] void refuse_as(std::string_view text, std::string_view expected) {
  throw std::runtime_error(fmt::format("{} is not {}", host::quote(text), expected));
}

bool is_every_address(std::string_view host) {
  return host == "*" || host == "0.0.0.0" || host == "::";
}

bool is_port(const std::string& text) {
  int port = 0;
  return absl::SimpleAtoi(text, &port) && port >= 1 && port <= 65'535;
}

/// Unlike an address to listen on, an address to dial may have a DNS name, and needs a real port.
std::string parse_endpoint(std::string_view text, std::string_view default_port) {
  std::optional<Origin> parsed = Origin::parse(fmt::format("tcp://{}", text));
  if (parsed && parsed->port.empty()) parsed->port = default_port;
  if (!parsed || parsed->port.empty()) {
    refuse_as(text, "HOST:PORT, such as a.example.com:7460, 10.0.0.1:7460 or [::1]:7460");
  }
  if (!is_port(parsed->port)) refuse_as(text, "HOST:PORT with a port from 1 to 65535");
  std::string endpoint = fmt::format("{}:{}", parsed->host, parsed->port);
  const bool is_name = !parsed->host.starts_with('[') &&
                       parsed->host.find_first_not_of("0123456789.") != std::string::npos;
  if (is_name) return endpoint;
  const Address address = Address::parse(endpoint);
  if (is_every_address(address.host)) refuse_as(text, "the address of one host");
  return address.text();
}

bool has_only(std::string_view name, bool (*is_letter)(unsigned char), std::string_view marks) {
  return std::ranges::all_of(name, [&](char c) {
    return is_letter(c) || absl::ascii_isdigit(c) || marks.find(c) != std::string_view::npos;
  });
}

std::string parse_kubernetes_name(std::string_view text, std::string_view of) {
  if (text.empty() || text.size() > 63 || text.starts_with('-') || text.ends_with('-') ||
      !has_only(text, absl::ascii_islower, "-")) {
    refuse_as(text, fmt::format("the name of a {}: up to 63 lower-case letters and digits, with "
                                "any hyphens between them",
                                of));
  }
  return std::string(text);
}

ClusterUrl parse_etcd_url(const std::string& endpoints, std::string_view name) {
  if (name.size() > 63 || !has_only(name, absl::ascii_isalpha, "-._")) {
    refuse_as(name, "a cluster's name: up to 63 letters, digits, hyphens, dots and underscores");
  }
  ClusterUrl url{.scheme = ClusterUrl::Scheme::etcd, .name = std::string(name)};
  for (const auto endpoint : absl::StrSplit(endpoints, ',')) {
    url.endpoints.push_back(
        parse_endpoint(std::string(absl::StripAsciiWhitespace(endpoint)), "2379"));
  }
  return url;
}

void require_verified_link(const Settings& settings) {
  const ClusterSettings& cluster = settings.cluster;
  if (cluster.advertise.empty() && is_every_address(settings.listen.host)) {
    throw std::runtime_error(
        fmt::format("--listen {} is every address, so --cluster needs --advertise: the HOST:PORT "
                    "at which the others reach this daemon",
                    settings.listen.text()));
  }
  const bool listens_locally = settings.listen.is_loopback();
  if (listens_locally && (cluster.advertise.empty() || is_loopback_endpoint(cluster.advertise))) {
    return;
  }
  std::vector<std::string> missing;
  for (const auto& [flag, path] : {std::pair{"--tls-cert", &settings.access.tls_cert},
                                   {"--tls-key", &settings.access.tls_key},
                                   {"--tokens-file", &settings.access.tokens_file},
                                   {"--cluster-ca", &cluster.ca},
                                   {"--cluster-token-file", &cluster.token_file}}) {
    if (path->empty()) missing.emplace_back(flag);
  }
  if (missing.empty()) return;
  throw std::runtime_error(fmt::format(
      "{} is beyond loopback, where --cluster needs {}, even with --insecure: a leader sends its "
      "standbys code",
      listens_locally ? "--advertise " + cluster.advertise : "--listen " + settings.listen.text(),
      absl::StrJoin(missing, ", ")));
}

void check_etcd_settings(const ClusterSettings& cluster, const ClusterUrl& url, bool insecure) {
  if (!cluster.kubernetes_service.empty()) {
    throw std::runtime_error(
        "--cluster-kubernetes-service needs --cluster kubernetes://NAMESPACE/NAME");
  }
  if (cluster.etcd_cert.empty() != cluster.etcd_key.empty()) {
    throw std::runtime_error("--cluster-etcd-cert and --cluster-etcd-key go together");
  }
  if (!cluster.etcd_ca.empty()) return;
  if (!cluster.etcd_cert.empty()) {
    throw std::runtime_error("--cluster-etcd-cert needs --cluster-etcd-ca, which turns on TLS");
  }
  const auto remote = std::ranges::find_if_not(url.endpoints, is_loopback_endpoint);
  if (remote == url.endpoints.end() || insecure) return;
  throw std::runtime_error(
      fmt::format("etcd at {} is beyond loopback, which needs --cluster-etcd-ca; or, if the "
                  "network is private, add --insecure",
                  *remote));
}

}  // namespace

/// DNS may send any name but localhost anywhere.
bool is_loopback_endpoint(std::string_view endpoint) {
  const std::optional<Origin> parsed = Origin::parse(fmt::format("tcp://{}", endpoint));
  return parsed && parsed->is_loopback() && !parsed->host.ends_with(".localhost");
}

ClusterUrl parse_cluster_url(std::string_view text) {
  constexpr std::string_view forms = "etcd://HOST:PORT/NAME, kubernetes://NAMESPACE/NAME or off";
  const std::size_t scheme_end = text.find("://");
  if (scheme_end == std::string_view::npos) refuse_as(text, forms);
  const std::string scheme = absl::AsciiStrToLower(std::string(text.substr(0, scheme_end)));
  if (scheme != "etcd" && scheme != "kubernetes") refuse_as(text, forms);

  std::string_view rest = text.substr(scheme_end + 3);
  if (rest.ends_with('/')) rest.remove_suffix(1);
  if (rest.find("://") != std::string_view::npos) {
    refuse_as(text, "a URL with one scheme, such as etcd://a:2379,b:2379/NAME");
  }
  const std::size_t slash = rest.find('/');
  if (slash == std::string_view::npos || slash + 1 == rest.size()) {
    refuse_as(text, "a URL that ends in the cluster's name, such as etcd://127.0.0.1:2379/bank");
  }
  const std::string place(rest.substr(0, slash));
  const std::string_view name = rest.substr(slash + 1);
  if (scheme == "etcd") return parse_etcd_url(place, name);
  return {.scheme = ClusterUrl::Scheme::kubernetes,
          .kubernetes_namespace = parse_kubernetes_name(place, "namespace"),
          .name = parse_kubernetes_name(name, "Lease")};
}

std::string parse_advertised_address(std::string_view text) { return parse_endpoint(text, ""); }

std::string parse_players_url(std::string_view text) {
  // A standby sends the URL as the reason of a WebSocket close frame, which holds no more.
  constexpr std::size_t max_bytes = 123;
  const std::size_t path = text.find_first_of("/?", std::string_view("wss://").size());
  const std::optional<Origin> origin = Origin::parse(text.substr(0, path));
  if (!origin || !(text.starts_with("ws://") || text.starts_with("wss://")) ||
      !(origin->port.empty() || is_port(origin->port)) ||
      !std::ranges::all_of(text, [](char c) { return absl::ascii_isgraph(c) && c != '#'; })) {
    refuse_as(text, "a ws:// or wss:// URL, such as wss://a.example.com:7470");
  }
  if (text.size() > max_bytes) refuse_as(text, fmt::format("a URL of at most {} bytes", max_bytes));
  return std::string(text);
}

std::string parse_service_name(std::string_view text) {
  return parse_kubernetes_name(text, "Service");
}

void check_cluster_settings(const Settings& settings) {
  const ClusterSettings& cluster = settings.cluster;
  if (!cluster.url) return;
  if (settings.data_dir.empty()) {
    throw std::runtime_error("--cluster needs a --data-dir, of which each member has its own");
  }
  if (settings.accept_divergence) {
    throw std::runtime_error(
        "--accept-divergence does not go with --cluster: use it with one daemon alone, and then "
        "start a cluster under a new name");
  }
  require_verified_link(settings);
  if (cluster.url->scheme == ClusterUrl::Scheme::etcd) {
    check_etcd_settings(cluster, *cluster.url, settings.insecure);
  }
}

}  // namespace orrery::server
