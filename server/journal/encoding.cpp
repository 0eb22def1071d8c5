#include "journal/encoding.hpp"

#include <stored.pb.h>

#include <span>

#include "journal/message_encoding.hpp"
#include "journal/player_encoding.hpp"
#include "state/plugin_loader.hpp"

namespace orrery::server {
namespace {

bool parse_stored(std::string_view bytes, google::protobuf::MessageLite& message) {
  return bytes.size() <= INT_MAX &&
         message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

void store_config(const SimulationConfig& config, stored::SimulationConfig& out) {
  out.set_tick_rate(config.tick_rate);
  out.set_chunk_bytes(config.chunk_bytes);
  out.set_max_entities(config.max_entities);
  for (const PluginConfig& plugin : config.plugins) {
    stored::SimulationConfig::Plugin& encoded = *out.add_plugins();
    encoded.set_name(plugin.name);
    encoded.set_version(plugin.version);
    encoded.set_digest(plugin.digest);
    for (const auto& [key, value] : plugin.settings) {
      stored::SimulationConfig::Setting& setting = *encoded.add_settings();
      setting.set_key(key);
      setting.set_value(value);
    }
  }
  for (const auto& [first, then] : config.order) {
    stored::SimulationConfig::Edge& edge = *out.add_order();
    edge.set_first(first);
    edge.set_then(then);
  }
  out.mutable_discards()->Assign(config.discards.begin(), config.discards.end());
  for (const Asset& asset : config.assets) {
    stored::SimulationConfig::Asset& encoded = *out.add_assets();
    encoded.set_name(asset.name);
    encoded.set_content(*asset.content);
    encoded.set_file_digest(asset.file_digest);
  }
  const MessagingConfig& messaging = config.messaging;
  out.set_world_name(messaging.name);
  out.mutable_other_worlds()->Assign(messaging.others.begin(), messaging.others.end());
  out.set_outbox_bytes(messaging.outbox_bytes);
}

SimulationConfig load_config(const stored::SimulationConfig& given) {
  SimulationConfig config{given.tick_rate(), given.chunk_bytes(), given.max_entities()};
  for (const stored::SimulationConfig::Plugin& plugin : given.plugins()) {
    config.plugins.push_back({plugin.name(), plugin.version(), plugin.digest()});
    for (const stored::SimulationConfig::Setting& setting : plugin.settings()) {
      config.plugins.back().settings[setting.key()] = setting.value();
    }
  }
  for (const auto& edge : given.order()) config.order.push_back({edge.first(), edge.then()});
  config.discards.assign(given.discards().begin(), given.discards().end());
  for (const stored::SimulationConfig::Asset& asset : given.assets()) {
    config.assets.push_back({asset.name(), std::make_shared<const std::string>(asset.content()),
                             digest_of(asset.content()), asset.file_digest()});
  }
  config.messaging = {given.world_name(),
                      {given.other_worlds().begin(), given.other_worlds().end()},
                      given.outbox_bytes()};
  return config;
}

template <class Holder>
void store_id(const std::string& id, const Fingerprint& fingerprint, Holder& out) {
  if (id.empty()) return;
  out.mutable_id()->set_id(id);
  out.mutable_id()->set_fingerprint_high(fingerprint[0]);
  out.mutable_id()->set_fingerprint_low(fingerprint[1]);
}

Fingerprint load_fingerprint(const stored::RequestId& id) {
  return {id.fingerprint_high(), id.fingerprint_low()};
}

template <class Holder>
void store_invalid(std::span<const InvalidInputs> invalid, Holder& out) {
  for (const InvalidInputs& run : invalid) {
    stored::InvalidInputs& encoded = *out.add_invalid();
    encoded.set_first(run.first);
    encoded.set_count(run.count);
    encoded.set_reason(run.reason);
  }
}

template <class Holder>
std::vector<InvalidInputs> load_invalid(const Holder& given) {
  std::vector<InvalidInputs> invalid;
  invalid.reserve(given.invalid_size());
  for (const stored::InvalidInputs& run : given.invalid()) {
    invalid.push_back({run.first(), run.count(), run.reason()});
  }
  return invalid;
}

std::vector<RequestLog::Block> load_format_1_requests(const stored::Checkpoint& given) {
  RequestLog log;
  for (const stored::Checkpoint::Completed& each : given.requests()) {
    const Outcome outcome{
        .stamp = decode_stamp(each.stamp()),
        .spawned = std::vector<Entity>(each.spawned().begin(), each.spawned().end()),
        .despawned = each.despawned()};
    log.append(RequestLog::key_of(each.id().id()), load_fingerprint(each.id())[0], {}, outcome,
               each.verdicts());
  }
  return log.share();
}

std::optional<RequestIds::Saved> load_requests(stored::Checkpoint& given) {
  RequestIds::Saved saved{std::chrono::milliseconds(given.request_milliseconds()),
                          load_format_1_requests(given)};
  for (std::string& bytes : *given.mutable_request_blocks()) {
    std::optional<RequestLog::Block> block = RequestLog::parse(std::move(bytes));
    if (!block) return std::nullopt;
    saved.blocks.push_back(*std::move(block));
  }
  return saved;
}

/// Joined messages parse as one. Joining a block at a time saves a second copy of them all.
void append_request_blocks(std::span<const RequestLog::Block> blocks, std::string& encoded) {
  constexpr std::size_t max_field_header_bytes = 8;
  std::size_t size = encoded.size();
  for (const RequestLog::Block& block : blocks) size += max_field_header_bytes + block.bytes.size();
  encoded.reserve(size);
  for (const RequestLog::Block& block : blocks) {
    stored::Checkpoint part;
    part.add_request_blocks(block.bytes.data(), block.bytes.size());
    part.AppendToString(&encoded);
  }
}

void store_blame(const Blame& blame, stored::Record::Blame& out) {
  out.set_crash(blame.crash);
  out.set_type(blame.type);
  out.set_position(static_cast<std::int64_t>(blame.arrival));
  out.set_digest(blame.digest);
  out.set_timer(static_cast<std::uint64_t>(blame.timer));
  out.set_sender(blame.sender.id());
  out.set_reason(blame.reason);
  out.set_counts(blame.counts);
}

Blame load_blame(const stored::Record::Blame& given) {
  return {given.crash(),  given.type(),           static_cast<std::uint64_t>(given.position()),
          given.digest(), TimerId{given.timer()}, Entity(given.sender()),
          given.reason(), given.counts()};
}

void store_crashes(const InputCrashes& crashes, stored::Checkpoint& out) {
  for (const auto& [name, type] : crashes.by_type) {
    stored::Checkpoint::InputCrashes& encoded = *out.add_input_crashes();
    encoded.set_type(name);
    encoded.set_without_sender(type.without_sender);
    for (const Entity sender : type.senders) encoded.add_senders(sender.id());
  }
  for (const auto& [entity, sender] : crashes.by_sender) {
    stored::Checkpoint::SenderCrashes& encoded = *out.add_sender_crashes();
    encoded.set_sender(entity.id());
    encoded.set_crashes(sender.crashes);
  }
  for (const auto& [name, account] : crashes.by_account) {
    stored::Checkpoint::AccountCrashes& encoded = *out.add_account_crashes();
    encoded.set_account(name);
    encoded.set_crashes(account.crashes);
    encoded.set_type(account.type);
    encoded.set_sender(account.sender.id());
  }
  out.set_last_blamed(crashes.last_blamed);
}

InputCrashes load_crashes(const stored::Checkpoint& given) {
  InputCrashes crashes{.last_blamed = given.last_blamed()};
  for (const stored::Checkpoint::InputCrashes& input : given.input_crashes()) {
    InputCrashes::OfType& type = crashes.by_type[input.type()];
    type.without_sender = input.without_sender();
    for (const std::uint64_t sender : input.senders()) type.senders.emplace(sender);
  }
  for (const stored::Checkpoint::SenderCrashes& sender : given.sender_crashes()) {
    crashes.by_sender[Entity(sender.sender())] = {sender.crashes()};
  }
  for (const stored::Checkpoint::AccountCrashes& each : given.account_crashes()) {
    crashes.by_account[each.account()] = {{each.crashes()}, each.type(), Entity(each.sender())};
  }
  return crashes;
}

void store_history(const History& history, stored::Checkpoint& out) {
  for (const History::Timeline& timeline : history.timelines) {
    stored::Checkpoint::Timeline& encoded = *out.add_timelines();
    encoded.set_id(timeline.id);
    encoded.set_first_revision(timeline.first_revision);
  }
  out.set_epoch(history.epoch);
}

History load_history(const stored::Checkpoint& given) {
  History history{.last_revision = given.stamp().revision(), .epoch = given.epoch()};
  for (const stored::Checkpoint::Timeline& timeline : given.timelines()) {
    history.timelines.push_back({timeline.id(), timeline.first_revision()});
  }
  // Format 1 knows only the timeline of its last revision.
  if (history.timelines.empty()) history.extend_to(decode_stamp(given.stamp()));
  return history;
}

}  // namespace

std::string encode_record(const Record& record) {
  stored::Record message;
  message.set_revision(record.stamp.revision);
  message.set_tick(record.stamp.tick);
  message.set_checksum(record.checksum);
  message.mutable_writer_tags()->Add(record.writer_tags.begin(), record.writer_tags.end());
  message.set_request_milliseconds(record.request_time.count());
  message.set_wall_milliseconds(record.wall_time.time_since_epoch().count());
  if (record.secret) message.mutable_secret()->Add(record.secret->begin(), record.secret->end());
  message.set_format(static_cast<std::uint32_t>(record.format));
  if (const auto* tick = std::get_if<Record::Tick>(&record.cause)) {
    message.set_tick_slices(tick->checksum_slices);
  } else if (const auto* request_ptr = std::get_if<Record::Write>(&record.cause)) {
    const Request& request = **request_ptr;
    message.mutable_write()->set_method(static_cast<std::uint32_t>(request.method));
    message.mutable_write()->set_request(request.message);
    message.mutable_write()->set_file_digest(request.file_digest);
    store_id(request.id, request.fingerprint, *message.mutable_write());
    store_invalid(request.invalid, *message.mutable_write());
  } else if (const auto* blame = std::get_if<Record::Blame>(&record.cause)) {
    store_blame(**blame, *message.mutable_blame());
  } else if (const auto* batch = std::get_if<Record::Players>(&record.cause)) {
    store_batch(**batch, *message.mutable_players());
  } else if (const auto* messages = std::get_if<Record::Messages>(&record.cause)) {
    store_batch(**messages, *message.mutable_messages());
  } else if (const auto* epoch = std::get_if<Record::Epoch>(&record.cause)) {
    message.set_epoch(epoch->number);
  } else {
    store_config(*std::get<Record::Migration>(record.cause), *message.mutable_config());
  }
  return message.SerializeAsString();
}

std::optional<Record> decode_record(std::string_view bytes) {
  stored::Record message;
  if (!parse_stored(bytes, message)) return std::nullopt;
  if (message.format() > static_cast<std::uint32_t>(host::Format::current)) return std::nullopt;
  Record record{.stamp = {.revision = message.revision(), .tick = message.tick()},
                .checksum = message.checksum(),
                .format = static_cast<host::Format>(std::max(message.format(), 1U)),
                .request_time = std::chrono::milliseconds(message.request_milliseconds())};
  record.writer_tags.assign(message.writer_tags().begin(), message.writer_tags().end());
  record.wall_time = WallTime(std::chrono::milliseconds(message.wall_milliseconds()));
  if (!message.secret().empty()) {
    WorldSecret secret;
    if (std::ssize(secret) != message.secret_size()) return std::nullopt;
    std::ranges::copy(message.secret(), secret.begin());
    record.secret = std::make_shared<const WorldSecret>(secret);
  }
  if (message.has_tick_slices()) {
    record.cause = Record::Tick{message.tick_slices()};
  } else if (message.has_blame()) {
    record.cause = std::make_shared<const Blame>(load_blame(message.blame()));
  } else if (message.has_players()) {
    std::optional<PlayerBatch> batch = load_batch(message.players());
    if (!batch) return std::nullopt;
    record.cause = std::make_shared<const PlayerBatch>(*std::move(batch));
  } else if (message.has_messages()) {
    std::optional<MessageBatch> batch = load_batch(message.messages());
    if (!batch) return std::nullopt;
    record.cause = std::make_shared<const MessageBatch>(*std::move(batch));
  } else if (message.has_epoch()) {
    record.cause = Record::Epoch{message.epoch()};
  } else if (message.has_config()) {
    record.cause = std::make_shared<const SimulationConfig>(load_config(message.config()));
  } else {
    if (message.write().method() - 1 >= std::variant_size_v<Write::Action>) return std::nullopt;
    stored::Record::Write& write = *message.mutable_write();
    record.cause = std::make_shared<const Request>(Request{
        static_cast<Request::Method>(write.method()), std::move(*write.mutable_request()),
        write.id().id(), load_fingerprint(write.id()), write.file_digest(), load_invalid(write)});
  }
  return record;
}

std::string encode_checkpoint(const Checkpoint& checkpoint) {
  stored::Checkpoint out;
  encode_stamp(checkpoint.stamp, *out.mutable_stamp());
  out.set_tick_revision(checkpoint.tick_revision);
  store_config(checkpoint.config, *out.mutable_config());
  out.set_request_milliseconds(checkpoint.requests.time.count());
  for (const PendingEmit& emit : checkpoint.pending_emits) {
    stored::Checkpoint::PendingEmit& pending = *out.add_pending_emits();
    pending.set_inputs(emit.inputs);
    pending.mutable_batches()->Add(emit.layout.batches.begin(), emit.layout.batches.end());
    store_invalid(emit.layout.invalid, pending);
    store_id(emit.request_id, emit.fingerprint, pending);
  }
  store_crashes(checkpoint.input_crashes, out);
  store_players(checkpoint.players, *out.mutable_players());
  store_history(checkpoint.history, out);
  store_messaging(checkpoint.messaging, *out.mutable_messaging());
  std::string encoded = out.SerializeAsString();
  append_request_blocks(checkpoint.requests.blocks, encoded);
  return encoded;
}

std::optional<Checkpoint> decode_checkpoint(std::string_view bytes) {
  stored::Checkpoint given;
  if (!parse_stored(bytes, given)) return std::nullopt;
  Checkpoint checkpoint{decode_stamp(given.stamp()), given.tick_revision(),
                        load_config(given.config())};
  std::optional<RequestIds::Saved> requests = load_requests(given);
  if (!requests) return std::nullopt;
  checkpoint.requests = *std::move(requests);
  for (const stored::Checkpoint::PendingEmit& emit : given.pending_emits()) {
    EmitLayout layout{{emit.batches().begin(), emit.batches().end()}, load_invalid(emit)};
    if (!layout.fits(emit.inputs())) return std::nullopt;
    checkpoint.pending_emits.push_back(
        {emit.inputs(), std::move(layout), emit.id().id(), load_fingerprint(emit.id())});
  }
  checkpoint.input_crashes = load_crashes(given);
  std::optional<SavedPlayers> players = load_players(given.players());
  if (!players) return std::nullopt;
  checkpoint.players = *std::move(players);
  checkpoint.history = load_history(given);
  std::optional<SavedMessaging> messaging = load_messaging(given.messaging());
  if (!messaging) return std::nullopt;
  checkpoint.messaging = *std::move(messaging);
  return checkpoint;
}

}  // namespace orrery::server
