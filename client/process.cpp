#include "client/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>
#include <system_error>
#include <thread>

namespace orrery::client {
namespace {

constexpr int could_not_execute = 127;

// The child shares this file's offset, so the file is read with pread, which does not move it.
std::string read_all(std::FILE* file, std::size_t from = 0) {
  std::string text;
  std::array<char, 16384> buffer{};
  while (true) {
    const ssize_t size =
        pread(fileno(file), buffer.data(), buffer.size(), static_cast<off_t>(from + text.size()));
    if (size <= 0) return text;
    text.append(buffer.data(), size);
  }
}

}  // namespace

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

bool wait_until(const std::function<bool()>& condition, std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

Process::File Process::temporary_file() {
  File file(std::tmpfile(), std::fclose);
  if (!file)
    throw std::system_error(errno, std::generic_category(), "cannot make a temporary file");
  fcntl(fileno(file.get()), F_SETFD, FD_CLOEXEC);
  return file;
}

Process::Process(Arguments command) : program_(command.at(0)) {
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  const std::string exec_error = "cannot execute " + program_ + "\n";

  pid_ = fork();
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start " + program_);
  if (pid_ > 0) return;

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setpgid(0, 0);  // The terminal's Ctrl-C is for the parent, which decides when the child ends.
  dup2(fileno(output_.get()), STDOUT_FILENO);
  dup2(fileno(errors_.get()), STDERR_FILENO);
  execvp(argv[0], argv.data());
  [[maybe_unused]] const ssize_t written =
      write(STDERR_FILENO, exec_error.data(), exec_error.size());
  _exit(could_not_execute);
}

Process::~Process() {
  if (exit_code_) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

std::string Process::output() const { return read_all(output_.get()); }

std::string Process::errors(std::size_t from) const { return read_all(errors_.get(), from); }

void Process::signal(int number) {
  if (!exit_code()) kill(pid_, number);
}

std::optional<int> Process::exit_code() {
  if (int status = 0; !exit_code_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return exit_code_;
}

int Process::wait(std::chrono::milliseconds timeout) {
  if (!wait_until([this] { return exit_code().has_value(); }, timeout)) {
    throw std::runtime_error(program_ + " did not exit in time:\n" + errors());
  }
  return *exit_code_;
}

}  // namespace orrery::client
