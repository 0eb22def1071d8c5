#include "grpc/link_server.hpp"

#include <mutex>
#include <unordered_map>

#include "grpc/call_link.hpp"

namespace orrery::server {
namespace {

/// The open links, by their calls, since a route is handed each request on its own.
class LinkServer : public std::enable_shared_from_this<LinkServer> {
 public:
  explicit LinkServer(AcceptLink accept) : accept_(std::move(accept)) {}

  void receive(const CallPtr& call, std::string message) {
    std::unique_lock lock(mutex_);
    const auto [entry, is_new] = links_.try_emplace(call.get());
    if (is_new) entry->second = std::make_shared<CallLink>(call);
    const std::shared_ptr<CallLink> link = entry->second;
    lock.unlock();
    if (is_new) {
      call->when_ended([self = shared_from_this(), key = call.get()] { self->remove(key); });
      link->listen(accept_(link));
    }
    link->receive(std::move(message));
  }

 private:
  void remove(const Call* call) {
    std::unique_lock lock(mutex_);
    const auto entry = links_.extract(call);
    lock.unlock();
    entry.mapped()->close({Code::unavailable, "the other daemon's call has ended"});
  }

  const AcceptLink accept_;
  std::mutex mutex_;
  std::unordered_map<const Call*, std::shared_ptr<CallLink>> links_;
};

}  // namespace

decltype(Route::serve) serve_links(AcceptLink accept) {
  return [server = std::make_shared<LinkServer>(std::move(accept))](const CallPtr& call,
                                                                    std::string message) {
    try {
      server->receive(call, std::move(message));
    } catch (const std::exception&) {
      call->finish(current_status());
    }
  };
}

}  // namespace orrery::server
