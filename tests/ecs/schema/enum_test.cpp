// Both compilers build this file, so each must find the same names.
#include <orrery/world.hpp>

#include "../../catch.hpp"

#ifndef COMPILER
#define COMPILER "the build's compiler"
#endif

namespace orrery::test::enums {

enum class Item { sword, axe, potion };
enum Plain { north, south };
enum Signed { below = -2, level = 0, above = 3 };
enum class Small : std::int8_t { least = -128, minus = -7, most = 100 };
enum class Letter : char { comma = ',', quote = '\'', a = 'a' };
enum class Huge : std::uint64_t { one = 1, two, three, invalid = UINT64_MAX };
enum class Aliased { sword, first = sword, potion, last = potion };
enum class Toggle : bool { off, on };
struct Outer {
  enum Inner : std::uint16_t { x1, x2 };
  enum { left, right } side;
};
template <class A, char C>
struct Generic {
  enum class Mode { idle, busy };
};
namespace {
inline namespace v1 {
enum class Hidden : std::uint8_t { here, there };
}
}  // namespace

enum class Id : std::uint32_t {};
enum class Handle : std::uint32_t { none };
enum class Slot : std::uint16_t { none, invalid = 0xffff };
enum class Grouped { sword = 1, axe, potion = 1000, elixir, tonic };

enum class Bits : std::uint64_t { none, wet = 1, hot = 2, top = 1ULL << 63 };
enum Sides { up = 1, down = 2, vertical = 3, port = 4, starboard = 8, all = 15 };
enum class Pair : std::uint8_t { read = 1, write = 2 };
constexpr Pair operator|(Pair a, Pair b) { return Pair(std::uint8_t(a) | std::uint8_t(b)); }
enum class FromOne { gold = 1, silver, bronze, tin };
enum class Gap { a, b, c, e = 4, f };

#define ENUM_TEST_4(p) p##0, p##1, p##2, p##3
#define ENUM_TEST_16(p) ENUM_TEST_4(p##0), ENUM_TEST_4(p##1), ENUM_TEST_4(p##2), ENUM_TEST_4(p##3)
#define ENUM_TEST_80(p) \
  ENUM_TEST_16(p##0), ENUM_TEST_16(p##1), ENUM_TEST_16(p##2), ENUM_TEST_16(p##3), ENUM_TEST_16(p##4)
enum class Long { ENUM_TEST_80(a), ENUM_TEST_80(b), ENUM_TEST_80(c), ENUM_TEST_80(d) };

enum class Status : std::int16_t { ok = 200, missing = 404, odd = -777, count };
ORRERY_ENUM(Status, ok, missing, odd);
enum class Size { small = 1, medium = 2, large = 4 };
ORRERY_ENUM(Size);
enum class Door { open = 1, locked = 2 };
ORRERY_FLAGS(Door);
enum class Player { nobody, host };
ORRERY_OPEN_ENUM(Player);
enum class Lost { far = 123'456 };
ORRERY_ENUM(Lost);

enum class Late { a, b };
struct Pack {
  Late late = Late::b;
  std::map<Item, std::vector<Bits>> nested;
  Id id{};
  Toggle toggle{};
};
ORRERY_RESOURCE(Pack, late, nested, id, toggle);
ORRERY_OPEN_ENUM(Late);

template <class E>
std::string spelled() {
  const Enum found = detail::enumeration_of<E>();
  std::string text = std::array{"", "closed ", "flags ", "open "}[static_cast<int>(found.kind)];
  text += found.name;
  for (const auto& [name, value] : found.members) text += ' ' + name + '=' + std::to_string(value);
  return text;
}

TEST_CASE("an enum's names are found however it is declared (" COMPILER ")") {
  CHECK(spelled<Item>() == "closed Item sword=0 axe=1 potion=2");
  CHECK(spelled<Plain>() == "closed Plain north=0 south=1");
  CHECK(spelled<Signed>() == "closed Signed below=-2 level=0 above=3");
  CHECK(spelled<Small>() == "closed Small least=-128 minus=-7 most=100");
  CHECK(spelled<Letter>() == "closed Letter quote=39 comma=44 a=97");
  CHECK(spelled<Huge>() == "closed Huge invalid=-1 one=1 two=2 three=3");
  CHECK(spelled<Aliased>() == "closed Aliased sword=0 potion=1");
  CHECK(spelled<Outer::Inner>() == "closed Inner x1=0 x2=1");
  CHECK(spelled<decltype(Outer::side)>() == "closed unnamed left=0 right=1");
  CHECK(spelled<Generic<std::pair<int, int>, '>'>::Mode>() == "closed Mode idle=0 busy=1");
  CHECK(spelled<Hidden>() == "closed Hidden here=0 there=1");
  const Enum many = detail::enumeration_of<Long>();
  CHECK(many.kind == Enum::Kind::closed);
  CHECK(many.members.size() == 320);
}

TEST_CASE("ids and flags are told from closed enums (" COMPILER ")") {
  CHECK(spelled<Id>() == "open Id");
  CHECK(spelled<Handle>() == "open Handle none=0");
  CHECK(spelled<Slot>() == "open Slot none=0 invalid=65535");
  CHECK(spelled<Grouped>() == "open Grouped sword=1 axe=2 potion=1000 elixir=1001");
  CHECK(spelled<Bits>() == "flags Bits top=-9223372036854775808 none=0 wet=1 hot=2");
  CHECK(spelled<Sides>() == "flags Sides up=1 down=2 vertical=3 port=4 starboard=8 all=15");
  CHECK(spelled<Pair>() == "flags Pair read=1 write=2");
  CHECK(spelled<FromOne>() == "closed FromOne gold=1 silver=2 bronze=3 tin=4");
  CHECK(spelled<Gap>() == "closed Gap a=0 b=1 c=2 e=4 f=5");
}

TEST_CASE("a macro overrules an enum's kind or lists its names (" COMPILER ")") {
  CHECK(spelled<Status>() == "closed Status odd=-777 ok=200 missing=404");
  CHECK(spelled<Size>() == "closed Size small=1 medium=2 large=4");
  CHECK(spelled<Door>() == "flags Door open=1 locked=2");
  CHECK(spelled<Player>() == "open Player nobody=0 host=1");
  CHECK_THROWS_WITH(spelled<Lost>(), Contains("no name of the enum Lost was found"));
}

TEST_CASE("a struct's schema has the names of its enums at any depth (" COMPILER ")") {
  World world;
  world.define<Pack>();
  const auto& fields = world.type("Pack").schema().fields;
  REQUIRE(fields[0].shape.has_enums());
  CHECK(fields[0].shape.enumeration()->kind == Enum::Kind::open);
  CHECK(fields[1].shape.key().enumeration()->name == "Item");
  CHECK(fields[1].shape.element().element().enumeration()->name == "Bits");
  CHECK(fields[2].shape == Shape(FieldType::u32));
  CHECK(fields[3].shape == Shape(FieldType::boolean));
}

}  // namespace orrery::test::enums
