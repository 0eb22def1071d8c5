// While a shared library loads, it builds a list of every type that its code names. A plugin's
// types are therefore all known before a stored world is restored, even a type that only a command
// uses.
#pragma once

namespace orrery::detail {

struct StructDescriptor;

/// A node in a shared library's list of types.
struct TypeRegistration {
  /// Adds the node to the list that ends with `last`.
  TypeRegistration(const StructDescriptor& described, const TypeRegistration*& last) noexcept;

  const StructDescriptor* descriptor;
  const TypeRegistration* next;
};

[[gnu::visibility("hidden")]] inline const TypeRegistration* last_type_registration = nullptr;

}  // namespace orrery::detail
