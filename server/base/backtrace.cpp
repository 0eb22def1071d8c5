#include "base/backtrace.hpp"

#include <cxxabi.h>
#include <elfutils/libdwfl.h>
#include <fmt/core.h>
#include <link.h>

#include <cstdlib>
#include <filesystem>
#include <memory>

namespace orrery::server {
namespace {

/// The loader's own list is used, since /proc/self/maps has no usable path for a plugin.
int report_module(dl_phdr_info* module, std::size_t /*size*/, void* modules) {
  const char* const path = *module->dlpi_name == '\0' ? "/proc/self/exe" : module->dlpi_name;
  std::error_code not_a_link;
  const std::filesystem::path target = std::filesystem::read_symlink(path, not_a_link);
  std::string name = (not_a_link ? path : target).filename();
  // A file in memory shows as "memfd:NAME (deleted)".
  if (name.starts_with("memfd:")) name = name.substr(6, name.rfind(' ') - 6);
  dwfl_report_elf(static_cast<Dwfl*>(modules), name.c_str(), path, -1, module->dlpi_addr, true);
  return 0;
}

std::string function_at(Dwfl_Module* module, Dwarf_Addr address) {
  constexpr std::size_t max_name_bytes = 160;
  const char* const symbol = dwfl_module_addrname(module, address);
  if (symbol == nullptr) return "?";
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
  return std::string(demangled ? demangled.get() : symbol).substr(0, max_name_bytes);
}

std::string describe_frame(Dwfl* modules, Dwarf_Addr address) {
  Dwfl_Module* const module = dwfl_addrmodule(modules, address);
  if (module == nullptr) return fmt::format("{:#x}", address);
  Dwarf_Addr start = 0;
  const char* const name =
      dwfl_module_info(module, nullptr, &start, nullptr, nullptr, nullptr, nullptr, nullptr);
  std::string text =
      fmt::format("{}+{:#x} {}", name, address - start, function_at(module, address));
  if (Dwfl_Line* const source = dwfl_module_getsrc(module, address)) {
    int line = 0;
    const char* const file = dwfl_lineinfo(source, nullptr, &line, nullptr, nullptr, nullptr);
    if (file != nullptr) text += fmt::format(" at {}:{}", file, line);
  }
  return text;
}

}  // namespace

std::vector<std::string> describe_frames(std::span<void* const> frames) {
  // Debug information is taken from the modules alone. The usual search may ask a debuginfod
  // server.
  static const Dwfl_Callbacks callbacks{.find_debuginfo = [](auto...) { return -1; }};
  const std::unique_ptr<Dwfl, void (*)(Dwfl*)> modules(dwfl_begin(&callbacks), dwfl_end);
  if (!modules) return {};
  dl_iterate_phdr(report_module, modules.get());
  dwfl_report_end(modules.get(), nullptr, nullptr);

  std::vector<std::string> lines;
  for (void* const frame : frames) {
    // A return address may already belong to the line after the call.
    const Dwarf_Addr address = reinterpret_cast<Dwarf_Addr>(frame) - (lines.empty() ? 0 : 1);
    lines.push_back(describe_frame(modules.get(), address));
  }
  return lines;
}

}  // namespace orrery::server
