#pragma once

#include <vector>

#include "storage/chunk.hpp"

namespace orrery::detail {

/// What a call of each_chunk holds of components that are stored whole. Such a component's field is
/// strided, so a span of it is a copy, which goes back when the call ends.
class LentColumns {
 public:
  /// Returns the field's values as an array. Every call for one field gives the same array.
  [[nodiscard]] std::byte* lend(RowRange rows, const Type& type, const FieldLayout& field,
                                bool writes);
  /// Notes that the structs themselves may be written.
  void lend_rows(const Type& type);
  /// Returns the array that `lend` gave for the field, or null.
  [[nodiscard]] std::byte* find(const FieldLayout& field);
  void return_all(const IterContext& iter) noexcept;

 private:
  struct Loan {
    const FieldLayout* field = nullptr;
    ColumnView source;
    bool writes = false;
    Bytes copy;
  };

  /// The loans after the first `lent_` are kept for their memory.
  std::vector<Loan> loans_;
  std::size_t lent_ = 0;
  std::vector<const Type*> written_;
};

}  // namespace orrery::detail
