// items.csv is an asset, so `orreryctl asset push` changes the recipes of a running game.

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "outpost.hpp"

namespace outpost {
namespace {

std::string next_column(std::istream& row) {
  std::string text;
  std::getline(row, text, ',');
  return text;
}

int parse_amount(const std::string& text, int least) {
  std::istringstream digits(text);
  int amount = 0;
  if (!(digits >> amount) || !(digits >> std::ws).eof() || amount < least || amount > 1000) {
    throw std::runtime_error('"' + text + "\" is not from " + std::to_string(least) + " to 1000");
  }
  return amount;
}

Item parse_item(const std::string& line, const ItemTable& earlier) {
  std::istringstream row(line);
  Item item;
  item.name = next_column(row);
  if (item.name.empty() || earlier.find(item.name)) {
    throw std::runtime_error("each item needs a name of its own, in: " + line);
  }
  std::istringstream needs(next_column(row));
  for (std::string count; needs >> count;) {
    Stack& need = item.needs.emplace_back();
    need.count = parse_amount(count, 1);
    needs >> need.item;
    if (!earlier.find(need.item))
      throw std::runtime_error("a need is on no earlier row, in: " + line);
  }
  for (int* amount : {&item.seconds, &item.damage, &item.digging, &item.healing}) {
    *amount = parse_amount(next_column(row), 0);
  }
  std::getline(row, item.about);
  return item;
}

ItemTable parse_items(const std::string& text) {
  std::istringstream lines(text);
  std::string line;
  const std::string heading = "name,needs,seconds,damage,digging,healing,about";
  std::getline(lines, line);
  if (line != heading) throw std::runtime_error("the first line must be: " + heading);

  ItemTable table;
  while (std::getline(lines, line)) {
    if (!line.empty()) table.items.push_back(parse_item(line, table));
  }
  return table;
}

}  // namespace

const Item* ItemTable::find(std::string_view name) const {
  const auto found = std::ranges::find(items, name, &Item::name);
  return found == items.end() ? nullptr : &*found;
}

void add_items(App& app) {
  app.asset<ItemTable>("items.csv", parse_items);
  // Players are sent the catalog again only if it differs.
  app.system("publish_items").every(1s).run([](const ItemTable& table, Catalog& catalog) {
    catalog.items = table.items;
  });
}

}  // namespace outpost
