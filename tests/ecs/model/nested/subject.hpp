#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <string>

#include "model/nested/type_access.hpp"

namespace orrery::test {

/// One real app of the nested model test, with the systems that follow the script.
class Subject {
 public:
  struct Options {
    const char* name;
    std::size_t workers = 1;
    /// Whether the native components and resources are defined at run time instead.
    bool twins = false;
    /// Whether it has observers and change filters, which keep writes off the fast path.
    bool watched = true;
    bool checksummed = false;
  };

  Subject(const Options& given, std::span<const TreeType> random_types, const Script& script);
  Subject(const Subject&) = delete;
  Subject& operator=(const Subject&) = delete;

  [[nodiscard]] const TypeAccess& operator[](const TreeType* type) const {
    return *access_.at(type);
  }

  /// Calls `change` where its writes to entities are queued: in a query's loop, which applies them
  /// as it ends, or in an observer, whose writes wait for a flush.
  void in_loop(const std::function<void()>& change);
  void in_observer(const std::function<void()>& change);

  const Options options;
  App app;
  World& world;

  // These gather until the test clears them.
  std::multiset<std::string> notices;
  std::set<Place> changed;
  Births births;
  /// Every failure but the throws that the script asked for.
  std::string failures;

 private:
  void add_editors(const TypeAccess& access, const Script& script);
  void add_order_reader(const Script& script);
  void add_commands(const Script& script);
  void watch(const TypeAccess& access);

  std::map<const TreeType*, std::unique_ptr<TypeAccess>> access_;
  std::mutex changed_mutex_;
  std::function<void()> observed_change_;
};

}  // namespace orrery::test
