#include "players/player_schema.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "state/field_json.hpp"

namespace orrery::server {
namespace {

template <class Range, class Spell>
std::string json_list(const Range& items, Spell spell) {
  std::vector<std::string> each;
  each.reserve(items.size());
  for (const auto& item : items) each.push_back(spell(item));
  return fmt::format("[{}]", fmt::join(each, ","));
}

std::string shown_json(const host::ShownType& shown) {
  const Type& type = *shown.type;
  std::string fields = json_list(shown.fields, [&](const host::ShownType::Field& field) {
    return field_json(type.fields()[field.index], Defaults::left_out, field.precision);
  });
  if (type.kind() == Kind::relation) {
    fields =
        fmt::format(R"([{{"name":"","type":{{"map":{{"struct":{}}},"key":"entity"}}}}])", fields);
  }
  const std::string_view kind = type.kind() < Kind::relation ? "component" : to_string(type.kind());
  return fmt::format(R"({{"name":{},"kind":"{}","fields":{}}})", json_string(type.name()), kind,
                     fields);
}

std::string input_json(const Type* input) {
  const Type* const reply = input->reply();
  return fmt::format(
      R"({{"name":{},"fields":{}{}}})", json_string(input->name()),
      fields_json(input->fields(), Defaults::given),
      reply == nullptr ? "" : R"(,"reply":)" + fields_json(reply->fields(), Defaults::left_out));
}

std::string event_json(const host::SentEvent& event) {
  return fmt::format(R"({{"name":{},"fields":{}}})", json_string(event.type->name()),
                     fields_json(event.type->fields(), Defaults::left_out));
}

Reach reach_of(const host::ShownType& shown, bool has_range) {
  using Audience = host::ShownType::Audience;
  if (shown.audience == Audience::owner) return Reach::own;
  const bool by_range =
      has_range && shown.audience == Audience::in_range && shown.type->kind() != Kind::resource;
  return by_range ? Reach::nearby : Reach::everywhere;
}

PlayerSchema::Replicated replicated_of(const host::ShownType& shown, Reach reach) {
  PlayerSchema::Replicated replicated{shown.type, shown.fields, shown.priority, reach};
  if (shown.type->kind() == Kind::relation) {
    replicated.blobs = 1;
    return replicated;
  }
  for (const host::ShownType::Field& field : shown.fields) {
    const bool is_blob = travels_as_bytes(shown.type->fields()[field.index].type());
    ++(is_blob ? replicated.blobs : replicated.numbers);
  }
  return replicated;
}

}  // namespace

PlayerSchema::PlayerSchema(const host::PlayerRules& rules)
    : inputs(rules.inputs), axes(rules.axes), radius(rules.radius) {
  for (const host::ShownType& shown : rules.shown) {
    const std::size_t id = shown.type->id();
    if (index_by_id_.size() <= id) index_by_id_.resize(id + 1, -1);
    index_by_id_[id] = static_cast<int>(types.size());
    types.push_back(replicated_of(shown, reach_of(shown, !axes.empty())));
  }
  for (const Type* input : inputs) {
    if (input->reply() != nullptr) reply_layouts.insert(digest_of_layout(*input->reply()));
  }
  json =
      fmt::format(R"({{"types":{},"inputs":{},"events":{}}})", json_list(rules.shown, shown_json),
                  json_list(inputs, input_json), json_list(rules.events, event_json));
}

}  // namespace orrery::server
