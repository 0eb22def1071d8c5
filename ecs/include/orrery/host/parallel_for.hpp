#pragma once

#include <cstddef>
#include <functional>

namespace orrery {
class App;
}

namespace orrery::host {

/// Calls `job(index)` for each index on the app's workers, between two ticks. If jobs throw, it
/// throws one of their exceptions once all jobs are done.
void parallel_for(App& app, std::size_t jobs, const std::function<void(std::size_t)>& job);

}  // namespace orrery::host
