#include "client/members.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <stdexcept>

namespace orrery::client {
namespace {

bool is_host_and_port(const std::string& address) {
  const auto is_allowed = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view(".-_:[]").find(c) != std::string_view::npos;
  };
  const std::size_t port = address.find_last_not_of("0123456789") + 1;
  return port > 1 && port < address.size() && address[port - 1] == ':' &&
         std::ranges::all_of(address, is_allowed);
}

}  // namespace

Members::Members(const Endpoint& endpoint)
    : endpoint_(endpoint), credentials_(read_credentials(endpoint)) {
  const std::vector<std::string> targets = targets_of(endpoint);
  route_.in_cluster = targets.size() > 1;
  for (const std::string& target : targets) {
    members_.push_back(std::make_shared<const Connection>(
        target, credentials_,
        Connection::Options{.tls_server_name = endpoint.tls_server_name,
                            .in_cluster = route_.in_cluster}));
  }
  if (!route_.in_cluster) route_.current = members_.front();
}

Members::Members(const Members& origin, const std::string& address)
    : endpoint_(origin.endpoint_), credentials_(origin.credentials_) {
  const std::vector<ConnectionPtr> known = origin.all();
  const auto found = std::ranges::find(known, address, &Connection::address);
  route_.current = found == known.end() ? connect_to_leader(address) : *found;
  members_.push_back(route_.current);
}

Members::Route Members::route() const {
  const std::scoped_lock lock(mutex_);
  return route_;
}

std::vector<ConnectionPtr> Members::all() const {
  const std::scoped_lock lock(mutex_);
  return members_;
}

void Members::on_answer(const ConnectionPtr& member, bool has_writes) {
  const std::scoped_lock lock(mutex_);
  if (has_writes) route_.has_writes = member;
  // Another thread's read may end on a standby after a write has gone to the leader.
  if (route_.has_writes && route_.has_writes != member) return;
  route_.current = member;
  route_.answered_at = Deadline::clock::now();
  std::ranges::stable_partition(members_, [&](const auto& other) { return other == member; });
}

void Members::on_failure(const ConnectionPtr& member) {
  const std::scoped_lock lock(mutex_);
  if (route_.current == member) route_.current = nullptr;
  std::ranges::stable_partition(members_, [&](const auto& other) { return other != member; });
}

void Members::redirect(const ConnectionPtr& member, const std::string& leader) {
  constexpr std::size_t max_learned = 8;
  const std::scoped_lock lock(mutex_);
  if (!leader.empty() && std::ranges::count(members_, leader, &Connection::address) == 0) {
    learned_.push_back(connect_to_leader(leader));
    members_.push_back(learned_.back());
  }
  if (learned_.size() > max_learned) {
    std::erase(members_, learned_.front());
    learned_.erase(learned_.begin());
  }
  route_.in_cluster = true;
  if (route_.current == member) route_.current = nullptr;
  std::ranges::stable_partition(members_, [&](const auto& other) { return other != member; });
  std::ranges::stable_partition(members_,
                                [&](const auto& other) { return other->address() == leader; });
}

ConnectionPtr Members::connect_to_leader(const std::string& address) const {
  if (!is_host_and_port(address)) {
    throw std::invalid_argument("the leader's address is not HOST:PORT");
  }
  if (is_loopback(address) && std::ranges::none_of(targets_of(endpoint_), is_loopback)) {
    throw std::invalid_argument(absl::StrCat("the leader advertises ", address,
                                             ", which would be this machine and not its own"));
  }
  require_safe_for_token(endpoint_, credentials_, address);
  // --tls-server-name is about the targets that the user gave.
  return std::make_shared<const Connection>(
      address, credentials_, Connection::Options{.redirected = true, .in_cluster = true});
}

}  // namespace orrery::client
