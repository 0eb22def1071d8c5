#pragma once

#include <google/protobuf/util/json_util.h>

#include <stdexcept>
#include <string>

namespace orrery::cli::inspector {

template <class Message>
Message from_json(const std::string& json) {
  Message message;
  const auto status = google::protobuf::util::JsonStringToMessage(json, &message);
  if (!status.ok()) {
    throw std::invalid_argument("the request is malformed: " + std::string(status.message()));
  }
  return message;
}

/// Protobuf 26 renamed this option, so whichever name exists is used.
template <class Options>
void print_default_values(Options& options) {
  if constexpr (requires { options.always_print_fields_with_no_presence; }) {
    options.always_print_fields_with_no_presence = true;
  } else {
    options.always_print_primitive_fields = true;
  }
}

/// Fields that have their default value are printed too, so that the page need not know the
/// defaults.
inline std::string to_json(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  print_default_values(options);
  std::string json;
  const auto status = google::protobuf::util::MessageToJsonString(message, &json, options);
  if (!status.ok()) throw std::runtime_error(status.ToString());
  return json;
}

}  // namespace orrery::cli::inspector
