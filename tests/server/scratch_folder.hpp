#pragma once

#include <fstream>
#include <string>

#include "client/temporary_folder.hpp"

namespace orrery::server {

class ScratchFolder : public client::TemporaryFolder {
 public:
  [[nodiscard]] std::string write(const std::string& name, const std::string& content) const {
    std::ofstream(path() / name, std::ios::binary) << content;
    return path() / name;
  }
};

}  // namespace orrery::server
