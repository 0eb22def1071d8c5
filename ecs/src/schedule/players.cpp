#include "orrery/players.hpp"

#include <algorithm>
#include <cmath>

#include "schedule/app_state.hpp"
#include "schema/errors.hpp"
#include "world/game_code_scope.hpp"

namespace orrery {
namespace {

using host::SentEvent;
using host::ShownType;
using MemberKeys = std::initializer_list<const detail::MemberKey*>;

host::PlayerRules& rules_of(const App& app) { return detail::AppState::of(app).player_rules; }

host::NamedRule named_rule(const App& app, const Type& type, VisibilityRule rule) {
  return {std::move(rule), detail::AppState::of(app).core.registry.plugin, type.name()};
}

void require_kind_between(const Type& type, Kind first, Kind last, const std::string& call) {
  if (first <= type.kind() && type.kind() <= last) return;
  throw detail::invalid_argument("Players::" + call + " cannot take " + type.name() +
                                 ", whose kind is " + std::string(to_string(type.kind())));
}

void require_positive(double value, const std::string& what) {
  if (value > 0 && std::isfinite(value)) return;
  throw detail::invalid_argument(what + " must be a finite number above 0");
}

std::string_view member_name(const Field& field) {
  return std::string_view(field.name).substr(0, field.name.find('.'));
}

/// Returns every field of each member.
std::vector<FieldRef> fields_of_members(const App& app, MemberKeys members) {
  std::vector<FieldRef> found;
  for (const detail::MemberKey* member : members) {
    const FieldRef first = detail::AppState::of(app).core.resolve(*member);
    const std::span fields = first.type->fields();
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (member_name(fields[i]) == member_name(first.field())) found.push_back({first.type, i});
    }
  }
  return found;
}

std::vector<FieldRef> fields_within(const App& app, MemberKeys members, const Type& type) {
  std::vector<FieldRef> fields = fields_of_members(app, members);
  for (const FieldRef& field : fields) {
    if (field.type == &type) continue;
    throw detail::invalid_argument(field.full_name() + " is no member of " + type.name());
  }
  return fields;
}

std::vector<FieldRef> coordinates_in(const App& app, MemberKeys members) {
  std::vector<FieldRef> axes = fields_of_members(app, members);
  if (axes.empty() || axes.size() > 3) {
    throw detail::invalid_argument("a position has 1 to 3 coordinates, and these members hold " +
                                   std::to_string(axes.size()));
  }
  for (const FieldRef& axis : axes) {
    if (FieldType::i8 <= axis.field().type() && axis.field().type() <= FieldType::f64) continue;
    throw detail::invalid_argument(axis.full_name() + " is no number, so it is no coordinate");
  }
  return axes;
}

void add_sent_event(const App& app, SentEvent event) {
  require_kind_between(*event.type, Kind::event, Kind::input, "send");
  std::vector<SentEvent>& events = rules_of(app).events;
  if (std::ranges::count(events, event.type, &SentEvent::type) != 0) {
    throw Error(Error::Code::already_exists, event.type->name() + " is already sent to players");
  }
  events.push_back(std::move(event));
}

void set_audience(ShownType& shown, ShownType::Audience audience) {
  if (shown.audience != ShownType::Audience::in_range && shown.audience != audience) {
    throw detail::invalid_argument(shown.type->name() +
                                   " cannot be shown both everywhere and only to its owner");
  }
  shown.audience = audience;
}

}  // namespace

Shown& Shown::to_owner() {
  require_kind_between(*shown_->type, Kind::component, Kind::relation, "show().to_owner");
  set_audience(*shown_, ShownType::Audience::owner);
  return *this;
}

Shown& Shown::everywhere() {
  set_audience(*shown_, ShownType::Audience::everywhere);
  return *this;
}

Shown& Shown::when(VisibilityRule rule) {
  if (!rule || shown_->rule) {
    throw detail::invalid_argument("give " + shown_->type->name() + " one rule, which is not null");
  }
  shown_->rule = named_rule(*app_, *shown_->type, std::move(rule));
  return *this;
}

Shown& Shown::keep_members(Members members) {
  const std::vector<FieldRef> kept = fields_within(*app_, members, *shown_->type);
  std::erase_if(shown_->fields, [&](const ShownType::Field& field) {
    return std::ranges::count(kept, field.index, &FieldRef::index) == 0;
  });
  return *this;
}

Shown& Shown::round_members(Members members, double step) {
  const Type& type = *shown_->type;
  require_positive(step, "the precision of " + type.name());
  if (type.kind() == Kind::relation) {
    throw detail::invalid_argument("the relation " + type.name() + " cannot have a precision");
  }
  const std::vector<FieldRef> named = fields_within(*app_, members, type);
  bool any = false;
  for (ShownType::Field& field : shown_->fields) {
    const FieldType scalar = type.fields()[field.index].type();
    if (scalar != FieldType::f32 && scalar != FieldType::f64) continue;
    if (members.size() != 0 && std::ranges::count(named, field.index, &FieldRef::index) == 0) {
      continue;
    }
    field.precision = step;
    any = true;
  }
  if (any) return *this;
  throw detail::invalid_argument("the precision of " + type.name() +
                                 " applies to no field: it is for floats outside containers");
}

Shown& Shown::priority(float weight) {
  require_positive(weight, "the priority of " + shown_->type->name());
  shown_->priority = weight;
  return *this;
}

void Players::declare(const Type& connect, const Type& disconnect, const Type& kick,
                      const Type& possess) {
  detail::AppState::of(app_).system_registry.invalidate_schedule();
  host::PlayerRules& rules = rules_of(app_);
  rules.connect = &connect;
  rules.disconnect = &disconnect;
  detail::AppState::of(app_).core.events.of(disconnect).follows_sender = true;
  rules.kick = &kick;
  rules.possess = &possess;
}

void Players::accept(const Type& input) {
  require_kind_between(input, Kind::input, Kind::input, "accept");
  host::PlayerRules& rules = rules_of(app_);
  if (&input == rules.connect || &input == rules.disconnect) {
    throw detail::invalid_argument("players cannot send " + input.name() + ": the host does");
  }
  if (std::ranges::count(rules.inputs, &input) == 0) rules.inputs.push_back(&input);
}

void Players::range(Members members, double radius, std::uint32_t nearest) {
  require_positive(radius, "the players' range");
  std::vector<FieldRef> axes = coordinates_in(app_, members);
  for (const FieldRef& axis : axes) {
    require_kind_between(*axis.type, Kind::component, Kind::sparse_component, "range");
  }
  host::PlayerRules& rules = rules_of(app_);
  if (!rules.axes.empty()) throw Error(Error::Code::already_exists, "players already have a range");
  rules.axes = std::move(axes);
  rules.radius = radius;
  rules.nearest = nearest;
}

Shown Players::show(const Type& type) {
  require_kind_between(type, Kind::component, Kind::resource, "show");
  std::deque<ShownType>& all = rules_of(app_).shown;
  if (std::ranges::count(all, &type, &ShownType::type) != 0) {
    throw Error(Error::Code::already_exists, type.name() + " is already shown to players");
  }
  if (all.size() == host::max_shown_types) {
    throw detail::invalid_argument("players can be shown at most " +
                                   std::to_string(host::max_shown_types) + " types");
  }
  ShownType& shown = all.emplace_back(ShownType{.type = &type});
  for (std::size_t i = 0; i < type.fields().size(); ++i) shown.fields.push_back({i});
  return {app_, shown};
}

void Players::hide(const Type& marker, VisibilityRule unless) {
  require_kind_between(marker, Kind::component, Kind::sparse_component, "hide");
  rules_of(app_).hiding.push_back({&marker, named_rule(app_, marker, std::move(unless))});
}

void Players::ownership(const Type& relation) {
  require_kind_between(relation, Kind::relation, Kind::relation, "ownership");
  const Type*& known = rules_of(app_).ownership;
  if (known != nullptr && known != &relation) {
    throw Error(Error::Code::already_exists, "players already own entities by " + known->name());
  }
  known = &relation;
}

void Players::send_to_all(const Type& event) { add_sent_event(app_, {&event}); }

void Players::send_to(const detail::MemberKey& member) {
  const std::vector<FieldRef> fields = fields_of_members(app_, {&member});
  if (fields.size() != 1 || fields[0].field().type() != FieldType::entity) {
    throw detail::invalid_argument("Players::send_to takes a member that is an Entity");
  }
  add_sent_event(app_, {fields[0].type, SentEvent::Audience::one, fields});
}

void Players::send_near(Members members, double radius) {
  require_positive(radius, "an event's radius");
  const Type& event = *coordinates_in(app_, members)[0].type;
  const std::vector<FieldRef> point = fields_within(app_, members, event);
  if (point.size() != rules_of(app_).axes.size()) {
    throw detail::invalid_argument("to send " + event.name() +
                                   " near a point, first declare a range with as many coordinates");
  }
  add_sent_event(app_, {&event, SentEvent::Audience::near, point, radius});
}

bool host::NamedRule::holds(const World& world, Entity player, Entity entity) const {
  detail::GameCodeScope scope(GameCodeSite::Kind::visibility_rule, plugin, name);
  scope.set_rows({&entity, 1});
  return function(world, player, entity);
}

const host::PlayerRules& host::player_rules(const App& app) { return rules_of(app); }

}  // namespace orrery
