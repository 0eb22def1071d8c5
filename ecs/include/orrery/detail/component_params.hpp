// Components as parameters: `T&`, `const T&`, and `T*` or `const T*` for optional ones.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "orrery/detail/param.hpp"

namespace orrery::detail {

struct LoadLeaf {
  void* const* columns;
  std::size_t row;

  template <class L, class... Copy>
  [[gnu::always_inline]] void operator()(Extent before, L& leaf, Copy&... copy) const {
    leaf = static_cast<L>(static_cast<const Stored<L>*>(columns[before.leaves])[row]);
    ((copy = leaf), ...);
  }
};

/// Notes whether the callable changed a field that was also changed another way meanwhile.
struct FindClash {
  void* const* columns;
  std::size_t row;
  bool found = false;

  template <class L>
  void operator()(Extent before, const L& leaf, const L& loaded) {
    if (same_bits(leaf, loaded)) return;
    const auto held = static_cast<L>(static_cast<const Stored<L>*>(columns[before.leaves])[row]);
    found = found || !same_bits(held, loaded);
  }
};

[[noreturn]] void throw_written_twice(const Type& type);

template <Mode M>
struct StoreLeaf {
  void* const* columns;
  std::size_t row;
  std::uint32_t changed = 0;

  template <class L>
  [[gnu::always_inline]] void operator()(Extent before, const L& leaf, const L& loaded) {
    const bool same = same_bits(leaf, loaded);
    // A field that the callable never writes then costs neither a load nor a store. Comparing at
    // run time instead, or storing every field, is 3 to 5 times slower.
    if ((M == Mode::careful || __builtin_constant_p(same)) && same) return;
    static_cast<Stored<L>*>(columns[before.leaves])[row] = static_cast<Stored<L>>(leaf);
    changed |= static_cast<std::uint32_t>(!same);
  }
};

/// Gathers a row's fields into a struct, and scatters back what the callable wrote.
template <class T, bool IsOptional>
class TableParam : public ParamBase {
  using Bare = std::remove_const_t<T>;
  static constexpr std::size_t leaves = extent_of<Bare>().leaves;

 public:
  static constexpr bool stamps = !std::is_const_v<T>;
  static constexpr std::size_t columns = leaves + (stamps ? 1 : 0);
  static constexpr unsigned scopes = unless_writing(stamps, in_row);

  explicit TableParam(Signature& signature)
      : storage_(signature.storage), type_(&type_in<T>(signature)) {
    signature.use_row(*type_, stamps, IsOptional);
  }

  void locate(const Job& job, void** out) const {
    std::byte* const first = job.block->columns(*type_);
    if (first == nullptr) return;
    auto find = [&](Extent before, const auto& /*leaf*/) {
      out[before.leaves] = first + job.block->capacity * before.bytes;
    };
    const Bare shape{};
    visit_leaves<Extent{}>(find, shape);
    if constexpr (stamps) out[leaves] = marks_of(*storage_, *job.block, *type_).rows;
  }

  template <Mode M>
  class Cursor {
    static constexpr bool marking = stamps && M != Mode::plain;

   public:
    Cursor(const TableParam& param, const Job& job)
        : type_(param.type_), present_(!IsOptional || job.block->columns(*param.type_) != nullptr) {
      if constexpr (marking) {
        const Marks marks = marks_of(*param.storage_, *job.block, *param.type_);
        newest_ = marks.newest;
        clock_ = marks.now;
        now_ = *clock_;
      }
    }
    Cursor(const Cursor&) = delete;
    Cursor& operator=(const Cursor&) = delete;
    ~Cursor() {
      if (marking && any_changed_ != 0 && newest_ != nullptr) {
        // Other workers may have other rows of the chunk.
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
      if constexpr (stamps) {
        if (IsOptional && !present_) return;
        if constexpr (M == Mode::careful) {
          FindClash clash{to, row};
          visit_leaves<Extent{}>(clash, value_, loaded_);
          if (clash.found) throw_written_twice(*type_);
        }
        StoreLeaf<M> store_leaf{to, row};
        visit_leaves<Extent{}>(store_leaf, value_, loaded_);
        if (!marking || (M == Mode::careful && to[leaves] == nullptr)) return;
        if constexpr (M == Mode::careful) {
          // The callable may have run a reader of changes, and may run it again for the next row.
          now_ = *clock_;
          if (store_leaf.changed != 0) *newest_ = now_;
        }
        std::uint32_t& stamp = static_cast<std::uint32_t*>(to[leaves])[row];
        // Without a branch, which would become a masked store, and those are slow on some CPUs.
        stamp ^= (stamp ^ now_) & (0 - store_leaf.changed);
        any_changed_ |= store_leaf.changed;
      }
    }

   private:
    Bare value_{};
    Bare loaded_{};
    const Type* type_;
    bool present_;
    std::uint32_t any_changed_ = 0;
    std::uint32_t now_ = 0;
    const std::uint32_t* clock_ = nullptr;
    std::uint32_t* newest_ = nullptr;
  };

 private:
  Storage* storage_;
  const Type* type_;
};

/// Hands out a sparse component in place. A writer keeps a copy, to tell whether the row changed
/// and to undo a row that throws.
template <class T, bool IsOptional>
class SparseParam : public ParamBase {
  using Bare = std::remove_const_t<T>;
  static constexpr bool writes = !std::is_const_v<T>;
  static constexpr bool borrows = writes && !std::is_trivially_copyable_v<Bare>;

 public:
  static constexpr unsigned scopes = unless_writing(writes, in_row);

  explicit SparseParam(Signature& signature)
      : storage_(signature.storage), type_(&type_in<T>(signature)) {
    signature.use_row(*type_, writes, IsOptional);
  }

  template <Mode>
  class Cursor {
   public:
    Cursor(const SparseParam& param, const Job& job) : param_(param), job_(job) {
      if constexpr (borrows)
        before_ = static_cast<Bare*>(borrow_record(*job.scratch, *param.type_));
    }
    Cursor(const Cursor&) = delete;
    Cursor& operator=(const Cursor&) = delete;
    ~Cursor() {
      if (unfinished_ != nullptr) std::swap(*unfinished_, *before_);
      if constexpr (borrows) return_record(*job_.scratch, before_);
    }

    std::conditional_t<IsOptional, T*, T&> load(void* const* /*columns*/, std::size_t row) {
      const Entity entity = job_.block->entities()[row];
      auto* const value = static_cast<Bare*>(find_sparse(*param_.storage_, *param_.type_, entity));
      if (writes && value != nullptr) {
        *before_ = *value;
        unfinished_ = value;
      }
      if constexpr (IsOptional) {
        return value;
      } else {
        return *value;
      }
    }

    void store(void* const* /*columns*/, std::size_t /*row*/) {
      if (unfinished_ != nullptr)
        mark_sparse(*param_.storage_, *param_.type_, unfinished_, before_);
      unfinished_ = nullptr;
    }

   private:
    const SparseParam& param_;
    const Job& job_;
    std::optional<Bare> copy_;
    Bare* before_ = writes && !borrows ? &copy_.emplace() : nullptr;
    Bare* unfinished_ = nullptr;
  };

 private:
  Storage* storage_;
  const Type* type_;
};

template <class T, bool IsOptional>
using ComponentParam = std::conditional_t<Is<std::remove_const_t<T>, Role::component>,
                                          TableParam<T, IsOptional>, SparseParam<T, IsOptional>>;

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
