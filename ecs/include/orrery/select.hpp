#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include "orrery/detail/filters.hpp"
#include "orrery/detail/range_visitor.hpp"

namespace orrery {

/// Filters for a Select, as `with` and `without` are for a system.
template <class... T>
struct With {};
template <class... T>
struct Without {};

namespace detail {

class Matcher;

/// The untyped part of a second query.
class SelectParam : public ParamBase {
 public:
  static constexpr unsigned call_sites = in_system;
  static constexpr bool calls_library = true;

  /// Adds the query's accesses to those of `outer`.
  SelectParam(Signature& outer, const ParamInfo* const* infos, void (*narrow)(Signature&));
  SelectParam(const SelectParam&) = delete;
  SelectParam& operator=(const SelectParam&) = delete;
  ~SelectParam();

  void prepare(const IterContext& iter, std::size_t jobs);
  void visit_ranges(Scratch& scratch, RangeVisitor visitor) const;
  [[nodiscard]] std::size_t count(Scratch& scratch) const;
  [[nodiscard]] const BoundParams& params() const { return params_; }

 private:
  SelectParam(Signature& outer, Signature inner, const ParamInfo* const* infos,
              void (*narrow)(Signature&));

  BoundParams params_;
  std::shared_ptr<Matcher> matcher_;
};

/// Folds a Select's terms into the Params for its components, leaving out With and Without.
template <class... Given>
struct SelectTerms {
  using Bound = Params<Param<Entity>, Given...>;

  template <class... T>
  friend SelectTerms operator+(SelectTerms, Tag<With<T...>>) {
    return {};
  }
  template <class... T>
  friend SelectTerms operator+(SelectTerms, Tag<Without<T...>>) {
    return {};
  }
  template <class T>
  friend auto operator+(SelectTerms, Tag<T>) {
    return SelectTerms<Given..., ParamFor<std::conditional_t<std::is_pointer_v<T>, T, T&>>>{};
  }
};

template <class... T>
void add_select_filter(Signature& signature, Tag<With<T...>> /*term*/) {
  add_filters(signature, Filter::with, ComponentsOf<T...>{});
}
template <class... T>
void add_select_filter(Signature& signature, Tag<Without<T...>> /*term*/) {
  add_filters(signature, Filter::without, ComponentsOf<T...>{});
}
template <class T>
void add_select_filter(Signature& /*signature*/, Tag<T> /*component*/) {}

template <class... Listed>
void add_select_filters([[maybe_unused]] Signature& signature) {
  (add_select_filter(signature, Tag<Listed>{}), ...);
}

}  // namespace detail

/// A second query, as a parameter. Its terms are components (const to read, a pointer if optional)
/// and With and Without filters. One that writes makes the system serial.
///
///   run([](Select<const Health, With<Soldier>> soldiers) {
///     soldiers.each([](Entity entity, const Health& health) {});
///   });
template <class... Listed>
class Select {
 public:
  using Bound = typename decltype((detail::SelectTerms<>{} + ... + detail::Tag<Listed>{}))::Bound;

  Select(const detail::SelectParam& query, detail::Scratch& scratch)
      : query_(&query), scratch_(&scratch) {}

  /// Calls `function` for each match, with the components in the order of the terms. The function
  /// may take the Entity before them.
  template <class F>
  void each(F function) const {
    auto call = [&](Entity entity, auto&... components) {
      if constexpr (std::is_invocable_v<F&, Entity, decltype(components)...>) {
        function(entity, components...);
      } else {
        static_assert(std::is_invocable_v<F&, decltype(components)...>,
                      "take the Select's components in its order, after an Entity if you need it");
        function(components...);
      }
    };
    query_->visit_ranges(*scratch_, [&](const detail::IterContext& iter) {
      Bound::each_aliased(call, query_->params(), iter);
    });
  }

  [[nodiscard]] std::size_t count() const { return query_->count(*scratch_); }

 private:
  const detail::SelectParam* query_;
  detail::Scratch* scratch_;
};

template <class... Listed>
struct detail::Param<Select<Listed...>> : SelectParam {
  explicit Param(Signature& signature)
      : SelectParam(signature, Select<Listed...>::Bound::infos, add_select_filters<Listed...>) {}

  [[nodiscard]] Select<Listed...> argument(const IterContext& iter) const {
    return {*this, *iter.scratch};
  }
};

}  // namespace orrery
