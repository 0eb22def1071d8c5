#include "grpc/selector_codec.hpp"

#include <algorithm>

#include "grpc/column_codec.hpp"
#include "grpc/edit_codec.hpp"
#include "views/part_reader.hpp"

namespace orrery::server {
namespace {

Comparison::Op decode_op(v1::Comparison::Op op) {
  if (!v1::Comparison::Op_IsValid(op))
    refuse("a comparison has the unknown op {}", static_cast<int>(op));
  // Both enums list the operators in the same order, after the wire's OP_UNSPECIFIED.
  return op == v1::Comparison::OP_UNSPECIFIED
             ? Comparison::Op::equal
             : static_cast<Comparison::Op>(op - v1::Comparison::OP_EQ);
}

}  // namespace

void require_few_walks(std::span<const Comparison> comparisons) {
  constexpr std::size_t max_walks = 16;
  require_at_most(std::ranges::count_if(comparisons, needs_walk, &Comparison::field), max_walks,
                  "the number of comparisons that walk a container whose parts differ in size");
}

Term decode_pattern(const v1::RelationPattern& pattern, const DecodeContext& context) {
  const Type& type = context.catalog.type(pattern.type(), relation_kinds);
  if (pattern.has_target()) return {&type, Entity(pattern.target())};
  if (!pattern.any_target()) refuse("a pattern on {} needs a target, or any_target", type.name());
  return {&type};
}

Comparison decode_comparison(const v1::Comparison& comparison, const KindRange& kinds,
                             const DecodeContext& context) {
  const FieldRef field = context.catalog.field(comparison.field(), kinds);
  const Comparison::Op op = decode_op(comparison.op());
  // A plain scalar can be ordered against an optional one, and then matches only if that has a
  // value.
  const Shape& content = field.shape().without_optional();
  const bool plain = content.kind() == Shape::Kind::scalar && !comparison.value().has_null_value();
  const std::string name = field.full_name();
  Scalar value = EditReader(context, nullptr, "a comparison")
                     .read_new(comparison.value(), plain ? content : field.shape(), name);
  if (!plain && op != Comparison::Op::equal && op != Comparison::Op::not_equal) {
    refuse("{} can only be equal or not equal to a list, an object or null", name);
  }
  return {field, op, std::move(value)};
}

Selector decode_selector(const v1::Selector& selector, const DecodeContext& context) {
  require_at_most(selector.all_of_size() + selector.none_of_size() + selector.related_size() +
                      selector.not_related_size() + selector.where_size(),
                  max_selector_terms, "the number of terms in the selector");
  Selector result;
  for (const std::string& name : selector.all_of()) {
    result.all_of.push_back({&context.catalog.type(name, component_kinds)});
  }
  for (const std::string& name : selector.none_of()) {
    result.none_of.push_back({&context.catalog.type(name, component_kinds)});
  }
  for (const v1::RelationPattern& pattern : selector.related()) {
    result.all_of.push_back(decode_pattern(pattern, context));
  }
  for (const v1::RelationPattern& pattern : selector.not_related()) {
    result.none_of.push_back(decode_pattern(pattern, context));
  }
  if (selector.has_entities()) {
    // The tick thread would otherwise sort the ids, and for a view in every frame.
    std::ranges::sort(result.entities.emplace(decode_entities(selector.entities().ids())));
  }
  for (const v1::Comparison& comparison : selector.where()) {
    result.where.push_back(decode_comparison(comparison, component_kinds, context));
  }
  require_few_walks(result.where);
  return result;
}

}  // namespace orrery::server
