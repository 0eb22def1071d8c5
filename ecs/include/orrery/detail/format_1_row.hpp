#pragma once

#include "orrery/detail/component_access.hpp"
#include "orrery/detail/iter_context.hpp"

namespace orrery::detail {

/// In format 1, a loop's reference to any table component was to a copy, which differs where the
/// callable also reaches the row by another way. While such a record replays, this is that copy.
class Format1Row {
 public:
  Format1Row(const Storage& storage, const Type& type, const IterContext& iter);
  Format1Row(const Format1Row&) = delete;
  Format1Row& operator=(const Format1Row&) = delete;
  ~Format1Row();

  [[nodiscard]] bool active() const { return copy_ != nullptr; }
  /// Returns the copy.
  [[nodiscard]] void* load(void* stored);
  /// Writes back the fields that differ from what was loaded, and returns whether any does.
  bool store();

 private:
  const Type& type_;
  Scratch* scratch_;
  void* stored_ = nullptr;
  void* copy_ = nullptr;
  void* loaded_ = nullptr;
};

/// Stands in for Format1Row in a loop that cannot tell a copy from the stored value.
struct NoFormat1Row {
  NoFormat1Row(const Storage& /*storage*/, const Type& /*type*/, const IterContext& /*iter*/) {}
};

}  // namespace orrery::detail
