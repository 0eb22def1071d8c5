#include "state/elf_image.hpp"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <span>
#include <stdexcept>

namespace orrery::server {

// The dynamic loader trusts the ELF headers, and so would crash on a half-copied file.
ElfImage::ElfImage(std::string bytes, std::filesystem::path origin)
    : bytes_(std::move(bytes)), origin_(std::move(origin)) {
  if (!bytes_.starts_with(ELFMAG)) throw std::runtime_error("it is not a shared library");
  header_ = read<Elf64_Ehdr>(0);
  if (header_.e_ident[EI_CLASS] != ELFCLASS64) throw std::runtime_error("it is not 64-bit code");
  require(header_.e_shoff, std::uint64_t{header_.e_shnum} * header_.e_shentsize);
  for (std::size_t i = 0; i < header_.e_phnum; ++i) {
    segments_.push_back(read<Elf64_Phdr>(header_.e_phoff + i * sizeof(Elf64_Phdr)));
    require(segments_.back().p_offset, segments_.back().p_filesz);
  }
}

void ElfImage::require(std::uint64_t offset, std::uint64_t size) const {
  if (offset > bytes_.size() || size > bytes_.size() - offset) {
    throw std::runtime_error("the file is cut short; copy it again");
  }
}

template <class T>
T ElfImage::read(std::uint64_t offset) const {
  require(offset, sizeof(T));
  T value{};
  std::memcpy(&value, &bytes_[offset], sizeof(T));
  return value;
}

template <class T>
void ElfImage::write(std::uint64_t offset, const T& value) {
  std::memcpy(&bytes_[offset], &value, sizeof(T));
}

std::vector<std::uint64_t> ElfImage::entries(std::int64_t tag) const {
  std::vector<std::uint64_t> found;
  const auto dynamic = std::ranges::find(segments_, Elf64_Word{PT_DYNAMIC}, &Elf64_Phdr::p_type);
  if (dynamic == segments_.end()) return found;
  for (auto at = dynamic->p_offset; read<Elf64_Dyn>(at).d_tag != DT_NULL; at += sizeof(Elf64_Dyn)) {
    if (read<Elf64_Dyn>(at).d_tag == tag) found.push_back(at);
  }
  return found;
}

std::uint64_t ElfImage::value_of(std::int64_t tag) const {
  const std::vector<std::uint64_t> found = entries(tag);
  return found.empty() ? 0 : read<Elf64_Dyn>(found.back()).d_un.d_val;
}

std::string ElfImage::text_at(std::uint64_t entry) const {
  const std::uint64_t address = value_of(DT_STRTAB) + read<Elf64_Dyn>(entry).d_un.d_val;
  for (const Elf64_Phdr& segment : segments_) {
    if (segment.p_type != PT_LOAD || address - segment.p_vaddr >= segment.p_filesz) continue;
    return bytes_.c_str() + segment.p_offset + (address - segment.p_vaddr);
  }
  throw std::runtime_error("its dynamic section is malformed");
}

std::string ElfImage::with_origin(const std::string& text) const {
  return absl::StrReplaceAll(text,
                             {{"$ORIGIN", origin_.native()}, {"${ORIGIN}", origin_.native()}});
}

std::vector<std::string> ElfImage::texts(std::int64_t tag) const {
  std::vector<std::string> found;
  for (const std::uint64_t entry : entries(tag)) found.push_back(with_origin(text_at(entry)));
  return found;
}

std::vector<std::string> ElfImage::needed() const { return texts(DT_NEEDED); }

std::optional<std::filesystem::path> ElfImage::find(const std::string& library) const {
  if (library.find('/') != std::string::npos) return library;
  // This is the dynamic loader's order.
  std::vector<std::string> lists = texts(DT_RUNPATH);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the daemon never changes its environment.
  const char* const variable = std::getenv("LD_LIBRARY_PATH");
  if (variable != nullptr) lists.emplace(lists.begin(), variable);
  if (entries(DT_RUNPATH).empty())
    std::ranges::copy(texts(DT_RPATH), std::inserter(lists, lists.begin()));
  for (const std::string& list : lists) {
    for (const auto folder : absl::StrSplit(list, ':', absl::SkipEmpty())) {
      std::filesystem::path path = std::filesystem::path(std::string(folder)) / library;
      if (std::error_code ignored; std::filesystem::exists(path, ignored)) return path;
    }
  }
  return std::nullopt;
}

void ElfImage::weaken_unique_symbols() {
  for (std::size_t i = 0; header_.e_shentsize == sizeof(Elf64_Shdr) && i < header_.e_shnum; ++i) {
    const auto section = read<Elf64_Shdr>(header_.e_shoff + i * sizeof(Elf64_Shdr));
    if (section.sh_type != SHT_DYNSYM || section.sh_offset > bytes_.size()) continue;
    const std::span symbols(&bytes_[section.sh_offset],
                            std::min(section.sh_size, bytes_.size() - section.sh_offset));
    for (std::size_t at = offsetof(Elf64_Sym, st_info); at < symbols.size();
         at += sizeof(Elf64_Sym)) {
      if (ELF64_ST_BIND(static_cast<unsigned char>(symbols[at])) != STB_GNU_UNIQUE) continue;
      symbols[at] = static_cast<char>(ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(symbols[at])));
    }
  }
}

ElfImage::Initialisers ElfImage::take_initialisers() {
  const Initialisers taken{value_of(DT_INIT_ARRAY), value_of(DT_INIT_ARRAYSZ) / sizeof(Elf64_Addr)};
  for (const std::uint64_t entry : entries(DT_INIT_ARRAYSZ)) {
    write(entry, Elf64_Dyn{DT_INIT_ARRAYSZ, {0}});
  }
  return taken;
}

// The new text is longer than the old, so it goes in a segment of its own. An entry gives its text
// as a distance from the string table, which may lead beyond that table.
void ElfImage::fix_origin() {
  std::string added;
  std::vector<std::pair<std::uint64_t, Elf64_Dyn>> edits;
  for (const std::int64_t tag : {DT_NEEDED, DT_RPATH, DT_RUNPATH}) {
    for (const std::uint64_t entry : entries(tag)) {
      const std::string text = with_origin(text_at(entry));
      if (text == text_at(entry)) continue;
      edits.emplace_back(entry, Elf64_Dyn{tag, {added.size()}});
      added += text + '\0';
    }
  }
  if (edits.empty()) return;
  const std::uint64_t distance = append_segment(added) - value_of(DT_STRTAB);
  for (auto& [entry, edited] : edits) {
    edited.d_un.d_val += distance;
    write(entry, edited);
  }
}

// The table of segments has no room for another, so it moves to the start of the new segment.
std::uint64_t ElfImage::append_segment(const std::string& contents) {
  constexpr std::uint64_t largest_page = 64 << 10;
  const auto next_page = [](std::uint64_t at) { return (at / largest_page + 1) * largest_page; };
  std::uint64_t address = 0;
  for (const Elf64_Phdr& segment : segments_) {
    address = std::max(address, next_page(segment.p_vaddr + segment.p_memsz));
  }
  const std::uint64_t offset = next_page(bytes_.size());
  const std::uint64_t table = (segments_.size() + 1) * sizeof(Elf64_Phdr);
  const std::uint64_t size = table + contents.size();
  segments_.push_back({PT_LOAD, PF_R, offset, address, address, size, size, largest_page});

  bytes_.resize(offset + table);
  bytes_ += contents;
  header_.e_phoff = offset;
  header_.e_phnum = 0;
  for (Elf64_Phdr& segment : segments_) {
    if (segment.p_type == PT_PHDR) {
      segment = {PT_PHDR, PF_R, offset, address, address, table, table, alignof(Elf64_Phdr)};
    }
    write(offset + header_.e_phnum++ * sizeof(Elf64_Phdr), segment);
  }
  write(0, header_);
  return address + table;
}

}  // namespace orrery::server
