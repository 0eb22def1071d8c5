// Migrates one value between two versions of a type, with the value written as text.
#pragma once

#include "restore.hpp"
#include "schema/cell.hpp"

namespace orrery::test::versions {

using Fields = std::vector<Field>;
using Hints = std::function<void(App&)>;

inline constexpr FieldType u8 = FieldType::u8;
inline constexpr FieldType i8 = FieldType::i8;
inline constexpr FieldType i32 = FieldType::i32;
inline constexpr FieldType text = FieldType::string;

inline Field field(std::string name, const Shape& shape) {
  return Field::of(std::move(name), shape);
}
inline Shape record(Fields members) { return Shape::structure(std::move(members)); }

/// Reads integers and words, with "[ ]" around the parts of any other value.
inline void parse_value(const Shape& shape, std::istream& in, PackedWriter& out) {
  if (shape.kind() == Shape::Kind::scalar) {
    const auto read = [&]<class V>(const V& /*zero*/) {
      std::conditional_t<std::is_arithmetic_v<V>, std::int64_t, std::string> value{};
      in >> value;
      if constexpr (std::is_arithmetic_v<V> || std::is_same_v<V, std::string>) {
        out.value(static_cast<V>(value));
      }
    };
    return std::visit(read, zero_of(shape.type()));
  }
  PackedWriter parts;
  std::size_t count = 0;
  for ((in >> std::ws).get(); (in >> std::ws).peek() != ']' && in; ++count) {
    if (shape.key()) parse_value(shape.key(), in, parts);
    parse_value(shape.element() ? shape.element() : shape.members()[count].shape, in, parts);
  }
  in.get();
  if (shape.kind() == Shape::Kind::list || shape.kind() == Shape::Kind::map) out.count(count);
  if (shape.kind() == Shape::Kind::optional) out.presence(count != 0);
  if (shape.kind() == Shape::Kind::structure && count == 0) out.presence(false);
  for (; count < shape.length(); ++count) parts.value(shape.element().default_value());
  out.value(parts.finish());
}

/// Leaves out the elements at the end of an array that have their shape's default.
inline std::string show(PackedView value) {
  const Shape& shape = value.shape();
  if (shape.kind() == Shape::Kind::scalar) {
    const auto spell = []<class V>(const V& scalar) -> std::string {
      if constexpr (std::is_arithmetic_v<V>)
        return std::to_string(static_cast<std::int64_t>(scalar));
      if constexpr (std::is_same_v<V, std::string>) return scalar;
      return "?";
    };
    return std::visit(spell, value.value());
  }
  std::string shown;
  std::size_t end = 0;
  for (auto part = value.begin(); part != PackedView::end(); ++part) {
    shown +=
        (part.index() == 0 ? "" : " ") + (shape.key() ? show(part.key()) + ' ' : "") + show(*part);
    if (shape.length() == 0 || (*part).value() != shape.element().default_value())
      end = shown.size();
  }
  return '[' + shown.substr(0, end) + ']';
}

/// Makes a value from the text of each declared field.
inline Value value_of(const Type& type, const Fields& declared, const std::string& written) {
  std::string spaced;
  for (const char c : written) spaced += c == ']' ? " ]" : std::string(1, c);
  std::istringstream in(spaced);
  PackedWriter out;
  for (const Field& each : declared)
    parse_value(each.shape ? each.shape : Shape(each.type()), in, out);
  const Packed whole = out.finish();
  std::span<const std::byte> rest = whole.bytes;
  Value value(type);
  for (std::size_t i = 0; i < type.fields().size(); ++i) {
    value.set(i, detail::pop_packed(type.fields()[i].shape, rest).value());
  }
  return value;
}

inline std::string show(const Value& value, const Fields& declared) {
  PackedWriter out;
  for (std::size_t i = 0; i < value.type().fields().size(); ++i) out.value(value.get(i));
  const Packed whole = out.finish();
  std::span<const std::byte> rest = whole.bytes;
  std::string shown;
  for (const Field& each : declared) {
    const Shape shape = each.shape ? each.shape : Shape(each.type());
    shown += (shown.empty() ? "" : " ") + show(detail::pop_packed(shape, rest));
  }
  return shown;
}

/// The image of a world that holds one value of the type "Bag".
class Stored {
 public:
  Stored(const Fields& fields, const std::string& written, Kind kind = Kind::component)
      : kind_(kind) {
    Sim sim;
    const Value value = value_of(sim.world.define({"Bag", kind, fields}), fields, written);
    entity_ = sim.world.spawn();
    if (kind <= Kind::sparse_component) sim.world.set_many({&entity_, 1}, Patch(value));
    if (kind == Kind::relation) sim.world.relate(entity_, entity_, value);
    if (kind == Kind::resource) sim.world.set_resource(Patch(value));
    if (kind >= Kind::event) sim.world.emit(value);
    image = image_of(sim.app);
  }

  /// Restores the image into a version with other fields, and returns the value.
  std::string as(const Fields& fields, const Hints& hints = [](App&) {}) {
    Sim sim;
    const Type& type = sim.world.define({"Bag", kind_, fields});
    hints(sim.app);
    notes = restore(sim.app, image);
    if (kind_ == Kind::relation) return show(*sim.world.relation(entity_, entity_, type), fields);
    if (kind_ == Kind::resource) return show(sim.world.resource(type), fields);
    if (kind_ < Kind::event) return show(sim.world.get(entity_, type), fields);
    Value event(type);
    sim.world.observe("read", {Trigger::On::event, &type}, [&](const Notification& events) {
      for (std::size_t i = 0; i < type.fields().size(); ++i) event.set(i, events.column(i).at(0));
    });
    sim.tick();
    return show(event, fields);
  }

  Bytes image;
  Lines notes;

 private:
  Kind kind_;
  Entity entity_;
};

inline Hints discarding(const std::string& path) {
  return [path](App& app) { app.discard(path); };
}
inline Hints renaming(const std::string& from, const std::string& to) {
  return [from, to](App& app) { app.rename(from, to); };
}

}  // namespace orrery::test::versions
