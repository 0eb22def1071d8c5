#pragma once

#include <cstdlib>
#include <fstream>
#include <string>

namespace orrery::server {

/// Writes a seed input into the corpus folder that scripts/fuzz names.
inline void write_seed(const std::string& name, const std::string& bytes) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): there is one thread.
  if (const char* const corpus = std::getenv("FUZZ_CORPUS")) {
    std::ofstream(std::string(corpus) + "/" + name, std::ios::binary) << bytes;
  }
}

}  // namespace orrery::server
