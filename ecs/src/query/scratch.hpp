#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "orrery/value.hpp"
#include "query/lent_columns.hpp"

namespace orrery::detail {

/// Memory that one worker reuses from job to job, so that jobs need not allocate.
class alignas(64) Scratch {
 public:
  [[nodiscard]] std::uint32_t* dummy_change_ticks(std::size_t count) {
    return grown(dummy_change_ticks_, count);
  }
  [[nodiscard]] void** column_pointers(std::size_t count) { return grown(column_pointers_, count); }
  /// Returns a zeroed byte for each row. The caller must zero the bytes again after use.
  [[nodiscard]] std::uint8_t* despawn_mask(std::size_t rows) { return grown(despawns_, rows); }

  [[nodiscard]] void* borrow(const Type& type);
  void release(void* record) noexcept;

  /// Grows to the size of another worker's scratch, since this worker may get that worker's jobs in
  /// the next tick.
  void grow_to_match(const Scratch& other);

  LentColumns lent_columns;

 private:
  /// A value that `borrow` lends out.
  struct PooledValue {
    Value value;
    bool in_use;
  };

  template <class T>
  static T* grown(std::vector<T>& values, std::size_t size) {
    if (values.size() < size) values.resize(size);
    return values.data();
  }

  std::vector<std::uint32_t> dummy_change_ticks_;
  std::vector<void*> column_pointers_;
  std::vector<std::uint8_t> despawns_;
  std::vector<PooledValue> pool_;
};

}  // namespace orrery::detail
