#include "agones/sidecar.hpp"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <stdexcept>

namespace orrery::server {
namespace {

/// Protobuf's JSON may give a field that is not set as null, or leave it out.
template <class T>
T field_of(const nlohmann::json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? T() : found->get<T>();
}

/// Protobuf's JSON gives a 64-bit integer as a string.
std::int64_t int64_of(const nlohmann::json& object, const char* key) {
  const auto text = field_of<std::string>(object, key);
  std::int64_t number = 0;
  if (text.empty() || absl::SimpleAtoi(text, &number)) return number;
  throw std::runtime_error(fmt::format("its {} is not a number", key));
}

/// The port that is named "players", or else the first.
std::int64_t players_port_of(const nlohmann::json& status) {
  const auto ports = field_of<nlohmann::json::array_t>(status, "ports");
  for (const nlohmann::json& port : ports) {
    if (field_of<std::string>(port, "name") == "players") return field_of<int>(port, "port");
  }
  return ports.empty() ? 0 : field_of<int>(ports.front(), "port");
}

GameServer parse_game_server(const nlohmann::json& json) {
  using Metadata = std::map<std::string, std::string>;
  const auto meta = field_of<nlohmann::json>(json, "object_meta");
  const auto status = field_of<nlohmann::json>(json, "status");
  GameServer server{.name = field_of<std::string>(meta, "name"),
                    .uid = field_of<std::string>(meta, "uid"),
                    .labels = field_of<Metadata>(meta, "labels"),
                    .annotations = field_of<Metadata>(meta, "annotations"),
                    .state = field_of<std::string>(status, "state"),
                    .address = field_of<std::string>(status, "address"),
                    .port = players_port_of(status)};
  if (server.name.empty()) throw std::runtime_error("it has no name");
  for (const auto& [name, counter] : field_of<nlohmann::json::object_t>(status, "counters")) {
    server.counters[name] = {int64_of(counter, "count"), int64_of(counter, "capacity")};
  }
  return server;
}

}  // namespace

GameServer Sidecar::game_server() {
  const nlohmann::json json = call("GET", "/gameserver", "");
  try {
    return parse_game_server(json);
  } catch (const std::exception& error) {
    throw std::runtime_error(
        fmt::format("GET /gameserver: the answer is no GameServer: {}", error.what()));
  }
}

void Sidecar::set_counter(const std::string& name, std::int64_t count) {
  call("PATCH", "/v1beta1/counters/" + name, fmt::format(R"({{"count":"{}"}})", count));
}

nlohmann::json Sidecar::call(const char* method, const std::string& path, std::string body) {
  HttpResponse response = client_.send({.method = method,
                                        .url = fmt::format("http://127.0.0.1:{}{}", port_, path),
                                        .headers = {"Content-Type: application/json"},
                                        .body = std::move(body),
                                        .timeout = std::chrono::seconds(2)});
  if (response.status == 200) return std::move(response.json);
  throw std::runtime_error(fmt::format("{} {}: {}", method, path, response.summary));
}

}  // namespace orrery::server
