// Cuts a value down to what the page can show, so that its size does not matter to the page.
// protocol.d.ts describes the result, as `Outline`.
#pragma once

#include <google/protobuf/struct.pb.h>

#include <cstddef>
#include <map>
#include <optional>
#include <string>

namespace orrery::cli::inspector {

/// The range of parts that the page shows of a list or an object that is open.
struct Window {
  std::size_t from = 0;
  std::size_t count = 0;
  /// If set, an object's window starts where this key is or would be, instead of at `from`.
  std::optional<std::string> key;
};

/// Windows by the path of their value.
using Windows = std::map<std::string, Window>;

/// Gives the first few parts of a value, and the start of a long string.
google::protobuf::Value preview_of(const google::protobuf::Value& value);

/// Gives the parts in the value's window, each outlined likewise, or a preview if it has no window.
google::protobuf::Value outline_of(const google::protobuf::Value& value, const std::string& path,
                                   const Windows& windows);

}  // namespace orrery::cli::inspector
