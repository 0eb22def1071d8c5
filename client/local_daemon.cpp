#include "client/local_daemon.hpp"

#include <csignal>
#include <stdexcept>

namespace orrery::client {
namespace {

constexpr std::chrono::seconds start_and_stop_timeout(120);

// The last value of a repeated flag wins. The caller's flags can therefore override the ports, but
// not the log format, which LocalDaemon parses.
Arguments command_for(const Arguments& program, const Arguments& flags) {
  return program + Arguments{"--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"} + flags +
         Arguments{"--log-format", "json", "--log-level", "info"};
}

}  // namespace

LocalDaemon::LocalDaemon(const Arguments& program, const Arguments& flags)
    : process_(command_for(program, flags)) {
  const auto ready = [this] { return log().find(R"("message":"ready")") != std::string::npos; };
  wait_until([&] { return ready() || process_.exit_code(); }, start_and_stop_timeout);
  if (ready()) return;
  std::string cause = log();
  if (cause.ends_with('\n')) cause.pop_back();
  throw std::runtime_error("the daemon did not start: " + cause);
}

std::string LocalDaemon::address(std::string_view service) const {
  const std::string text = log();
  const std::string prefix = R"("service":")" + std::string(service) + R"(","address":")";
  const std::size_t found = text.find(prefix);
  if (found == std::string::npos) {
    throw std::runtime_error("the daemon has no " + std::string(service) + " listener");
  }
  const std::size_t start = found + prefix.size();
  return text.substr(start, text.find('"', start) - start);
}

int LocalDaemon::stop() {
  process_.signal(SIGTERM);
  return process_.wait(start_and_stop_timeout);
}

}  // namespace orrery::client
