#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace orrery::server {

/// An anonymous caller has shown no token.
enum class Role { anonymous, reader, gateway, admin, standby, world };

/// Up to admin, each role may do all that the roles before it may. A standby is sent code and the
/// world's secret, and a world's messages can make entities and name any sender, so those two roles
/// stand apart.
constexpr bool includes(Role role, Role required) {
  if (required == Role::anonymous) return true;
  return role > Role::admin || required > Role::admin ? role == required : role >= required;
}

constexpr std::string_view name_of(Role role) {
  constexpr std::array names{"anonymous", "reader", "gateway", "admin", "standby", "world"};
  return names.at(static_cast<std::size_t>(role));
}

/// The lowest role that may call a method, or nullopt if none may. `service` is fully qualified.
inline std::optional<Role> required_role(std::string_view service, std::string_view method) {
  struct Rule {
    std::string_view service;
    std::string_view method;
    Role role;
  };
  constexpr std::string_view health = "grpc.health.v1.Health";
  constexpr std::string_view world = "orrery.v1.WorldService";
  constexpr std::string_view control = "orrery.v1.ControlService";
  constexpr std::string_view players = "orrery.v1.PlayerService";
  constexpr std::string_view cluster = "orrery.v1.ClusterService";
  constexpr std::string_view messaging = "orrery.v1.MessagingService";
  static constexpr auto rules = std::to_array<Rule>({
      {health, "Check", Role::anonymous},
      {health, "Watch", Role::anonymous},

      {"grpc.reflection.v1.ServerReflection", "ServerReflectionInfo", Role::reader},
      {"grpc.reflection.v1alpha.ServerReflection", "ServerReflectionInfo", Role::reader},
      {world, "Describe", Role::reader},
      {world, "Get", Role::reader},
      {world, "Query", Role::reader},
      {world, "Observe", Role::reader},
      {world, "Watch", Role::reader},
      {control, "GetStatus", Role::reader},
      {control, "GetSchedule", Role::reader},
      {control, "ListTimers", Role::reader},
      {control, "WatchTicks", Role::reader},
      {control, "GetTrace", Role::reader},
      {control, "Hash", Role::reader},
      {control, "ListAssets", Role::reader},
      {control, "GetAsset", Role::reader},
      {players, "GetPlayerSchema", Role::reader},
      {cluster, "GetCluster", Role::reader},
      {messaging, "ListWorlds", Role::reader},

      {world, "Emit", Role::gateway},

      {world, "Spawn", Role::admin},
      {world, "Despawn", Role::admin},
      {world, "Update", Role::admin},
      {control, "Pause", Role::admin},
      {control, "Resume", Role::admin},
      {control, "Step", Role::admin},
      {control, "DefineType", Role::admin},
      {control, "SetSystemEnabled", Role::admin},
      {control, "AllowInput", Role::admin},
      {control, "CancelTimer", Role::admin},
      {control, "Snapshot", Role::admin},
      {control, "ReloadPlugin", Role::admin},
      {control, "PushAsset", Role::admin},
      // It only reads, but players' addresses are personal data, and no part of the world.
      {players, "ListSessions", Role::admin},
      {players, "KickPlayer", Role::admin},
      {cluster, "Switchover", Role::admin},
      {messaging, "ResolveWorld", Role::admin},

      {"orrery.v1.ReplicationService", "Follow", Role::standby},
      {"orrery.v1.ExchangeService", "Exchange", Role::world},
  });
  for (const Rule& rule : rules) {
    if (rule.method == method && rule.service == service) return rule.role;
  }
  return std::nullopt;
}

}  // namespace orrery::server
