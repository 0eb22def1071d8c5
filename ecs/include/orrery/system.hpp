#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string_view>

#include "orrery/detail/filters.hpp"

namespace orrery {
namespace detail {
struct System;
}

/// Describes a system. Give it filters and an order if it needs them, then one of each, each_chunk
/// and run. What it reads and writes is taken from the callable's parameters:
///
///   T&, const T&, T*, const T*   a component of the row; a pointer makes it optional
///   Entity, Row, Accessor<B>     the row's entity
///   Columns<T>, Rows             a chunk's fields, as spans
///   R&, const R&                 a resource
///   const A&                     an asset
///   Count, Sum, Min, Max, Reduce a result that is folded into a resource
///   Lookup<T>, Select<...>       other entities' components
///   FieldIndex<&T::m>, Nearby    other entities, by a field or by position
///   Relations<R>                 relations, in both directions
///   Commands                     changes that apply at the end of the phase
///   Emitter<E>, Events<E>        events, written and read
///   const Tick&                  time
///   Random, SecureRandom         chance
///   World&                       everything; the system then runs alone
class SystemBuilder : public detail::Filters<SystemBuilder> {
 public:
  explicit SystemBuilder(std::shared_ptr<detail::System> system);
  // These are not inline, since a game would compile them at every call that returns a builder.
  SystemBuilder(const SystemBuilder& other);
  SystemBuilder& operator=(const SystemBuilder& other);
  ~SystemBuilder();

  /// Orders this system relative to a named system or set, overriding the order of data flow.
  SystemBuilder before(std::string_view name);
  SystemBuilder after(std::string_view name);
  SystemBuilder in_set(std::string_view set);

  /// Runs only in ticks whose number is a multiple of `ticks`.
  SystemBuilder every_ticks(std::uint32_t ticks);
  /// Runs once in each `period` of simulated time, rounded to a whole number of ticks.
  SystemBuilder every(std::chrono::duration<double> period);

  /// Declares a component or resource by name, for a system that accesses it through Rows.
  SystemBuilder reads(std::string_view type);
  SystemBuilder writes(std::string_view type);

  /// Calls `function` for each matching entity, in parallel on the workers. The references that it
  /// gets are valid only for that call.
  template <class F>
  SystemBuilder each(F function) {
    return set_body(detail::callable_info<detail::in_each, F>, &function, true);
  }
  /// Calls `function` for each range of matching rows in a chunk, in parallel on the workers.
  template <class F>
  SystemBuilder each_chunk(F function) {
    return set_body(detail::callable_info<detail::in_each_chunk, F>, &function, true);
  }
  /// Calls `function` once.
  template <class F>
  SystemBuilder run(F function) {
    return set_body(detail::callable_info<detail::in_run, F>, &function, false);
  }

  /// These overloads take a plain function as a template argument: `each<integrate>()`.
  template <auto Function>
  SystemBuilder each() {
    return each(detail::as_lambda<Function>(Function));
  }
  template <auto Function>
  SystemBuilder each_chunk() {
    return each_chunk(detail::as_lambda<Function>(Function));
  }
  template <auto Function>
  SystemBuilder run() {
    return run(detail::as_lambda<Function>(Function));
  }

 private:
  friend class detail::Filters<SystemBuilder>;

  detail::Signature& edit();
  /// Moves the callable out of `function`.
  SystemBuilder set_body(const detail::CallableInfo& info, void* function, bool iterates_rows);

  std::shared_ptr<detail::System> system_;
};

}  // namespace orrery
