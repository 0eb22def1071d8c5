#include "players/visibility.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "state/float_mode.hpp"

namespace orrery::server {
namespace {

bool has_rule(const host::ShownType& shown) { return static_cast<bool>(shown.rule); }

}  // namespace

bool Visibility::judges_nearby() const {
  const host::PlayerRules& rules = host::player_rules(state_.game().app);
  const auto has_exception = [](const host::HidingType& hiding) {
    return static_cast<bool>(hiding.unless);
  };
  const auto is_judged = [&](const host::ShownType& shown) {
    const Kind kind = shown.type->kind();
    if (kind == Kind::resource || shown.audience == host::ShownType::Audience::owner) return false;
    // A link's target may be hidden.
    return has_rule(shown) || (kind == Kind::relation && !rules.hiding.empty());
  };
  return std::ranges::any_of(rules.hiding, has_exception) ||
         std::ranges::any_of(rules.shown, is_judged);
}

void Visibility::apply(std::span<PlayerFrame* const> frames) {
  rules_ = &host::player_rules(state_.game().app);
  if (frames.empty() || (rules_->hiding.empty() && std::ranges::none_of(rules_->shown, has_rule))) {
    return;
  }
  const SharedFrame& shared = *frames[0]->shared;
  schema_ = shared.schema.get();
  const bool nearby_too = judges_nearby();
  std::vector<Subject> for_all = subjects_in(shared.everywhere_content.copy);
  for (const host::ShownType& shown : rules_->shown) {
    if (shown.type->kind() == Kind::resource && shown.rule) for_all.push_back({{}, shown.type});
  }
  std::vector<std::vector<Subject>> in_range;
  if (nearby_too && shared.range) in_range = subjects_by_row(*shared.range);

  const Activity::Scope game_code = state_.before_next_tick();
  const FloatModeGuard float_mode;
  for (PlayerFrame* frame : frames) {
    judge(for_all, *frame);
    judge(own_subjects(*frame), *frame);
    if (nearby_too) judge(subjects_in(frame->nearby.copy), *frame);
    if (in_range.empty()) continue;
    for (const PositionScan::Row row : frame->rows_in_range) judge(in_range[row], *frame);
  }
}

std::vector<Visibility::Subject> Visibility::subjects_in(const QueryCopy& copy) const {
  std::vector<Subject> subjects;
  for (const auto* tables : {&copy.tables, &copy.relations}) {
    for (const QueryCopy::Table& table : *tables) {
      for (const Type* type : table.components) {
        const int index = schema_->index_of(*type);
        const bool may_hide =
            type->kind() == Kind::relation
                ? !rules_->hiding.empty()
                : std::ranges::count(rules_->hiding, type, &host::HidingType::type) != 0;
        if (!may_hide && (index < 0 || !rules_->shown[index].rule)) continue;
        for (std::size_t row = 0; row < table.rows.count; ++row) {
          subjects.push_back({table.entity(row), type, table.target(row)});
        }
      }
    }
  }
  return subjects;
}

std::vector<std::vector<Visibility::Subject>> Visibility::subjects_by_row(
    const SharedRange& range) const {
  absl::flat_hash_map<std::uint64_t, std::vector<Subject>> by_id;
  for (const Subject& subject : subjects_in(range.content.copy)) {
    by_id[subject.entity.id()].push_back(subject);
  }
  std::vector<std::vector<Subject>> by_row(range.rows.size());
  for (std::size_t row = 0; row < by_row.size(); ++row) {
    const auto found = by_id.find(range.rows[row].entity.id());
    if (found != by_id.end()) by_row[row] = std::move(found->second);
  }
  return by_row;
}

std::vector<Visibility::Subject> Visibility::own_subjects(const PlayerFrame& frame) const {
  const World& world = state_.world();
  std::vector<Subject> subjects;
  for (const host::ShownType& shown : rules_->shown) {
    const Kind kind = shown.type->kind();
    if (kind == Kind::resource || (kind != Kind::relation && !shown.rule)) continue;
    for (const Entity entity : frame.own) {
      if (!world.has(entity, *shown.type)) continue;
      if (kind != Kind::relation) {
        subjects.push_back({entity, shown.type});
        continue;
      }
      for (const Entity target : world.targets(entity, *shown.type)) {
        subjects.push_back({entity, shown.type, target});
      }
    }
  }
  return subjects;
}

void Visibility::judge(std::span<const Subject> subjects, PlayerFrame& frame) {
  for (const auto& [entity, type, target] : subjects) {
    if (target) hide_if_marked(target, frame);
    if (std::ranges::count(rules_->hiding, type, &host::HidingType::type) != 0) {
      hide_if_marked(entity, frame);
    }
    const int index = schema_->index_of(*type);
    if (index < 0 || !rules_->shown[index].rule) continue;
    if (!holds(rules_->shown[index].rule, frame.controlled, entity)) {
      frame.hidden.types[entity.id()].set(index);
    }
  }
}

void Visibility::hide_if_marked(Entity entity, PlayerFrame& frame) {
  if (std::ranges::binary_search(frame.own, entity)) return;
  for (const auto& [marker, unless] : rules_->hiding) {
    if (!state_.world().has(entity, *marker)) continue;
    if (!unless || !holds(unless, frame.controlled, entity)) {
      frame.hidden.entities.insert(entity.id());
      return;
    }
  }
}

bool Visibility::holds(const host::NamedRule& rule, Entity player, Entity entity) {
  try {
    return rule.holds(state_.world(), player, entity);
  } catch (const std::exception& error) {
    report_failure(rule, error.what());
  } catch (...) {
    report_failure(rule, "it is no std::exception");
  }
  return false;
}

void Visibility::report_failure(const host::NamedRule& rule, std::string_view error) {
  ++metrics_.player_rule_failures;
  if (Time::clock::now() < next_log_) return;
  next_log_ = Time::clock::now() + std::chrono::seconds(1);
  log::write(log::Level::error, "a visibility rule threw, and so hides",
             {{"plugin", rule.plugin}, {"type", rule.name}, {"error", error}});
}

}  // namespace orrery::server
