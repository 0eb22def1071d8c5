#include <fcntl.h>
#include <pty.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "ctl.hpp"

namespace orrery::e2e {
namespace {

std::string shell_line(const Arguments& command) {
  std::string line;
  for (const std::string& word : command) line += "'" + word + "' ";
  return line;
}

/// Opens a pseudo-terminal, and lets a test act as the user at it.
class Terminal {
 public:
  Terminal() {
    REQUIRE(openpty(&master_, &slave_, nullptr, nullptr, nullptr) == 0);
    fcntl(master_, F_SETFL, O_NONBLOCK);
    fcntl(master_, F_SETFD, FD_CLOEXEC);
    path = std::filesystem::read_symlink(substitute("/proc/self/fd/$0", slave_));
  }
  Terminal(const Terminal&) = delete;
  ~Terminal() {
    close(slave_);
    close(master_);
  }

  [[nodiscard]] std::string modes() const { return run({"stty", "-g", "-F", path}).output; }
  void type(char key) const { REQUIRE(write(master_, &key, 1) == 1); }
  /// Waits until the program has written `text` to the terminal.
  bool wait_for_output(const std::string& text) {
    const auto arrived = [&] {
      std::array<char, 4096> bytes{};
      shown_.append(bytes.data(), std::max<ssize_t>(0, read(master_, bytes.data(), bytes.size())));
      return Contains(text).match(shown_);
    };
    return wait_until(arrived, test_timeout);
  }

  std::string path;

 private:
  int master_ = -1;
  int slave_ = -1;
  std::string shown_;
};

}  // namespace

TEST_CASE("orreryctl observe prints notifications until Ctrl-C") {
  const Sandbox daemon;
  const Ctl ctl(daemon);
  const auto target = daemon.spawn();
  const auto other = daemon.spawn();
  client::Process observe(ctl.command(substitute("observe Health Likes:$0", target)));
  await_text(observe, "observing");
  const auto source = std::stoull(ctl("spawn Health.current=7"));
  ctl("set $0 Likes:$1 Likes:$2", source, other, target);
  ctl("despawn $0", target);
  await_text(observe, "removed");
  observe.signal(SIGINT);
  CHECK(observe.wait(test_timeout) == 0);
  CHECK(
      table_lines(observe.output()) ==
      Lines{substitute("tick 0 added $0 Health current=7 max=100", source),
            substitute("tick 0 added $0 Likes:$1 amount=1", source, target),
            substitute("tick 0 removed $0 Likes:$1 amount=1 (target despawned)", source, target)});
  CHECK(table_lines(ctl("observe Health --on add --existing --no-values --count 1")) ==
        Lines{substitute("tick 0 added $0 Health", source)});
}

TEST_CASE("orreryctl observe resumes after a stamp that it printed") {
  const Sandbox daemon;
  const Ctl ctl(daemon);
  daemon.spawn();
  const Stamp stamp = ctl.json<ObserveResponse>("observe --existing --count 1").stamp();
  const auto missed = daemon.spawn();
  CHECK(table_lines(ctl("observe --count 1 --after $0:$1", stamp.timeline(), stamp.revision())) ==
        Lines{substitute("tick 0 spawned $0", missed)});
  CHECK_THAT(ctl.failure("observe --after 1:1"), StartsWith("3 ") && Contains("OUT_OF_RANGE"));
}

TEST_CASE("orreryctl observe shows events with their values") {
  const Daemon daemon({"--plugin", test_plugin("referee")});
  const Ctl ctl(daemon);
  client::Process observe(ctl.command("observe Sold --count 1"));
  await_text(observe, "observing");
  ctl("emit Bid amount=8");
  CHECK(observe.wait(test_timeout) == 0);
  CHECK_THAT(table_lines(observe.output()).at(0), EndsWith(" event Sold price=8"));
}

TEST_CASE("orreryctl watch follows a region, and exits with 5 when the daemon stops") {
  Sandbox daemon;
  const Ctl ctl(daemon);
  const auto near = std::stoull(ctl("spawn Position=-3,0 Frozen"));
  const auto far = std::stoull(ctl("spawn Position=50,0"));
  CHECK(table_lines(ctl("watch --axes Position --follow $0 --radius 99 --nearest 1 --count 1",
                        far)) == Lines{substitute("tick 0 entered $0", far)});

  client::Process watch(
      ctl.command("watch --fields Position.x,Frozen --axes Position --center -1,0 --radius 5"));
  await_text(watch, "entered");
  ctl("set $0 Position.x=2", near);
  await_text(watch, "updated");
  ctl("set $0 Position.x=9", near);
  await_text(watch, "left");
  daemon.stop();
  CHECK(watch.wait(test_timeout) == 5);
  CHECK(table_lines(watch.output()) ==
        Lines{substitute("tick 0 entered $0 Position.x=-3 Frozen", near),
              substitute("tick 0 updated $0 Position.x=2", near),
              substitute("tick 0 left $0", near)});
}

TEST_CASE("orreryctl watch gets a frame every so many ticks") {
  const Daemon daemon({});
  const Lines frames = lines_of(Ctl(daemon)("watch --every-ticks 7 --count 3 --json"));
  REQUIRE(frames.size() == 3);
  CHECK(parse<WatchResponse>(frames[1]).stamp().tick() % 7 == 0);
  CHECK(parse<WatchResponse>(frames[2]).stamp().tick() % 7 == 0);
}

TEST_CASE("orreryctl exits quietly when its pipe closes, and fails when its disk is full") {
  const Sandbox daemon;
  const Ctl ctl(daemon);
  ctl("spawn Health --count 20000");
  for (const char* line :
       {"query Health --limit 0", "query --ids", "watch Frozen --json", "top --interval 0.05"}) {
    const ProcessResult piped =
        run({"bash", "-o", "pipefail", "-c", shell_line(ctl.command(line)) + "| head -n 1"});
    CAPTURE(line);
    CHECK(piped.exit_code == 0);
    CHECK(lines_of(piped.output).size() == 1);
    CHECK(piped.errors.empty());
  }
  const ProcessResult full =
      run({"bash", "-c", shell_line(ctl.command("query --ids")) + "> /dev/full"});
  CHECK(full.exit_code == 1);
  CHECK_THAT(full.errors, Contains("No space left"));
}

TEST_CASE("orreryctl top shows times with no terminal, and goes on while the world is paused") {
  const Daemon daemon({"--plugin", test_plugin("fountain"), "--workers", "2"});
  const Ctl ctl(daemon);
  const Lines reports = lines_of(ctl("top --json --count 2"));
  REQUIRE(reports.size() == 3);
  CHECK(parse<WatchTicksResponse>(reports[2]).ticks(0).system_ns().contains("spout"));

  client::Process top(ctl.command("top --interval 0.05"));
  await_text(top, "\nspout ");
  daemon.call<PauseRequest>();
  await_text(top, "paused at tick");
  top.signal(SIGTERM);
  CHECK(top.wait(test_timeout) == 0);
  CHECK_THAT(top.output(), Contains("budget of 16.67 ms") && Contains("\ntick ") &&
                               Contains("\nworker 1 ") && !Contains("\x1b"));
  CHECK(lines_of(ctl("top --count 2 --interval 0.05")).size() == 5);
}

TEST_CASE("orreryctl top restores the terminal when it quits") {
  const char key = GENERATE('q', '\x03');
  const Daemon daemon({"--plugin", test_plugin("fountain")});
  Terminal terminal;
  const std::string modes = terminal.modes();
  client::Process top({"env", "TERM=xterm", "bash", "-c",
                       "exec setsid --ctty --wait " +
                           shell_line(Ctl(daemon).command("top --interval 0.05")) + "<> " +
                           terminal.path + " >&0"});
  REQUIRE(terminal.wait_for_output("spout"));
  CHECK(terminal.wait_for_output("\x1b[?1049h"));
  CHECK(terminal.modes() != modes);
  terminal.type(key);
  CHECK(terminal.wait_for_output("\x1b[?25h\x1b[?1049l"));
  CHECK(top.wait(test_timeout) == 0);
  CHECK(terminal.modes() == modes);
}

}  // namespace orrery::e2e
