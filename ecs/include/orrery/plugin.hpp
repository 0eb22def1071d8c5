#pragma once

#include <cstdint>

#include "orrery/detail/type_registration.hpp"

namespace orrery {

class App;

/// Is raised whenever a plugin built against older headers could not run. A host refuses a plugin
/// of any other version.
inline constexpr std::uint32_t abi_version = 2;

/// Describes a plugin to its host.
struct Plugin {
  /// This member stays first in every version, so that any host can read it.
  std::uint32_t abi = abi_version;
  /// An identifier, which is also the prefix of the plugin's settings.
  const char* name = nullptr;
  /// Registers types, systems and observers.
  void (*build)(App&) = nullptr;
  /// If this differs from the version that last ran a stored world, the upgrade steps run.
  const char* version = "";
  /// The list of types that the plugin's code names, which ORRERY_PLUGIN sets.
  const detail::TypeRegistration* mentions = nullptr;
};

/// The symbol that ORRERY_PLUGIN exports, a `const Plugin* ()`.
inline constexpr const char* plugin_entry_point = "orrery_plugin";

}  // namespace orrery

/// Makes a shared library a plugin: ORRERY_PLUGIN("name", build), with a version string after them
/// if it has one. Put it outside any unnamed namespace.
#define ORRERY_PLUGIN(...)                                                            \
  extern "C" [[gnu::visibility("default")]] const ::orrery::Plugin* orrery_plugin() { \
    static const auto plugin = [] {                                                   \
      ::orrery::Plugin made{::orrery::abi_version, __VA_ARGS__};                      \
      made.mentions = ::orrery::detail::last_type_registration;                       \
      return made;                                                                    \
    }();                                                                              \
    return &plugin;                                                                   \
  }                                                                                   \
  static_assert(true)
