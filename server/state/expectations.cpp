#include "state/expectations.hpp"

#include <fmt/core.h>

#include "base/status.hpp"

namespace orrery::server {
namespace {

bool compare_scalars(const Scalar& held, Comparison::Op op, const Scalar& given) {
  switch (op) {
    case Comparison::Op::equal:
      return held == given;
    case Comparison::Op::not_equal:
      return held != given;
    case Comparison::Op::less:
      return held < given;
    case Comparison::Op::less_equal:
      return held <= given;
    case Comparison::Op::greater:
      return held > given;
    case Comparison::Op::greater_equal:
      return held >= given;
  }
  return false;
}

/// As in a selector, a plain scalar compares with an optional one only if that has a value.
bool value_satisfies(const Value& value, const Comparison& comparison) {
  const FieldRef& field = comparison.field;
  const Scalar held = value.get(field.full_name().substr(field.type->name().size() + 1));
  if (type_of(held) == type_of(comparison.value)) {
    return compare_scalars(held, comparison.op, comparison.value);
  }
  const PackedView optional(field.shape(), std::get<Packed>(held));
  return optional.size() != 0 &&
         compare_scalars(optional[0].value(), comparison.op, comparison.value);
}

[[noreturn]] void abort_update(const Comparison& comparison, std::optional<Entity> entity) {
  throw StatusError(
      Code::aborted,
      fmt::format("the expectation on {} does not hold{}", comparison.field.full_name(),
                  entity ? fmt::format(" for entity {}", entity->id()) : ""));
}

void require_of_relations(const World& world, const UpdateWrite& update,
                          const Comparison& comparison) {
  for (const Amendment& amendment : update.amend) {
    if (amendment.type != comparison.field.type) continue;
    for (const Entity source : update.entities) {
      if (value_satisfies(amended_relation(world, source, amendment), comparison)) continue;
      abort_update(comparison, source);
    }
  }
}

}  // namespace

Value amended_relation(const World& world, Entity source, const Amendment& amendment) {
  std::optional<Value> value;
  if (world.alive(amendment.target))
    value = world.relation(source, amendment.target, *amendment.type);
  if (value) return std::move(*value);
  throw StatusError(Code::not_found, fmt::format("entity {} has no {} to entity {}", source.id(),
                                                 amendment.type->name(), amendment.target.id()));
}

void require_expectations(const World& world, const UpdateWrite& update) {
  std::map<const Type*, Value> resources;
  for (const Comparison& comparison : update.expect) {
    const Type& type = *comparison.field.type;
    if (type.kind() == Kind::resource) {
      if (!resources.contains(&type)) resources.emplace(&type, world.resource(type));
      if (!value_satisfies(resources.at(&type), comparison)) abort_update(comparison, {});
    } else if (type.kind() == Kind::relation) {
      require_of_relations(world, update, comparison);
    } else {
      const Selector selector{.where = {comparison}};
      for (const Entity entity : update.entities) {
        if (!world.matches(entity, selector)) abort_update(comparison, entity);
      }
    }
  }
}

}  // namespace orrery::server
