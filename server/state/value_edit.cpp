#include "state/value_edit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <orrery/host/quote.hpp>

#include "base/status.hpp"
#include "state/rows.hpp"
#include "state/value_size.hpp"

namespace orrery::server {
namespace {

std::string edited_part_name(const Shape& parent, const Scalar& step, const std::string& owner) {
  if (parent.key()) {
    return part_name(owner, path_step({parent.key(), PackedWriter().value(step).finish()}));
  }
  const auto index = std::get<std::uint32_t>(step);
  return part_name(owner, parent.element() ? std::to_string(index) : parent.members()[index].name);
}

/// What it costs to follow an edit's paths, even where they change nothing.
std::size_t path_bytes(const ValueEdit& edit) {
  constexpr std::size_t step_bytes = 64;
  std::size_t bytes = 0;
  for (const auto& [step, part] : edit.parts)
    bytes += step_bytes + text_bytes(step) + path_bytes(part);
  return bytes;
}

/// Writes the result of an edit.
class EditWriter {
 public:
  /// The result, which errors call `name`, may have `free_bytes` whatever the limit on a value is.
  EditWriter(const ValueEditor& editor, std::size_t free_bytes, std::string_view name)
      : editor_(editor), free_bytes_(free_bytes), name_(name) {}

  void write(const ValueEdit& edit, const Shape& shape, std::optional<PackedView> old,
             const std::string& name) {
    const ValueEdit& own = for_row(edit);
    if (shape.kind() == Shape::Kind::optional) return write_optional(own, shape, old, name);
    if (const auto* value = std::get_if<Scalar>(&own.action)) {
      out_.value(*value);
    } else if (const auto* column = std::get_if<Column>(&own.action)) {
      out_.value(column->at(editor_.row));
    } else if (old) {
      write_parts(own, *old, name);
    } else if (shape.kind() == Shape::Kind::list || shape.kind() == Shape::Kind::map) {
      write_parts(own, {shape, std::get<Packed>(shape.default_value())}, name);
    } else {
      write_every_part(own, shape, name);
    }
  }

  void write_new(const ValueEdit& edit, const Shape& shape, const std::string& name) {
    editor_.budget.take(inline_bytes(shape), name);
    if (!editor_.complete.empty() || for_row(edit).replaces()) {
      return write(edit, shape, std::nullopt, name);
    }
    const std::size_t text = shape.default_bytes() - shape.min_bytes();
    if (text != 0) editor_.budget.require_size(shape.default_bytes(), name);
    editor_.budget.take(text, name);
    const Packed fresh = std::get<Packed>(shape.default_value());
    write(edit, shape, PackedView(shape, fresh), name);
  }

  Packed finish() {
    require_size(out_.size());
    return out_.finish();
  }

 private:
  /// Where an edited part is in its parent, or where it is inserted.
  struct Place {
    const Scalar* step;
    const ValueEdit* edit;
    std::optional<PackedView> part;
    /// The start of the part, or of its key.
    const std::byte* start;
  };

  void require_size(std::size_t bytes) const {
    if (bytes > free_bytes_) editor_.budget.require_size(bytes, name_);
  }

  [[nodiscard]] const ValueEdit& for_row(const ValueEdit& edit) const {
    const auto* rows = std::get_if<ValueEdit::PerRow>(&edit.action);
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): No edit is a temporary.
    return rows == nullptr ? edit : (*rows)[editor_.row];
  }

  /// Such an edit does not make the missing values that its paths pass through.
  [[nodiscard]] bool only_removes(const ValueEdit& edit) const {
    const ValueEdit& own = for_row(edit);
    if (!own.is<std::monostate>()) return own.is<ValueEdit::Remove>();
    return std::ranges::all_of(own.parts,
                               [&](const auto& part) { return only_removes(part.second); });
  }

  void write_optional(const ValueEdit& edit, const Shape& shape, std::optional<PackedView> old,
                      const std::string& name) {
    const bool had = old && old->size() != 0;
    const bool has = !edit.is<ValueEdit::Null>() && (had || !only_removes(edit));
    out_.presence(has);
    if (!has) return;
    had ? write(edit, shape.element(), (*old)[0], name) : write_new(edit, shape.element(), name);
  }

  /// Writes an array or a struct that has no old value to fall back on.
  void write_every_part(const ValueEdit& edit, const Shape& shape, const std::string& name) {
    const std::size_t count = shape.element() ? shape.length() : shape.members().size();
    if (count == 0) out_.value(shape.default_value());
    for (std::uint32_t index = 0; index < count; ++index) {
      const Shape& part = shape.element() ? shape.element() : shape.members()[index].shape;
      const auto given = edit.parts.find(index);
      if (given != edit.parts.end()) {
        write(given->second, part, std::nullopt, edited_part_name(shape, index, name));
      } else if (part.kind() == Shape::Kind::optional) {
        out_.presence(false);
      } else {
        throw StatusError(Code::invalid_argument,
                          fmt::format("{} is missing; {} gives every field",
                                      edited_part_name(shape, index, name), editor_.complete));
      }
    }
  }

  [[nodiscard]] std::vector<Place> find_entries(const ValueEdit& edit, PackedView map) const {
    std::vector<Place> places;
    auto entry = map.begin();
    for (const auto& [key, part] : edit.parts) {
      const Packed packed = PackedWriter().value(key).finish();
      const PackedView wanted(map.shape().key(), packed);
      while (entry != PackedView::end() && key_less(entry.key(), wanted)) ++entry;
      const bool at_end = entry == PackedView::end();
      const bool found = !at_end && !key_less(wanted, entry.key());
      if (!found && only_removes(part)) continue;
      places.push_back({&key, &for_row(part), found ? std::optional(*entry) : std::nullopt,
                        at_end ? end_of(map) : entry.key().bytes().data()});
    }
    return places;
  }

  [[nodiscard]] std::vector<Place> find_elements(const ValueEdit& edit, PackedView parent,
                                                 const std::string& name) const {
    std::vector<Place> places;
    const bool direct = parent.shape().element() && parent.shape().element().has_fixed_size();
    auto element = parent.begin();
    std::size_t length = parent.size();
    for (const auto& [step, part] : edit.parts) {
      const auto index = std::get<std::uint32_t>(step);
      if (index < parent.size()) {
        while (!direct && element.index() < index) ++element;
        const PackedView found = direct ? parent[index] : *element;
        places.push_back({&step, &for_row(part), found, found.bytes().data()});
      } else if (index == length && !only_removes(part)) {
        ++length;
        places.push_back({&step, &for_row(part), std::nullopt, end_of(parent)});
      } else {
        throw StatusError(
            Code::invalid_argument,
            fmt::format("{} has {} elements, so it has no element {}", name, length, index));
      }
    }
    return places;
  }

  void write_count(std::span<const Place> places, PackedView old, const std::string& name) {
    std::size_t count = old.size();
    for (const Place& place : places) {
      if (!place.part) ++count;
      if (place.edit->is<ValueEdit::Remove>()) --count;
    }
    // What game code has grown past the limit can still be edited and shrunk.
    if (count > old.size()) editor_.budget.require_length(count, name);
    out_.count(count);
  }

  void write_parts(const ValueEdit& edit, PackedView old, const std::string& name) {
    const Shape& shape = old.shape();
    const std::vector<Place> places =
        shape.key() ? find_entries(edit, old) : find_elements(edit, old, name);
    const std::byte* copied = old.bytes().data();
    if (shape.key() || shape.kind() == Shape::Kind::list) {
      write_count(places, old, name);
      // An empty list or map is only its count.
      copied += shape.min_bytes();
    }
    for (const Place& place : places) {
      out_.value(PackedView(shape, std::span(copied, place.start)));
      copied = place.part ? end_of(*place.part) : place.start;
      if (place.edit->is<ValueEdit::Remove>()) continue;
      if (shape.key()) out_.value(*place.step);
      const std::string part = edited_part_name(shape, *place.step, name);
      place.part ? write(*place.edit, place.part->shape(), place.part, part)
                 : write_new(*place.edit, shape.element(), part);
      if (!place.part) require_size(out_.size());
    }
    out_.value(PackedView(shape, std::span(copied, end_of(old))));
  }

  static const std::byte* end_of(PackedView value) {
    return value.bytes().data() + value.bytes().size();
  }

  const ValueEditor& editor_;
  std::size_t free_bytes_;
  std::string_view name_;
  PackedWriter out_;
};

}  // namespace

bool ValueEdit::replaces() const {
  if (const auto* rows = std::get_if<PerRow>(&action)) {
    return std::ranges::all_of(*rows, &ValueEdit::replaces);
  }
  return is<Scalar>() || is<Column>() || is<Null>();
}

ValueBudget::ValueBudget(const Limits& limits, std::uint64_t total_bytes, std::string_view setting)
    : elements_(limits.elements),
      value_bytes_(limits.value_bytes),
      total_bytes_(total_bytes),
      setting_(setting) {}

void ValueBudget::take(std::uint64_t bytes, std::string_view name) {
  used_ += bytes;
  if (used_ <= total_bytes_) return;
  require_at_most(used_, total_bytes_,
                  fmt::format("the size in bytes of this request's values, up to {},", name),
                  setting_);
}

void ValueBudget::require_length(std::uint64_t elements, std::string_view name) const {
  if (elements <= elements_) return;
  require_at_most(elements, elements_, fmt::format("the length of {}", name), "limits.elements");
}

void ValueBudget::require_size(std::uint64_t packed_bytes, std::string_view name) const {
  if (packed_bytes <= value_bytes_) return;
  require_at_most(packed_bytes, value_bytes_, fmt::format("the size in bytes of {}", name),
                  "limits.value_bytes");
}

std::string part_name(std::string_view owner, std::string_view step) {
  constexpr std::size_t max_step_bytes = 128;
  const bool plain = step.size() <= max_step_bytes &&
                     std::ranges::none_of(step, [](unsigned char c) { return c < ' '; });
  std::string name(owner);
  name += '.';
  return plain ? std::move(name += step) : name + host::quote(step);
}

Packed ValueEditor::apply(const ValueEdit& edit, PackedView old, const std::string& name) const {
  EditWriter writer(*this, old.bytes().size(), name);
  writer.write(edit, old.shape(), old, name);
  return writer.finish();
}

Packed ValueEditor::make(const ValueEdit& edit, const Shape& shape, const std::string& name) const {
  EditWriter writer(*this, shape.min_bytes(), name);
  writer.write_new(edit, shape, name);
  return writer.finish();
}

void replace_field(const FieldEdit& edit, std::size_t rows, ValueBudget& budget, Patch& patch) {
  const std::string name = edit.field.full_name();
  Column values(FieldType::compound, edit.shared ? 1 : rows);
  for (std::size_t row = 0; row < values.size(); ++row) {
    values.set(row,
               ValueEditor{.budget = budget, .row = row}.make(edit.edit, edit.field.shape(), name));
  }
  edit.shared ? patch.set(edit.field, values.at(0)) : patch.set(edit.field, std::move(values));
}

void resolve_edit(const FieldEdit& edit, std::size_t rows, const StoredValue& stored,
                  ValueBudget& budget, Patch& patch) {
  const Field& field = edit.field.field();
  const std::string name = edit.field.full_name();
  const auto given = std::ranges::find(patch.entries(), edit.field.index, &Patch::Entry::field);
  const bool is_given = given != patch.entries().end();
  const bool shared = edit.shared && (is_given ? given->shared : !stored);
  // The request spells a shared edit once, however many rows it is applied to.
  if (edit.shared && !shared) budget.take(rows * path_bytes(edit.edit), name);

  Column values(FieldType::compound, shared ? 1 : rows);
  for (std::size_t row = 0; row < values.size(); ++row) {
    const Packed old = is_given ? given->values.as<Packed>()[given->shared ? 0 : row]
                       : stored ? stored(edit.field, row)
                                : std::get<Packed>(field.default_value);
    Packed& value = values.as<Packed>()[row];
    value = ValueEditor{.budget = budget, .row = row}.apply(edit.edit, {field.shape, old}, name);
    budget.take(std::max(memory_bytes({field.shape, value}), old.bytes.size()), name);
  }
  shared ? patch.set(edit.field, values.at(0)) : patch.set(edit.field, std::move(values));
}

}  // namespace orrery::server
