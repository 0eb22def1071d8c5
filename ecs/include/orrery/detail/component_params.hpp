// Components as parameters: `T&`, `const T&`, and `T*` or `const T*` for optional ones.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "orrery/detail/field_set.hpp"
#include "orrery/detail/typed_param.hpp"
#include "orrery/detail/whole_param.hpp"

namespace orrery::detail {

/// A leaf visitor that loads each field of a row from its column.
struct LoadLeaf {
  void* const* column;
  std::size_t row;

  template <class L, class... Copy>
  ORRERY_DETAIL_INLINE void operator()(L& leaf, Copy&... copy) {
    leaf = static_cast<L>(static_cast<const ColumnValue<L>*>(*column++)[row]);
    ((copy = leaf), ...);
  }
};

/// A leaf visitor that detects a field which the callable changed both in its copy of the row and
/// directly in the column, since storing the copy would lose one of the writes.
struct FindWriteConflict {
  void* const* column;
  std::size_t row;
  bool found = false;

  template <class L>
  ORRERY_DETAIL_INLINE void operator()(const L& leaf, const L& loaded) {
    const auto* const stored = static_cast<const ColumnValue<L>*>(*column++);
    if (!same_bits(leaf, loaded)) found = found || !same_bits(static_cast<L>(stored[row]), loaded);
  }
};

[[noreturn]] void throw_written_twice(const Type& type);

/// Notes that a loop has changed rows of `iter`. Their chunk gets the newest change tick, and they
/// go into the checksum that the thread is making, if any, while they are still in the cache.
/// `fields` are the words of a FieldSet, of the columns in which a bit has changed. Unlike those
/// that a compiler could not prove unchanged, they are the same in every build.
void note_changed_columns(const BoundType& param, const IterContext& iter,
                          const std::uint32_t* fields) noexcept;

/// A leaf visitor that stores each field of a row in its column, and notes those whose bits
/// changed. With `Compares`, it stores no others.
template <bool Compares, std::size_t Words>
struct StoreLeaf {
  void* const* columns;
  std::size_t row;
  std::size_t next = 0;
  FieldSet<Words> changed{};

  template <class L>
  ORRERY_DETAIL_INLINE void operator()(const L& leaf, const L& loaded) {
    const std::size_t field = next++;
    const bool same = same_bits(leaf, loaded);
    // When the compiler can prove that the callable never writes a field, the field costs neither a
    // load nor a store. Comparing at run time instead, or storing every field, is 3 to 5 times
    // slower.
    if ((Compares || __builtin_constant_p(same)) && same) return;
    static_cast<ColumnValue<L>*>(columns[field])[row] = static_cast<ColumnValue<L>>(leaf);
    changed.insert_if(!same, field);
  }
};

/// Gathers the fields of a row into a struct that the callable only reads.
template <class T, bool IsOptional>
class TableReader : public ReadOnlyFetch {
 public:
  TableReader(const BoundType& param, const IterContext& iter)
      : present_(!IsOptional || iter.chunk->columns(*param.type) != nullptr) {}

  ORRERY_DETAIL_INLINE std::conditional_t<IsOptional, const T*, const T&> load(void* const* from,
                                                                               std::size_t row) {
    LoadLeaf load_leaf{from, row};
    if (!IsOptional || present_) Leaves<T>::visit(load_leaf, value_);
    if constexpr (IsOptional) {
      return present_ ? &value_ : nullptr;
    } else {
      return value_;
    }
  }

 private:
  T value_{};
  bool present_;
};

/// Gathers the fields of a row into a struct, and scatters back those that the callable wrote.
template <class T, bool IsOptional, LoopMode M>
class TableWriter {
  static constexpr std::size_t leaves = census_of<T>.leaves;
  static constexpr std::size_t words = leaves / 32 + 1;

 public:
  TableWriter(const BoundType& param, const IterContext& iter)
      : param_(param),
        iter_(iter),
        present_(!IsOptional || iter.chunk->columns(*param.type) != nullptr),
        mode_(iter.mode),
        now_(*param.clock) {
    if constexpr (M == LoopMode::aliased) ticks_ = change_ticks_of(*iter.chunk, *param.type);
  }
  TableWriter(const TableWriter&) = delete;
  TableWriter& operator=(const TableWriter&) = delete;
  ~TableWriter() {
    if constexpr (M != LoopMode::untracked) {
      // Passing a copy leaves the set itself free to stay in registers.
      if (changed_.any()) note_changed_columns(param_, iter_, FieldSet<words>(changed_).words);
    }
  }

  ORRERY_DETAIL_INLINE std::conditional_t<IsOptional, T*, T&> load(void* const* from,
                                                                   std::size_t row) {
    LoadLeaf load_leaf{from, row};
    if (!IsOptional || present_) Leaves<T>::visit(load_leaf, value_, loaded_);
    if constexpr (IsOptional) {
      return present_ ? &value_ : nullptr;
    } else {
      return value_;
    }
  }

  ORRERY_DETAIL_INLINE void store(void* const* to, std::size_t row) {
    if (IsOptional && !present_) return;
    if constexpr (M == LoopMode::aliased) {
      FindWriteConflict conflict{to, row};
      Leaves<T>::visit(conflict, value_, loaded_);
      if (conflict.found) throw_written_twice(*param_.type);
    }
    StoreLeaf<M == LoopMode::aliased, words> store_leaf{to, row};
    Leaves<T>::visit(store_leaf, value_, loaded_);
    if constexpr (M != LoopMode::untracked) {
      const LoopMode mode = M == LoopMode::general ? mode_ : M;
      if (mode == LoopMode::untracked) return;
      changed_.insert(store_leaf.changed);
      if (mode == LoopMode::tracked) {
        // The update has no branch, since a branch would become a masked store, which is slow on
        // some CPUs.
        std::uint32_t& change_tick = static_cast<std::uint32_t*>(to[leaves])[row];
        change_tick ^= (change_tick ^ now_) & (0 - std::uint32_t{store_leaf.changed.any()});
      } else if (M == LoopMode::aliased && ticks_ != nullptr && store_leaf.changed.any()) {
        // The clock is read for each row, because the callable may run a `changed` query, which
        // advances it.
        mark_row_changed(*ticks_, row, *param_.clock);
      }
    }
  }

 private:
  T value_{};
  T loaded_{};
  FieldSet<words> changed_{};
  const BoundType& param_;
  const IterContext& iter_;
  bool present_;
  LoopMode mode_;
  std::uint32_t now_;
  ChangeTicks* ticks_ = nullptr;
};

/// Serves a table component that is stored by field.
template <class T, bool IsOptional>
struct TableParam : RowParam<T, IsOptional> {
  using Bare = std::remove_const_t<T>;
  static constexpr bool has_change_ticks = !std::is_const_v<T>;
  static constexpr std::size_t columns = census_of<Bare>.leaves + (has_change_ticks ? 1 : 0);
  static constexpr unsigned call_sites = unless_writing(has_change_ticks, in_row);
  static constexpr auto locate = &BoundType::locate_columns;

  template <LoopMode M>
  using Fetch = std::conditional_t<has_change_ticks, TableWriter<Bare, IsOptional, M>,
                                   TableReader<Bare, IsOptional>>;
};

/// Serves a sparse component as a parameter, in place. A writable parameter keeps a copy of the old
/// value, to detect a change and to undo the write if the row throws.
template <class T, bool IsOptional>
class SparseParam : public RowParam<T, IsOptional> {
  using Bare = std::remove_const_t<T>;
  static constexpr bool writes = !std::is_const_v<T>;
  static constexpr bool borrows = writes && !is_plain<Bare>;

 public:
  static constexpr unsigned call_sites = unless_writing(writes, in_row);
  static constexpr bool calls_library = true;

  class Fetch {
   public:
    Fetch(const BoundType& param, const IterContext& iter) : param_(param), iter_(iter) {
      if constexpr (borrows) {
        before_ = static_cast<Bare*>(borrow_record(*iter.scratch, *param.type));
      } else if constexpr (writes) {
        before_ = &copy_;
      }
    }
    Fetch(const Fetch&) = delete;
    Fetch& operator=(const Fetch&) = delete;
    ~Fetch() {
      if constexpr (writes) {
        if (in_progress_ != nullptr) *in_progress_ = std::move(*before_);
      }
      if constexpr (borrows) return_record(*iter_.scratch, before_);
    }

    std::conditional_t<IsOptional, T*, T&> load(void* const* /*columns*/, std::size_t row) {
      const Entity entity = iter_.chunk->entities()[row];
      auto* const value = static_cast<Bare*>(find_sparse(*param_.storage, *param_.type, entity));
      if constexpr (writes) {
        if (value != nullptr) *before_ = *value;
        in_progress_ = value;
      }
      if constexpr (IsOptional) {
        return value;
      } else {
        return *value;
      }
    }

    void store(void* const* /*columns*/, std::size_t /*row*/) {
      if (in_progress_ != nullptr)
        mark_sparse_if_changed(*param_.storage, *param_.type, in_progress_, before_);
      in_progress_ = nullptr;
    }

   private:
    const BoundType& param_;
    const IterContext& iter_;
    std::conditional_t<writes && !borrows, Bare, Tag<void>> copy_{};
    Bare* before_ = nullptr;
    Bare* in_progress_ = nullptr;
  };
};

/// Stands in for the Param of a component that was rejected, and so adds no error.
template <class T, bool IsOptional>
struct RejectedParam : RowParam<T, IsOptional> {
  static constexpr unsigned call_sites = in_row;

  static std::conditional_t<IsOptional, T*, T&> argument(const BoundType& /*param*/,
                                                         const IterContext& /*iter*/) {
    __builtin_unreachable();
  }
};

template <class T, bool IsOptional>
using StorableParam =
    std::conditional_t<StoredByField<std::remove_const_t<T>>, TableParam<T, IsOptional>,
                       std::conditional_t<StoredWhole<std::remove_const_t<T>>,
                                          WholeParam<T, IsOptional>, SparseParam<T, IsOptional>>>;

template <class T, bool IsOptional>
using ComponentParam =
    std::conditional_t<Storable<std::remove_const_t<T>>, StorableParam<T, IsOptional>,
                       RejectedParam<T, IsOptional>>;

template <class T>
  requires Component<std::remove_const_t<T>>
struct Param<Required<T>> : ComponentParam<T, false> {};

template <class T>
struct Param<Optional<T>> : ComponentParam<T, true> {};

}  // namespace orrery::detail
