#pragma once

#include "watcher.hpp"

namespace orrery::e2e {

/// Runs a paused world with the plugin `smallholding`.
struct Smallholding {
  explicit Smallholding(const std::string& workers = "2")
      : daemon({"--paused", "--plugin", test_plugin("smallholding"), "--workers", workers}) {}

  /// Emits one input, and runs the tick that reads it.
  void play(const std::string& type, const std::string& value) const {
    daemon.call<EmitRequest>("{skipVerdicts: true, inputs: [{type: '$0', value: {$1}}]}", type,
                             value);
    daemon.step();
  }
  void chore(const std::string& what, std::uint32_t number = 0) const {
    play("Chore", substitute("what: '$0', number: $1", what, number));
  }

  /// Returns the value of one field of a resource, from Get.
  [[nodiscard]] Json resource_field(const std::string& type, const std::string& field) const {
    const auto response = daemon.call<GetRequest>("{resources: ['$0.$1']}", type, field);
    return response.resources().at(type).fields().at(field);
  }

  const Daemon daemon;
};

}  // namespace orrery::e2e
