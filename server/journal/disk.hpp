#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace orrery::server {

/// A file that is written from its start to its end.
class File {
 public:
  virtual ~File() = default;

  /// Returns the number of bytes written, which is at least one.
  virtual std::size_t write_some(std::string_view bytes) = 0;
  /// After a failed sync, data written since the previous sync may never reach the disk, even if a
  /// later sync succeeds.
  virtual void sync() = 0;

  void write(std::string_view bytes) {
    while (!bytes.empty()) bytes.remove_prefix(write_some(bytes));
  }
};

/// The file operations on one data directory, which tests simulate. Any thread may use it. A
/// failure throws `std::system_error`, naming the file.
class Disk {
 public:
  virtual ~Disk() = default;

  /// The path of a file for messages, or of the directory if `name` is empty.
  [[nodiscard]] virtual std::string path_of(std::string_view name) const = 0;
  /// Returns the size of each file, by name.
  [[nodiscard]] virtual std::map<std::string, std::uint64_t> list() = 0;
  [[nodiscard]] virtual std::uint64_t size_of(const std::string& name) = 0;
  /// A number that the file keeps when it is renamed, and that no copy of it has.
  [[nodiscard]] virtual std::uint64_t identity_of(const std::string& /*name*/) { return 0; }
  /// Reads from `offset` to where the file ended when the read began.
  [[nodiscard]] virtual std::string read(const std::string& name, std::uint64_t offset) = 0;
  /// Reads a file that is to be run. Throws `std::runtime_error` unless it is a regular file, not
  /// reached by a symbolic link, that only this process's user can have written.
  [[nodiscard]] virtual std::string read_code(const std::string& name) { return read(name, 0); }

  /// Replaces any file of that name.
  [[nodiscard]] virtual std::unique_ptr<File> create(const std::string& name) = 0;
  virtual void rename(const std::string& from, const std::string& to) = 0;
  virtual void truncate(const std::string& name, std::uint64_t size) = 0;
  virtual void remove(const std::string& name) = 0;
  /// Syncs the directory. Until then, a power loss may undo any of the four operations above.
  virtual void sync() = 0;
  /// Replaces a small file, or fails in silence. It takes no lock, allocates nothing and does not
  /// sync, so the file outlives the process but perhaps not the machine.
  virtual void put_in_signal_handler(const char* name, std::string_view bytes) noexcept = 0;

  /// Throws if the directory is no longer at its path, or if another daemon has locked it. Every
  /// operation that changes the directory then throws too.
  virtual void require_held() {}
  /// Takes the directory that is at the path, and makes one if there is none. Throws, and changes
  /// nothing there, if another daemon uses that directory or may have left a world in it.
  virtual void reopen() {}
};

}  // namespace orrery::server
