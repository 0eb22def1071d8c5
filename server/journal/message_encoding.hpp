// The parts of records and checkpoints that concern other worlds, as stored.proto has them. Worlds
// send each other entries in the same form.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "state/message_batch.hpp"
#include "state/peer.hpp"

namespace orrery::stored {
class MessageBatch;
class Messaging;
}  // namespace orrery::stored

namespace orrery::server {

// Each function that reads returns nullopt if the message is not valid.

std::string encode_entry(const MessageBatch::Entry& entry);
std::optional<MessageBatch::Entry> decode_entry(const std::string& bytes);

void store_batch(const MessageBatch& batch, stored::MessageBatch& out);
std::optional<MessageBatch> load_batch(const stored::MessageBatch& given);

void store_messaging(const SavedMessaging& messaging, stored::Messaging& out);
std::optional<SavedMessaging> load_messaging(const stored::Messaging& given);

}  // namespace orrery::server
