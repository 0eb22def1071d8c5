#include "bench/scrape.hpp"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <stdexcept>
#include <string_view>

namespace orrery::bench {

double scrape_metric(const std::string& address, const std::string& name) {
  sockaddr_in target{};
  target.sin_family = AF_INET;
  target.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  target.sin_port = htons(std::stoi(address.substr(address.rfind(':') + 1)));
  constexpr std::string_view request = "GET /metrics HTTP/1.0\r\n\r\n";

  std::string page;
  const int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connection < 0) throw std::runtime_error("cannot open a socket");
  if (connect(connection, reinterpret_cast<const sockaddr*>(&target), sizeof target) == 0 &&
      send(connection, request.data(), request.size(), MSG_NOSIGNAL) > 0) {
    std::array<char, 4096> block{};
    for (ssize_t bytes = 0; (bytes = read(connection, block.data(), block.size())) > 0;) {
      page.append(block.data(), bytes);
    }
  }
  close(connection);

  const std::size_t line = page.find('\n' + name + ' ');
  if (line == std::string::npos) throw std::runtime_error("cannot read the metric " + name);
  return std::stod(page.substr(line + name.size() + 2));
}

}  // namespace orrery::bench
