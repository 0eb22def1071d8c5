#pragma once

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <vector>

#include "client/endpoint.hpp"

namespace orrery::client {

/// Declares a flag for every member of `endpoint` except the target, and returns the flags.
inline std::vector<CLI::Option*> declare_access_flags(CLI::App& app, Endpoint& endpoint) {
  const auto file = [&](const char* flag, std::string& path, const char* help) {
    return app.add_option(flag, path, help)->type_name("FILE");
  };
  return {
      file("--token-file", endpoint.token_file, "Send the token in this file"),
      app.add_flag("--tls", endpoint.tls, "Use TLS, and trust the system's authorities"),
      file("--tls-ca", endpoint.tls_ca, "Use TLS, and trust the authorities in this PEM file"),
      file("--tls-cert", endpoint.tls_cert, "Show this client certificate"),
      file("--tls-key", endpoint.tls_key, "The key of that certificate"),
      app.add_option("--tls-server-name", endpoint.tls_server_name,
                     "Expect this name in the daemon's certificate, in place of the target's host")
          ->type_name("NAME"),
      app.add_flag("--insecure", endpoint.insecure,
                   "Send the token to another machine without TLS"),
  };
}

}  // namespace orrery::client
