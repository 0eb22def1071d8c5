// While a shared library loads, it builds a list of every type that its code names. A plugin's
// types are therefore all known before a stored world is restored, even a type that only a command
// uses.
#pragma once

namespace orrery::detail {

struct TypeDefinition;

/// A node in a shared library's list of types.
struct TypeRegistration {
  TypeDefinition (*define)();
  const TypeRegistration* next;
};

[[gnu::visibility("hidden")]] inline const TypeRegistration* last_type_registration = nullptr;

/// Adds one type to the list during static initialisation.
template <TypeDefinition (*Define)()>
struct [[gnu::visibility("hidden")]] TypeRegistrar : TypeRegistration {
  TypeRegistrar() noexcept : TypeRegistration{Define, last_type_registration} {
    last_type_registration = this;
  }
  static const TypeRegistrar instance;
};

template <TypeDefinition (*Define)()>
const TypeRegistrar<Define> TypeRegistrar<Define>::instance;

}  // namespace orrery::detail
