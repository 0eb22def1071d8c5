#pragma once

#include <optional>

#include "views/view.hpp"

namespace orrery::server {

/// A region that holds every match of a selector, whose axes are the fields that its `where` bounds
/// on both sides or fixes. Returns nullopt if there are none. The same fields give the same axes.
std::optional<Region> bounds_of(const Selector& selector);

}  // namespace orrery::server
