#include <orrery/packed.hpp>

#include "../catch.hpp"
#include "lobby.hpp"
#include "state/packed_value.hpp"

namespace orrery::server {
namespace {

TEST_CASE("a player's value reaches the game only if game code can trust it") {
  const auto state = start_lobby();
  const Type& parcel = state->world().type("Parcel");
  const Bytes good = sample_parcel(*state);
  CHECK(pack_value(unpack_value(parcel, good)) == good);

  const auto with_byte = [&](std::size_t at, int byte) {
    Bytes bytes = good;
    bytes.at(at) = static_cast<std::byte>(byte);
    return bytes;
  };
  const std::vector<std::pair<Bytes, std::string>> cases{
      {with_byte(0, 2), "Parcel.urgent has a flag that is neither 0 nor 1"},
      {with_byte(4, 0x7F), "Parcel.value is not a finite number"},
      {with_byte(5, 2), "Parcel.ware has a number that Ware does not allow"},
      {with_byte(9, 0x80), "Parcel.note is cut short"},
      {with_byte(10, 0xC3), "Parcel.note is not UTF-8"},
      {with_byte(22, 1), "Parcel.labels has keys that do not ascend"},
      {with_byte(31, 0xFF), "Parcel.stacks is cut short"},
      {with_byte(32, 7), "Parcel.stacks has a number that Ware does not allow"}};
  for (const auto& [bytes, fault] : cases)
    CHECK_THROWS_WITH(check_packed_value(parcel, bytes), fault);

  for (std::size_t size = 0; size < good.size(); ++size) {
    CHECK_THROWS_WITH(check_packed_value(parcel, std::span(good).first(size)),
                      EndsWith("is cut short"));
  }
  CHECK_THROWS_WITH(check_packed_value(state->world().type("Wave"), good),
                    Contains("bytes too many"));
}

TEST_CASE("a small value from a player cannot take much memory") {
  const auto state = start_lobby();
  Value parcel(state->world().type("Parcel"));
  PackedWriter crates;
  crates.count(300);
  for (int i = 0; i < 300; ++i) crates.presence(false);
  parcel.set("crates", crates.finish());
  CHECK_THROWS_WITH(check_packed_value(parcel.type(), pack_value(parcel)),
                    "Parcel.crates would take over 1 MiB of memory");
}

}  // namespace
}  // namespace orrery::server
