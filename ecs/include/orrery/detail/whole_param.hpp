#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "orrery/detail/format_1_row.hpp"
#include "orrery/detail/typed_param.hpp"

namespace orrery::detail {

/// Adds a whole component's values in the rows of `iter` to the checksum that the thread is making,
/// if any.
void digest_whole_rows(const IterContext& iter, const Type& type) noexcept;
[[nodiscard]] bool same_record(const Type& type, const void* a, const void* b) noexcept;

/// Serves a table component that is stored whole, in place.
template <class T, bool IsOptional>
class WholeParam : public RowParam<T, IsOptional> {
  using Bare = std::remove_const_t<T>;
  static constexpr bool writes = !std::is_const_v<T>;
  static constexpr bool undoes = writes && is_plain<Bare>;

 public:
  static constexpr bool has_change_ticks = writes;
  static constexpr std::size_t columns = writes ? 2 : 1;
  static constexpr unsigned call_sites = unless_writing(writes, in_row);
  static constexpr bool calls_library = writes && !undoes;
  static constexpr auto locate = &BoundType::locate_columns;

  /// Keeps the row's old value only to undo a throw or to detect a change. Where the loop can do
  /// neither, the compiler drops the copy.
  template <LoopMode M>
  class Fetch {
    static constexpr bool digests = writes && M != LoopMode::untracked;
    static constexpr bool may_track = digests && M != LoopMode::digested;
    static constexpr bool may_copy = M == LoopMode::aliased && is_plain<Bare>;

   public:
    Fetch(const BoundType& param, const IterContext& iter)
        : iter_(iter),
          type_(*param.type),
          clock_(*param.clock),
          format_1_(*param.storage, type_, iter) {
      if constexpr (may_track) {
        ticks_ = change_ticks_of(*iter.chunk, type_);
        if (tracks()) borrowed_ = static_cast<Bare*>(borrow_record(*iter.scratch, type_));
      }
    }
    Fetch(const Fetch&) = delete;
    Fetch& operator=(const Fetch&) = delete;
    ~Fetch() {
      if (in_progress_ != nullptr) {
        if constexpr (undoes) {
          std::memcpy(static_cast<void*>(in_progress_), copy_, sizeof(Bare));
        } else if (tracks()) {
          mark_if_changed(row_);
        }
      }
      if (may_track && borrowed_ != nullptr) return_record(*iter_.scratch, borrowed_);
      if constexpr (digests) digest_whole_rows(iter_, type_);
    }

    ORRERY_DETAIL_INLINE std::conditional_t<IsOptional, T*, T&> load(void* const* from,
                                                                     std::size_t row) {
      if constexpr (IsOptional) {
        return from[0] == nullptr ? nullptr : &begin_row(from, row);
      } else {
        return begin_row(from, row);
      }
    }

    ORRERY_DETAIL_INLINE void store(void* const* /*columns*/, std::size_t row) {
      if constexpr (may_copy && writes) {
        if (format_1_.active()) {
          if (format_1_.store() && tracks()) mark_row_changed(*ticks_, row, clock_);
          return;
        }
      }
      if (tracks()) mark_if_changed(row);
      in_progress_ = nullptr;
    }

   private:
    [[nodiscard]] bool tracks() const { return may_track && ticks_ != nullptr; }

    ORRERY_DETAIL_INLINE T& begin_row(void* const* from, std::size_t row) {
      Bare& value = static_cast<Bare*>(from[0])[row];
      if constexpr (may_copy) {
        if (format_1_.active()) return *static_cast<Bare*>(format_1_.load(&value));
      }
      if constexpr (undoes) std::memcpy(copy_, &value, sizeof(Bare));
      if constexpr (may_track) {
        if (tracks()) *borrowed_ = value;
        row_ = row;
      }
      if constexpr (writes) in_progress_ = &value;
      return value;
    }

    void mark_if_changed(std::size_t row) {
      if (!same_record(type_, in_progress_, borrowed_)) mark_row_changed(*ticks_, row, clock_);
    }

    const IterContext& iter_;
    const Type& type_;
    const std::uint32_t& clock_;
    std::conditional_t<may_copy, Format1Row, NoFormat1Row> format_1_;
    ChangeTicks* ticks_ = nullptr;
    Bare* in_progress_ = nullptr;
    std::size_t row_ = 0;
    Bare* borrowed_ = nullptr;
    alignas(Bare) std::byte copy_[undoes ? sizeof(Bare) : 1];
  };
};

}  // namespace orrery::detail
