#pragma once

#include <stdexcept>
#include <string>

namespace orrery {

/// What Orrery throws. The message gives the cause and, where there is one, the way out.
class Error : public std::runtime_error {
 public:
  enum class Code {
    invalid_argument,     ///< An unknown name, or a value that does not fit.
    not_found,            ///< An entity that is not alive, or a component that it lacks.
    already_exists,       ///< A different definition under a name that is taken.
    failed_precondition,  ///< A call that is not allowed in the current state.
    limit_exceeded,
  };

  Error(Code code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] Code code() const { return code_; }

 private:
  Code code_;
};

}  // namespace orrery
