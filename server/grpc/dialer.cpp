#include "grpc/dialer.hpp"

#include <fmt/core.h>
#include <grpcpp/create_channel.h>
#include <pthread.h>

#include <condition_variable>
#include <optional>
#include <orrery/host/quote.hpp>
#include <thread>
#include <unordered_set>

#include "grpc/dialed_link.hpp"
#include "grpc/dialer_credentials.hpp"
#include "grpc/grpc_server.hpp"

namespace orrery::server {
namespace {

/// The gRPC target of a daemon that is trusted for being on this machine. No name is resolved.
std::optional<std::string> loopback_target(const std::string& address) {
  try {
    const Address parsed = Address::parse(address);
    if (!parsed.is_loopback()) return std::nullopt;
    return (parsed.host == "::1" ? "ipv6:" : "ipv4:") + parsed.text();
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

std::string target_of(const std::string& address, const DialerOptions& options) {
  // With the scheme given, the address cannot name another, such as a Unix socket.
  std::string by_name = "dns:///" + address;
  if (options.uses_tls()) return by_name;
  if (const std::optional<std::string> target = loopback_target(address)) return *target;
  if (options.insecure) return by_name;
  throw std::runtime_error(
      fmt::format("{0} at {1} is beyond loopback, so it must be verified: give this daemon {2}, "
                  "and {0} --tls-cert",
                  options.peer, host::quote(address), options.ca_flag));
}

std::shared_ptr<grpc::Channel> channel_to(const std::string& address, const DialerOptions& options,
                                          const DialerCredentials& credentials) {
  grpc::ChannelArguments arguments;
  // A shared connection would bring the back-off of earlier attempts.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  arguments.SetMaxReceiveMessageSize(static_cast<int>(max_link_message_bytes));
  return CreateCustomChannel(
      target_of(address, options),
      options.uses_tls() ? grpc::SslCredentials({credentials.authorities.text, credentials.key.text,
                                                 credentials.chain.text})
                         : grpc::InsecureChannelCredentials(),
      arguments);
}

}  // namespace

struct Dialer::State {
  explicit State(DialerOptions given) : options(std::move(given)), credentials(options) {}

  DialedLink::Connection connect(const std::string& address) {
    credentials.read();
    return {channel_to(address, options, credentials), credentials.token};
  }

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

  const DialerOptions options;
  /// Only the dialer's thread uses them.
  DialerCredentials credentials;
  grpc::CompletionQueue queue;
  std::mutex mutex;
  std::unordered_set<std::shared_ptr<DialedLink>> links;
  std::condition_variable link_ended;
  std::thread thread;
};

Dialer::Dialer(DialerOptions options) {
  init_grpc();
  state_ = std::make_unique<State>(std::move(options));
  state_->thread = std::thread([state = state_.get()] { state->run(); });
}

Dialer::~Dialer() {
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

std::shared_ptr<Link> Dialer::dial(const std::string& address, Link::Listener listener) {
  const auto link =
      std::make_shared<DialedLink>(state_->queue, state_->options, std::move(listener));
  const std::lock_guard lock(state_->mutex);
  state_->links.insert(link);
  link->start([state = state_.get(), address] { return state->connect(address); });
  return link;
}

}  // namespace orrery::server
