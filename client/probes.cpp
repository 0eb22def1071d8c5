#include "client/probes.hpp"

#include <absl/strings/str_cat.h>

namespace orrery::client {

Probes::~Probes() {
  for (auto& [member, probe] : probes_) {
    if (probe.call) probe.context->TryCancel();
  }
  queue_.Shutdown();
  void* tag = nullptr;
  for (bool ok = false; queue_.Next(&tag, &ok);) continue;
}

void Probes::poll() {
  const Deadline now = Deadline::clock::now();
  Deadline until = now + interval;
  for (const ConnectionPtr& member : members_.all()) {
    Probe& probe = probes_[member];
    if (!probe.call && probe.due <= now) send(*member, probe);
    if (!probe.call) until = std::min(until, probe.due);
  }
  void* tag = nullptr;
  bool ok = false;
  if (queue_.AsyncNext(&tag, &ok, until) == grpc::CompletionQueue::GOT_EVENT) {
    receive(*static_cast<Probe*>(tag));
  }
}

Probes::Answer Probes::answer(const ConnectionPtr& member) const {
  const auto found = probes_.find(member);
  return found == probes_.end() ? Answer::none_yet : found->second.answer;
}

void Probes::forget(const ConnectionPtr& member) { probes_[member].answer = Answer::none_yet; }

std::string Probes::failures() const {
  std::string text;
  for (const ConnectionPtr& member : members_.all()) {
    const auto found = probes_.find(member);
    if (found == probes_.end() || found->second.failure.empty()) continue;
    absl::StrAppend(&text, "\n  ", member->address(), ": ", found->second.failure);
  }
  return text;
}

void Probes::send(const Connection& member, Probe& probe) {
  grpc::health::v1::HealthCheckRequest request;
  request.set_service("leader");
  probe.response.Clear();
  probe.call =
      member.start(probe.context.emplace(), "/grpc.health.v1.Health/Check", request, queue_);
  probe.call->Finish(&probe.response, &probe.status, &probe);
}

void Probes::receive(Probe& probe) {
  probe.call = nullptr;
  probe.due = Deadline::clock::now() + interval;
  const bool reached = probe.status.error_code() != grpc::UNAVAILABLE;
  const bool leads = probe.response.status() == grpc::health::v1::HealthCheckResponse::SERVING;
  probe.failure = reached ? "" : probe.status.error_message();
  probe.answer = !reached ? Answer::unreachable : leads ? Answer::leads : Answer::does_not_lead;
}

}  // namespace orrery::client
