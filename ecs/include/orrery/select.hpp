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

/// Makes `inner` a second query of `outer`, and adds its accesses to those of `outer`.
[[nodiscard]] std::shared_ptr<Matcher> add_second_query(Signature& outer, const Signature& inner);
void refresh(Matcher& matcher);
void visit_ranges(const Matcher& matcher, Scratch& scratch, RangeVisitor visitor);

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
  (add_filters<T>(signature, Filter::with), ...);
}
template <class... T>
void add_select_filter(Signature& signature, Tag<Without<T...>> /*term*/) {
  (add_filters<T>(signature, Filter::without), ...);
}
template <class T>
void add_select_filter(Signature& /*signature*/, Tag<T> /*component*/) {}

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

  Select(Bound& params, const detail::Matcher& matcher, detail::Scratch& scratch)
      : params_(&params), matcher_(&matcher), scratch_(&scratch) {}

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
    detail::visit_ranges(*matcher_, *scratch_, [&](const detail::IterContext& iter) {
      params_->each_aliased(call, iter);
    });
  }

  [[nodiscard]] std::size_t count() const {
    std::size_t rows = 0;
    detail::visit_ranges(*matcher_, *scratch_,
                         [&](const detail::IterContext& iter) { rows += iter.end - iter.begin; });
    return rows;
  }

 private:
  Bound* params_;
  const detail::Matcher* matcher_;
  detail::Scratch* scratch_;
};

template <class... Listed>
struct detail::Param<Select<Listed...>> : ParamBase {
  static constexpr unsigned call_sites = in_system;

  explicit Param(Signature& signature) : Param(signature, Signature(*signature.world)) {}
  Param(Signature& outer, Signature inner) : params(inner) {
    (add_select_filter(inner, Tag<Listed>{}), ...);
    matcher = add_second_query(outer, inner);
  }

  void prepare(const IterContext& /*iter*/, std::size_t /*jobs*/) { refresh(*matcher); }
  [[nodiscard]] Select<Listed...> argument(const IterContext& iter) {
    return {params, *matcher, *iter.scratch};
  }

  typename Select<Listed...>::Bound params;
  std::shared_ptr<Matcher> matcher;
};

}  // namespace orrery
