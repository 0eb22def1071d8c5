// Claims the ABI version of a later release, so the daemon must refuse to load it.

#include <cstdlib>
#include <orrery/plugin.hpp>

extern "C" [[gnu::visibility("default")]] const orrery::Plugin* orrery_plugin() {
  static constexpr orrery::Plugin plugin{orrery::abi_version + 1, "future",
                                         [](orrery::App&) { std::abort(); }};
  return &plugin;
}
