// Each shared library lists, as it is loaded, the types that its code names anywhere. So a plugin's
// types are all known before a stored world is restored, even one that only a command uses.
#pragma once

namespace orrery::detail {

struct TypeDefinition;

struct TypeRegistration {
  TypeDefinition (*define)();
  const TypeRegistration* next;
};

[[gnu::visibility("hidden")]] inline const TypeRegistration* last_type_registration = nullptr;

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
