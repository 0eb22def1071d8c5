#include "journal/local_disk.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <bit>
#include <cstdlib>
#include <mutex>
#include <system_error>

#include "journal/directory_listing.hpp"

namespace orrery::server {
namespace {

/// Makes a system call until no signal interrupts it, and throws if it fails.
template <class Call>
auto checked(const char* verb, const std::string& path, Call call) {
  while (true) {
    const auto result = call();
    if (result >= 0) return result;
    const int error = errno;
    if (error == EINTR) continue;
    throw std::system_error(error, std::generic_category(),
                            std::string("cannot ") + verb + " " + path);
  }
}

/// Snapshots and segments hold the key of SecureRandom, so only the daemon's user and group may
/// read.
constexpr mode_t file_mode = 0640;

class Descriptor {
 public:
  /// Opens `name` in `folder`. Messages call it `path`.
  Descriptor(int folder, const std::string& name, int flags, const std::string& path)
      : number_(checked("open", path, [&] {
          return openat(folder, name.c_str(), flags | O_CLOEXEC, file_mode);
        })) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  operator int() const { return number_; }

 private:
  int number_;
};

using SharedDescriptor = std::shared_ptr<const Descriptor>;

SharedDescriptor open_folder(const std::string& path) {
  return std::make_shared<const Descriptor>(AT_FDCWD, path, O_RDONLY | O_DIRECTORY, path);
}

/// A new folder's name is in its parent, which must be synced to survive a power loss.
void make_folder(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::exists(path, ignored)) return;
  make_folder(path.parent_path());
  checked("make", path, [&] { return mkdir(path.c_str(), 0777) == 0 || errno == EEXIST ? 0 : -1; });
  const SharedDescriptor parent = open_folder(path.parent_path());
  checked("sync", path.parent_path(), [&] { return fsync(*parent); });
}

enum class Link { same, other, none };

/// Whether `name` in `folder` leads to the open file. An open file's inode is never reused.
Link link_to(int file, int folder, const std::string& name) {
  struct stat named{};
  struct stat opened{};
  checked("examine", name, [&] {
    return fstatat(folder, name.c_str(), &named, 0) == 0 || errno == ENOENT ? 0 : -1;
  });
  if (named.st_mode == 0) return Link::none;
  checked("examine", name, [&] { return fstat(file, &opened); });
  return named.st_dev == opened.st_dev && named.st_ino == opened.st_ino ? Link::same : Link::other;
}

void lock_exclusively(int file) {
  if (flock(file, LOCK_EX | LOCK_NB) == 0) return;
  if (errno == EWOULDBLOCK) throw std::runtime_error("another daemon is using it");
  throw std::system_error(errno, std::generic_category(), "cannot lock it");
}

std::string read_from(int file, std::uint64_t offset, const std::string& path) {
  struct stat status{};
  checked("read", path, [&] { return fstat(file, &status); });
  std::string bytes(std::max<std::uint64_t>(status.st_size, offset) - offset, '\0');
  for (std::size_t done = 0; done < bytes.size();) {
    const std::size_t got = checked("read", path, [&] {
      return pread(file, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    });
    done += got;
    if (got == 0) bytes.resize(done);
  }
  return bytes;
}

void require_own_file(int file, const std::string& path) {
  struct stat status{};
  checked("examine", path, [&] { return fstat(file, &status); });
  if (!S_ISREG(status.st_mode)) throw std::runtime_error(path + " is not a regular file");
  if (status.st_uid != geteuid()) throw std::runtime_error(path + " belongs to another user");
  // Kubernetes lets the pod's own group write every file of a volume, at each mount.
  const mode_t others = status.st_gid == getegid() ? S_IWOTH : S_IWOTH | S_IWGRP;
  if ((status.st_mode & others) != 0) throw std::runtime_error("other users may write " + path);
}

class LocalFile final : public File {
 public:
  // With O_APPEND, a file that somebody cuts short stays short, and so the cut can be noticed.
  LocalFile(int folder, const std::filesystem::path& path)
      : file_(folder, path.filename(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, path),
        shown_path_(path.extension() == ".tmp" ? path.parent_path() / path.stem() : path) {
    // A file that an earlier daemon left keeps its mode. Some file systems have no modes to change.
    struct stat status{};
    if (fstat(file_, &status) == 0 && S_ISREG(status.st_mode) && (status.st_mode & S_IRWXO) != 0) {
      std::ignore = fchmod(file_, status.st_mode & file_mode);
    }
  }

  std::size_t write_some(std::string_view bytes) override {
    return checked("write", shown_path_,
                   [&] { return ::write(file_, bytes.data(), bytes.size()); });
  }
  void sync() override {
    checked("sync", shown_path_, [&] { return fdatasync(file_); });
  }

 private:
  Descriptor file_;
  /// The path for messages. It has no ".tmp", since the file stays open after its rename.
  std::string shown_path_;
};

/// Works through a descriptor of the folder, so it cannot reach another that takes the same path.
class LocalDisk final : public Disk {
 public:
  explicit LocalDisk(std::filesystem::path path)
      : path_(std::move(path)),
        absolute_path_(std::filesystem::absolute(path_)),
        open_{open_folder(path_)} {}

  /// The folder's own lock cannot be removed. The file's lock is the one that format 1 daemons
  /// take, and the one that other machines see on a network file system.
  void lock() {
    lock_exclusively(*open_.folder);
    open_.lock = std::make_shared<const Descriptor>(*open_.folder, lock_name, O_RDWR | O_CREAT,
                                                    path_of(lock_name));
    lock_exclusively(*open_.lock);
    locked_folder_ = *open_.folder;
  }

  [[nodiscard]] std::string path_of(std::string_view name) const override {
    return name.empty() ? path_ : path_ / name;
  }

  std::map<std::string, std::uint64_t> list() override {
    const SharedDescriptor folder = current().folder;
    dirent** entries = nullptr;
    const int count =
        checked("list", path_, [&] { return scandirat(*folder, ".", &entries, nullptr, nullptr); });
    const auto free_entries = [count](dirent** all) {
      for (int i = 0; i < count; ++i) std::free(all[i]);
      std::free(static_cast<void*>(all));
    };
    const std::unique_ptr<dirent*, decltype(free_entries)> owner(entries, free_entries);

    std::map<std::string, std::uint64_t> sizes;
    for (int i = 0; i < count; ++i) {
      const std::string name = entries[i]->d_name;
      if (name == "." || name == "..") continue;
      // A file that has vanished or cannot be examined is listed, so that its reader reports it.
      struct stat status{};
      sizes[name] = fstatat(*folder, name.c_str(), &status, 0) == 0 ? status.st_size : 0;
    }
    return sizes;
  }

  std::uint64_t size_of(const std::string& name) override {
    const SharedDescriptor folder = current().folder;
    struct stat status{};
    checked("find", path_of(name), [&] { return fstatat(*folder, name.c_str(), &status, 0); });
    return status.st_size;
  }

  // Inode numbers are reused, so the time of birth counts too, where the file system keeps one.
  std::uint64_t identity_of(const std::string& name) override {
    const SharedDescriptor folder = current().folder;
    struct statx status{};
    checked("find", path_of(name),
            [&] { return statx(*folder, name.c_str(), 0, STATX_INO | STATX_BTIME, &status); });
    return std::rotl<std::uint64_t>(status.stx_ino, 32) + status.stx_btime.tv_sec * 1'000'000'000 +
           status.stx_btime.tv_nsec;
  }

  std::string read(const std::string& name, std::uint64_t offset) override {
    const std::string path = path_of(name);
    const Descriptor file(*current().folder, name, O_RDONLY, path);
    return read_from(file, offset, path);
  }

  std::string read_code(const std::string& name) override {
    const std::string path = path_of(name);
    // Without O_NONBLOCK, opening a pipe would wait for a writer.
    const Descriptor file(*current().folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK, path);
    require_own_file(file, path);
    return read_from(file, 0, path);
  }

  std::unique_ptr<File> create(const std::string& name) override {
    return std::make_unique<LocalFile>(*held_folder(), path_ / name);
  }
  void rename(const std::string& from, const std::string& to) override {
    const SharedDescriptor folder = held_folder();
    checked("place", path_of(to),
            [&] { return renameat(*folder, from.c_str(), *folder, to.c_str()); });
  }
  void truncate(const std::string& name, std::uint64_t size) override {
    const Descriptor file(*held_folder(), name, O_WRONLY, path_of(name));
    checked("trim", path_of(name), [&] { return ftruncate(file, static_cast<off_t>(size)); });
  }
  void remove(const std::string& name) override {
    const SharedDescriptor folder = held_folder();
    checked("remove", path_of(name), [&] { return unlinkat(*folder, name.c_str(), 0); });
  }
  void sync() override {
    const SharedDescriptor folder = held_folder();
    checked("sync", path_, [&] { return fsync(*folder); });
  }

  void put_in_signal_handler(const char* name, std::string_view bytes) noexcept override {
    const int flags = O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC;
    const int file = openat(locked_folder_, name, flags, 0666);
    if (file < 0) return;
    std::ignore = ::write(file, bytes.data(), bytes.size());
    close(file);
  }

  void require_held() override { held_folder(); }

  void reopen() override try {
    const Open before = current();
    const bool in_place = link_to(*before.folder, AT_FDCWD, absolute_path_) == Link::same;
    if (in_place && link_to(*before.lock, *before.folder, lock_name) != Link::other) return;

    make_folder(absolute_path_);
    LocalDisk next(absolute_path_);
    // A second descriptor of the same folder could not take the lock that the first one holds.
    if (in_place) next.open_.folder = before.folder;
    // The first look leaves another daemon's folder untouched, and the second is under the lock.
    next.require_no_world();
    next.lock();
    next.require_no_world();
    const std::lock_guard guard(mutex_);
    open_ = next.open_;
    locked_folder_ = *open_.folder;
  } catch (const std::runtime_error& error) {
    throw std::runtime_error("cannot use " + path_.string() + ": " + error.what());
  }

 private:
  static constexpr const char* lock_name = "lock";

  struct Open {
    SharedDescriptor folder;
    /// Null for a reader.
    SharedDescriptor lock;
  };

  [[nodiscard]] Open current() const {
    const std::lock_guard guard(mutex_);
    return open_;
  }

  SharedDescriptor held_folder() {
    const Open now = current();
    if (link_to(*now.folder, AT_FDCWD, absolute_path_) != Link::same) {
      throw std::system_error(ENOENT, std::generic_category(),
                              path_.string() + " was removed, moved or replaced");
    }
    // A lock file that is merely gone does no harm, since a daemon makes one before it reads.
    if (now.lock && link_to(*now.lock, *now.folder, lock_name) == Link::other) {
      throw std::system_error(EBUSY, std::generic_category(),
                              "another daemon has replaced " + path_of(lock_name));
    }
    return now.folder;
  }

  void require_no_world() {
    if (!DirectoryListing(*this).has_world()) return;
    throw std::runtime_error(
        "it holds a world that another daemon may have written, which must be moved away first");
  }

  const std::filesystem::path path_;
  const std::filesystem::path absolute_path_;
  mutable std::mutex mutex_;
  Open open_;
  /// The descriptor of `open_.folder` if it is locked, for a signal handler.
  std::atomic<int> locked_folder_ = -1;
};

}  // namespace

std::unique_ptr<Disk> open_folder_to_write(const std::filesystem::path& path) {
  make_folder(std::filesystem::absolute(path));
  auto disk = std::make_unique<LocalDisk>(path);
  disk->lock();
  return disk;
}

std::unique_ptr<Disk> open_folder_to_read(const std::filesystem::path& path) {
  return std::make_unique<LocalDisk>(path);
}

}  // namespace orrery::server
