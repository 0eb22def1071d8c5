#pragma once

#include <string>

#include "base/settings.hpp"

namespace orrery::server {

/// Whom a dialer calls, and on what terms. A path that was not given is empty.
struct DialerOptions {
  /// A standby's links to its leader. They carry code, so --insecure does not apply to them.
  static DialerOptions for_leader(const Settings& settings) {
    return {.method = "/orrery.v1.ReplicationService/Follow",
            .peer = "the leader",
            .ca_flag = "--cluster-ca",
            .token_flag = "--cluster-token-file",
            .ca = settings.cluster.ca,
            .token_file = settings.cluster.token_file,
            .tls_cert = settings.access.tls_cert,
            .tls_key = settings.access.tls_key};
  }

  static DialerOptions for_worlds(const Settings& settings) {
    return {.method = "/orrery.v1.ExchangeService/Exchange",
            .peer = "the other world",
            .ca_flag = "--worlds-ca",
            .token_flag = "--worlds-token-file",
            .ca = settings.worlds.ca,
            .token_file = settings.worlds.token_file,
            .tls_cert = settings.access.tls_cert,
            .tls_key = settings.access.tls_key,
            .insecure = settings.insecure};
  }

  [[nodiscard]] bool uses_tls() const { return !ca.empty(); }

  std::string method;
  /// What errors call the other daemon, and the flags of `ca` and `token_file`.
  std::string peer;
  std::string ca_flag;
  std::string token_flag;

  std::string ca;
  std::string token_file;
  /// This daemon's own, for a peer that asks for a client certificate.
  std::string tls_cert;
  std::string tls_key;
  /// Whether plain text may go beyond loopback.
  bool insecure = false;
};

}  // namespace orrery::server
