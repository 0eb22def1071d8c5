#include "state/message_batch.hpp"

namespace orrery::server {

std::size_t entry_bytes(const MessageBatch::Entry& entry) {
  std::size_t bytes = sizeof(MessageBatch::Entry);
  if (const auto* given = std::get_if<MessageBatch::Messages>(&entry)) {
    for (const Bytes& type : given->encoded.types) bytes += sizeof(Bytes) + type.size();
    for (const auto& message : given->encoded.messages) {
      bytes += sizeof(host::EncodedMessages::Message) + message.body.size();
    }
    for (const auto& [id, session] : given->players) {
      bytes += sizeof(PlayerSession) + session.account.size();
      for (const PlayerVerdict& verdict : session.verdicts) bytes += verdict_bytes(verdict);
    }
  } else if (const auto* answered = std::get_if<MessageBatch::Verdicts>(&entry)) {
    for (const host::MessageVerdict& verdict : answered->verdicts) {
      bytes += sizeof(host::MessageVerdict) + verdict.reason.size() + verdict.reply.size();
    }
  }
  return bytes;
}

}  // namespace orrery::server
