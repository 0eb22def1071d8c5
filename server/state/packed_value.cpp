#include "state/packed_value.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <orrery/packed.hpp>

#include "base/limits.hpp"
#include "base/status.hpp"
#include "base/text.hpp"
#include "state/enum_values.hpp"
#include "state/value_size.hpp"

namespace orrery::server {
namespace {

/// An empty optional takes one byte to send, and the size of its element to hold.
constexpr std::size_t max_element_memory = mebibyte;

/// Takes the fields of one value from untrusted bytes.
class CheckedReader {
 public:
  CheckedReader(const Type& type, std::span<const std::byte> bytes) : type_(type), rest_(bytes) {}

  PackedView take_field(const Field& field) {
    field_ = &field;
    return take(field.shape);
  }

  void require_end() const {
    if (rest_.empty()) return;
    throw StatusError(Code::invalid_argument,
                      fmt::format("{} has {} bytes too many", type_.name(), rest_.size()));
  }

 private:
  [[noreturn]] void refuse(std::string_view fault) const {
    throw StatusError(Code::invalid_argument,
                      fmt::format("{}.{} {}", type_.name(), field_->name, fault));
  }

  std::span<const std::byte> take_bytes(std::size_t count) {
    if (count > rest_.size()) refuse("is cut short");
    return std::exchange(rest_, rest_.subspan(count)).first(count);
  }

  template <class Number>
  Number take_number() {
    Number number;
    std::memcpy(&number, take_bytes(sizeof number).data(), sizeof number);
    return number;
  }

  bool take_flag() {
    const auto flag = take_number<std::uint8_t>();
    if (flag > 1) refuse("has a flag that is neither 0 nor 1");
    return flag == 1;
  }

  PackedView take(const Shape& shape) {
    const std::byte* const start = rest_.data();
    switch (shape.kind()) {
      case Shape::Kind::scalar:
        take_scalar(shape);
        break;
      case Shape::Kind::array:
        for (std::size_t i = 0; i < shape.length(); ++i) take(shape.element());
        break;
      case Shape::Kind::list:
      case Shape::Kind::map:
        take_elements(shape);
        break;
      case Shape::Kind::optional:
        if (take_flag()) take(shape.element());
        break;
      case Shape::Kind::structure:
        if (shape.members().empty() && take_flag()) refuse("has an empty struct that is not 0");
        for (const Field& member : shape.members()) take(member.shape);
        break;
    }
    return {shape, std::span(start, rest_.data())};
  }

  void take_elements(const Shape& shape) {
    const std::size_t count = take_number<std::uint32_t>();
    if (count > rest_.size()) refuse("is cut short");
    memory_ += count * inline_bytes(shape.element());
    if (memory_ > max_element_memory) refuse("would take over 1 MiB of memory");
    std::optional<PackedView> last_key;
    for (std::size_t i = 0; i < count; ++i) {
      if (shape.kind() == Shape::Kind::map) {
        const PackedView key = take(shape.key());
        if (last_key && !key_less(*last_key, key)) refuse("has keys that do not ascend");
        last_key = key;
      }
      take(shape.element());
    }
  }

  void take_scalar(const Shape& shape) {
    const FieldType type = shape.type();
    if (type == FieldType::boolean) {
      take_flag();
    } else if (type == FieldType::f32 || type == FieldType::f64) {
      const double number = type == FieldType::f32 ? take_number<float>() : take_number<double>();
      if (!std::isfinite(number)) refuse("is not a finite number");
    } else if (type == FieldType::string || type == FieldType::bytes) {
      const std::span text = take_bytes(take_number<std::uint32_t>());
      if (type == FieldType::string && !is_utf8(as_characters(text))) refuse("is not UTF-8");
    } else {
      const PackedView number(shape, take_bytes(shape.min_bytes()));
      const Enum* const names = shape.enumeration();
      if (names != nullptr && !enum_takes(*names, enum_number(number.value()))) {
        refuse(fmt::format("has a number that {} does not allow", names->name));
      }
    }
  }

  const Type& type_;
  const Field* field_ = nullptr;
  std::span<const std::byte> rest_;
  std::size_t memory_ = 0;
};

}  // namespace

Bytes pack_value(const Value& value) {
  PackedWriter writer;
  for (std::size_t i = 0; i < value.type().fields().size(); ++i) writer.value(value.get(i));
  return writer.finish().bytes;
}

void check_packed_value(const Type& type, std::span<const std::byte> bytes) {
  CheckedReader reader(type, bytes);
  for (const Field& field : type.fields()) reader.take_field(field);
  reader.require_end();
}

Value unpack_value(const Type& type, std::span<const std::byte> bytes) {
  CheckedReader reader(type, bytes);
  Value value(type);
  for (std::size_t i = 0; i < type.fields().size(); ++i) {
    value.set(i, reader.take_field(type.fields()[i]).value());
  }
  reader.require_end();
  return value;
}

}  // namespace orrery::server
