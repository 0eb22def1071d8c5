#pragma once

#include <type_traits>

namespace orrery::detail {

template <class T>
struct Uncopyable : T {
  Uncopyable(const Uncopyable&) = delete;
};

/// Whether a function that accepts a temporary T gets the very object, as `auto&&` does.
template <class Function, class T>
concept Forwards = !requires { &Function::operator(); } && std::is_class_v<Function> &&
                   std::is_invocable_v<Function&, Uncopyable<T>&>;

/// Calls the function of a `modify`. One that took a copy would lose its change in silence.
template <class T, class Function>
[[gnu::always_inline]] inline void call_modifier(Function& change, T& value) {
  if constexpr (std::is_invocable_v<Function&, T&&>) {
    static_assert(Forwards<Function, T>,
                  "modify's function must take the component by reference, as T& or auto&");
  }
  change(value);
}

}  // namespace orrery::detail
