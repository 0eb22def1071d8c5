#include "messaging/message_hub.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <orrery/host/quote.hpp>
#include <orrery/host/world_names.hpp>

#include "base/log.hpp"

namespace orrery::server {
namespace {

/// After a pause or an outage, the entries beyond this wait for later ticks.
constexpr std::size_t max_batch_bytes = mebibyte / 4;
/// A world that only a pattern names is no longer dialled after this long without a message.
constexpr int max_idle_seconds = 60;
/// A mismatch is dropped at this age if the world has a verified link: a stray copy caused it.
constexpr int mismatch_seconds = 10;
/// TCP gives up on a connection within this time.
constexpr int max_greeting_delay_seconds = 1000;

/// The longest pattern wins, and a whole name over any.
std::vector<std::string> addresses_of(const WorldSettings& settings, const std::string& world) {
  std::vector<std::string> addresses;
  std::size_t best = 0;
  for (const auto& [pattern, address] : settings.others) {
    const std::size_t rank = pattern == world ? SIZE_MAX : pattern.size();
    if (!host::matches_world(pattern, world) || rank < best) continue;
    if (std::exchange(best, rank) < rank) addresses.clear();
    addresses.push_back(absl::StrReplaceAll(address, {{"{name}", world}}));
  }
  return addresses;
}

bool is_listed_by_name(const WorldSettings& settings, const std::string& world) {
  return std::ranges::count(settings.others, world, &WorldSettings::Entry::pattern) != 0;
}

}  // namespace

MessageHub::MessageHub(const Settings& settings, Node& node, Dial dial)
    : settings_(settings.worlds),
      context_{node, std::move(dial), [this] { review(); }},
      reporter_(node.state(), node.metrics()) {}

Link::Listener MessageHub::accept(std::shared_ptr<Link> link) {
  const auto end = std::make_shared<PeerLink>(context_, PeerLink::Side::receiver);
  end->attach(std::move(link));
  Link::Listener listener = end->listener();
  context_.node.inbox().push([this, end] { unknown_links_.push_back(end); });
  return listener;
}

// Only a greeting carries the URL, so every link must be made anew.
void MessageHub::set_players_url(std::string url) {
  context_.players_url = std::move(url);
  const std::string why = "the players' URL has changed";
  for (auto& [world, sender] : senders_) sender.disconnect(why);
  for (const auto& [world, receiver] : receivers_) receiver.link().close({Code::unavailable, why});
}

Status MessageHub::refusal() const {
  if (!leading_) {
    const Replication* const replication = context_.node.replication();
    if (replication == nullptr) return {Code::failed_precondition, "that daemon is read-only"};
    return {Code::unavailable, "that daemon is a standby", replication->redirect.load()->address};
  }
  if (context_.name().empty())
    return {Code::failed_precondition, "that daemon has no --world-name"};
  const std::string& suspension = context_.state().messaging().suspension();
  if (suspension.empty()) return {};
  return {Code::failed_precondition,
          fmt::format("the messages of the world {} are suspended, since {}. Once no other daemon "
                      "runs it, run `orreryctl worlds claim` on it",
                      host::quote(context_.name()), suspension)};
}

void MessageHub::on_lead() {
  leading_ = true;
  if (context_.name().empty()) return;
  if (const Status status = refusal(); !status.ok()) log::write(log::Level::error, status.message);
  review();
}

void MessageHub::on_step_down() {
  leading_ = false;
  context_.promises.clear();
  mismatches_.clear();
  review();
}

void MessageHub::review() {
  if (const Status status = refusal(); !status.ok()) {
    senders_.clear();
    for (const auto& [world, receiver] : receivers_) receiver.link().close(status);
    for (const auto& link : unknown_links_) link->close(status);
  } else {
    for (const WorldSettings::Entry& entry : settings_.others) {
      if (host::is_world_name(entry.pattern)) add_sender(entry.pattern);
    }
    for (const host::OutboxInfo& outbox : host::list_outboxes(context_.app()))
      add_sender(outbox.world);
  }
  for (auto& [world, sender] : senders_) sender.review(std::bind_front(&MessageHub::verify, this));
  std::erase_if(unknown_links_, [this](const std::shared_ptr<PeerLink>& link) {
    if (!link->closed() && link->greeting() != nullptr) admit(link);
    return link->closed() || link->greeting() != nullptr;
  });
  std::erase_if(receivers_,
                [](const auto& entry) { return entry.second.link().closed().has_value(); });
  context_.promises.flush();
}

void MessageHub::add_sender(const std::string& world) {
  if (world == context_.name() || senders_.contains(world)) return;
  senders_.try_emplace(world, context_, world, addresses_of(settings_, world));
}

void MessageHub::admit(const std::shared_ptr<PeerLink>& link) {
  const Greeting& greeting = *link->greeting();
  const std::string doubt = greeting.to == context_.name()
                                ? verify(greeting)
                                : "that address has the world " + host::quote(context_.name());
  if (!doubt.empty()) return link->close({Code::failed_precondition, doubt});
  if (const auto old = receivers_.extract(greeting.world)) {
    old.mapped().link().close({Code::aborted, "another daemon has connected under the same name"});
  }
  receivers_.try_emplace(greeting.world, context_, link);
  if (const auto sender = senders_.find(greeting.world); sender != senders_.end()) {
    sender->second.retry();
  }
}

std::string MessageHub::verify(const Greeting& greeting) {
  std::string description = describe_mismatch(greeting, context_.peer(greeting.world));
  if (description.empty()) {
    mismatches_.erase(greeting.world);
    History& known = histories_[greeting.world].history;
    if (greeting.history.last_revision >= known.last_revision) known = greeting.history;
    return {};
  }
  // A greeting may arrive late, when its daemon's successor has already been heard from.
  const auto known = histories_.find(greeting.world);
  if (known != histories_.end() && known->second.history.end_of(greeting.timeline) != 0) {
    return "a later daemon of that world has been heard from";
  }
  if (!mismatches_.contains(greeting.world)) log::write(log::Level::error, description);
  mismatches_[greeting.world] = {description};
  return description;
}

std::shared_ptr<const MessageBatch> MessageHub::take_batch() {
  if (senders_.empty() && receivers_.empty()) return nullptr;
  MessageBatch batch;
  const auto take_from = [&](auto& ends) {
    if (ends.empty()) return;
    auto end = std::next(ends.begin(), static_cast<std::ptrdiff_t>(first_link_ % ends.size()));
    std::size_t bytes = 0;
    for (std::size_t left = ends.size(); left > 0 && bytes < max_batch_bytes;) {
      if (std::optional<MessageBatch::Entry> entry = end->second.take()) {
        bytes += entry_bytes(batch.entries.emplace_back(*std::move(entry)));
        continue;
      }
      --left;
      if (++end == ends.end()) end = ends.begin();
    }
  };
  // Verdicts come first, since they free the keys that an entity on its way back needs.
  take_from(senders_);
  take_from(receivers_);
  if (batch.entries.empty()) return nullptr;
  ++first_link_;
  return std::make_shared<const MessageBatch>(std::move(batch));
}

void MessageHub::on_commit(const Commit& commit) {
  if (!leading_ || context_.name().empty()) return;
  reporter_.count(commit.messages);
  if (!commit.record.is<Record::Tick>()) return;
  const auto has_no_sender = [this](const host::OutboxInfo& outbox) {
    return !senders_.contains(outbox.world);
  };
  if (context_.state().messaging().suspension().empty() &&
      std::ranges::any_of(host::list_outboxes(context_.app()), has_no_sender)) {
    review();
  }
  for (auto& [world, receiver] : receivers_) receiver.send_verdicts();
  for (auto& [world, sender] : senders_) sender.send_messages();
  context_.promises.flush();
}

void MessageHub::on_second() {
  for (auto& [world, sender] : senders_) sender.on_second();
  for (const auto& [world, receiver] : receivers_) receiver.link().on_second();
  for (const auto& link : unknown_links_) link->on_second();
  std::erase_if(senders_, [this](const auto& entry) {
    return entry.second.idle_seconds() > max_idle_seconds &&
           !is_listed_by_name(settings_, entry.first);
  });
  age_findings();
  review();
  context_.promises.on_second();
  reporter_.on_second(leading_ ? worlds() : std::vector<WorldInfo>(), leading_);
}

void MessageHub::age_findings() {
  for (auto& [world, mismatch] : mismatches_) ++mismatch.seconds;
  std::erase_if(mismatches_, [this](const auto& entry) {
    return entry.second.seconds > mismatch_seconds && greeting_of(entry.first) != nullptr;
  });
  for (auto& [world, known] : histories_) {
    known.seconds = greeting_of(world) == nullptr ? known.seconds + 1 : 0;
  }
  std::erase_if(histories_, [](const auto& entry) {
    return entry.second.seconds > max_greeting_delay_seconds;
  });
}

const Greeting* MessageHub::greeting_of(const std::string& world) const {
  const auto sender = senders_.find(world);
  if (sender != senders_.end() && sender->second.greeting() != nullptr) {
    return sender->second.greeting();
  }
  const auto receiver = receivers_.find(world);
  return receiver == receivers_.end() ? nullptr : receiver->second.link().greeting();
}

std::string MessageHub::players_url_of(const std::string& world) const {
  if (const Greeting* const greeting = greeting_of(world)) return greeting->players_url;
  const Peer* const peer = context_.peer(world);
  return peer == nullptr ? "" : peer->players_url;
}

std::vector<MessageHost::WorldInfo> MessageHub::worlds() const {
  std::map<std::string, WorldInfo> by_name;
  // A suspended world has no senders.
  for (const auto& [pattern, address] : settings_.others) {
    if (host::is_world_name(pattern) && pattern != context_.name()) {
      by_name.try_emplace(pattern, WorldInfo{pattern, addresses_of(settings_, pattern).at(0)});
    }
  }
  for (const auto& [world, sender] : senders_) {
    by_name[world] = {.name = world,
                      .address = sender.address(),
                      .sending = sender.greeting() != nullptr,
                      .error = sender.error()};
  }
  for (const auto& [world, receiver] : receivers_) by_name[world].receiving = true;
  for (const host::OutboxInfo& outbox : host::list_outboxes(context_.app())) {
    WorldInfo& info = by_name[outbox.world];
    info.waiting = outbox.messages;
    info.waiting_bytes = outbox.bytes;
    info.oldest_seconds = context_.state().world().tick().wall_time - outbox.since;
  }
  for (const auto& [world, mismatch] : mismatches_) {
    by_name[world].mismatched = true;
    by_name[world].error = mismatch.description;
  }
  std::vector<WorldInfo> listed;
  listed.reserve(by_name.size());
  for (auto& [world, info] : by_name) {
    info.name = world;
    listed.push_back(std::move(info));
  }
  return listed;
}

void MessageHub::disconnect(const std::string& world, const std::string& why) {
  if (const auto sender = senders_.find(world); sender != senders_.end()) {
    sender->second.disconnect(why);
  }
  if (const auto receiver = receivers_.extract(world)) {
    receiver.mapped().link().close({Code::unavailable, why});
  }
}

MessageHost::Resolution MessageHub::resolve(Decision decision, const std::string& world) {
  const auto require = [](bool holds, const std::string& otherwise) {
    if (!holds) throw StatusError(Code::failed_precondition, otherwise);
  };
  const auto batch_of = [](MessageBatch::Entry entry) {
    return std::make_shared<const MessageBatch>(MessageBatch{{std::move(entry)}});
  };
  std::uint64_t waiting = context_.state().world().unanswered(world);
  if (decision == Decision::claim) {
    require(!context_.state().messaging().suspension().empty(),
            "this world's messages are not suspended");
    for (const host::OutboxInfo& outbox : host::list_outboxes(context_.app()))
      waiting += outbox.messages;
    // Receivers detect duplicates by the sender's name, so a new name could repeat these messages.
    const std::string& old_name = context_.state().messaging().name();
    require(
        waiting == 0 || context_.name().empty() || context_.name() == old_name,
        fmt::format("messages wait that may have been handled under the name {}; take that name "
                    "again until they are answered, or abandon them",
                    host::quote(old_name)));
    return {batch_of(MessageBatch::Suspend{}), waiting};
  }
  const std::string subject = "the world " + host::quote(world);
  if (decision == Decision::abandon) {
    require(waiting != 0, "no message waits for " + subject);
    const auto sender = senders_.find(world);
    require(sender == senders_.end() || sender->second.greeting() == nullptr,
            subject + " is connected, so it will give its own verdicts");
    disconnect(world, "an operator has abandoned the messages");
    return {batch_of(MessageBatch::Abandon{world}), waiting};
  }
  require(mismatches_.contains(world),
          subject + " has not been found wiped or restored. If it is suspended, claim it first");
  require(greeting_of(world) == nullptr,
          subject + " is connected as it was, so the daemon that differs is another copy of it");
  mismatches_.erase(world);
  histories_.erase(world);
  disconnect(world, "an operator has had it forgotten");
  return {batch_of(MessageBatch::Forget{world}), waiting};
}

}  // namespace orrery::server
