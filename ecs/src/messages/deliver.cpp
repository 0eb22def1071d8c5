// Takes in the messages of another world.

#include <algorithm>

#include "image/group_image.hpp"
#include "image/hint_paths.hpp"
#include "messages/value_converter.hpp"
#include "orrery/worlds.hpp"
#include "schedule/app_state.hpp"
#include "schema/errors.hpp"
#include "schema/fields.hpp"
#include "schema/validation.hpp"

namespace orrery {
namespace detail {
namespace {

/// Reads the messages of one batch, by the schemas that came with it.
class MessageReader {
 public:
  MessageReader(AppState& state, std::span<const Bytes> types)
      : state_(state), encoded_types_(types) {}

  /// Queues the message. Throws Error, and queues nothing, if it does not fit this world.
  host::Delivery deliver(const std::string& from, std::span<const std::byte> body) {
    ImageReader in(host::stream_of(body));
    GivenType& given = read_type(in);
    if (given.target == nullptr) throw no_such_type(given.name);
    const bool takes_hand_off = require_accepted(*given.target);
    const Value value = given.converter->read(in);
    EntityGroup group = read_group(in, [&] { return read_value(in); });
    require_well_formed(in.at_end(), "it goes on after its end");
    if (takes_hand_off == group.members.empty()) {
      throw invalid_argument(value.type().name() + (takes_hand_off
                                                        ? " is accepted only with an entity"
                                                        : " is accepted only without an entity"));
    }
    const std::uint64_t arrival = state_.core.events.counts().emitted;
    Receipt receipt = state_.world.emit_tracked(value);
    state_.core.incoming.waiting.emplace(arrival,
                                         IncomingMessage{from, &value.type(), std::move(group)});
    return {arrival, std::move(receipt)};
  }

 private:
  /// One of the other world's types.
  struct GivenType {
    std::string name;
    std::vector<Field> fields;
    /// These two are null if this world has no such type.
    const Type* target = nullptr;
    std::unique_ptr<ValueConverter> converter{};
  };

  static Error no_such_type(const std::string& name) {
    return {Error::Code::not_found, "there is no type named " + quote(name)};
  }

  /// Returns whether the type is accepted with an entity.
  [[nodiscard]] bool require_accepted(const Type& type) const {
    const auto rule = state_.accepted_messages.find(&type);
    if (rule == state_.accepted_messages.end()) {
      throw invalid_argument(type.name() + " is not accepted from other worlds");
    }
    return rule->second;
  }

  GivenType& read_type(ImageReader& in) {
    const auto number = in.get<std::uint32_t>();
    require_well_formed(number < encoded_types_.size(),
                        "it names a type that it does not describe");
    const auto known = types_.find(number);
    if (known != types_.end()) return known->second;
    return types_.emplace(number, match_type(encoded_types_[number])).first->second;
  }

  [[nodiscard]] GivenType match_type(std::span<const std::byte> encoded) const {
    ImageReader in(host::stream_of(encoded));
    const Schema schema =
        validated({in.text(), in.get<Kind>(), in.fields()}, state_.core.options.max_fields);
    const TypeRegistry& registry = state_.core.registry;
    const auto exists = [&](std::string_view name) { return registry.find(name) != nullptr; };
    const Field as_field = Field::of(schema.name, FieldType::boolean);
    GivenType given{renamed({&as_field, 1}, state_.migration_hints.renames, exists).at(0),
                    flattened(schema.fields)};
    given.target = registry.find(given.name);
    if (given.target == nullptr) return given;
    if (family_of(given.target->kind()) != family_of(schema.kind)) {
      throw wrong_kind(*given.target, "of the kind " + std::string(to_string(schema.kind)));
    }
    given.converter =
        std::make_unique<ValueConverter>(*given.target, given.fields, state_.migration_hints);
    return given;
  }

  std::optional<Value> read_value(ImageReader& in) {
    GivenType& given = read_type(in);
    if (given.converter) return given.converter->read(in);
    if (std::ranges::count(state_.migration_hints.discards, given.name) == 0) {
      throw no_such_type(given.name);
    }
    std::ignore = read_row(in, given.fields);
    return std::nullopt;
  }

  AppState& state_;
  std::span<const Bytes> encoded_types_;
  std::map<std::uint32_t, GivenType> types_;
};

host::Delivery refused(Verdict::Outcome outcome, std::string reason) {
  const auto receipt = std::make_shared<ReceiptState>();
  receipt->complete({outcome, std::move(reason), {}});
  return {UINT64_MAX, Receipt(receipt)};
}

}  // namespace
}  // namespace detail

void Worlds::accept(const Type& type, bool hand_off) {
  const auto [rule, is_new] = detail::AppState::of(app_).accepted_messages.emplace(&type, hand_off);
  if (rule->second == hand_off) return;
  throw detail::invalid_argument(type.name() +
                                 " cannot be accepted both with an entity and without one");
}

std::vector<host::Delivery> host::deliver_messages(
    App& app, const std::string& from, const EncodedMessages& encoded,
    const std::map<MessageId, std::string>& refusals) {
  detail::MessageReader reader(detail::AppState::of(app), encoded.types);
  std::vector<Delivery> deliveries;
  deliveries.reserve(encoded.messages.size());
  for (const auto& [id, body] : encoded.messages) {
    if (const auto refusal = refusals.find(id); refusal != refusals.end()) {
      deliveries.push_back(detail::refused(Verdict::Outcome::cancelled, refusal->second));
      continue;
    }
    try {
      deliveries.push_back(reader.deliver(from, body));
    } catch (const detail::Malformed& error) {
      deliveries.push_back(detail::refused(
          Verdict::Outcome::invalid, std::string("the message is malformed: ") + error.flaw()));
    } catch (const Error& error) {
      deliveries.push_back(
          detail::refused(Verdict::Outcome::invalid,
                          "in the world " + quote(app.world().name()) + ", " + error.what()));
    }
  }
  return deliveries;
}

const host::Arrivals& host::arrivals(const App& app) {
  return detail::AppState::of(app).core.incoming.arrivals;
}

}  // namespace orrery
