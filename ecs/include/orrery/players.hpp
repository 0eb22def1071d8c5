// Says what players may send and see. Without a declaration, that is nothing.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <string>

#include "orrery/app.hpp"
#include "orrery/reflect.hpp"

namespace orrery {

/// The reply that lets a player in.
struct Admit {
  /// The entity that the player controls: the sender of its inputs, and the centre of its view. It
  /// is null for a spectator.
  Entity entity;
  /// If it names another world, the player is sent on to that one, and gets no session here.
  std::string world{};
};
ORRERY_STRUCT(Admit, entity, world);

/// Starts a session, unless its handler refuses. A player who reconnects in time causes none.
struct Connect {
  using Reply = Admit;
  /// The token's subject, or "guest:" and a digest of the guest's secret.
  std::string account;
  bool guest = false;
  /// The token's own claims, such as "name".
  std::map<std::string, std::string> claims{};
};
ORRERY_INPUT(Connect, account, guest, claims);

/// Ends a session that was admitted. Its sender is the entity that the player controlled.
struct Disconnect {
  std::string account;
  bool kicked = false;
};
ORRERY_INPUT(Disconnect, account, kicked);

/// Emit this to end the session of whoever controls `player`.
struct KickPlayer {
  Entity player;
  std::string reason;
};
ORRERY_EVENT(KickPlayer, player, reason);

/// Emit this to have whoever controls `player` control `entity` instead.
struct Possess {
  Entity player;
  Entity entity;
};
ORRERY_EVENT(Possess, player, entity);

/// Says whether the player who controls `player` sees something of `entity`. Either may be null or
/// lack any component. A rule that throws hides.
using VisibilityRule = std::function<bool(const World& world, Entity player, Entity entity)>;

namespace host {
struct PlayerRules;
struct ShownType;
}  // namespace host

/// Narrows what Players::show has declared, which by itself goes to everyone in range.
class Shown {
 public:
  /// Shows it only on the player's own entity, and on those that it owns.
  Shown& to_owner();
  /// Shows it at any distance.
  Shown& everywhere();
  /// Shows it only where the rule holds as well.
  Shown& when(VisibilityRule rule);

  /// Leaves out the other members.
  template <auto... Member>
  Shown& only() {
    return keep_members({&detail::member_key<Member>...});
  }
  /// Rounds the floats in these members, or in all if none is named, to multiples of `step`.
  template <auto... Member>
  Shown& precision(double step) {
    return round_members({&detail::member_key<Member>...}, step);
  }
  /// When a frame cannot hold everything, entities that have the type are sent this many times as
  /// often as others.
  Shown& priority(float weight);

 private:
  friend class Players;
  using Members = std::initializer_list<const detail::MemberKey*>;

  Shown(App& app, host::ShownType& shown) : app_(&app), shown_(&shown) {}
  Shown& keep_members(Members members);
  Shown& round_members(Members members, double step);

  App* app_;
  host::ShownType* shown_;
};

/// Makes a game's declarations, in a build function. Several plugins may each make some.
class Players {
 public:
  explicit Players(App& app) : app_(app) {
    declare(type<Connect>(), type<Disconnect>(), type<KickPlayer>(), type<Possess>());
  }

  /// Lets players send these inputs.
  template <class... E>
  void accept() {
    (accept(type<E>()), ...);
  }

  /// A player sees the entities within `radius` of its own, or only the `nearest` of them if that
  /// is not 0. The members hold 1 to 3 coordinates. Without a range, distance plays no part.
  template <auto... Member>
  void range(double radius, std::uint32_t nearest = 0) {
    range({&detail::member_key<Member>...}, radius, nearest);
  }

  /// Shows a component, a relation or a resource.
  template <class T>
  Shown show() {
    return show(type<T>());
  }

  /// Hides every entity that has the component T, from all players but its owner and those for
  /// whom `unless` holds.
  template <class T>
  void hide(VisibilityRule unless = {}) {
    hide(type<T>(), std::move(unless));
  }

  /// A player owns the entities that have the relation R to its own.
  template <class R>
  void ownership() {
    ownership(type<R>());
  }

  /// These three pass an event on to players: to all, to whoever controls the entity in a member,
  /// or to those within `radius` of the point in a member.
  template <class E>
  void send_to_all() {
    send_to_all(type<E>());
  }
  template <auto Member>
  void send_to() {
    send_to(detail::member_key<Member>);
  }
  template <auto... Member>
  void send_near(double radius) {
    send_near({&detail::member_key<Member>...}, radius);
  }

 private:
  using Members = Shown::Members;

  template <class T>
  [[nodiscard]] const Type& type() const {
    return app_.world().type<T>();
  }
  void declare(const Type& connect, const Type& disconnect, const Type& kick, const Type& possess);
  void accept(const Type& input);
  void range(Members members, double radius, std::uint32_t nearest);
  Shown show(const Type& type);
  void hide(const Type& marker, VisibilityRule unless);
  void ownership(const Type& relation);
  void send_to_all(const Type& event);
  void send_to(const detail::MemberKey& member);
  void send_near(Members members, double radius);

  App& app_;
};

}  // namespace orrery
