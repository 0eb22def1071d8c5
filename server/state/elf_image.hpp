#pragma once

#include <elf.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace orrery::server {

/// A shared library's bytes, with the edits that let it run from a private copy. Each member
/// function throws `std::runtime_error` if the file is malformed.
class ElfImage {
 public:
  /// An array of function pointers, at an offset from where the library is loaded.
  struct Initialisers {
    std::uint64_t offset = 0;
    std::size_t count = 0;
  };

  /// `origin` is the folder that $ORIGIN stands for.
  ElfImage(std::string bytes, std::filesystem::path origin);

  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  /// The names or paths of the libraries that it links.
  [[nodiscard]] std::vector<std::string> needed() const;
  /// Returns the file that a needed library's path, or this library's search path, leads to.
  [[nodiscard]] std::optional<std::filesystem::path> find(const std::string& library) const;

  /// g++ marks the statics of inline functions and templates as unique in the process, unless it is
  /// told not to. A reloaded plugin would then use those of its old version.
  void weaken_unique_symbols();
  /// Hides the static initialisers from the dynamic loader, which an exception would leave locked.
  /// The caller must run them.
  [[nodiscard]] Initialisers take_initialisers();
  /// Writes the origin in place of $ORIGIN, which would otherwise be the folder of the copy.
  void fix_origin();

 private:
  void require(std::uint64_t offset, std::uint64_t size) const;
  template <class T>
  [[nodiscard]] T read(std::uint64_t offset) const;
  template <class T>
  void write(std::uint64_t offset, const T& value);
  /// Returns the offsets in the file of the dynamic entries that have the tag.
  [[nodiscard]] std::vector<std::uint64_t> entries(std::int64_t tag) const;
  [[nodiscard]] std::uint64_t value_of(std::int64_t tag) const;
  /// Returns the text of each entry that has the tag, with $ORIGIN replaced.
  [[nodiscard]] std::vector<std::string> texts(std::int64_t tag) const;
  [[nodiscard]] std::string text_at(std::uint64_t entry) const;
  [[nodiscard]] std::string with_origin(const std::string& text) const;
  /// Returns the address at which the contents will be loaded.
  std::uint64_t append_segment(const std::string& contents);

  std::string bytes_;
  std::filesystem::path origin_;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Phdr> segments_;
};

}  // namespace orrery::server
