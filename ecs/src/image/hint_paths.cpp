#include "image/hint_paths.hpp"

#include <algorithm>
#include <charconv>
#include <set>

namespace orrery::detail {
namespace {

std::string_view first_step(std::string_view path) { return path.substr(0, path.find('.')); }

/// Takes steps off the front of both until one is used up, and returns whether they agreed. The
/// pattern may leave out the path's indices.
bool pop_shared_steps(std::string_view& path, std::string_view& pattern) {
  while (!path.empty() && !pattern.empty()) {
    const std::string_view step = pop_step(path);
    if (step == first_step(pattern)) {
      pop_step(pattern);
    } else if (!index_in(step) || index_in(first_step(pattern))) {
      return false;
    }
  }
  return true;
}

bool has_part(const Shape& whole, std::string_view path) {
  if (path.empty()) return true;
  const Shape& shape = whole.without_optional();
  if (!shape.element()) {
    const auto member = std::ranges::find(shape.members(), pop_step(path), &Field::name);
    return member != shape.members().end() && has_part(member->shape, path);
  }
  if (const std::optional<std::size_t> index = index_in(first_step(path))) {
    if (shape.kind() != Shape::Kind::list && *index >= shape.length()) return false;
    pop_step(path);
  }
  return has_part(shape.element(), path);
}

/// Changes only the steps in which the rename's two paths differ, so the name keeps the indices
/// before them.
void apply_rename(const MigrationHints::Rename& rename, std::string& name) {
  std::string_view from = rename.from;
  std::string_view to = rename.to;
  while (first_step(from) == first_step(to) && from != first_step(from) && to != first_step(to)) {
    pop_step(from);
    pop_step(to);
  }
  std::string_view shared =
      std::string_view(rename.from).substr(0, rename.from.size() - from.size());
  std::string_view rest = name;
  if (!pop_shared_steps(rest, shared) || !shared.empty()) return;
  while (index_in(first_step(rest)) && !index_in(first_step(from))) pop_step(rest);
  if (rest.starts_with(from) && (rest.size() == from.size() || rest[from.size()] == '.')) {
    name.replace(name.size() - rest.size(), from.size(), to);
  }
}

}  // namespace

std::string_view pop_step(std::string_view& path) {
  const std::string_view step = first_step(path);
  path.remove_prefix(std::min(step.size() + 1, path.size()));
  return step;
}

std::optional<std::size_t> index_in(std::string_view step) {
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(step.data(), step.data() + step.size(), index);
  if (error != std::errc{} || end != step.data() + step.size()) return std::nullopt;
  return index;
}

std::string without_indices(std::string_view path) {
  std::string result(pop_step(path));
  while (!path.empty()) {
    if (const std::string_view step = pop_step(path); !index_in(step)) (result += '.') += step;
  }
  return result;
}

bool lies_within(std::string_view path, std::string_view outer) {
  return pop_shared_steps(path, outer) && outer.empty();
}

bool has_path(std::span<const Field> fields, std::string_view path) {
  return std::ranges::any_of(fields, [&](const Field& field) {
    std::string_view name = field.name;
    std::string_view rest = path;
    return pop_shared_steps(name, rest) && has_part(field.shape, rest);
  });
}

std::vector<MigrationHints::Rename> renames_within(const MigrationHints& hints,
                                                   std::string_view owner) {
  const auto from_owner = [&](std::string_view path) {
    std::string_view outer = owner;
    return std::string(pop_shared_steps(outer, path) ? path : std::string_view());
  };
  std::vector<MigrationHints::Rename> renames;
  for (const auto& [from, to] : hints.renames) {
    MigrationHints::Rename inner{from_owner(from), from_owner(to)};
    if (!inner.from.empty() && !inner.to.empty()) renames.push_back(std::move(inner));
  }
  return renames;
}

std::vector<std::string> renamed(std::span<const Field> stored,
                                 std::span<const MigrationHints::Rename> renames,
                                 const std::function<bool(std::string_view)>& exists) {
  std::vector<Field> fields;
  for (const Field& field : stored) fields.push_back({field.name, {}, field.shape});
  for (const MigrationHints::Rename& rename : renames) {
    if (has_path(fields, rename.to)) continue;
    for (Field& field : fields) apply_rename(rename, field.name);
  }
  std::set<std::string_view> taken;
  for (const Field& field : fields) taken.insert(field.name);
  std::vector<std::string> names;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const bool undone = !taken.contains(stored[i].name) && !exists(fields[i].name);
    names.push_back(undone ? stored[i].name : fields[i].name);
  }
  return names;
}

}  // namespace orrery::detail
