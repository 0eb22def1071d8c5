#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "orrery/value.hpp"

namespace orrery::detail {

/// Memory that one worker's jobs use in turn, so that they need not allocate.
class alignas(64) Scratch {
 public:
  [[nodiscard]] std::uint32_t* spare_stamps(std::size_t count) { return grown(stamps_, count); }
  /// All zeros, and to be left so.
  [[nodiscard]] std::uint8_t* despawn_mask(std::size_t rows) { return grown(despawns_, rows); }

  [[nodiscard]] void* borrow(const Type& type);
  void give_back(void* record) noexcept;

  /// Grows to another's size, since that worker's jobs may come to this one next time.
  void match(const Scratch& other);

 private:
  struct Loan {
    Value value;
    bool out;
  };

  template <class T>
  static T* grown(std::vector<T>& values, std::size_t size) {
    if (values.size() < size) values.resize(size);
    return values.data();
  }

  std::vector<std::uint32_t> stamps_;
  std::vector<std::uint8_t> despawns_;
  std::vector<Loan> loans_;
};

}  // namespace orrery::detail
