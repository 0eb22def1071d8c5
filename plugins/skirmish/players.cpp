// The daemon has checked that an input fits its schema, and the game checks that it obeys the
// rules. The reason for a cancellation, or the reply, goes back to the client that sent the input.
// The player's gateway is responsible for checking who may act for a commander.

#include <chrono>
#include <string_view>

#include "skirmish.hpp"

namespace skirmish {
namespace {

using namespace orrery;
using namespace std::chrono_literals;

constexpr std::size_t most_commanders = 10'000;

constexpr std::string_view bad_name = "a name has 1 to 64 bytes";
constexpr std::string_view no_commander = "there is no such commander; send Join first";
constexpr std::string_view not_their_squad = "that commander leads no such squad";
constexpr std::string_view off_the_field = "that point is off the battlefield";

bool is_name(std::string_view text) { return !text.empty() && text.size() <= 64; }

void admit_players(Events<Join> joins, Select<With<Commander>> commanders, Commands commands) {
  if (joins.empty()) return;
  std::size_t present = commanders.count();
  for (const auto& join : joins) {
    if (!is_name(join->name)) {
      join.cancel(bad_name);
    } else if (join->team != Team::red && join->team != Team::blue) {
      join.cancel("the team is 0 for red or 1 for blue");
    } else if (present >= most_commanders) {
      join.cancel("the game is full");
    } else {
      join.reply({commands.spawn(Commander{join->name, join->team})});
      ++present;
    }
  }
}

void recruit_squads(Events<Recruit> recruits, Lookup<Commander> commanders,
                    const Battlefield& field, Commands commands, Random random) {
  for (const auto& recruit : recruits) {
    const Commander* commander = commanders.peek(recruit->commander);
    if (commander == nullptr) {
      recruit.cancel(no_commander);
    } else if (!is_name(recruit->name)) {
      recruit.cancel(bad_name);
    } else if (!field.contains(recruit->at)) {
      recruit.cancel(off_the_field);
    } else if (recruit->size == 0) {
      recruit.cancel("a squad has at least one unit");
    } else if (recruit->size > commander->supplies) {
      recruit.cancel("there are supplies for only " + std::to_string(commander->supplies));
    } else {
      const Entity squad =
          muster({recruit->name, commander->team, recruit->size}, recruit->at, commands, random);
      commands.relate<LedBy>(squad, recruit->commander);
      // A look-up writes at once, so the next Recruit of this tick cannot spend the same supplies.
      commanders.modify(recruit->commander, [&](Commander& c) { c.supplies -= recruit->size; });
      recruit.reply({squad});
    }
  }
}

void give_orders(Events<MoveOrder> orders, Relations<const LedBy> leaders,
                 Relations<const MemberOf> members, const Battlefield& field, Commands commands) {
  for (const auto& order : orders) {
    if (leaders.find(order->squad, order->commander) == nullptr) {
      order.cancel(not_their_squad);
    } else if (!field.contains(order->to)) {
      order.cancel(off_the_field);
    } else {
      std::uint32_t place = 0;
      for (const auto member : members.to(order->squad)) {
        commands.set(member.source, Destination{order->to + place_in_formation(place++)},
                     UnderOrders{});
        commands.remove<Targets>(member.source);
      }
    }
  }
}

void disband_squads(Events<Disband> inputs, Relations<const LedBy> leaders, Commands commands) {
  for (const auto& disband : inputs) {
    if (leaders.find(disband->squad, disband->commander) == nullptr) {
      disband.cancel(not_their_squad);
    } else {
      commands.despawn(disband->squad);
    }
  }
}

void dismiss_players(Events<Leave> leaves, Lookup<const Commander> commanders, Commands commands) {
  for (const auto& leave : leaves) {
    if (commanders.has(leave->commander)) {
      commands.despawn(leave->commander);
    } else {
      leave.cancel(no_commander);
    }
  }
}

void finish_orders(Entity unit, const Position& position, const Destination& destination,
                   Commands commands) {
  if (position.at == destination.at) commands.remove<UnderOrders>(unit);
}

void resupply(Commander& commander) {
  if (commander.supplies < Commander::most_supplies) ++commander.supplies;
}

}  // namespace

void add_players(App& app) {
  app.system("admit_players", Phase::pre_update).run<admit_players>();
  app.system("recruit_squads", Phase::pre_update).run<recruit_squads>();
  app.system("give_orders", Phase::pre_update).run<give_orders>();
  app.system("disband_squads", Phase::pre_update).run<disband_squads>();
  // Commands apply in the order of their systems, so leaving also removes a squad that was
  // recruited in the same tick.
  app.system("dismiss_players", Phase::pre_update).after("recruit_squads").run<dismiss_players>();

  app.system("finish_orders").with<UnderOrders>().each<finish_orders>();
  app.system("resupply").every(1s).each<resupply>();
}

}  // namespace skirmish
