// Hands a callable and its parameters to the library as constant data. The library makes, keeps and
// destroys them, so that a game compiles little more than the loop for each system.
#pragma once

#include <cstddef>
#include <new>
#include <type_traits>
#include <vector>

#include "orrery/detail/typed_param.hpp"

namespace orrery::detail {

/// The untyped form of one Param. A function is null if it would do nothing.
struct ParamInfo {
  std::size_t columns;
  bool has_change_ticks;
  void (*locate)(const ParamBase& param, const IterContext& iter, void** columns);
  /// For a TypedParam, whose State the library makes. Any other has `size` and `construct`.
  TypeUse use{};
  std::size_t size = 0;
  ParamBase* (*construct)(void* memory, Signature& signature) = nullptr;
  void (*destroy)(ParamBase& param) = nullptr;
  void (*prepare)(ParamBase& param, const IterContext& iter, std::size_t jobs) = nullptr;
  void (*finish)(ParamBase& param) = nullptr;
};

template <class P>
struct ParamFunctions {
  static ParamBase* construct(void* memory, Signature& signature) {
    return new (memory) P(signature);
  }
  static void destroy(ParamBase& param) { static_cast<P&>(param).~P(); }
  static void prepare(ParamBase& param, const IterContext& iter, std::size_t jobs) {
    static_cast<P&>(param).prepare(iter, jobs);
  }
  static void finish(ParamBase& param) { static_cast<P&>(param).finish(); }
};

template <class P>
constexpr ParamInfo make_param_info() {
  ParamInfo info{P::columns, P::has_change_ticks, P::locate};
  if constexpr (std::is_same_v<StateOf<P>, BoundType>) {
    info.use = P::use;
  } else {
    static_assert(alignof(P) <= alignof(std::max_align_t));
    using Functions = ParamFunctions<P>;
    info.size = sizeof(P);
    info.construct = &Functions::construct;
    if constexpr (!std::is_trivially_destructible_v<P>) info.destroy = &Functions::destroy;
    if constexpr (requires { &P::prepare; }) info.prepare = &Functions::prepare;
    if constexpr (requires { &P::finish; }) info.finish = &Functions::finish;
  }
  return info;
}

template <class P>
inline constexpr ParamInfo param_info = make_param_info<P>();

/// Owns the Param for each parameter of one callable.
class BoundParams {
 public:
  /// `infos` ends with a null. The parameters declare their accesses in `signature`, in order.
  BoundParams(const ParamInfo* const* infos, Signature& signature);
  BoundParams(const BoundParams&) = delete;
  BoundParams& operator=(const BoundParams&) = delete;
  ~BoundParams();

  /// Whether `prepare` does anything.
  [[nodiscard]] bool prepares() const;
  /// Runs before the first of `jobs` jobs. `iter` has no rows, and the call may touch only the
  /// declared accesses.
  void prepare(const IterContext& iter, std::size_t jobs) const;
  /// Runs after the last job, while no other system runs.
  void finish() const;

  /// Writes every parameter's column pointers to `columns`. Returns whether any written component
  /// is tracked.
  bool locate(const IterContext& iter, void** columns) const;
  /// Sets `iter.columns` and `iter.mode`, for all the ranges of one job. If any written component
  /// is tracked, the others get dummy change ticks, so that the loop needs no branch.
  void locate_job(IterContext& iter) const;

  [[nodiscard]] ParamBase* const* states() const { return states_.data(); }

 private:
  explicit BoundParams(const ParamInfo* const* infos);

  const ParamInfo* const* infos_;
  std::size_t column_count_ = 0;
  std::vector<ParamBase*> states_;
  /// The memory of each state, whose base need not come first in it.
  std::vector<void*> memory_;
};

/// The untyped form of a system's callable, or of a predicate.
struct CallableInfo {
  const ParamInfo* const* params;
  void (*run)(const void* function, const BoundParams& params, const IterContext& iter);
  std::size_t size;
  std::size_t alignment;
  /// Both are null for a trivially copyable callable.
  void (*move)(void* memory, void* from) = nullptr;
  void (*destroy)(void* function) = nullptr;
};

}  // namespace orrery::detail
