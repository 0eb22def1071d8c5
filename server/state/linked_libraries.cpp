#include "state/linked_libraries.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <link.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <map>
#include <mutex>
#include <sstream>
#include <system_error>

#include "state/plugin_loader.hpp"

namespace orrery::server {
namespace {

std::mutex library_mutex;
/// The digest that each library of a plugin had when it was loaded, by its path.
std::map<std::string, std::string> library_digests;

/// Returns nothing if the file cannot be read.
std::string contents_of_library(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(bytes).str();
}

std::optional<std::string> path_if_loaded(const std::string& library) {
  void* const handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return std::nullopt;
  link_map* map = nullptr;
  dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map));
  std::string path = map->l_name;
  dlclose(handle);
  return path;
}

void require_unchanged(const ElfImage& image, std::set<std::string>& seen) {
  for (const std::string& library : image.needed()) {
    if (!seen.insert(library).second) continue;
    const std::optional<std::string> loaded = path_if_loaded(library);
    // The daemon's own libraries are not the plugin's to replace.
    if (loaded && !library_digests.contains(*loaded)) continue;
    const std::filesystem::path file = image.find(library).value_or(loaded.value_or(""));
    std::string bytes = contents_of_library(file);
    if (loaded && digest_of(bytes) != library_digests[*loaded]) {
      throw std::runtime_error(fmt::format(
          "its library {} has changed, and a reload cannot replace a library that is loaded; "
          "restart the daemon, or link the library statically",
          file.string()));
    }
    if (!bytes.empty()) require_unchanged(ElfImage(std::move(bytes), file.parent_path()), seen);
  }
}

/// The child's end of the pipe on which it says what was thrown.
constexpr int trial_report = STDERR_FILENO + 1;

[[noreturn]] void report_trial_exception() {
  try {
    if (const std::exception_ptr thrown = std::current_exception()) std::rethrow_exception(thrown);
  } catch (const std::exception& error) {
    std::ignore = ::write(trial_report, error.what(), std::strlen(error.what()));
  } catch (...) {  // NOLINT(bugprone-empty-catch): it has no message.
  }
  _exit(EXIT_FAILURE);
}

[[noreturn]] void run_trial(int file, int report) {
  // The child must not log a crash as the daemon's, hold its sockets and lock, or run its exit.
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  std::set_terminate(report_trial_exception);
  std::atexit([] { _exit(EXIT_FAILURE); });
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(file, STDIN_FILENO);
  dup2(report, trial_report);
  close_range(STDOUT_FILENO, STDERR_FILENO, 0);
  close_range(trial_report + 1, ~0U, 0);

  // The child may wait for ever on a lock that another thread held at the fork.
  constexpr unsigned patience_seconds = 10;
  alarm(patience_seconds);
  // dlopen is declared not to throw, so the compiler would drop the handler around a direct call,
  // and the exception would reach the daemon's own handlers in this child.
  void* (*const volatile load)(const char*, int) = dlopen;
  try {
    load("/proc/self/fd/0", RTLD_NOW | RTLD_LOCAL);
  } catch (...) {
    report_trial_exception();
  }
  _exit(EXIT_SUCCESS);
}

}  // namespace

std::set<std::string> loaded_objects() {
  std::set<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* found) {
        static_cast<std::set<std::string>*>(found)->insert(object->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

void remember_new_libraries(const std::set<std::string>& before, const std::string& plugin) {
  const std::lock_guard lock(library_mutex);
  for (const std::string& path : loaded_objects()) {
    if (before.contains(path) || path == plugin) continue;
    library_digests[path] = digest_of(contents_of_library(path));
  }
}

void require_unchanged_libraries(const ElfImage& plugin) {
  const std::lock_guard lock(library_mutex);
  std::set<std::string> seen;
  require_unchanged(plugin, seen);
}

void try_new_libraries(const ElfImage& plugin, int file) {
  const auto is_loaded = [](const std::string& name) { return path_if_loaded(name).has_value(); };
  if (std::ranges::all_of(plugin.needed(), is_loaded)) return;

  std::array<int, 2> ends{-1, -1};
  const pid_t child = pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) == 0 ? fork() : -1;
  if (child == 0) run_trial(file, ends[1]);
  const int fork_error = errno;
  int status = 0;
  while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  std::string thrown(1000, '\0');
  thrown.resize(std::max<ssize_t>(::read(ends[0], thrown.data(), thrown.size()), 0));
  for (const int end : ends) close(end);

  if (child < 0) {
    throw std::system_error(fork_error, std::generic_category(), "cannot try its libraries");
  }
  if (status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)) return;
  throw std::runtime_error("a static initialiser of a library that it links " +
                           (thrown.empty() ? "ended the process" : "threw: " + thrown));
}

}  // namespace orrery::server
