#include "cli/error_report.hpp"

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <grpc/support/log.h>

#include <atomic>
#include <cstdlib>

#include "cli/terminal/output.hpp"

namespace orrery::cli {
namespace {

/// Pairs a fragment of one of gRPC's messages with a hint for the user.
struct KnownFailure {
  const char* text;
  const char* hint;
};

/// The first match wins, so the most specific fragments come first.
constexpr KnownFailure known_failures[] = {
    {"certificate verify failed",
     "the daemon's certificate has expired, or is from an authority that is not trusted; name the "
     "authority with --tls-ca"},
    {"wrong version number", "that port does not speak TLS; leave out the --tls flags"},
    {"is not in peer certificate",
     "the daemon's certificate is for another name; give that name with --tls-server-name"},
    {"Invalid private key", "--tls-key is not the key of --tls-cert, or is encrypted"},
    {"Invalid cert chain", "--tls-cert holds no certificate"},
    {"Could not load any root certificate", "--tls-ca holds no certificate"},
    {"Connection refused", "nothing listens there; is orreryd running, and is --target right?"},
    {"DNS resolution failed", "check the host of --target"},
    {"Failed parsing HTTP/2", "that port does not speak gRPC; is it the one for metrics?"},
    {"an http1.x server", "that port does not speak gRPC; is it the one for metrics?"},
};

std::atomic<const KnownFailure*> logged_failure = nullptr;

const KnownFailure* find_known_failure(const char* message) {
  for (const KnownFailure& failure : known_failures) {
    if (absl::StrContains(message, failure.text)) return &failure;
  }
  return nullptr;
}

ExitCode exit_code_for(grpc::StatusCode code) {
  switch (code) {
    case grpc::INVALID_ARGUMENT:
      return ExitCode::usage;
    case grpc::ABORTED:
    case grpc::ALREADY_EXISTS:
    case grpc::FAILED_PRECONDITION:
    case grpc::OUT_OF_RANGE:
    case grpc::RESOURCE_EXHAUSTED:
      return ExitCode::refused;
    case grpc::NOT_FOUND:
      return ExitCode::not_found;
    case grpc::DEADLINE_EXCEEDED:
    case grpc::UNAVAILABLE:
      return ExitCode::unavailable;
    case grpc::PERMISSION_DENIED:
    case grpc::UNAUTHENTICATED:
      return ExitCode::denied;
    default:
      return ExitCode::failed;
  }
}

/// A daemon that rejects a handshake disconnects without a reason, so the hint is guessed from the
/// TLS flags that the user did not give.
const char* hint_for_disconnect(const client::Endpoint& endpoint) {
  if (!endpoint.tls_cert.empty()) return "the daemon may not trust the certificate of --tls-cert";
  if (endpoint.tls || !endpoint.tls_ca.empty() || !endpoint.tls_server_name.empty()) {
    return "the daemon may want a client certificate: give --tls-cert and --tls-key";
  }
  return "this was plain text; if the daemon uses TLS, give --tls-ca or --tls";
}

const char* hint_for(const client::CallError& error, const client::Endpoint& endpoint) {
  switch (error.code()) {
    case grpc::UNAUTHENTICATED:
      return endpoint.token_file.empty()
                 ? "give a token with --token-file or ORRERYCTL_TOKEN_FILE"
                 : "the token of --token-file must be in the daemon's --tokens-file";
    case grpc::DEADLINE_EXCEEDED:
      return "no answer came within --timeout; a write may still take effect";
    case grpc::UNIMPLEMENTED:
      return "--target may be a health port, or a daemon older than this orreryctl";
    case grpc::INTERNAL:
    case grpc::UNAVAILABLE:
      if (const KnownFailure* failure = logged_failure) return failure->hint;
      if (const KnownFailure* failure = find_known_failure(error.what())) return failure->hint;
      if (absl::StrContains(error.what(), "failed to connect"))
        return hint_for_disconnect(endpoint);
      return nullptr;
    default:
      return nullptr;
  }
}

}  // namespace

void capture_grpc_log() {
  if (std::getenv("GRPC_VERBOSITY") != nullptr) return;  // NOLINT(concurrency-mt-unsafe)
  gpr_set_log_function([](gpr_log_func_args* entry) {
    if (const KnownFailure* failure = find_known_failure(entry->message)) logged_failure = failure;
  });
}

ExitCode report_call_error(const client::CallError& error, const client::Endpoint& endpoint) {
  const ExitCode exit_code = exit_code_for(error.code());
  // A list, such as that of a schedule's errors, has an indented line for each item.
  const std::vector<std::string> lines = absl::StrSplit(error.what(), "\n  ");
  print_note(exit_code == ExitCode::unavailable
                 ? fmt::format("orreryctl: {}: {}", endpoint.target, lines[0])
                 : fmt::format("orreryctl: {}", lines[0]));
  for (std::size_t i = 1; i < lines.size(); ++i) print_note("  " + lines[i]);
  if (const char* hint = hint_for(error, endpoint)) print_note(fmt::format("hint: {}", hint));
  return exit_code;
}

}  // namespace orrery::cli
