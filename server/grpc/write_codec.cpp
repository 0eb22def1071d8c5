#include "grpc/write_codec.hpp"

#include <algorithm>
#include <orrery/host/quote.hpp>
#include <set>

#include "grpc/column_codec.hpp"
#include "grpc/edit_codec.hpp"
#include "grpc/outcome_codec.hpp"
#include "grpc/request_parser.hpp"
#include "grpc/schema_codec.hpp"
#include "grpc/selector_codec.hpp"
#include "grpc/services.hpp"
#include "state/plugin_loader.hpp"
#include "state/rows.hpp"
#include "state/value_size.hpp"

namespace orrery::server {
namespace {

using WireStructs = google::protobuf::Map<std::string, google::protobuf::Struct>;

constexpr std::size_t max_spawn_count = 500'000;

/// A small request can ask for a great deal: a long string, or many relations, for each of many
/// entities. This adds up what it would write, and refuses it as soon as that is too much.
class WriteSize {
 public:
  WriteSize(std::size_t entities, const Limits& limits)
      : entities_(std::max<std::size_t>(entities, 1)), limit_(limits.write_bytes) {}

  /// Counts one step that is done to every entity, and what it stores in each.
  void add_step(std::size_t stored_bytes = 0) {
    constexpr std::size_t step_bytes = 32;
    bytes_ += entities_ * (step_bytes + stored_bytes);
    require_at_most(bytes_, limit_, "the size in bytes of what this would write",
                    "limits.write_bytes");
  }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

 private:
  std::size_t entities_;
  std::uint64_t limit_;
  std::uint64_t bytes_ = 0;
};

/// Counts the compound fields of a value that the request did not spell out, such as a bundle's.
void charge_compound_fields(const Value& value, const DecodeContext& context) {
  const std::span fields = value.type().fields();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].type() != FieldType::compound) continue;
    context.values.take(memory_bytes(value.get(i), fields[i].shape), value.type().name());
  }
}

/// Merges values into one patch for each type, so that an observer sees only the final result.
class Patches {
 public:
  explicit Patches(const DecodeContext& context) : context_(context) {}

  void add(const Bundle& bundle) {
    for (const Value& value : bundle.components) {
      charge_compound_fields(value, context_);
      changes_.emplace(value.type().name(), Change{Patch(value)});
    }
  }

  void add(const WireStructs& structs, const KindRange& kinds) {
    for (const auto* entry : sorted_entries(structs)) {
      const Type& type = context_.catalog.type(entry->first, kinds);
      Change& change = change_of(type);
      for (auto& [field, edit] : decode_struct(entry->second, type, context_)) {
        add(change, {{&type, field}, std::move(edit)}, 1);
      }
    }
  }

  /// Returns the number of rows, which is `rows` if that is given and else the first column's.
  std::optional<std::size_t> add(const WireColumns& columns, std::optional<std::size_t> rows) {
    std::set<std::string_view> seen;
    std::map<std::pair<std::string_view, std::size_t>, FieldEdit> edits;
    for (const v1::Column& column : columns) {
      const FieldRef field = context_.catalog.field(column.field());
      if (!seen.insert(column.field()).second) refuse("{} has two columns", column.field());
      FieldEdit& edit = edits[{field.type->name(), field.index}];
      edit.field = {field.type, field.index};
      edit.shared = false;
      const std::size_t count = decode_column(column, field, context_, edit.edit);
      if (rows && count != *rows) {
        refuse("the column {} has {} values, for {} entities", column.field(), count, *rows);
      }
      rows = count;
    }
    for (auto& [key, edit] : edits) {
      Change& change = change_of(*edit.field.type);
      add(change, std::move(edit), *rows);
    }
    return rows;
  }

  /// Applies the edits to the defaults, as for new entities.
  void resolve_edits(std::size_t rows) {
    for (auto& [name, change] : changes_) {
      for (const FieldEdit& edit : std::exchange(change.edits, {})) {
        resolve_edit(edit, rows, nullptr, context_.values, change.patch);
      }
    }
  }

  void take_edits(std::vector<FieldEdit>& out) {
    for (auto& [name, change] : changes_) std::ranges::move(change.edits, std::back_inserter(out));
  }

  /// Returns the patches by type name. A replay keeps that order, but not ids or a map's order.
  std::vector<Patch> take(WriteSize& size) {
    std::vector<Patch> result;
    for (auto& [name, change] : changes_) {
      size.add_step(shared_bytes(change.patch));
      result.push_back(std::move(change.patch));
    }
    return result;
  }

 private:
  struct Change {
    Patch patch;
    /// Those that need the value that they change. They apply after the patch, in order.
    std::vector<FieldEdit> edits{};
  };

  Change& change_of(const Type& type) {
    return changes_.try_emplace(type.name(), Change{Patch(type)}).first->second;
  }

  void add(Change& change, FieldEdit given, std::size_t rows) {
    const FieldRef& field = given.field;
    if (field.field().type() != FieldType::compound) {
      auto& action = given.edit.action;
      given.shared ? change.patch.set(field, std::get<Scalar>(action))
                   : change.patch.set(field, std::get<Column>(std::move(action)));
    } else if (given.edit.replaces()) {
      std::erase_if(change.edits, [&](const FieldEdit& earlier) { return earlier.field == field; });
      replace_field(given, rows, context_.values, change.patch);
    } else {
      change.edits.push_back(std::move(given));
    }
  }

  /// What each entity may store, apart from the values of columns.
  static std::size_t shared_bytes(const Patch& patch) {
    std::size_t bytes = memory_bytes(Value(patch.type()));
    for (const Patch::Entry& entry : patch.entries()) {
      if (!entry.shared) continue;
      const Shape& shape = patch.type().fields()[entry.field].shape;
      bytes += memory_bytes(entry.values.at(0), shape) - inline_bytes(shape);
    }
    return bytes;
  }

  const DecodeContext& context_;
  std::map<std::string_view, Change> changes_;
};

Value decode_link_value(const v1::Relation& relation, const DecodeContext& context) {
  Value value(context.catalog.type(relation.type(), relation_kinds));
  edit_fields(value, decode_struct(relation.value(), value.type(), context), context.values);
  charge_compound_fields(value, context);
  return value;
}

std::vector<RelationValue> decode_links(
    const google::protobuf::RepeatedPtrField<v1::Relation>& relations, const DecodeContext& context,
    WriteSize& size) {
  std::vector<RelationValue> links;
  for (const v1::Relation& relation : relations) {
    Value value = decode_link_value(relation, context);
    constexpr std::size_t index_bytes = 128;
    size.add_step(index_bytes + memory_bytes(value));
    links.push_back({Entity(relation.target()), std::move(value)});
  }
  return links;
}

std::vector<Amendment> decode_amendments(const v1::UpdateRequest& request,
                                         const DecodeContext& context, WriteSize& size) {
  std::vector<Amendment> amendments;
  std::set<std::pair<const Type*, std::uint64_t>> seen;
  for (const v1::Relation& relation : request.amend()) {
    const Type& type = context.catalog.type(relation.type(), relation_kinds);
    if (!seen.emplace(&type, relation.target()).second) {
      refuse("{} to entity {} is amended twice", type.name(), relation.target());
    }
    size.add_step(memory_bytes(Value(type)));
    amendments.push_back(
        {&type, Entity(relation.target()), decode_struct(relation.value(), type, context)});
  }
  return amendments;
}

/// Refuses an expectation that has nothing to be about, since it would always hold.
void require_subject(const Comparison& comparison, const UpdateWrite& update, bool sets_resources) {
  const Type& type = *comparison.field.type;
  if (type.kind() != Kind::resource && update.entities.empty() && sets_resources) {
    refuse("`expect` on {} is about `entities`, and with none it would not guard the resources",
           type.name());
  }
  if (type.kind() == Kind::relation &&
      std::ranges::count(update.amend, &type, &Amendment::type) == 0) {
    refuse("`expect` on {} is about the relations in `amend`, which has none of them", type.name());
  }
}

void refuse_repeated_entities(std::vector<Entity> entities) {
  std::ranges::sort(entities);
  const auto repeated = std::ranges::adjacent_find(entities);
  if (repeated != entities.end()) refuse("entity {} is listed twice", repeated->id());
}

/// A journalled write passed the limits in force at the time, so the present ones do not apply.
Write decode_recorded(const std::shared_ptr<const Request>& request, const Catalog& catalog,
                      host::Format format) {
  static const auto blanks = []<std::size_t... I>(std::index_sequence<I...>) {
    return std::array{WriteRequests(std::in_place_index<I>)...};
  }(std::make_index_sequence<std::variant_size_v<WriteRequests>>{});
  constexpr std::uint64_t any = std::numeric_limits<std::uint64_t>::max();
  const Limits none{.decoded_bytes = any,
                    .write_bytes = any,
                    .input_bytes = any,
                    .fields = any,
                    .string_bytes = any,
                    .elements = any,
                    .value_bytes = any,
                    .depth = any,
                    .asset_bytes = any};
  const auto decode = [&](auto message) -> Write::Action {
    parse_request(request->message, message, none);
    return decode_action(message, {.catalog = catalog,
                                   .limits = none,
                                   .format_1 = format == host::Format::v1,
                                   .recorded_invalid = request->invalid});
  };
  return {.action = std::visit(decode, blanks.at(static_cast<std::size_t>(request->method) - 1)),
          .request_id = request->id,
          .fingerprint = request->fingerprint,
          .request = request};
}

}  // namespace

const WireCodec wire_codec{decode_recorded, encode_verdicts};

SpawnWrite decode_action(const v1::SpawnRequest& request, const DecodeContext& context) {
  Patches patches(context);
  if (!request.bundle().empty()) patches.add(context.catalog.bundle(request.bundle()));
  patches.add(request.components(), component_kinds);
  const auto asked = request.count() == 0 ? std::nullopt : std::optional(request.count());
  const std::size_t count = patches.add(request.columns(), asked).value_or(1);
  require_at_most(count, max_spawn_count, "the count of entities to spawn");
  patches.resolve_edits(count);

  WriteSize size(count, context.limits);
  return {count, patches.take(size), decode_links(request.relations(), context, size),
          size.bytes()};
}

DespawnWrite decode_action(const v1::DespawnRequest& request, const DecodeContext& context) {
  if (int{request.entities_size() > 0} + int{request.has_selector()} + int{request.all()} > 1) {
    refuse("give only one of entities, selector and all");
  }
  if (request.all()) return {.selector = Selector{}};
  if (!request.has_selector()) {
    return {.entities = decode_entities(request.entities()),
            .ignore_missing = request.ignore_missing()};
  }
  Selector selector = decode_selector(request.selector(), context);
  if (!selector.has_terms()) {
    refuse("the selector has no term; to despawn every entity, set `all`");
  }
  return {.selector = std::move(selector)};
}

UpdateWrite decode_action(const v1::UpdateRequest& request, const DecodeContext& context) {
  UpdateWrite update{.entities = decode_entities(request.entities())};
  refuse_repeated_entities(update.entities);
  WriteSize size(update.entities.size(), context.limits);

  update.amend = decode_amendments(request, context, size);
  require_at_most(request.expect_size(), max_selector_terms, "the number of expectations");
  for (const v1::Comparison& comparison : request.expect()) {
    const Comparison& expected =
        update.expect.emplace_back(decode_comparison(comparison, stored_kinds, context));
    require_subject(expected, update, !request.resources().empty());
    const auto* compound = std::get_if<Packed>(&expected.value);
    const std::size_t tests =
        expected.field.type->kind() == Kind::relation ? update.amend.size() : 1;
    for (std::size_t i = 0; i < tests; ++i)
      size.add_step(compound == nullptr ? 0 : compound->bytes.size());
  }
  require_few_walks(update.expect);
  for (const std::string& name : request.remove()) {
    size.add_step();
    update.remove.push_back(&context.catalog.type(name, component_kinds));
  }
  for (const v1::RelationPattern& pattern : request.unrelate()) {
    size.add_step();
    update.unrelate.push_back(decode_pattern(pattern, context));
  }
  Patches components(context);
  components.add(request.set(), component_kinds);
  components.add(request.columns(), update.entities.size());
  components.take_edits(update.edits);
  update.set = components.take(size);
  update.relate = decode_links(request.relate(), context, size);
  update.bytes = size.bytes();

  Patches resources(context);
  resources.add(request.resources(), resource_kinds);
  WriteSize once(1, context.limits);
  resources.take_edits(update.edits);
  update.resources = resources.take(once);
  update.edit_budget = {context.limits, context.limits.write_bytes, "limits.write_bytes"};
  return update;
}

Schema decode_action(const v1::DefineTypeRequest& request, const DecodeContext& context) {
  return decode_schema(request.schema(), context);
}

EnableSystemWrite decode_action(const v1::SetSystemEnabledRequest& request,
                                const DecodeContext& /*context*/) {
  return {request.name(), request.enabled()};
}

AllowInputWrite decode_action(const v1::AllowInputRequest& request, const DecodeContext& context) {
  if (request.type().empty() == (request.sender() == 0)) refuse("give either a type or a sender");
  if (request.sender() != 0) return {.sender = Entity(request.sender())};
  return {.type = context.catalog.type(request.type(), event_kinds).name()};
}

CancelTimerWrite decode_action(const v1::CancelTimerRequest& request,
                               const DecodeContext& /*context*/) {
  return {TimerId{request.id()}};
}

PushAssetWrite decode_action(const v1::PushAssetRequest& request, const DecodeContext& context) {
  require_at_most(request.content().size(), context.limits.asset_bytes,
                  "the size in bytes of " + host::quote(request.name()), "limits.asset_bytes");
  return {request.name(), std::make_shared<const std::string>(request.content()),
          digest_of(request.content())};
}

}  // namespace orrery::server
