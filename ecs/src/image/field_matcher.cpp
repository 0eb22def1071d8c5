#include "image/field_matcher.hpp"

#include <algorithm>

#include "image/hint_paths.hpp"
#include "schema/cell.hpp"

namespace orrery::detail {
namespace {

/// Bounds the list that a rename to an index can call for.
constexpr std::size_t max_joined_elements = 1 << 16;

/// Whether a value has anything in it but empty containers.
bool holds_data(PackedView value) {
  const Shape::Kind kind = value.shape().kind();
  if (kind == Shape::Kind::scalar) return true;
  if (kind != Shape::Kind::array && kind != Shape::Kind::structure) return value.size() != 0;
  for (auto part = value.begin(); part != PackedView::end(); ++part) {
    if (holds_data(*part)) return true;
  }
  return false;
}

/// If `name` lies past the end of one of the arrays that the fields have, returns that array's
/// name.
std::optional<std::string> array_too_short_for(std::span<const Field> fields,
                                               std::string_view name) {
  for (std::string_view rest = name; !rest.empty();) {
    const std::string before(name.substr(0, name.size() - rest.size()));
    const std::string_view step = pop_step(rest);
    if (!index_in(step) || has_path(fields, before + std::string(step))) continue;
    if (!has_path(fields, before + '0')) break;
    return before.substr(0, before.size() - 1);
  }
  return std::nullopt;
}

/// One of the app's fields, with what is left of its name below some struct or array.
struct NestedField {
  std::string_view rest;
  std::size_t index;
};

/// Returns the shape that dotted names spell out, and appends its fields to `order`. Returns no
/// shape if the elements of an array differ.
Shape spelled_shape(std::span<const Field> all, std::span<const NestedField> fields,
                    std::vector<std::size_t>& order) {
  if (fields[0].rest.empty()) return all[order.emplace_back(fields[0].index)].shape;
  // Members go by their first fields, and elements by their indices.
  std::map<std::string_view, std::size_t> positions;
  std::map<std::size_t, std::pair<std::string_view, std::vector<NestedField>>> parts;
  for (NestedField field : fields) {
    const std::string_view step = pop_step(field.rest);
    auto& part = parts[positions.emplace(step, index_in(step).value_or(field.index)).first->second];
    part.first = step;
    part.second.push_back(field);
  }
  std::vector<Field> members;
  for (const auto& [position, part] : parts) {
    const Shape shape = spelled_shape(all, part.second, order);
    if (!shape) return {};
    members.push_back(Field::of(std::string(part.first), shape));
  }
  if (!index_in(members[0].name)) return Shape::structure(std::move(members));
  const auto is_like_first = [&](const Field& element) {
    return element.shape == members[0].shape;
  };
  if (!std::ranges::all_of(members, is_like_first)) return {};
  return Shape::array(members[0].shape, members.size());
}

/// Returns the index of the member or element that a step names.
std::optional<std::size_t> part_index(const Shape& shape, std::string_view step) {
  const auto member = std::ranges::find(shape.members(), step, &Field::name);
  if (member != shape.members().end()) return member - shape.members().begin();
  const std::optional<std::size_t> index = index_in(step);
  const std::size_t end = shape.kind() == Shape::Kind::list ? max_joined_elements : shape.length();
  return index && *index < end ? index : std::nullopt;
}

/// Follows a path down from a source, its shape and its nesting, and returns null if there is no
/// such part, or if another stored field fills it.
FieldMatcher::Source* source_of_part(FieldMatcher::Source& whole, Shape& shape, Nesting& nesting,
                                     std::string_view path) {
  FieldMatcher::Source* source = &whole;
  while (!path.empty() && !source->converter) {
    const std::optional<std::size_t> index =
        shape.kind() == Shape::Kind::optional ? 0 : part_index(shape, pop_step(path));
    if (!index) return nullptr;
    const bool varies = shape.kind() == Shape::Kind::optional || shape.kind() == Shape::Kind::list;
    nesting = nesting_within(shape, nesting);
    shape = Shape(shape.element() ? shape.element() : shape.members()[*index].shape);
    if (varies && source->parts.empty()) source->element_default = packed(shape.default_value());
    source = &source->parts[*index];
  }
  return source->converter || !source->parts.empty() ? nullptr : source;
}

}  // namespace

void FieldMatcher::Leftover::check(PackedView value) {
  if (!loss.has_occurred() && holds_data(value) && !same_bytes(value.bytes(), harmless))
    loss.occur();
}

FieldMatcher::FieldMatcher(MigrationReport& report, std::string owner, std::vector<Field> stored,
                           std::vector<Field> targets, Nesting nesting)
    : report_(report),
      owner_(std::move(owner)),
      stored_(std::move(stored)),
      targets_(std::move(targets)),
      nesting_(nesting) {
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    targets_by_name_.emplace(targets_[i].name, i);
    outputs_.push_back({{i}, targets_[i].shape, packed(targets_[i].default_value)});
  }
  const std::vector<std::string> names =
      renamed(stored_, renames_within(report.hints(), owner_),
              [&](std::string_view name) { return has_path(targets_, name); });
  std::vector<Field> renamed_stored;
  for (std::size_t i = 0; i < names.size(); ++i) {
    match(i, names[i]);
    renamed_stored.push_back({names[i], {}, stored_[i].shape});
  }
  std::erase_if(outputs_, [](const Output& output) { return output.targets.empty(); });
  std::vector<std::size_t> order;
  for (const Output& output : outputs_) {
    note_added(output, renamed_stored);
    if (!output.inputs.empty()) order.push_back(output.inputs[0]);
  }
  if (!std::ranges::is_sorted(order)) report_.note(owner_, "fields reordered");
}

std::string FieldMatcher::path_of(std::string_view name) const {
  return owner_ + '.' + std::string(name);
}

void FieldMatcher::match(std::size_t field, const std::string& name) {
  const Field& stored = stored_[field];
  const Place place = find_place(stored, name);
  if (place.source == nullptr) return leave_out(field, name);
  const std::string path = path_of(name);
  if (!is_convertible(stored.shape, place.shape)) {
    return add_leftover(field, path, "has changed " + describe_change(stored.shape, place.shape));
  }
  if (name != stored.name) report_.note(path, "renamed from " + without_indices(stored.name));
  const Bytes stored_default = packed(stored.default_value);
  place.source->field = field;
  place.source->converter =
      make_converter({report_, path, stored.shape, place.shape, place.nesting, stored_default});
  place.output->inputs.push_back(field);
}

FieldMatcher::Place FieldMatcher::find_place(const Field& field, const std::string& name) {
  for (std::string_view rest = name; !rest.empty();) {
    const std::size_t begin = name.size() - rest.size();
    const std::string_view outer = std::string_view(name).substr(0, begin + pop_step(rest).size());
    const auto target = targets_by_name_.find(outer);
    if (target == targets_by_name_.end()) continue;
    Output& output = outputs_[target->second];
    if (output.split || output.targets.empty()) return {};
    Place place{&output, nullptr, output.shape, nesting_};
    place.source = source_of_part(output.source, place.shape, place.nesting, rest);
    return place;
  }
  return field.type() == FieldType::compound ? split_place(name) : Place{};
}

// The first of the outputs takes over the fields of the others, which are erased later.
FieldMatcher::Place FieldMatcher::split_place(const std::string& name) {
  const std::string prefix = name + '.';
  std::vector<NestedField> nested;
  for (auto target = targets_by_name_.lower_bound(prefix);
       target != targets_by_name_.end() && target->first.starts_with(prefix); ++target) {
    const Output& output = outputs_[target->second];
    if (!output.inputs.empty() || output.split || output.targets.empty()) return {};
    nested.push_back({target->first.substr(prefix.size()), target->second});
  }
  if (nested.empty()) return {};
  std::ranges::sort(nested, {}, &NestedField::index);
  Output whole{.split = true};
  whole.shape = spelled_shape(targets_, nested, whole.targets);
  if (!whole.shape) return {};
  for (const std::size_t target : whole.targets) {
    append(whole.defaults, outputs_[target].defaults);
    outputs_[target].targets.clear();
  }
  Output& output = outputs_[nested[0].index] = std::move(whole);
  return {&output, &output.source, output.shape, nesting_};
}

void FieldMatcher::leave_out(std::size_t field, const std::string& name) {
  const Field& stored = stored_[field];
  const std::string path = path_of(stored.name);
  if (const std::optional<std::string> array = array_too_short_for(targets_, name)) {
    report_.note(path_of(*array), "shortened");
    leftovers_.push_back(
        {field,
         {report_, path_of(*array), "has room for fewer elements than are stored", path},
         packed(stored.default_value)});
  } else {
    add_leftover(field, path, "is gone", path_of(name));
  }
}

void FieldMatcher::add_leftover(std::size_t field, const std::string& path, const std::string& why,
                                const std::string& other_path) {
  if (stored_[field].shape != Shape::structure({})) report_.warn(path, why, other_path);
  leftovers_.push_back({field, {report_, path, why, other_path}});
}

void FieldMatcher::note_added(const Output& output, std::span<const Field> renamed_stored) {
  const Field& target = targets_[output.targets[0]];
  if (!output.source.parts.empty())
    return note_joined(output.source, output.shape, path_of(target.name));
  if (!output.inputs.empty() || output.shape == Shape::structure({})) return;
  if (const std::optional<std::string> array = array_too_short_for(renamed_stored, target.name)) {
    report_.note(path_of(*array), "lengthened, with its defaults");
  } else if (!has_path(renamed_stored, target.name)) {
    report_.note(path_of(target.name), "added, with its default");
  }
}

void FieldMatcher::note_joined(const Source& source, const Shape& shape, const std::string& path) {
  if (source.parts.empty()) return;
  if (shape.kind() == Shape::Kind::list) report_.note(path, "changed from an array to a list");
  if (shape.kind() == Shape::Kind::optional) report_.note(path, "made optional");
  if (source.parts.size() < shape.length()) report_.note(path, "lengthened, with its defaults");
  if (shape.element()) {
    for (const auto& [index, part] : source.parts) note_joined(part, shape.element(), path);
  }
  for (std::size_t i = 0; i < shape.members().size(); ++i) {
    const Field& member = shape.members()[i];
    const std::string inner = path + '.' + member.name;
    const auto part = source.parts.find(i);
    part == source.parts.end() ? report_.note(inner, "added, with its default")
                               : note_joined(part->second, member.shape, inner);
  }
}

bool FieldMatcher::copies() const {
  const auto copies_in_place = [](const Output& output) {
    return output.copies() && output.targets == output.inputs;
  };
  return leftovers_.empty() && std::ranges::all_of(outputs_, copies_in_place);
}

bool FieldMatcher::joins() const {
  return std::ranges::any_of(outputs_,
                             [](const Output& output) { return !output.source.parts.empty(); });
}

bool FieldMatcher::write(const Source& source, Row row, PackedView defaults, Bytes& out) {
  if (source.converter && row[source.field]) {
    return source.converter->convert(*row[source.field], defaults, out);
  }
  if (source.parts.empty()) {
    append(out, defaults.bytes());
    return true;
  }
  const std::size_t start = out.size();
  std::size_t dropped = 0;
  const Shape& shape = defaults.shape();
  const bool fixed = shape.kind() == Shape::Kind::array || shape.kind() == Shape::Kind::structure;
  const std::size_t count = fixed ? defaults.size() : source.parts.rbegin()->first + 1;
  if (shape.kind() == Shape::Kind::list) append_count(out, count);
  if (shape.kind() == Shape::Kind::optional) out.push_back(std::byte{1});
  auto part = source.parts.begin();
  PackedView::Iterator given_default = defaults.begin();
  for (std::size_t i = 0; i < count; ++i) {
    const bool given = given_default != PackedView::end();
    const PackedView part_default =
        given ? *given_default : PackedView(shape.element(), source.element_default);
    if (given) ++given_default;
    if (part != source.parts.end() && part->first == i) {
      dropped += write((part++)->second, row, part_default, out) ? 0 : 1;
    } else {
      append(out, part_default.bytes());
    }
  }
  if (dropped == 0) return true;
  if (shape.kind() == Shape::Kind::list) overwrite_count(out, start, count - dropped);
  if (shape.kind() == Shape::Kind::optional) out[start] = std::byte{};
  if (fixed) out.resize(start);
  return !fixed;
}

}  // namespace orrery::detail
