#include "image/migration.hpp"

#include <algorithm>
#include <limits>

#include "orrery/host/data_loss.hpp"
#include "schema/errors.hpp"
#include "schema/fields.hpp"
#include "schema/validation.hpp"

namespace orrery::detail {
namespace {

/// Whether To can represent every value of From.
template <class From, class To>
constexpr bool widens() {
  if constexpr (std::is_arithmetic_v<From> && std::is_arithmetic_v<To>) {
    using Narrow = std::numeric_limits<From>;
    using Wide = std::numeric_limits<To>;
    return Narrow::digits <= Wide::digits && (Wide::is_signed || !Narrow::is_signed) &&
           (Narrow::is_integer || !Wide::is_integer);
  } else {
    return std::is_same_v<From, To>;
  }
}

template <class Visitor>
auto visit_types(FieldType from, FieldType to, Visitor visitor) {
  return visit_type(from, [&](auto from_tag) {
    return visit_type(to, [&](auto to_tag) { return visitor(from_tag, to_tag); });
  });
}

bool widens(FieldType from, FieldType to) {
  return visit_types(from, to,
                     []<class From, class To>(Tag<From>, Tag<To>) { return widens<From, To>(); });
}

Column widened(Column column, FieldType type) {
  if (column.type() == type) return column;
  Column wide(type, column.size());
  visit_types(column.type(), type, [&]<class From, class To>(Tag<From>, Tag<To>) {
    if constexpr (widens<From, To>() && !std::is_same_v<From, To>) {
      std::ranges::copy(column.as<From>(), wide.as<To>().begin());
    }
  });
  return wide;
}

/// Maps kinds that can migrate into each other to one value: table and sparse components, and
/// events and inputs.
Kind family_of(Kind kind) {
  if (kind == Kind::sparse_component) return Kind::component;
  return kind == Kind::input ? Kind::event : kind;
}

/// Whether `path` is `outer` or is nested in it, as "a.b" is in "a".
bool lies_within(std::string_view path, std::string_view outer) {
  return path.starts_with(outer) && (path.size() == outer.size() || path[outer.size()] == '.');
}

/// Applies the declared renames to stored names. A rename stays in a plugin long after it has done
/// its work, and the old name may be reused. So a rename applies only while the new name is not
/// stored, and only if the app has the new name.
template <class Exists>
std::vector<std::string> renamed(const std::vector<std::string>& stored,
                                 const MigrationHints& migration_hints, Exists exists) {
  std::vector<std::string> names = stored;
  for (const MigrationHints::Rename& rename : migration_hints.renames) {
    const auto has_new_name = [&](const std::string& name) { return lies_within(name, rename.to); };
    if (std::ranges::any_of(names, has_new_name)) continue;
    for (std::string& name : names) {
      if (lies_within(name, rename.from)) name.replace(0, rename.from.size(), rename.to);
    }
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    const bool target_missing = names[i] != stored[i] && !exists(names[i]);
    if (target_missing && std::ranges::count(names, stored[i]) == 0) names[i] = stored[i];
  }
  return names;
}

}  // namespace

Migration::Migration(WorldCore& core, const MigrationHints& migration_hints,
                     std::vector<StoredType> stored)
    : core_(core), migration_hints_(migration_hints) {
  const std::vector<std::string> names = new_type_names(stored);
  std::set<std::string_view> taken;
  for (std::size_t i = 0; i < stored.size(); ++i) {
    TypeMapping& mapping = mappings_.emplace_back(
        TypeMapping{validated(std::move(stored[i].schema), core.options.max_fields)});
    mapping.columns = flattened(mapping.stored.fields);
    mapping.fields.resize(mapping.columns.size());
    if (names[i].empty()) continue;
    require_well_formed(taken.insert(names[i]).second, "two types have one name");
    match_type(mapping, names[i], stored[i].plugin);
    if (mapping.target != nullptr) match_fields(mapping);
  }
}

std::vector<std::string> Migration::new_type_names(std::span<const StoredType> stored) {
  const auto exists = [&](const std::string& name) { return core_.registry.find(name) != nullptr; };
  std::vector<std::string> names;
  names.reserve(stored.size());
  for (const StoredType& type : stored) names.push_back(type.schema.name);
  names = renamed(names, migration_hints_, exists);

  // A rename may be declared one version late. Both names are then stored, because the old type's
  // data was kept although no plugin used it.
  for (const auto& [old_name, new_name] : migration_hints_.renames) {
    const std::size_t from = std::ranges::find(names, old_name) - names.begin();
    const std::size_t to = std::ranges::find(names, new_name) - names.begin();
    if (std::max(from, to) == names.size() || exists(old_name) || !exists(new_name) ||
        stored[from].plugin.empty()) {
      continue;
    }
    if (!stored[to].has_values) {
      names[from] = std::exchange(names[to], {});
    } else if (stored[from].has_values && !may_discard(old_name)) {
      notes_.push_back(old_name);
      notes_.back().append(": not renamed, since ").append(new_name).append(" has values too");
    }
  }
  return names;
}

std::vector<std::string> Migration::new_field_paths(const TypeMapping& mapping) const {
  const std::string prefix = mapping.target->name() + '.';
  std::vector<std::string> paths;
  paths.reserve(mapping.columns.size());
  for (const Field& field : mapping.columns) paths.push_back(prefix + field.name);
  return renamed(paths, migration_hints_, [&](const std::string& path) {
    return path.starts_with(prefix) && mapping.target->find_field_index(path.substr(prefix.size()));
  });
}

bool Migration::may_discard(std::string_view path) const {
  return std::ranges::any_of(migration_hints_.discards,
                             [&](const std::string& outer) { return lies_within(path, outer); });
}

void Migration::match_type(TypeMapping& mapping, const std::string& name,
                           const std::string& plugin) {
  const Schema& stored = mapping.stored;
  const Type* const known = core_.registry.find(name);
  if (known == nullptr) {
    // A plugin cannot discard a type that a client defined.
    if (!plugin.empty() && may_discard(name)) return notes_.push_back(name + ": discarded");
    if (!plugin.empty()) notes_.push_back(name + ": kept, though no plugin names it now");
    core_.registry.plugin = plugin;
    mapping.target = &core_.define({stored});
    core_.registry.plugin.clear();
    return;
  }
  const std::string change = "from " + std::string(to_string(stored.kind)) + " to " +
                             std::string(to_string(known->kind()));
  if (family_of(known->kind()) != family_of(stored.kind)) {
    return record_loss(mapping, name, "has changed " + change);
  }
  mapping.target = known;
  if (name != stored.name) notes_.push_back(name + ": renamed from " + stored.name);
  if (known->kind() != stored.kind) notes_.push_back(name + ": changed " + change);
}

void Migration::match_fields(TypeMapping& mapping) {
  const Type& target = *mapping.target;
  const std::string prefix = target.name() + '.';
  const std::vector<std::string> paths = new_field_paths(mapping);
  std::vector<bool> matched(target.fields().size());
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const Field& field = mapping.columns[i];
    const std::optional<std::size_t> found =
        paths[i].starts_with(prefix) ? target.find_field_index(paths[i].substr(prefix.size()))
                                     : std::nullopt;
    if (!found) {
      record_loss(mapping, prefix + field.name, "is gone");
      continue;
    }
    matched[*found] = true;
    const FieldType type = target.fields()[*found].type();
    const std::string change =
        "from " + std::string(to_string(field.type())) + " to " + std::string(to_string(type));
    if (!widens(field.type(), type) ||
        (type == FieldType::compound && field.shape != target.fields()[*found].shape)) {
      record_loss(mapping, paths[i], "has changed " + change);
      continue;
    }
    mapping.fields[i] = order.emplace_back(*found);
    if (paths[i] != prefix + field.name)
      notes_.push_back(paths[i] + ": renamed from " + field.name);
    if (type != field.type()) notes_.push_back(paths[i] + ": widened " + change);
  }
  for (std::size_t i = 0; i < matched.size(); ++i) {
    if (!matched[i])
      notes_.push_back(FieldRef{&target, i}.full_name() + ": added, with its default");
  }
  if (!std::ranges::is_sorted(order)) notes_.push_back(target.name() + ": fields reordered");
  mapping.unchanged = std::ranges::equal(
      mapping.columns, target.fields(),
      [](const Field& a, const Field& b) { return a.name == b.name && a.type() == b.type(); });
}

void Migration::record_loss(TypeMapping& mapping, const std::string& path, const std::string& why) {
  if (may_discard(path)) return notes_.push_back(path + ": discarded, since it " + why);
  mapping.losses.push_back(path + " " + why);
}

const TypeMapping& Migration::mapping(ImageReader& reader) const {
  const auto number = reader.get<std::uint32_t>();
  require_well_formed(number < mappings_.size(), "it names a type that it does not describe");
  return mappings_[number];
}

std::optional<Patch> Migration::read(ImageReader& reader, const TypeMapping& mapping,
                                     std::size_t rows, std::span<const std::uint8_t> given) {
  losses_.insert(mapping.losses.begin(), mapping.losses.end());
  std::optional<Patch> patch;
  if (mapping.target != nullptr) patch.emplace(*mapping.target);
  for (std::size_t i = 0; i < mapping.fields.size(); ++i) {
    Column column = reader.column(mapping.columns[i].shape, rows);
    const std::optional<std::size_t> field = mapping.fields[i];
    if (!patch || !field || (!given.empty() && given[i] == 0)) continue;
    patch->set(*field, widened(std::move(column), mapping.target->fields()[*field].type()));
  }
  return patch;
}

std::vector<std::string> Migration::finish() const {
  if (losses_.empty()) return notes_;
  constexpr std::size_t max_named = 20;
  std::string message = "stored data would be lost: ";
  std::vector<std::string> names;
  for (const std::string& loss : losses_) {
    if (names.size() < max_named) message += loss + "; ";
    names.push_back(loss.substr(0, loss.find(' ')));
  }
  if (names.size() > max_named) {
    message += "and " + std::to_string(names.size() - max_named) + " more; ";
  }
  message += "in the plugin's build function, say app.rename(" + quote(names[0]) +
             ", NEW_NAME) to keep it, or app.discard(" + quote(names[0]) + ") to let it go";
  throw host::DataLoss(message, std::move(names));
}

}  // namespace orrery::detail
