#include "client/unary_call.hpp"

#include <absl/strings/str_cat.h>

#include <random>

#include "orrery/v1/types.pb.h"

namespace orrery::client {
namespace {

std::optional<std::string> leader_named_in(const grpc::ClientContext& context) {
  const auto& trailers = context.GetServerTrailingMetadata();
  const auto found = trailers.find("orrery-leader");
  if (found == trailers.end()) return std::nullopt;
  return std::string(found->second.begin(), found->second.end());
}

std::string random_request_id() {
  std::random_device random;
  std::string id;
  for (int i = 0; i < 4; ++i) absl::StrAppend(&id, absl::Hex(random(), absl::kZeroPad8));
  return id;
}

}  // namespace

grpc::Status UnaryCall::run(google::protobuf::Message& response) {
  const Members::Route route = members_.route();
  in_cluster_ = route.in_cluster;
  if (options_.effect == Effect::read) {
    need_ = route.has_writes ? Need::own_writes : Need::any_member;
  }
  std::optional<MemberSearch> search;
  std::string failure = "no member can serve the call";
  for (ConnectionPtr member = first_member(route);; member = nullptr) {
    if (!member) {
      if (!search) search.emplace(members_, need_);
      member = search->next(options_.deadline);
    }
    if (!member) break;
    if (in_cluster_) add_request_id();
    Outcome outcome = attempt(member, response);
    if (!settle(member, outcome)) return outcome.status;
    failure = absl::StrCat(member->address(), ": ", outcome.status.error_message());
  }
  if (may_have_applied_) failure += "; an attempt may have been applied";
  return {grpc::UNAVAILABLE, failure + search->failures()};
}

bool UnaryCall::is_repeatable() const {
  return options_.effect == Effect::read || options_.effect == Effect::write_with_id;
}

ConnectionPtr UnaryCall::first_member(const Members::Route& route) const {
  const bool trusted = !route.in_cluster || is_repeatable() ||
                       Deadline::clock::now() - route.answered_at < probe_after;
  return trusted ? route.current : nullptr;
}

UnaryCall::Outcome UnaryCall::attempt(const ConnectionPtr& member,
                                      google::protobuf::Message& response) {
  grpc::CompletionQueue queue;
  grpc::ClientContext context;
  member->prepare(context, options_.deadline);
  const Connection::PendingCall call = member->start(context, path_, *request_, queue);
  grpc::Status status;
  call->Finish(&response, &status, &status);

  void* tag = nullptr;
  bool ok = false;
  bool silent = false;
  const auto next_probe = [&] {
    return in_cluster_ && !silent ? Deadline::clock::now() + probe_after : Deadline::max();
  };
  while (queue.AsyncNext(&tag, &ok, next_probe()) == grpc::CompletionQueue::TIMEOUT) {
    silent = Deadline::clock::now() + silence_limit_ < options_.deadline &&
             has_fallen_silent(members_, member, silence_limit_);
    if (silent) context.TryCancel();
  }
  if (silent && status.error_code() == grpc::CANCELLED) {
    // A probe may only be queued behind a large request, which must get through in the end.
    silence_limit_ *= 2;
    return {{grpc::UNAVAILABLE, "the daemon has stopped answering"}};
  }
  if (status.error_code() != grpc::UNAVAILABLE) return {status};
  return {status, leader_named_in(context)};
}

bool UnaryCall::settle(const ConnectionPtr& member, Outcome& outcome) {
  const grpc::StatusCode code = outcome.status.error_code();
  const std::string message = outcome.status.error_message();
  if (outcome.leader) {
    try {
      members_.redirect(member, *outcome.leader);
      in_cluster_ = true;
    } catch (const std::invalid_argument& refusal) {
      outcome.status = {code, absl::StrCat("it does not lead, and ", refusal.what())};
      // The list may have the leader under another address.
      if (in_cluster_) members_.on_failure(member);
    }
    return in_cluster_;
  }
  if (!in_cluster_) return false;
  if (code != grpc::UNAVAILABLE && code != grpc::CANCELLED && code != grpc::DEADLINE_EXCEEDED) {
    members_.on_answer(member, code == grpc::OK && need_ != Need::any_member);
    return false;
  }
  members_.on_failure(member);
  if (code == grpc::DEADLINE_EXCEEDED) return false;
  if (options_.effect == Effect::read || message.ends_with("This call was not applied"))
    return true;
  may_have_applied_ = true;
  if (!is_repeatable() && !message.ends_with("may have been applied")) {
    outcome.status = {grpc::UNAVAILABLE, message + ". This call may have been applied"};
  }
  return is_repeatable();
}

void UnaryCall::add_request_id() {
  if (!options_.adds_request_id || options_.effect != Effect::write_without_id) return;
  request_with_id_.reset(request_->New());
  request_with_id_->CopyFrom(*request_);
  google::protobuf::Message* const write_options = request_->GetReflection()->MutableMessage(
      request_with_id_.get(), request_->GetDescriptor()->FindFieldByName("options"));
  dynamic_cast<v1::WriteOptions&>(*write_options).set_request_id(random_request_id());
  request_ = request_with_id_.get();
  options_.effect = Effect::write_with_id;
}

}  // namespace orrery::client
