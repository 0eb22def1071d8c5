// A handler may interrupt code that holds any lock, the allocator's too. So the crashing thread
// only fills in a report and writes it with plain system calls. Another thread does the rest, which
// may hang, and the process ends after a few seconds whether it has finished or not.
#include "node/crash_handler.hpp"

#include <execinfo.h>
#include <fmt/core.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <list>
#include <new>
#include <thread>

#include "base/memory.hpp"
#include "node/crash_log.hpp"

namespace orrery::server {
namespace {

constexpr std::array fatal_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS};
constexpr unsigned seconds_to_report = 10;
constexpr std::chrono::milliseconds watchdog_interval{100};

/// Asks a thread to crash if it is in game code.
int stuck_signal() { return SIGRTMIN; }

/// All that the handlers share. It is never destroyed, since a crash may come during the exit.
struct CrashState {
  std::atomic<Node*> node = nullptr;
  std::atomic<bool> crashing = false;
  /// The cause that a stuck thread gives, set before it is signalled.
  CrashReport::Text stuck_cause;
  /// Whether it is a parser that is stuck, and not the tick that runs beside it.
  std::atomic<bool> stuck_in_parser = false;
  Crash crash;
  /// The signal by which the process ends.
  int signal = 0;
  sem_t crashed{};
  sem_t reported{};

  std::mutex threads_mutex;
  std::list<pthread_t> game_threads;
};
CrashState& crash_state() {
  static CrashState& state = *new CrashState;
  return state;
}

/// Dies by the signal, so that a supervisor sees it and a core can be dumped.
[[noreturn]] void die(int signal) {
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal);
  // The first process of a container is not ended by a signal that it sends itself.
  _exit(128 + signal);
}

[[noreturn]] void wait_for_the_end() {
  while (true) poll(nullptr, 0, -1);
}

[[noreturn]] void crash(std::string_view cause, int signal,
                        const std::optional<host::GameCodeSite>& site,
                        const void* instruction = nullptr) {
  CrashState& state = crash_state();
  if (state.crashing.exchange(true)) wait_for_the_end();
  state.signal = signal;
  std::signal(SIGALRM, [](int) { die(crash_state().signal); });
  alarm(seconds_to_report);

  Crash& details = state.crash;
  details.site = site;
  details.report = report_of(cause, site);
  if (const Node* const node = state.node) node->record_crash(details.report);
  const std::span frames(details.frame_buffer.data(),
                         backtrace(details.frame_buffer.data(), Crash::max_frames));
  // The handler's own frames come before the instruction that it interrupted.
  const auto interrupted = std::ranges::find(frames, instruction);
  details.frames = {interrupted == frames.end() ? frames.begin() : interrupted, frames.end()};

  sem_post(&state.crashed);
  while (sem_wait(&state.reported) != 0) continue;
  die(signal);
}

[[noreturn]] void crash_here(std::string_view cause) {
  crash(cause, SIGABRT, host::current_game_code());
}

const void* instruction_in([[maybe_unused]] const void* context) {
#if defined(__x86_64__)
  const auto address = static_cast<const ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
  return reinterpret_cast<const void*>(address);  // NOLINT(performance-no-int-to-ptr)
#else
  return nullptr;
#endif
}

void on_fatal_signal(int signal, siginfo_t* info, void* context) {
  std::array<char, 16> name{"SIG"};
  std::string_view(sigabbrev_np(signal)).copy(&name[3], name.size() - 4);
  // What another process sends is not the fault of the code that it interrupts.
  const bool sent = info->si_code <= 0 && info->si_pid != getpid();
  crash(name.data(), signal, sent ? std::nullopt : host::current_game_code(),
        instruction_in(context));
}

bool is_parser(const host::GameCodeSite& site) {
  return site.kind == host::GameCodeSite::Kind::asset_parser;
}

void on_stuck_signal(int /*signal*/, siginfo_t* info, void* context) {
  const std::optional<host::GameCodeSite> site = host::current_game_code();
  if (!site || info->si_pid != getpid() || is_parser(*site) != crash_state().stuck_in_parser)
    return;
  crash(crash_state().stuck_cause.view(), SIGABRT, site, instruction_in(context));
}

void on_failed_allocation() {
  if (is_lack_of_memory_fatal(crash_state().node)) crash_here("out of memory");
  throw std::bad_alloc();
}

void on_terminate() {
  std::array<char, sizeof(CrashReport::Text)> cause{"std::terminate"};
  try {
    if (std::current_exception()) std::rethrow_exception(std::current_exception());
  } catch (const std::exception& error) {
    std::snprintf(cause.data(), cause.size(), "an uncaught exception: %s", error.what());
  } catch (...) {  // NOLINT(bugprone-empty-catch): it has no message to add.
  }
  crash_here(cause.data());
}

void report_crash() {
  pthread_setname_np(pthread_self(), "orrery-crash");
  CrashState& state = crash_state();
  while (sem_wait(&state.crashed) != 0) continue;
  log_crash(state.crash);
  // With the journal's tail, the next start comes back to the very tick that crashed.
  if (Node* const node = state.node) node->flush_journal();
  log_backtrace(state.crash);
  sem_post(&state.reported);
}

void handle(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action{};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigaction(signal, &action, nullptr);
}

/// A thread's alternate stack, and its place in the list of those that run game code.
class WatchedThread {
 public:
  WatchedThread() {
    const stack_t stack{.ss_sp = stack_.data(), .ss_size = stack_.size()};
    sigaltstack(&stack, &previous_stack_);
    const std::lock_guard lock(crash_state().threads_mutex);
    crash_state().game_threads.push_back(pthread_self());
  }
  WatchedThread(const WatchedThread&) = delete;
  WatchedThread& operator=(const WatchedThread&) = delete;
  ~WatchedThread() {
    // `exit` destroys its thread's variables first, before the statics that the report needs.
    if (host::current_game_code()) crash_here("a call of exit");
    sigaltstack(&previous_stack_, nullptr);
    const std::lock_guard lock(crash_state().threads_mutex);
    crash_state().game_threads.remove(pthread_self());
  }

 private:
  std::vector<char> stack_ = std::vector<char>(std::size_t{128} << 10);
  stack_t previous_stack_{};
};

}  // namespace

void install_crash_handler() {
  CrashState& state = crash_state();
  sem_init(&state.crashed, 0, 0);
  sem_init(&state.reported, 0, 0);
  // The first call loads the unwinder, which a signal handler could not do.
  backtrace(state.crash.frame_buffer.data(), 1);
  std::thread(report_crash).detach();

  for (const int signal : fatal_signals) handle(signal, on_fatal_signal);
  handle(stuck_signal(), on_stuck_signal);
  std::set_new_handler(on_failed_allocation);
  std::set_terminate(on_terminate);
  host::on_worker_start(watch_this_thread);
}

bool is_lack_of_memory_fatal(const Node* node) {
  const std::optional<host::GameCodeSite> site = host::current_game_code();
  if (!site) return FailStopScope::active();
  // A parser changes no world, so it can simply fail.
  if (is_parser(*site)) return false;
  // Game code could survive a failed allocation under format 1, and its records replay as they ran.
  return node == nullptr || node->state().format() != host::Format::v1;
}

void watch_this_thread() { thread_local const WatchedThread watched; }

CrashWatch::CrashWatch(Node& node, std::chrono::seconds limit)
    : limit_(limit), watched_{{{node.state().activity(), false}, {node.parser_activity(), true}}} {
  crash_state().stuck_cause = {fmt::format("stuck for {} s", limit.count())};
  crash_state().node = &node;
  watchdog_.repeat(watchdog_interval, [this] {
    for (Watched& watched : watched_) check(watched);
  });
}

CrashWatch::~CrashWatch() {
  watchdog_.stop();
  crash_state().node = nullptr;
  if (crash_state().crashing) wait_for_the_end();
}

void CrashWatch::check(Watched& watched) const {
  const Activity::Kind kind = watched.activity.kind();
  const std::uint64_t command = watched.activity.commands();
  const bool same = std::exchange(watched.command, command) == command;
  const bool limited = kind == Activity::Kind::tick || kind == Activity::Kind::write;
  std::chrono::milliseconds& time = watched.command_time;
  time = same && limited ? time + watchdog_interval : std::chrono::milliseconds();
  if (time < limit_) return;

  CrashState& state = crash_state();
  state.stuck_in_parser = watched.is_parser;
  if (time >= limit_ + std::chrono::seconds(1)) {
    crash(state.stuck_cause.view(), SIGABRT, std::nullopt);
  }
  const std::lock_guard lock(state.threads_mutex);
  for (const pthread_t thread : state.game_threads) pthread_kill(thread, stuck_signal());
}

}  // namespace orrery::server
