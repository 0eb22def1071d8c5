#include "port/access/origin_policy.hpp"

#include <algorithm>

#include "base/origin.hpp"

namespace orrery::server {

bool OriginPolicy::admit(std::string_view origin, std::string_view host) {
  if (allows(origin, host)) return true;
  if (const Time now = Time::clock::now(); now >= next_warning_.load()) {
    next_warning_ = now + std::chrono::seconds(10);
    log::write(log::Level::warn, "refusing a page whose origin is not in --players-origins",
               {{"origin", origin.substr(0, 256)}});
  }
  return false;
}

bool OriginPolicy::allows(std::string_view origin, std::string_view host) const {
  if (is_listed("*")) return true;
  const std::optional<Origin> page = Origin::parse(origin);
  if (!page) return false;
  if (is_listed(page->text()) || (is_local(settings_) && page->is_loopback())) return true;
  // A rebound name is in both headers, so only a certificate shows that the name is the port's own.
  const bool is_encrypted = settings_.behind_proxy || !settings_.tls_cert.empty();
  return is_encrypted && !settings_.page_dir.empty() &&
         page == Origin::parse("https://" + std::string(host));
}

bool OriginPolicy::serves_host(std::string_view host) const {
  if (!is_local(settings_) || !settings_.tls_cert.empty()) return true;
  const std::optional<Origin> asked = Origin::parse("http://" + std::string(host));
  if (!asked) return false;
  // It is a name that is rebound, so the scheme and the port do not matter, and `*` names none.
  return asked->is_loopback() ||
         std::ranges::any_of(settings_.origins, [&name = asked->host](const std::string& origin) {
           const std::optional<Origin> listed = Origin::parse(origin);
           return listed && listed->host == name;
         });
}

bool OriginPolicy::is_listed(std::string_view origin) const {
  return std::ranges::find(settings_.origins, origin) != settings_.origins.end();
}

}  // namespace orrery::server
