#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "base/executor.hpp"

namespace orrery::server {

/// A file of the page that is being sent, a chunk at a time.
struct PageFile {
  std::filesystem::path path;
  std::string_view media_type;
  std::uint64_t size = 0;
  std::string etag;
  std::string chunk{};
  /// Where the chunk ends.
  std::uint64_t offset = 0;
};

/// Reads the files of --players-page-dir on a thread of its own, so that no player waits for the
/// disk. A file is open only while a chunk is read, so slow clients hold no descriptors.
class PageFolder {
 public:
  /// Is called on that thread. The file is null if it is not served, or has changed meanwhile.
  using Callback = std::function<void(std::shared_ptr<PageFile>)>;

  /// Throws `std::runtime_error` if there is no such folder.
  explicit PageFolder(const std::string& folder);

  /// Finds the file that a request's target names, and reads its first chunk.
  void open(std::string target, Callback done);
  void read_next(std::shared_ptr<PageFile> file, Callback done);

 private:
  [[nodiscard]] std::shared_ptr<PageFile> find(std::string_view target) const;

  std::filesystem::path folder_;
  Executor thread_{"orrery-page", {.nice = 10}};
};

}  // namespace orrery::server
