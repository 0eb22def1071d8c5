// Lets a test make many builds from one compiled file, by overwriting a word in it.
#pragma once

#include <cfenv>
#include <stdexcept>
#include <string>

namespace {

const volatile char flavour_text[] = "flavour:plain           ";

bool flavour_is(const std::string& word) {
  std::string text;
  for (const volatile char& letter : flavour_text) text += letter;
  return text.find(':' + word + ' ') != std::string::npos;
}

/// Does what the start-up code of -ffast-math does, which newer compilers leave out of a library.
void flush_tiny_numbers() {
  std::fenv_t mode;
  std::fegetenv(&mode);
#ifdef __x86_64__
  mode.__mxcsr |= 0x8040U;
#else
  mode.__fpcr |= 1U << 24U;
#endif
  std::fesetenv(&mode);
}

[[maybe_unused]] const bool initialised = [] {
  if (flavour_is("throwing")) throw std::runtime_error("no licence");
  if (flavour_is("fast_math")) flush_tiny_numbers();
  return true;
}();

}  // namespace
