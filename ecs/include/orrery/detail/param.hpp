// How a parameter of a system's callable is served.
//
// Param<P> is made once, from the system's Signature, in which it declares what it touches. The
// simple ones then have `open(job)`, which gives the argument for all of the job's rows. The rest
// have a `Cursor`, which lives for a run of rows and is told to `load` and `store` each.
#pragma once

#include <cstddef>
#include <type_traits>

#include "orrery/detail/signature.hpp"
#include "orrery/detail/type_key.hpp"

namespace orrery::detail {

/// Where a parameter may stand.
enum CallSite : unsigned {
  in_each = 1,
  in_each_chunk = 2,
  in_run = 4,
  in_world_loop = 8,
  in_predicate = 16,
  in_system = in_each | in_each_chunk | in_run,
  in_row = in_each | in_world_loop | in_predicate,
  in_any = in_system | in_row,
};

/// A predicate may only read.
constexpr unsigned unless_writing(bool writes, unsigned call_sites) {
  return writes ? call_sites & ~unsigned{in_predicate} : call_sites;
}

enum class LoopMode {
  untracked,  ///< Nothing else touches the columns, and nobody tracks what is written.
  tracked,    ///< As plain, but the rows whose bits change are stamped.
  aliased,    ///< The callable may write the same row by another way.
};

struct ParamBase {
  /// How many pointers it passes to the kernel, which `locate` fills in.
  static constexpr std::size_t columns = 0;
  /// Whether the last of those is a column of stamps, or null where nobody tracks the type.
  static constexpr bool has_change_ticks = false;

  void locate(const IterContext& /*iter*/, void** /*columns*/) const {}
  /// As in Body.
  void prepare(const IterContext& /*iter*/, std::size_t /*jobs*/) {}
  void finish() {}
};

template <class P>
struct Param : ParamBase {
  static_assert(sizeof(P*) == 0,
                "this is no parameter of a system; if it is your component or resource, describe "
                "it with ORRERY_COMPONENT or one of its kin");
};

/// Marks a component or resource that is asked for by reference or value, or by pointer. T is const
/// if it is only read.
template <class T>
struct Required {};
template <class T>
struct Optional {};

template <class P>
constexpr auto param_tag() {
  using Bare = std::remove_cvref_t<P>;
  if constexpr (std::is_pointer_v<Bare>) {
    static_assert(Component<std::remove_const_t<std::remove_pointer_t<Bare>>>,
                  "only a component can be optional");
    return Tag<Optional<std::remove_pointer_t<Bare>>>{};
  } else if constexpr (Described<Bare>) {
    static_assert(Component<Bare> || HasRole<Bare, Role::resource>,
                  "take an event as Events<const E>, a relation as Relations<const R>, and a "
                  "bundle as Accessor<B>");
    return Tag<Required<std::conditional_t<std::is_same_v<P, Bare&>, Bare, const Bare>>>{};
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

/// The cursor of a parameter that has `open`.
template <class P>
struct ArgumentFetch {
  ArgumentFetch(P& param, const IterContext& iter) : value(param.argument(iter)) {}

  auto& load(void* const* /*columns*/, std::size_t /*row*/) { return value; }
  void store(void* const* /*columns*/, std::size_t /*row*/) {}

  decltype(std::declval<P&>().argument(std::declval<const IterContext&>())) value;
};

template <LoopMode M, class P>
constexpr auto fetch_tag() {
  if constexpr (requires(P& param, const IterContext& iter) { param.argument(iter); }) {
    return Tag<ArgumentFetch<P>>{};
  } else {
    return Tag<typename P::template Fetch<M>>{};
  }
}

template <LoopMode M, class P>
using FetchFor = typename decltype(fetch_tag<M, P>())::Type;

}  // namespace orrery::detail
