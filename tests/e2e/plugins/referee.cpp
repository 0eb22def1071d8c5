// Runs an auction that gives inputs every kind of verdict, and has a resource of values that JSON
// cannot represent directly.

#include <limits>
#include <orrery/orrery.hpp>
#include <stdexcept>
#include <string>

namespace referee {

using namespace orrery;

struct Lot {
  int price = 0;
};
ORRERY_COMPONENT(Lot, price);

struct Won {
  Entity lot;
  std::string thanks;
};
ORRERY_STRUCT(Won, lot, thanks);

struct Bid {
  using Reply = Won;
  int amount = 0;
  std::string bidder;
};
ORRERY_INPUT(Bid, amount, bidder);

/// No system reads this input.
struct Whisper {};
ORRERY_INPUT(Whisper);

struct Sold {
  int price = 0;
};
ORRERY_EVENT(Sold, price);

struct Oddities {
  float unknown = 0;
  float high = 0;
  double low = 0;
  std::string text;
};
ORRERY_RESOURCE(Oddities, unknown, high, low, text);

void build(App& app) {
  app.define<Whisper>();
  app.system("judge_bids").run([](Events<Bid> bids, Commands& commands, Emitter<Sold> sales) {
    for (const auto& bid : bids) {
      if (bid->amount == 13) throw std::runtime_error("unlucky");
      if (bid->amount < 0) {
        bid.cancel("too low");
        continue;
      }
      bid.reply({commands.spawn(Lot{bid->amount}), bid->bidder});
      sales.emit({bid->amount});
    }
  });
  app.system("make_oddities", Phase::startup).run([](Oddities& oddities) {
    using Limits = std::numeric_limits<float>;
    oddities = {Limits::quiet_NaN(),
                Limits::infinity(),
                -std::numeric_limits<double>::infinity(),
                {'a', '\xFF', 'b'}};
  });
}

}  // namespace referee

ORRERY_PLUGIN("referee", referee::build);
