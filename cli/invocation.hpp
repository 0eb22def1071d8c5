#pragma once

#include <cstdint>
#include <limits>

#include "cli/command_line.hpp"
#include "client/client.hpp"

namespace orrery::cli {

/// Gives a running command its operands, its flags and its connection to the daemon. A flag's value
/// is validated when the command asks for it.
class Invocation {
 public:
  explicit Invocation(const CommandLine& line);

  [[nodiscard]] const Words& operands() const { return line_.operands; }
  [[nodiscard]] bool has(const std::string& flag) const { return !values(flag).empty(); }
  /// Returns one value for each time that the flag was given.
  [[nodiscard]] const Words& values(const std::string& flag) const { return line_.flags.at(flag); }
  /// Returns the flag's values, each split at its commas.
  [[nodiscard]] Words split_values(const std::string& flag) const;
  /// If the flag was repeated, these two return its last value.
  [[nodiscard]] std::optional<std::string> value(const std::string& flag) const;
  [[nodiscard]] std::optional<std::uint64_t> unsigned_value(
      const std::string& flag, std::uint64_t minimum,
      std::uint64_t maximum = std::numeric_limits<std::uint32_t>::max()) const;
  /// Rejects the command if both flags were given. `second` may be "--json".
  void reject_together(const std::string& first, const std::string& second) const;

  [[nodiscard]] bool json() const { return line_.json; }
  /// Prints the response as JSON and returns true if --json was given. Otherwise it prints nothing.
  bool print_if_json(const google::protobuf::Message& response) const;

  [[nodiscard]] const client::Endpoint& endpoint() const { return line_.endpoint; }
  /// Returns the client for unary calls, whose deadline is --timeout.
  [[nodiscard]] const client::Client& daemon() const { return daemon_; }
  /// Opens a stream with no deadline, because a stream lasts as long as the user keeps reading.
  template <class Request>
  [[nodiscard]] auto open_stream(const Request& request) const {
    return stream_client_.call(request);
  }

 private:
  const CommandLine& line_;
  client::Client daemon_;
  client::Client stream_client_;
};

}  // namespace orrery::cli
