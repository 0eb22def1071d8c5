#pragma once

#include "orrery/detail/bound_params.hpp"

namespace orrery::detail {

/// A type-erased callable with its parameters bound: the body of a system, or a predicate.
class SystemBody {
 public:
  /// Moves the callable out of `function`.
  SystemBody(const CallableInfo& info, void* function, Signature& signature);
  SystemBody(const SystemBody&) = delete;
  SystemBody& operator=(const SystemBody&) = delete;
  ~SystemBody();

  [[nodiscard]] const BoundParams& params() const { return params_; }
  void run(const IterContext& iter) const { info_.run(function_, params_, iter); }

 private:
  const CallableInfo& info_;
  BoundParams params_;
  void* function_;
};

}  // namespace orrery::detail
