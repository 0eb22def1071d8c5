#pragma once

#include <type_traits>

#include "orrery/detail/signature.hpp"

namespace orrery::detail {

/// A reference to a callable that takes each range of matching rows. It neither owns the callable
/// nor allocates.
class RangeVisitor {
 public:
  template <class F>
    requires(!std::is_same_v<F, RangeVisitor>)
  RangeVisitor(const F& function)
      : function_(&function), call_([](const void* erased, const IterContext& iter) {
          (*static_cast<const F*>(erased))(iter);
        }) {}

  void operator()(const IterContext& iter) const { call_(function_, iter); }

 private:
  const void* function_;
  void (*call_)(const void*, const IterContext&);
};

}  // namespace orrery::detail
