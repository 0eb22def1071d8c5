#include "schedule/conflicts.hpp"

#include <algorithm>

#include "orrery/events.hpp"
#include "query/terms.hpp"
#include "schema/refusals.hpp"

namespace orrery::detail {
namespace {

using Reach = Access::Reach;

/// Null if it can reach any.
const Terms* rows_of(const System& system, const Access& access) {
  return access.reach == Reach::anywhere ? access.rows.get() : &system.signature.terms;
}

/// Whether they can touch the same memory, and one of them writes it.
bool collide(const System& a, const Access& x, const System& b, const Access& y) {
  if (x.type != y.type || !(x.writes || y.writes)) return false;
  // A system with the whole world runs alone and may write anything, so only events order it.
  if ((a.signature.exclusive || b.signature.exclusive) && !is_message(*x.type)) return false;
  if (x.reach == Reach::emit || y.reach == Reach::emit) return false;
  if (x.member != Access::whole && y.member != Access::whole) return x.member == y.member;
  const Terms* const rows_x = rows_of(a, x);
  const Terms* const rows_y = rows_of(b, y);
  return rows_x == nullptr || rows_y == nullptr || !disjoint(*rows_x, *rows_y);
}

template <class Visit>
void each_collision(const System& a, const System& b, Visit visit) {
  for (const Access& x : a.signature.accesses) {
    for (const Access& y : b.signature.accesses) {
      if (&x != &y && collide(a, x, b, y)) visit(x, y);
    }
  }
}

void require_one_way_to_rows(const System& system) {
  each_collision(system, system, [&](const Access& x, const Access& y) {
    if (x.reach != Reach::row || y.reach == Reach::filter) return;
    const std::string& type = x.type->name();
    if (y.reach == Reach::row) {
      throw invalid(spell(system) + " takes " + type + " twice, and writes it; take it once");
    }
    throw invalid(spell(system) + " has " + type + " in its row and also reaches it by a " +
                  "look-up or a second query, and writes it, so a row could see another half " +
                  "done; split the system in two, or use run");
  });
}

/// Changes to the world would pull the rows or links from under a parameter that walks them.
void require_nothing_beside_world(const System& system) {
  const Signature& signature = system.signature;
  const auto refuse = [&](const std::string& parameter, const std::string& instead) {
    throw invalid(spell(system) + " takes both World& and " + parameter + "; " + instead);
  };
  if (signature.has_commands) refuse("Commands", "change the world directly");
  if (signature.has_second_query) refuse("a Select or Nearby", "use World::query");
  for (const Access& access : signature.accesses) {
    if (is_relation(*access.type)) refuse("Relations", "use World::targets and World::sources");
  }
}

bool asks_for_rows(const Signature& signature) {
  const Terms& terms = signature.terms;
  return !terms.selector.all_of.empty() || !terms.selector.none_of.empty() || terms.exactly ||
         !terms.predicates.empty();
}

}  // namespace

void require_sound(const System& system) {
  const Signature& signature = system.signature;
  if (!system.body) {
    throw invalid(spell(system) + " does nothing; give it one of each, each_chunk and run");
  }
  if (!system.over_rows && asks_for_rows(signature)) {
    throw invalid(spell(system) + " runs once and has no rows to filter; use each, or a Select");
  }
  if (signature.exclusive) require_nothing_beside_world(system);
  if (system.every_ticks != 1 && is_startup(system.phase)) {
    throw invalid(spell(system) + " runs once, at start-up, so it cannot have every");
  }
  const auto decides = [](const auto& reader) { return reader->decides; };
  if (system.every_ticks != 1 && std::ranges::any_of(signature.event_readers, decides)) {
    throw invalid(spell(system) + " may cancel or reply, so it runs in every tick; take " +
                  "Events<const E>, or drop every");
  }
  require_one_way_to_rows(system);
}

Conflict conflict_between(const System& first, const System& second) {
  std::vector<const Type*> written_by_both;
  each_collision(first, second, [&](const Access& x, const Access& y) {
    if (x.writes && y.writes) written_by_both.push_back(x.type);
  });
  Conflict conflict{written_by_both.empty() ? nullptr : written_by_both[0]};
  each_collision(first, second, [&](const Access& x, const Access& /*y*/) {
    if (std::ranges::count(written_by_both, x.type) != 0) return;
    const Type*& flow = x.writes ? conflict.flows_forward : conflict.flows_back;
    if (flow == nullptr) flow = x.type;
  });
  return conflict;
}

bool meet_only_in_rows(const System& first, const System& second) {
  bool only = true;
  each_collision(first, second, [&](const Access& x, const Access& y) {
    only = only && x.reach != Reach::anywhere && y.reach != Reach::anywhere;
  });
  return only;
}

}  // namespace orrery::detail
