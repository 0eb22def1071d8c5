// The protocol by which a parameter of a system's callable gets its argument.
//
// Param<P> is constructed once from the system's Signature, in which it declares what it accesses.
// A simple Param has `argument(iter)`, which gives one argument for a whole range of rows. Any
// other has a nested `Fetch`, which lives for one range: the kernel calls its `load` before each
// row and its `store` after. A Fetch may be a template of the LoopMode. A Param may also have
// `prepare(iter, jobs)` and `finish()`, which BoundParams calls.
//
// A Param that names a `State` is never constructed. The library makes the State in its place,
// which a Fetch is given, and which a static `argument` takes before `iter`.
#pragma once

#include <cstddef>
#include <type_traits>

#include "orrery/detail/inlining.hpp"
#include "orrery/detail/signature.hpp"
#include "orrery/detail/type_key.hpp"

namespace orrery::detail {

/// The kinds of callable that a parameter is allowed in, as a bit mask.
enum CallSite : unsigned {
  in_each = 1,
  in_each_chunk = 2,
  in_run = 4,
  in_world_loop = 8,
  in_predicate = 16,
  in_handler = 32,
  in_system = in_each | in_each_chunk | in_run,
  in_row = in_each | in_world_loop | in_predicate,
  in_any = in_system | in_row | in_handler,
};

/// Removes `in_predicate` from the call sites of a parameter that writes, since a predicate may
/// only read.
constexpr unsigned unless_writing(bool writes, unsigned call_sites) {
  return writes ? call_sites & ~unsigned{in_predicate} : call_sites;
}

/// The defaults for every Param.
struct ParamBase {
  /// The number of column pointers that the parameter passes to the kernel. `locate` fills them in.
  static constexpr std::size_t columns = 0;
  /// Whether the last of the pointers is to change ticks. That pointer is null if no query tracks
  /// the type.
  static constexpr bool has_change_ticks = false;
  /// Whether fetching or using the argument calls the library, which keeps a loop from being
  /// vectorised.
  static constexpr bool calls_library = false;
  /// A Param that has columns replaces this with a static function.
  static constexpr void (*locate)(const ParamBase&, const IterContext&, void** columns) = nullptr;
};

/// Serves a parameter of type P. Each supported type specialises it.
template <class P>
struct Param : ParamBase {
  using Unsupported = P;
};

/// Selects the Param for a component or resource that is taken by reference or by value. T is const
/// if it is only read.
template <class T>
struct Required {};
/// Selects the Param for a component that is taken by pointer.
template <class T>
struct Optional {};
/// Selects the Param for an asset: any other class that is taken by const reference.
template <class T>
struct Asset {};

template <class P>
constexpr auto param_tag() {
  using Bare = std::remove_cvref_t<P>;
  if constexpr (std::is_pointer_v<Bare>) {
    static_assert(Component<std::remove_const_t<std::remove_pointer_t<Bare>>>,
                  "only a component can be optional");
    return Tag<Optional<std::remove_pointer_t<Bare>>>{};
  } else if constexpr (Described<Bare> && !HasRole<Bare, Role::plain>) {
    static_assert(Component<Bare> || HasRole<Bare, Role::resource>,
                  "take an event as Events<const E>, a relation as Relations<const R>, and a "
                  "bundle as Accessor<B>");
    return Tag<Required<std::conditional_t<std::is_same_v<P, Bare&>, Bare, const Bare>>>{};
  } else if constexpr (requires { typename Param<Bare>::Unsupported; }) {
    static_assert(std::is_class_v<Bare> && std::is_same_v<P, const Bare&>,
                  "this is no parameter of a system; if it is your component or resource, describe "
                  "it with ORRERY_COMPONENT or one of its kin; take an asset by const reference");
    return Tag<Asset<Bare>>{};
  } else {
    return Tag<Bare>{};
  }
}

template <class P>
using ParamFor = Param<typename decltype(param_tag<P>())::Type>;

template <class T>
const Type& type_in(const Signature& signature) {
  return signature.type(key_of<std::remove_const_t<T>>);
}

/// The base of a Fetch that has nothing to store.
struct ReadOnlyFetch {
  ORRERY_DETAIL_INLINE static void store(void* const* /*columns*/, std::size_t /*row*/) {}
};

template <class P>
struct StateFor {
  using Type = P;
};
template <class P>
  requires requires { typename P::State; }
struct StateFor<P> {
  using Type = typename P::State;
};
template <class P>
using StateOf = typename StateFor<P>::Type;

/// The Fetch of a Param that has `argument`: it passes the same value for every row.
template <class P, class State = StateOf<P>>
struct ArgumentFetch : ReadOnlyFetch {
  ArgumentFetch(const State& state, const IterContext& iter) : value(P::argument(state, iter)) {}

  auto& load(void* const* /*columns*/, std::size_t /*row*/) { return value; }

  decltype(P::argument(std::declval<State&>(), std::declval<const IterContext&>())) value;
};

template <class P>
struct ArgumentFetch<P, P> : ReadOnlyFetch {
  ArgumentFetch(P& param, const IterContext& iter) : value(param.argument(iter)) {}

  auto& load(void* const* /*columns*/, std::size_t /*row*/) { return value; }

  decltype(std::declval<P&>().argument(std::declval<const IterContext&>())) value;
};

template <LoopMode M, class P>
constexpr auto fetch_tag() {
  if constexpr (requires { &P::argument; }) {
    return Tag<ArgumentFetch<P>>{};
  } else if constexpr (requires { typename P::template Fetch<M>; }) {
    return Tag<typename P::template Fetch<M>>{};
  } else {
    return Tag<typename P::Fetch>{};
  }
}

template <LoopMode M, class P>
using FetchFor = typename decltype(fetch_tag<M, P>())::Type;

}  // namespace orrery::detail
