#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "schema/errors.hpp"

namespace orrery::detail {

/// Gathers all that is wrong with a schedule, so that one build can mend it.
class ScheduleErrors {
 public:
  void add(const std::string& message) {
    if (messages_.size() == max_listed) {
      ++unlisted_;
    } else if (std::ranges::count(messages_, message) == 0) {
      messages_.push_back(message);
    }
  }

  /// Throws if there are errors. If there are several, each has a line of its own.
  void require_none() const {
    if (messages_.empty()) return;
    if (messages_.size() == 1) throw invalid_argument(messages_[0]);
    std::string text =
        "the schedule has " + std::to_string(messages_.size() + unlisted_) + " errors:";
    for (const std::string& message : messages_) text.append("\n  ").append(message);
    if (unlisted_ != 0) text += "\n  and " + std::to_string(unlisted_) + " more";
    throw invalid_argument(text);
  }

 private:
  static constexpr std::size_t max_listed = 100;

  std::vector<std::string> messages_;
  std::size_t unlisted_ = 0;
};

}  // namespace orrery::detail
