#include "world/checksum_builder.hpp"

#include <algorithm>
#include <iterator>

#include "schema/digest.hpp"

namespace orrery::detail {
namespace {

constexpr std::uint32_t tag_writes_mask = 0xFFFF;
constexpr std::size_t max_attributed_bytes = std::size_t{64} << 10;

std::uint64_t writer_key(ChecksumBuilder::Kind kind, std::string_view name, std::size_t stage) {
  return digest(digest(name), stage << 8 | static_cast<std::size_t>(kind));
}

}  // namespace

bool has_compound_field(const Type& type) {
  return std::ranges::count(type.fields(), FieldType::compound, &Field::type) != 0;
}

std::uint64_t digest_resource(const Storage& storage, const Type& type) {
  return digest_fields(type, storage.resource(type), digest(type.name()));
}

ChecksumBuilder::Scope::Scope(ChecksumBuilder& builder, Kind kind, std::string_view name)
    : builder_(builder),
      outer_writer_(builder.writer_),
      writer_(builder.active_ ? builder.find_or_add(kind, name) : 0),
      writes_(builder.active_) {
  builder.select(writer_);
}

ChecksumBuilder::Scope::~Scope() {
  builder_.select(writer_);
  builder_.credit(writes_.value());
  builder_.select(outer_writer_);
}

void ChecksumBuilder::begin() {
  active_ = true;
  writers_.clear();
  loans_.clear();
  first_loans_.clear();
  resource_changes_ = 0;
  begin_stage(first_stage);
}

host::Checksum ChecksumBuilder::finish() {
  settle_resources();
  active_ = false;
  host::Checksum checksum;
  checksum.writers.reserve(writers_.size());
  for (auto& [reported, key, writes, resource_changes] : writers_) {
    if (writes != 0) checksum.total += digest(key, writes);
    if (reported.name.empty()) continue;
    reported.tag = static_cast<std::uint32_t>(key) & ~tag_writes_mask;
    if (writes != 0 || resource_changes != 0) {
      reported.tag |= 1 + digest(writes, resource_changes) % tag_writes_mask;
    }
    checksum.writers.push_back(std::move(reported));
  }
  return checksum;
}

void ChecksumBuilder::begin_stage(std::size_t stage) {
  if (!active_) return;
  settle_resources();
  stage_ = stage;
  stage_start_ = writers_.size();
}

std::size_t ChecksumBuilder::add_system(std::string_view name) {
  if (!active_) return 0;
  writers_.push_back({{Kind::system, std::string(name)}, writer_key(Kind::system, name, stage_)});
  return writers_.size() - 1;
}

std::size_t ChecksumBuilder::find_or_add(Kind kind, std::string_view name) {
  const std::uint64_t key = writer_key(kind, name, stage_);
  for (std::size_t index = writers_.size(); index-- > stage_start_;) {
    if (writers_[index].key == key) return index;
  }
  writers_.push_back({{kind, std::string(name)}, key});
  return writers_.size() - 1;
}

void ChecksumBuilder::credit(std::uint64_t writes) {
  if (active_ && writes != 0) writers_[writer_].writes = digest(writers_[writer_].writes, writes);
}

void ChecksumBuilder::borrow_resource(const Type& type) {
  if (!active_ || std::ranges::count(loans_, &type, &ResourceLoan::type) != 0) return;
  if (has_compound_field(type) &&
      std::ranges::count(first_loans_, &type, &ResourceLoan::type) == 0) {
    first_loans_.push_back({&type, writer_, digest_resource(storage_, type)});
  }
  // A tick digests the resource at its end in any case, so there a loan serves only to name the
  // writer. That is not worth reading a large resource twice for each system.
  const Layout& layout = type.layout();
  const auto is_large = [&] {
    return layout.size() + layout.owned_bytes(storage_.resource(type)) > max_attributed_bytes;
  };
  if (stage_ != first_stage && is_large()) return;
  loans_.push_back({&type, writer_, digest_resource(storage_, type)});
}

std::uint64_t ChecksumBuilder::compound_resource_changes() const {
  std::uint64_t sum = 0;
  for (const ResourceLoan& loan : first_loans_) {
    sum += digest_resource(storage_, *loan.type) - loan.before;
  }
  return sum;
}

void ChecksumBuilder::settle_resources() {
  if (!active_) return;
  for (const auto& [type, writer, before] : loans_) {
    const std::uint64_t change = digest_resource(storage_, *type) - before;
    writers_[writer].resource_changes += change;
    resource_changes_ += change;
  }
  loans_.clear();
}

}  // namespace orrery::detail

namespace orrery::host {

std::vector<std::uint32_t> Checksum::tags() const {
  std::vector<std::uint32_t> tags;
  for (const Writer& writer : writers) {
    if ((writer.tag & detail::tag_writes_mask) != 0) tags.push_back(writer.tag);
  }
  return tags;
}

// Two writers may share the high half of a tag, so the tags that match are set aside first.
const Checksum::Writer* Checksum::first_difference(std::span<const std::uint32_t> recorded) const {
  std::vector<std::uint32_t> unmatched;
  std::ranges::copy_if(recorded, std::back_inserter(unmatched), [&](std::uint32_t tag) {
    return std::ranges::count(writers, tag, &Writer::tag) == 0;
  });
  const auto found = std::ranges::find_if(writers, [&](const Writer& writer) {
    if ((writer.tag & detail::tag_writes_mask) != 0) {
      return std::ranges::count(recorded, writer.tag) == 0;
    }
    return std::ranges::any_of(unmatched, [&](std::uint32_t tag) {
      return (tag & ~detail::tag_writes_mask) == writer.tag;
    });
  });
  return found == writers.end() ? nullptr : &*found;
}

}  // namespace orrery::host
