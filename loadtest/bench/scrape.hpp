#pragma once

#include <string>

namespace orrery::bench {

/// Returns one sample from the metrics page of a daemon that listens at 127.0.0.1:PORT.
double scrape_metric(const std::string& address, const std::string& name);

}  // namespace orrery::bench
