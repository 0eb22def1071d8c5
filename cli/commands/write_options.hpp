#pragma once

#include "cli/invocation.hpp"

namespace orrery::cli {

/// Appends the flags that every write takes to a command's own flags.
inline std::vector<Flag> with_write_flags(std::vector<Flag> flags) {
  flags.push_back(
      {"--request-id", "ID", "Make a retry safe: a repeat with this id changes nothing"});
  flags.push_back({"--timeline", "N", "Refuse unless the daemon is on this timeline of `status`"});
  flags.push_back({"--skip-sync", "", "Answer once applied, without waiting for the disk"});
  return flags;
}

inline v1::WriteOptions write_options(const Invocation& invocation) {
  v1::WriteOptions options;
  options.set_request_id(invocation.value("--request-id").value_or(""));
  options.set_timeline(invocation.unsigned_value("--timeline", 1, UINT64_MAX).value_or(0));
  options.set_skip_sync(invocation.has("--skip-sync"));
  return options;
}

/// Sends a write, with the WriteOptions that the write flags give.
template <class Request>
auto send_write(const Invocation& invocation, Request& request) {
  *request.mutable_options() = write_options(invocation);
  return invocation.daemon().call(request);
}

}  // namespace orrery::cli
