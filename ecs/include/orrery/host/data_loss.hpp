#pragma once

#include <string>
#include <utility>
#include <vector>

#include "orrery/error.hpp"

namespace orrery::host {

/// What restore_image throws when stored values have no place in the app.
struct DataLoss : Error {
  DataLoss(const std::string& message, std::vector<std::string> lost)
      : Error(Code::failed_precondition, message), names(std::move(lost)) {}

  /// The types and fields that App::discard would have to name.
  std::vector<std::string> names;
};

}  // namespace orrery::host
