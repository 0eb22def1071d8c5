// Takes the price in items.csv in every tick. Each flavour is another build of it, and a few words
// in the file make its parser misbehave.

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <numeric>
#include <orrery/orrery.hpp>
#include <thread>

#include "flavour.hpp"

namespace shop {

using namespace orrery;

struct Till {
  std::int32_t takings = 0;
  std::int32_t tiles = 0;
  std::int32_t price_at_upgrade = 0;
};
ORRERY_RESOURCE(Till, takings, tiles, price_at_upgrade);

struct Items {
  std::map<std::string, int> prices;
};

struct Tiles {
  int sum = 0;
};

void obey(const std::string& word, const std::string& argument) {
  if (word == "crash") std::raise(SIGSEGV);
  if (word == "hoard") std::fputs(std::string(std::size_t{1} << 60, ' ').c_str(), stderr);
  if (word != "await") return;
  std::fputs("the parser waits\n", stderr);
  while (!std::filesystem::exists(argument)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

/// Lines are NAME,PRICE. The flavour "semicolons" wants NAME;PRICE.
Items parse_items(std::string_view text) {
  const char separator = flavour_is("semicolons") ? ';' : ',';
  Items items{{{"sword", 0}}};
  for (int number = 1; !text.empty(); ++number) {
    const std::string line(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const std::size_t cut = line.find(separator);
    const std::string name = line.substr(0, cut);
    const std::string price = cut == std::string::npos ? "" : line.substr(cut + 1);
    if (name.starts_with('!')) {
      obey(name.substr(1), price);
    } else if (price.empty() || price.find_first_not_of("0123456789") != std::string::npos) {
      throw std::runtime_error("line " + std::to_string(number) + " has no price");
    } else {
      items.prices[name] = std::stoi(price);
    }
  }
  return items;
}

Tiles parse_tiles(std::span<const std::byte> bytes) {
  const auto add = [](int sum, std::byte tile) { return sum + std::to_integer<int>(tile); };
  return {std::accumulate(bytes.begin(), bytes.end(), 0, add)};
}

void build(App& app) {
  if (flavour_is("bare")) return app.define<Till>();
  app.asset<Items>("items.csv", parse_items);
  const bool stall = flavour_is("stall");
  app.system(stall ? "haggle" : "sell", stall ? Phase::post_update : Phase::update)
      .run([](Till& till, const Items& items) { till.takings += items.prices.at("sword"); });
  app.on_upgrade([](World& world, const Upgrade&) {
    world.resource<Till>().price_at_upgrade = world.asset<Items>().prices.at("sword");
  });
  if (!flavour_is("tiles")) return;
  app.asset<Tiles>("tiles.bin", parse_tiles);
  app.system("survey", Phase::post_update).run([](Till& till, const Tiles& tiles) {
    till.tiles = tiles.sum;
  });
}

}  // namespace shop

ORRERY_PLUGIN(flavour_is("stall") ? "stall" : "shop", shop::build,
              flavour_is("semicolons") ? "2" : "1");
