#include "schema/native_codec.hpp"

#include <algorithm>
#include <charconv>

#include "orrery/packed.hpp"
#include "schema/cell.hpp"
#include "schema/errors.hpp"
#include "schema/validation.hpp"

namespace orrery::detail {
namespace {

template <class Text>
constexpr NativeContainer text_operations{
    [](void* memory) { new (memory) Text; },
    [](void* memory, void* from) { new (memory) Text(std::move(*static_cast<Text*>(from))); },
    [](void* text) { std::destroy_at(static_cast<Text*>(text)); }};

template <class Text>
const std::byte* unpack_text(void* object, const std::byte* in) {
  const std::size_t size = load<std::uint32_t>(in);
  const auto* const first = reinterpret_cast<const typename Text::value_type*>(in + count_bytes);
  static_cast<Text*>(object)->assign(first, first + size);
  return in + count_bytes + size;
}

Shape scalar_shape(const NativeType& native) {
  Enum names = native.enumeration == nullptr ? Enum{} : native.enumeration();
  return names.members.empty() ? Shape(native.type) : Shape::of_enum(native.type, std::move(names));
}

const std::byte* at(const void* object, std::size_t offset) {
  return static_cast<const std::byte*>(object) + offset;
}
std::byte* at(void* object, std::size_t offset) { return static_cast<std::byte*>(object) + offset; }

}  // namespace

class NativeCodec::Packer final : public ContentVisitor {
 public:
  Packer(const NativeCodec& codec, Bytes& out, Padding padding)
      : codec_(codec), out_(out), padding_(padding) {}

  void key(void* key) override { codec_.key_->pack(key, out_); }
  void elements(void* first, std::size_t count) override {
    codec_.element_->pack_many(first, count, out_, padding_);
  }

 private:
  const NativeCodec& codec_;
  Bytes& out_;
  Padding padding_;
};

/// Follows the first step into a container, or none into an optional, and packs from there.
class NativeCodec::PartPacker final : public ContentVisitor {
 public:
  PartPacker(const NativeCodec& codec, std::span<const Path::Step> steps, Bytes& out,
             Padding padding)
      : codec_(codec), steps_(steps), out_(out), padding_(padding) {}

  void key(void* key) override { codec_.key_->unpack(key, steps_[0].key.bytes.data()); }
  void elements(void* first, std::size_t count) override {
    const Shape::Kind kind = codec_.native_.kind;
    const std::size_t wanted = kind == Shape::Kind::list ? steps_[0].index : 0;
    const NativeCodec& element = *codec_.element_;
    if (wanted >= passed_ && wanted < passed_ + count) {
      element.pack_part(at(first, (wanted - passed_) * element.size()),
                        steps_.subspan(kind == Shape::Kind::optional ? 0 : 1), out_, padding_);
    }
    passed_ += count;
  }

 private:
  const NativeCodec& codec_;
  std::span<const Path::Step> steps_;
  Bytes& out_;
  Padding padding_;
  std::size_t passed_ = 0;
};

class NativeCodec::Unpacker final : public ContentVisitor {
 public:
  Unpacker(const NativeCodec& codec, const std::byte*& in) : codec_(codec), in_(in) {}

  void key(void* key) override { in_ = codec_.key_->unpack(key, in_); }
  void elements(void* first, std::size_t count) override {
    in_ = codec_.element_->unpack_many(first, count, in_);
  }

 private:
  const NativeCodec& codec_;
  const std::byte*& in_;
};

NativeCodec::NativeCodec(const NativeType& native) : native_(native) {
  if (native.size > max_record_bytes) throw too_large("it");
  if (native.key != nullptr) key_ = std::make_shared<const NativeCodec>(*native.key);
  if (native.element != nullptr) element_ = std::make_shared<const NativeCodec>(*native.element);
  owns_memory_ = !native.trivially_copyable;
  switch (native.kind) {
    case Shape::Kind::scalar:
      shape_ = scalar_shape(native);
      flat_ = !owns_memory_;
      break;
    case Shape::Kind::array:
      shape_ = Shape::array(element_->shape_, native.length);
      flat_ = element_->flat_;
      break;
    case Shape::Kind::list:
      shape_ = Shape::list(element_->shape_);
      break;
    case Shape::Kind::map:
      shape_ = Shape::map(key_->shape_, element_->shape_);
      break;
    case Shape::Kind::optional:
      shape_ = Shape::optional(element_->shape_);
      break;
    case Shape::Kind::structure:
      describe_struct();
  }
}

// The struct with its defaults is made on the heap, since it may be larger than a stack.
void NativeCodec::describe_struct() {
  const std::span<const NativeMember> members(native_.members, native_.length);
  for (const NativeMember& member : members) {
    members_.push_back({std::make_shared<const NativeCodec>(*member.type)});
  }
  const std::align_val_t alignment{native_.alignment};
  const auto free = [&](void* memory) { ::operator delete(memory, alignment); };
  const std::unique_ptr<void, decltype(free)> object(::operator new(size(), alignment), free);
  std::vector<const void*> addresses(members.size());
  native_.construct(object.get(), addresses.data());

  std::vector<Field> fields;
  std::size_t flat_bytes = 0;
  for (std::size_t i = 0; i < members.size(); ++i) {
    auto& [codec, offset] = members_[i];
    offset = at(addresses[i], 0) - at(object.get(), 0);
    if (codec->flat_ && offset == flat_bytes) flat_bytes += codec->size();
    Bytes packed;
    codec->pack(addresses[i], packed);
    fields.push_back({members[i].name, PackedView(codec->shape_, packed).value(), codec->shape_});
  }
  destroy(object.get());
  shape_ = Shape::structure(std::move(fields));
  flat_ = flat_bytes == size();
}

NativeCodec::Part NativeCodec::find(std::string_view path) const {
  const std::string_view step = path.substr(0, path.find('.'));
  Part part{element_};
  if (element_) {
    std::from_chars(step.data(), step.data() + step.size(), part.offset);
    part.offset *= element_->size();
  } else {
    const std::span<const Field> members = shape_.members();
    part = members_[std::ranges::find(members, step, &Field::name) - members.begin()];
  }
  if (step.size() == path.size()) return part;
  Part inner = part.codec->find(path.substr(step.size() + 1));
  inner.offset += part.offset;
  return inner;
}

bool NativeCodec::has_layout_of(const NativeCodec& other) const {
  const auto same = [](const Part& a, const Part& b) {
    return a.offset == b.offset && a.codec->has_layout_of(*b.codec);
  };
  return native_.kind == other.native_.kind && size() == other.size() &&
         (!element_ || element_->has_layout_of(*other.element_)) &&
         std::ranges::equal(members_, other.members_, same);
}

void NativeCodec::pack(const void* object, Bytes& out, Padding padding) const {
  if (packs_as_it_lies(padding)) return append(out, {at(object, 0), size()});
  if (native_.kind == Shape::Kind::scalar) {
    const std::span<const std::byte> text = content_of(native_.type, 0, object);
    append_count(out, text.size());
    append(out, text);
  } else if (native_.kind == Shape::Kind::array) {
    element_->pack_many(object, native_.length, out, padding);
  } else if (native_.kind == Shape::Kind::structure) {
    if (members_.empty()) out.emplace_back();
    for (const auto& [codec, offset] : members_) codec->pack(at(object, offset), out, padding);
  } else {
    const std::size_t count = native_.container->size(object);
    native_.kind == Shape::Kind::optional ? out.push_back(static_cast<std::byte>(count))
                                          : append_count(out, count);
    Packer packer(*this, out, padding);
    native_.container->read(const_cast<void*>(object), packer);
  }
}

void NativeCodec::pack_part(const void* object, std::span<const Path::Step> steps, Bytes& out,
                            Padding padding) const {
  if (steps.empty()) return pack(object, out, padding);
  if (native_.container != nullptr) {
    PartPacker packer(*this, steps, out, padding);
    const auto visit = key_ ? native_.container->find : native_.container->read;
    return visit(const_cast<void*>(object), packer);
  }
  const std::size_t index = steps[0].index;
  const NativeCodec& part = element_ ? *element_ : *members_[index].codec;
  const std::size_t offset = element_ ? index * part.size() : members_[index].offset;
  part.pack_part(at(object, offset), steps.subspan(1), out, padding);
}

void NativeCodec::pack_many(const void* first, std::size_t count, Bytes& out,
                            Padding padding) const {
  if (packs_as_it_lies(padding)) return append(out, {at(first, 0), count * size()});
  for (std::size_t i = 0; i < count; ++i) pack(at(first, i * size()), out, padding);
}

const std::byte* NativeCodec::unpack(void* object, const std::byte* in) const {
  if (flat_) return unpack_many(object, 1, in);
  if (native_.type == FieldType::string) return unpack_text<std::string>(object, in);
  if (native_.type == FieldType::bytes) return unpack_text<Bytes>(object, in);
  if (native_.kind == Shape::Kind::array) return element_->unpack_many(object, native_.length, in);
  if (native_.kind == Shape::Kind::structure) {
    for (const auto& [codec, offset] : members_) in = codec->unpack(at(object, offset), in);
    return members_.empty() ? in + 1 : in;
  }
  const std::size_t count = native_.kind == Shape::Kind::optional
                                ? std::to_integer<std::size_t>(*in)
                                : load<std::uint32_t>(in);
  in += shape_.min_bytes();
  Unpacker unpacker(*this, in);
  native_.container->fill(object, count, unpacker);
  return in;
}

const std::byte* NativeCodec::unpack_many(void* first, std::size_t count,
                                          const std::byte* in) const {
  if (flat_) {
    if (count != 0) std::memmove(first, in, count * size());
    return in + count * size();
  }
  for (std::size_t i = 0; i < count; ++i) in = unpack(at(first, i * size()), in);
  return in;
}

template <class Visit>
void NativeCodec::each_owner(std::size_t offset, const Visit& visit) const {
  if (!owns_memory_) return;
  if (native_.container != nullptr) return visit(*native_.container, offset);
  if (native_.type == FieldType::string) return visit(text_operations<std::string>, offset);
  if (native_.type == FieldType::bytes) return visit(text_operations<Bytes>, offset);
  for (std::size_t i = 0; element_ && i < native_.length; ++i) {
    element_->each_owner(offset + i * element_->size(), visit);
  }
  for (const Part& member : members_) member.codec->each_owner(offset + member.offset, visit);
}

void NativeCodec::construct_empty(void* memory) const noexcept {
  each_owner(0, [&](const NativeContainer& owner, std::size_t offset) {
    owner.construct(at(memory, offset));
  });
}

void NativeCodec::move(void* memory, void* from) const noexcept {
  each_owner(0, [&](const NativeContainer& owner, std::size_t offset) {
    owner.move(at(memory, offset), at(from, offset));
  });
}

void NativeCodec::destroy(void* object) const noexcept {
  each_owner(0, [&](const NativeContainer& owner, std::size_t offset) {
    owner.destroy(at(object, offset));
  });
}

}  // namespace orrery::detail
