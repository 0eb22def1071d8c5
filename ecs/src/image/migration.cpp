#include "image/migration.hpp"

#include <algorithm>
#include <map>

#include "image/hint_paths.hpp"
#include "schema/fields.hpp"
#include "schema/validation.hpp"

namespace orrery::detail {

Migration::Migration(WorldCore& core, const MigrationHints& migration_hints, host::Format format,
                     std::vector<StoredType> stored)
    : core_(core), report_(migration_hints, format != host::Format::v1) {
  report_unmatched_renames(stored);
  const std::vector<std::string> names = new_type_names(stored);
  std::map<std::string_view, bool> taken_by_event;
  for (std::size_t i = 0; i < stored.size(); ++i) {
    TypeMapping& mapping = mappings_.emplace_back(
        TypeMapping{validated(std::move(stored[i].schema), core.options.max_fields)});
    mapping.columns = flattened(mapping.stored.fields);
    if (names[i].empty()) continue;
    const bool is_event = family_of(mapping.stored.kind) == Kind::event;
    const auto [taken, is_new] = taken_by_event.emplace(names[i], is_event);
    require_well_formed(is_new || (is_event && taken->second), "two types have one name");
    match_type(mapping, names[i], stored[i].plugin);
    if (mapping.target == nullptr) continue;
    const std::span<const Field> targets = mapping.target->fields();
    mapping.fields =
        std::make_unique<FieldMatcher>(report_, mapping.target->name(), mapping.columns,
                                       std::vector(targets.begin(), targets.end()), Nesting::none);
    mapping.unchanged = mapping.fields->copies();
  }
}

std::vector<std::string> Migration::new_type_names(std::span<const StoredType> stored) {
  const auto exists = [&](std::string_view name) { return core_.registry.find(name) != nullptr; };
  // A type is renamed as a field with no parts is.
  std::vector<Field> types;
  types.reserve(stored.size());
  for (const StoredType& type : stored)
    types.push_back(Field::of(type.schema.name, FieldType::boolean));
  std::vector<std::string> names = renamed(types, report_.hints().renames, exists);

  // A rename may be declared one version late. Both names are then stored, because the old type's
  // data was kept although no plugin used it.
  for (const auto& [old_name, new_name] : report_.hints().renames) {
    const std::size_t from = std::ranges::find(names, old_name) - names.begin();
    const std::size_t to = std::ranges::find(names, new_name) - names.begin();
    if (std::max(from, to) == names.size() || exists(old_name) || !exists(new_name) ||
        stored[from].plugin.empty()) {
      continue;
    }
    if (!stored[to].has_values) {
      names[from] = std::exchange(names[to], {});
    } else if (family_of(stored[from].schema.kind) == Kind::event &&
               family_of(stored[to].schema.kind) == Kind::event) {
      // Events and timers cannot overwrite each other, so those of both names are kept.
      names[from] = new_name;
    } else if (stored[from].has_values && !report_.may_discard(old_name)) {
      report_.note(old_name, "not renamed, since " + new_name + " has values too");
    }
  }
  return names;
}

void Migration::report_unmatched_renames(std::span<const StoredType> stored) {
  const auto starts_with_type = [&](std::string_view path) {
    const std::string_view name = pop_step(path);
    const auto has_name = [&](const StoredType& type) { return type.schema.name == name; };
    return core_.registry.find(name) != nullptr || std::ranges::any_of(stored, has_name);
  };
  for (const auto& [from, to] : report_.hints().renames) {
    const bool by_enum = from.find("::") < from.find('.');
    if (!by_enum && !starts_with_type(from) && !starts_with_type(to))
      report_.add_unmatched_rename(from);
  }
}

void Migration::match_type(TypeMapping& mapping, const std::string& name,
                           const std::string& plugin) {
  const Schema& stored = mapping.stored;
  const Type* const known = core_.registry.find(name);
  if (known == nullptr) {
    // A plugin cannot discard a type that a client defined.
    if (!plugin.empty() && report_.may_discard(name)) return report_.note(name, "discarded");
    if (!plugin.empty()) report_.note(name, "kept, though no plugin names it now");
    core_.registry.plugin = plugin;
    mapping.target = &core_.define({stored});
    core_.registry.plugin.clear();
    return;
  }
  const std::string change = "from " + std::string(to_string(stored.kind)) + " to " +
                             std::string(to_string(known->kind()));
  if (family_of(known->kind()) != family_of(stored.kind)) {
    report_.warn(name, "has changed " + change);
    mapping.loss = std::make_unique<PossibleLoss>(report_, name, "has changed " + change);
    return;
  }
  mapping.target = known;
  if (name != stored.name) report_.note(name, "renamed from " + stored.name);
  if (known->kind() != stored.kind) report_.note(name, "changed " + change);
}

const TypeMapping& Migration::mapping(ImageReader& reader) const {
  const auto number = reader.get<std::uint32_t>();
  require_well_formed(number < mappings_.size(), "it names a type that it does not describe");
  return mappings_[number];
}

std::optional<Patch> Migration::read(ImageReader& reader, const TypeMapping& mapping,
                                     std::size_t rows, GivenFields given) {
  if (mapping.loss) mapping.loss->occur();
  std::vector<Column> columns;
  columns.reserve(mapping.columns.size());
  for (const Field& field : mapping.columns) columns.push_back(reader.column(field.shape, rows));
  if (mapping.target == nullptr) return std::nullopt;
  return migrate_columns(*mapping.fields, *mapping.target, std::move(columns), rows, given);
}

}  // namespace orrery::detail
