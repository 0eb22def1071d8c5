#pragma once

#include <string>

namespace orrery::e2e {

/// Runs the current test again, in a process that has network and mount namespaces of its own, with
/// only a loopback interface. Returns true in that process, and false in the one that waited for
/// it. The test is skipped if the system allows no namespaces. Its name may hold no comma.
bool in_own_network();

/// Replaces a file's contents for this process and its children alone. Only for a test that is
/// `in_own_network`.
void mount_over(const std::string& path, const std::string& replacement);

}  // namespace orrery::e2e
