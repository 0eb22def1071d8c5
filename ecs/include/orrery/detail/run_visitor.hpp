#pragma once

#include <type_traits>

#include "orrery/detail/signature.hpp"

namespace orrery::detail {

/// Refers to a callable that takes each run of matching rows. It neither owns nor allocates.
class RunVisitor {
 public:
  template <class F>
    requires(!std::is_same_v<F, RunVisitor>)
  RunVisitor(const F& function)
      : function_(&function),
        call_([](const void* erased, const Job& job) { (*static_cast<const F*>(erased))(job); }) {}

  void operator()(const Job& job) const { call_(function_, job); }

 private:
  const void* function_;
  void (*call_)(const void*, const Job&);
};

}  // namespace orrery::detail
