#include "port/page_folder.hpp"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <optional>

namespace orrery::server {
namespace {

constexpr std::uint64_t page_chunk_bytes = 64 << 10;

std::string_view media_type_of(const std::filesystem::path& path) {
  static constexpr auto types = std::to_array<std::pair<std::string_view, std::string_view>>({
      {".html", "text/html; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".mjs", "text/javascript; charset=utf-8"},
      {".css", "text/css; charset=utf-8"},
      {".txt", "text/plain; charset=utf-8"},
      {".json", "application/json"},
      {".map", "application/json"},
      {".webmanifest", "application/manifest+json"},
      {".wasm", "application/wasm"},
      {".xml", "application/xml"},
      {".svg", "image/svg+xml"},
      {".png", "image/png"},
      {".jpg", "image/jpeg"},
      {".jpeg", "image/jpeg"},
      {".gif", "image/gif"},
      {".webp", "image/webp"},
      {".avif", "image/avif"},
      {".ico", "image/vnd.microsoft.icon"},
      {".woff", "font/woff"},
      {".woff2", "font/woff2"},
      {".ttf", "font/ttf"},
      {".otf", "font/otf"},
      {".mp3", "audio/mpeg"},
      {".ogg", "audio/ogg"},
      {".wav", "audio/wav"},
      {".mp4", "video/mp4"},
      {".webm", "video/webm"},
      {".gltf", "model/gltf+json"},
      {".glb", "model/gltf-binary"},
  });
  const std::string extension = absl::AsciiStrToLower(path.extension().string());
  for (const auto& [known, type] : types) {
    if (known == extension) return type;
  }
  return "application/octet-stream";
}

/// The decoded path of a target, unless it is malformed or has a part that starts with a dot.
std::optional<std::string> requested_path(std::string_view target) {
  target = target.substr(0, target.find('?'));
  std::string path;
  while (!target.empty()) {
    auto byte = static_cast<unsigned char>(target[0]);
    const std::size_t length = byte == '%' ? 3 : 1;
    if (target.size() < length) return std::nullopt;
    const char* const end = target.data() + length;
    if (byte == '%' && std::from_chars(&target[1], end, byte, 16).ptr != end) return std::nullopt;
    if (byte == 0) return std::nullopt;
    path += static_cast<char>(byte);
    target.remove_prefix(length);
  }
  if (!path.starts_with('/') || path.find("/.") != std::string::npos) return std::nullopt;
  return path.ends_with('/') ? path + "index.html" : path;
}

std::string etag_of(const struct stat& status) {
  return fmt::format("\"{:x}-{:x}.{:x}\"", status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

/// Returns false if the file cannot be read, or is no longer the one whose length was promised.
bool read_page_chunk(PageFile& file) {
  file.chunk.resize(std::min(page_chunk_bytes, file.size - file.offset));
  std::ifstream stream(file.path, std::ios::binary);
  stream.seekg(static_cast<std::streamoff>(file.offset));
  stream.read(file.chunk.data(), static_cast<std::streamsize>(file.chunk.size()));
  file.offset += file.chunk.size();
  struct stat status{};
  return stream && stat(file.path.c_str(), &status) == 0 && etag_of(status) == file.etag;
}

}  // namespace

PageFolder::PageFolder(const std::string& folder) : folder_(folder) {
  if (std::error_code error; !std::filesystem::is_directory(folder_, error)) {
    throw std::runtime_error(fmt::format("cannot serve {} (--players-page-dir): {}", folder,
                                         error ? error.message() : "it is not a folder"));
  }
}

void PageFolder::open(std::string target, Callback done) {
  thread_.post([this, target = std::move(target), done = std::move(done)] {
    const std::shared_ptr<PageFile> file = find(target);
    done(file && read_page_chunk(*file) ? file : nullptr);
  });
}

void PageFolder::read_next(std::shared_ptr<PageFile> file, Callback done) {
  thread_.post([file = std::move(file), done = std::move(done)] {
    done(read_page_chunk(*file) ? file : nullptr);
  });
}

std::shared_ptr<PageFile> PageFolder::find(std::string_view target) const {
  const std::optional<std::string> requested = requested_path(target);
  if (!requested) return nullptr;
  // The folder is resolved each time, since it may be a link that a deployment moves.
  std::error_code error;
  const std::string root = std::filesystem::canonical(folder_, error) / "";
  if (error) return nullptr;
  const std::filesystem::path path = std::filesystem::canonical(root + *requested, error);
  struct stat status{};
  if (error || !path.string().starts_with(root) || path.filename().string().starts_with('.') ||
      stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
    return nullptr;
  }
  return std::make_shared<PageFile>(
      PageFile{path, media_type_of(*requested), std::uint64_t(status.st_size), etag_of(status)});
}

}  // namespace orrery::server
