#include "image/field_matcher.hpp"
#include "schema/cell.hpp"

namespace orrery::detail {
namespace {

/// Gives the members of nested structs dotted names. A struct with no members stays, since it takes
/// a byte. The packed struct is then the values of the result, one after the other.
void add_leaves(const std::string& prefix, const Shape& shape, std::span<const std::byte> defaults,
                std::vector<Field>& leaves) {
  for (const Field& member : shape.members()) {
    const Bytes own = defaults.empty() ? packed(member.default_value) : Bytes();
    const PackedView value =
        own.empty() ? pop_packed(member.shape, defaults) : PackedView(member.shape, own);
    if (member.shape.members().empty()) {
      leaves.push_back({prefix + member.name, value.value(), member.shape});
    } else {
      add_leaves(prefix + member.name + '.', member.shape, value.bytes(), leaves);
    }
  }
}

std::vector<Field> leaves_of(const Shape& shape, std::span<const std::byte> defaults = {}) {
  std::vector<Field> leaves;
  add_leaves("", shape, defaults, leaves);
  return leaves;
}

class StructConverter final : public Converter {
 public:
  explicit StructConverter(const Conversion& given)
      : fields_(given.report, given.path, leaves_of(given.from, given.from_default),
                leaves_of(given.to), nesting_within(given.to, given.nesting)) {}

  bool convert(PackedView from, PackedView defaults, Bytes& out) override {
    std::span<const std::byte> rest = from.bytes();
    row_.clear();
    for (const Field& field : fields_.stored()) row_.emplace_back(pop_packed(field.shape, rest));
    for (FieldMatcher::Leftover& leftover : fields_.leftovers())
      leftover.check(*row_[leftover.field]);
    rest = defaults.bytes();
    const std::size_t start = out.size();
    bool kept = true;
    for (const FieldMatcher::Output& output : fields_.outputs()) {
      kept = FieldMatcher::write(output.source, row_, pop_packed(output.shape, rest), out) && kept;
    }
    // Only the byte of a struct with no members can be left.
    append(out, rest);
    if (!kept) out.resize(start);
    return kept;
  }
  [[nodiscard]] bool copies() const override { return fields_.copies(); }

 private:
  FieldMatcher fields_;
  std::vector<std::optional<PackedView>> row_;
};

}  // namespace

std::unique_ptr<Converter> make_struct_converter(const Conversion& conversion) {
  return std::make_unique<StructConverter>(conversion);
}

}  // namespace orrery::detail
