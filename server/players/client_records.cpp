#include "players/client_records.hpp"

#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "players/close_code.hpp"

namespace orrery::server {
namespace {

enum class ClientKind : std::uint8_t { hello = 1, input, old_input, acknowledge };

class RecordReader {
 public:
  explicit RecordReader(std::string_view bytes) : rest_(bytes) {}

  template <class Number>
  Number fixed() {
    Number number;
    const std::span<const char> bytes = take(sizeof number);
    std::memcpy(&number, bytes.data(), sizeof number);
    return number;
  }

  std::uint64_t varint() {
    std::uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
      const auto byte = fixed<std::uint8_t>();
      if (shift == 63 && byte > 1) throw CloseError(CloseCode::malformed, "a varint is too large");
      number |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return number;
    }
  }

  std::string_view text() { return take(varint()); }
  std::string_view take_rest() { return std::exchange(rest_, {}); }

 private:
  std::string_view take(std::uint64_t count) {
    if (count > rest_.size()) throw CloseError(CloseCode::malformed, "a record is cut short");
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

  std::string_view rest_;
};

HelloRecord read_hello(RecordReader& body) {
  const auto kind = body.fixed<Credential::Kind>();
  if (kind > Credential::Kind::token) {
    throw CloseError(CloseCode::malformed, "a Hello starts with 0 for a guest, or 1 for a token");
  }
  return {{kind, body.text()}, body.fixed<std::uint64_t>(), body.varint()};
}

InputRecord read_input(RecordReader& body, std::optional<std::uint64_t> timeline) {
  return {timeline, body.varint(), body.varint(), body.varint(),
          std::as_bytes(std::span<const char>(body.take_rest()))};
}

ClientRecord read_body(ClientKind kind, RecordReader& body) {
  switch (kind) {
    case ClientKind::hello:
      return read_hello(body);
    case ClientKind::input:
      return read_input(body, std::nullopt);
    case ClientKind::old_input:
      return read_input(body, body.fixed<std::uint64_t>());
    case ClientKind::acknowledge:
      return AcknowledgeRecord{body.varint()};
  }
  throw CloseError(CloseCode::malformed,
                   fmt::format("there is no record of kind {}", static_cast<int>(kind)));
}

}  // namespace

ClientRecord take_client_record(std::string_view& message) {
  RecordReader reader(message);
  const auto kind = reader.fixed<ClientKind>();
  RecordReader body(reader.text());
  message = reader.take_rest();
  const ClientRecord record = read_body(kind, body);
  if (!body.take_rest().empty()) throw CloseError(CloseCode::malformed, "a record is too long");
  return record;
}

}  // namespace orrery::server
