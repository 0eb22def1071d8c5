// The loop that calls game code for each row.
//
// For the loop to vectorise, the compiler must know that no two columns overlap. It learns that
// from `__restrict`, which it heeds only on the parameters of a function that is not inlined. So
// the kernel takes each column as a parameter of its own, and has everything else flattened into
// it.
#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include "orrery/detail/component_params.hpp"
#include "orrery/detail/world_params.hpp"

namespace orrery::detail {

/// Passes each argument as an lvalue, so that a handle can be taken by value or by reference.
template <class F, class... Argument>
[[gnu::always_inline]] inline void call(F& function, Argument&&... arguments) {
  function(arguments...);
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

/// Holds the Param for each parameter of one callable, and runs the callable over rows.
template <class... P>
class Params {
 public:
  static constexpr unsigned call_sites = (unsigned{in_any} & ... & P::call_sites);
  static constexpr bool prepares =
      (!std::is_same_v<decltype(&P::prepare), decltype(&ParamBase::prepare)> || ...);

  explicit Params([[maybe_unused]] Signature& signature) : params_{P(signature)...} {}

  void prepare([[maybe_unused]] const IterContext& iter, [[maybe_unused]] std::size_t jobs) {
    std::apply([&](P&... param) { (param.prepare(iter, jobs), ...); }, params_);
  }
  void finish() {
    std::apply([](P&... param) { (param.finish(), ...); }, params_);
  }

  /// Calls the function once for the whole job.
  template <class F>
  void once(F& function, IterContext iter) {
    // No one row is to blame for a throw.
    iter.failures = nullptr;
    loop<LoopMode::aliased>(function, iter, iter.begin, iter.begin + 1, nullptr, Indices{});
  }

  /// Calls the function for each row. Nothing else may touch the columns meanwhile.
  template <class F>
  void each(F& function, const IterContext& iter) {
    Pointers pointers = locate(iter, Indices{});
    if constexpr ((P::has_change_ticks || ...)) {
      if (bind_change_ticks(iter, pointers))
        return launch<LoopMode::tracked>(function, iter, pointers, Columns{});
      if (iter.digests) return launch<LoopMode::digested>(function, iter, pointers, Columns{});
    }
    launch<LoopMode::untracked>(function, iter, pointers, Columns{});
  }

  /// Calls the function for each row, allowing it to access the same rows through the world or
  /// another parameter.
  template <class F>
  void each_aliased(F& function, const IterContext& iter) {
    const Pointers pointers = locate(iter, Indices{});
    loop<LoopMode::aliased>(function, iter, iter.begin, iter.end, pointers.data(), Indices{});
  }

 private:
  static constexpr std::size_t column_count = (std::size_t{0} + ... + P::columns);
  using Indices = std::index_sequence_for<P...>;
  using Columns = std::make_index_sequence<column_count>;
  using Pointers = std::array<void*, column_count + 1>;

  static constexpr std::size_t columns_before(std::size_t param) {
    constexpr std::size_t counts[] = {P::columns..., 0};
    std::size_t sum = 0;
    for (std::size_t i = 0; i < param; ++i) sum += counts[i];
    return sum;
  }
  template <std::size_t I>
  static constexpr std::size_t first_column = columns_before(I);

  template <std::size_t... I>
  Pointers locate([[maybe_unused]] const IterContext& iter,
                  std::index_sequence<I...> /*params*/) const {
    Pointers pointers{};
    (std::get<I>(params_).locate(iter, pointers.data() + first_column<I>), ...);
    return pointers;
  }

  /// Returns whether any written component is tracked. If one is, the untracked components get
  /// dummy change ticks, so that the loop needs no branch.
  static bool bind_change_ticks(const IterContext& iter, Pointers& pointers) {
    constexpr bool has_change_ticks[] = {P::has_change_ticks...};
    bool any = false;
    for (std::size_t i = 0; i < sizeof...(P); ++i) {
      any = any || (has_change_ticks[i] && pointers[columns_before(i + 1) - 1] != nullptr);
    }
    for (std::size_t i = 0; any && i < sizeof...(P); ++i) {
      if (!has_change_ticks[i] || pointers[columns_before(i + 1) - 1] != nullptr) continue;
      pointers[columns_before(i + 1) - 1] =
          dummy_change_ticks(iter, sizeof...(P)) + i * iter.chunk->capacity;
    }
    return any;
  }

  template <LoopMode M, class F, std::size_t... C>
  void launch(F& function, const IterContext& iter, [[maybe_unused]] const Pointers& pointers,
              std::index_sequence<C...> /*columns*/) {
    kernel<M, F, C...>(function, iter, pointers[C]...);
  }

  template <LoopMode M, class F, std::size_t... C>
  [[gnu::noinline, gnu::flatten]] void kernel(F& function, const IterContext& iter,
                                              ColumnPointer<C> __restrict... pointers) {
    void* const columns[] = {pointers..., nullptr};
    loop<M>(function, iter, iter.begin, iter.end, columns, Indices{});
  }

  template <LoopMode M, class F, std::size_t... I>
  [[gnu::always_inline]] void loop(F& function, const IterContext& iter, std::size_t begin,
                                   std::size_t end, void* const* columns,
                                   std::index_sequence<I...> params) {
    run_rows(function, iter, begin, end, columns, params,
             FetchFor<M, P>(std::get<I>(params_), iter)...);
  }

  template <class F, std::size_t... I, class... Fetch>
  [[gnu::always_inline]] static void run_rows(F& function, const IterContext& iter,
                                              std::size_t begin, std::size_t end,
                                              [[maybe_unused]] void* const* columns,
                                              std::index_sequence<I...> /*params*/,
                                              Fetch&&... fetches) {
    for (std::size_t row = begin; row < end; ++row) {
      ThrowGuard guard{&iter, row};
      call(function, fetches.load(columns + first_column<I>, row)...);
      guard.iter = nullptr;
      (fetches.store(columns + first_column<I>, row), ...);
    }
  }

  std::tuple<P...> params_;
};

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

/// The SystemBody for a callable of type F.
template <class F, CallSite Where>
class BoundBody final : public SystemBody {
 public:
  BoundBody(F function, Signature& signature)
      : function_(std::move(function)), params_(signature) {}

  [[nodiscard]] bool prepares() const override { return ParamsOf<F>::prepares; }
  void prepare(const IterContext& iter, std::size_t jobs) override { params_.prepare(iter, jobs); }
  void finish() override { params_.finish(); }

  void run(const IterContext& iter) override {
    if constexpr (Where == in_each) {
      params_.each(function_, iter);
    } else if constexpr (Where == in_predicate) {
      std::uint8_t* out = iter.mask;
      auto test = [&](auto&... arguments) { *out++ = function_(arguments...) ? 1 : 0; };
      params_.each_aliased(test, iter);
    } else {
      params_.once(function_, iter);
    }
  }

 private:
  const F function_;
  ParamsOf<F> params_;
};

template <CallSite Where, class F>
std::unique_ptr<SystemBody> bind(F function, Signature& signature) {
  constexpr bool fits = (ParamsOf<F>::call_sites & Where) != 0;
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
  return std::make_unique<BoundBody<F, Where>>(std::move(function), signature);
}

}  // namespace orrery::detail
