#include "journal/local_disk.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <optional>
#include <system_error>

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

class Descriptor {
 public:
  Descriptor(const std::string& path, int flags)
      : number_(
            checked("open", path, [&] { return open(path.c_str(), flags | O_CLOEXEC, 0666); })) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  operator int() const { return number_; }

 private:
  int number_;
};

void sync_folder(const std::string& path) {
  const Descriptor folder(path, O_RDONLY | O_DIRECTORY);
  checked("sync", path, [&] { return fsync(folder); });
}

class LocalFile final : public File {
 public:
  explicit LocalFile(const std::filesystem::path& path)
      : file_(path, O_WRONLY | O_CREAT | O_TRUNC),
        shown_path_(path.extension() == ".tmp" ? path.parent_path() / path.stem() : path) {}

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

class LocalDisk final : public Disk {
 public:
  explicit LocalDisk(std::filesystem::path path) : path_(std::move(path)) {}

  void lock() {
    lock_.emplace(path_of("lock"), O_RDWR | O_CREAT);
    if (flock(*lock_, LOCK_EX | LOCK_NB) == 0) return;
    if (errno == EWOULDBLOCK) throw std::runtime_error("another daemon is using it");
    throw std::system_error(errno, std::generic_category(), "cannot lock it");
  }

  [[nodiscard]] std::string path_of(std::string_view name) const override {
    return name.empty() ? path_ : path_ / name;
  }

  std::map<std::string, std::uint64_t> list() override {
    std::map<std::string, std::uint64_t> sizes;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(path_, error)) {
      // A file that has vanished or cannot be examined is listed, so that its reader reports it.
      std::error_code unknown;
      const std::uint64_t size = entry.file_size(unknown);
      sizes[entry.path().filename()] = unknown ? 0 : size;
    }
    if (error) throw std::system_error(error, "cannot list " + path_.string());
    return sizes;
  }

  std::string read(const std::string& name, std::uint64_t offset) override {
    const std::string path = path_of(name);
    const Descriptor file(path, O_RDONLY);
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

  std::unique_ptr<File> create(const std::string& name) override {
    return std::make_unique<LocalFile>(path_ / name);
  }
  void rename(const std::string& from, const std::string& to) override {
    checked("place", path_of(to),
            [&] { return ::rename(path_of(from).c_str(), path_of(to).c_str()); });
  }
  void truncate(const std::string& name, std::uint64_t size) override {
    checked("trim", path_of(name),
            [&] { return ::truncate(path_of(name).c_str(), static_cast<off_t>(size)); });
  }
  void remove(const std::string& name) override {
    checked("remove", path_of(name), [&] { return unlink(path_of(name).c_str()); });
  }
  void sync() override { sync_folder(path_); }

 private:
  std::filesystem::path path_;
  std::optional<Descriptor> lock_;
};

/// A new folder's name is in its parent, which must be synced to survive a power loss.
void make_folder(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::exists(path, ignored)) return;
  make_folder(path.parent_path());
  checked("make", path, [&] { return mkdir(path.c_str(), 0777) == 0 || errno == EEXIST ? 0 : -1; });
  sync_folder(path.parent_path());
}

}  // namespace

std::unique_ptr<Disk> open_folder_to_write(const std::filesystem::path& path) {
  make_folder(std::filesystem::absolute(path));
  auto disk = std::make_unique<LocalDisk>(path);
  disk->lock();
  return disk;
}

std::unique_ptr<Disk> open_folder_to_read(const std::filesystem::path& path) {
  const Descriptor exists(path, O_RDONLY | O_DIRECTORY);
  return std::make_unique<LocalDisk>(path);
}

}  // namespace orrery::server
