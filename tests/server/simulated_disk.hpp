#pragma once

#include <algorithm>
#include <limits>
#include <orrery/random.hpp>
#include <system_error>
#include <vector>

#include "journal/disk.hpp"

namespace orrery::server {

/// An in-memory folder that tracks what is readable apart from what would survive a power loss, and
/// guarantees no more than POSIX does.
class SimulatedFolder {
 public:
  static inline std::uint64_t inodes_made = 0;

  struct Inode {
    std::string bytes;
    /// The durable contents of the prefix of `bytes` that a sync has covered.
    std::string synced;
    std::uint64_t identity = ++inodes_made;
  };
  using Names = std::map<std::string, std::shared_ptr<Inode>>;

  explicit SimulatedFolder(std::uint64_t seed = 0) : random_(seed) {}

  /// The folder must outlive the returned Disk.
  std::unique_ptr<Disk> open() { return std::make_unique<Access>(*this); }

  /// Any of the changes to names may be lost, and any part of what was written since a sync.
  void lose_power() {
    for (const auto& [from, to, inode] : std::exchange(unsynced_names_, {})) {
      if (random_.chance(0.5F)) continue;
      synced_names_.erase(from);
      if (inode) synced_names_[to] = inode;
    }
    names = synced_names_;
    for (auto& [name, inode] : names) {
      const std::size_t safe = inode->synced.size();
      if (inode->bytes.size() > safe) {
        inode->synced += inode->bytes.substr(safe, pick(inode->bytes.size() - safe + 1));
        if (random_.chance(0.5F)) zero_range(inode->synced, safe);
      }
      inode->bytes = inode->synced;
    }
  }

  [[nodiscard]] std::map<std::string, std::string> contents() const {
    std::map<std::string, std::string> files;
    for (const auto& [name, inode] : names) files[name] = inode->bytes;
    return files;
  }
  void put(const std::string& name, const std::string& bytes) {
    synced_names_[name] = names[name] = std::make_shared<Inode>(Inode{bytes, bytes});
  }

  Names names;
  /// After this many more calls the process counts as dead, and no call has any effect.
  std::uint64_t calls_left = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t free_bytes = std::numeric_limits<std::uint64_t>::max();
  float sync_failure_rate = 0;

 private:
  /// A creation has no `from`, and a removal no `to`.
  struct NameChange {
    std::string from;
    std::string to;
    std::shared_ptr<Inode> inode;
  };

  class OpenFile final : public File {
   public:
    OpenFile(SimulatedFolder& folder, std::shared_ptr<Inode> inode)
        : folder_(folder), inode_(std::move(inode)) {}

    std::size_t write_some(std::string_view bytes) override {
      folder_.call();
      if (folder_.free_bytes == 0) fail(ENOSPC);
      if (folder_.random_.chance(0.2F)) bytes = bytes.substr(0, 1 + folder_.pick(bytes.size()));
      bytes = bytes.substr(0, folder_.free_bytes);
      folder_.free_bytes -= bytes.size();
      inode_->bytes += bytes;
      return bytes.size();
    }

    // As on Linux, what failed to be written counts as clean, and can still be read.
    void sync() override {
      folder_.call();
      const std::size_t safe = inode_->synced.size();
      inode_->synced += inode_->bytes.substr(safe);
      if (!folder_.random_.chance(folder_.sync_failure_rate)) return;
      folder_.zero_range(inode_->synced, safe);
      fail(EIO);
    }

   private:
    SimulatedFolder& folder_;
    std::shared_ptr<Inode> inode_;
  };

  class Access final : public Disk {
   public:
    explicit Access(SimulatedFolder& folder) : folder_(folder) {}

    [[nodiscard]] std::string path_of(std::string_view name) const override {
      return "data/" + std::string(name);
    }
    std::map<std::string, std::uint64_t> list() override {
      std::map<std::string, std::uint64_t> sizes;
      for (const auto& [name, inode] : folder_.names) sizes[name] = inode->bytes.size();
      return sizes;
    }
    std::uint64_t size_of(const std::string& name) override { return find(name)->bytes.size(); }
    std::uint64_t identity_of(const std::string& name) override { return find(name)->identity; }
    std::string read(const std::string& name, std::uint64_t offset) override {
      const std::string& bytes = find(name)->bytes;
      return bytes.substr(std::min(offset, bytes.size()));
    }
    std::unique_ptr<File> create(const std::string& name) override {
      const auto inode = std::make_shared<Inode>();
      change({"", name, inode});
      return std::make_unique<OpenFile>(folder_, inode);
    }
    void rename(const std::string& from, const std::string& to) override {
      change({from, to, find(from)});
    }
    void truncate(const std::string& name, std::uint64_t size) override {
      folder_.call();
      Inode& inode = *find(name);
      inode.bytes.resize(size);
      if (size < inode.synced.size() && folder_.random_.chance(0.5F)) inode.synced.resize(size);
    }
    void remove(const std::string& name) override {
      find(name);
      change({name});
    }
    void sync() override {
      folder_.call();
      if (folder_.random_.chance(folder_.sync_failure_rate)) fail(EIO);
      folder_.synced_names_ = Names(folder_.names);
      folder_.unsynced_names_.clear();
    }
    void put_in_signal_handler(const char* name, std::string_view bytes) noexcept override try {
      create(name)->write(bytes);
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
    }

   private:
    std::shared_ptr<Inode> find(const std::string& name) {
      if (!folder_.names.contains(name)) fail(ENOENT);
      return folder_.names[name];
    }
    void change(const NameChange& change) {
      folder_.call();
      // It works on a copy, so that a failed allocation leaves no change half made.
      Names changed = folder_.names;
      changed.erase(change.from);
      if (change.inode) changed[change.to] = change.inode;
      folder_.unsynced_names_.push_back(change);
      folder_.names = std::move(changed);
    }

    SimulatedFolder& folder_;
  };

  [[noreturn]] static void fail(int error) {
    throw std::system_error(error, std::generic_category(), "the simulated disk");
  }
  void call() {
    if (calls_left == 0) fail(EIO);
    --calls_left;
  }
  std::size_t pick(std::size_t bound) { return random_.below(static_cast<std::uint32_t>(bound)); }
  /// Zeroes a random range after `from`, and keeps what follows it.
  void zero_range(std::string& bytes, std::size_t from) {
    const std::size_t first = from + pick(bytes.size() - from);
    std::fill_n(&bytes[first], std::min(bytes.size() - first, 1 + pick(64)), '\0');
  }

  Random random_;
  Names synced_names_;
  std::vector<NameChange> unsynced_names_;
};

}  // namespace orrery::server
