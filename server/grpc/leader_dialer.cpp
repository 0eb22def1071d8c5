#include "grpc/leader_dialer.hpp"

#include <fmt/core.h>
#include <grpcpp/create_channel.h>
#include <pthread.h>

#include <condition_variable>
#include <orrery/host/quote.hpp>
#include <thread>
#include <unordered_set>

#include "grpc/dialed_link.hpp"
#include "grpc/grpc_server.hpp"
#include "grpc/standby_credentials.hpp"

namespace orrery::server {
namespace {

/// The gRPC target of a leader that is trusted for being on this machine. No name is resolved.
std::string loopback_target(const std::string& address) {
  const std::string refusal = fmt::format(
      "the leader at {} is beyond loopback, so it must be verified: give this daemon "
      "--cluster-ca, and the leader --tls-cert",
      host::quote(address));
  Address parsed;
  try {
    parsed = Address::parse(address);
  } catch (const std::runtime_error&) {
    throw std::runtime_error(refusal);
  }
  if (!parsed.is_loopback()) throw std::runtime_error(refusal);
  return (parsed.host == "::1" ? "ipv6:" : "ipv4:") + parsed.text();
}

std::shared_ptr<grpc::Channel> channel_to(const std::string& address,
                                          const StandbyCredentials& credentials) {
  grpc::ChannelArguments arguments;
  // A shared connection would bring the back-off of earlier attempts.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  if (!credentials.uses_tls()) {
    return CreateCustomChannel(loopback_target(address), grpc::InsecureChannelCredentials(),
                               arguments);
  }
  // With the scheme given, the address cannot name another, such as a Unix socket.
  return CreateCustomChannel("dns:///" + address,
                             grpc::SslCredentials({credentials.authorities.text,
                                                   credentials.key.text, credentials.chain.text}),
                             arguments);
}

}  // namespace

struct LeaderDialer::State {
  explicit State(const Settings& settings) : credentials(settings) {}

  void run() {
    pthread_setname_np(pthread_self(), "orrery-link");
    void* tag = nullptr;
    bool ok = false;
    while (queue.Next(&tag, &ok)) {
      const std::shared_ptr<DialedLink> ended = DialedLink::complete(tag, ok);
      if (!ended) continue;
      const std::lock_guard lock(mutex);
      links.erase(ended);
      link_ended.notify_all();
    }
  }

  grpc::CompletionQueue queue;
  std::mutex mutex;
  StandbyCredentials credentials;
  std::unordered_set<std::shared_ptr<DialedLink>> links;
  std::condition_variable link_ended;
  std::thread thread;
};

LeaderDialer::LeaderDialer(const Settings& settings) {
  init_grpc();
  state_ = std::make_unique<State>(settings);
  state_->thread = std::thread([state = state_.get()] { state->run(); });
}

LeaderDialer::~LeaderDialer() {
  std::unique_lock lock(state_->mutex);
  while (!state_->links.empty()) {
    for (const auto& link : state_->links)
      link->close({Code::cancelled, "this daemon is stopping"});
    state_->link_ended.wait(lock);
  }
  lock.unlock();
  state_->queue.Shutdown();
  state_->thread.join();
}

std::shared_ptr<Link> LeaderDialer::dial(const std::string& address, Link::Listener listener) {
  const auto link = std::make_shared<DialedLink>(state_->queue, std::move(listener));
  const std::lock_guard lock(state_->mutex);
  state_->links.insert(link);
  try {
    state_->credentials.read();
    link->start(channel_to(address, state_->credentials), state_->credentials);
  } catch (const std::runtime_error& error) {
    link->refuse({Code::failed_precondition, error.what()});
  }
  return link;
}

}  // namespace orrery::server
