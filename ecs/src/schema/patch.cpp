#include "orrery/patch.hpp"

#include <algorithm>

#include "schema/errors.hpp"

namespace orrery {

Patch::Patch(const Value& value) : type_(&value.type()) {
  for (std::size_t field = 0; field < type_->fields().size(); ++field) {
    entries_.push_back({field, Column(value.get(field)), true});
  }
}

Patch& Patch::set(std::size_t field, const Scalar& value) {
  return put({field, Column(value), true});
}

Patch& Patch::set(std::size_t field, Column values) {
  return put({field, std::move(values), false});
}

Patch& Patch::put(Entry entry) {
  detail::require_field({type_, entry.field}, entry.values.type());
  const auto earlier = std::ranges::find(entries_, entry.field, &Entry::field);
  if (earlier == entries_.end()) {
    entries_.push_back(std::move(entry));
  } else {
    *earlier = std::move(entry);
  }
  return *this;
}

}  // namespace orrery
