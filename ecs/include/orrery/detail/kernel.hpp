// The loop that calls game code for each row.
//
// For the loop to vectorise, the compiler must know that no two columns overlap. It learns that
// from `__restrict`, which it heeds only on the parameters of a function that is not inlined. So
// the kernel takes each column as a parameter of its own, and has everything else flattened into
// it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>
#include <utility>

#include "orrery/detail/bound_params.hpp"
#include "orrery/detail/component_params.hpp"
#include "orrery/detail/world_params.hpp"

namespace orrery::detail {

/// Makes an argument an lvalue, so that a handle can be taken by value or by reference.
template <class T>
[[gnu::always_inline]] inline T& as_lvalue(T&& argument) {
  return static_cast<T&>(argument);
}

/// Reports its row unless it is disarmed. Where nothing can throw, it compiles to nothing.
struct ThrowGuard {
  [[gnu::always_inline]] ~ThrowGuard() {
    if (iter != nullptr) note_throwing_row(*iter, row);
  }

  const IterContext* iter;
  std::size_t row;
};

template <std::size_t>
using ColumnPointer = void*;

template <class Indices, class Columns, class... P>
class Loops;

/// Runs a callable whose parameters the Params P serve.
template <std::size_t... I, std::size_t... C, class... P>
class Loops<std::index_sequence<I...>, std::index_sequence<C...>, P...> {
 public:
  static constexpr unsigned call_sites = (unsigned{in_any} & ... & P::call_sites);
  static constexpr const ParamInfo* infos[] = {&param_info<P>..., nullptr};

  /// Calls the function once for the whole job. No one row is to blame for a throw.
  template <class F>
  static void once(const void* function, [[maybe_unused]] const BoundParams& bound,
                   const IterContext& iter) {
    run_row(*static_cast<const F*>(function), iter.begin,
            FetchFor<LoopMode::aliased, P>(static_cast<StateOf<P>&>(*bound.states()[I]), iter)...);
  }

  /// Calls the function for each row. Nothing else may touch the columns meanwhile.
  template <class F>
  static void each(const void* function, const BoundParams& bound, const IterContext& iter) {
    constexpr LoopMode default_mode = has_modes ? LoopMode::untracked : LoopMode::general;
    auto chosen = &kernel<default_mode, F>;
    if constexpr (has_modes && (P::calls_library || ...)) {
      if (iter.mode != LoopMode::untracked) chosen = &kernel<LoopMode::general, F>;
    } else if constexpr (has_modes) {
      if (iter.mode == LoopMode::digested) chosen = &kernel<LoopMode::digested, F>;
      if (iter.mode == LoopMode::tracked) chosen = &kernel<LoopMode::tracked, F>;
    }
    chosen(*static_cast<const F*>(function), bound, iter, iter.columns[C]...);
  }

  /// Calls the function for each row, allowing it to access the same rows through the world or
  /// another parameter.
  template <class F>
  static void each_aliased(F& function, const BoundParams& bound, const IterContext& iter) {
    void* columns[sizeof...(C) + 1];
    bound.locate(iter, columns);
    run_rows(function, iter, columns,
             FetchFor<LoopMode::aliased, P>(static_cast<StateOf<P>&>(*bound.states()[I]), iter)...);
  }

  /// Writes a predicate's result for each row to `iter.mask`.
  template <class F>
  static void test(const void* function, const BoundParams& bound, const IterContext& iter) {
    std::uint8_t* out = iter.mask;
    auto note = [&](auto&... arguments) {
      *out++ = (*static_cast<const F*>(function))(arguments...) ? 1 : 0;
    };
    each_aliased(note, bound, iter);
  }

 private:
  /// Whether the loop is compiled for several modes: for all three if it can be vectorised, and
  /// otherwise as untracked and as general. An unoptimised build gains nothing from that.
  static constexpr bool has_modes = ORRERY_DETAIL_OPTIMISED && (P::has_change_ticks || ...);

  template <std::size_t Param>
  static constexpr std::size_t first_column = (std::size_t{0} + ... + (I < Param ? P::columns : 0));

  template <LoopMode M, class F>
  ORRERY_DETAIL_FLATTEN static void kernel(const F& function,
                                           [[maybe_unused]] const BoundParams& bound,
                                           const IterContext& iter,
                                           ColumnPointer<C> __restrict... pointers) {
    void* const columns[] = {pointers..., nullptr};
    run_rows(function, iter, columns,
             FetchFor<M, P>(static_cast<StateOf<P>&>(*bound.states()[I]), iter)...);
  }

  template <class F, class... Fetch>
  ORRERY_DETAIL_INLINE static void run_rows(F& function, const IterContext& iter,
                                            [[maybe_unused]] void* const* columns,
                                            Fetch&&... fetches) {
    const std::size_t end = iter.end;
#ifndef __clang__
    // g++ would otherwise copy the body for each row that can be left over from the vectors.
#pragma GCC unroll 1
#endif
    for (std::size_t row = iter.begin; row < end; ++row) {
      ThrowGuard guard{&iter, row};
      function(as_lvalue(fetches.load(columns + first_column<I>, row))...);
      guard.iter = nullptr;
      (fetches.store(columns + first_column<I>, row), ...);
    }
  }

  template <class F, class... Fetch>
  ORRERY_DETAIL_INLINE static void run_row(const F& function, [[maybe_unused]] std::size_t row,
                                           Fetch&&... fetches) {
    function(as_lvalue(fetches.load(nullptr, row))...);
    (fetches.store(nullptr, row), ...);
  }
};

template <class... P>
using Params = Loops<std::index_sequence_for<P...>,
                     std::make_index_sequence<(std::size_t{0} + ... + P::columns)>, P...>;

template <class R, class F, bool NoThrow, class... A>
Params<ParamFor<A>...> params_of(R (F::*)(A...) const noexcept(NoThrow));
template <class R, class F, bool NoThrow, class... A>
Params<ParamFor<A>...> params_of(R (F::*)(A...) noexcept(NoThrow));

template <class F>
constexpr auto params_tag() {
  static_assert(!std::is_pointer_v<F>,
                "a function passed by pointer cannot be inlined, and is many times slower; pass it "
                "as a template argument, as in each<function>()");
  static_assert(
      std::is_pointer_v<F> || requires { &F::operator(); },
      "access is read off the parameters' types, so spell them out instead of using auto");
  return Tag<decltype(params_of(&F::operator()))>{};
}

template <class F>
using ParamsOf = typename decltype(params_tag<F>())::Type;

template <class R, class F, bool NoThrow, class... A>
constexpr bool is_const_call(R (F::* /*call*/)(A...) const noexcept(NoThrow)) {
  return true;
}
constexpr bool is_const_call(...) { return false; }

/// Wraps a plain function in a lambda, so that the call can be inlined.
template <auto Function, class R, bool NoThrow, class... A>
constexpr auto as_lambda(R (* /*function*/)(A...) noexcept(NoThrow)) {
  return [](A... arguments) { return Function(arguments...); };
}

template <CallSite Where, class F>
constexpr CallableInfo make_callable_info() {
  constexpr bool for_handler = ParamsOf<F>::call_sites == in_handler;
  constexpr bool fits = for_handler || (ParamsOf<F>::call_sites & Where) != 0;
  static_assert(!for_handler || Where == in_handler,
                "only a handler takes a Transaction; give it to App::on, or take World& here");
  static_assert(is_const_call(&F::operator()),
                "a system's callable must not be mutable; keep state in a resource");
  static_assert(fits || Where != in_each,
                "each cannot take World&, Events, Rows or Columns; use run or each_chunk");
  static_assert(fits || Where != in_each_chunk,
                "each_chunk takes components as Columns<T>, and cannot take World& or Events");
  static_assert(fits || Where != in_run,
                "run has no row in hand; reach components by Select or Lookup, or use each");
  static_assert(fits || Where != in_predicate,
                "a predicate only reads: const components and resources, Entity, Tick, look-ups");
  static_assert(fits || Where != in_handler,
                "a handler reaches entities through its Transaction, starting from tx.sender()");
  CallableInfo info{ParamsOf<F>::infos, nullptr, sizeof(F), alignof(F)};
  if constexpr (Where == in_each) {
    info.run = &ParamsOf<F>::template each<F>;
  } else if constexpr (Where == in_predicate) {
    info.run = &ParamsOf<F>::template test<F>;
  } else {
    info.run = &ParamsOf<F>::template once<F>;
  }
  if constexpr (!std::is_trivially_copyable_v<F>) {
    info.move = [](void* memory, void* from) { new (memory) F(std::move(*static_cast<F*>(from))); };
    info.destroy = [](void* function) { static_cast<F*>(function)->~F(); };
  }
  return info;
}

template <CallSite Where, class F>
inline constexpr CallableInfo callable_info = make_callable_info<Where, F>();

}  // namespace orrery::detail
