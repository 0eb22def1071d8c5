// Components as parameters: `T&`, `const T&`, and `T*` or `const T*` for optional ones.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "orrery/detail/field_set.hpp"
#include "orrery/detail/param.hpp"
#include "orrery/detail/whole_param.hpp"

namespace orrery::detail {

/// A leaf visitor that loads each field of a row from its column.
struct LoadLeaf {
  void* const* columns;
  std::size_t row;

  template <class L, class... Copy>
  [[gnu::always_inline]] void operator()(Extent before, L& leaf, Copy&... copy) const {
    leaf = static_cast<L>(static_cast<const ColumnValue<L>*>(columns[before.leaves])[row]);
    ((copy = leaf), ...);
  }
};

/// A leaf visitor that detects a field which the callable changed both in its copy of the row and
/// directly in the column, since storing the copy would lose one of the writes.
struct FindWriteConflict {
  void* const* columns;
  std::size_t row;
  bool found = false;

  template <class L>
  void operator()(Extent before, const L& leaf, const L& loaded) {
    if (same_bits(leaf, loaded)) return;
    const auto stored =
        static_cast<L>(static_cast<const ColumnValue<L>*>(columns[before.leaves])[row]);
    found = found || !same_bits(stored, loaded);
  }
};

[[noreturn]] void throw_written_twice(const Type& type);

/// Adds the rows of `iter` to the checksum that the thread is making, if any, while they are still
/// in the cache. `fields` are the words of a FieldSet, of the columns in which a bit has changed.
/// Unlike those that a compiler could not prove unchanged, they are the same in every build.
void digest_columns(const IterContext& iter, const Type& type,
                    const std::uint32_t* fields) noexcept;

/// A leaf visitor that stores each field of a row in its column, and notes those whose bits
/// changed.
template <LoopMode M, std::size_t Fields>
struct StoreLeaf {
  void* const* columns;
  std::size_t row;
  FieldSet<Fields> changed{};

  template <class L>
  [[gnu::always_inline]] void operator()(Extent before, const L& leaf, const L& loaded) {
    const bool same = same_bits(leaf, loaded);
    // When the compiler can prove that the callable never writes a field, the field costs neither a
    // load nor a store. Comparing at run time instead, or storing every field, is 3 to 5 times
    // slower.
    if ((M == LoopMode::aliased || __builtin_constant_p(same)) && same) return;
    static_cast<ColumnValue<L>*>(columns[before.leaves])[row] = static_cast<ColumnValue<L>>(leaf);
    changed.insert_if(!same, before.leaves);
  }
};

/// Serves a table component that is stored by field: gathers a row's fields into a struct, and
/// scatters back the fields that the callable wrote.
template <class T, bool IsOptional>
class TableParam : public ParamBase {
  using Bare = std::remove_const_t<T>;
  static constexpr std::size_t leaves = extent_of<Bare>().leaves;

 public:
  static constexpr bool has_change_ticks = !std::is_const_v<T>;
  static constexpr std::size_t columns = leaves + (has_change_ticks ? 1 : 0);
  static constexpr unsigned call_sites = unless_writing(has_change_ticks, in_row);

  explicit TableParam(Signature& signature)
      : storage_(signature.storage), type_(&type_in<T>(signature)) {
    signature.use_row(*type_, has_change_ticks, IsOptional);
  }

  void locate(const IterContext& iter, void** out) const {
    std::byte* const first = iter.chunk->columns(*type_);
    if (first == nullptr) return;
    auto find = [&](Extent before, const auto& /*leaf*/) {
      out[before.leaves] = column_at(first, iter.chunk->capacity, before.bytes);
    };
    const Bare prototype{};
    visit_leaves<Extent{}>(find, prototype);
    if constexpr (has_change_ticks)
      out[leaves] = change_ticks_of(*storage_, *iter.chunk, *type_).rows;
  }

  template <LoopMode M>
  class Fetch {
    static constexpr bool digests = has_change_ticks && M != LoopMode::untracked;
    static constexpr bool marks_changes = digests && M != LoopMode::digested;

   public:
    Fetch(const TableParam& param, const IterContext& iter)
        : iter_(iter),
          type_(param.type_),
          present_(!IsOptional || iter.chunk->columns(*param.type_) != nullptr) {
      if constexpr (marks_changes) {
        const ChangeTicksRef change_ticks =
            change_ticks_of(*param.storage_, *iter.chunk, *param.type_);
        newest_ = change_ticks.newest;
        clock_ = change_ticks.now;
        now_ = *clock_;
      }
    }
    Fetch(const Fetch&) = delete;
    Fetch& operator=(const Fetch&) = delete;
    ~Fetch() {
      if (!digests || !changed_.any()) return;
      // Passing a copy leaves the set itself free to stay in registers.
      digest_columns(iter_, *type_, FieldSet<leaves>(changed_).words);
      if (marks_changes && newest_ != nullptr) {
        // The store is atomic because other workers may be running other rows of the same chunk.
        std::atomic_ref(*newest_).store(*clock_, std::memory_order_relaxed);
      }
    }

    [[gnu::always_inline]] std::conditional_t<IsOptional, T*, T&> load(void* const* from,
                                                                       std::size_t row) {
      if (!IsOptional || present_) {
        LoadLeaf load_leaf{from, row};
        visit_leaves<Extent{}>(load_leaf, value_, loaded_);
      }
      if constexpr (IsOptional) {
        return present_ ? &value_ : nullptr;
      } else {
        return value_;
      }
    }

    [[gnu::always_inline]] void store([[maybe_unused]] void* const* to,
                                      [[maybe_unused]] std::size_t row) {
      if constexpr (has_change_ticks) {
        if (IsOptional && !present_) return;
        if constexpr (M == LoopMode::aliased) {
          FindWriteConflict conflict{to, row};
          visit_leaves<Extent{}>(conflict, value_, loaded_);
          if (conflict.found) throw_written_twice(*type_);
        }
        StoreLeaf<M, leaves> store_leaf{to, row};
        visit_leaves<Extent{}>(store_leaf, value_, loaded_);
        if constexpr (digests) changed_.insert(store_leaf.changed);
        if (!marks_changes || (M == LoopMode::aliased && to[leaves] == nullptr)) return;
        if constexpr (M == LoopMode::aliased) {
          // The clock is read for each row, because the callable may run a `changed` query, which
          // advances it.
          now_ = *clock_;
          if (store_leaf.changed.any()) *newest_ = now_;
        }
        std::uint32_t& change_tick = static_cast<std::uint32_t*>(to[leaves])[row];
        // The update has no branch, since a branch would become a masked store, which is slow on
        // some CPUs.
        change_tick ^= (change_tick ^ now_) & (0 - std::uint32_t{store_leaf.changed.any()});
      }
    }

   private:
    Bare value_{};
    Bare loaded_{};
    FieldSet<leaves> changed_{};
    const IterContext& iter_;
    const Type* type_;
    bool present_;
    std::uint32_t now_ = 0;
    const std::uint32_t* clock_ = nullptr;
    std::uint32_t* newest_ = nullptr;
  };

 private:
  Storage* storage_;
  const Type* type_;
};

/// Serves a sparse component as a parameter, in place. A writable parameter keeps a copy of the old
/// value, to detect a change and to undo the write if the row throws.
template <class T, bool IsOptional>
class SparseParam : public ParamBase {
  using Bare = std::remove_const_t<T>;
  static constexpr bool writes = !std::is_const_v<T>;
  static constexpr bool borrows = writes && !is_plain<Bare>;

 public:
  static constexpr unsigned call_sites = unless_writing(writes, in_row);

  explicit SparseParam(Signature& signature)
      : storage_(signature.storage), type_(&type_in<T>(signature)) {
    signature.use_row(*type_, writes, IsOptional);
  }

  template <LoopMode>
  class Fetch {
   public:
    Fetch(const SparseParam& param, const IterContext& iter) : param_(param), iter_(iter) {
      if constexpr (borrows)
        before_ = static_cast<Bare*>(borrow_record(*iter.scratch, *param.type_));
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
      auto* const value = static_cast<Bare*>(find_sparse(*param_.storage_, *param_.type_, entity));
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
        mark_sparse_if_changed(*param_.storage_, *param_.type_, in_progress_, before_);
      in_progress_ = nullptr;
    }

   private:
    const SparseParam& param_;
    const IterContext& iter_;
    std::array<Bare, writes && !borrows ? 1 : 0> copy_{};
    Bare* before_ = copy_.data();
    Bare* in_progress_ = nullptr;
  };

 private:
  Storage* storage_;
  const Type* type_;
};

template <class T, bool IsOptional>
using ComponentParam =
    std::conditional_t<StoredByField<std::remove_const_t<T>>, TableParam<T, IsOptional>,
                       std::conditional_t<StoredWhole<std::remove_const_t<T>>,
                                          WholeParam<T, IsOptional>, SparseParam<T, IsOptional>>>;

template <class T>
  requires Component<std::remove_const_t<T>>
struct Param<Required<T>> : ComponentParam<T, false> {
  explicit Param(Signature& signature) : ComponentParam<T, false>(signature) {}
};

template <class T>
struct Param<Optional<T>> : ComponentParam<T, true> {
  explicit Param(Signature& signature) : ComponentParam<T, true>(signature) {}
};

}  // namespace orrery::detail
