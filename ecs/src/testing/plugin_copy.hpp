#pragma once

#include <string>

#include "orrery/plugin.hpp"

namespace orrery::detail {

/// A plugin's shared library, loaded from a copy in memory so that it has statics of its own.
class PluginCopy {
 public:
  /// Throws TestFailure, naming the file and the cause.
  explicit PluginCopy(const std::string& path);
  PluginCopy(const PluginCopy&) = delete;
  PluginCopy& operator=(const PluginCopy&) = delete;
  ~PluginCopy() { unload(); }

  [[nodiscard]] const Plugin& plugin() const { return *plugin_; }

 private:
  void load(const std::string& path);
  void unload() noexcept;

  /// The file itself is loaded too, since only it can find the libraries that lie at its $ORIGIN.
  void* original_ = nullptr;
  int file_ = -1;
  void* copy_ = nullptr;
  const Plugin* plugin_ = nullptr;
};

}  // namespace orrery::detail
