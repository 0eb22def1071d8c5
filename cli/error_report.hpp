#pragma once

#include "cli/exit_code.hpp"
#include "client/client.hpp"

namespace orrery::cli {

/// Keeps gRPC's log off the terminal, unless GRPC_VERBOSITY asks for it. The log is the only place
/// where gRPC says why a handshake failed, so `report_call_error` reads it.
void capture_grpc_log();

/// Prints the error and, where possible, a hint. Returns the exit code for the error.
ExitCode report_call_error(const client::CallError& error, const client::Endpoint& endpoint);

}  // namespace orrery::cli
