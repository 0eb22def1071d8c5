#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "base/status.hpp"
#include "base/text.hpp"
#include "grpc/health_service.hpp"
#include "serve.hpp"

namespace orrery::server {
namespace {

void run(const std::vector<std::string>& arguments) {
  // Made before anything slow and never destroyed, so that a signal at any moment is a clean stop.
  static StopSignal& stop = *new StopSignal;
  // The write that would raise either then fails with an error.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Tools that renew certificates send it, and the daemon notices new files by itself.
  std::signal(SIGHUP, SIG_IGN);

  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) environment.emplace_back(*entry);
  const Invocation invocation = read_invocation(arguments, environment);
  const Settings& settings = invocation.settings;
  log::start(settings.log_level, settings.log_format);

  switch (invocation.action) {
    case Invocation::Action::serve:
      serve(invocation, stop);
      break;
    case Invocation::Action::check:
      std::fputs(check(settings).c_str(), stdout);
      for (const std::string& warning : invocation.warnings) log::write(log::Level::warn, warning);
      break;
    case Invocation::Action::probe:
      if (!settings.health_listen && !settings.access.tls_cert.empty()) {
        throw std::runtime_error("--probe speaks plain text, so with TLS it needs --health-listen");
      }
      probe(settings.health_listen.value_or(settings.listen).as_target());
      break;
    case Invocation::Action::print:
      std::fputs(invocation.text.c_str(), stdout);
      break;
  }
}

}  // namespace
}  // namespace orrery::server

int main(int argc, char** argv) {
  using namespace orrery::server;
  try {
    run({argv + 1, argv + argc});
    log::flush();
    return 0;
  } catch (const std::exception& error) {
    log::flush();
    std::fprintf(stderr, "orreryd: %s\n", one_line(with_setting_name(error.what())).c_str());
    return dynamic_cast<const UsageError*>(&error) == nullptr ? 1 : 2;
  }
}
