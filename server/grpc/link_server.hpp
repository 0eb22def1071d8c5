#pragma once

#include <functional>
#include <memory>

#include "base/link.hpp"
#include "grpc/route.hpp"

namespace orrery::server {

/// Takes a link that another daemon has dialled. It is called on any thread.
using AcceptLink = std::function<Link::Listener(std::shared_ptr<Link>)>;

/// Returns the `serve` of a bidirectional route that makes a link of each call, at its first
/// request.
decltype(Route::serve) serve_links(AcceptLink accept);

}  // namespace orrery::server
