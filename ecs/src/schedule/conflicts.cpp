#include "schedule/conflicts.hpp"

#include <algorithm>

#include "orrery/events.hpp"
#include "query/terms.hpp"
#include "schedule/system_registry.hpp"
#include "schema/errors.hpp"
#include "storage/ordered_index.hpp"
#include "world/event_queue.hpp"

namespace orrery::detail {
namespace {

using Scope = Access::Scope;

/// Returns the terms that limit the rows which the access can touch, or null if it can touch any
/// row.
const Terms* rows_of(const System& system, const Access& access) {
  return access.scope == Scope::anywhere ? access.rows.get() : &system.signature.terms;
}

/// An exclusive system runs alone and may write anything, so only its event accesses affect its
/// order.
bool can_conflict(const System& system, const Access& access) {
  return access.scope != Scope::emit && (!system.signature.exclusive || is_message(*access.type));
}

/// Whether two accesses can touch the same memory, with at least one of them writing.
bool accesses_conflict(const System& a, const Access& x, const System& b, const Access& y) {
  if (x.type != y.type || !(x.writes || y.writes)) return false;
  if (!can_conflict(a, x) || !can_conflict(b, y)) return false;
  if (x.member != Access::whole_type && y.member != Access::whole_type) return x.member == y.member;
  const Terms* const rows_x = rows_of(a, x);
  const Terms* const rows_y = rows_of(b, y);
  return rows_x == nullptr || rows_y == nullptr || !disjoint(*rows_x, *rows_y);
}

template <class Visit>
void each_conflict(const System& a, const System& b, Visit visit) {
  for (const Access& x : a.signature.accesses) {
    for (const Access& y : b.signature.accesses) {
      if (&x != &y && accesses_conflict(a, x, b, y)) visit(x, y);
    }
  }
}

void check_unaliased_rows(const System& system, ScheduleErrors& errors) {
  each_conflict(system, system, [&](const Access& x, const Access& y) {
    if (x.scope != Scope::row || y.scope == Scope::filter) return;
    const std::string& type = x.type->name();
    if (y.scope == Scope::row) {
      return errors.add(label_of(system) + " takes " + type +
                        " twice, and writes it; take it once");
    }
    errors.add(label_of(system) + " has " + type + " in its row and also reaches it by a " +
               "look-up or a second query, and writes it, so a row could see another half " +
               "done; split the system in two, or use run");
  });
}

/// Refuses parameters that iterate over rows or links beside World&, since a change through the
/// world would invalidate the iteration.
void check_exclusive_params(const System& system, ScheduleErrors& errors) {
  const Signature& signature = system.signature;
  const auto refuse = [&](const std::string& parameter, const std::string& instead) {
    errors.add(label_of(system) + " takes both World& and " + parameter + "; " + instead);
  };
  if (signature.has_commands) refuse("Commands", "change the world directly");
  if (signature.has_second_query) refuse("a Select or Nearby", "use World::query");
  for (const Access& access : signature.accesses) {
    if (is_relation(*access.type)) refuse("Relations", "use World::targets and World::sources");
  }
}

void check_one_decider(const System& system, const EventReader& reader, ScheduleErrors& errors) {
  const std::string& type = reader.queue->type().name();
  const System* const handler = system.system_registry.find(type);
  if (!reader.can_cancel || handler == nullptr || handler->handled == nullptr) return;
  errors.add(type + " has a handler, and " + label_of(system) + " takes Events<" + type +
             ">, so both would decide its verdict; take Events<const " + type +
             "> to read those that the handler accepts, or remove the handler");
}

void check_indexed_writes(const System& system, ScheduleErrors& errors) {
  const std::vector<Access>& accesses = system.signature.accesses;
  for (const Access& access : accesses) {
    if (!access.writes) continue;
    const std::string writes = label_of(system) + " writes " + access.type->name() + " in place";
    const auto reads_index = [&](const Access& other) {
      return other.by_index && other.type == access.type;
    };
    if (const OrderedIndex* index = system.signature.storage->indexes.find_unique(*access.type)) {
      errors.add(writes + ", and " + index->field().full_name() +
                 " is unique; take it as const and set it with Commands, or move that field to a "
                 "component of its own");
    } else if (access.scope == Scope::anywhere && std::ranges::any_of(accesses, reads_index)) {
      errors.add(writes +
                 " and reads its index, which would be out of date; split the system in two");
    }
  }
}

bool asks_for_rows(const Signature& signature) {
  const Terms& terms = signature.terms;
  return !terms.selector.all_of.empty() || !terms.selector.none_of.empty() || terms.exactly ||
         !terms.predicates.empty();
}

}  // namespace

void check_system(const System& system, ScheduleErrors& errors) {
  const Signature& signature = system.signature;
  if (!system.body) {
    return errors.add(label_of(system) + " does nothing; give it one of each, each_chunk and run");
  }
  if (system.handled != nullptr) return;
  if (!system.iterates_rows && asks_for_rows(signature)) {
    errors.add(label_of(system) + " runs once and has no rows to filter; use each, or a Select");
  }
  if (signature.exclusive) check_exclusive_params(system, errors);
  if (system.every_ticks != 1 && is_startup(system.phase)) {
    errors.add(label_of(system) + " runs once, at start-up, so it cannot have every");
  }
  const auto can_cancel = [](const auto& reader) { return reader->can_cancel; };
  if (system.every_ticks != 1 && std::ranges::any_of(signature.event_readers, can_cancel)) {
    errors.add(label_of(system) + " may cancel or reply, so it runs in every tick; take " +
               "Events<const E>, or drop every");
  }
  for (const auto& reader : signature.event_readers) check_one_decider(system, *reader, errors);
  check_unaliased_rows(system, errors);
  check_indexed_writes(system, errors);
}

Conflict conflict_between(const System& first, const System& second) {
  std::vector<const Type*> written_by_both;
  each_conflict(first, second, [&](const Access& x, const Access& y) {
    if (x.writes && y.writes) written_by_both.push_back(x.type);
  });
  Conflict conflict{written_by_both.empty() ? nullptr : written_by_both[0]};
  each_conflict(first, second, [&](const Access& x, const Access& /*y*/) {
    if (std::ranges::count(written_by_both, x.type) != 0) return;
    const Type*& flow = x.writes ? conflict.flows_forward : conflict.flows_backward;
    if (flow == nullptr) flow = x.type;
  });
  return conflict;
}

bool conflict_only_within_row(const System& first, const System& second) {
  bool only = true;
  each_conflict(first, second, [&](const Access& x, const Access& y) {
    only = only && x.scope != Scope::anywhere && y.scope != Scope::anywhere;
  });
  return only;
}

ConflictIndex::ConflictIndex(std::span<System* const> systems) {
  for (std::size_t i = 0; i < systems.size(); ++i) {
    for (const Access& access : systems[i]->signature.accesses) {
      if (!can_conflict(*systems[i], access)) continue;
      users_[access.type][access.writes ? 1 : 0][access.scope == Scope::anywhere ? 1 : 0].insert(i);
    }
  }
}

NodeSet ConflictIndex::candidates(const System& system, Kind kind) const {
  NodeSet found;
  for (const Access& access : system.signature.accesses) {
    if (!can_conflict(system, access)) continue;
    const auto& [readers, writers] = users_.at(access.type);
    const auto add = [&](const std::array<NodeSet, 2>& users) {
      const auto& [in_row, anywhere] = users;
      if (kind != Kind::beyond_row || access.scope == Scope::anywhere) found |= in_row;
      found |= anywhere;
    };
    if (access.writes && kind != Kind::both_write) add(readers);
    if (kind == Kind::beyond_row || access.writes == (kind == Kind::both_write)) add(writers);
  }
  return found;
}

}  // namespace orrery::detail
