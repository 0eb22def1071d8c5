#include "store/encoding.hpp"

#include <stored.pb.h>

#include "wire/writes.hpp"

namespace orrery::server {
namespace {

bool parse_stored(std::string_view bytes, google::protobuf::MessageLite& message) {
  return bytes.size() <= INT_MAX &&
         message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

void store_rules(const Rules& rules, stored::Rules& out) {
  out.set_tick_rate(rules.tick_rate);
  out.set_chunk_bytes(rules.chunk_bytes);
  out.set_max_entities(rules.max_entities);
  for (const PluginRules& plugin : rules.plugins) {
    stored::Rules::Plugin& encoded = *out.add_plugins();
    encoded.set_name(plugin.name);
    encoded.set_version(plugin.version);
    encoded.set_digest(plugin.digest);
    for (const auto& [key, value] : plugin.settings) {
      stored::Rules::Setting& setting = *encoded.add_settings();
      setting.set_key(key);
      setting.set_value(value);
    }
  }
  for (const auto& [first, then] : rules.order) {
    stored::Rules::Edge& edge = *out.add_order();
    edge.set_first(first);
    edge.set_then(then);
  }
}

Rules rules_in(const stored::Rules& given) {
  Rules rules{given.tick_rate(), given.chunk_bytes(), given.max_entities()};
  for (const stored::Rules::Plugin& plugin : given.plugins()) {
    rules.plugins.push_back({plugin.name(), plugin.version(), plugin.digest()});
    for (const stored::Rules::Setting& setting : plugin.settings()) {
      rules.plugins.back().settings[setting.key()] = setting.value();
    }
  }
  for (const auto& edge : given.order()) rules.order.push_back({edge.first(), edge.then()});
  return rules;
}

template <class Holder>
void store_id(const std::string& id, const Fingerprint& fingerprint, Holder& out) {
  if (id.empty()) return;
  out.mutable_id()->set_id(id);
  out.mutable_id()->set_fingerprint_high(fingerprint[0]);
  out.mutable_id()->set_fingerprint_low(fingerprint[1]);
}

Fingerprint fingerprint_in(const stored::RequestId& id) {
  return {id.fingerprint_high(), id.fingerprint_low()};
}

void store_stamp(const Stamp& stamp, stored::Stamp& out) {
  out.set_timeline(stamp.timeline);
  out.set_revision(stamp.revision);
  out.set_tick(stamp.tick);
  out.set_schema_version(stamp.schema_version);
}

Stamp stamp_in(const stored::Stamp& stamp) {
  return {stamp.timeline(), stamp.revision(), stamp.tick(), stamp.schema_version()};
}

void store_settled(const RequestIds::Settled& settled, stored::Checkpoint::Settled& out) {
  const Outcome& outcome = *settled.outcome;
  store_id(settled.id, settled.fingerprint, out);
  store_stamp(outcome.stamp, *out.mutable_stamp());
  for (const Entity entity : outcome.spawned) out.add_spawned(entity.id());
  out.set_despawned(outcome.despawned);
  v1::EmitResponse verdicts;
  encode_outcome(outcome, verdicts);
  out.set_verdicts(verdicts.SerializeAsString());
  out.set_bytes(settled.bytes);
}

RequestIds::Settled settled_in(const stored::Checkpoint::Settled& given) {
  Outcome outcome{.stamp = stamp_in(given.stamp()),
                  .spawned = std::vector<Entity>(given.spawned().begin(), given.spawned().end()),
                  .despawned = given.despawned(),
                  .encoded_verdicts = given.verdicts()};
  return {given.id().id(), fingerprint_in(given.id()),
          std::make_shared<const Outcome>(std::move(outcome)), given.bytes()};
}

}  // namespace

std::string encode_entry(const Entry& entry) {
  stored::Record record;
  record.set_revision(entry.stamp.revision);
  record.set_tick(entry.stamp.tick);
  record.set_check(entry.check);
  if (const auto* ticked = std::get_if<Entry::Ticked>(&entry.cause)) {
    record.set_tick_slices(ticked->slices);
  } else if (const auto* wrote = std::get_if<Entry::Wrote>(&entry.cause)) {
    const Request& request = **wrote;
    record.mutable_write()->set_method(static_cast<std::uint32_t>(request.method));
    record.mutable_write()->set_request(request.message);
    store_id(request.id, request.fingerprint, *record.mutable_write());
  } else {
    store_rules(*std::get<Entry::Changed>(entry.cause), *record.mutable_rules());
  }
  return record.SerializeAsString();
}

std::optional<Entry> decode_entry(std::string_view bytes) {
  stored::Record record;
  if (!parse_stored(bytes, record)) return std::nullopt;
  Entry entry{.stamp = {.revision = record.revision(), .tick = record.tick()},
              .check = record.check()};
  if (record.has_tick_slices()) {
    entry.cause = Entry::Ticked{record.tick_slices()};
  } else if (record.has_rules()) {
    entry.cause = std::make_shared<const Rules>(rules_in(record.rules()));
  } else {
    if (record.write().method() - 1 >= std::variant_size_v<WriteRequests>) return std::nullopt;
    stored::Record::Write& write = *record.mutable_write();
    entry.cause = std::make_shared<const Request>(
        Request{static_cast<Request::Method>(write.method()), std::move(*write.mutable_request()),
                write.id().id(), fingerprint_in(write.id())});
  }
  return entry;
}

std::string encode_checkpoint(const Checkpoint& checkpoint) {
  stored::Checkpoint out;
  store_stamp(checkpoint.stamp, *out.mutable_stamp());
  out.set_tick_revision(checkpoint.tick_revision);
  store_rules(checkpoint.rules, *out.mutable_rules());
  for (const auto& settled : checkpoint.requests) store_settled(*settled, *out.add_requests());
  for (const Checkpoint::Waiting& call : checkpoint.waiting) {
    stored::Checkpoint::Waiting& waiting = *out.add_waiting();
    waiting.set_inputs(call.inputs);
    store_id(call.request_id, call.fingerprint, waiting);
  }
  return out.SerializeAsString();
}

std::optional<Checkpoint> decode_checkpoint(std::string_view bytes) {
  stored::Checkpoint given;
  if (!parse_stored(bytes, given)) return std::nullopt;
  Checkpoint checkpoint{stamp_in(given.stamp()), given.tick_revision(), rules_in(given.rules())};
  for (const stored::Checkpoint::Settled& settled : given.requests()) {
    checkpoint.requests.push_back(std::make_shared<RequestIds::Settled>(settled_in(settled)));
  }
  for (const stored::Checkpoint::Waiting& call : given.waiting()) {
    checkpoint.waiting.push_back({call.inputs(), call.id().id(), fingerprint_in(call.id())});
  }
  return checkpoint;
}

}  // namespace orrery::server
